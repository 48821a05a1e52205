"""The options of `generate` as fields of a body, a query or a form."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, create_model

from gridpress.generating.options import OPTIONS, Option

M = TypeVar("M", bound=BaseModel)

_IN_JSON: dict[str, Any] = {
    "RANGE": str | float | Annotated[list[float], Field(min_length=2, max_length=2)] | None,
    "TECHNIQUES": str | list[str] | None,
    "N": int | None,
}


def with_options(*, as_text: bool = False) -> Callable[[type[M]], type[M]]:
    """Gives a model a field for each option. In a query or a form they are all text."""

    def field(option: Option) -> tuple[Any, Any]:
        taken = str | None if as_text else _IN_JSON.get(option.takes, str | None)
        example = int(option.example) if taken == int | None else option.example
        return taken, Field(
            None, description=f"{option.help} {option.more}".strip(), examples=[example]
        )

    def extend(model: type[M]) -> type[M]:
        added: dict[str, Any] = {name: field(option) for name, option in OPTIONS.items()}
        return create_model(
            model.__name__,
            __base__=model,
            __doc__=model.__doc__,
            __module__=model.__module__,
            **added,
        )

    return extend
