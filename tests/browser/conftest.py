"""The page in Chromium. `make test` installs both that and Playwright; without them, these tests are skipped."""

import importlib.util

import pytest

from tests.browser import projects

collect_ignore_glob = [] if importlib.util.find_spec("playwright") else ["test_*.py"]


@pytest.fixture(scope="module")
def browser():
    from tests.browser.chromium import chromium, installed_chromium

    if not installed_chromium():
        pytest.skip("No Chromium is on PATH or named by CHROMIUM")
    with chromium() as started:
        yield started


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """The addresses of its page without and with private memories, and the ids of its memories."""
    folder = tmp_path_factory.mktemp("pages")
    with projects.scratch() as world:
        repo, ids = projects.shop(world)
        repo.mem("browse", "--no-open", "--output", folder / "shared.html")
        repo.mem("browse", "--no-open", "--output", folder / "private.html", "--private")
    return {"url": (folder / "shared.html").as_uri(), "private url": (folder / "private.html").as_uri(), **ids}


@pytest.fixture
def visit(browser):
    """Opens a page. Every test also requires that it asked for nothing but itself, and logged nothing."""
    pages, trouble = [], []

    def open_page(url, width=1360, **options):
        page = browser.new_page(viewport={"width": width, "height": 850}, offline=True, **options)
        pages.append(page)
        page.on("request", lambda request: request.url == url.partition("#")[0] or trouble.append(request.url))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error.stack))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.set_default_timeout(15_000)
        page.goto(url)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert trouble == []


@pytest.fixture
def page(visit, shop):
    return visit(shop["url"])
