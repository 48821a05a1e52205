"""A paper's logo: read from SVG, PNG or JPEG, kept as a PNG, and printed in black.

An SVG is turned into pixels when it is given. So no page and no browser ever gets its markup.
"""

import hashlib
import io
import re
from functools import lru_cache
from importlib.resources import files
from xml.etree.ElementTree import Element, ParseError, tostring

from defusedxml import DefusedXmlException, ElementTree
from PIL import Image, ImageOps

from gridpress.errors import RequestError
from publishing.drawing.caps import capped
from publishing.drawing.fonts import standard_typeface
from publishing.drawing.page import INCH, Drawing, Halftone
from publishing.drawing.pictures import decoded, on_white

MOST_MEGABYTES = 5
MOST_MEGAPIXELS = 25
MOST_ELEMENTS = 20_000
MOST_DEPTH = 64

_KEPT_PIXELS = 1600
"""On the longer side."""
_PRINTED_DPI = 600
_FAINTEST = 230
"""A grey level. Anything lighter is taken for paper."""

_ACTIVE = {"script", "foreignObject", "iframe", "handler"}
_INSIDE = re.compile(r"\s*(#|data:image/(png|jpe?g)[;,])")
_OUTSIDE_IN_CSS = re.compile(r"""@import|url\(\s*+["']?+\s*+(?!#|data:)[^)]*""", re.IGNORECASE)


class Logo:
    def __init__(self, png: bytes) -> None:
        """`png` is from `logo_from`."""
        self.digest = hashlib.sha256(png).hexdigest()
        # Its darkest colour becomes solid black, and the others tints.
        grey = _on_paper(Image.open(io.BytesIO(png)))
        darkest = next(level for level, count in enumerate(grey.histogram()) if count)
        self._grey = grey.point(lambda level: max(0, level - darkest) * 255 // (255 - darkest))
        self.aspect = grey.width / grey.height

    def drawn(self, height: float) -> Drawing:
        width = height * self.aspect
        pixels = max(1, round(width * _PRINTED_DPI / INCH))
        image = self._grey
        if pixels < image.width:
            size = pixels, max(1, round(pixels / self.aspect))
            image = image.resize(size, Image.Resampling.BOX)
        return Drawing(width, height, (Halftone(0, 0, width, height, image),))


@lru_cache(maxsize=16)
def own_logo(png: bytes | None) -> Logo | None:
    return None if png is None else Logo(png)


@capped
def logo_from(data: bytes) -> bytes:
    """The logo as a PNG in its own colours, without its margins."""
    if len(data) > MOST_MEGABYTES * 2**20:
        raise RequestError(f"a logo may have at most {MOST_MEGABYTES} MB")
    is_pixels = data.startswith((b"\x89PNG", b"\xff\xd8"))
    image = decoded(data if is_pixels else _rendered(data), MOST_MEGAPIXELS).convert("RGBA")
    image.thumbnail((_KEPT_PIXELS, _KEPT_PIXELS))
    ink = _on_paper(image).point(lambda level: 255 * (level < _FAINTEST)).getbbox()
    if ink is None:
        raise RequestError("nothing of it would show on white paper; use its dark version")
    cropped, file = image.crop(ink), io.BytesIO()
    cropped.info = {}
    cropped.save(file, "PNG")
    return file.getvalue()


def _on_paper(image: Image.Image) -> Image.Image:
    return ImageOps.grayscale(on_white(image))


def _rendered(data: bytes) -> bytes:
    import resvg_py  # Only the capped process needs it.

    fonts, family = files("font_source_sans_pro") / "files", "Source Sans Pro"
    svg = tostring(_checked_svg(data)).decode()
    try:
        return resvg_py.svg_to_bytes(
            svg,
            width=_KEPT_PIXELS,
            height=_KEPT_PIXELS,
            dpi=96,
            skip_system_fonts=True,
            font_files=[str(fonts / f"SourceSansPro-{x}.ttf") for x in ("Regular", "Bold")],
            font_family=family,
            serif_family=family,
            sans_serif_family=family,
        )
    except ValueError as error:
        raise RequestError(f"this SVG cannot be drawn ({error!s:.100}); save it as a PNG") from None


def _checked_svg(data: bytes) -> Element:
    try:
        root: Element = ElementTree.fromstring(data.lstrip())
    except DefusedXmlException:
        raise RequestError("declares XML entities; save it as plain SVG, or as a PNG") from None
    except (ParseError, ValueError, LookupError):
        root = Element("")
    if _local(root.tag) != "svg":
        raise RequestError("this is not a PNG, a JPEG or an SVG, or it is damaged")
    if root.tag == "svg":
        root.set("xmlns", "http://www.w3.org/2000/svg")
    level, count = [root], 0
    for _ in range(MOST_DEPTH):
        if (count := count + len(level)) > MOST_ELEMENTS:
            raise RequestError(f"has more than {MOST_ELEMENTS:,} elements; save it as a PNG")
        for element in level:
            _check_element(element)
        level = [child for element in level for child in element]
    if level:
        raise RequestError(f"is nested more than {MOST_DEPTH} deep; save it as a PNG")
    return root


def _check_element(element: Element) -> None:
    tag, attributes = _local(element.tag), [(_local(k), v) for k, v in element.attrib.items()]
    if tag in _ACTIVE or any(name.lower().startswith("on") for name, _ in attributes):
        raise RequestError(f"its <{tag:.30}> could run a script; a logo must be a plain drawing")
    text = "".join("".join(element.itertext()).split()) if tag == "text" else ""
    if not standard_typeface().can_set(text):
        words = f"its text {text[:30]!r} needs a font that Gridpress lacks; convert it to outlines"
        raise RequestError(words)
    styles = [*element.attrib.values(), *(element.itertext() if tag == "style" else ())]
    outside = [value for name, value in attributes if name == "href" and not _INSIDE.match(value)]
    outside += [found[0] for style in styles if (found := _OUTSIDE_IN_CSS.search(style))]
    if outside:
        raise RequestError(
            f"its <{tag:.30}> refers to {outside[0][:60]!r}; a logo can fetch nothing, so embed "
            "pictures as PNG or JPEG, and remove links"
        )


def _local(name: str) -> str:
    return name.rpartition("}")[2]
