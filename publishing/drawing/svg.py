"""SVG, in true black on white, with text as outlines."""

import base64
import io
from xml.sax.saxutils import escape

from publishing.drawing.fonts import EM, Segment
from publishing.drawing.outlines import Glyphs
from publishing.drawing.page import (
    Circle,
    Drawing,
    Fill,
    Halftone,
    Line,
    Mark,
    Point,
    Text,
    decimal,
)


def write_svg(page: Drawing, title: str) -> bytes:
    glyphs = Glyphs()
    body = [_element(mark, glyphs) for mark in page.marks]
    width, height = decimal(page.width), decimal(page.height)
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}" role="img">',
        f"<title>{escape(title)}</title>",
        "<defs>",
        *(f'<path id="{name}" d="{_path(outline)}"/>' for name, outline in glyphs.outlines()),
        "</defs>",
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        *body,
        "</svg>\n",
    ]
    return "\n".join(lines).encode()


def _element(mark: Mark, glyphs: Glyphs) -> str:
    match mark:
        case Line(points, weight, closed, dash):
            dashes = f' stroke-dasharray="{" ".join(map(decimal, dash))}"' if dash else ""
            return (
                f'<{"polygon" if closed else "polyline"} points="{_points(points)}" fill="none" '
                f'stroke="#000" stroke-width="{decimal(weight)}" stroke-linecap="square"{dashes}/>'
            )
        case Circle(x, y, radius, weight, ink):
            return (
                f'<circle cx="{decimal(x)}" cy="{decimal(y)}" r="{decimal(radius)}" '
                f'fill="{_grey(ink)}" stroke="#000" stroke-width="{decimal(weight)}"/>'
            )
        case Fill(points, ink):
            return f'<polygon points="{_points(points)}" fill="{_grey(ink)}"/>'
        case Halftone(x, y, width, height, image):
            image.save(png := io.BytesIO(), "PNG")
            return (
                f'<image x="{decimal(x)}" y="{decimal(y)}" width="{decimal(width)}" '
                f'height="{decimal(height)}" preserveAspectRatio="none" '
                f'xlink:href="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"/>'
            )
        case Text():
            scale = f"{mark.size / EM:.6f}"
            matrix = f"{scale} 0 0 -{scale} {decimal(mark.x)} {decimal(mark.y)}"
            uses = (f'<use xlink:href="#{n}" x="{decimal(x)}"/>' for n, x in glyphs.place(mark))
            return f'<g transform="matrix({matrix})">{"".join(uses)}</g>'


def _grey(ink: float) -> str:
    return "#" + f"{round(255 * (1 - ink)):02x}" * 3


def _points(points: tuple[Point, ...]) -> str:
    return " ".join(f"{decimal(x)},{decimal(y)}" for x, y in points)


def _path(outline: list[Segment]) -> str:
    return "".join(command + " ".join(map(decimal, values)) for command, values in outline)
