"""What an editor typed into a form, and why it was refused. `desk/forms.html` draws the fields."""

import hashlib
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PureWindowsPath
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request, Response
from pydantic import BaseModel, ValidationError
from starlette.datastructures import MultiDict, UploadFile

from app.web.guards import forgery
from app.web.pages import see_other
from gridpress.errors import Problem, PuzzleError, RequestError
from models.refusals import ConflictError, ForbiddenError, UnconfirmedError
from models.repeats import finish_form, forget_form, form_led_to, take_up_form
from publishing.settings.keys import problems_in

Model = TypeVar("Model", bound=BaseModel)

_OWN_WORDS = {"missing": "fill this in", "extra_forbidden": "there is no such field"}
_WHOLE_NUMBER = re.compile(r"-?([0-9]{1,19}|[0-9]{1,3}([, \u00a0\u202f][0-9]{3}){1,6})")


class FieldError(RequestError):
    """Reasons by the name of the field that each is about."""

    def __init__(self, reasons: Mapping[str, str]) -> None:
        self.problems = tuple(RequestError(why, at=name).problem for name, why in reasons.items())


@dataclass(frozen=True, slots=True)
class Upload:
    name: str
    """As the editor knows it, for messages. It is never a path on the server."""
    content: bytes


class Form:
    """`Form(level="medium")` is a form before anything is typed, and `ThisForm` one that was sent.

    `submit` and `refusing` put each problem beside the field that its path names.
    """

    def __init__(self, **usual: object) -> None:
        self._typed: MultiDict = MultiDict(
            [(name, text) for name, value in usual.items() for text in _as_typed(value)]
        )
        self._files: dict[str, Upload] = {}
        self._shown: set[str] = set()
        self._labels: dict[str, str] = {}
        self.problems: dict[str, Problem] = {}
        """By field. One that is about no field is under the empty name."""

    def typed(self, name: str) -> str:
        return str(self._typed.get(name, ""))

    def chosen(self, name: str) -> list[str]:
        """Every value of a name that several boxes share."""
        return self._typed.getlist(name)

    def put(self, name: str, value: object) -> None:
        """In place of what was typed or chosen there, for a form that is drawn again."""
        self._typed.setlist(name, _as_typed(value))
        self._files.pop(name, None)

    def ticked(self, name: str) -> bool:
        return self.typed(name).lower() in ("true", "on", "yes", "1")

    def text(self, name: str, *, required: bool = False) -> str:
        text = self.typed(name).strip()
        if required and not text:
            raise FieldError({name: "fill this in"})
        if "\0" in text:
            raise FieldError({name: "this holds a character that cannot be stored; type it again"})
        return text

    def given(self) -> dict[str, str]:
        """The fields that are filled in."""
        names = (name for name in self._typed if name not in (KEY_FIELD, forgery.FIELD))
        return {name: text for name in names if (text := self.typed(name).strip())}

    def number(self, name: str) -> int:
        """A whole number, with or without commas or spaces between the thousands."""
        text = self.text(name, required=True)
        if not _WHOLE_NUMBER.fullmatch(text):
            raise FieldError({name: f"this must be a whole number, not {text!r}"})
        return int(re.sub(r"[^-0-9]", "", text))

    def optional_number(self, name: str) -> int | None:
        return self.number(name) if self.text(name) else None

    def upload(self, name: str) -> Upload | None:
        """None if no file was chosen. `guards/limits.py` bounds its size."""
        return self._files.get(name)

    def read(self, model: type[Model]) -> Model:
        """The fields that the model has, as the API would take them."""
        given = {name: self.text(name) for name in self.given() if name in model.model_fields}
        try:
            return model.model_validate(given)
        except ValidationError as error:
            raise RequestError.of(*problems_in(error.errors())) from None

    @contextmanager
    def about(self, name: str) -> Iterator[None]:
        """A refusal in the block belongs beside this field."""
        try:
            yield
        except (FieldError, ForbiddenError, UnconfirmedError):
            raise
        except (RequestError, PuzzleError, ConflictError) as error:
            error.problems = tuple(replace(each, path=(name,)) for each in error.problems)
            raise

    @contextmanager
    def refusing(self) -> Iterator[None]:
        """A refusal ends the block, and is kept for the page to show."""
        try:
            yield
        except ForbiddenError:
            raise
        except UnconfirmedError as doubt:
            self.problems[doubt.option] = replace(doubt.problem, words="{fact}")
        except (RequestError, PuzzleError, ConflictError) as error:
            for problem in error.problems:
                problem = replace(problem, words=_OWN_WORDS.get(problem.code, problem.words))
                self.problems.setdefault(".".join(map(str, problem.path)), problem)

    def submit(
        self, request: Request, work: Callable[[], str], again: Callable[[], Response] | None
    ) -> Response:
        """Do `work` and go to the address that it gives, or if it is refused, show `again`.

        The same form sent twice is worked on once, and both times leads to that address. A lone
        button has nothing to show again, so its refusal is an error page that leads back.
        """
        with self.refusing() if again else nullcontext():
            sent: list[tuple[str, str | bytes]] = [*self._typed.multi_items()]
            sent += [(name, file.content) for name, file in self._files.items()]
            return see_other(once(request, self.typed(KEY_FIELD), sent, work))
        assert again is not None
        response = again()
        response.status_code = self.status
        return response

    @property
    def status(self) -> int:
        if not self.problems:
            return 200
        return 409 if self.problems.keys() <= {"force", "yes"} else 422

    def show(self, name: str, label: str = "") -> dict[str, Any] | None:
        """For the macros: the field's problem, if any, and whether it is the page's first."""
        if label:
            self._labels[name] = label
        if name not in self.problems:
            return None
        self._shown.add(name)
        say = self.problems[name].say if label else self.problems[name].line
        return {"reason": say(partial(self._label_beside, name)), "first": len(self._shown) == 1}

    def unshown(self) -> list[str]:
        """For the macros: the names that have a problem, and so far no place on the page."""
        return [name for name in self.problems if name not in self._shown]

    def draw_again(self) -> None:
        """The first drawing of a page tells the form its labels, which its problems speak of."""
        self._shown.clear()

    def _label_beside(self, name: str, option: str) -> str | None:
        """That of the option's field, in the same row as the field `name` if there is one."""
        row, dot, _ = name.rpartition(".")
        label = self._labels.get(row + dot + option) or self._labels.get(option)
        return label and f"“{label.rstrip('.')}”"


