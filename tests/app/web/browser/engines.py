"""One way to work three browsers, in the first frame of a page.

Playwright drives only its own builds of Firefox and WebKit, so Debian's go through WebDriver.
"""

import os
import subprocess
from contextlib import contextmanager

from playwright.sync_api import Error
from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput

from tests.tools import system_tool

PAGE_IS_GOING = Error, WebDriverException
"""What a script may meet when a link has been followed."""


class Chromium:
    def __init__(self, page):
        self.page = page

    def open(self, address):
        self.page.goto(address)

    def run(self, function, argument=None):
        return self.page.frames[1].evaluate(function, argument)

    def touch(self, first, *others):
        """A tap, or a drag through the other points."""
        if not others:
            return self.page.touchscreen.tap(*first)
        finger = self.page.context.new_cdp_session(self.page)
        for kind, points in (("Start", [first]), *(("Move", [x]) for x in others), ("End", [])):
            points = [{"x": x, "y": y} for x, y in points]
            finger.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        return None

    def press(self, *chords):
        for chord in chords:
            self.page.keyboard.press(chord)


class WebDriven:
    def __init__(self, driver):
        self.driver = driver
        driver.set_script_timeout(90)

    def open(self, address):
        self.driver.get(address)
        self.driver.switch_to.frame(0)

    def run(self, function, argument=None):
        return self.driver.execute_script(f"return ({function})(arguments[0])", argument)

    def touch(self, first, *others):
        actions = ActionBuilder(self.driver, mouse=PointerInput("touch", "finger"), duration=0)
        actions.pointer_action.move_to_location(*first).pointer_down()
        for point in others:
            actions.pointer_action.move_to_location(*point)
        actions.pointer_action.pointer_up()
        actions.perform()

    def press(self, *chords):
        actions = ActionBuilder(self.driver)
        for chord in chords:
            names = chord.replace("Arrow", "").split("+")
            keys = [getattr(webdriver.Keys, name.upper(), name) for name in names]
            for key in keys:
                actions.key_action.key_down(key)
            for key in reversed(keys):
                actions.key_action.key_up(key)
        actions.perform()


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = system_tool("firefox-esr")
    options.add_argument("--headless")
    # No name resolves, so neither a page nor Firefox itself reaches another host.
    options.set_preference("network.dns.disabled", True)
    options.set_preference("network.proxy.type", 0)
    options.set_preference("dom.w3c_touch_events.enabled", 1)
    with webdriver.Firefox(options, webdriver.FirefoxService(system_tool("geckodriver"))) as driver:
        driver.set_window_size(600, 900)
        yield WebDriven(driver)


@contextmanager
def webkit():
    """WebKitGTK needs a screen. Its driver delivers a touch as a mouse would."""
    program = system_tool("WebKitWebDriver")
    command = [system_tool("Xvfb"), "-displayfd", "1", "-screen", "0", "800x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            display = {"DISPLAY": f":{screen.stdout.readline().strip()}"}
            service = webdriver.WebKitGTKService(program, env=os.environ | display)
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
                driver.set_window_size(600, 900)
                yield WebDriven(driver)
        finally:
            screen.terminate()
