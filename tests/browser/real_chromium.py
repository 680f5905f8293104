"""The page as a reader uses it. Run with: make test-browse

The file's name keeps it out of the default suite.
"""

import re
from pathlib import Path
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from tests.browser import projects
from tests.browser.chromium import chromium
from tests.browser.projects import write_page

CAPTURE = "Retrying a capture is safe: the order id is its idempotency key"
LEDGER = "The ledger is append-only: correct a mistake with a reversing entry"


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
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
        page.goto(url)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert trouble == []


@pytest.fixture
def page(visit, shop):
    return visit(shop["url"])


def listed(page):
    return page.locator("#list .text")


def heading(page):
    return page.locator("#detail h2")


def tree_item(page, name):
    return page.get_by_role("treeitem", name=re.compile(f"^{re.escape(name)}:"))


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_search(page, shop):
    found = {
        "IDEMPOTENCY retry": [CAPTURE],
        "auditors": [LEDGER],
        "retries": [CAPTURE],
        "Gateway.capture": [CAPTURE],
        shop["ledger"][:8] + " append": [LEDGER],
        '"held for" -30': ["Stock is held for 15 minutes after checkout begins"],
        '"for held"': [],
        "to_cents(": ["to_cents() rounds halves to even, so 0.125 becomes 12"],
    }
    for query, texts in found.items():
        page.get_by_role("searchbox").fill(query)
        expect(listed(page)).to_have_text(texts)
    expect(page.locator("#list mark").first).to_have_text("to_cents(")


def test_a_search_that_finds_only_retired_memory_offers_it(page):
    page.get_by_role("searchbox").fill("cafe")
    page.get_by_role("button", name="Show those that are retired").click()
    page.get_by_text("A nightly job rebuilds the café menu").click()
    expect(page.locator(".history li").first).to_contain_text(re.compile("Forgotten by Dev.*The job was removed"))


def test_filters(page):
    page.get_by_role("button", name="Fresh 18").click()
    expect(listed(page)).to_have_text([CAPTURE])
    page.get_by_role("button", name="Elsewhere 1").click()
    expect(listed(page)).to_have_text([CAPTURE, "A partial refund rounds down"])
    for menu, choice, count in [("Kind", "gotcha", 2), ("Tag", "money", 3), ("Flag", "conflict", 2)]:
        page.get_by_role("button", name="Clear").click()
        page.get_by_label(menu, exact=True).select_option(choice)
        expect(listed(page)).to_have_count(count)
    page.get_by_label("Author").select_option("Ops <ops@example.com>")
    expect(listed(page)).to_have_text(["Stock is held for 30 minutes after checkout begins"])
    page.get_by_role("button", name="Clear").click()
    page.get_by_label("Order", exact=True).select_option("oldest")
    expect(listed(page).first).to_have_text('owner = "platform"')


def test_the_tree_tells_fresh_stale_and_missing_apart_by_colour_shape_and_words(page):
    labels = {"gateway.py": "5 fresh, 1 stale", "money.py": "2 fresh, 0 stale", "tax.py": "no memory of its own"}
    for name, label in labels.items():
        expect(tree_item(page, name)).to_have_attribute("aria-label", f"{name}: {label}")
    marks = [tree_item(page, name).locator(".glyph path") for name in labels]
    assert len({mark.get_attribute("d") for mark in marks}) == 3
    assert len({mark.evaluate("(mark) => getComputedStyle(mark).fill") for mark in marks}) == 3
    expect(page.locator("#detail section", has_text="Folders without memory").locator("a")).to_have_text(
        ["src/search", "tests"]
    )


def test_the_tree_narrows_the_list(page):
    tree_item(page, "gateway.py").locator(".twist").click()
    tree_item(page, "Gateway").click()
    expect(listed(page).first).to_have_text(CAPTURE)
    tree_item(page, "0001_orders.sql").click()
    expect(listed(page)).to_have_text(["Never edit a migration once it is merged"])
    expect(page.locator("#list .flag")).to_have_text("inherited")
    tree_item(page, "src").locator(".twist").click()
    expect(tree_item(page, "billing")).to_have_count(0)


