"""A page of a publisher's PDF as grey vectors with live text, if any printer would take it so.

That needs embedded fonts, and no transparency. Only what is known to be safe is copied. With
anything else the page is set as a picture, which is always right.
"""

import io
from collections.abc import Iterator
from typing import Any

from pypdf import PdfReader
from pypdf.generic import ContentStream, FloatObject, NameObject, StreamObject

from publishing.drawing.page import PdfObject, PdfStream

_COPIED = frozenset(
    b"q Q cm w J j M d m l c v y h re S s f F f* B B* b b* n W W* "
    b"BT ET Tc Tw Tz TL Tr Ts Td TD Tm T* Tj TJ ' \"".split()
)
_DROPPED = frozenset(b"ri i BMC BDC EMC MP DP BX EX".split())
_SHOWING = frozenset(b"Tj TJ ' \"".split())
_COLOURS = frozenset(b"g rg k sc scn".split())
_PLAIN_SPACES = {"/DeviceGray", "/DeviceRGB", "/DeviceCMYK", "/ICCBased", "/CalGray", "/CalRGB"}
_OPAQUE = {"/ca": 1, "/CA": 1, "/SMask": "/None", "/BM": "/Normal", "/OP": False, "/op": False}
_OF_LINES = {"/LW": b"w", "/LC": b"J", "/LJ": b"j", "/ML": b"M"}
_OF_NO_EFFECT = {"/Type", "/SA", "/SM", "/AIS", "/OPM", "/RI", "/FL", "/TK"}

Operation = tuple[list[Any], bytes]


class _UnfitError(Exception):
    """The page has something that only a picture can stand for."""


def vector_page(data: bytes, index: int, box: tuple[float, ...]) -> PdfStream | None:
    """The part within `box`, as a form of one unit square. Call it within `capped`.

    The box is left, bottom, right and top, from the lower left of the page as it is shown.
    """
    try:
        reader = PdfReader(io.BytesIO(data))
        page = reader.pages[index]
        notes = (each.get_object()["/Subtype"] != "/Link" for each in page.annotations or ())
        _require(not (page.rotation or any(notes) or "/OCProperties" in reader.root_object))
        x, y = (max(page.cropbox[n], page.mediabox[n]) for n in (0, 1))
        left, bottom, right, top = box[0] + x, box[1] + y, box[2] + x, box[3] + y
        across, up = 1 / (right - left), 1 / (top - bottom)
        matrix = across, 0, 0, up, -left * across, -bottom * up
        return _form(page.get_contents(), page["/Resources"], (left, bottom, right, top), matrix)
    except Exception:  # Besides _UnfitError, pypdf raises whatever an odd file leads to.
        return None


def _require(is_fit: object) -> None:
    if not is_fit:
        raise _UnfitError


def _form(contents: Any, resources: Any, box: Any, matrix: Any) -> PdfStream:
    used: dict[str, Any] = {"/Font": {}, "/XObject": {}}
    stream = ContentStream(contents, None)
    stream.operations = list(_in_grey(stream.operations, resources, used))
    place = {"/BBox": [f"{each:f}" for each in box], "/Matrix": [f"{each:.9f}" for each in matrix]}
    keys: dict[str, Any] = {"/Type": "/XObject", "/Subtype": "/Form", "/Resources": used}
    return PdfStream({**keys, **place}, stream.get_data())


def _in_grey(operations: list[Operation], resources: Any, used: Any) -> Iterator[Operation]:
    """`used` is filled with the fonts, pictures and forms that they need."""
    has_font = [False]
    for operands, operator in operations:
        grey = b"g" if operator.islower() else b"G"
        if operator in _COPIED:
            _require(has_font[-1] or operator not in _SHOWING)
            if operator in (b"q", b"Q"):
                has_font = [*has_font, has_font[-1]] if operator == b"q" else has_font[:-1]
                _require(has_font)
            yield operands, operator
        elif operator.lower() in _COLOURS:
            yield [FloatObject(_lightness(*map(float, operands)))], grey
        elif operator.lower() == b"cs":
            space = resources.get("/ColorSpace", {}).get(operands[0], operands[0]).get_object()
            _require((space[0] if isinstance(space, list) else space) in _PLAIN_SPACES)
            yield [FloatObject(0)], grey
        elif operator == b"Tf":
            # Some programs choose a font that they never use, and do not embed.
            has_font[-1] = _is_embedded(font := resources["/Font"][operands[0]])
            if has_font[-1]:
                if operands[0] not in used["/Font"]:
                    used["/Font"][str(operands[0])] = _copy(font)
                yield operands, operator
        elif operator == b"gs":
            for key, value in resources["/ExtGState"][operands[0]].items():
                if key in _OF_LINES:
                    yield [value], _OF_LINES[key]
                else:
                    _require(key in _OF_NO_EFFECT or value == _OPAQUE[key])
        elif operator == b"Do":
            if operands[0] not in used["/XObject"]:
                part = resources["/XObject"][operands[0]]
                used["/XObject"][str(operands[0])] = _part(part, resources)
            yield [NameObject(operands[0])], operator
        else:
            _require(operator in _DROPPED)
    yield from [([], b"Q")] * (len(has_font) - 1)


def _lightness(*shares: float) -> float:
    if len(shares) == 4:
        return max(0, _lightness(*(1 - each for each in shares[:3])) - shares[3])
    red, green, blue = shares * 3 if len(shares) == 1 else shares
    return round(0.3 * red + 0.59 * green + 0.11 * blue, 4)


def _is_embedded(font: Any) -> bool:
    """OpenType files are too new for PDF/X-1a."""
    own = font["/DescendantFonts"][0].get_object() if "/DescendantFonts" in font else font
    about = own["/FontDescriptor"] if "/FontDescriptor" in own else {}  # noqa: SIM401
    files = (about[key] for key in ("/FontFile", "/FontFile2", "/FontFile3") if key in about)
    return any(file.get("/Subtype") != "/OpenType" for file in files)


def _part(part: Any, resources: Any) -> PdfStream:
    """A form within the page, or a picture."""
    if part["/Subtype"] == "/Form":
        own = part["/Resources"] if "/Resources" in part else resources  # noqa: SIM401
        return _form(part, own, part["/BBox"], part.get("/Matrix", (1, 0, 0, 1, 0, 0)))
    _require({"/SMask", "/Mask", "/ImageMask", "/Decode", "/SMaskInData"}.isdisjoint(part))
    _require((image := part.decode_as_image()).mode in ("1", "L", "P", "RGB"))
    size = {"/Width": str(image.width), "/Height": str(image.height), "/BitsPerComponent": "8"}
    keys = {"/Type": "/XObject", "/Subtype": "/Image", "/ColorSpace": "/DeviceGray"}
    return PdfStream({**keys, **size}, image.convert("L").tobytes())


def _copy(value: Any) -> PdfObject:
    value = value.get_object()
    if isinstance(value, dict):
        left_out = ("/Filter", "/DecodeParms", "/Length", "/Metadata")
        keys = {str(key): _copy(each) for key, each in value.items() if key not in left_out}
        return PdfStream(keys, value.get_data()) if isinstance(value, StreamObject) else keys
    if isinstance(value, list):
        return [*map(_copy, value)]
    value.write_to_stream(written := io.BytesIO())
    return written.getvalue().decode("ascii")
