"""Going through the queue in the page, and carrying out what it offers with the real commands."""

import json

from playwright.sync_api import expect

from tests.browser import projects
from tests.browser.parts import CAPTURE, chip, heading, listed, press
from tests.browser.projects import write_page
from tests.support.world import CENTS, POST

CLIPBOARD = ["clipboard-read", "clipboard-write"]
DANGEROUS = 'A retry is "unsafe": `touch ran` and $(touch ran) aren\'t run!'


def marks(page):
    return page.locator("#list .verdict")


def copied(page):
    return page.evaluate("navigator.clipboard.readText()")


def test_the_queue_is_settled_by_keys_and_one_saved_answer(visit, world):
    repo, ids = projects.shop(world)
    page = visit(write_page(repo))
    press(page, "q")
    expect(listed(page)).to_contain_text([CAPTURE, "15 minutes", "30 minutes", "does not round"])
    press(page, "r")
    expect(page.locator(".obstacle")).to_have_text("The text is still the same")
    page.get_by_label("New text").fill(DANGEROUS)
    page.reload()
    expect(page.get_by_label("New text")).to_have_value(DANGEROUS)
    page.get_by_label("New text").press("Control+Enter")
    press(page, "h", "f", "h", "k")
    page.get_by_label("Why it no longer holds").fill("It was never so")
    press(page, "Escape")
    page.reload()
    expect(marks(page)).to_have_text(["Revise", "Holds", "Retire", "Accept"])

    press(page, "e")
    with page.expect_download() as download:
        press(page, "Enter")
    expect(page.locator("#next-step .command")).to_contain_text(download.value.suggested_filename)
    done = repo.mem("review", "--answers", download.value.path(), "--yes")
    assert done.out.endswith("1 confirmed, 1 revised, 1 retired, 1 kept\n")
    revised = repo.api.get(ids["capture"])
    assert (revised.text, revised.state, revised.via) == (DANGEROUS, "fresh", "human")
    assert repo.api.log(ids["hold longer"])[0].reason == "It was never so"
    assert projects.PROPOSAL in repo.texts()

    write_page(repo)
    page.reload()
    expect(page.locator("#nothing")).to_contain_text("Nothing to review")
    expect(page.locator("#show-answer")).to_be_hidden()


def test_several_are_marked_at_once_and_an_answer_for_older_code_is_refused(visit, solo):
    names = ["alpha", "beta", "gamma", "delta"]
    solo.commit({f"{name}.py": f"{name} = 1\n" for name in names})
    ids = [solo.add(f"The {name} setting is small", on=[f"{name}.py"], pinned=True) for name in names]
    solo.commit({f"{name}.py": f"{name} = 2\n" for name in names})
    page = visit(write_page(solo), permissions=CLIPBOARD)
    chip(page, "To review").click()
    press(page, "a", "h", "l", "Space", "j", "Space", "f")
    expect(marks(page)).to_have_text(["Retire", "Retire", "Holds", "Holds"])
    page.locator(".tick").nth(1).click()
    page.locator(".tick").nth(2).click(modifiers=["Shift"])
    page.get_by_role("button", name="Unmark").click()
    expect(page.locator("#progress")).to_have_text("2 of 4 marked")
    press(page, "r")
    page.get_by_label("New text").fill(DANGEROUS)
    press(page, "Escape")

    def answer():
        press(page, "e")
        page.get_by_role("button", name="Copy", exact=True).click()
        expect(page.locator("#next-step")).to_contain_text("Copied")
        return copied(page)

    first = answer()
    assert json.loads(first)[1]["text"] == DANGEROUS
    assert set(first).isdisjoint("`$!")
    solo.write({"beta.py": "beta = 3\n"})
    refused = solo.mem("review", "--answers", "-", "--yes", stdin=first, check=False)
    assert (refused.code, "git mem browse" in refused.err) == (1, True)

    write_page(solo)
    page.reload()
    expect(marks(page)).to_have_text(["Retire", "Holds"])
    solo.mem("review", "--answers", "-", "--yes", stdin=answer())
    assert list(map(solo.state, ids)) == ["retired", "stale", "fresh", "stale"]
    press(page, "x", "r")
    expect(page.get_by_label("New text")).to_have_value(DANGEROUS)


def test_the_offered_commands_are_in_sight_and_work_when_the_code_was_deleted(visit, solo):
    confirmed, revised, restored = (solo.add(text, on=[POST]) for text in ("It appends", "It counts", "It returns"))
    solo.git("rm", "-q", "src/ledger.py")
    solo.api.forget(restored)
    url = write_page(solo)
    page = visit(url, permissions=CLIPBOARD)
    for memory, keys in [(confirmed, []), (revised, ["Tab", "Tab"]), (restored, [])]:
        page.goto(f"{url}#id={memory}")
        expect(heading(page)).to_have_text(solo.api.get(memory).text)
        expect(page.locator("#decide")).to_be_in_viewport(ratio=0.99)
        press(page, "c", *keys, "Enter")
        expect(page.locator(".command.copied")).to_have_count(1)
        solo.run("sh", "-c", copied(page), stdin="`to_cents` rounds the price")
        assert solo.state(memory) == "fresh"
    assert solo.api.get(revised).on[0].anchor == CENTS


def test_an_agents_guard_is_in_the_queue_and_holds_enforces_it(visit, solo):
    rule = ["Never print; use the logger", "--about", "src", "--forbid", "print($$$)", "--example", "print(x)"]
    memory = solo.json("add", *rule, "--forbid-command", "npm install", "--via", "agent")["id"]
    url = write_page(solo)
    page = visit(url)
    press(page, "q")
    expect(page.locator(".guards code")).to_have_text(["print($$$)", "print(x)", "npm install"])
    expect(page.locator(".guards .obstacle")).to_have_count(2)
    press(page, "h", "e")
    expect(page.locator(".answered")).to_contain_text("Will forbid: npm install")
    solo.mem("review", "--answers", "-", "--yes", stdin=page.locator("#answer-text").text_content())
    assert [guard.enforced for guard in solo.api.get(memory).guards] == [True, True]
    write_page(solo)
    page.reload()
    expect(page.locator(".guards li")).to_contain_text(["Enforced", "Enforced"])
    expect(page.locator("#start-review")).to_be_hidden()


def test_a_browser_that_keeps_nothing_still_gives_an_answer(page):
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('Refused'); }; }")
    press(page, "q", "h", "e")
    expect(page.locator("#answer .obstacle")).to_contain_text("a reload would lose the marks")
    assert [item["verdict"] for item in json.loads(page.locator("#answer-text").text_content())] == ["holds"]
