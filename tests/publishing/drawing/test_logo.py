import base64
import io

import numpy as np
import pytest
from PIL import Image

from gridpress.errors import RequestError
from publishing.drawing import caps
from publishing.drawing.formats import WRITERS
from publishing.drawing.logo import Logo, logo_from
from tests.newsroom import MONDAY
from tests.pictures import RED_FLAG, rasterise, run_tool


def svg(body):
    namespaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink"'
    return f'<svg {namespaces} viewBox="0 0 40 20">{body}</svg>'.encode()


def png(mode, paper, ink, size=(60, 40), format="PNG"):
    image = Image.new(mode, size, paper)
    image.paste(Image.new(mode, (40, 20), ink), (10, 10))
    image.save(file := io.BytesIO(), format)
    return file.getvalue()


def test_a_logo_is_kept_with_its_paper_and_printed_in_black_in_every_format(newsroom):
    (path := newsroom.folder / "logo.svg").write_text(RED_FLAG)
    keys = {"logo": "logo.svg", "show": {"name": False}}
    newsroom.add(**keys)
    assert newsroom.update(**keys).changed == ()
    path.unlink()
    newsroom.daily(MONDAY, formats=list(WRITERS))
    for page in (newsroom.out / f"gazette-{MONDAY}.{extension}" for extension in WRITERS):
        ink = rasterise(page)
        unit = np.argmin(ink[3, 3:]) / 10
        at = {x: ink[round(unit * 14) : round(unit * 18), round(unit * x)].mean() for x in (5, 15)}
        assert at == {5: 1, 15: 0}, page
        if page.suffix in (".pdf", ".eps"):
            coverage = run_tool("gs", "-q", "-dEPSCrop", "-sDEVICE=inkcov", "-o", "-", page).split()
            assert [float(share) for share in coverage[:3]] == [0, 0, 0]
    pdf = (newsroom.out / f"gazette-{MONDAY}.pdf").read_bytes()
    assert [word for word in (b"RGB", b"SMask", b"/ca ", b"Transparency") if word in pdf] == []

    path.write_bytes(png("L", 255, 0))
    assert newsroom.update(**keys).changed == ("logo",)
    newsroom.daily(MONDAY, formats=["pdf"])
    assert (newsroom.out / f"gazette-{MONDAY}.pdf").read_bytes() != pdf


EMBEDDED = f"data:image/png;base64,{base64.b64encode(png('L', 255, 0)).decode()}"
BAR = '<rect width="40" height="20"/>'
AS_SAVED = {
    "transparent": png("RGBA", (0, 0, 0, 0), (200, 0, 0, 255)),
    "colour": png("RGB", "white", "navy"),
    "jpeg": png("RGB", "white", "black", format="JPEG"),
    "one bit": png("1", 1, 0),
    "sixteen bits": png("I;16", 65535, 9000),
    "doctype": b'<?xml version="1.0"?>\n<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd">'
    + svg(f'<style>.a{{fill:url("#g") #00f}}</style><g class="a">{BAR}</g>'),
    "text": svg(BAR + '<text y="9" font-family="Georgia" font-size="5">Écho</text>'),
    "utf-16": svg(BAR).decode().encode("utf-16"),
    "no namespace": f'\n<svg width="40mm" height="20mm">{BAR}</svg>'.encode(),
    "embedded": svg(f'<image width="30" height="20" x:href="{EMBEDDED}"/>'),
}


@pytest.mark.parametrize("name", AS_SAVED)
def test_a_logo_loses_its_margins_and_its_darkest_colour_becomes_black(name):
    (mark,) = Logo(logo_from(AS_SAVED[name])).drawn(20).marks
    assert mark.width == pytest.approx(40, rel=0.04)
    assert np.median(mark.image) <= 2


REFUSED = {
    "script": (svg("<script>alert(1)</script>"), "<script> could run a script"),
    "handler": (svg('<rect onClick="alert(1)"/>'), "<rect> could run a script"),
    "html": (svg("<foreignObject/>"), "could run a script"),
    "link": (svg('<a href="javascript:alert(1)"/>'), "refers to 'javascript:"),
    "file": (svg('<image x:href="other.png"/>'), "<image> refers to 'other.png'"),
    "inner svg": (svg('<image href="data:image/svg+xml,x"/>'), "can fetch nothing"),
    "import": (svg("<style>@import 'other.css';</style>"), "can fetch nothing"),
    "paint": (svg("<rect style=\"fill: URL( 'other.svg#a')\"/>"), "can fetch nothing"),
    "lettering": (svg("<text>A<tspan>新聞</tspan></text>"), "convert it to outlines"),
    "entities": (b'<!DOCTYPE svg [<!ENTITY a "b">]>' + svg("&a;"), "declares XML entities"),
    "deep": (svg("<g>" * 5000 + "</g>" * 5000), "nested more than 64 deep"),
    "many": (svg("<g/>" * 20_001), "more than 20,000 elements"),
    "long": (svg(" " * 5 * 2**20), "at most 5 MB"),
    "large": (png("1", 1, 0, (5001, 5000)), "more than 25 million pixels"),
    "cut": (png("L", 255, 0)[:60], "damaged"),
    "gif": (png("L", 255, 0, format="GIF"), "not a PNG, a JPEG or an SVG, or it is damaged$"),
    "empty": (b"", "not a PNG, a JPEG or an SVG"),
    "white": (png("RGBA", (0, 0, 0, 0), "white"), "nothing of it would show"),
    "no size": (b'<svg width="0" height="0"/>', "cannot be drawn"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_is_no_plain_drawing_is_refused(name):
    data, cause = REFUSED[name]
    with pytest.raises(RequestError, match=cause):
        logo_from(data)


def test_an_svg_that_asks_for_endless_work_is_stopped(monkeypatch):
    monkeypatch.setattr(caps, "MOST_SECONDS", 1)
    blur = '<filter id="f"><feMorphology radius="9" operator="dilate"/></filter>'
    with pytest.raises(RequestError, match="takes over 1 s"):
        logo_from(svg(blur + f'<g filter="url(#f)">{BAR}</g>' * 100))
