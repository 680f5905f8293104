"""`git mem import`: rule files, decision records, memory stores, our own export, and the commit log."""

import json
import re

import click
import msgpack
import pytest

from gitmem import InvalidInputError
from gitmem.cli.render.transfer import import_lines
from gitmem.model import sealing
from gitmem.model.credentials import SecretScanner
from gitmem.model.records import Content, Record
from gitmem.transfer import exporting
from gitmem.transfer.importers import decisions, rules
from tests.support.documents import DECISION, RULES, load
from tests.support.world import CAPTURE


def told(clone, mcp_client):
    return sorted(
        memory.text for memory in clone.backend.context_for(mcp_client, "", paths=["src"], budget=None).memories
    )


def exported(clone):
    return clone.backend.export_records(unpublished=False)


def test_a_rule_file_becomes_rules_that_stand_alone(solo):
    solo.commit({"CLAUDE.md": RULES})
    refs = solo.refs()
    planned = solo.json("import", "--dry-run")["added"]
    assert solo.refs() == refs
    added = load(solo).added
    beware = RULES[RULES.index("Beware") : RULES.index("\n\n| Command")]
    assert [one["text"] for one in planned] == [one.text for one in added]
    assert [(one.line, one.kind, one.tags[0], one.text, one.on + one.about) for one in added] == [
        (6, "convention", "style", "Always use **type hints** in\npublic code", ()),
        (8, "convention", "style", "`Gateway.capture` refuses zero amounts\n- refunds do not", (CAPTURE,)),
        (13, "convention", "never", "Never: Push straight to the main branch", ()),
        (14, "convention", "never", "Never: Log the number of a card", ()),
        (17, "convention", "testing", "Testing: Run the suite with:\n\n```sh\npytest tests/unit/test_gone.py\n```", ()),
        (23, "gotcha", "testing", f"Testing: {beware}", ("src/ledger.py",)),
        (29, "fact", "testing", "Testing: `make lint`: Checks the style", ()),
    ]
    assert {memory.via for memory in solo.api.memories()} == {"import"}
    assert told(solo, "claude-code") == []
    for data in (RULES.replace("\n", "\r\n").encode("utf-8-sig"), RULES.encode("utf-16")):
        solo.write({"CLAUDE.md": data})
        assert (load(solo).known, len(solo.texts())) == (7, 7)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-\xa0Keep amounts in cents\n-\xa0Name tests well\n", ["Keep amounts in cents", "Name tests well"]),
        ("## Avoid\n### Tests\n- Mock the whole database\n", ["Avoid: Tests: Mock the whole database"]),
        ("Before a release:\n- Wipe the staging data first\n", ["Before a release: Wipe the staging data first"]),
        ("<rules>\n**Money**\n- Keep amounts in cents\n</rules>\n", ["Money: Keep amounts in cents"]),
        ("# Shop\n## Stack\n- Python\n- Postgres 16\n", ["Stack:\n- Python\n- Postgres 16"]),
        (
            "It is slow. Never do the following.\n- Run it in a loop\n",
            ["It is slow.", "Never do the following: Run it in a loop"],
        ),
        ("---\ndescription: When releasing\n---\nWipe the staging data\n", ["When releasing: Wipe the staging data"]),
        ("| Don't | Do |\n|-|-|\n| Use floats | Use cents |\n", ["Don't: Use floats; Do: Use cents"]),
    ],
)
def test_a_rule_keeps_its_subject_condition_and_negation(text, expected):
    assert [rule.draft.text for rule in rules.read("AGENTS.md", text)] == expected


