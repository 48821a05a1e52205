"""A mailbox. Each issue is one message, and so is each correction to it."""

import base64
import mimetypes
import smtplib
import ssl
from collections.abc import Sequence
from contextlib import closing, suppress
from email.message import EmailMessage
from email.utils import formatdate, parseaddr
from urllib.parse import unquote, urlsplit

from models.settings import Settings
from publishing.delivery.destinations import (
    DROPPED,
    Destination,
    DestinationError,
    Parcel,
    ParcelRefusedError,
    cut,
)
from publishing.settings.addresses import Address

_MOST_NAMES_IN_A_SUBJECT = 6
_LOGGED_IN = 235
_REFUSALS = (smtplib.SMTPSenderRefused, smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError)


class Mailbox(Destination):
    takes_whole_issues = True
    # A server may scan a message before it answers, and keeps one that we have given up on.
    patience = 3

    def __init__(self, address: Address, settings: Settings, timeout: float) -> None:
        if not (settings.smtp_url and settings.mail_from):
            raise DestinationError(
                "mail is not set up; set GRIDPRESS_SMTP_URL and GRIDPRESS_MAIL_FROM where "
                "deliveries run"
            )
        self._recipient = address.path
        self._sender = settings.mail_from
        self._server = urlsplit(settings.smtp_url)
        self._timeout = timeout * self.patience
        self._smtp: smtplib.SMTP | None = None

    def connect(self) -> None:
        server, context = self._server, ssl.create_default_context()
        host = server.hostname or ""
        smtp: smtplib.SMTP
        if server.scheme == "smtps":
            self._smtp = smtp = smtplib.SMTP_SSL(
                host, server.port or 465, timeout=self._timeout, context=context
            )
        else:
            self._smtp = smtp = smtplib.SMTP(host, server.port or 25, timeout=self._timeout)
            smtp.ehlo_or_helo_if_needed()
            if smtp.has_extn("starttls"):
                smtp.starttls(context=context)
        if server.username:
            if not isinstance(smtp.sock, ssl.SSLSocket):
                raise DestinationError("the mail server offers no TLS, so no password was sent")
            _log_in(smtp, unquote(server.username), unquote(server.password or ""))

    def close(self) -> None:
        if self._smtp:
            with suppress(OSError), closing(self._smtp):
                self._smtp.putcmd("quit")

    def interrupt(self) -> None:
        cut(self._smtp.sock if self._smtp else None)

    def checksum(self, name: str) -> None:
        """Mail cannot be read back."""

    def send(self, parcel: Parcel) -> None:
        assert self._smtp
        try:
            self._smtp.send_message(self._message(parcel))
        except _REFUSALS as error:
            raise ParcelRefusedError(str(self.cause_of(error))) from None

    def _message(self, parcel: Parcel) -> EmailMessage:
        issue = f"{parcel.paper}, No. {parcel.number}, {parcel.date}"
        changes = {"replaces": parcel.replaced, "withdraws": parcel.withdrawn}
        correction = "; ".join(f"{verb} {_few(names)}" for verb, names in changes.items() if names)
        message = EmailMessage()
        message["From"] = self._sender
        message["To"] = self._recipient
        message["Subject"] = f"Correction to {issue}: {correction}" if correction else issue
        message["Date"] = formatdate(usegmt=True)
        message["Message-ID"] = f"<{parcel.id}@{parseaddr(self._sender)[1].rpartition('@')[2]}>"
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(_text(issue, parcel), cte="quoted-printable")
        for name, data in parcel.files.items():
            main, _, sub = str(mimetypes.guess_type(name)[0]).partition("/")
            charset = {"charset": "utf-8"} if main == "text" else {}
            message.add_attachment(data, main, sub, filename=name, params=charset)
        return message

    def cause_of(self, error: BaseException) -> str | None:
        match error:
            case smtplib.SMTPAuthenticationError():
                return f"the mail server refused the login ({error.smtp_code})"
            case smtplib.SMTPRecipientsRefused():
                ((code, words),) = error.recipients.values()
                return f"the mail server refused the recipient: {_reply(code, words)}"
            case smtplib.SMTPResponseException():
                return f"the mail server answered: {_reply(error.smtp_code, error.smtp_error)}"
            case smtplib.SMTPServerDisconnected():
                return DROPPED
            case smtplib.SMTPException():
                return f"the mail server cannot be used: {error}"
        return super().cause_of(error)


def _log_in(smtp: smtplib.SMTP, user: str, password: str) -> None:
    if (user + password).isascii():
        smtp.login(user, password)
        return
    # PLAIN takes UTF-8, but smtplib fails on it, and quotes a character of the password.
    smtp.ehlo_or_helo_if_needed()
    login = base64.b64encode(f"\0{user}\0{password}".encode()).decode()
    code, words = smtp.docmd("AUTH", f"PLAIN {login}")
    if code != _LOGGED_IN:
        raise smtplib.SMTPAuthenticationError(code, words)


def _few(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMES_IN_A_SUBJECT
    return ", ".join(names[:_MOST_NAMES_IN_A_SUBJECT]) + (f" and {more} more" if more > 0 else "")


def _text(issue: str, parcel: Parcel) -> str:
    lists = {
        "Attached:": [name for name in parcel.files if name not in parcel.replaced],
        "Attached, in place of whatever was sent before under that name:": parcel.replaced,
        "Withdrawn. Do not print:": parcel.withdrawn,
    }
    parts = ("\n  ".join([heading, *names]) for heading, names in lists.items() if names)
    return "\n\n".join([issue, *parts])


def _reply(code: int, words: bytes | str) -> str:
    return f"{code} {words.decode(errors='replace') if isinstance(words, bytes) else words}"
