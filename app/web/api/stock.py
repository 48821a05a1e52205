"""The stock and its targets."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from app.web.api.records import Options
from app.web.site import ThisSite
from gridpress.generating.request import Request
from models.stock.targets import set_target
from publishing.calendar.cover import CoveredLevel, stock_with_cover

router = APIRouter(prefix="/stock", tags=["stock"])


class Stock(BaseModel, use_attribute_docstrings=True):
    stock: list[CoveredLevel]


class TargetOptions(Options):
    target: int = Field(description="Up to 100,000,000; 0 removes the target.", examples=[500])


class Target(BaseModel):
    kind: str
    level: str
    target: int | None


@router.get("")
def show_stock(site: ThisSite) -> Stock:
    """By kind and level."""
    with site.engine.connect() as connection:
        return Stock(stock=stock_with_cover(connection, site.now()))


@router.put("/{kind}/{level}")
def keep_stock(site: ThisSite, kind: str, level: str, options: TargetOptions) -> Target:
    """Have the service keep at least so many unused puzzles."""
    request = Request.parse(level, kind=kind)
    assert request.level is not None
    with site.engine.begin() as connection:
        set_target(connection, request, options.target)
    return Target(kind=request.kind, level=request.level, target=options.target or None)
