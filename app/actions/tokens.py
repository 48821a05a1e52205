"""Making, listing and revoking tokens."""

from collections.abc import Collection

from app.actions.call import Call, Permission, action
from gridpress.errors import within
from models import tokens
from models.database import take_turns
from models.logins import all_users
from models.publishing.publications import require_publications
from models.refusals import ConflictError, NotFoundError
from models.tokens import Token


@action(Permission.ADMINISTER)
def create_token(
    call: Call, name: str, publications: Collection[str] = (), *, read_only: bool = False
) -> str:
    """Return its secret."""
    with call.engine.begin() as connection:
        with within("publications", place=""):
            require_publications(connection, publications)
        return tokens.create_token(connection, name, publications, read_only=read_only)


@action(Permission.ADMINISTER)
def list_tokens(call: Call) -> list[Token]:
    with call.engine.connect() as connection:
        return tokens.all_tokens(connection)


@action(Permission.ADMINISTER)
def get_token(call: Call, token_id: int) -> Token:
    if found := [token for token in list_tokens(call) if token.id == token_id]:
        return found[0]
    raise NotFoundError(f"there is no token {token_id}")


@action(Permission.ADMINISTER)
def revoke_token(call: Call, which: str | int) -> Token:
    """By name, or by id for a page that may have stood open while the name was taken again."""
    with call.engine.begin() as connection:
        take_turns(connection, "revoking")
        if isinstance(which, int):
            if (token := get_token(call, which)).revoked_at:
                return token
            which = token.name
        revoked = tokens.revoke_token(connection, which)
        # At the command line one can always make another.
        ways_in = [each.opens_everything for each in tokens.all_tokens(connection)]
        ways_in += (each.runs_everything and each.has_password for each in all_users(connection))
        if call.caller.token and not any(ways_in):
            raise ConflictError(
                "this is the last token that opens the whole desk; make another one first"
            )
        return revoked
