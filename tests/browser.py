"""Drives Neo4j Browser in headless Chromium, as a person with a link and a password does."""

import shutil
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
_DROPPED = """bytes => {
    const dropped = new DataTransfer();
    dropped.items.add(new File([new Uint8Array(bytes)], 'f.zip', {type: 'application/zip'}));
    return dropped;
}"""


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

    def enter(self, command):
        """Type a command, run it, and return its frame."""
        self.page.get_by_test_id("activeEditor").click()
        self.page.keyboard.insert_text(command)
        self.page.get_by_test_id("editor-Run").click()
        return self.page.get_by_test_id("frame").first

    def import_favourites(self, file):
        """Drop the zip on the window, and open its folder in the sidebar."""
        dropped = self.page.evaluate_handle(_DROPPED, list(file.read_bytes()))
        for event in ("dragenter", "dragover", "drop"):
            self.page.get_by_test_id("stream").dispatch_event(event, {"dataTransfer": dropped})
        self.page.get_by_test_id("navigationFavorites").click()
        self.page.get_by_test_id("expandFolder-ractgraph").click()

    def run_favourite(self, title):
        """Returns its frame."""
        named = self.page.get_by_test_id(f"scriptTitle-{title}")
        item = self.page.get_by_test_id("savedScriptListItem").filter(has=named)
        item.get_by_test_id("savedScriptsButton-Run").click()
        return self.page.get_by_test_id("frame").first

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
        context.set_default_timeout(60_000)
        context.route("**/*", note)
        page = context.new_page()
        page.on("websocket", lambda socket: requested.append(socket.url))
        page.goto(link)
        page.get_by_test_id("password").fill(password)
        page.get_by_test_id("connect").click()
        page.get_by_test_id("frameCommand").filter(has_text=":style").wait_for()
        yield Browser(page, requested)
        chromium.close()
