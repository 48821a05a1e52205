"""One whole game in Debian's Firefox, in a frame. Playwright drives only a build of its own."""

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.tools import system_tool

pytestmark = pytest.mark.long


@pytest.fixture
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = system_tool("firefox-esr")
    options.add_argument("--headless")
    # No name resolves, so neither a page nor Firefox itself reaches another host.
    options.set_preference("network.dns.disabled", True)
    options.set_preference("network.proxy.type", 0)
    service = webdriver.FirefoxService(system_tool("geckodriver"))
    with webdriver.Firefox(options, service) as driver:
        driver.implicitly_wait(90)
        yield driver


def test_a_killer_is_played_to_the_end(firefox, web, papers_page):
    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def until(condition):
        WebDriverWait(firefox, 90, poll_frequency=0.05).until(lambda _: condition())

    def use(tool):
        until(lambda: firefox.execute_script("return !document.querySelector('.settling')"))
        find(f"[data-tool={tool}]:enabled").click()

    week = {"mon": {"level": "easy", "kind": "killer"}}
    solution = web.publish(week=week, today=1, through=1)[1]["solution"]
    firefox.get(papers_page())
    firefox.switch_to.frame(find("iframe"))
    use("fill")
    use("hint")
    until(lambda: find(".turning").is_displayed())
    while find("[data-tool=more]").text != "Write it in":
        use("more")
    until(lambda: firefox.execute_script("return scrollMaxY === 0 && innerHeight !== 860"))
    use("more")
    assert find(".cell .symbol:not(:empty)").text in solution

    find(".cell").click()
    keys = webdriver.ActionChains(firefox).key_down(webdriver.Keys.SHIFT)
    keys.send_keys(webdriver.Keys.ARROW_DOWN).key_up(webdriver.Keys.SHIFT).perform()
    until(lambda: len(firefox.find_elements(By.CSS_SELECTOR, "[aria-selected=true]")) == 2)
    use("clear")
    for selector in ("summary", "[data-tool=centre]", "[data-digit='3']", "[data-colour='2']"):
        find(selector).send_keys(" ")
    for selector in ("[data-tool=undo]", "[data-tool=redo]", "[data-tool=centre]", "[name=clock]"):
        find(selector).send_keys(" ")
    assert find(".cell[data-centre='3'][data-colour='2']") and not find(".timer").is_displayed()

    find(".cell").click()
    right, down = webdriver.Keys.ARROW_RIGHT, webdriver.Keys.ARROW_DOWN
    rows = (right.join(solution[start : start + 9]) + right for start in range(0, 81, 9))
    webdriver.ActionChains(firefox).send_keys(down.join(rows)).perform()
    until(lambda: "Congratulations" in find(".message").text)
    firefox.refresh()
    firefox.switch_to.frame(find("iframe"))
    until(lambda: "Congratulations" in find(".message").text)
