"""An imported rule lasts as long as its file says it."""

import pytest

from gitmem import InvalidInputError
from gitmem.anchors.rule_text import RuleText
from gitmem.model.credentials import SecretScanner
from gitmem.model.records import Anchor, Content, Record
from gitmem.model.sealing import seal
from gitmem.transfer.exporting import to_line
from tests.support.documents import load

RULE = "Use `retries >= 3` with Python 3.11"
CENTS = "Keep all amounts in whole cents"
LEGACY = "Releases are cut from the legacy branch"


@pytest.mark.parametrize(
    ("text", "stands"),
    [
        ("# Moved\r\n\r\n7. **Use** `retries >= 3`\r\n   with Python 3.11.\r\n8. A neighbour", True),
        ("> Something else. Use `retries >= 3` with\n> Python 3.11. And more.", True),
        (f"Never do this:\n- One thing\n\nDo this:\n- {RULE}", True),
        (f"## Do's and don'ts\n### Do\n- {RULE}", True),
        (f"- {RULE}.\n- But keep the timeouts short.", True),
        (f"- {RULE}. But only on Windows.", False),
        (f"{RULE}.\nThis rule no longer applies.", False),
        (f"---\ndescription: Things to avoid\n---\n- {RULE}", False),
        (f"---\ndescription: Conventions, and common mistakes\n---\n- {RULE}", True),
        (f"{RULE}.\nOnly in CI are the slow tests run.", True),
        (f"{RULE}.\nOnly on Windows.", False),
        (f"- Never {RULE}", False),
        (f"- {RULE}\n  only on Windows", False),
        (f"- {RULE.replace('>', '<')}", False),
        (f"- {RULE.replace('3.11', '31.1')}", False),
        (f"<!-- {RULE} -->\n- ~~{RULE}~~", False),
        (f"<!-- gitmem:begin -->\n> {RULE}\n<!-- gitmem:end -->", False),
        (f"## Deprecated\n### Network\n- {RULE}", False),
        (f"**Avoid**\n\n- One thing\n- {RULE}", False),
    ],
)
def test_whether_a_file_still_says_a_rule(text, stands):
    assert RuleText(text).says([RULE], negated=False) is stands


def test_a_rule_goes_and_returns_with_its_text_unless_a_person_made_it_theirs(solo):
    solo.commit({"CLAUDE.md": f"- {CENTS}\n- {LEGACY}\n- `src/pay.py` talks to the bank\n- Name tests well\n"})
    cents, legacy, described, confirmed = (one.id for one in load(solo).added)
    solo.api.confirm(confirmed)
    solo.edit("src/pay.py", "round(", "int(")
    solo.write(
        {"AGENTS.md": f"## Money\n\n* `src/pay.py` talks\n  to the bank.\n* {CENTS}\n", "CLAUDE.md": "@AGENTS.md\n"}
    )
    assert [solo.state(one) for one in (cents, legacy, described, confirmed)] == ["fresh", "retired", "fresh", "fresh"]
    assert solo.api.show(legacy).withdrawn_from == "CLAUDE.md"
    with pytest.raises(InvalidInputError, match="taken out of CLAUDE"):
        solo.api.confirm(legacy, via="agent")
    solo.git("checkout", "CLAUDE.md")
    assert solo.state(legacy) == "fresh"


def test_importing_again_revises_or_replaces(solo):
    solo.commit({"AGENTS.md": f"- {CENTS}.\n- {LEGACY}\n- Name tests well\n"})
    cents, _, forgotten = (one.id for one in load(solo).added)
    solo.api.forget(forgotten)
    solo.write({"AGENTS.md": f"- {CENTS}. Round up.\n- Releases are cut from main\n## Testing\n- Name tests well.\n"})
    report = load(solo)
    assert ([one.id for one in report.revised], len(report.added), report.known) == ([cents], 1, 1)
    assert solo.texts() == [f"{CENTS}. Round up.", "Releases are cut from main"]
    refs = solo.refs()
    assert (load(solo).known, solo.refs()) == (3, refs)
    solo.git("checkout", "AGENTS.md")
    assert solo.texts() == [f"{CENTS}.", LEGACY]


def test_importing_one_file_leaves_the_same_rule_of_another_alone(solo):
    solo.commit({"src/AGENTS.md": f"- {CENTS}\n", "docs/AGENTS.md": f"- {CENTS}\n"})
    load(solo)
    assert load(solo, "docs/AGENTS.md").known == 1
    solo.write({"docs/AGENTS.md": ""})
    assert solo.texts() == [CENTS]


def test_notes_that_were_only_put_there_to_be_imported_may_be_deleted(solo):
    solo.write({"notes.md": f"- {CENTS}\n"})
    load(solo, "notes.md")
    (solo.path / "notes.md").unlink()
    assert solo.texts() == [CENTS]


def test_rules_of_the_first_release_follow_their_file_too(solo):
    def as_first_release(text):
        on = (Anchor("src/pay.py", blob="0" * 40),)  # The file has been edited since.
        content = Content(text, "convention", tags=("from:AGENTS.md",), on=on)
        record = Record("add", "Ann", "2026-01-01T00:00:00Z", via="import", content=content)
        return to_line(seal(record, SecretScanner()).raw)

    solo.commit({"AGENTS.md": f"## Deprecated\n- {CENTS}\n"})
    solo.write({"../old.jsonl": "\n".join(map(as_first_release, (CENTS, LEGACY)))})
    load(solo, "../old.jsonl")
    assert [(memory.text, memory.state) for memory in solo.api.memories()] == [(CENTS, "fresh")]
    assert len(load(solo).revised) == 1
    assert solo.texts() == [f"Deprecated: {CENTS}"]


def test_a_rule_keeps_its_negation_from_front_matter_and_its_exception_from_the_next_line(solo):
    avoided = "---\ndescription: Things to avoid\nalwaysApply: true\n---\n- Mock the database in tests\n"
    solo.commit({".cursor/rules/tests.mdc": avoided, "AGENTS.md": "Indent with tabs.\nExcept in YAML files.\n"})
    load(solo)
    expected = ["Indent with tabs.\nExcept in YAML files.", "Things to avoid: Mock the database in tests"]
    assert solo.texts() == expected
    solo.edit(".cursor/rules/tests.mdc", "- Mock", "- Sleep to wait\n- Mock")
    solo.edit("AGENTS.md", "Indent", "# Style\n\nIndent")
    assert solo.texts() == expected
