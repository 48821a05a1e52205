"""What the long forms of a paper and of a book do before they are saved.

Each button sends the whole form, with its job as `do`: "review", "add section", "drop logo".
"""

import base64
import hashlib
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from fastapi import Response

from app.actions.call import Call
from app.actions.previewing import Preview
from app.actions.uploading import keep_upload
from app.web.desk.fields import Group, Rows, Table, fill, named_fields, parts_of
from app.web.desk.forms import Form
from app.web.guards import WITH_INLINE_PICTURES
from app.web.pages import page
from gridpress.errors import RequestError
from publishing.settings.file import MOST_BYTES, parse_toml


class LongForm(ABC):
    """One request's work on such a form."""

    noun: ClassVar[str]
    template: ClassVar[str]
    groups: ClassVar[Sequence[Group]]

    def __init__(self, call: Call, form: Form) -> None:
        self.call, self.form, self.parts = call, form, parts_of(self.groups)
        self.shown: dict[str, Any] = dict.fromkeys(["focus", "review", "loaded"])
        """What the page has besides its fields."""

    @abstractmethod
    def preview(self) -> Preview: ...

    @abstractmethod
    def keys_of_file(self, written: Table) -> Table:
        """Those of an uploaded file, checked, as the form's parts take them."""

    @abstractmethod
    def review(self) -> object:
        """Tell what saving would do. Only what was told can be saved."""

    @abstractmethod
    def save(self) -> str:
        """Gives the address to go to."""

    def press(self, job: str, what: str) -> None:
        """A form may have more buttons than this one."""
        if job == "review" and not self.form.problems:
            self.review()

    def answer(self) -> Response:
        form = self.form
        # A chosen TOML file is never passed over, whatever was pressed.
        job, _, what = ("load" if form.upload("toml") else form.typed("do")).partition(" ")
        if job == "preview":
            return self._preview_part()
        self.shown["focus"] = self._arrange(job, what)
        if job == "save" and not form.problems:
            return form.submit(self.save) or self.page()
        with form.refusing():
            if job == "load":
                self._load_toml()
            self.press(job, what)
        return self.page()

    def page(self) -> Response:
        values = {"groups": self.groups, "largest_toml": MOST_BYTES} | self.shown
        response = self.form.page(self.template, **values)
        response.headers.update(WITH_INLINE_PICTURES)
        return response

    def _arrange(self, job: str, what: str) -> str | None:
        """Keep the files that came, and add or remove what was asked. Gives the id to go on at."""
        form, focus, fields = self.form, None, named_fields(self.parts, self.form)
        for name, field in fields.items():
            if field.file and (upload := form.upload(f"{name}.file")):
                form.put(focus := f"{name}.file", None)
                with form.refusing(), form.about(focus):
                    kept = keep_upload(self.call, upload.name, upload.content, field.file.check)
                    field.fill(form, kept, name)
        for rows in (part for part in self.parts if isinstance(part, Rows)):
            if (job, what) == ("add", rows.key):
                return f"{rows.add(form, rows.added)}.{rows.fields[0].key}"
            if job == "remove" and what in rows.rows(form):
                form.put(rows.key, [x.rpartition(".")[2] for x in rows.rows(form) if x != what])
                return f"add.{rows.key}"
        if job == "drop" and what in fields:
            fields[what].fill(form, None, what)
            return f"{what}.file"
        return focus

    def _load_toml(self) -> None:
        """Fill the form from a file. A font or picture that it names may be chosen already."""
        form, upload = self.form, self.form.upload("toml")
        form.put("toml", None)
        with form.about("toml"):
            if upload is None:
                raise RequestError("choose a file")
            keys = self.keys_of_file(parse_toml(upload.content, self.noun))
        before = named_fields(self.parts, form).items()
        chosen = {form.typed(name): field.read(form, name) for name, field in before if field.file}
        for name, field in named_fields(self.parts, fill(self.parts, form, keys)).items():
            kept = chosen.get(re.split(r"[/\\]", form.typed(name))[-1])
            if field.file and isinstance(kept, dict):
                field.fill(form, kept, name)
        self.shown |= {"loaded": True, "focus": "loaded"}

    def _preview_part(self) -> Response:
        """For the script: the pictures, or the first reason why there are none."""
        form, preview = self.form, None
        with form.refusing():
            preview = self.preview()
        labels = {name: field.label for name, field in named_fields(self.parts, form).items()}
        name = next(iter(form.problems), "")
        label = labels.get(name.removesuffix(".file"))
        form.labels |= labels
        problem = {"name": name, "label": label} | (form.show(name, label or "") or {})
        template = "desk/editing/preview.html"
        return page(form.request, template, preview=preview, problem=problem, inline=_inline)


def _inline(picture: bytes) -> str:
    sort = "png" if picture.startswith(b"\x89PNG") else "svg+xml"
    return f"data:image/{sort};base64,{base64.b64encode(picture).decode()}"


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]
