"""Drives Neo4j Browser in headless Chromium, as a person with a link and a password does."""

import shutil
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")


@dataclass
class Browser:
    page: object
    requested: list

    def run(self):
        """Run the query that the link put in the editor, and wait for its picture."""
        self.page.get_by_test_id("editor-Run").click()
        self.page.locator("svg g.node").first.wait_for()

    def captions(self, kind):
        """The text on each drawn `node` or `relationship`."""
        return [text.strip() for text in self.page.locator(f"svg g.{kind}").all_text_contents()]

    def colours(self):
        """Each drawn node's colour, by caption."""
        circles = self.page.locator("svg g.node circle.b-outline").all()
        fills = [circle.get_attribute("fill") for circle in circles]
        return dict(zip(self.captions("node"), fills, strict=True))

    def screenshot(self, path):
        """The picture alone, filling the window."""
        frame = self.page.get_by_test_id("frame").filter(has=self.page.locator("svg g.node")).first
        frame.get_by_title("Fullscreen").click()
        self.page.wait_for_timeout(1500)
        self.page.get_by_label("zoom-to-fit").click()
        self.page.wait_for_timeout(1000)
        self.page.screenshot(path=path)

    def outside_requests(self):
        return [url for url in self.requested if _is_outside(url)]


def _is_outside(url):
    return urlsplit(url).hostname not in (None, "127.0.0.1", "localhost")


@contextmanager
def logged_in(link, password, width=1400, height=900):
    from playwright.sync_api import sync_playwright

    requested = []

    def note(route):
        # Only what the page's own policy lets through gets here. It is noted, and goes no further.
        requested.append(route.request.url)
        route.abort() if _is_outside(route.request.url) else route.continue_()

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=CHROMIUM)
        context = chromium.new_context(viewport={"width": width, "height": height})
        context.set_default_timeout(120_000)
        context.route("**/*", note)
        page = context.new_page()
        page.on("websocket", lambda socket: requested.append(socket.url))
        page.goto(link)
        page.get_by_test_id("password").fill(password)
        page.get_by_test_id("connect").click()
        page.get_by_test_id("frameCommand").filter(has_text=":style").wait_for()
        yield Browser(page, requested)
        chromium.close()
