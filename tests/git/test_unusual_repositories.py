"""Repositories whose objects, refs or work tree are not the usual ones."""

import re

import pytest

from gitmem import GitmemError
from tests.support.tools import require, slow
from tests.support.world import CENTS, GUARD, LEDGER, PAY, PROJECT, Clone

SHA256 = ["--object-format=sha256"]
CONE = ["sparse-checkout", "set", "--cone"]


class Team:
    """A remote, and clones of it that are made in one way."""

    def __init__(self, world, *, init=(), clone=(), then=(), files=None):
        self.world, self.options, self.then = world, clone, then
        self.root = Clone(world.root)
        self.root.git("init", "-q", "--bare", *init, "remote.git")
        self.remote = Clone(world.root / "remote.git")
        self.remote.git("config", "uploadpack.allowFilter", "true")
        self.seed = world.repository("seed", {**PROJECT, **(files or {})}, init)
        self.seed.git("remote", "add", "origin", self.remote.path.as_uri())
        self.seed.git("push", "-q", "-u", "origin", "main")

    def clone(self, name, *options):
        self.root.git("clone", "-q", *self.options, *options, self.remote.path.as_uri(), name)
        clone = Clone(self.world.root / name)
        clone.introduce(name)
        if self.then:
            clone.git(*self.then)
        clone.api.init()
        return clone


def verdicts(clone, ids):
    found = {memory.id: memory for memory in clone.api.memories(states=["fresh", "stale", "elsewhere"])}
    return [(found[key].state, *[f"{on.state} {on.now}" for on in found[key].on], *found[key].about) for key in ids]


def rewrite(clone, name, old, new):
    """Edit a file and keep its line endings."""
    content = (clone.path / name).read_bytes().decode()
    ending = "\r\n" if "\r\n" in content else "\n"
    assert old.replace("\n", ending) in content
    clone.write({name: content.replace(old.replace("\n", ending), new.replace("\n", ending))})


def whole_loop(alice, second):
    """Alice records and pushes. Bob, whose clone `second` makes, changes the code and purges."""
    ids = [
        alice.add("Rounds", on=[CENTS]),
        alice.add("The deployment is by hand", on=["docs/deploy.md"]),
        alice.add("Appends in place", on=["src/ledger.py:2-3"]),
        alice.add("Written for operators", about=["docs"]),
    ]
    rewrite(alice, "src/pay.py", "    def refund(self, amount):\n", f"    def refund(self, amount):\n{GUARD}")
    fix = alice.add("Negative refunds charged the card", kind="fix", on=["src/pay.py::Gateway.refund"])
    alice.commit()
    alice.git("push", "-q")

    bob = second()
    fresh = [
        ("fresh", f"fresh {CENTS}"),
        ("fresh", "fresh docs/deploy.md"),
        ("fresh", "fresh src/ledger.py:2-3"),
        ("fresh", "docs"),
    ]
    assert (verdicts(bob, ids), bob.state(fix)) == (fresh, "fresh")
    assert bob.api.check().changed == ()

    bob.git("switch", "-q", "-c", "change")
    sparse = not (bob.path / "docs").exists()
    if sparse:  # git moves only what is checked out.
        bob.git("sparse-checkout", "add", "docs", "manual")
    bob.git("mv", "docs", "manual")
    if sparse:
        bob.git("sparse-checkout", "set", "src")
        assert not (bob.path / "manual").exists()
    rewrite(bob, "src/ledger.py", "def post", "LIMIT = 9\n\n\ndef post")
    rewrite(bob, "src/pay.py", "100", "1000")
    rewrite(bob, "src/pay.py", f"    def refund(self, amount):\n{GUARD}", "    def refund(self, amount):\n")
    changed = [
        ("stale", f"changed {CENTS}"),
        ("fresh", "moved manual/deploy.md"),
        ("fresh", "fresh src/ledger.py:5-6"),
        ("fresh", "manual"),
    ]
    assert verdicts(bob, ids) == changed
    bob.git("commit", "-qam", "Change")
    assert verdicts(bob, ids) == changed
    diff = bob.api.show(ids[0]).on[0].diff.split("\n")[3:]
    assert diff == [" def to_cents(price):", "-    return round(price * 100)", "+    return round(price * 1000)"]
    check = bob.api.check()
    assert [memory.id for memory in check.regressions] == [fix]
    assert ids[0] in [memory.id for memory in check.stale]

    assert bob.api.purge(ids[2]).remotes == ("origin",)
    alice.api.sync()
    for clone in (alice, bob):
        assert len(clone.texts()) == 4
        assert clone.git("log", "--glob=refs/memory*", "--text", "--format=%H", "-SAppends").out == ""
        clone.git("fsck", "--strict")