def test_a_stale_memory_has_its_diff_and_history(page, shop):
    page.get_by_text(CAPTURE).click()
    expect(page.locator("figcaption")).to_have_text(f"{projects.CAPTURE} changed")
    expect(page.locator(".diff .removed td")).to_have_text(["5", "", "-", "key = order.id"])
    expect(page.locator(".diff .added td")).to_have_text(["", "5", "+", 'key = f"{order.id}-{order.attempts}"'])
    expect(page.locator(".command").first).to_have_text(f"git mem confirm {shop['capture'][:8]}")
    expect(page.locator(".history li")).to_contain_text(["Revised by Ops", "Added by Dev (agent)"])
    expect(page.locator(".history :is(del, ins)")).to_have_text(["cart", "order"])


def test_memory_of_code_that_is_gone(visit, solo):
    solo.add("Entries are appended", on=["src/ledger.py::post_entry"])
    solo.add("Documents are short", about=["docs"])
    solo.git("rm", "-rq", "src/ledger.py", "docs")
    page = visit(write_page(solo))
    expect(page.locator("#tree .gone .name")).to_have_text(["docs", "ledger.py"])
    press(page, "j")
    expect(page.locator("#detail")).to_contain_text("Nothing is left at docs")
    press(page, "j")
    expect(page.locator(".diff .removed")).to_have_count(3)


def test_relations_and_properties_of_an_entity(page):
    tree_item(page, "gateway.py").click()
    expect(page.locator("#detail dd")).to_have_text(['"high" from src/billing', '"payments" from src/billing'])
    expect(page.locator(".diagram .type")).to_have_text(["governs", *["depends-on"] * 2, "writes-to", "depends-on"])
    expect(page.locator(".relations li")).to_have_count(5)
    page.locator(".diagram a", has_text="money.py").click()
    expect(heading(page)).to_have_text("money.py")
    page.go_back()
    page.locator(".diagram a", has_text="append-only").click()
    expect(heading(page)).to_have_text(LEDGER)
    expect(page.locator(".diagram .type")).to_have_text(["governs"])


def test_a_conflict_leads_to_the_other_memory(visit, shop):
    page = visit(f"{shop['url']}#id={shop['hold'][:8]}")
    page.locator("#detail").get_by_role("link", name="30 minutes").click()
    expect(heading(page)).to_contain_text("30 minutes")


def test_rival_revisions_are_both_shown_and_a_fetched_purge_removes_the_page(visit, alice, bob):
    memory = alice.add("Deploys are on Monday", about=["."])
    alice.api.sync()
    bob.api.sync()
    bob.api.revise(memory, "Deploys are on Tuesday")
    alice.api.revise(memory, "Deploys are on Friday", kind="convention")
    bob.api.sync()
    alice.api.sync()
    path = Path(alice.json("browse", "--no-open")["path"])
    page = visit(f"{path.as_uri()}#id={memory}")
    expect(page.locator(".relations li")).to_have_text("Bob revised it meanwhile: Deploys are on Tuesday")
    expect(page.locator(".history ins")).to_have_text(["Friday", "convention", "Tuesday"])
    bob.api.purge(memory)
    alice.api.sync()
    assert not path.exists()


def test_what_the_trust_policy_holds_back_is_marked(visit, solo):
    memory = solo.add("Unsigned", about=["."])
    (solo.path.parent / "signers").touch()
    solo.api.configure("signers", "../signers")
    page = visit(f"{write_page(solo)}#id={memory}")
    expect(listed(page)).to_have_count(0)
    expect(page.locator(".history li")).to_contain_text("held back: no allowed signature")


