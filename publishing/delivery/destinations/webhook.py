"""A webhook, which hears of each new, corrected or withdrawn issue, and is sent no puzzle.

Calls are signed as Standard Webhooks says. No redirect is followed, and no proxy is used.
"""

import base64
import hmac
import http.client
import json
import secrets
import ssl
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import cached_property
from http import HTTPStatus

from models.settings import secret_named
from publishing.delivery.destinations import (
    Destination,
    DestinationError,
    IssueFiles,
    NotSentError,
    RefusedError,
    cut,
)

_FOR_GOOD = (400, 410, 413, 422)
"""Statuses that refuse this very call. The others, such as 404, may pass, and would meet any."""
_MOST_OF_AN_ANSWER = 200


class Webhook(Destination):
    takes_whole_issues = True

    @cached_property
    def _line(self) -> http.client.HTTPConnection:
        host, port = self.address.host, self.address.port
        if self.address.scheme == "http":
            return http.client.HTTPConnection(host, port, self.timeout)
        context = ssl.create_default_context()
        return http.client.HTTPSConnection(host, port, timeout=self.timeout, context=context)

    def connect(self) -> None:
        self._key = _key_named(self.address.secret) if self.address.secret else None
        self._line.connect()

    def close(self) -> None:
        self._line.close()

    def interrupt(self) -> None:
        cut(self._line.sock)

    def send(self, issue: IssueFiles) -> None:
        data = {"publication": issue.slug, "date": str(issue.date), "number": issue.number}
        self.post(issue.id, f"issue.{issue.news}", data)

    def abilities(self) -> Iterator[str]:
        self.post(secrets.token_hex(16), "test", {})
        yield "make a signed call"

    def post(self, call_id: str, kind: str, data: Mapping[str, object], **more: object) -> None:
        """`call_id` is the same whenever the same is sent again."""
        now = datetime.now(UTC).replace(microsecond=0)
        event = {"type": kind, "timestamp": now.isoformat(), "data": data}
        body, seconds = json.dumps(event | more).encode(), f"{now.timestamp():.0f}"
        headers = {"Content-Type": "application/json", "User-Agent": "Gridpress"}
        headers |= {"webhook-id": call_id, "webhook-timestamp": seconds}
        if self._key:
            signature = hmac.digest(self._key, f"{call_id}.{seconds}.".encode() + body, "sha256")
            headers["webhook-signature"] = f"v1,{base64.b64encode(signature).decode()}"
        # The next call has a new connection, as the server may drop one that waits.
        with closing(self._line) as line:
            line.request("POST", self.address.path, body, headers)
            _check(line.getresponse())

    def cause_of(self, error: BaseException) -> str | None:
        if isinstance(error, http.client.HTTPException) and not isinstance(error, OSError):
            return "the server does not answer in HTTP; check the port"
        return super().cause_of(error)


def _check(answer: http.client.HTTPResponse) -> None:
    if answer.status < HTTPStatus.MULTIPLE_CHOICES:
        return
    said = f"the server answered: {answer.status} {answer.reason}"
    if answer.status < HTTPStatus.BAD_REQUEST:
        raise NotSentError(f"{said}, to {answer.getheader('Location')}; no redirect is followed")
    words = " ".join(answer.read(_MOST_OF_AN_ANSWER).decode(errors="replace").split())
    if words and not words.startswith("<"):
        said += f": {words}"
    if answer.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        raise DestinationError(said)  # It may have acted on the call before it failed.
    raise (RefusedError if answer.status in _FOR_GOOD else NotSentError)(said)


def _key_named(name: str) -> bytes:
    written = secret_named(name).strip().removeprefix("whsec_").rstrip("=")
    with suppress(ValueError):
        if key := base64.b64decode(written + "=" * (-len(written) % 4), validate=True):
            return key
    raise DestinationError(
        f"the secret {name} is no key for a webhook; make one with: "
        "echo whsec_$(openssl rand -base64 32)"
    )