@pytest.mark.parametrize(
    ("name", "front", "scope"),
    [
        (".cursor/rules/a.mdc", "description: a: b\nglobs: *.py, src/*.{c,h}\nalwaysApply: false", "*.py src/*.{c,h}"),
        (".cursor/rules/a.mdc", "globs: *.py\nalwaysApply: true", ""),
        (".cursor/rules/a.mdc", "globs:\nalwaysApply: false", ""),
        ("web/.cursor/rules/a.mdc", "globs: ['*.ts', \"lib/**\"]", "web/**/*.ts web/lib/**"),
        (".github/instructions/a.instructions.md", 'applyTo: "src/**,docs/**"', "src/** docs/**"),
        (".github/instructions/a.instructions.md", "applyTo: '**'", ""),
        (".claude/rules/a.md", 'paths:\n  - "src/**" # Code\n  - docs/*.md', "src/** docs/*.md"),
        (".windsurf/rules/a.md", "trigger: glob\nglobs: src/**", "src/**"),
        ("src/api/AGENTS.md", "name: x", "src/api"),
        (".claude/CLAUDE.md", "name: x", ""),
    ],
)
def test_globs_and_folders_become_the_scope(name, front, scope):
    (rule,) = rules.read(name, f"---\n{front}\n---\nKeep amounts in cents\n")
    assert (rule.draft.text, rule.scope) == ("Keep amounts in cents", tuple(scope.split()))


def test_what_is_found_where_it_reaches_and_what_stays_private(solo, tmp_path):
    memory = f"../home/.claude/projects/{re.sub(r'[^A-Za-z0-9]', '-', str(solo.path))}/memory"
    solo.add("Already a memory")
    for client in ("agents", "cursor"):
        solo.backend.write_rules(client, remove=False, budget=None)
    solo.write(
        {
            "src/AGENTS.md": "Shared by two folders\n",
            "docs/GEMINI.md": "Shared by two folders\n\n@more.md\n",
            "docs/more.md": "An imported file\n",
            ".cursor/rules/py.mdc": "---\nglobs: *.py,*.rs\n---\nOnly for Python\n",
            ".cursor/rules/rs.mdc": "---\nglobs: *.rs\n---\nOnly for Rust\n",
            ".gitignore": ".cursorrules\n",
            ".cursorrules": "An ignored file.\nIts second line.\n",
            "CLAUDE.local.md": "My own sandbox\n",
            f"{memory}/MEMORY.md": "- [Terse](terse.md) - how to answer\n",
            f"{memory}/terse.md": "---\ntype: feedback\n---\nAnswer in few words\n",
            "../outside.md": "Not for a clone to name\n",
        }
    )
    (solo.path / "GEMINI.md").symlink_to(tmp_path / "outside.md")
    report = load(solo)
    assert {one.text: one.about for one in report.added if not one.private} == {
        "Shared by two folders": ("docs", "src"),
        "An imported file": (),
        "Only for Python": ("*.py",),
    }
    private = {"An ignored file.", "Its second line.", "My own sandbox", "Answer in few words"}
    assert {memory.text for memory in solo.api.memories() if memory.private} == private
    assert [one.reason for one in report.skipped] == ["no file matches *.rs"]
    assert report.known == 0


def test_lines_that_cite_what_is_gone_are_reported_and_not_stored(solo):
    solo.commit({"src/old.py": "def legacy_charge():\n    return requests_retry()\n", "lib/a.py": "", "out/a.js": ""})
    solo.commit({"STATUS.md": "", "lib/b.py": "class OldLedger: ...\n", "go.mod": "go 1.24.1\n"})
    solo.git("rm", "-rq", "src/old.py", "lib", "out", "STATUS.md")
    gone = {
        "Charge through `legacy_charge()` only": "legacy_charge",
        "The entry point is src/old.py": "src/old.py",
        "Helpers live in `lib/`": "lib/",
        "`Gateway.void` cancels a charge": "Gateway.void",
        "Rounding is in `src/pay.py::to_pence`": "src/pay.py::to_pence",
        "Settings are in `src/settings.py`": "src/settings.py",
        "Call `settle_all` in `src/ledger.py`": "settle_all",
        "Keep STATUS.md up to date": "STATUS.md",
        "The OldLedger does the sums": "OldLedger",
        "`pay.py` - has `Gateway` and `Refund`": "Refund",
        "The service is written in Go 1.21": "Go 1.21",
    }
    sound = [
        "Run `python src/old.py --all` daily",
        "See https://example.com/src/old.py for more",
        "Use `requests.get` and `useMemo()` with Node.js, not `requests_retry()`",
        "Name modules by their job, e.g. `src/refunds.py`",
        "Create `src/plugin.py` to extend it",
        "Each lives in `src/<name>.py` or `src/foo.py`",
        "`src/old.py` was removed, so do not look for it",
        "Ask for the state, never with a `legacy_charge()` helper",
        "There is no `lib/` folder",
        "It needs Go 1.24 and GitHub, and has had slices since Go 1.21",
        "The bundle is `out/a.js`",
        "Set `DATABASE_URL` and send `application/json` to `/api/v1`",
        "`pay.to_cents` and `pay.py` round and/or truncate",
    ]
    solo.commit({"AGENTS.md": "".join(f"- {line}\n" for line in [*gone, *sound]), ".gitignore": "out/\n"})
    report = load(solo)
    assert [(one.file, one.line, one.name) for one in report.gone] == [
        ("AGENTS.md", line, name) for line, name in enumerate(gone.values(), 1)
    ]
    assert solo.texts() == sorted(sound)
    assert "AGENTS.md:2: src/old.py no longer exists" in map(click.unstyle, import_lines(report))


