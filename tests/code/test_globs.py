"""Brackets in a glob are a folder's name where the repository has such a folder."""

import pytest

PAGES = ["[lang]", "[...slug]", "[[...slug]]", "(shop)", "[id=int]", "[user-id]", "a", "l"]
FILES = {f"app/{folder}/page.tsx": f"export const n = {number}\n" for number, folder in enumerate(PAGES)}


@pytest.fixture
def site(world):
    return world.repository("site", FILES)


def reached(site, text):
    found = (path for path in FILES if text in [memory.text for memory in site.api.context(paths=[path]).memories])
    return [path.split("/")[1] for path in found]


def test_a_glob_reaches_the_folder_that_it_names(site):
    globs = {
        "app/[lang]/**": ["[lang]"],
        "**/[...slug]/*.[jt]sx": ["[...slug]"],
        "app/{[[...slug]],(shop)}/*": ["[[...slug]]", "(shop)"],
        "app/[[]lang[]]/*": ["[lang]"],
        "app/[ab]/*": ["a"],
    }
    for number, (glob, folders) in enumerate(globs.items()):
        text = site.api.add(f"Rule {number}", kind="convention", about=[glob]).text
        assert reached(site, text) == folders, glob


def test_a_text_names_a_file_in_such_a_folder(site):
    for path in FILES:
        assert [evidence.anchor for evidence in site.api.add(f"In `{path}` the value is low").on] == [path]


def test_rule_files_are_read_and_written_with_such_folders(site):
    paths = '  - "app/\\\\[lang\\\\]/*.tsx"\n  - "app/(shop)/**"\n  - app/[[...slug]]/**\n'
    rule = f"---\npaths:\n{paths}---\n- Translate it\n"
    site.commit({".claude/rules/pages.md": rule})
    site.json("import", ".claude/rules/pages.md")
    assert reached(site, "Translate it") == ["[lang]", "[[...slug]]", "(shop)"]
    site.mem("export", "--format", "cursor", "--write")
    written = "".join(path.read_text() for path in site.path.glob(".cursor/rules/*"))
    assert "globs: app/??...slug??/**,app/?lang?/*.tsx,app/?shop?/**\n" in written
