"""What `git mem stats` counts, and the log that it counts from."""

import fcntl
import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

from gitmem import Repository
from gitmem.mcp.tools import Tools
from gitmem.recall import markdown
from gitmem.recall.tokens import estimate
from gitmem.store import usagelog
from gitmem.store.usage import COMPACT_AFTER_BYTES, Usage
from tests.support.hooks import fire
from tests.support.world import LEDGER, PAY, Clone

CAPTURE, CENTS = "src/pay.py::Gateway.capture", "src/pay.py::to_cents"
NOW = datetime.now(UTC)


def ago(days):
    return (NOW - timedelta(days=days)).strftime("%Y-%m-%dT%H:%M:%SZ")


def remember(repo, *rows):
    lines = (json.dumps({"text": f"Fact {n}", "created": ago(900 - n), **row}) for n, row in enumerate(rows))
    return [memory.id for memory in repo.api.add_jsonl("\n".join(lines))]


def commit(repo, days, files=None):
    repo.write(files or {})
    repo.run("sh", "-c", "git add -A && git commit -qm Change", env={"GIT_COMMITTER_DATE": ago(days)})


def log_of(repo):
    return repo.path / ".git/gitmem/usage"


def line(use, days, *ids, **fields):
    row = {"v": 1, "use": use, "at": ago(days), "count": 1, "tokens": 10, "ids": [one[:16] for one in ids], **fields}
    return f"{json.dumps(row)}\n".encode()


def test_it_counts_what_was_delivered_and_notes_only_ids(solo, monkeypatch):
    zero, whole, books, idle = remember(
        solo,
        {"text": "Zero amounts are refused", "on": [CAPTURE]},
        {"text": "Amounts pass through one class", "on": ["src/pay.py::Gateway"]},
        {"text": "Books only grow", "about": ["src/ledger.py"]},
        {"text": "Deploy on Mondays", "about": ["docs"]},
    )
    refs = solo.refs()
    solo.mem("export")
    solo.api.get(idle)
    assert (solo.api.search("nothing"), log_of(solo).exists()) == ([], False)

    context = solo.api.context("secret amounts")
    monkeypatch.chdir(solo.path)
    Tools(None).search("zero")
    Tools(None).show(books[:8])
    found = solo.json("stats")
    assert [memory["id"] for memory in found.pop("unused")] == [idle]
    assert ago(0) <= found.pop("recorded_since") < ago(-1)
    assert found == {
        "answers": {"hook": 0, "context": 1, "search": 1, "impact": 0},
        "tokens": context.tokens + estimate("Zero amounts are refused"),
        "served": 2,
        "opened": 1,
        "memory_tokens": context.tokens - estimate(markdown.TITLE + markdown.SECTIONS["symbol"]),
        "code_tokens": estimate(PAY[PAY.index("class") : PAY.index("\n\ndef to_cents")]),
        "regressions": [],
        "memories": 4,
        "stale": {},
        "requests": {"stale": 0, "lesson": 0},
        "request_tokens": 0,
        "violated": [],
        "commands_stopped": 0,
    }
    rows = [json.loads(row) for row in log_of(solo).read_text().split()]
    assert {tuple(row) for row in rows} == {("v", "use", "at", "count", "tokens", "ids")}
    assert [sorted(row["ids"]) for row in rows] == [sorted([zero[:16], whole[:16]]), [zero[:16]], [books[:16]]]
    assert solo.refs() == refs

    solo.api.impact(CAPTURE)
    solo.api.show("docs")
    after = solo.api.stats()
    assert (after.answers["impact"], after.opened, after.unused) == (1, 2, ())


def test_a_hook_counts_only_what_it_sends_and_reads_the_log_only_at_a_start(solo, monkeypatch):
    ids = remember(solo, *({"text": f"Cents {word * 9}", "on": [CENTS]} for word in "abcdefghijkl"))
    monkeypatch.setattr("gitmem.agents.respond._MAX_BYTES", 800)
    log_of(solo).write_bytes(b"x" * COMPACT_AFTER_BYTES)
    wrapped = fire(solo, "UserPromptSubmit", prompt="look at src/pay.py")
    sent = wrapped.partition("\n")[2].rpartition("</")[0]  # The tags around it are not counted.
    quoted = {one for one in ids if f"- [{one[:8]}]" in sent}
    assert 0 < len(quoted) < len(ids)
    assert log_of(solo).stat().st_size > COMPACT_AFTER_BYTES
    assert (fire(solo, "SessionStart"), log_of(solo).stat().st_size < 500) == ("", True)
    found = solo.api.stats()
    assert (found.answers["hook"], found.tokens, found.served) == (1, estimate(sent), len(quoted))
    assert {memory.id for memory in found.unused} == set(ids) - quoted


