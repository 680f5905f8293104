"""Starting the Chromium that is on PATH, or the one that CHROMIUM names."""

import contextlib
import os
import shutil

from playwright.sync_api import sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


def installed_chromium():
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)


@contextlib.contextmanager
def chromium():
    program = installed_chromium()
    assert program, "No Chromium is on PATH. Install it, or set CHROMIUM to its path"
    with sync_playwright() as playwright:
        # Chromium refuses to start as root with its sandbox on.
        browser = playwright.chromium.launch(executable_path=program, args=QUIET, chromium_sandbox=os.geteuid() != 0)
        with contextlib.closing(browser):
            yield browser
