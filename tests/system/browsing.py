"""Debian's Chromium, driven as a person would, and watched for what a page must never do."""

import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.web.fixtures import PASSWORD

AXE = Path(__file__).with_name("vendor") / "axe-core" / "axe.min.js"
BRANCH_PC = {"width": 1366, "height": 768}
expect.set_options(timeout=30_000)


@contextmanager
def chromium():
    program = shutil.which("chromium")
    assert program, "Chromium is not on PATH. Install Debian's `chromium`."
    quiet = ["--disable-background-networking", "--disable-component-update", "--no-pings"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=quiet)
        try:
            yield browser
        finally:
            browser.close()


class Person:
    """One browser window, with cookies of its own."""

    def __init__(self, browser, url, viewport=BRANCH_PC):
        self.url = url
        self.context = browser.new_context(base_url=url, viewport=viewport, locale="es-MX")
        self.page = self.context.new_page()
        self.requested, self.faults = [], []
        self.context.on("request", lambda request: self.requested.append(request.url))
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("console", self._logged)

    def _logged(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)

    @property
    def outside(self):
        return [url for url in self.requested if not url.startswith(f"{self.url}/")]

    @property
    def reply(self):
        return self.page.get_by_role("article").last

    @property
    def box(self):
        return self.page.get_by_role("textbox", name="Mensaje", exact=True)

    def sign_in(self, name):
        if "/login" not in self.page.url:
            self.page.goto("/")
        self.page.get_by_label("Usuario").fill(name)
        self.page.get_by_label("Contraseña").fill(PASSWORD)
        self.page.keyboard.press("Enter")
        self.page.wait_for_url(lambda url: "/login" not in url)
        return self

    def type(self, text):
        self.box.fill(text)
        self.box.press("Enter")

    @contextmanager
    def answered(self):
        count = self.page.get_by_role("article").count()
        yield
        expect(self.page.get_by_role("article")).to_have_count(count + 1)

    def ask(self, text):
        with self.answered():
            self.type(text)
        return self.reply

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True, disabled=False).last.click()

    def choose(self, name):
        with self.answered():
            self.press(name)
        return self.reply

    def barriers(self):
        """What axe finds against WCAG 2.2 AA and its own good practice, at any severity."""
        self.page.evaluate(AXE.read_text(encoding="utf-8"))
        found = self.page.evaluate(
            "axe.run({resultTypes: ['violations'], rules: {'target-size': {enabled: true}}})"
        )
        return [
            f"{rule['id']} ({rule['impact']}): {rule['nodes'][0]['html'][:200]}"
            for rule in found["violations"]
        ]
