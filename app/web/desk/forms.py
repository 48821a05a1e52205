"""What an editor typed into a form, and why it was refused. `desk/forms.html` draws the fields."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request, Response
from pydantic import BaseModel, ValidationError
from starlette.datastructures import MultiDict, UploadFile

from app.actions.downloads import Download
from app.actions.uploading import label_of
from app.web.guards import TOKEN_FIELD
from app.web.pages import page, see_other
from gridpress.errors import Problem, PuzzleError, RequestError
from models.refusals import (
    ConflictError,
    ForbiddenError,
    TooManyTriesError,
    UnconfirmedError,
    WrongSecretError,
)
from models.repeats import once
from publishing.settings.keys import problems_in

Model = TypeVar("Model", bound=BaseModel)

SHOWN_AND_SENT = ["GET", "POST"]
KEY_FIELD = "form_key"
"""Its value is new each time that a page is drawn."""
_OWN_WORDS = {"missing": "fill this in", "extra_forbidden": "there is no such field"}
_STATUSES = {WrongSecretError.family: 401, TooManyTriesError.family: 429}
_WHOLE_NUMBER = re.compile(r"-?([0-9]{1,19}|[0-9]{1,3}([, \u00a0\u202f][0-9]{3}){1,6})")


class Form:
    """A route takes `ThisForm`: what was sent or, for a GET, what the address has filled in.

    A form is sent to the address of its own page, so that one function shows it and works on it:

        @router.api_route("/desk/greeting", methods=SHOWN_AND_SENT)
        def greeting(call: ThisCall, form: ThisForm) -> Response:
            return form.submit(work) or form.page("desk/greeting.html")

    `submit` and `refusing` put each problem beside the field that its path names.
    """

    request: Request

    def __init__(self) -> None:
        self._typed: MultiDict = MultiDict()
        self._files: dict[str, Download] = {}
        self._shown: set[str] = set()
        self.labels: dict[str, str] = {}
        self.problems: dict[str, Problem] = {}
        """By field. One that is about no field is under the empty name."""

    def typed(self, name: str) -> str:
        return str(self._typed.get(name, ""))

    def chosen(self, name: str) -> list[str]:
        """Every value of a name that several boxes share."""
        return self._typed.getlist(name)

    def put(self, name: str, value: object) -> None:
        """In place of what was typed or chosen there, for a form that is drawn again."""
        listed = value if isinstance(value, list | tuple) else [] if value is None else [value]
        self._typed.setlist(name, ["true" if each is True else str(each) for each in listed])
        self._files.pop(name, None)

    def suggest(self, **usual: object) -> None:
        """What a form that was not sent yet begins with, unless its address says otherwise."""
        for name, value in usual.items():
            if self.request.method == "GET" and not self.typed(name):
                self.put(name, value)

    def ticked(self, name: str) -> bool:
        return self.typed(name).lower() in ("true", "on", "yes", "1")

    def text(self, name: str, *, required: bool = False) -> str:
        text = self.typed(name).strip()
        if required and not text:
            raise RequestError("fill this in", at=name)
        if "\0" in text:
            raise RequestError(
                "this holds a character that cannot be stored; type it again", at=name
            )
        return text

    def texts(self, *names: str) -> dict[str, Any]:
        """None for each that is empty."""
        return {name: self.text(name) or None for name in names}

    def given(self) -> dict[str, str]:
        """The fields that are filled in."""
        names = (name for name in self._typed if name not in (KEY_FIELD, TOKEN_FIELD))
        return {name: text for name in names if (text := self.typed(name).strip())}

    def number(self, name: str) -> int:
        """A whole number, with or without commas or spaces between the thousands."""
        text = self.text(name, required=True)
        if not _WHOLE_NUMBER.fullmatch(text):
            raise RequestError(f"this must be a whole number, not {text!r}", at=name)
        return int(re.sub(r"[^-0-9]", "", text))

    def optional_number(self, name: str) -> int | None:
        return self.number(name) if self.text(name) else None

    def upload(self, name: str) -> Download | None:
        """None if no file was chosen. Its name is never a path on the server."""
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
        except (ForbiddenError, UnconfirmedError):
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

    def submit(self, work: Callable[[], str]) -> Response | None:
        """If the form was sent, `press` it. None if it was not, or is refused and must be shown."""
        if self.request.method == "POST":
            with self.refusing():
                return self.press(work)
        return None

    def press(self, work: Callable[[], str]) -> Response:
        """Do `work`, and go to the address that it gives. Sent twice, it is worked on once.

        A lone button has no fields to show again, so its refusal is an error page that leads back.
        """
        if not (key := self.typed(KEY_FIELD)):
            return see_other(work())
        request, files = self.request, ((name, x.content) for name, x in self._files.items())
        which = (request.state.caller.name, request.scope["path"], key)
        typed = chain(*self._typed.multi_items(), *files)
        return see_other(once(request.app.state.site.engine, which, typed, work))

    def page(self, template: str, **values: Any) -> Response:
        """Problems speak of fields by their labels, which a first drawing of the page tells."""
        if self.problems:
            page(self.request, template, form=self, **values)
            self._shown.clear()
        return page(self.request, template, status=self.status, form=self, **values)

    @property
    def status(self) -> int:
        if not self.problems:
            return 200
        statuses = (_STATUSES.get(each.code, 422) for each in self.problems.values())
        return 409 if self.problems.keys() <= {"force", "yes"} else min(statuses)

    def show(self, name: str, label: str = "") -> dict[str, Any] | None:
        """For the macros: the field's problem, if any, and whether it is the page's first."""
        if label:
            self.labels[name] = label
        if name not in self.problems:
            return None
        self._shown.add(name)
        say = self.problems[name].say if label else self.problems[name].line
        return {"reason": say(partial(self._label_beside, name)), "first": len(self._shown) == 1}

    def unshown(self) -> list[str]:
        """For the macros: the names that have a problem, and so far no place on the page."""
        return [name for name in self.problems if name not in self._shown]

    def _label_beside(self, name: str, option: str) -> str | None:
        """That of the option's field, in the same row as the field `name` if there is one."""
        row, dot, _ = name.rpartition(".")
        label = self.labels.get(row + dot + option) or self.labels.get(option)
        return label and f"“{label.rstrip('.')}”"


async def _sent_form(request: Request) -> Form:
    """From the query of a search, or the body of a change."""
    sent = request.query_params if request.method == "GET" else await request.form()
    form = Form()
    form.request = request
    form._typed = MultiDict([(n, v) for n, v in sent.multi_items() if isinstance(v, str)])
    for name, file in sent.multi_items():
        if isinstance(file, UploadFile) and file.filename:
            form._files[name] = Download(label_of(file.filename), await file.read())
    return form


ThisForm = Annotated[Form, Depends(_sent_form)]
