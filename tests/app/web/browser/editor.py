"""An editor with a narrow screen and no mouse, at a service that `gridpress up` has just begun."""

import os
import re
import subprocess
from contextlib import contextmanager

import psutil
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.deployment import GRIDPRESS, eventually, processes_of

_MOST_TABS = 200
_KEY_TOWARDS = """element => {
    const place = document.activeElement.compareDocumentPosition(element);
    return place && (place & Node.DOCUMENT_POSITION_PRECEDING ? "Shift+Tab" : "Tab");
}"""


@contextmanager
def new_service(folder):
    """Yields the sign-in link. Its home is empty, and it may deliver under `folder / "out"`."""
    log, home = folder / "log", folder / "home"
    kept = {k: v for k, v in os.environ.items() if k == "GRIDPRESS_CACHE" or "GRIDPRESS" not in k}
    (folder / "out").mkdir()
    own = {"GRIDPRESS_HOME": str(home), "GRIDPRESS_DELIVERY_ROOT": str(folder / "out")}
    with log.open("wb") as output:
        command = [GRIDPRESS, "up", "--port", "0", "--workers", "1"]
        service = subprocess.Popen(command, env=kept | own, stdout=output, stderr=output)
    try:
        yield eventually(lambda: re.search(r"http://\S+", log.read_text()))[0]
    finally:
        service.terminate()
        service.wait()
        psutil.wait_procs(processes_of(home), timeout=60)
    assert "Traceback" not in log.read_text(), log.read_text()


class KeyboardEditor:
    def __init__(self, page):
        self.page = page
        self._schemes = ["light", "dark"]

    def reach(self, control):
        """Press Tab, or Shift+Tab for one that comes earlier, until it has the focus."""
        expect(control).to_be_visible()
        element = control.element_handle()
        for _ in range(_MOST_TABS):
            if not (key := element.evaluate(_KEY_TOWARDS)):
                return
            self.page.keyboard.press(key)
        raise AssertionError(f"Tab does not reach {control}")

    def _named(self, name):
        found = (self.page.get_by_role(role, name=name) for role in ("link", "button"))
        return next(found).or_(next(found)).first

    def go(self, name):
        """Follow a link or press a button that leads to another page."""
        self.reach(self._named(name))
        with self.page.expect_navigation():
            self.page.keyboard.press("Enter")

    def press(self, name):
        """A button of a long form, which answers within the page."""
        self.reach(self.page.get_by_role("button", name=name))
        self.page.keyboard.press("Enter")
        expect(self.page.locator("form[inert]")).to_have_count(0)

    def unfold(self, title):
        self.reach(self.page.locator("summary", has_text=title))
        self.page.keyboard.press("Enter")

    def download(self, name):
        self.reach(self._named(name))
        with self.page.expect_download() as coming:
            self.page.keyboard.press("Enter")
        return coming.value.suggested_filename, coming.value.path().read_bytes()

    def type(self, label, text):
        """Into a field, or to choose from a list."""
        self.reach(self.page.get_by_label(label, exact=True))
        self.page.keyboard.press("Control+a")
        self.page.keyboard.type(text)

    def tick(self, label):
        self.reach(
            self.page.get_by_role("checkbox", name=label).or_(
                self.page.get_by_role("radio", name=label)
            )
        )
        self.page.keyboard.press("Space")

    def upload(self, label, path):
        # Listening for the chooser takes a moment to begin, which reaching the field gives it.
        with self.page.expect_file_chooser() as asking:
            self.reach(self.page.get_by_label(label, exact=True))
            self.page.keyboard.press("Space")
        asking.value.set_files(path)

    def sees(self, words):
        """The page says so, fits the screen, and passes axe, in light and in dark by turns."""
        expect(self.page.locator("main")).to_contain_text(words)
        self._schemes.reverse()
        self.page.emulate_media(color_scheme=self._schemes[0])
        self.inspect()

    def inspect(self):
        found = Axe().run(self.page).response["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == [], self.page.url
        width = self.page.evaluate("document.documentElement.scrollWidth")
        assert width <= self.page.viewport_size["width"], self.page.url
