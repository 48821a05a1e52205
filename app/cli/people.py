"""`gridpress user` and `log`."""

from dataclasses import asdict
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.database import calling
from app.cli.options import option
from app.cli.output import JsonFlag, local_time, show, show_json, show_list, tell

if TYPE_CHECKING:
    from models.logins import User

commands = typer.Typer()

user = typer.Typer(no_args_is_help=True, help="The people who sign in to the desk.")

_WIDEST_DETAIL = 100
Email = Annotated[str, typer.Argument(metavar="EMAIL", help="The address that they sign in with.")]
RoleName = Annotated[str, option("ROLE", "admin, editor or viewer.", "--role")]
Papers = Annotated[
    list[str] | None,
    option("SLUG", "Limit them to this publication. Repeat it for more.", "--publication"),
]


@user.command()
def add(
    email: Email, role: RoleName, publications: Papers = None, as_json: JsonFlag = False
) -> None:
    """Add a person, and print the link by which they set a password."""
    from app.actions.people import add_user

    with calling() as call:
        _show_link(*add_user(call, email, role, publications or ()), as_json)


@user.command()
def link(email: Email, as_json: JsonFlag = False) -> None:
    """Print a new link, as for a forgotten password."""
    from app.actions.people import link_for

    with calling() as call:
        _show_link(*link_for(call, email), as_json)


def _show_link(person: "User", address: str, as_json: bool) -> None:
    from models.logins import INVITATION_LASTS

    if as_json:
        show_json(person.as_dict() | {"link": address})
    else:
        show(address)
        tell(
            f"It lets {person.email} set a password, once and within {INVITATION_LASTS.days} days."
        )


@user.command("list")
def list_users(as_json: JsonFlag = False) -> None:
    """List the people, with their roles."""
    from app.actions import people

    with calling() as call:
        found = people.list_users(call)
    rows = (
        {"email": each.email, "role": _role_of(each)}
        | {"signed_in": local_time(each.signed_in_at) if each.has_password else "has no password"}
        for each in found
    )
    none = "There is nobody; `gridpress user add EMAIL --role admin` adds the first."
    show_list([each.as_dict() for each in found], rows, none, as_json)


def _role_of(person: "User") -> str:
    return person.role + (f" of {', '.join(person.publications)}" if person.publications else "")


@user.command()
def change(
    email: Email,
    role: RoleName,
    publications: Papers = None,
    everything: Annotated[
        bool, typer.Option("--all-publications", help="Lift their limit.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Give a person another role. They keep their publications unless you name others."""
    from app.actions.people import change_user

    with calling() as call:
        changed = change_user(call, email, role, publications or (() if everything else None))
    if as_json:
        show_json(changed.as_dict())
    else:
        show(f"{changed.email} is now {_role_of(changed)}.")


@user.command()
def remove(email: Email, as_json: JsonFlag = False) -> None:
    """Remove a person, and sign them out everywhere."""
    from app.actions.people import remove_user, tokens_made_by

    with calling() as call:
        removed, tokens = remove_user(call, email), tokens_made_by(call, email)
    if as_json:
        show_json(removed.as_dict() | {"tokens": tokens})
    else:
        show(f"{removed.email} is removed.")
    if tokens:
        tell(f"The tokens that they made work until `gridpress token revoke`: {', '.join(tokens)}")


@commands.command()
def log(
    publication: Annotated[str | None, option("SLUG", "Only this publication's.")] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, max=10**9, metavar="N", help="Only the latest.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show who did what, newest first. --json has every old and new value."""
    from app.actions.log import read_log

    with calling() as call:
        entries, _ = read_log(call, publication, limit)
    rows = (
        {"at": local_time(x.at), "who": x.who, "action": x.action, "subject": x.subject}
        | {"detail": shorten("; ".join(x.lines), _WIDEST_DETAIL, placeholder=" …")}
        for x in entries
    )
    show_list(list(map(asdict, entries)), rows, "Nothing is in the log yet.", as_json)
