"""Input past a limit is refused by name, in a process that may not use more than 512 MB.

`make limits` adds the costlier cases, and prints the CPU time of each command.
"""

import hashlib
import json
import os
import resource
import subprocess
import sys
import zlib

import pytest

from gitmem import GitmemError, InvalidInputError
from gitmem.util import limits
from tests.support.plant import REF, record_path
from tests.support.world import Result

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces RLIMIT_AS")

MB = 1000**2
CAP = 512 * MB
HUGE = 600 * MB
LINE = json.dumps({"text": "Amounts are in cents"})
ONE_LINE = ("cat", "/dev/zero")
ALL = bool(os.environ.get("ALL_LIMITS"))


def costly(*values):
    return pytest.param(*values, marks=pytest.mark.skipif(not ALL, reason="Run by: make limits"))


def capped(clone, *args, source=("true",), cap=CAP):
    """Run `git mem`, with the output of `source` as its stdin."""
    with subprocess.Popen(source, stdout=subprocess.PIPE) as feeder:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(
            ["git", "mem", *args],
            cwd=clone.path,
            stdin=feeder.stdout,
            capture_output=True,
            text=True,
            timeout=120,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (cap, cap)),
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        feeder.kill()
    print(f"\n{sum(after[:2]) - sum(before[:2]):.2f} s: {' '.join(args)[:40]}: {done.stderr[:100]!r}")
    assert "Traceback" not in done.stderr, done.stderr
    return Result(done.returncode, done.stdout, done.stderr)


def refused(clone, limit, *args, **options):
    before = clone.refs()
    result = capped(clone, *args, **options)
    assert (result.code, result.out, clone.refs()) == (1, "", before), result.err
    assert limit in result.err


def sparse(clone, name, size=HUGE):
    with open(clone.path / name, "ab") as file:
        file.truncate(size)


