"""The docs say what the program does."""

import dataclasses
import json
import re
import runpy
from pathlib import Path

import pytest

import gitmem
from gitmem.cli.app import groups

DOCS = Path(__file__).parents[2] / "docs"
PAGES = runpy.run_path(str(DOCS / "generate.py"))["pages"]()


@pytest.mark.parametrize("name", PAGES)
def test_generated_page_is_up_to_date(name):
    assert (DOCS / name).read_text(encoding="utf-8") == PAGES[name], "Write it again with: make docs"


@pytest.mark.parametrize("name", PAGES)
def test_every_command_is_described(name):
    page = PAGES[name].replace("\\-", "-")
    assert [one.name for group in groups().values() for one in group if f"git mem {one.name} " not in page] == []


WRITTEN = [DOCS.parent / "README.md", *sorted(page for page in DOCS.glob("*.md") if page.name not in PAGES)]
# What the examples leave to other tests, which have the programs, the models or the scene that they need.
ELSEWHERE = {
    r"^(make|\.venv/)": "the test suite and the benchmarks themselves",
    r"^(pipx|uv) ": "test_install.py",
    r"--with claude|config extractor": "test_extract.py",
    r"config model|search --code": "test_semantic.py",
}


def examples(page, *languages):
    text = page.read_text().partition("\n## Sandboxes")[0]  # test_sandbox.py runs that section.
    blocks = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", text)
    return [(language, block) for language, block in blocks if language in languages]


def commands(language, block):
    lines = [line.removeprefix("$ ") for line in block.splitlines() if language == "sh" or line.startswith("$ ")]
    return [line for line in lines if not re.search("|".join(ELSEWHERE), line)]


@pytest.fixture
def reader(alice, tmp_path):
    """A clone with all that the examples name."""
    alice.commit({"migrations/0001.sql": "CREATE TABLE orders (id);\n", "CLAUDE.md": "- Run the linter first\n"})
    alice.commit({"pay.py": "def capture(order):\n    return order.id\n"})
    alice.edit("src/pay.py", "amount <= 0", "amount < 1")
    alice.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key")
    alice.commit({".allowed_signers": f"alice@example.com {(tmp_path / 'key.pub').read_text()}"})
    alice.git("config", "gpg.format", "ssh")
    alice.git("config", "user.signingKey", tmp_path / "key")
    said = {"role": "user", "content": "We never use floats for money, because they drift."}
    turn = json.dumps({"type": "user", "cwd": str(alice.path), "sessionId": "one", "message": said})
    transcript = Path.home() / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(alice.path)) / "one.jsonl"
    transcript.parent.mkdir(parents=True)
    transcript.write_text(f"{turn}\n")
    alice.write({"FILE": f"{turn}\n"})
    return alice


@pytest.mark.parametrize(
    "page", [p for p in WRITTEN if any(commands(*e) for e in examples(p, "sh", "console"))], ids=lambda p: p.name
)
def test_the_examples_of_a_page_run_in_its_order(reader, page):
    for language, block in examples(page, "sh", "console", "python", "toml"):
        if language == "toml":
            reader.write({".gitmem.toml": block})
            reader.mem("config")
        elif language == "python":
            assert reader.run("python", "-c", block).out.startswith("fresh\n# Project memory")
        else:
            for command in commands(language, block):
                if re.match(r"git mem add *(#|$)", command):  # It asks on a terminal, and --yes answers.
                    command = "git mem add --yes"
                reader.run("sh", "-ec", command)


@pytest.mark.parametrize("page", WRITTEN, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if heading:
            titles = re.findall(r"(?m)^#+ (.+)", target.read_text())
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_the_guide_names_every_key_of_every_result():
    guide = (DOCS / "guide.md").read_text()
    results = [one for name in gitmem.__all__ if dataclasses.is_dataclass(one := getattr(gitmem, name))]
    missing = [(one.__name__, f.name) for one in results for f in dataclasses.fields(one) if f"`{f.name}`" not in guide]
    assert (len(results) > 20, missing) == (True, [])
