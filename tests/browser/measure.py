"""How quick the page is with 10,000 memories. Run with: make bench-browse"""

import os
import time
from statistics import median

from tests.browser.chromium import chromium
from tests.browser.projects import large, scratch, write_page

AFTER_PAINT = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));"
LOADED = f"async () => {{ {AFTER_PAINT} return performance.now(); }}"
TYPED = f"""async (query) => {{
    const box = document.getElementById("search"), start = performance.now();
    box.value = query;
    box.dispatchEvent(new Event("input"));
    {AFTER_PAINT}
    return performance.now() - start;
}}"""
QUERY = "retry ledger -quota module12"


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
            print(f"Loading, until painted: median {median(loads):.0f} ms")
            print("Elements:", page.locator("*").count(), "with", page.locator(".chip").all_text_contents()[:2])
            keys = [page.evaluate(TYPED, QUERY[:length]) for length in range(1, len(QUERY) + 1)]
            print(f"A key in the search, until painted: median {median(keys):.0f} ms, worst {max(keys):.0f} ms")
