"""Refusals that the web tells apart, as it answers each with a status of its own."""

from typing import Literal

from gridpress.errors import GridpressError, RequestError


class NotFoundError(RequestError):
    """What was named does not exist."""


class ForbiddenError(RequestError):
    """The caller's token does not allow it."""


class ConflictError(GridpressError):
    """The call is right, but things are in no state for it."""


class ShortStockError(ConflictError):
    """Fewer unused puzzles match than are needed."""


class StaleError(ConflictError):
    """Somebody else has changed it since the caller read it."""


class NameTakenError(RequestError):
    """A name or key that makes a call safe to repeat was first used with other options."""


class NothingToDoError(RequestError):
    """Things are already as the call would have them."""


class UnconfirmedError(RequestError):
    """The call is risky, and goes ahead only with `option`."""

    def __init__(self, fact: str, condition: str, option: Literal["force", "yes"]) -> None:
        super().__init__(f"{fact}. If {condition}, add `{option}`")
        self.fact = fact
        self.condition = condition
        self.option = option
