"""The graphic formats, by file extension."""

from collections.abc import Callable

from publishing.drawing.bitmap import write_png, write_tiff
from publishing.drawing.eps import write_eps
from publishing.drawing.page import Drawing
from publishing.drawing.pdf import write_pdf
from publishing.drawing.svg import write_svg

WRITERS: dict[str, Callable[[Drawing, str], bytes]] = {
    "pdf": lambda page, title: write_pdf([page], title),
    "eps": write_eps,
    "svg": write_svg,
    "png": write_png,
    "tiff": lambda page, title: write_tiff(page),
}
"""Each takes a page and its title, and gives the bytes of the file."""
