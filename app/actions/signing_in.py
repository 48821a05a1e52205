"""Becoming a caller: by a token, a password or a link. These need no permission."""

import hmac
import logging
from base64 import urlsafe_b64encode
from dataclasses import dataclass

from cryptography.fernet import Fernet
from sqlalchemy import Connection, Engine

from app.actions.call import Call, Caller
from gridpress.errors import GridpressError, RequestError
from models import logins, tokens
from models.hold import current_hold
from models.log import on_behalf_of
from models.logins import User
from models.refusals import WrongSecretError
from models.settings import Settings
from models.tokens import Token

log = logging.getLogger(__name__)

# How many within `logins.TRIES_COUNT_FOR`.
GUESSES_AT_A_LOGIN = 10
GUESSES_FROM_A_PLACE = 30
LINKS_MAILED = 3


@dataclass(frozen=True, slots=True)
class Browser:
    place: str
    """Its address on the network."""
    desk_url: str
    """Where it reaches the desk."""


def caller_with(engine: Engine, *, token: str = "", session: str | None = None) -> Caller | None:
    """None if the secret is wrong, or has been ended."""
    with engine.begin() as connection:
        if session:
            holder = logins.holder_of_session(connection, session)
        else:
            holder = tokens.token_with_secret(connection, token)
        return _caller(connection, holder, session) if holder else None


def sign_in_with_token(engine: Engine, secret: str) -> Caller:
    with engine.begin() as connection:
        if not (token := tokens.token_with_secret(connection, secret)):
            raise WrongSecretError("that token is wrong or revoked", at="token")
        return _caller(connection, token, logins.open_session(connection, token))


def sign_in(engine: Engine, browser: Browser, email: str, password: str) -> Caller:
    """An address with no login is answered just as a wrong password is."""
    email = logins.normal_address(email)
    with engine.begin() as connection:
        logins.count_try(
            connection, {email: GUESSES_AT_A_LOGIN, browser.place: GUESSES_FROM_A_PLACE}
        )
        stored = logins.stored_hash(connection, email)
    if logins.is_right(password, stored):
        with engine.begin() as connection:
            # Unless the password was changed, or the person removed, while that was worked out.
            if logins.stored_hash(connection, email) == stored:
                logins.forget_tries(connection, email)
                logins.forget_tries(connection, browser.place, only_one=True)
                return _let_in(connection, browser, email)
    raise WrongSecretError("the address or the password is wrong", at="password")


def owner_of_link(engine: Engine, code: str) -> User | None:
    """None for the first link. To look at a link does not use it up, as mail scanners look too."""
    with engine.connect() as connection:
        return logins.owner_of_link(connection, code)


def follow_link(engine: Engine, browser: Browser, code: str, email: str, password: str) -> Caller:
    """Set the password of the link's owner. Only the first link needs an `email`."""
    owner = owner_of_link(engine, code)
    email = owner.email if owner else logins.normal_address(email)
    hashed = logins.hash_of(password, email)
    with on_behalf_of(engine, email).begin() as connection:
        logins.lock_users(connection)
        user = logins.owner_of_link(connection, code) or logins.add_first_admin(connection, email)
        logins.set_password(connection, user, hashed)
        return _let_in(connection, browser, email)


def change_password(call: Call, browser: Browser, current: str, password: str) -> Caller:
    """The caller's own. It signs their other browsers out, and gives this one a new session."""
    if (user := call.caller.user) is None:
        raise RequestError("you are signed in with a token, which has no password")
    with call.engine.begin() as connection:
        logins.count_try(connection, {user.email: GUESSES_AT_A_LOGIN})
        stored = logins.stored_hash(connection, user.email)
    if logins.is_right(current, stored):
        hashed = logins.hash_of(password, user.email)
        with on_behalf_of(call.engine, user.email).begin() as connection:
            if logins.stored_hash(connection, user.email) == stored:
                logins.set_password(connection, user, hashed)
                return _let_in(connection, browser, user.email)
    raise RequestError("that is not your present password", at="current")


def sign_out(call: Call) -> None:
    if call.caller.session:
        with call.engine.begin() as connection:
            logins.close_session(connection, call.caller.session)


def _let_in(connection: Connection, browser: Browser, email: str) -> Caller:
    user = logins.find_user(connection, email)
    assert user
    return _caller(connection, user, logins.open_session(connection, user, browser.desk_url))


def _caller(connection: Connection, holder: Token | User, session: str | None) -> Caller:
    token, user = (holder, None) if isinstance(holder, Token) else (None, holder)
    return Caller(token, user, session, on_hold=bool(current_hold(connection)))


def ask_for_link(engine: Engine, browser: Browser, email: str) -> None:
    """Count the request, whoever it names. `mail_link` follows, once the browser has its answer."""
    asked = {f"link for {logins.normal_address(email)}": LINKS_MAILED}
    with engine.begin() as connection:
        logins.count_try(connection, asked | {browser.place: GUESSES_FROM_A_PLACE})


def mail_link(engine: Engine, settings: Settings, email: str) -> None:
    """Only to one who has signed in before, and whom no restore has put in doubt."""
    from publishing.delivery.destinations.mail import send_mail

    with engine.begin() as connection:
        user = logins.find_user(connection, email)
        if not (user and user.desk_url) or user.from_backup:
            return
        link = logins.link_address(connection, logins.link_to_mail(connection, user), user.desk_url)
    text = (
        f"Set a new password for the desk here, within an hour:\n\n{link}\n\n"
        "If you did not ask for this, do nothing, and your password stays as it is.\n"
    )
    try:
        send_mail(settings, user.email, "Your password for Gridpress", text)
    except GridpressError as error:
        log.error("cannot mail a link", extra={"to": user.email, "error": str(error)})


def show_once(call: Call, page: str, text: str = "") -> str:
    """Keep a text, which may be a secret, for the session's next look at a page.

    Gives what was kept for that page before, and forgets it.
    """
    if not (session := call.caller.session):
        return ""
    seal = Fernet(urlsafe_b64encode(hmac.digest(session.encode(), b"seal", "sha256")))
    with call.engine.begin() as connection:
        sealed = seal.encrypt(f"{page} {text}".encode()) if text else None
        kept = logins.swap_sealed(connection, session, sealed)
    its_page, _, text = (seal.decrypt(kept).decode() if kept else "").partition(" ")
    return text if its_page == page else ""
