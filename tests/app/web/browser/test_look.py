"""A paper's logo, colour and font in the player, in light and dark."""

from importlib.resources import files

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.pictures import RED_FLAG

CONTRAST = {"runOnly": ["color-contrast"]}
HOUSE_FONT = files("font_source_sans_pro") / "files/SourceSansPro-It.ttf"


@pytest.mark.parametrize("screen", ["phone"])
def test_any_colour_stays_readable_and_the_logo_and_font_load(page, web):
    (web.newsroom.folder / "logo.svg").write_text(RED_FLAG)
    own = {"logo": "logo.svg", "font": str(HOUSE_FONT), "week": {"wed": ["easy", "easy"]}}
    web.publish("yellow", player={"color": "FE0"}, **own)
    web.publish("navy", player={"color": "#000040"})
    for slug in ("navy", "yellow"):
        page.goto(f"/p/{slug}/")
        page.get_by_role("button", name="Hint", exact=True).click()
        expect(page.locator(".message")).not_to_be_empty()
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            faults = Axe().run(page, options=CONTRAST).response["violations"]
            assert [node["html"] for each in faults for node in each["nodes"]] == [], scheme
    expect(page.locator(".masthead")).to_have_css("border-bottom-color", "rgb(255, 238, 0)")
    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 22, 26)")
    expect(page.get_by_role("link", name="Today")).to_have_css("color", "rgb(255, 238, 0)")
    assert page.locator(".logo").evaluate("logo => logo.naturalWidth") == 240
    fonts = "document.fonts.ready.then(all => [...all].map(f => `${f.family} ${f.status}`))"
    assert "Own loaded" in page.evaluate(fonts)

    assert len(web.reader.get("/p/yellow/look/regular.woff").content) < 60_000
    assert web.reader.get("/p/navy/look/logo.png").status_code == 404