def test_dead_lines_in_a_tree_and_none_in_a_list_of_things_to_avoid(solo):
    solo.commit({"src/old/a.py": "def legacy_charge(): ...\n"})
    solo.git("rm", "-rq", "src/old")
    tree = "shop/\n├─ src/\n│  ├─ pay.py  # Charges\n│  └─ old/\n└─ build/"
    types = "## Types in `pay.py`\n- `Refund` - money that goes back\n"
    solo.commit({"AGENTS.md": f"```\n{tree}\n```\n{types}## Avoid\n- Charging through `legacy_charge()` again\n"})
    assert [(one.line, one.name) for one in load(solo).gone] == [(5, "src/old"), (9, "Refund")]
    assert solo.texts() == ["Avoid: Charging through `legacy_charge()` again"]


def test_the_other_common_files_are_found_and_test_data_is_not(solo):
    found = ".clinerules/a.md .junie/guidelines.md .kiro/steering/a.md .roo/rules/a.md .serena/memories/a.md"
    found = [*found.split(), "CONTRIBUTING.md", "CONVENTIONS.md", "tests/AGENTS.md"]
    passed_over = ["tests/data/repo/AGENTS.md", "src/__fixtures__/CLAUDE.md", "test/resources/x/.clinerules"]
    solo.write({name: f"Always keep {number} spare.\n" for number, name in enumerate(found + passed_over)})
    solo.write({"CONTRIBUTING.md": "Thanks for helping!\n\nPlease fork the project.\n\nAlways add a test.\n"})
    assert sorted(one.file for one in load(solo).added) == found


def test_a_client_is_not_told_what_was_written_for_another(solo):
    solo.commit({"GEMINI.md": "- Always sign as the Gemini assistant\n- Keep amounts in cents\n"})
    load(solo)
    assert told(solo, "claude-code") == ["Keep amounts in cents"]
    block = solo.mem("export", "--format", "claude").out
    assert ("in cents" in block, "Gemini" in block) == (True, False)
    solo.commit({"CLAUDE.md": "- Keep commits small\n", "CONVENTIONS.md": "- Name tests well\n"})
    load(solo)
    assert told(solo, "claude-code") == told(solo, "gemini-cli-mcp-client") == ["Name tests well"]
    assert len(told(solo, "some script")) == 4


def test_a_refused_rule_does_not_stop_the_others(solo):
    solo.write({"AGENTS.md": f"- {'word ' * 900}\n- The password is hunter2\n- Keep amounts in cents\n"})
    for dry_run in (True, False):
        report = load(solo, dry_run=dry_run)
        assert [(one.line, one.reason[:12]) for one in report.skipped] == [(1, "The text has"), (2, "This holds a")]
    assert solo.texts() == ["Keep amounts in cents"]


