"""Finding and reading memory in the page."""

import re
from pathlib import Path
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from tests.browser import projects
from tests.browser.parts import CAPTURE, LEDGER, PINNED, chip, heading, listed, press, section, tree_item
from tests.browser.projects import write_page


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


def test_a_phrase_is_found_and_marked_through_markup_and_in_earlier_texts(page):
    marked = {
        '"run make test before"': "Run make test before",
        "“`make test` before”": "make test before",
        "“a webhook’s signature”": "a webhook's signature",
        "‘are never undone’": "are never undone",
        '"stop the workers"': "Stop the workers",
        '"the cart id"': "the cart id",
    }
    for query, words in marked.items():
        page.get_by_role("searchbox").fill(query)
        expect(listed(page)).to_have_count(1)
        assert "".join(page.locator("#list mark").all_text_contents()) == words
    expect(page.locator(".excerpt")).to_contain_text(re.compile("^Earlier: .*the cart id is its"))
    listed(page).click()
    expect(page.locator(".history mark")).to_have_text("the cart id")


def test_a_search_that_finds_only_retired_memory_offers_it(page):
    page.get_by_role("searchbox").fill("cafe")
    page.get_by_role("button", name="Show those that are retired").click()
    page.get_by_text("A nightly job rebuilds the café menu").click()
    expect(page.locator(".history li").first).to_contain_text(re.compile("Forgotten by Dev.*The job was removed"))


def test_filters(page):
    chip(page, "Stale 1").click()
    expect(listed(page)).to_have_text([CAPTURE])
    chip(page, "Elsewhere 1").click()
    expect(listed(page)).to_have_text(["A partial refund rounds down"])
    for menu, choice, count in [("Kind", "gotcha", 2), ("Tag", "money", 3), ("Flag", "conflict", 2)]:
        page.get_by_role("button", name="Clear").click()
        page.get_by_label(menu, exact=True).select_option(choice)
        expect(listed(page)).to_have_count(count)
    page.get_by_label("Author").select_option("Ops <ops@example.com>")
    expect(listed(page)).to_have_text(["Stock is held for 30 minutes after checkout begins"])
    page.get_by_label("Author").press("x")
    expect(page.locator("#total")).to_have_text("19 memories")
    press(page, "Escape")
    expect(page.locator("#list")).to_be_focused()
    page.get_by_label("Order", exact=True).select_option("oldest")
    expect(listed(page).first).to_have_text('owner = "platform"')


def test_the_tree_tells_fresh_stale_and_missing_apart_by_colour_shape_and_words(page):
    labels = {"gateway.py": "5 fresh, 1 stale", "money.py": "2 fresh, 0 stale", "tax.py": "no memory of its own"}
    for name, label in labels.items():
        expect(tree_item(page, name)).to_have_attribute("aria-label", f"{name}: {label}")
    marks = [tree_item(page, name).locator(".glyph path") for name in labels]
    assert len({mark.get_attribute("d") for mark in marks}) == 3
    assert len({mark.evaluate("(mark) => getComputedStyle(mark).fill") for mark in marks}) == 3


def test_the_overview_tells_what_is_known_by_area_and_what_is_not(page):
    expect(section(page, "Rules for the whole project").locator("li")).to_have_text([PINNED])
    areas = section(page, "What is known, by area").locator(".areas > li")
    expect(areas.first).to_contain_text(re.compile("^src/billing/gateway.py5 fresh1 stale"))
    expect(section(page, "Central code with no memory").locator("a").first).to_have_text("src/billing/tax.py")
    expect(section(page, "Folders without memory").locator("a")).to_have_text(["src/search", "tests"])


def test_the_tree_narrows_the_list(page):
    tree_item(page, "gateway.py").locator(".twist").click()
    tree_item(page, "Gateway").click()
    expect(listed(page).first).to_have_text(CAPTURE)
    tree_item(page, "0001_orders.sql").click()
    expect(listed(page)).to_have_text(["Never edit a migration once it is merged", PINNED, 'owner = "platform"'])
    expect(page.locator("#list .flag")).to_have_text(["inherited", "pinned"])
    tree_item(page, "src").locator(".twist").click()
    expect(tree_item(page, "billing")).to_have_count(0)


def test_a_function_without_memory_has_the_rules_and_properties_in_force(page, visit):
    press(page, "g")
    page.keyboard.type("vat")
    press(page, "Enter")
    applying = ["Amounts are whole cents everywhere in billing", 'criticality = "high"', 'owner = "payments"', PINNED]
    expect(listed(page)).to_have_text(applying)
    expect(page.locator(".tile strong")).to_have_text(["4", "0", "1"])  # A proposal is on it.
    expect(heading(visit(page.url))).to_have_text("vat")
    page.get_by_role("searchbox").fill("refund")
    page.locator("#code-found").get_by_role("link", name="Gateway.refund").click()
    expect(heading(page)).to_have_text("refund")


def test_the_list_for_any_code_agrees_with_show(visit, world):
    repo, _ = projects.shop(world)
    url = write_page(repo, "--private")
    page = visit(url)
    for name in ("src", "src/billing", "src/billing/gateway.py", projects.CAPTURE, "src/billing/money.py::to_cents"):
        card = repo.api.show(name)
        inside = [one for one in repo.api.memories(name, kinds=["property"]) if one.about[0].startswith(name)]
        shown = {one.id for one in (*card.facts, *card.notes, *card.relations, *inside)}
        shown |= {one.memory.id for one in card.properties}
        page.goto(f"{url}#path={name}")
        expect(page.locator("#total")).to_have_text(f"{len(shown)} memories")


