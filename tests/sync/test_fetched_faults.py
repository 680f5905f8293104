"""A store that cannot be written, and faults that arrive by a real fetch."""

import contextlib
import shutil
import subprocess
import tracemalloc

import msgpack
import pytest

import gitmem
from tests.support.plant import REF, altered, plant, raw_records, record_path
from tests.support.tools import slow
from tests.support.world import CENTS

TRACKING = "refs/memory-remotes/origin/notes"


@pytest.fixture
def remote(world, alice):
    """The remote, holding one sound record."""
    alice.add("Known", on=[CENTS])
    alice.api.sync()
    return world.remote


def read_only(clone, folder, *args):
    """Run gitmem with the folder mounted read-only, in a mount namespace that ends with the command."""
    script = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && ! touch "$0/probe" 2>/dev/null && exec "$@"'
    within = ("unshare", "--map-root-user", "--mount", "sh", "-c", script, folder)
    if shutil.which("unshare") and not clone.run(*within, "true", check=False).code:
        return clone.run(*within, "git", "mem", *args, check=False)
    clone.run("chmod", "-R", "a-w", folder)
    try:
        with contextlib.suppress(PermissionError):
            (clone.path / folder / "probe").touch()
            pytest.skip("this user ignores file modes, and may not make a mount namespace")
        return clone.mem(*args, check=False)
    finally:
        clone.run("chmod", "-R", "u+w", folder)


@pytest.mark.parametrize("folder", [".git/gitmem/cache", ".git"])
@slow
def test_a_read_only_store_gives_the_same_answers_with_what_was_just_fetched(alice, bob, remote, folder):
    bob.add("Mine")
    bob.git("fetch", "-q")
    bob.edit("src/pay.py", "100", "10")
    commands = [("list", "--json"), ("show", alice.api.memories()[0].id, "--json"), ("context", "known")]
    answers = [read_only(bob, folder, *command) for command in commands]
    assert answers == [bob.mem(*command) for command in commands]
    assert "Known" in answers[0].out
    written = read_only(bob, folder, "add", "Later")
    assert (written.code, "Later" in bob.texts()) == ((1, False) if folder == ".git" else (0, True))
    assert ("Reading still works" in written.err) == (folder == ".git")


def fetched(clone):
    """Fetch with git alone, and return the texts that can be read and the warnings."""
    clone.git("fetch", "-q")
    warnings = []
    return sorted(memory.text for memory in gitmem.Repository(clone.path, warn=warnings.append).memories()), warnings


def assert_sharing_goes_on(alice, bob):
    bob.add("Later")
    bob.api.sync()
    alice.api.sync()
    assert "Later" in alice.texts()


def put(remote, *raws):
    plant(remote, {record_path(raw): raw for raw in raws})


def test_bad_records_are_skipped_and_not_copied(alice, bob, remote):
    outside = ["../home/.gitconfig", str(remote.path / "config"), "src/../../x", ".git/config"]
    bad = [
        b"",
        b"\xc1 not msgpack",
        b"\x91" * 100_000,
        *(altered(remote, content={"text": "Outside", "on": [{"path": path}]}) for path in outside),
        *(altered(remote, content={"text": "Outside", "about": [{"path": path}]}) for path in outside),
    ]
    misnamed = {record_path(b"another name"): altered(remote, content={"text": "Misnamed"})}
    put(remote, *bad)
    plant(remote, misnamed)
    texts, (warning,) = fetched(bob)
    assert texts == ["Known"]
    assert warning.startswith(f"Skipped {len(bad) + 1} records that cannot be read")
    assert fetched(bob) == (["Known"], [])
    assert_sharing_goes_on(alice, bob)


@slow
def test_an_oversized_record_is_not_read(bob, remote):
    size = 20_000_000
    put(remote, b"\0" * size)
    bob.git("fetch", "-q")
    tracemalloc.start()
    try:
        texts, (warning,) = fetched(bob)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (texts, "Skipped 1 record" in warning, peak < size / 2) == (["Known"], True, True)


@slow
def test_a_revision_whose_parent_never_arrives_harms_nothing(alice, bob, remote):
    (raw,) = raw_records(remote).values()
    dangling = {"type": "revise", "memory": "a" * 64, "parents": ["b" * 64], "content": {"text": "Dangling"}}
    put(remote, msgpack.packb(dict(sorted({**msgpack.unpackb(raw), **dangling}.items()))))
    assert "Known" in fetched(bob)[0]
    assert bob.api.log()
    assert bob.api.status().counts["fresh"]
    assert_sharing_goes_on(alice, bob)


