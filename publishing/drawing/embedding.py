"""Fonts as a PDF carries them: subsets that are named by their contents."""

import hashlib
import io
import threading
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from reportlab.pdfbase import pdfdoc, pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from gridpress.errors import RequestError
from publishing.drawing.fonts import Font, FontError

MOST_FONT_MEGABYTES = 64
"""Enough for a font of all Chinese, Japanese and Korean."""

_MAPPINGS_IN_A_BLOCK = 100
"""The most that the CMap format allows."""

reportlab_lock = threading.RLock()
"""reportlab's fonts are global, and keep a file position while they are subset."""


def read_font(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return checked_font(file.read(MOST_FONT_MEGABYTES * 2**20 + 1))
    except OSError as error:
        raise RequestError(f"{path} cannot be read: {error.strerror}") from None
    except RequestError as error:
        raise RequestError(f"{path}: {error}") from None


def checked_font(data: bytes) -> bytes:
    """The bytes of a font file, if it can be drawn and embedded."""
    try:
        if len(data) > MOST_FONT_MEGABYTES * 2**20:
            raise FontError(f"a font file may have at most {MOST_FONT_MEGABYTES} MB")
        font = Font(data)
        font.check_glyphs()
        register(font)
    except FontError as error:
        raise RequestError(str(error)) from None
    return data


def register(font: Font) -> str:
    """Make the font known to reportlab, and give its name there."""
    with reportlab_lock:
        if font.digest not in pdfmetrics.getRegisteredFontNames():
            try:
                embedded = _SubsetFont(font.digest, io.BytesIO(font.data), asciiReadable=False)
            except Exception as error:  # reportlab raises whatever a damaged table leads to
                raise FontError(f"the font {font.name} cannot be embedded: {error}") from error
            # reportlab takes two fonts of one name for the same font.
            embedded.face.name += f"-{font.digest[:6]}".encode()
            pdfmetrics.registerFont(embedded)
    return font.digest


class _SubsetFont(TTFont):
    """reportlab tags every first subset AAAAAA, and maps codes back to 16-bit characters only."""

    def addObjects(self, doc: Any) -> None:  # noqa: N802
        """A subset lists the character that each one-byte code stands for."""
        face: Any = self.face
        for number, subset in enumerate(self.state[doc].subsets):
            key = self.getSubsetInternalName(number, doc).removeprefix("/")
            name = f"{_tag(self.fontName, subset)}+{face.name.decode('pdfdoc')}"
            characters = pdfdoc.PDFStream(
                content=_to_unicode(subset), filters=[pdfdoc.PDFZCompress]
            )
            entries = {
                "Type": "/Font",
                "Subtype": "/TrueType",
                "BaseFont": pdfdoc.PDFName(name),
                "FirstChar": 0,
                "LastChar": len(subset) - 1,
                "Widths": pdfdoc.PDFArray([face.getCharWidth(each) for each in subset]),
                "ToUnicode": doc.Reference(characters),
                "FontDescriptor": face.addSubsetObjects(doc, name, subset),
            }
            fonts = doc.idToObject[pdfdoc.BasicFonts].dict
            fonts[key] = doc.Reference(pdfdoc.PDFDictionary(entries), key)
        del self.state[doc]


def _tag(font_digest: str, subset: list[int]) -> str:
    """Six capitals. A tool that merges pages may take two subsets of one name for the same."""
    digest = hashlib.sha256(f"{font_digest} {subset}".encode()).digest()
    return "".join(ascii_uppercase[byte % 26] for byte in digest[:6])


def _to_unicode(subset: list[int]) -> str:
    """The CMap by which text is copied and searched. Its characters are in UTF-16."""
    pairs = [
        f"<{code:02x}> <{chr(character).encode('utf-16-be').hex()}>"
        for code, character in enumerate(subset)
    ]
    lines = [
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
        "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
        "1 begincodespacerange <00> <ff> endcodespacerange",
    ]
    for start in range(0, len(pairs), _MAPPINGS_IN_A_BLOCK):
        block = pairs[start : start + _MAPPINGS_IN_A_BLOCK]
        lines += [f"{len(block)} beginbfchar", *block, "endbfchar"]
    return "\n".join([*lines, "endcmap CMapName currentdict /CMap defineresource pop end end"])
