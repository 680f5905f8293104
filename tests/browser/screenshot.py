"""Take the manual's screenshot of the sample shop. Run with: make browse-screenshot"""

import sys

from tests.browser.chromium import chromium
from tests.browser.projects import scratch, shop, write_page

if __name__ == "__main__":
    with scratch() as world, chromium() as browser:
        repo, ids = shop(world)
        page = browser.new_page(viewport={"width": 1360, "height": 850}, color_scheme="light")
        page.goto(f"{write_page(repo)}#state=queue&id={ids['capture']}")
        page.screenshot(path=sys.argv[1])