@pytest.mark.parametrize("kind", ["blob", "tree"])
def test_an_object_lost_after_the_fetch_costs_only_its_own_record(alice, bob, remote, kind):
    raw = altered(remote, content={"text": "Lost"})
    put(remote, raw)
    bob.git("fetch", "-q")
    oid = bob.rev(f"{TRACKING}:{record_path(raw) if kind == 'blob' else record_path(raw).rpartition('/')[0]}")
    file = bob.path / ".git/objects" / oid[:2] / oid[2:]
    file.rename(bob.path / ".git/aside")
    warnings = []
    assert [memory.text for memory in gitmem.Repository(bob.path, warn=warnings.append).memories()] == ["Known"]
    assert "missing" in warnings[0]
    (bob.path / ".git/aside").rename(file)
    assert bob.texts() == ["Known", "Lost"]


def store(repo, kind, data):
    command = ["git", "hash-object", "-w", "--literally", "--stdin", "-t", kind]
    return subprocess.run(command, cwd=repo.path, input=data, capture_output=True, check=True).stdout.decode().strip()


def graft(remote, entries):
    """Commit these (mode, id, path) entries on the memory ref."""
    script = f"commit {REF}\ncommitter A <a@example.com> 0 +0000\ndata 0\nfrom {REF}^0\n"
    remote.git("fast-import", "--quiet", stdin=script + "".join(f"M {' '.join(entry)}\n" for entry in entries))


@slow
def test_entries_of_the_wrong_kind_or_depth_are_passed_over(alice, bob, remote):
    blob, tree = store(remote, "blob", b"../../config"), remote.rev("main^{tree}")
    (known,) = raw_records(remote)
    free = [digit for digit in "0123456789abcdef" if digit != known[8]]
    graft(
        remote,
        [
            ("120000", blob, record_path(b"link")),
            ("040000", tree, record_path(b"folder")),
            ("160000", "1" * 40, record_path(b"submodule")),
            ("100644", blob, "objects/" + "deep/" * 1000 + "file"),
            ("100644", blob, "objects/x"),
            ("100644", blob, "erased"),
            ("100644", blob, f"objects/{free[0]}/{free[0]}/short"),
        ],
    )
    texts, (warning,) = fetched(bob)
    assert (texts, "Skipped 3 records" in warning) == (["Known"], True)
    assert_sharing_goes_on(alice, bob)


def test_a_tree_that_repeats_one_folder_is_read_no_wider_than_the_layout(alice, bob, remote):
    """Four small objects spell out a hundred million paths."""
    oid, mode = store(remote, "blob", b""), b"100644"
    for _ in range(3):
        oid = store(remote, "tree", b"".join(b"%s n%03d\0%s" % (mode, n, bytes.fromhex(oid)) for n in range(500)))
        mode = b"40000"
    oid = store(remote, "tree", b"40000 n\0" + bytes.fromhex(oid))
    rows = remote.git("ls-tree", f"{REF}:objects").out + f"040000 tree {remote.rev(f'{oid}:n')}\tz\n"
    top = remote.git("mktree", stdin=f"040000 tree {remote.git('mktree', stdin=rows).out.strip()}\tobjects\n").out
    identity = ("-c", "user.name=A", "-c", "user.email=a@example.com")
    remote.git("update-ref", REF, remote.git(*identity, "commit-tree", "-m", "Wide", top.strip()).out.strip())
    assert fetched(bob) == (["Known"], [])


@pytest.mark.parametrize("path", ["link", "folder/secret.py"])
@slow
def test_no_symbolic_link_is_followed_out_of_the_work_tree(world, alice, bob, remote, path):
    secret = "def to_cents(price):\n    return 'outside'\n"
    world.repository("outside", {"secret.py": secret})
    (bob.path / "link").symlink_to("../outside/secret.py")
    (bob.path / "folder").symlink_to("../outside")
    old = remote.rev("main:src/pay.py")
    anchors = [{"blob": old, "path": path}, {"blob": old, "lines": [1, 2], "path": path}]
    put(remote, altered(remote, content={"on": anchors, "text": "Linked"}))
    bob.git("rm", "-q", "src/pay.py")
    assert fetched(bob) == (["Known", "Linked"], [])
    shown = bob.api.show(next(memory.id for memory in bob.api.memories() if memory.text == "Linked"))
    assert (shown.state, "'outside'" in repr(shown)) == ("stale", False)


