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


class Stopwatch:
    """Times steps in a page by the clock, and by the CPU time of its main thread, which other work affects less."""

    def __init__(self, page):
        self._session = page.context.new_cdp_session(page)
        self._session.send("Performance.enable", {"timeDomain": "threadTicks"})
        self._steps = []

    def _cpu(self):
        metrics = self._session.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime") * 1000

    def time(self, step, *arguments):
        """Take a step, which returns its own milliseconds until it was painted."""
        before = self._cpu()
        self._steps.append((step(*arguments), self._cpu() - before))

    def report(self, what):
        wall, cpu = (
            f"median {median(times):.0f} ms, worst {max(times):.0f} ms" for times in zip(*self._steps, strict=True)
        )
        print(f"{what}, {len(self._steps)} times: {wall} until painted; {cpu} of CPU")
        self._steps = []


def load(page, url):
    page.goto("about:blank")
    page.goto(url)
    return page.evaluate(LOADED)


def type_in(page, watch, box, query):
    for length in (*range(1, len(query) + 1), 0):
        watch.time(page.evaluate, TYPED, [box, query[:length]])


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
            page = browser.new_page(viewport={"width": 1360, "height": 850})
            loads = [load(page, url) for _ in range(5)]
            print(f"Loading, 5 times: median {median(loads):.0f} ms, worst {max(loads):.0f} ms until painted")
            watch = Stopwatch(page)
            for query in (QUERY, PHRASE):
                type_in(page, watch, "search", query)
            watch.report("A key in the search")
            type_in(page, watch, "find", "module12 step3")
            watch.report("A key in the box that finds code")
            for selector in CLICKS:
                watch.time(page.locator(selector).element_handle().evaluate, CLICKED)
            watch.report("A click on a filter or a verdict")
            print("Elements:", page.locator("*").count(), "with", page.locator(".chip").all_text_contents()[:3])