def _as_typed(value: object) -> list[str]:
    if isinstance(value, list | tuple):
        return list(map(str, value))
    return [] if value is None else ["true" if value is True else str(value)]


async def _sent_form(request: Request) -> Form:
    """From the query of a search, or the body of a change."""
    sent = request.query_params if request.method == "GET" else await request.form()
    form = Form()
    form._typed = MultiDict([(n, v) for n, v in sent.multi_items() if isinstance(v, str)])
    for name, file in sent.multi_items():
        if isinstance(file, UploadFile) and file.filename:
            shown = "".join(filter(str.isprintable, PureWindowsPath(file.filename).name))[-100:]
            form._files[name] = Upload(shown or "upload", await file.read())
    return form


ThisForm = Annotated[Form, Depends(_sent_form)]


KEY_FIELD = "form_key"
"""Its value is new each time that a page is drawn."""

_POLL_SECONDS = 0.1


def once(
    request: Request, key: str, sent: Sequence[tuple[str, str | bytes]], work: Callable[[], str]
) -> str:
    """The address that `work` gives, or gave when this form was last sent with these values.

    A repeat that arrives while the first is being worked on waits for it.
    """
    if not key:
        return work()
    engine = request.app.state.site.engine
    form = _digest(request.state.caller.token.id, request.scope["path"], key)
    values = _digest(*(part for field in sent for part in field))
    while True:
        with engine.begin() as connection:
            if take_up_form(connection, form, values):
                break
            if address := form_led_to(connection, form, values):
                return address
        time.sleep(_POLL_SECONDS)
    try:
        address = work()
    except Exception:
        with engine.begin() as connection:
            forget_form(connection, form)
        raise
    with engine.begin() as connection:
        finish_form(connection, form, address)
    return address


def _digest(*parts: object) -> bytes:
    each = (part if isinstance(part, bytes) else ascii(part).encode() for part in parts)
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in each)).digest()