def test_importing_again_writes_nothing(alice, world):
    text = "- `to_cents` rounds to even\n- This gets forgotten\n- This gets purged\n- This gets revised\n"
    alice.commit({"AGENTS.md": text})
    stale, forgotten, purged, revised = (one.id for one in load(alice).added)
    alice.edit("src/pay.py", "round(", "int(")
    alice.api.forget(forgotten)
    alice.api.revise(revised, "Other words")
    backup = exported(alice)
    alice.api.purge(purged)
    alice.git("push", "-q", "--no-verify")
    alice.api.sync()
    for clone in (alice, world.clone("bob")):
        clone.write({"../backup.jsonl": "\n".join(backup)})
        refs = clone.refs()
        assert (load(clone).added, load(clone, "../backup.jsonl").records) == ([], 0)
        assert clone.refs() == refs
    assert alice.state(stale) == "stale"


@pytest.mark.parametrize(
    ("status", "lapsed"),
    [
        ("Accepted\n\nSupersedes [1. Replaced calls](0001.md)", None),
        ("Superseded by [3](0003.md)", "the decision is superseded"),
        ("**Rejected**", "the decision is rejected"),
        ("Proposed", "the decision is proposed"),
    ],
)
def test_a_decision_record_is_one_decision(status, lapsed):
    madr = f"---\nstatus: {status.splitlines()[0]}\n---\n" + DECISION.replace("## Status\n\n{}\n", "")
    for text in (DECISION.format(status), madr.replace("## Decision", "## Decision Outcome")):
        (rule,) = decisions.read("docs/adr/0002-queue.md", text)
        assert rule.draft.text == "Use a queue: We send every capture through a queue."
        assert (rule.draft.kind, rule.draft.why, rule.lapsed) == ("decision", "Direct calls lost payments.", lapsed)


def test_a_decision_lasts_until_it_is_superseded(solo):
    rst = "Cache prices\n============\n\nStatus\n------\n\nAccepted\n\nDecision\n--------\n\nWe keep them an hour.\n"
    solo.write({"docs/adr/0002-queue.md": DECISION.format("Accepted"), "docs/adr/README.md": "All our records\n"})
    solo.write({"docs/decisions/cache.rst": rst})
    queue, cache = load(solo).added
    assert cache.text == "Cache prices: We keep them an hour."
    solo.api.confirm(queue.id)
    solo.edit("docs/adr/0002-queue.md", "Accepted", "Superseded")
    solo.edit("docs/decisions/cache.rst", "Accepted", "Accepted\n\nSuperseded by the next")
    assert solo.state(cache.id) == "retired"
    assert load(solo).skipped[0].reason.endswith(f"git mem forget {queue.id[:8]}")


def test_other_tools_stores(solo):
    mem0 = {"results": [{"id": "1", "memory": "Likes http://a//b", "created_at": "2025-03-01T10:00:00-08:00"}]}
    langmem = [
        {"namespace": ["m"], "key": "a", "value": {"content": "Deploys on Fridays"}},
        {"namespace": ["m"], "key": "b", "value": {"kind": "Memory", "content": {"content": "Reviews by noon"}}},
    ]
    solo.write(
        {
            "../mem0.json": f"```json\n// Saved by hand\n{json.dumps(mem0, indent=1)}\n```",
            "../langmem.json": json.dumps(langmem).encode("utf-16"),
            "memory.jsonl": '{"type":"entity","name":"API","entityType":"x","observations":["Is versioned"]}\n'
            '{"type":"relation","from":"API","to":"Ledger","relationType":"writes_to"}\n{"type":"ent',
            "../outbox": '{"text": "Rounds", "on": ["src/pay.py::to_cents"]}\n{"text": "Lost", "on": ["no.py"]}\n'
            '{"text": "Rounds", "on": ["src/ledger.py"]}\n',
            "../cut.json": json.dumps(mem0, indent=1)[:-9],
        }
    )
    names = ("../mem0.json", "../langmem.json", "memory.jsonl", "../outbox")
    report = load(solo, *names)
    assert sorted((memory.private, memory.text) for memory in solo.api.memories()) == [
        *((False, text) for text in ("API writes to Ledger", "API: Is versioned", "Rounds", "Rounds")),
        *((True, text) for text in ("Deploys on Fridays", "Likes http://a//b", "Reviews by noon")),
    ]
    assert solo.api.memories()[0].created == "2025-03-01T18:00:00Z"
    assert [(one.file.rpartition("/")[2], one.line) for one in report.skipped] == [("outbox", 2), ("memory.jsonl", 3)]
    assert load(solo, *names).known == 7
    with pytest.raises(InvalidInputError, match=r"cut\.json, line \d: not valid JSON"):
        load(solo, "../cut.json")