def test_keyboard_alone(page):
    press(page, "?")
    expect(page.get_by_role("dialog")).to_be_visible()
    press(page, "Escape", "/")
    page.keyboard.type("stock is held")
    press(page, "Enter")
    expect(heading(page)).to_contain_text("30 minutes")
    press(page, "j")
    expect(heading(page)).to_contain_text("15 minutes")
    press(page, "ArrowUp", "Enter", "Tab", "Tab", "Enter")
    expect(heading(page)).to_have_text("stock.py")
    press(page, "x", "s")
    expect(listed(page)).to_have_text([CAPTURE])
    press(page, "s", "t", "End", "ArrowUp", "ArrowRight", "ArrowRight")
    expect(heading(page)).to_have_text("test_checkout.py")
    press(page, "ArrowLeft", "ArrowLeft")
    expect(tree_item(page, "tests")).to_have_attribute("aria-expanded", "false")
    press(page, "Home", "l", "End")
    expect(page.locator("#list [aria-selected=true]")).to_be_in_viewport()
    expect(heading(page)).to_have_text('owner = "platform"')
    press(page, "Escape")
    expect(heading(page)).to_have_text("shop")


def test_the_address_restores_the_view_and_typing_is_one_step_back(page, visit):
    tree_item(page, "billing").click()
    page.get_by_role("searchbox").press_sequentially("retry &#")
    press(page, "Backspace", "Backspace")
    page.get_by_text("capture is safe").click()
    again = visit(page.url)
    expect(again.get_by_role("searchbox")).to_have_value("retry ")
    expect(again.locator("#scope")).to_contain_text("src/billing")
    expect(heading(again)).to_have_text(CAPTURE)
    page.go_back()
    expect(heading(page)).to_have_text("billing")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("")
    page.go_forward()
    expect(listed(page)).to_have_text([CAPTURE])


@pytest.mark.parametrize(
    ("address", "said"),
    [("id=nothing", "No such memory"), ("path=%zz&sort=constructor&flag=__proto__&state=&pane=x", "No such path")],
)
def test_an_address_that_leads_nowhere(visit, shop, address, said):
    expect(heading(visit(f"{shop['url']}#{address}"))).to_contain_text(said)


