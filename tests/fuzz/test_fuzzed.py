"""A seeded sample of each fuzz target, and the inputs that have found faults. `make fuzz` runs the targets longer."""

import itertools
import os

import pytest

from gitmem import InvalidInputError, NotFoundError
from gitmem.guards.commands import simple_commands
from gitmem.inference import infer
from gitmem.model import codec, sealing
from gitmem.model.credentials import SecretScanner
from gitmem.model.records import Anchor, Content, Record
from tests.fuzz import readers, records
from tests.fuzz.runner import attempt, campaign

SECONDS = float(os.environ.get("FUZZ_SECONDS", "0"))
FIRST_SEED = int(os.environ.get("FUZZ_SEED", "0"))
SLOW = 2  # Seconds of CPU for one input, in `make fuzz`.
HUNG = 60  # The default suite judges no speed, and only stops what would never end.
SAMPLE = {
    records.decoder: 500,
    records.commands: 1,
    readers.anchors: 10,
    readers.guards: 10,
    readers.inference: 3,
    readers.transcripts: 8,
    readers.rule_files: 3,
    readers.memory_files: 5,
    readers.credentials: 5,
}


@pytest.mark.parametrize("target", SAMPLE, ids=lambda target: target.__name__)
def test_no_input_ends_in_a_traceback_or_a_hang(world, target, monkeypatch):
    if SECONDS:
        # One input of `commands` is some twenty commands on a hundred records.
        patience = SLOW * 5 if target is records.commands else SLOW
        tried, faults = campaign(target(world), itertools.count(FIRST_SEED), patience, SECONDS)
        print(f"\n{target.__name__}: {tried:,} inputs, {len(faults)} faults")
    else:
        monkeypatch.setattr(records, "BATCH", 5)
        _, faults = campaign(target(world), range(SAMPLE[target]), HUNG)
    assert not faults, "\n".join(f"{place}, {how}" for place, how in faults.items())


RUN = 200_000


@pytest.mark.parametrize(
    "text",
    [
        "~" * RUN,
        "a <!-- " * (RUN // 8),
        "Keep it" + ":" * RUN,
        "Keep " + "a_b " * 1000 + "a/" * (RUN // 4),
        "Keep " + "![" * RUN,
        "---\nglobs: a" + "\n" * (RUN // 2) + "b\n---\nKeep amounts in cents",
        "## Status\n" + "[" * RUN + "\n## Decision\nKeep amounts in cents",
        '{"text": "' + '\\"' * RUN,
        '{"text": ' + "/* " * RUN,
        "## Never\n- Push" + " a" * RUN,
        "@" * RUN + " a",
        "---\nglobs: " + "\u00e9/" * RUN + "*.py\n---\nKeep amounts in cents",
    ],
    ids=[
        "fence",
        "comment",
        "colons",
        "citations",
        "images",
        "globs",
        "status",
        "string",
        "json-comment",
        "item",
        "imports",
        "folders",
    ],
)
def test_long_runs_in_an_imported_file_are_read_to_the_end(solo, text):
    def feed(data):
        solo.backend.import_files([("CLAUDE.md", data)], history=False, dry_run=False)

    attempt(feed, text.encode(), HUNG)
    assert set(solo.texts()) <= {"Keep amounts in cents"}


@pytest.mark.parametrize("piece", ["|", "<a>", ")a "])
def test_a_shell_line_that_ends_in_a_long_run_of_errors_is_answered(piece):
    found = []
    attempt(lambda line: found.extend(simple_commands(line)), "npm install\nls " + piece * RUN * 2, HUNG)
    assert found[0].words == ["npm", "install"]


def test_a_command_after_a_long_here_document_is_found_whole():
    line = "cat > a.txt <<'END'\n" + "d\u00e9j\u00e0 vu\n" * (RUN // 10) + "END\nnpm install " + "\u20ac" * 2000
    assert [command.words for command in simple_commands(line)] == [["cat"], ["npm", "install", "\u20ac" * 2000]]


@pytest.mark.parametrize("piece", [":/", "a/", "*/", "*", "a.", "::a"])
def test_a_long_run_in_a_text_is_not_looked_up_as_code(solo, monkeypatch, piece):
    words = []
    look_up = infer.path_named

    def noting(checkout, word, marked):
        words.append(word)
        return look_up(checkout, word, marked=marked)

    monkeypatch.setattr(infer, "path_named", noting)
    text = f"src/pay.py src/ledger.py {piece * (RUN // 10)}"
    found = solo.in_workspace(lambda workspace: infer.infer(workspace.code_search, text, "note"))
    assert words == [anchor.path for anchor in found.on] == ["src/pay.py", "src/ledger.py"]


def test_a_value_that_is_nearly_a_relative_path_is_scanned_to_the_end():
    found = []
    attempt(lambda text: found.append(SecretScanner().find(text)), "token=" + "../" * 60 + "Zx9Qw7Er5Ty3", HUNG)
    assert [kind for kind, _ in found] == ["a secret"]


@pytest.mark.parametrize("glob", ["*" * 60 + "z", "*?" * 8 + "z", "**a" * 8 + "z"])
def test_stars_do_not_multiply_the_work_of_a_glob(solo, glob):
    solo.write({"a" * 200: "", f"b{'a' * 200}z": ""})
    found = []

    def match(workspace):
        found.extend(workspace.checkout.matching(glob, workspace.checkout.files.paths))

    attempt(solo.in_workspace, match, HUNG)
    assert found == [f"b{'a' * 200}z"]


def test_a_path_may_be_deeper_than_python_can_recurse(solo):
    with pytest.raises(NotFoundError):
        solo.add("It is deep", on=["a/" * 2000 + "a"])


@pytest.mark.parametrize("count", ["size", "twin_count", "repeats"])
def test_a_record_with_a_negative_count_is_not_accepted(count):
    content = Content("Text", on=(Anchor("src/pay.py", lines=(8, 10), **{count: -1}),))
    raw = records.named(codec.unpack(codec.pack(Record("add", "Ann", "2026-01-31T09:00:00Z", content=content))))
    with pytest.raises(InvalidInputError, match="negative count"):
        sealing.inspect(codec.digest(raw), raw)