def need_reftable(world):
    version = re.search(r"(\d+)\.(\d+)", Clone(world.root).git("version").out)
    if (int(version[1]), int(version[2])) < (2, 45):
        pytest.skip("reftable needs git 2.45 or newer; run: make test-newest-git")


KINDS = {
    "sha256": {"init": SHA256},
    "reftable": {"init": ["--ref-format=reftable"], "clone": ["--ref-format=reftable"]},
    "blobless": {"clone": ["--filter=blob:none"]},
    "treeless": {"clone": ["--filter=tree:0"]},
    "cone": {"then": [*CONE, "src"]},
    "sparse-index": {"then": [*CONE, "--sparse-index", "src"]},
}


@pytest.mark.parametrize("kind", [pytest.param(kind, marks=() if kind == "sha256" else slow) for kind in KINDS])
def test_memory_is_recorded_shared_and_checked(world, kind):
    if kind == "reftable":
        need_reftable(world)
    team = Team(world, **KINDS[kind])
    whole_loop(team.clone("alice"), lambda: team.clone("bob"))


@pytest.mark.parametrize("windows", ["alice", "bob"])
@slow
def test_memory_is_shared_and_checked_where_one_clone_has_autocrlf(world, windows):
    team = Team(world)

    def clone(name):
        made = team.clone(name, "-c", f"core.autocrlf={name == windows}")
        assert (b"\r\n" in (made.path / "src/pay.py").read_bytes()) == (name == windows)
        return made

    whole_loop(clone("alice"), lambda: clone("bob"))


def with_submodule(world):
    """A clone whose folder `lib` is a clone of the team's remote."""
    team = Team(world)
    outer = world.repository("outer", {"app.py": "import lib\n"})
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", team.remote.path.as_uri(), "lib")
    outer.commit()
    inner = Clone(outer.path / "lib")
    inner.git("config", "user.name", "Inner")
    inner.git("config", "user.email", "inner@example.com")
    return team, outer, inner


@slow
def test_memory_is_shared_and_checked_inside_a_submodule(world):
    team, outer, inner = with_submodule(world)
    inner.api.init()
    whole_loop(inner, lambda: team.clone("bob"))
    assert outer.texts() == []


@slow
def test_a_submodule_is_evidence_by_its_commit(world):
    _, outer, inner = with_submodule(world)
    ids = [outer.add("Pinned for its rounding", on=["lib"]), outer.add("Not ours to edit", about=["lib"])]
    fresh = [("fresh", "fresh lib"), ("fresh", "lib")]
    assert verdicts(outer, ids) == fresh
    outer.git("submodule", "deinit", "-q", "-f", "lib")
    assert verdicts(outer, ids) == fresh
    outer.git("submodule", "update", "-q", "--init")
    outer.git("mv", "lib", "vendor")
    assert verdicts(outer, ids)[0] == ("fresh", "moved vendor")
    outer.git("mv", "vendor", "lib")
    inner.git("-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-q", "--allow-empty", "-m", "Later")
    outer.git("add", "lib")
    assert verdicts(outer, ids) == [("stale", "changed lib"), fresh[1]]
    assert outer.api.show(ids[0]).on[0].diff is None
    assert [memory.id for memory in outer.api.check(staged=True).stale] == ids[:1]


@pytest.mark.parametrize("tie", [{"on": [f"lib/{CENTS}"]}, {"on": ["lib/src/pay.py"]}, {"about": ["lib/src"]}])
def test_a_path_inside_a_submodule_is_refused_with_the_way_out(world, tie):
    _, outer, _ = with_submodule(world)
    with pytest.raises(GitmemError, match="is inside the submodule lib") as refusal:
        outer.add("Rounds", **tie)
    assert "--on lib" in refusal.value.hint
    assert outer.api.add(f"See lib/{CENTS} and lib/src/pay.py").on == ()


LARGE = {"model.bin": b"\0weights", "huge.bin": b"\0" * 3_000_000, "prices.py": PAY}


