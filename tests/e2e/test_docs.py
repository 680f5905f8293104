"""The docs say what the program does."""

import dataclasses
import json
import re
import runpy
from pathlib import Path

import pytest

import gitmem
from gitmem.cli.app import groups
from tests.e2e.doc_scenes import NOT_COMPARED, SCENES, Stage, set_up_signing
from tests.support.console import Placeholders, code_blocks, parse_steps
from tests.support.world import SOURCE_ROOT

DOCS = SOURCE_ROOT / "docs"
PAGES = runpy.run_path(str(DOCS / "generate.py"))["pages"]()


@pytest.mark.parametrize("name", PAGES)
def test_generated_page_is_up_to_date(name):
    assert (DOCS / name).read_text(encoding="utf-8") == PAGES[name], "Write it again with: make docs"


@pytest.mark.parametrize("name", PAGES)
def test_every_command_is_described(name):
    page = PAGES[name].replace("\\-", "-")
    assert [one.name for group in groups().values() for one in group if f"git mem {one.name} " not in page] == []


WRITTEN = [DOCS.parent / "README.md", *sorted(page for page in DOCS.glob("*.md") if page.name not in PAGES)]
EVERY_PAGE = [SOURCE_ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def console_examples(page):
    """Return the steps of each `console` block of a page."""
    blocks = code_blocks(page.read_text(encoding="utf-8"))
    return [parse_steps(block.body) for block in blocks if block.language == "console"]


def entries_for(table, page, steps):
    """Return the keys of SCENES or NOT_COMPARED that name an example."""
    return [(name, start) for name, start in table if name == page.name and steps[0].command.startswith(start)]


def compared_examples(page):
    return [steps for steps in console_examples(page) if not entries_for(NOT_COMPARED, page, steps)]


@pytest.mark.parametrize("page", list(filter(compared_examples, EVERY_PAGE)), ids=lambda page: page.name)
def test_console_examples_print_what_they_show(world, page):
    stage = Stage(world)
    placeholders = Placeholders()
    for steps in compared_examples(page):
        for key in entries_for(SCENES, page, steps):
            SCENES[key](stage)
        for step in steps:
            clone = stage.clone(step.clone) if step.clone else stage.current
            script = f"exec 2>&1; {placeholders.fill(step.command)}"
            # Without a buffer, stdout and stderr arrive in the order in which a terminal shows them.
            result = clone.run("sh", "-c", script, env={"PYTHONUNBUFFERED": "1"}, check=False)
            difference = placeholders.compare(step.shown, result.out)
            if difference:
                pytest.fail(f"{page.name}: $ {step.command}\n{difference}", pytrace=False)
            assert step.shown or result.code == 0, f"{page.name}: $ {step.command} failed without a word"


@pytest.mark.parametrize("table", [SCENES, NOT_COMPARED], ids=["scenes", "not compared"])
def test_every_scene_and_exception_belongs_to_an_example(table):
    unused = set(table)
    for page in EVERY_PAGE:
        for steps in console_examples(page):
            unused.difference_update(entries_for(table, page, steps))
    assert unused == set()


# The lines of `sh` blocks that are left to other tests, which have the programs or the models that they need.
ELSEWHERE = {
    r"^(make|\.venv/)": "the test suite and the benchmarks themselves",
    r"^(pipx|uv) ": "tests/e2e/test_install.py",
    r"--with claude|config extractor": "tests/learn/test_extract.py",
    r"^git mem review ": "tests/cli/test_review.py",
    r"config model|search --code": "tests/semantic/test_semantic.py",
}


def blocks_without_output(page):
    text = page.read_text(encoding="utf-8").partition("\n## Sandboxes")[0]  # test_sandbox.py runs that section.
    return [block for block in code_blocks(text) if block.language in ("sh", "python", "toml")]


def shell_commands(block):
    if block.language != "sh":
        return []
    return [line for line in block.body.splitlines() if not re.search("|".join(ELSEWHERE), line)]


def has_examples_to_run(page):
    return page.name == "reference.md" or any(map(shell_commands, blocks_without_output(page)))


@pytest.fixture
def reader(alice):
    """A clone with all that the examples name."""
    alice.commit({"migrations/0001.sql": "CREATE TABLE orders (id);\n", "CLAUDE.md": "- Run the linter first\n"})
    alice.commit({"pay.py": "def capture(order):\n    return order.id\n"})
    set_up_signing(alice)
    alice.edit("src/pay.py", "amount <= 0", "amount < 1")
    said = {"role": "user", "content": "We never use floats for money, because they drift."}
    turn = json.dumps({"type": "user", "cwd": str(alice.path), "sessionId": "one", "message": said})
    transcript = Path.home() / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(alice.path)) / "one.jsonl"
    transcript.parent.mkdir(parents=True)
    transcript.write_text(f"{turn}\n")
    alice.write({"FILE": f"{turn}\n"})
    return alice


@pytest.mark.parametrize("page", list(filter(has_examples_to_run, WRITTEN)), ids=lambda page: page.name)
def test_the_examples_without_output_run_in_the_order_of_their_page(reader, page):
    for block in blocks_without_output(page):
        if block.language == "toml":
            reader.write({".gitmem.toml": block.body})
            reader.mem("config")
        elif block.language == "python":
            assert reader.run("python", "-c", block.body).out.startswith("fresh\n# Project memory")
        for command in shell_commands(block):
            if re.match(r"git mem add *(#|$)", command):  # It asks on a terminal, and --yes answers.
                command = "git mem add --yes"
            if "4c3f7fb3" in command:  # The id of the README's memory on this function.
                command = command.replace("4c3f7fb3", reader.add("to_cents() rounds halves to even"))
            reader.run("sh", "-ec", command)


@pytest.mark.parametrize("page", WRITTEN, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if heading:
            titles = re.findall(r"(?m)^#+ (.+)", target.read_text())
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


RESULTS = [name for name in gitmem.__all__ if dataclasses.is_dataclass(getattr(gitmem, name))]


def documented_keys(result):
    """Return the words in backticks in the part of the reference's JSON section that describes one result."""
    reference = (DOCS / "reference.md").read_text(encoding="utf-8")
    section = reference.partition("\n## JSON\n")[2].partition("\n## ")[0]
    own_table = re.search(rf"(?s)A `{result}` has these keys:\n\n(.*?)\n\n", section)
    if own_table:
        first_column = re.findall(r"(?m)^\|([^|]*)\|", own_table[1])
        description = "".join(first_column)
    else:
        description = "".join(re.findall(rf"(?m)^\| `{result}` \|(.*)", section))
    return set(re.findall(r"`(\w+)`", description))


@pytest.mark.parametrize("result", RESULTS)
def test_the_reference_names_every_key_of_a_result_where_it_describes_that_result(result):
    keys = {field.name for field in dataclasses.fields(getattr(gitmem, result))}
    assert keys - documented_keys(result) == set()
