"""One stored form of a request: it names its style, and leaves out what is not set.

A key's submission no longer repeats the requests that its batches hold, and the advice in a batch's
reason is now worked out from its request.
"""

from alembic import op

revision = "0023"
down_revision = "0022"


def upgrade() -> None:
    op.execute(
        """UPDATE batches SET request = '{"style": "plain"}' || jsonb_strip_nulls(request)"""
    )
    op.execute("""
        UPDATE submissions SET options = (options - 'order') || jsonb_build_object(
            'style', jsonb_path_query_first(options, '$.order[*][0].style'))
    """)
    op.execute("""
        UPDATE batches
        SET reason = replace(regexp_replace(reason, '(gave no new puzzle); .*', '\\1'), '`', '')
        WHERE status = 'exhausted'
    """)
