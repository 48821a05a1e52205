"""Each control of the player, in a frame of 360 pixels: by touch, and by the keyboard alone."""

from contextlib import suppress
from importlib.resources import files

import pytest

from tests.app.web.browser import engines
from tests.app.web.browser.reader import on_the_phone
from tests.deployment import eventually

pytestmark = [pytest.mark.long, on_the_phone]

# So a point in the frame is the same point in the page.
PHONE = (
    "<style>iframe { position: fixed; inset: 0; width: 360px; height: 640px !important }</style>"
)
CONTROLS = ".game :is(button, input, summary)"
TEXT = "selector => document.querySelector(selector)?.textContent"
COUNT = "selector => document.querySelectorAll(selector).length"
MIDDLE = """async (selector) => {
  const element = document.querySelector(selector);
  element.scrollIntoView({ block: "nearest" });
  for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
  window.isTapped = false;
  addEventListener("click", () => (window.isTapped = true), { once: true });
  const { x, y, width, height } = element.getBoundingClientRect();
  const middle = [Math.round(x + width / 2), Math.round(y + height / 2)];
  const isInReach = element.contains(document.elementFromPoint(...middle));
  return isInReach && !document.querySelector(".settling") && middle;
}"""
TABS_TO = """selector => {
  const stops = [...document.querySelectorAll("a, button, input, select, summary, [tabindex='0']")]
    .filter((each) => each.checkVisibility() && !each.closest("[inert]"));
  const [from, to] = [document.activeElement, document.querySelector(selector)];
  return stops.includes(from) ? stops.indexOf(to) - stops.indexOf(from) : 1;
}"""
CURSOR = "() => [...document.querySelectorAll('.cell')].findIndex((cell) => cell.tabIndex === 0)"
HURRY = """digits => [...digits].forEach((digit, cell) => {
  document.querySelectorAll(".cell")[cell].click();
  document.querySelector(`[data-digit="${digit}"]`).click();
})"""
AXE = """() => axe.run().then(({ violations }) =>
  violations.map(({ id, nodes }) => [id, nodes[0].html]))"""


def cell_at(cell):
    return f"[role=row]:nth-child({cell // 9 + 1}) .cell:nth-child({cell % 9 + 1})"


class Hand:
    def __init__(self, engine):
        self.engine, self.used = engine, set()

    def sees(self, selector, count=1):
        assert eventually(lambda: self.engine.run(COUNT, selector) == count)

    def reads(self, words, selector=".message"):
        assert eventually(lambda: words in (self.engine.run(TEXT, selector) or ""))

    def use(self, *tools):
        for tool in tools:
            self.work(f"[data-tool={tool}]")

    def work(self, selector):
        self.used.add(selector)
        self.activate(selector)

    def open(self, address):
        self.engine.open(address)
        self.sees(".sized .game:not(:has(button:disabled))")

    def follow(self, selector):
        """To another page."""
        self.engine.run("() => document.body.classList.add('left')")
        self.work(selector)
        self.awaits(COUNT, ".sized body:not(.left)")

    def awaits(self, function, argument=None):
        def holds():
            with suppress(*engines.PAGE_IS_GOING):
                return self.engine.run(function, argument)

        eventually(holds)

    def has_used_all(self):
        self.sees(f"{CONTROLS}:not({', '.join(self.used)}, .new-game *)", 0)

    def inspect(self):
        axe = files("axe_playwright_python").joinpath("axe.min.js").read_text()
        self.engine.run(f"() => {{ {axe}\n }}")
        assert self.engine.run(AXE) == []


class Finger(Hand):
    def middle_of(self, selector):
        return eventually(lambda: self.engine.run(MIDDLE, selector))

    def activate(self, selector):
        self.engine.touch(self.middle_of(selector))
        self.awaits("() => window.isTapped !== false")

    def choose(self, cell):
        self.activate(cell_at(cell))

    def choose_the_first_three(self):
        self.engine.touch(*(self.middle_of(cell_at(cell)) for cell in range(3)))


