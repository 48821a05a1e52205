"""A paper's logo: read from SVG or PNG, kept as a PNG, and printed in black.

An SVG is turned into pixels when it is given. So no page and no browser ever gets its markup.
"""

import hashlib
import io
import re
import subprocess
import sys
import warnings
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, tostring

from defusedxml import DefusedXmlException, ElementTree
from PIL import Image, ImageOps

from gridpress.errors import RequestError
from publishing.drawing.fonts import FontError, standard_typeface
from publishing.drawing.page import INCH, Drawing, Halftone

MOST_MEGABYTES = 5
MOST_MEGAPIXELS = 25
MOST_ELEMENTS = 20_000
MOST_DEPTH = 64
MOST_SECONDS = 10

_KEPT_PIXELS = 1600
"""On the longer side."""
_PRINTED_DPI = 600
_FAINTEST = 230
"""A grey level. Anything lighter is taken for paper."""

_ACTIVE = {"script", "foreignObject", "iframe", "handler"}
_INSIDE = re.compile(r"\s*(#|data:image/(png|jpe?g)[;,])")
_OUTSIDE_IN_CSS = re.compile(r"""@import|url\(\s*+["']?+\s*+(?!#|data:)[^)]*""", re.IGNORECASE)
# In a process of its own, which can be stopped: a small file can ask for endless work.
_RENDER = """
import sys, resvg_py
font = dict(skip_system_fonts=True, font_files=sys.argv[2:])
font |= dict.fromkeys(("font_family", "serif_family", "sans_serif_family"), "Source Sans Pro")
svg, side = sys.stdin.buffer.read().decode(), int(sys.argv[1])
sys.stdout.buffer.write(resvg_py.svg_to_bytes(svg, width=side, height=side, dpi=96, **font))
"""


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


def read_logo(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return logo_from(file.read(MOST_MEGABYTES * 2**20 + 1))
    except OSError as error:
        raise RequestError(f"{path} cannot be read: {error.strerror}") from None
    except RequestError as error:
        raise RequestError(f"{path}: {error}") from None


def logo_from(data: bytes) -> bytes:
    """The logo as a PNG in its own colours, without its margins."""
    if len(data) > MOST_MEGABYTES * 2**20:
        raise RequestError(f"a logo may have at most {MOST_MEGABYTES} MB")
    return _trimmed(_pixels(data if data.startswith(b"\x89PNG") else _rendered(data)))


def _pixels(png: bytes) -> Image.Image:
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image: Image.Image = Image.open(io.BytesIO(png), formats=["PNG"])
        if image.width * image.height > MOST_MEGAPIXELS * 10**6:
            raise Image.DecompressionBombError
        # Pillow would clip sixteen bits of grey to eight.
        return (image.point(lambda v: v / 257) if image.mode == "I;16" else image).convert("RGBA")
    except Image.DecompressionBombError:
        raise RequestError(f"a logo may have at most {MOST_MEGAPIXELS} million pixels") from None
    except (OSError, SyntaxError, ValueError):
        raise RequestError("this PNG is damaged; save it again") from None


def _trimmed(image: Image.Image) -> bytes:
    image.thumbnail((_KEPT_PIXELS, _KEPT_PIXELS))
    ink = _on_paper(image).point(lambda level: 255 * (level < _FAINTEST)).getbbox()
    if ink is None:
        raise RequestError("nothing of it would show on white paper; use its dark version")
    cropped, file = image.crop(ink), io.BytesIO()
    cropped.info = {}
    cropped.save(file, "PNG")
    return file.getvalue()


def _on_paper(image: Image.Image) -> Image.Image:
    paper = Image.new("RGBA", image.size, "white")
    return ImageOps.grayscale(Image.alpha_composite(paper, image))


def _rendered(data: bytes) -> bytes:
    fonts = files("font_source_sans_pro") / "files"
    weights = (str(fonts / f"SourceSansPro-{each}.ttf") for each in ("Regular", "Bold"))
    command = [sys.executable, "-P", "-c", _RENDER, str(_KEPT_PIXELS), *weights]
    svg = tostring(_checked_svg(data))
    try:
        done = subprocess.run(command, input=svg, capture_output=True, timeout=MOST_SECONDS)
    except subprocess.TimeoutExpired:
        raise RequestError(f"takes over {MOST_SECONDS} s to draw; save it as a PNG") from None
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().rpartition("Error: ")[2][:100]
        raise RequestError(f"this SVG cannot be drawn ({reason}); save it as a PNG")
    return done.stdout


def _checked_svg(data: bytes) -> Element:
    try:
        root: Element = ElementTree.fromstring(data.lstrip())
    except DefusedXmlException:
        raise RequestError("declares XML entities; save it as plain SVG, or as a PNG") from None
    except (ParseError, ValueError, LookupError) as error:
        raise RequestError(f"this is neither a PNG nor an SVG ({error})") from None
    if _local(root.tag) != "svg":
        raise RequestError("this is neither a PNG nor an SVG")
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
    if tag == "text":
        _check_lettering("".join("".join(element.itertext()).split()))
    styles = [*element.attrib.values(), *(element.itertext() if tag == "style" else ())]
    outside = [value for name, value in attributes if name == "href" and not _INSIDE.match(value)]
    outside += [found[0] for style in styles if (found := _OUTSIDE_IN_CSS.search(style))]
    if outside:
        raise RequestError(
            f"its <{tag:.30}> refers to {outside[0][:60]!r}; a logo can fetch nothing, so embed "
            "pictures as PNG or JPEG, and remove links"
        )


def _check_lettering(text: str) -> None:
    try:
        standard_typeface().regular.check(text)
    except FontError:
        raise RequestError(
            f"its text {text[:30]!r} needs a font that Gridpress lacks; convert it to outlines"
        ) from None


def _local(name: str) -> str:
    return name.rpartition("}")[2]