def test_a_fresh_memory_has_its_basis_and_deciding_lines(visit, shop):
    page = visit(f"{shop['url']}#id={shop['rounding']}")
    expect(page.locator("#detail dd")).to_contain_text(["money.py::to_cents line 2", "Cited by its author"])
    expect(section(page, "Deciding lines").locator("td")).to_have_text(["2", "", "return round(price * 100)"])


def test_a_long_note_is_rendered_loads_nothing_and_has_a_history_to_read(visit, solo):
    steps = "".join(f"{n}. Step number {n}\n" for n in range(1, 101))
    top = "# Deploy\n\n<img src=x onerror=alert(1)> ![Plan](http://localhost:9/a.png)\n\n| A |\n|---|\n| `b` |\n\n"
    note = solo.add(top + steps, kind="note", about=["docs"])
    solo.api.revise(note, top + steps.replace("number 2\n", "two\n").replace("90. Step number 90\n", ""))
    page = visit(f"{write_page(solo)}#id={note}")
    expect(page.locator(".note :is(h1, td code)")).to_have_text(["Deploy", "b"])
    expect(page.locator(".note > p")).to_have_text("<img src=x onerror=alert(1)> [image: Plan]")
    expect(page.locator(".note li")).to_have_count(99)
    expect(page.locator("img")).to_have_count(0)
    changed = ["2. Step number 2", "2. Step two", "90. Step number 90"]
    expect(page.locator(".passages :is(.removed, .added)")).to_have_text(changed)
    expect(page.locator(".passages .gap").nth(1)).to_contain_text("83 unchanged lines")

    def width():
        return page.locator("#detail").bounding_box()["width"]

    usual = width()
    page.get_by_role("separator").press("ArrowLeft")
    assert width() > usual + 30
    page.get_by_role("button", name="Widen").click()
    assert width() == 1360


def test_a_stale_memory_has_its_diff_and_history(page, shop):
    page.get_by_text(CAPTURE).click()
    expect(page.locator("figcaption")).to_have_text(f"{projects.CAPTURE} changed")
    expect(page.locator(".diff .removed td")).to_have_text(["", "-", "key = order.id"])
    expect(page.locator(".diff .added td")).to_have_text(["5", "+", 'key = f"{order.id}-{order.attempts}"'])
    expect(page.locator(".doubt")).to_contain_text("Touched")
    expect(page.locator(".commits li")).to_contain_text(["Give each attempt its own key"])
    expect(page.locator("#detail dd").last).to_have_text("Dev (agent), revised by Ops")
    expect(page.locator(".history li")).to_contain_text(["Revised by Ops", "Added by Dev (agent)"])
    expect(page.locator(".history :is(del, ins)")).to_have_text(["cart", "order"])


def test_memory_of_code_that_is_gone(visit, solo):
    solo.add("Entries are appended", on=["src/ledger.py::post_entry"])
    solo.add("Documents are short", about=["docs"])
    forgotten = solo.add("Prices are rounded", about=["src"])
    links = [solo.api.link(source, "governs", "src/pay.py").id for source in ("docs", forgotten)]
    solo.api.forget(forgotten)
    solo.git("rm", "-rq", "src/ledger.py", "docs")
    page = visit(write_page(solo))
    expect(page.locator("#tree .gone .name")).to_have_text(["docs", "ledger.py"])
    for said in ("Broken: Prices are rounded was forgotten", "Broken: docs is gone"):
        press(page, "j")
        expect(page.locator(".doubt")).to_have_text(said)
        expect(page.locator("#decide .command")).to_have_text([f"git mem forget {links.pop()[:8]}"])
    press(page, "j")
    expect(page.locator(".doubt")).to_have_text("Gone: nothing is left at docs")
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
    expect(page.locator(".relations li")).to_contain_text(re.compile("Bob revised it meanwhile:.*Tuesday"))
    page.get_by_role("button", name="Take this text").click()
    expect(page.get_by_label("New text")).to_have_value("Deploys are on Tuesday")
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
    press(page, "ArrowUp", "Enter", "Tab")
    expect(page.get_by_role("button", name="Holds")).to_be_focused()
    page.locator("#detail dd a").first.press("Enter")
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
        page.reload()
        expect(page.locator("body")).to_have_css("background-color", ground)


def test_a_narrow_window_shows_one_pane_at_a_time(visit, shop):
    page = visit(shop["url"], width=360)
    page.get_by_role("button", name="Code").click()
    tree_item(page, "gateway.py").click()
    listed(page).first.click()
    expect(page.locator(".diff")).to_be_visible()
    expect(page.locator("#list")).to_be_hidden()
    for box in ("html", "#detail"):
        assert page.locator(box).evaluate("(box) => box.scrollWidth <= box.clientWidth")
    expect(page.locator(".diff .added .code")).to_have_css("white-space", "pre")
    expect(page.locator("#detail")).to_be_focused()
    page.go_back()
    expect(page.locator("#list")).to_be_focused()
    expect(page.locator("#list [aria-selected=true]")).to_contain_text(CAPTURE)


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


def test_a_thousand_memories_make_few_elements(visit, world):
    page = visit(write_page(projects.large(world, count=1_000, files=50)))
    expect(page.locator("#total")).to_have_text("1,000 memories")
    counts = [page.locator("*").count()]
    page.locator("#list").evaluate("(list) => list.scrollTo(0, list.scrollHeight / 2)")
    expect(page.locator("#list [aria-posinset='502']")).to_be_in_viewport()
    counts.append(page.locator("*").count())
    press(page, "l", "End")
    expect(page.locator("#list [aria-posinset='1000']")).to_be_in_viewport()
    press(page, "s")
    expect(page.locator("#total")).to_have_text("52 memories")
    counts.append(page.locator("*").count())
    press(page, "x")
    page.get_by_role("searchbox").fill("case999")
    expect(listed(page)).to_have_count(1)
    assert max(counts) < 1_500
