"""Refusals that the web tells apart, as it answers each with a status of its own."""

from typing import Literal

from gridpress.errors import GridpressError, RequestError

_ASKING = {
    "force": "{fact}. If {condition}, add {@force}",
    "yes": "{fact}. If {condition}, add {@yes}",
}


class NotFoundError(RequestError):
    """What was named does not exist."""

    family = "not_found"


class ForbiddenError(RequestError):
    """The caller's token or role does not allow it."""

    family = "forbidden"


class WrongSecretError(RequestError):
    """A password or a token that was typed to sign in."""

    family = "unauthorized"


class TooManyTriesError(RequestError):
    family = "busy"


class ConflictError(GridpressError):
    """The call is right, but things are in no state for it."""

    family = "conflict"


class ShortStockError(ConflictError):
    """Fewer unused puzzles match than are needed."""

    family = "short_stock"


class OnHoldError(ConflictError):
    """A backup was restored, and nobody has yet said whether any work was lost."""

    family = "on_hold"

    def __init__(self, so: str = "no puzzle is used, delivered or shown to readers") -> None:
        super().__init__("the database is on hold after a restore, so {so}", so=so)


class StaleError(ConflictError):
    """Somebody else has changed it since the caller read it."""

    family = "stale"


class NameTakenError(RequestError):
    """A name or key that makes a call safe to repeat was first used with other options."""

    family = "name_taken"


class NothingToDoError(RequestError):
    """Things are already as the call would have them."""

    family = "conflict"


class UnconfirmedError(RequestError):
    """The call is risky, and goes ahead only with `option`."""

    family = "unconfirmed"

    def __init__(self, fact: str, condition: str, option: Literal["force", "yes"]) -> None:
        super().__init__(_ASKING[option], at=option, fact=fact, condition=condition)
        self.fact = fact
        self.condition = condition
        self.option = option