def test_a_regression_counts_once_and_a_purged_memory_is_not_listed(solo):
    solo.commit({"src/pay.py": PAY.replace("<= 0", "< 1")})
    fix = solo.add("Fractions of a cent are refused", kind="fix", on=[CAPTURE])
    solo.write({"src/pay.py": PAY})
    solo.api.check()
    solo.commit({"src/pay.py": PAY + "LIMIT = 1\n"})
    assert len(solo.api.check("HEAD^..HEAD").regressions) == 1
    found = solo.api.stats()
    assert ([memory.id for memory in found.regressions], found.unused) == ([fix], ())
    solo.api.purge(fix)
    assert fix[:8] not in repr(solo.api.stats())


def test_staleness_dates_from_the_commit_that_changed_the_evidence(solo):
    solo.commit({"src/tax.py": "def rate():\n    return 19\n", "notes.txt": "one\ntwo\n"})
    capture, cents, entry, docs, notes, refund, rate, _ = remember(
        solo,
        *({"on": [CAPTURE]}, {"on": [CENTS]}, {"on": ["src/ledger.py::post_entry"]}, {"about": ["docs"]}),
        *({"on": ["notes.txt:2"]}, {"on": ["src/pay.py::Gateway.refund"]}),
        *({"on": ["src/tax.py::rate"], "created": ago(5)}, {"on": ["src/pay.py::RETRIES"]}),
    )
    pay = PAY.replace("<= 0", "< 1")
    commit(solo, 90, {"src/pay.py": pay.replace("100", "10"), "src/tax.py": "def rate():\n    return 7\n"})
    (solo.path / "src/ledger.py").unlink()
    commit(solo, 80, {"src/pay.py": pay.replace("< 1", "< 2"), "src/books.py": f"import os\n{LEDGER}"})
    (solo.path / "docs/deploy.md").unlink()
    commit(solo, 70, {"src/pay.py": pay.replace("100", "1000"), "notes.txt": "zero\none\ntwo\n"})
    solo.git("switch", "-qc", "topic")
    commit(solo, 65, {"notes.txt": "zero\none\nthree\n"})
    solo.git("switch", "-q", "main")
    commit(solo, 60, {"src/books.py": "import os\n"})
    solo.git("merge", "-q", "--no-edit", "topic", env={"GIT_COMMITTER_DATE": ago(50)})
    solo.edit("src/pay.py", "-amount", "amount")

    steps = []
    found = Repository(solo.path, progress=lambda *step: steps.append(step)).stats()
    assert found.stale == {
        capture: ago(90),  # Changed again since.
        cents: ago(70),  # Changed, put back, and changed again.
        docs: ago(70),
        entry: ago(60),  # Moved, then deleted.
        notes: ago(50),  # Shifted, then changed by a merge.
        rate: ago(5),  # Recorded after the commit was made.
        refund: "uncommitted",
    }
    assert {("Reading history", 5, 5), ("Dating stale memories", 7, 7)} <= set(steps)


def test_a_shallow_clone_does_not_guess(world, solo):
    (memory,) = remember(solo, {"on": [CENTS]})
    commit(solo, -1, {"src/pay.py": PAY.replace("100", "10")})
    solo.git("clone", "-q", "--depth=1", solo.path.as_uri(), "../shallow")
    shallow = Clone(world.root / "shallow")
    shallow.git("fetch", "-q", "origin", "refs/memory/notes:refs/memory/notes")
    assert shallow.api.stats().stale == {memory: None}


