"""The settings, which all come from `GRIDPRESS_*` environment variables."""

import os
import re
from contextlib import suppress
from ipaddress import ip_network
from pathlib import Path
from typing import Self
from urllib.parse import unquote, urlsplit

from platformdirs import user_data_path
from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from gridpress.errors import GridpressError, RequestError

_PREFIX = "GRIDPRESS_"
_SECRET = f"{_PREFIX}SECRET_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=_PREFIX, env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: user_data_path("gridpress"))
    """Where the embedded servers keep their files."""
    database_url: str | None = Field(default=None, repr=False)
    broker_url: str | None = Field(default=None, repr=False)
    lease_seconds: float = Field(default=15, ge=1, le=3600)
    """How long a worker or a scheduler may be silent before another takes its work."""
    public_url: str | None = None
    """Where readers reach the player, for the line that embeds it."""
    trusted_proxies: str = "127.0.0.0/8,::1,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,fc00::/7"
    """The addresses or networks whose `X-Forwarded-For` and `X-Forwarded-Proto` are believed.

    By default this machine and the private networks, where a proxy of one's own would be.
    """
    delivery_seconds: float = Field(default=20, gt=0, le=3600)
    """How long a destination may take over one step, such as a login or a file."""
    delivery_root: Path | None = None
    """The folder under which the desk and the API may name a delivery folder."""
    delivery_servers: str = ""
    """The other destinations that they may name, with commas: `URL`, or `SECRET=URL`."""
    ssh_key: Path | None = None
    ssh_known_hosts: Path | None = None
    smtp_url: str | None = Field(default=None, repr=False)
    mail_from: str | None = None
    alert_to: str = Field(default="", repr=False)
    """Mailboxes and webhooks, with commas: `URL`, or `SECRET=URL`."""
    backup_to: str | None = None
    """A folder, `URL`, `SECRET=URL` or `none`. With embedded servers, `backups` in the home."""
    backup_hours: float = Field(default=24, gt=0, le=24 * 366)
    backups_kept: int = Field(default=7, ge=1)

    @field_validator("home", "delivery_root", "ssh_key", "ssh_known_hosts")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().absolute()

    @field_validator("smtp_url")
    @classmethod
    def _a_mail_server(cls, url: str | None) -> str | None:
        if url is None:
            return None
        with suppress(ValueError):  # Its message may quote a piece of the password.
            parts = urlsplit(url.strip())
            bare = not (parts.path.strip("/") or parts.query or parts.fragment)
            if parts.scheme in ("smtp", "smtps") and parts.hostname and parts.port != 0 and bare:
                return url.strip()
        raise ValueError(
            "give smtp://HOST:PORT or smtps://USER:PASSWORD@HOST:PORT, with any @ / # ? or space "
            "in the password percent-encoded"
        )

    @field_validator("public_url")
    @classmethod
    def _without_a_path(cls, url: str | None) -> str | None:
        if url and not re.fullmatch(r"https?://[\w.:\[\]-]+/?", url):
            raise ValueError("give a scheme and a host alone, as in https://puzzles.example.com")
        return url and url.rstrip("/")

    @field_validator("trusted_proxies")
    @classmethod
    def _networks(cls, proxies: str) -> str:
        return ",".join(str(ip_network(each.strip())) for each in proxies.split(","))

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            first = error.errors()[0]
            name = f"{_PREFIX}{first['loc'][0]}".upper()
            reason = first.get("ctx", {}).get("error") or first["msg"].lower()
            raise RequestError(f"{name} is wrong: {reason}") from None

    @property
    def has_mail(self) -> bool:
        return bool(self.smtp_url and self.mail_from)

    def without_secrets(self, text: str) -> str:
        """A server's reply may repeat the password that it was given."""
        secrets = [value for name, value in os.environ.items() if name.startswith(_SECRET)]
        for secret in filter(
            None, [*secrets, unquote(urlsplit(self.smtp_url or "").password or "")]
        ):
            text = text.replace(secret, "***")
        return text

    def as_environment(self) -> dict[str, str]:
        """The variables that give a child process these settings."""
        values = self.model_dump(exclude_none=True)
        return {f"{_PREFIX}{name}".upper(): str(value) for name, value in values.items()}


def secret_named(name: str) -> str:
    """The password that a publication's `secret` names. It is in no setting, file or table."""
    variable = _SECRET + name.upper().replace("-", "_")
    if not (password := os.environ.get(variable)):
        raise GridpressError(f"the password is missing; set {variable} where deliveries run")
    return password
