"""`gridpress token`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.database import database
from app.cli.output import JsonFlag, local_time, show, show_json, show_table, tell

if TYPE_CHECKING:
    from models.access.tokens import Token

commands = typer.Typer(no_args_is_help=True, help="Tokens for the API and the desk.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="Who or what holds it.")]


@commands.command()
def create(name: Name, as_json: JsonFlag = False) -> None:
    """Make a token, and show it this once."""
    from models.access.tokens import check_name, create_token

    check_name(name)
    with database() as servers, servers.engine.begin() as connection:
        secret = create_token(connection, name)
    if as_json:
        show_json({"name": name, "token": secret})
    else:
        show(secret)
        tell("Keep it secret. It opens the API and the desk, and is never shown again.")


@commands.command("list")
def list_tokens(as_json: JsonFlag = False) -> None:
    """List the tokens, revoked ones too."""
    from models.access.tokens import all_tokens

    with database() as servers, servers.engine.connect() as connection:
        tokens = all_tokens(connection)
    if as_json:
        for token in tokens:
            show_json(_record(token))
    elif tokens:
        show_table(
            ("name", "created", "last used", "revoked"),
            (
                [t.name, *map(local_time, (t.created_at, t.last_used_at, t.revoked_at))]
                for t in tokens
            ),
        )
    else:
        tell("There are no tokens; `gridpress token create NAME` makes one.")


@commands.command()
def revoke(name: Name, as_json: JsonFlag = False) -> None:
    """End a token at once, and sign out the browsers that used it."""
    from models.access.tokens import revoke_token

    with database() as servers, servers.engine.begin() as connection:
        token = revoke_token(connection, name)
    if as_json:
        show_json(_record(token))
    else:
        show(f"The token {name!r} is revoked.")


def _record(token: "Token") -> dict[str, Any]:
    return {field: value for field, value in asdict(token).items() if field != "id"}
