"""`gridpress token`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.database import calling
from app.cli.options import option
from app.cli.output import JsonFlag, local_time, show, show_json, show_list, tell

if TYPE_CHECKING:
    from models.tokens import Token

commands = typer.Typer(no_args_is_help=True, help="Tokens for the API and the desk.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="Who or what holds it.")]


@commands.command()
def create(
    name: Name,
    publications: Annotated[
        list[str] | None,
        option("SLUG", "Limit it to this publication. Repeat it for more.", "--publication"),
    ] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="Let it change nothing.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Make a token, and show it this once."""
    from app.actions.tokens import create_token

    with calling() as call:
        secret = create_token(call, name, publications or (), read_only=read_only)
    if as_json:
        show_json({"name": name, "token": secret})
    else:
        show(secret)
        opens = f"only {', '.join(publications)} on " if publications else ""
        how = " for reading" if read_only else ""
        tell(
            f"Keep it secret. It opens {opens}the API and the desk{how}, and is never shown again."
        )


@commands.command("list")
def list_tokens(as_json: JsonFlag = False) -> None:
    """List the tokens, revoked ones too."""
    from app.actions import tokens

    with calling() as call:
        records = list(map(_record, tokens.list_tokens(call)))
    none = "There are no tokens; `gridpress token create NAME` makes one."
    show_list(records, map(_row, records), none, as_json)


@commands.command()
def revoke(name: Name, as_json: JsonFlag = False) -> None:
    """End a token at once, and sign out the browsers that used it."""
    from app.actions.tokens import revoke_token

    with calling() as call:
        token = revoke_token(call, name)
    if as_json:
        show_json(_record(token))
    else:
        show(f"The token {token.name!r} is revoked.")


def _row(record: dict[str, Any]) -> dict[str, str]:
    times = {each: local_time(record[f"{each}_at"]) for each in ("created", "last_used", "revoked")}
    opens = ", ".join(record["publications"] or ["everything"])
    opens += " (read-only)" if record["read_only"] else ""
    return {"name": record["name"], **times, "opens": opens}


def _record(token: "Token") -> dict[str, Any]:
    return {field: value for field, value in asdict(token).items() if field != "id"}
