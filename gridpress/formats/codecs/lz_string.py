"""lz-string's `compressToBase64`, in which f-puzzles packs its links.

It is LZW over UTF-16, with codes that widen as the table grows and are written lowest bit first.
The packages that read it cannot stop at a size, and a link of 100 KB can unpack to gigabytes.
"""

from base64 import b64decode, b64encode
from itertools import islice

from gridpress.errors import RequestError

_BYTE, _WIDE, _END = range(3)
"""The codes before a new character of 8 bits, before one of 16, and after the last."""


def unpacked(packed: str, most: int) -> str:
    """Raises `RequestError` if it is damaged, or has more than `most` characters."""
    damaged = RequestError("the link is cut short or damaged")
    try:
        data = b64decode(packed.rstrip("=") + "A" * (-len(packed.rstrip("=")) % 4), validate=True)
    except ValueError:
        raise damaged from None
    bits = (byte >> shift & 1 for byte in data for shift in range(7, -1, -1))

    def read(width: int) -> int:
        if len(some := [*islice(bits, width)]) < width:
            raise damaged
        return sum(bit << place for place, bit in enumerate(some))

    table, pieces, length = ["", "", ""], list[str](), 0
    while (code := read(len(table).bit_length())) != _END:
        if code in (_BYTE, _WIDE):
            table.append(chr(read(16 if code == _WIDE else 8)))
            code = len(table) - 1
        if code > len(table) - (not pieces):
            raise damaged
        piece = table[code] if code < len(table) else pieces[-1] + pieces[-1][0]
        if pieces:
            table.append(pieces[-1] + piece[0])
        pieces.append(piece)
        if (length := length + len(piece)) > most:
            raise RequestError(f"the link unpacks to more than {most:,} characters")
    return "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def packed(text: str) -> str:
    """Of ASCII text, which is what `json.dumps` gives."""
    codes, bits, start, last = dict[str, int](), list[str](), 0, ""

    def write(value: int, width: int) -> None:
        bits.append(f"{value:0{width}b}"[::-1])

    while start < len(text):
        first, end, width = text[start], start + 1, (len(codes) + 3).bit_length()
        if is_new := first not in codes:
            codes[first] = len(codes) + 3
            write(_BYTE, width)
            write(ord(first), 8)
        if last:
            codes[last + first] = len(codes) + 3
        while end < len(text) and text[start : end + 1] in codes:
            end += 1
        if not is_new:
            write(codes[text[start:end]], width)
        start, last = end, text[start:end]
    write(_END, (len(codes) + 3).bit_length())
    stream = "".join(bits)
    stream += "0" * (24 - len(stream) % 24)
    return b64encode(int(stream, 2).to_bytes(len(stream) // 8)).decode()