@pytest.mark.parametrize("writer", ["smudged", "pointers"])
@slow
def test_lfs_files_have_one_verdict_whether_or_not_they_are_downloaded(world, writer):
    require("git-lfs")
    Clone(world.root).git("lfs", "install", "--skip-repo")
    team = Team(world, files={".gitattributes": "*.bin filter=lfs\nprices.py filter=lfs\n", **LARGE})
    clones = {"smudged": team.clone("smudged"), "pointers": team.clone("pointers", "-c", "lfs.fetchexclude=*")}
    assert (clones["pointers"].path / "model.bin").read_bytes().startswith(b"version ")
    ids = [clones[writer].add("It is kept out of git", on=[name]) for name in LARGE]
    ids.append(clones["smudged"].add("Rounds", on=["prices.py::to_cents"]))
    for clone in (*clones.values(), clones["smudged"]):
        clone.api.sync()
    for clone in clones.values():
        assert [verdict[0] for verdict in verdicts(clone, ids)] == ["fresh"] * 4
        clone.git("mv", "model.bin", "weights.bin")
        assert verdicts(clone, ids)[0] == ("fresh", "moved weights.bin")
        clone.git("mv", "weights.bin", "model.bin")

    clones["smudged"].commit({"model.bin": b"\0other", "huge.bin": b"\1" * 3_000_000, "prices.py": PAY[:-3] + ")\n"})
    clones["smudged"].git("push", "-q")
    clones["pointers"].git("pull", "-q")
    for clone in clones.values():
        assert [verdict[0] for verdict in verdicts(clone, ids)] == ["stale"] * 4
        assert {memory.id for memory in clone.api.check("HEAD~").stale} == set(ids)
    assert "oid sha256" not in (clones["smudged"].api.show(ids[2]).on[0].diff or "")


@slow
def test_memory_is_shared_and_checked_beside_lfs(world):
    require("git-lfs")
    Clone(world.root).git("lfs", "install", "--skip-repo")
    team = Team(world, files={".gitattributes": "*.md filter=lfs -text\n"})
    whole_loop(team.clone("alice"), lambda: team.clone("bob", "-c", "lfs.fetchexclude=*"))


class Promisor:
    """Stands between a clone and its remote, to count the connections or to leave them unanswered."""

    def __init__(self, clone):
        self.log, self.script = clone.path / ".git/connections", clone.path / ".git/upload-pack"
        clone.git("config", "remote.origin.uploadpack", f"sh '{self.script}'")
        self.answer('exec git upload-pack "$@"')

    def answer(self, command):
        self.log.write_text("")
        self.script.write_text(f"echo >>'{self.log}'\n{command}\n")

    @property
    def connections(self):
        return len(self.log.read_text())


MANY = 12
PARTIAL = pytest.mark.parametrize(
    ("init", "options"),
    [
        pytest.param((), ["--filter=blob:none"], id="blobless"),
        pytest.param(SHA256, ["--filter=tree:0"], id="treeless-sha256", marks=slow),
        pytest.param((), ["--filter=blob:none", "--sparse"], id="blobless-sparse", marks=slow),
    ],
)


def behind_a_promisor(world, init, options):
    """A partial clone that has just fetched memories on code whose old versions it never had."""
    names = [f"src/book{number}.py" for number in range(MANY)]
    team = Team(world, init=init, files={name: f"{LEDGER}\n\nNAME = {name!r}\n" for name in names})
    seed = team.seed
    seed.api.init(hooks=False)
    seed.api.add_jsonl("\n".join(f'{{"text": "Posts to {name}", "on": ["{name}::post_entry"]}}' for name in names))
    for number, name in enumerate(names):
        seed.edit(name, *(("len(book)", "None") if number % 2 else ("NAME", "TITLE")))
        seed.commit()
    seed.git("push", "-q")
    clone = team.clone("bob", *options)
    seed.api.sync()
    clone.git("fetch", "-q")
    return clone, Promisor(clone)


@PARTIAL
def test_a_partial_clone_fetches_in_batches_and_once(world, init, options):
    clone, promisor = behind_a_promisor(world, init, options)

    def read():
        memories = clone.api.memories()
        assert sorted(memory.state for memory in memories) == ["fresh"] * (MANY // 2) + ["stale"] * (MANY // 2)
        stale = clone.api.check(f"HEAD~{MANY}").stale
        assert ["-    return len(book)" in memory.on[0].diff for memory in stale] == [True] * (MANY // 2)

    read()
    first = promisor.connections
    assert 0 < first <= 5
    read()
    assert promisor.connections == first


@PARTIAL
def test_a_partial_clone_waits_once_for_a_silent_remote_and_catches_up_later(world, monkeypatch, init, options):
    clone, promisor = behind_a_promisor(world, init, options)
    promisor.answer("cat >/dev/null")
    with monkeypatch.context() as patch:
        patch.setattr("gitmem.git.partial_clone.SECONDS", 0.2)
        assert clone.texts() == []
        assert promisor.connections <= 1
        clone.add("Written meanwhile")
        assert clone.texts() == ["Written meanwhile"]
    promisor.answer('exec git upload-pack "$@"')
    clone.api.sync()
    assert len(clone.texts()) == MANY + 1