@pytest.mark.parametrize(
    ("command", "source", "limit"),
    [
        ("add -", ("yes",), "262,144 bytes for a note"),
        ("revise ID -", ("yes",), "262,144 bytes for a note"),
        ("add --jsonl -", ("yes", LINE), "200,000 lines for a batch"),
        costly("add --jsonl -", ("yes", LINE + " " * 5000), "64 MiB for a batch"),
        costly("add --jsonl -", ONE_LINE, "32 MiB a line for a batch"),
        ("import -", ("yes", LINE), "2,000,000 lines for an import"),
        costly("import -", ("yes", LINE + " " * 5000), "128 MiB for a piped import"),
        costly("import -", ("sh", "-c", """printf '{"'; exec cat /dev/zero"""), "32 MiB a line for an import"),
        ("import -", ("yes", "word " * 100), "4 MiB for a text file"),
        ("add --session -", ("yes", "User: no"), "64 MiB for a piped transcript"),
        costly("add --session /dev/zero", ("true",), "64 MiB for a piped transcript"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_endless_input(solo, command, source, limit):
    refused(solo, limit, *command.replace("ID", solo.add("Amounts are in cents")).split(), source=source)


def test_an_agents_hook_gives_up_on_endless_input_without_failing(solo):
    result = capped(solo, "hook", "claude", source=("yes",))
    assert (result.code, result.out) == (0, "")
    assert "32 MiB for an agent's event" in result.err


@pytest.mark.parametrize(
    ("name", "size", "command", "limit"),
    [
        ("a.jsonl", HUGE, "add --jsonl a.jsonl", "64 MiB for a batch"),
        ("a.jsonl", 60 * MB, "add --jsonl a.jsonl", "32 MiB a line for a batch"),
        ("a.jsonl", HUGE, "import a.jsonl", "256 MiB for an import"),
        ("a.jsonl", 200 * MB, "import a.jsonl", "32 MiB a line for an import"),
        ("a.jsonl", 1100 * MB, "add --session a.jsonl", "1 GB for a transcript"),
        (".gitmem.toml", HUGE, "context", "1 MiB for settings"),
        ("AGENTS.md", HUGE, "export --format agents --write", "4 MiB for a text file"),
        (".mcp.json", HUGE, "setup claude", "16 MiB for an agent's settings"),
    ],
)
def test_a_huge_file(solo, name, size, command, limit):
    sparse(solo, name, size)
    before = solo.refs()
    result = capped(solo, *command.split())
    assert (result.code, solo.refs()) == (1, before)
    assert limit in result.err


@pytest.mark.skipif(not ALL, reason="Run by: make limits")
def test_a_file_that_passes_its_limit_on_the_last_line(solo):
    solo.write({"a.jsonl": (LINE.ljust(133) + "\n").encode() * 2_000_001})
    refused(solo, "2,000,000 lines for an import", "import", "a.jsonl")


def test_a_huge_rule_file_is_skipped_and_the_others_are_imported(solo):
    solo.commit({"CLAUDE.md": "- Keep amounts in cents\n"})
    sparse(solo, "AGENTS.md")
    assert "AGENTS.md:1: skipped: it is over the limit of 4 MiB" in capped(solo, "import").out
    assert solo.texts() == ["Keep amounts in cents"]


@pytest.mark.parametrize(
    ("fields", "limit"),
    [
        ({"on": [f"src/pay.py:{n}" for n in range(1, 200_001)]}, "anchors; the limit is 64"),
        ({"tags": [f"t{n}" for n in range(200_000)]}, "tags; the limit is 32"),
        ({"text": "word " * 6 * MB, "kind": "note"}, "bytes; the limit is 262,144"),
        ({"on": ["a/" * 10 * MB]}, "characters; the limit is 4,096"),
    ],
    ids=["anchors", "tags", "note", "path"],
)
def test_too_much_on_one_memory(solo, fields, limit):
    refused(solo, limit, "add", "--jsonl", _saved(solo, {"text": "Amounts are in cents", **fields}))


def _saved(clone, row):
    clone.write({"row.jsonl": json.dumps(row)})
    return "row.jsonl"


def test_input_at_a_limit_is_read_whole(tmp_path):
    limit, path = limits.Limit("a test", 2, 2), tmp_path / "input"
    data = (b"a" * (1024**2 - 1) + b"\n") * 2
    path.write_bytes(data)
    assert limit.read_path(path, "It") == data
    for more, message in ((data + b"a", "2 MiB"), (b"\n" + data[1:], "2 lines")):
        path.write_bytes(more)
        with pytest.raises(InvalidInputError, match=message):
            limit.read_path(path, "It")


def test_the_limit_of_a_pipe_does_not_bind_a_file(tmp_path):
    limit, path = limits.Limit("a test", 2, piped=limits.Limit("a piped test", 1)), tmp_path / "input"
    path.write_bytes(bytes(2 * 1024**2))
    with open(path, "rb") as file:
        assert limit.read(file, "It", file.read(10)) == path.read_bytes()
    feeder = subprocess.Popen(["cat", path], stdout=subprocess.PIPE)
    with feeder, pytest.raises(InvalidInputError, match="1 MiB for a piped test"):
        limit.read(feeder.stdout, "It")


@pytest.mark.parametrize("command", ["add --jsonl", costly("import")])
def test_input_within_the_limits_that_does_not_fit_in_memory(solo, command):
    """The line is 9 MB, and takes over twenty times as much once it is parsed."""
    solo.write({"a.jsonl": '{"text": "Fine", "more": [' + "[]," * 3 * MB + "[]]}"})
    refused(solo, "Ran out of memory, and nothing was stored\nhint: Free", *command.split(), "a.jsonl", cap=150 * MB)


@pytest.mark.parametrize(
    ("private", "failure"), [(False, MemoryError()), (True, ImportError("a.so: failed to map segment"))]
)
@pytest.mark.parametrize(
    ("step", "stored"),
    [("git.objects.Objects.flush", False), ("cache.ingest.Ingest._add", True)],
    ids=["write", "index"],
)
def test_running_out_of_memory_says_whether_the_batch_was_stored(solo, monkeypatch, step, stored, private, failure):
    def exhaust(*_, **__):
        raise failure

    with monkeypatch.context() as patch:
        patch.setattr(f"gitmem.{step}", exhaust)
        with pytest.raises(GitmemError, match="after storing" if stored else "nothing was stored"):
            solo.api.add_jsonl(LINE, private=private)
    assert solo.texts() == (["Amounts are in cents"] if stored else [])


def _huge_blob(clone):
    """A loose object of zeros, written here because git takes several times as long."""
    header, block = b"blob %d\0" % HUGE, bytes(MB)
    digest, packer = hashlib.sha1(header), zlib.compressobj(1)
    packed = packer.compress(header)
    for _ in range(HUGE // MB):
        digest.update(block)
        packed += packer.compress(block)
    oid = digest.hexdigest()
    clone.write({f".git/objects/{oid[:2]}/{oid[2:]}": packed + packer.flush()})
    return oid


def test_a_huge_fetched_record_is_skipped_unread(alice):
    fetched = "refs/memory-remotes/origin/notes"
    alice.add("Amounts are in cents")
    alice.git("update-ref", fetched, REF)
    script = f"commit {fetched}\ncommitter A <a@example.com> 0 +0000\ndata 0\nfrom {fetched}^0\n"
    alice.git("fast-import", "--quiet", stdin=f"{script}M 100644 {_huge_blob(alice)} {record_path(b'')}\n")
    result = capped(alice, "list")
    assert "Amounts are in cents" in result.out
    assert "600,000,000 bytes; the limit is 1,048,576" in result.err


def test_a_huge_source_file_is_compared_by_its_blob_id(solo):
    sparse(solo, "src/big.py")
    added = capped(solo, "add", "It is generated", "--on", "src/big.py", "--json")
    assert json.loads(added.out)["state"] == "fresh", added.err
    os.truncate(solo.path / "src/big.py", HUGE - 1)
    assert [memory["state"] for memory in json.loads(capped(solo, "list", "--json").out)] == ["stale"]


def test_a_large_file_has_the_id_that_git_gives_it(solo):
    solo.write({"big.txt": "line\n" * MB})
    found = solo.in_workspace(lambda workspace: workspace.checkout.files.read("big.txt"))
    assert (found.id, found.data) == (solo.git("hash-object", "big.txt").out.strip(), None)
