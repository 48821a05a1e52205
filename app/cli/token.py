"""`gridpress token`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.database import database
from app.cli.output import JsonFlag, local_time, show, show_json, show_list, tell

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
        records = list(map(_record, all_tokens(connection)))
    times = ("created", "last_used", "revoked")
    rows = ({"name": r["name"]} | {t: local_time(r[f"{t}_at"]) for t in times} for r in records)
    show_list(
        records, rows, "There are no tokens; `gridpress token create NAME` makes one.", as_json
    )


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
