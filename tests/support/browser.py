"""The system's Chromium, headless. The benchmarks use it too."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright


def find_chromium():
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=["--no-proxy-server"])
        try:
            yield browser
        finally:
            browser.close()
