"""What a long form does before it is saved. Each button sends it whole, with its job as `do`."""

import base64
import hashlib
import json
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from fastapi import Request, Response

from app.actions.call import Call
from app.actions.uploading import keep_upload
from app.web.desk.editing.fields import Group, Part, Rows, Table, in_words, named_fields
from app.web.desk.forms import Form
from app.web.guards.headers import WITH_INLINE_PICTURES
from app.web.pages import page
from gridpress.errors import RequestError
from publishing.settings.file import MOST_BYTES, parse_toml


class Difference(NamedTuple):
    label: str
    before: str
    after: str


def job_of(form: Form) -> tuple[str, str]:
    """What to do, and to what. A chosen TOML file is never passed over, whatever was pressed."""
    job, _, what = ("load" if form.upload("toml") else form.typed("do")).partition(" ")
    return job, what


def arrange(call: Call, parts: Sequence[Part], form: Form) -> str | None:
    """Keep the files that came, and add or remove what was asked. Gives the id to go on from."""
    focus = None
    for name, field in list(named_fields(parts, form)):
        if field.file and (upload := form.upload(f"{name}.file")):
            form.put(focus := f"{name}.file", None)
            with form.refusing(), form.about(focus):
                kept = keep_upload(call, upload.name, upload.content, field.file.check)
                field.fill(form, kept, name)
    job, what = job_of(form)
    for rows in (part for part in parts if isinstance(part, Rows)):
        if (job, what) == ("add", rows.key):
            return f"{rows.add(form, rows.added)}.{rows.fields[0].key}"
        if job == "remove" and what in rows.rows(form):
            form.put(rows.key, [row.rpartition(".")[2] for row in rows.rows(form) if row != what])
            return f"add.{rows.key}"
    if job == "drop" and (dropped := dict(named_fields(parts, form)).get(what)):
        dropped.fill(form, None, what)
        return f"{what}.file"
    return focus


def uploaded_toml(form: Form, what: str) -> Table:
    upload = form.upload("toml")
    form.put("toml", None)
    if upload is None:
        raise RequestError("choose a file", at="toml")
    return parse_toml(upload.content, what)


def keeping_uploads(parts: Sequence[Part], form: Form, fill: Callable[[], object]) -> None:
    """Fill the form from a file. A font or picture that it names may have been chosen already."""

    def files() -> list[tuple[str, Any]]:
        return [(name, field) for name, field in named_fields(parts, form) if field.sort == "file"]

    chosen = {form.typed(name): field.read(form, name) for name, field in files()}
    fill()
    for name, field in files():
        if isinstance(upload := chosen.get(re.split(r"[/\\]", form.typed(name))[-1]), dict):
            field.fill(form, upload, name)


def differences(parts: Sequence[Part], before: Form, after: Form) -> list[Difference]:
    was, is_now = in_words(parts, before), in_words(parts, after)
    return [
        Difference(x.label, was[x.key], is_now[x.key]) for x in parts if was[x.key] != is_now[x.key]
    ]


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def editing_page(
    request: Request, template: str, groups: Sequence[Group], form: Form, **values: Any
) -> Response:
    values |= {"groups": groups, "form": form, "largest_toml": MOST_BYTES}
    response = page(request, template, status=form.status, **values)
    response.headers.update(WITH_INLINE_PICTURES)
    return response


def preview_part(
    request: Request, parts: Sequence[Part], form: Form, draw: Callable[[], Any]
) -> Response:
    """For the script: the pictures, or the first reason why there are none."""
    preview, named = None, dict(named_fields(parts, form))
    with form.refusing():
        preview = draw()
    name, reason = next(((name, each.say()) for name, each in form.problems.items()), ("", ""))
    field = named.get(name.removesuffix(".file"))
    problem = {"name": name, "label": field and field.label, "reason": reason}
    return page(
        request, "desk/editing/preview.html", preview=preview, problem=problem, inline=_inline
    )


def _inline(picture: bytes) -> str:
    sort = "png" if picture.startswith(b"\x89PNG") else "svg+xml"
    return f"data:image/{sort};base64,{base64.b64encode(picture).decode()}"
