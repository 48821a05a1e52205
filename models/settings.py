"""The settings, which all come from `GRIDPRESS_*` environment variables."""

import re
from ipaddress import ip_network
from pathlib import Path
from typing import Self

from platformdirs import user_data_path
from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from gridpress.errors import RequestError

_PREFIX = "GRIDPRESS_"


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
    trusted_proxies: str = "127.0.0.1,::1"
    """The addresses or networks whose `X-Forwarded-For` and `X-Forwarded-Proto` are believed."""

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()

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

    def as_environment(self) -> dict[str, str]:
        """The variables that give a child process these settings."""
        values = self.model_dump(exclude_none=True)
        return {f"{_PREFIX}{name}".upper(): str(value) for name, value in values.items()}
