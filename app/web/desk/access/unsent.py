"""A form whose session ended while it was open. It is carried through the sign-in, and offered."""

from typing import Self

from fastapi import Request, Response
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException
from starlette.requests import ClientDisconnect

from app.web.desk.repeats import KEY_FIELD
from app.web.guards import forgery
from app.web.pages import page


class Unsent(BaseModel):
    address: str
    back: str
    fields: list[tuple[str, str]]

    @classmethod
    async def of(cls, request: Request) -> Self | None:
        """Only a form that the browser says is the desk's own, and without its files."""
        if request.method != "POST" or not (back := forgery.page_before(request)):
            return None
        try:
            async with request.form() as form:
                sent = [(name, text) for name, text in form.multi_items() if isinstance(text, str)]
        except (HTTPException, MultiPartException, ClientDisconnect):
            return None
        fields = [(name, text) for name, text in sent if name not in (forgery.FIELD, KEY_FIELD)]
        return cls(address=request.url.path, back=back, fields=fields)

    @classmethod
    def read(cls, carried: str) -> Self | None:
        try:
            return cls.model_validate_json(carried)
        except ValidationError:
            return None

    def offer(self, request: Request, status: int) -> Response:
        local = {name: forgery.local_address(getattr(self, name)) for name in ("address", "back")}
        unsent = self.model_copy(update=local)
        return page(request, "desk/access/send_again.html", status=status, unsent=unsent)