def test_the_report(solo):
    assert solo.mem("stats").out == "No memory yet. Add one with: git mem add '...'\n"
    cents, capture, entry, odd = remember(
        solo, {"on": [CENTS]}, {"on": [CAPTURE]}, {"on": ["src/ledger.py"]}, {"text": "A\n\x1b[31mB", "about": ["src"]}
    )
    commit(solo, 12, {"src/pay.py": PAY.replace("<= 0", "< 1")})
    solo.edit("src/ledger.py", "len(book)", "0")
    stale = (
        "Stale:   2 of 4 memories (50%): 1 for 12 days, 1 by uncommitted changes\n"
        "         Go through them with: git mem review\n"
    )
    assert solo.mem("stats").out == (
        f"No use of memory has been recorded in this clone. If no agent is set up yet, run: git mem setup\n{stale}"
    )
    log_of(solo).write_bytes(line("hook", 13, cents))
    assert solo.mem("stats").out.endswith(stale)  # It is too early to call the others unused.
    lines = line("search", 30, entry), line("hook", 2, cents), line("show", 1, cents), line("regression", 1, capture)
    log_of(solo).write_bytes(b"".join(lines))
    assert solo.mem("stats", "--since", "1 week ago").out == (
        f"In this clone since 1 week ago (use is known from {ago(30)[:10]})\n"
        "Served:  1 memory in 1 answer (1 hook), about 10 tokens in all\n"
        f"         {solo.api.stats().memory_tokens} tokens of that memory describe "
        f"{estimate(PAY[PAY.index('def to_cents') :])} tokens of code (a size, not a saving)\n"
        "Opened:  1 memory\n"
        "Caught:  1 regression\n"
        f"           {capture[:8]}  Fact 1\n{stale}"
        f"Unused:  1 of 4 memories (25%) never served or opened here since {ago(30)[:10]}, oldest first\n"
        f"           {odd[:8]}  A \\x1b[31mB\n"
        "         Others may use them. Retire one that nobody needs with: git mem forget ID\n"
    )


def test_folding_and_damage_lose_no_count_and_no_first_use(solo):
    early, often, never = remember(solo, {}, {}, {})
    later = line("hook", 3, never, v=2)
    junk = b'\xff\0\n[1]\n{"v":1}\n' + b'{"a":' * 5000 + b"\n" + line("hook", 3, never, tokens="many")
    torn = line("hook", 0, never)[:-4]
    log_of(solo).write_bytes(line("search", 500, early) + later + junk + line("hook", 9, *[often] * 50) * 1_000 + torn)
    before = solo.api.stats()
    solo.api.show(often)
    assert (log_of(solo).stat().st_size < COMPACT_AFTER_BYTES // 3, later in log_of(solo).read_bytes()) == (True, True)
    after = solo.api.stats()
    assert vars(after) == {**vars(before), "opened": 1}
    assert (after.recorded_since, after.tokens, [memory.id for memory in after.unused]) == (ago(500), 10_010, [never])
    recent = solo.api.stats(since="10 days")
    assert (recent.answers, recent.served) == ({"hook": 1_000, "context": 0, "search": 0, "impact": 0}, 1)


def test_parallel_writers_lose_nothing_while_they_fold(tmp_path):
    script = (
        "import sys; from gitmem.store.usage import Usage\n"
        "for n in range(100): Usage('.').note('hook', [sys.argv[1] + str(n), *(f'{k:016}' for k in range(500))], 3)"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, name], cwd=tmp_path) for name in "abcd"]
    assert [writer.wait() for writer in writers] == [0] * 4
    uses = usagelog.read(str(tmp_path / "usage"))
    assert (uses[0].use, sum(use.times for use in uses), sum(use.tokens for use in uses)) == ("folded", 400, 1200)
    assert len({one for use in uses for one in use.ids}) == 900


def test_a_log_that_cannot_be_written_stops_nothing(solo, monkeypatch):
    (memory,) = remember(solo, {})
    log_of(solo).mkdir()
    assert ([found.id for found in solo.api.search("fact")], solo.api.stats().recorded_since) == ([memory], None)
    log_of(solo).rmdir()
    monkeypatch.setattr("gitmem.store.usage._LOCK_WAIT", 0.01)
    with log_of(solo).open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        Usage(str(log_of(solo).parent)).note("hook", [memory])
    assert log_of(solo).read_bytes() == b""
