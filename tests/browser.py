"""A real browser, which reaches nothing but loopback and the disk."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
PHONE = {"width": 375, "height": 700}
DESK = {"width": 1280, "height": 800}
QUIET = [
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

needs_browser = pytest.mark.skipif(not BROWSER, reason="needs Chromium or Chrome")


@contextmanager
def phone():
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=BROWSER, args=QUIET).new_page(viewport=PHONE)


def overflows(page):
    """What is wider than the screen: the page itself, or tables by their first words."""
    return page.evaluate(
        """() => [document.documentElement, ...document.querySelectorAll("table:not(#attention *)")]
          .filter(part => part.getBoundingClientRect().left + part.scrollWidth > innerWidth + 1)
          .map(part => part.innerText.slice(0, 60))"""
    )
