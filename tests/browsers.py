"""A report open in a headless browser, which is kept off the network."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

CHROMIUM_FLAGS = (
    *("--headless", "--disable-gpu", "--disable-3d-apis", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-dev-shm-usage", "--window-size=1200,1000"),
)
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
    "browser.download.viewableInternally.enabledTypes": "",
}
# Firefox's scrollIntoView does not centre a part of an SVG.
CENTRE = """const box = arguments[0].getBoundingClientRect();
scrollBy(0, box.top + (box.height - innerHeight) / 2)"""
WATCH_ERRORS = "window.errors = []; addEventListener('error', ({message}) => errors.push(message))"


def programs(name):
    if name == "chromium":
        return shutil.which("chromium"), shutil.which("chromedriver")
    return shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")


def chromium(folder):
    options = webdriver.ChromeOptions()
    options.binary_location, driver = programs("chromium")
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in (*CHROMIUM_FLAGS, f"--user-data-dir={folder}/profile", *["--no-sandbox"] * as_root):
        options.add_argument(flag)
    options.add_experimental_option("prefs", {"download.default_directory": f"{folder}/saved"})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def firefox(folder):
    options = webdriver.FirefoxOptions()
    options.binary_location, driver = programs("firefox")
    for flag in ("-headless", "--width=1200", "--height=1000"):
        options.add_argument(flag)
    for name, value in (FIREFOX_PREFERENCES | {"browser.download.dir": f"{folder}/saved"}).items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


class Browser:
    def __init__(self, name, folder):
        self.name, self.downloads = name, folder / "saved"
        self.downloads.mkdir(parents=True, exist_ok=True)
        self.driver = {"chromium": chromium, "firefox": firefox}[name](folder)
        self.run = self.driver.execute_script

    def open(self, report, address=""):
        self.driver.get("about:blank")
        self.driver.get(report.as_uri() + address)
        assert self.texts("body.drawn nav b"), "the page's script did not reach its end"
        self.run(WATCH_ERRORS)

    def wait_for(self, condition):
        def check(_):
            assert self.run("return window.errors") == []
            return condition()

        return WebDriverWait(self.driver, 30, poll_frequency=0.05).until(check)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def each(self, selector, expression):
        """The value of a JavaScript expression for each matching `node`."""
        script = f"return [...document.querySelectorAll(arguments[0])].map(node => {expression})"
        return self.run(script, selector)

    def texts(self, selector):
        return self.each(selector, "node.textContent")

    def rows(self, table):
        return self.each(f"#{table} tbody tr", "[...node.cells].map(cell => cell.textContent)")

    def choose(self, select, title):
        Select(self.reach(f"#{select}")).select_by_visible_text(title)

    def reach(self, selector, at=0):
        node = self.driver.find_elements(By.CSS_SELECTOR, selector)[at]
        self.run(CENTRE, node)
        # The scroll event comes with the next frame, and hides the tooltip.
        self.driver.execute_async_script("requestAnimationFrame(arguments[0])")
        return node

    def press(self, within, text):
        at = self.texts(f"{within} button").index(text)
        self.reach(f"{within} button", at).click()

    def search(self, text):
        """The names in the table of samples."""
        box = self.reach("#search")
        box.clear()
        box.send_keys(text + webdriver.Keys.ENTER)
        return [row[0] for row in self.rows("samples")]

    def mouse_at(self, selector):
        return webdriver.ActionChains(self.driver, duration=0).move_to_element(self.reach(selector))

    def drag_over(self, selector):
        """Drag a small box round the middle of an element."""
        middle = "(box => [box.x + box.width / 2, box.y + box.height / 2])"
        self.reach(selector)
        x, y = map(int, self.each(selector, f"{middle}(node.getBoundingClientRect())")[0])
        actions = webdriver.ActionChains(self.driver, duration=0).w3c_actions
        pointer = actions.pointer_action.move_to_location(x - 12, y - 12).pointer_down()
        pointer.move_to_location(x, y).move_to_location(x + 12, y + 12).pointer_up()
        actions.perform()

    def tooltip_at(self, selector):
        self.mouse_at(selector).move_by_offset(1, 0).move_by_offset(-1, 0).perform()
        self.wait_for(self.find("#tooltip").is_displayed)
        return self.texts("#tooltip")[0].split("\n")

    def saved(self, name):
        """The bytes of a download, once it is whole."""
        path = self.downloads / name
        self.wait_for(lambda: [*self.downloads.iterdir()] == [path] and path.stat().st_size)
        content = path.read_bytes()
        path.unlink()
        return content
