"""A paper's own look in the player: its colour, its font and its logo."""

import colorsys
import io
from collections.abc import Iterator
from functools import lru_cache

from fontTools import subset
from fontTools.ttLib import TTFont
from PIL import Image, ImageColor
from sqlalchemy import Engine

from models.database import snapshot
from models.publishing.publications import own_files
from publishing.drawing.caps import capped
from publishing.pages.readers import PublicPaper
from publishing.settings.publication import Publication

Rgb = tuple[int, ...]

MEDIA_TYPES = {"css": "text/css", "png": "image/png", "woff": "font/woff"}

_LEAST_CONTRAST = 4.6
"""A little above the 4.5 that WCAG asks of small text."""
_WHITE = 255, 255, 255
# The page and its panels, as the style sheets of the player have them.
_LIGHT = _WHITE, (0xF6, 0xF5, 0xF1), (0xFF, 0xF3, 0xCD)
_DARK = (0x15, 0x16, 0x1A), (0x24, 0x26, 0x2C), (0x38, 0x30, 0x14)
_LOGO_PIXELS = 720, 120
_LATIN = (*range(0x20, 0x250), *range(0x2010, 0x2030))


def files_of(engine: Engine, paper: PublicPaper) -> dict[str, bytes]:
    """By name."""
    publication = paper.publication
    with snapshot(engine) as connection:
        own = own_files(connection, publication.slug)
    files = {"style.css": "\n".join(_style(publication)).encode()}
    if logo := own.get("logo"):
        files["logo.png"] = _small(logo)
    # Its settings hold all its own words, but a follower's symbols are its leader's.
    slots = (slot for _, day in paper.calendar.foreseen(publication) for slot in day)
    words = publication.model_dump_json() + "".join(
        s for x in slots for s in x.symbols or x.word or ()
    )
    characters = frozenset(map(ord, words)).union(_LATIN)
    for name, key in (("regular.woff", "font"), ("bold.woff", "bold_font")):
        if font := own.get(key):
            files[name] = _web_font(font, characters)
    return files


def _style(publication: Publication) -> Iterator[str]:
    if publication.font:
        yield "@font-face { font-family: Own; font-display: swap; src: url(regular.woff); }"
        yield 'body { font-family: Own, "Source Sans Pro", system-ui, sans-serif; }'
    if publication.bold_font:
        bold = "font-weight: 600 700; src: url(bold.woff);"
        yield f"@font-face {{ font-family: Own; font-display: swap; {bold} }}"
    if colour := publication.player.color:
        light, dark = (_accent(ImageColor.getrgb(colour), *each) for each in (_LIGHT, _DARK))
        yield f":root {{ {light} }}"
        yield f"@media screen and (prefers-color-scheme: dark) {{ :root {{ {dark} }} }}"
        yield f".reader .masthead {{ border-color: {colour}; }}"


def _accent(colour: Rgb, page: Rgb, *panels: Rgb) -> str:
    """The colour, made darker or lighter only as far as text in it needs."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*(each / 255 for each in colour))
    furthest = 0 if page == _WHITE else 1
    for step in range(101):
        shade = lightness + (furthest - lightness) * step / 100
        accent = tuple(round(255 * each) for each in colorsys.hls_to_rgb(hue, shade, saturation))
        wash = tuple(round(a + (b - a) * 0.12) for a, b in zip(page, accent, strict=True))
        if min(_contrast(accent, ground) for ground in (wash, *panels)) >= _LEAST_CONTRAST:
            break
    return f"--accent: #{bytes(accent).hex()}; --accent-wash: #{bytes(wash).hex()};"


def _contrast(one: Rgb, other: Rgb) -> float:
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: Rgb) -> float:
    shares = (each / 255 for each in colour)
    red, green, blue = (s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


@lru_cache(maxsize=32)
def _small(png: bytes) -> bytes:
    with Image.open(io.BytesIO(png)) as image:
        image.thumbnail(_LOGO_PIXELS)
        image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@lru_cache(maxsize=32)
@capped
def _web_font(data: bytes, characters: frozenset[int]) -> bytes:
    """Only these characters: a whole font can be many megabytes."""
    font, cutter = TTFont(io.BytesIO(data), recalcTimestamp=False), subset.Subsetter()
    cutter.populate(unicodes=characters)
    cutter.subset(font)
    font.flavor = "woff"
    font.save(file := io.BytesIO())
    return file.getvalue()
