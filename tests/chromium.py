"""A report open in headless Chromium."""

import os
import shutil

from selenium.webdriver import ActionChains, Chrome, ChromeOptions, ChromeService
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

FLAGS = (
    *("--headless", "--disable-gpu", "--disable-3d-apis", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-dev-shm-usage", "--window-size=1200,900"),
)


def programs():
    return shutil.which("chromium"), shutil.which("chromedriver")


class Browser:
    def __init__(self, profile):
        options = ChromeOptions()
        options.binary_location, driver = programs()
        as_root = hasattr(os, "geteuid") and os.geteuid() == 0
        for flag in (*FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * as_root):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = Chrome(options, ChromeService(driver))

    def open(self, report):
        self.driver.get(report.as_uri())
        self.wait_for(lambda: self.find("body.drawn"))

    def wait_for(self, condition):
        def check(_):
            assert self.driver.get_log("browser") == []
            return condition()

        return WebDriverWait(self.driver, 120, poll_frequency=0.05).until(check)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def each(self, selector, expression):
        """The value of a JavaScript expression for each matching `node`."""
        script = f"return [...document.querySelectorAll(arguments[0])].map(node => {expression})"
        return self.driver.execute_script(script, selector)

    def texts(self, selector):
        return self.each(selector, "node.textContent")

    def rows(self, table):
        return self.each(f"#{table} tbody tr", "[...node.cells].map(cell => cell.textContent)")

    def choose(self, select, title):
        Select(self.reach(f"#{select}")).select_by_visible_text(title)

    def reach(self, selector):
        node = self.find(selector)
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", node)
        return node

    def search(self, text):
        box = self.reach("#search")
        box.clear()
        box.send_keys(text + "\n")

    def mouse_at(self, selector):
        return ActionChains(self.driver, duration=0).move_to_element(self.reach(selector))

    def tooltip_at(self, selector):
        self.mouse_at("nav b").perform()
        self.wait_for(lambda: not self.find("#tooltip").is_displayed())
        self.mouse_at(selector).perform()
        self.wait_for(self.find("#tooltip").is_displayed)
        return self.texts("#tooltip")[0].split("\n")
