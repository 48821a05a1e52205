"""A mailbox. Each issue is one message, and so is each correction to it."""

import base64
import secrets
import smtplib
import ssl
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from email import errors, headerregistry, utils
from email.message import EmailMessage
from ipaddress import ip_address
from urllib.parse import unquote, urlsplit

from models.settings import Settings
from publishing.delivery.destinations import (
    DROPPED,
    Destination,
    DestinationError,
    IssueFiles,
    NotSentError,
    RefusedError,
    cut,
    media_type,
)
from publishing.settings.addresses import Address

_MOST_NAMES_IN_A_SUBJECT = 6
_LOGGED_IN = 235
_NOT_NOW, _NEVER = 400, 500
"""Where the codes of each kind of refusal begin."""
_REFUSALS = (smtplib.SMTPSenderRefused, smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError)
_DID: dict[type, str] = {
    smtplib.SMTPAuthenticationError: "refused the login",
    smtplib.SMTPRecipientsRefused: "refused the recipient",
}


class Mailbox(Destination):
    takes_whole_issues = True
    # A server may scan a message before it answers, and keeps one that we have given up on.
    patience = 3
    _smtp: smtplib.SMTP | None = None

    def connect(self) -> None:
        if not self.settings.has_mail:
            raise DestinationError(
                "mail is not set up; set GRIDPRESS_SMTP_URL and GRIDPRESS_MAIL_FROM where "
                "deliveries run"
            )
        self._sender = _sender(str(self.settings.mail_from))
        server, context = urlsplit(str(self.settings.smtp_url)), ssl.create_default_context()
        host = server.hostname or ""
        smtp: smtplib.SMTP
        if server.scheme == "smtps":
            self._smtp = smtp = smtplib.SMTP_SSL(
                host, server.port or 465, timeout=self.timeout, context=context
            )
        else:
            self._smtp = smtp = smtplib.SMTP(host, server.port or 25, timeout=self.timeout)
            smtp.ehlo_or_helo_if_needed()
            if smtp.has_extn("starttls"):
                is_here = smtp.sock and ip_address(smtp.sock.getpeername()[0]).is_loopback
                if is_here and not server.username:
                    # Nothing leaves this machine, whose Postfix signs its own certificate.
                    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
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

    def send(self, issue: IssueFiles) -> None:
        title = f"{issue.paper}, No. {issue.number}, {issue.date}"
        changes = {"replaces": issue.replaced, "withdraws": issue.withdrawn}
        correction = "; ".join(f"{verb} {_few(names)}" for verb, names in changes.items() if names)
        subject = f"Correction to {title}: {correction}" if correction else title
        self.post(issue.id, subject, _text(title, issue), issue.files)

    def post(
        self, message_id: str, subject: str, text: str, files: Mapping[str, bytes] | None = None
    ) -> None:
        """`message_id` is the same whenever the same is sent again."""
        assert self._smtp
        message = EmailMessage()
        message["From"] = self._sender
        message["To"] = self.address.path
        message["Subject"] = " ".join(subject.splitlines())
        message["Date"] = utils.formatdate(usegmt=True)
        message["Message-ID"] = f"<{message_id}@{self._sender.domain}>"
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(text, cte="quoted-printable")
        for name, data in (files or {}).items():
            main, _, sub = media_type(name).partition("/")
            charset = {"charset": "utf-8"} if main == "text" else {}
            message.add_attachment(data, main, sub, filename=name, params=charset)
        try:
            self._smtp.send_message(message, self._sender.addr_spec, self.address.path)
        except _REFUSALS as error:
            kind = RefusedError if _answer(error)[0] >= _NEVER else NotSentError
            raise kind(str(self.cause_of(error))) from None

    def abilities(self) -> Iterator[str]:
        """A message is begun, and given up before it has any text."""
        assert self._smtp
        smtp = self._smtp
        smtp.ehlo_or_helo_if_needed()
        for name, mailbox in (smtp.mail, self._sender.addr_spec), (smtp.rcpt, self.address.path):
            if (answer := name(mailbox))[0] >= _NOT_NOW:
                raise smtplib.SMTPResponseException(*answer)
        yield f"send mail to {self.address.path}"

    def cause_of(self, error: BaseException) -> str | None:
        match error:
            case smtplib.SMTPRecipientsRefused() | smtplib.SMTPResponseException():
                code, words = _answer(error)
                said = words.decode(errors="replace") if isinstance(words, bytes) else words
                return f"the mail server {_DID.get(type(error), 'answered')}: {code} {said}"
            case smtplib.SMTPServerDisconnected():
                return DROPPED
            case smtplib.SMTPException():
                return f"the mail server cannot be used: {error}"
        return super().cause_of(error)


def send_mail(settings: Settings, to: str, subject: str, text: str) -> None:
    """One plain message through the operator's relay. Any failure is a DestinationError."""
    with Mailbox(Address("mailto", to), settings).connected() as mailbox:
        mailbox.post(secrets.token_hex(16), subject, text)


def _sender(text: str) -> headerregistry.Address:
    """All that stands before the `<` is one name, although a header would split it at a comma."""
    name, bracket, rest = text.rpartition("<")
    comment, mailbox = utils.parseaddr(bracket + rest)
    try:
        return headerregistry.Address(utils.unquote(name.strip()) or comment, addr_spec=mailbox)
    except (ValueError, IndexError, errors.MessageError):
        raise DestinationError(
            "GRIDPRESS_MAIL_FROM must look like Harbour Puzzles <puzzles@example.com>"
        ) from None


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


def _text(title: str, issue: IssueFiles) -> str:
    lists = {
        "Attached:": [name for name in issue.files if name not in issue.replaced],
        "Attached, in place of whatever was sent before under that name:": issue.replaced,
        "Withdrawn. Do not print:": issue.withdrawn,
    }
    parts = ("\n  ".join([heading, *names]) for heading, names in lists.items() if names)
    return "\n\n".join([title, *parts])


def _answer(
    error: smtplib.SMTPRecipientsRefused | smtplib.SMTPResponseException,
) -> tuple[int, bytes | str]:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return next(iter(error.recipients.values()))
    return error.smtp_code, error.smtp_error
