"""The parts of the page that tests look at, and the texts of the sample shop that they look for."""

import re

from playwright.sync_api import expect

CAPTURE = "Retrying a capture is safe: the order id is its idempotency key"
LEDGER = "The ledger is append-only: correct a mistake with a reversing entry"
PINNED = "Run make test before pushing; it needs no database"

expect.set_options(timeout=15_000)  # For a busy machine.


def listed(page):
    return page.locator("#list .text")


def heading(page):
    return page.locator("#detail h2")


def tree_item(page, name):
    return page.get_by_role("treeitem", name=re.compile(f"^{re.escape(name)}:"))


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def chip(page, name):
    return page.get_by_role("group", name="States").get_by_role("button", name=name)


def section(page, title):
    return page.locator("#detail section", has=page.get_by_role("heading", name=title, exact=True))
