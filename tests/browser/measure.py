"""How quick the page is with 10,000 memories. Run with: make bench-browse"""

import os
import time
from statistics import median

from tests.browser.chromium import chromium
from tests.browser.projects import large, scratch, write_page

AFTER_PAINT = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));"
LOADED = f"async () => {{ {AFTER_PAINT} return performance.now(); }}"
TYPED = f"""async ([id, query]) => {{
    const box = document.getElementById(id), start = performance.now();
    box.value = query;
    box.dispatchEvent(new Event("input"));
    {AFTER_PAINT}
    return performance.now() - start;
}}"""
CLICKED = f"""async (element) => {{
    const start = performance.now();
    element.click();
    {AFTER_PAINT}
    return performance.now() - start;
}}"""
QUERY = "retry ledger -quota module12"
PHRASE = '"retry cache" ledger'
# Each state, two folders and the project, and then the queue with all of it marked.
CLICKS = [
    *(f".chip:has-text('{name}')" for name in ("Stale", "Fresh", "To review", "All")),
    *(f"#tree [aria-label^='{name}:']" for name in ("pkg7", "pkg2", "large")),
    "#start-review",
    "#decide .holds",
    "#queue-bar input",
    "#queue-bar button:has-text('Holds')",
]


def report(what, times):
    print(f"{what}, until painted: median {median(times):.0f} ms of {len(times)}, worst {max(times):.0f} ms")


def typing(page, box, query):
    return [page.evaluate(TYPED, [box, query[:length]]) for length in (*range(1, len(query) + 1), 0)]


def timed(repo):
    before, start = os.times(), time.perf_counter()
    url = write_page(repo)
    after = os.times()
    used = after.children_user + after.children_system - before.children_user - before.children_system
    return url, f"{time.perf_counter() - start:.1f} s ({used:.1f} s of CPU)"


if __name__ == "__main__":
    with scratch() as world:
        repo = large(world)
        print("Writing, first after the code changed:", timed(repo)[1])
        url, again = timed(repo)
        print("Writing again:", again)
        print(f"Size: {(world.root / 'large.html').stat().st_size / 1e6:.1f} MB")
        with chromium() as browser:
            page, loads = browser.new_page(viewport={"width": 1360, "height": 850}), []
            for _ in range(5):
                page.goto("about:blank")
                page.goto(url)
                loads.append(page.evaluate(LOADED))
            report("Loading", loads)
            report("A key in the search", typing(page, "search", QUERY) + typing(page, "search", PHRASE))
            report("A key in the box that finds code", typing(page, "find", "module12 step3"))
            report("A click on a filter or a verdict", [page.locator(one).evaluate(CLICKED) for one in CLICKS])
            print("Elements:", page.locator("*").count(), "with", page.locator(".chip").all_text_contents()[:3])