def test_an_export_arrives_byte_for_byte_and_bad_records_do_not(solo, world):
    solo.api.revise(solo.add("Zero is refused", on=["src/pay.py::Gateway.capture"]), "Zéro is refused")
    newer = msgpack.packb({"v": 2, "type": "add", "memory": "a" * 64, "parents": [], "sig": b"\xff"})
    good = [*exported(solo), exporting.to_line(newer)]
    private = Record("add", "Ann", "2026-01-01T00:00:00Z", content=Content("Mine"), private=True)
    erase = Record("erase", "Ann", "2026-01-01T00:00:00Z", memory="b" * 64)
    bad = [
        good[0].replace("refused", "allowed"),
        *(exporting.to_line(sealing.seal(r, SecretScanner()).raw) for r in (private, erase)),
    ]
    other = world.repository("other")
    other.write({"../all.jsonl": "\n".join(bad + good)})
    report = load(other, "../all.jsonl")
    assert [one.reason[:18] for one in report.skipped] == [
        "its content does n",
        "it is a private re",
        "it purges bbbbbbbb",
    ]
    assert exported(other) == sorted(good)


def test_history_proposes_reverts_and_explained_fixes_that_still_hold(solo):
    def change(path, old, new, message):
        solo.edit(path, old, new)
        solo.git("commit", "-qam", message)

    reason = "Banks reject a charge of less than one cent."
    change("src/pay.py", "amount <= 0", "amount < 1", f"Fix tiny charges\n\n{reason}\n\nSigned-off-by: A <a@b.c>")
    change("src/pay.py", "RETRIES = 3", "RETRIES = 4", "Fix retries")
    change("src/pay.py", "round(", "int(", "Fix rounding\n\nHalf a cent was rounded up and overcharged people.")
    change("src/pay.py", "int(", "round(", "Round again")
    change("src/ledger.py", "append", "add", "Keep entries in a set")
    undo = f'Revert "Keep entries in a set"\n\nThis reverts commit {solo.rev("HEAD")}.\n\nOrder matters.'
    change("src/ledger.py", "add", "append", undo)
    assert len(load(solo, history=True, dry_run=True).proposals) == 2
    assert solo.api.proposals() == []
    load(solo, history=True)
    assert [(p.kind, p.text, p.why, p.on + p.about) for p in solo.api.proposals()] == [
        ("attempt", "Tried and reverted: Keep entries in a set", "Order matters.", ("src/ledger.py",)),
        ("fix", "Fix tiny charges", reason, (CAPTURE,)),
    ]


def test_short_sentences_under_a_heading_are_rules_of_their_own():
    found = rules.read("CLAUDE.md", "# Rules\n\n- Use cents.\n- Never round.\n")
    assert [rule.draft.text for rule in found] == ["Use cents.", "Never round."]


def test_keys_of_the_team_file_that_do_nothing_are_reported(solo):
    solo.write({".gitmem.toml": 'default_branch = "dev"\nbudget = 900\n[gitmem]\ntimeout = 3\n[credentials]\n'})
    assert [finding.problem for finding in solo.api.doctor() if finding.area == "settings"] == [
        "The unknown key 'default_branch' in .gitmem.toml is ignored: did you mean default-branch?",
        "The table 'gitmem' in .gitmem.toml is ignored: settings go at the top of the file",
    ]