def test_a_newer_record_is_mentioned_once_and_restored_to_a_remote_that_lost_it(alice, bob, remote):
    newer = [altered(remote, v=2, content=5), altered(remote, type="vote")]
    put(remote, *newer)
    assert fetched(bob) == (["Known"], ["2 records from a newer gitmem: kept and passed on, but not read"])
    assert fetched(bob) == (["Known"], [])
    remote.git("update-ref", "-d", REF)
    bob.git("push", "-q")
    assert set(newer) < set(raw_records(remote).values())


def replace_entry(remote, path, mode, oid):
    """Commit a tree on the memory ref in which one entry is just as given, however malformed."""

    def edited(tree, names):
        rows = [row.split() for row in remote.git("ls-tree", tree).out.splitlines()] if tree else []
        entries = {name: (old_mode.lstrip("0"), old) for old_mode, _, old, name in rows}
        name, *rest = names
        entries[name] = ("40000", edited(entries.get(name, (0, None))[1], rest)) if rest else (mode, oid)
        raw = (f"{kind} {name}\0".encode() + bytes.fromhex(one) for name, (kind, one) in sorted(entries.items()))
        return store(remote, "tree", b"".join(raw))

    who = "A <a@example.com> 0 +0000"
    header = f"tree {edited(REF, path.split('/'))}\nparent {remote.rev(REF)}\nauthor {who}\ncommitter {who}"
    (remote.path / REF).write_text(store(remote, "commit", f"{header}\n\nMalformed\n".encode()) + "\n")


def reach_as_a_host(clone, remote):
    """Have a clone reach the remote only through git's protocol."""
    clone.git("config", "protocol.ext.allow", "always")
    clone.git("remote", "set-url", "origin", f"ext::env GIT_PROTOCOL=version=2 git %s {remote.path}")
    clone.api.init()


@pytest.mark.parametrize("damage", ["garbage", "missing", "blob", "garbage on a host"])
def test_sync_reads_around_a_malformed_tree_and_repairs_the_remote(alice, bob, carol, remote, damage):
    if damage.endswith("host"):
        remote.git("config", "uploadpack.allowFilter", "true")
        reach_as_a_host(bob, remote)
    before = set(raw_records(remote))
    alice.add("Unfetched")
    alice.api.sync()
    (unfetched,) = set(raw_records(remote)) - before
    beside = min({unfetched[:12] + digit for digit in "012"} - {path[:13] for path in (*before, unfetched)})
    oid = {"garbage": store(remote, "tree", b"not a tree"), "missing": "1" * 40, "blob": store(remote, "blob", b"x")}
    replace_entry(remote, beside, "40000", oid[damage.split()[0]])
    bob.add("Later")
    warnings = []
    synced = gitmem.Repository(bob.path, warn=warnings.append).sync()
    assert (synced.sent, "Read the 2 sound records" in warnings[0]) == (1, True)
    carol.api.init()
    assert bob.texts() == carol.texts() == ["Known", "Later", "Unfetched"]
    bob.git("fsck")


def test_a_tree_with_a_padded_mode_is_read(bob, remote):
    replace_entry(remote, "objects", "040000", remote.rev(f"{REF}:objects"))
    assert fetched(bob) == (["Known"], [])


@slow
@pytest.mark.parametrize("filters", [False, True])
def test_damage_that_the_host_cannot_send_around_is_left_alone_with_a_warning(bob, remote, filters):
    remote.git("config", "uploadpack.allowFilter", str(filters))
    replace_entry(remote, "objects/x", "40000", "1" * 40 if filters else store(remote, "tree", b"not a tree"))
    damaged = remote.rev(REF)
    reach_as_a_host(bob, remote)
    bob.add("Later")
    assert "Nothing was exchanged" in bob.mem("sync").err
    bob.commit()
    bob.git("push", "-q")
    assert (remote.rev("main"), remote.rev(REF), bob.texts()) == (bob.rev("HEAD"), damaged, ["Later"])