class Keys(Hand):
    def tab_to(self, selector):
        def has_focus():
            tabs = self.engine.run(TABS_TO, selector)
            self.engine.press(*["Tab" if tabs > 0 else "Shift+Tab"] * abs(tabs))
            return not tabs

        eventually(has_focus)

    def activate(self, selector):
        self.tab_to(selector)
        self.engine.press("Space" if selector.startswith("input") else "Enter")

    def choose(self, cell):
        self.tab_to(".cell[tabindex='0']")
        at = self.engine.run(CURSOR)
        moves = ["ArrowRight"] * ((cell - at) % 9) + ["ArrowDown"] * ((cell // 9 - at // 9) % 9)
        self.engine.press(*moves, "Enter")

    def choose_the_first_three(self):
        self.choose(0)
        self.engine.press("Shift+ArrowRight", "Shift+ArrowRight")


@pytest.fixture(params=["chromium", "firefox", "webkit"])
def engine_of_browser(request, screen):
    if request.param == "chromium":
        page = request.getfixturevalue("page")
        page.emulate_media(color_scheme="dark")  # The others are light.
        yield engines.Chromium(page)
    else:
        with getattr(engines, request.param)() as engine:
            yield engine


def asks_for_help(hand, solution):
    hand.choose(0)
    hand.work(f"[data-digit='{int(solution[0]) % 9 + 1}']")
    hand.use("check")
    hand.sees(".cell.wrong")
    hand.use("erase", "hint")
    hand.reads("Why?", ".hinting [data-tool=more]")
    hand.use("more")
    hand.sees(".message .about")
    hand.inspect()
    hand.use("back")
    hand.sees(".message .about", 0)
    hand.use("close")
    hand.sees(".hinting", 0)
    hand.use("hint")
    hand.sees(".hinting")
    while hand.engine.run(COUNT, ".hinting"):
        hand.use("more")
    hand.sees(".cell .symbol:not(:empty)")
    for tool, digits in (("undo", 0), ("redo", 1), ("undo", 0)):
        if tool == "redo":
            hand.work(".more-tools summary")
        hand.use(tool)
        hand.sees(".cell .symbol:not(:empty)", digits)


def makes_notes(hand):
    hand.choose(0)
    hand.use("several")
    hand.choose_the_first_three()
    hand.sees("[aria-selected=true]", 3)
    hand.reads("Sum of the selection", ".sums")
    for pen, digit in (("pencil", 1), ("centre", 2)):
        hand.use(pen)
        hand.work(f"[data-digit='{digit}']")
    for colour in range(1, 5):
        hand.work(f"button[data-colour='{colour}']")
        hand.sees(f"[data-corner='1'][data-centre='2'][data-colour='{colour}']", 3)
    hand.inspect()
    hand.use("centre", "several", "clear")
    hand.sees(".cell[data-colour]", 0)
    hand.use("fill")
    hand.sees(".marks", 81)


def switches(hand):
    hand.work("input[name=digit_first]")
    hand.work("[data-digit='5']")
    for cell in (0, 1):
        hand.choose(cell)
    hand.sees(f":is({cell_at(0)}, {cell_at(1)}).conflict.same", 2)
    for name in ("counts", "clock", "highlight", "mistakes", "digit_first"):
        hand.work(f"input[name={name}]")
    hand.sees(".no-clock [data-digit='5'][data-left='7']:not([aria-pressed])")
    hand.sees(".conflict, .peer, .same", 0)


def takes_a_break(hand):
    hand.work(".above [data-tool=pause]")
    hand.sees(".paused")
    hand.inspect()
    hand.work(".cover button")
    hand.sees(".paused", 0)
    hand.use("carry")
    hand.reads("#game=", ".to-copy")
    # No driver can close a browser's dialog for printing.
    hand.engine.run("() => { window.print = () => document.body.classList.add('printed') }")
    hand.use("print")
    hand.sees(".printed")
    hand.work(".solution summary")
    hand.sees(".solution[open]")


def wins(hand, solution):
    """The last row has every digit."""
    hand.engine.run(HURRY, solution[:72])
    for cell in range(72, 81):
        hand.choose(cell)
        hand.work(f"[data-digit='{solution[cell]}']")
    hand.reads("Congratulations")
    hand.use("share")
    hand.reads("solved in", ".to-copy")


@pytest.mark.parametrize("way", [Finger, Keys])
def test_a_killer_is_played_with_every_control(engine_of_browser, way, web, papers_page):
    monday = [{"level": "easy", "kind": kind} for kind in ("killer", "samurai")]
    records = web.publish(week={"mon": monday, "tue": "beginner"}, today=2, through=2)
    hand, solution = way(engine_of_browser), records[1]["solution"]
    address = papers_page(lambda line: PHONE + line)
    hand.open(address)
    hand.follow(".turn a")
    asks_for_help(hand, solution)
    makes_notes(hand)
    switches(hand)
    takes_a_break(hand)
    wins(hand, solution)
    hand.has_used_all()
    hand.inspect()

    hand.follow(".slots li:last-child a")
    for part in range(6, 0, -1):
        hand.work(f".zoom button:nth-child({part})")
        hand.sees(f".zoom button:nth-child({part})[aria-pressed=true]")
    hand.has_used_all()
    # No driver can tap in the list that a phone opens for these.
    for field in ("kind", "level") if way is Keys else ():
        hand.tab_to(f"#practice-{field}")
        hand.engine.press("Home")
    hand.follow(".new-game button")
    hand.reads("Beginner" if way is Keys else "Easy", ".level")
    hand.reads("Practice", ".headline")

    # As Safari does to a frame from another site, when it quits.
    hand.engine.run("() => localStorage.clear()")
    hand.open(address)
    hand.follow(".masthead a:last-child")
    hand.sees("[data-state=solved]")
    hand.inspect()
    hand.follow("[data-state=solved]")
    hand.reads("Congratulations")
    hand.sees(".no-clock")
    counted = web.api.get("/publications/gazette/readers").json()["puzzles"][0]
    assert (counted["starts"], counted["solves"]) == (1, 1)