LEAST_CONTRAST = """() => {
    const light = (colour) => {
        const [r, g, b] = colour.match(/[\\d.]+/g).map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const ground = (element) => {
        const colour = getComputedStyle(element).backgroundColor;
        return colour.startsWith("rgb(") ? colour : ground(element.parentElement);
    };
    const ratios = [...document.querySelectorAll("body :not(script)")]
        .filter((element) => element.checkVisibility() && element.firstChild?.nodeType === Node.TEXT_NODE)
        .map((element) => light(getComputedStyle(element).color) / light(ground(element)));
    return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_colour_schemes(visit, shop, scheme):
    grounds = {"light": "rgb(255, 255, 255)", "dark": "rgb(22, 24, 28)"}
    page = visit(f"{shop['url']}#id={shop['capture']}", color_scheme=scheme)
    expect(page.locator("body")).to_have_css("background-color", grounds[scheme])
    assert page.evaluate(LEAST_CONTRAST) >= 4.5
    for ground in grounds.values():
        page.get_by_role("button", name="Theme").click()
        expect(page.locator("body")).to_have_css("background-color", ground)


def test_a_narrow_window_shows_one_pane_at_a_time(visit, shop):
    page = visit(shop["url"], width=360)
    page.get_by_role("button", name="Folders").click()
    tree_item(page, "gateway.py").click()
    page.get_by_text(CAPTURE).click()
    expect(page.locator(".diff")).to_be_visible()
    expect(page.locator("#list")).to_be_hidden()
    for box in ("html", "#detail"):
        assert page.locator(box).evaluate("(box) => box.scrollWidth <= box.clientWidth")
    page.go_back()
    expect(listed(page).first).to_be_visible()


def test_a_long_branch_name_does_not_hide_the_pages_age(visit, solo):
    solo.git("switch", "-qc", "feature/" + "long-" * 20 + "name")
    page = visit(write_page(solo))
    expect(page.locator("#taken time")).to_be_in_viewport(ratio=0.99)


def test_a_page_with_private_memories_says_so(page, visit, shop):
    expect(page.get_by_text("Includes private memories")).to_be_hidden()
    private = visit(f"{shop['private url']}#flag=private")
    expect(private.get_by_text("Includes private memories")).to_be_visible()
    expect(listed(private)).to_have_text(["My sandbox account is the one named blue"])


def test_an_empty_store_says_how_to_begin(visit, world):
    page = visit(write_page(world.repository("new", files=None)))
    press(page, "j", "t", "ArrowRight", "l", "End")
    expect(page.locator("#nothing")).to_contain_text(re.compile("No memories yet.*git mem add.*git mem import"))


def test_hostile_text_stays_text(visit, world):
    markup = "</script><img src=x onerror=alert(1)><!--<script>$data"
    path, branch = "<img src=x onerror=alert(2)>/__proto__/<b>.py", "</script><img/src=x/onerror=alert(3)>"
    repo = world.repository("<i>&amp;", {path: f"def f():\n    return '{markup}'\n"})
    repo.git("switch", "-qc", branch)
    # git drops angle brackets from a name, so markup can only be the address between them.
    repo.git("config", "user.name", "a\"'&lt;b\u202e")
    repo.git("config", "user.email", "img src=x onerror=alert(4)")
    author = "a\"'&lt;b\\u202e <img src=x onerror=alert(4)>"
    memory = repo.add("First", on=[f"{path}::f"], why=markup, tags=[markup, "__proto__"])
    repo.api.revise(memory, f"{markup} \u202egnp\u200b")
    repo.api.link(memory, "governs", path, why=markup)
    repo.api.set(path, {"constructor": markup})
    repo.edit(path, "return", "yield")

    page = visit(f"{write_page(repo)}#id={memory}")
    expect(heading(page)).to_have_text(f"{markup} \\u202egnp\\u200b")
    expect(page.locator("#detail dd").nth(0)).to_have_text(markup)
    expect(page.locator("#detail dd").nth(1)).to_have_text(f"{path}::f")
    expect(page.locator(".diff .added")).to_contain_text(markup)
    expect(page.locator(".history li").first).to_contain_text(branch)
    expect(page.locator("#taken")).to_contain_text(branch)
    expect(page.locator("h1")).to_have_text("<i>&amp; memory")
    expect(page.get_by_label("Author").locator("option").last).to_have_text(author)
    expect(page.locator("img, b, i")).to_have_count(0)
    page.locator(".tag").first.click()
    expect(listed(page)).to_have_count(1)
    tree_item(page, "<b>.py").click()
    page.get_by_role("searchbox").fill("<img")
    expect(page.locator("#detail dd")).to_have_text(f'"{markup}"')
    expect(page.locator("img, b, i")).to_have_count(0)
    expect(page.locator("script")).to_have_count(2)


def test_the_policy_refuses_markup_and_altered_scripts(browser, shop, tmp_path):
    page = browser.new_page(offline=True)
    page.goto(shop["url"])
    assert page.evaluate("() => { try { document.body.innerHTML = '<b>' } catch (e) { return e.name } }") == "TypeError"
    original = Path(unquote(shop["url"].removeprefix("file://"))).read_text(encoding="utf-8")
    (tmp_path / "altered.html").write_text(original.replace("const THEMES", "const  THEMES"), encoding="utf-8")
    page.goto((tmp_path / "altered.html").as_uri())
    expect(page.locator("h1")).to_have_text("Memory")
    page.close()


def test_ten_thousand_memories_make_few_elements(visit, world):
    page = visit(write_page(projects.large(world)))
    expect(page.locator("#total")).to_have_text("10,000 memories")
    counts = [page.locator("*").count()]
    page.locator("#list").evaluate("(list) => list.scrollTo(0, list.scrollHeight / 2)")
    expect(page.locator("#list [aria-posinset='5002']")).to_be_in_viewport()
    counts.append(page.locator("*").count())
    press(page, "l", "End")
    expect(page.locator("#list [aria-posinset='10000']")).to_be_in_viewport()
    press(page, "s")
    expect(page.locator("#total")).to_have_text("500 memories")
    counts.append(page.locator("*").count())
    press(page, "x")
    page.get_by_role("searchbox").fill("case9999")
    expect(listed(page)).to_have_count(1)
    assert max(counts) < 1_500
