"""The settings, which all come from `GRIDPRESS_*` environment variables."""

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

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            first = error.errors()[0]
            name = f"{_PREFIX}{first['loc'][0]}".upper()
            raise RequestError(f"{name} is wrong: {first['msg'].lower()}") from None

    def as_environment(self) -> dict[str, str]:
        """The variables that give a child process these settings."""
        values = self.model_dump(exclude_none=True)
        return {f"{_PREFIX}{name}".upper(): str(value) for name, value in values.items()}
