"""Memory travels with plain `git push` and `git pull`, and only to where it was allowed."""

import shutil
import subprocess

import pytest

import gitmem
from gitmem.sync.push_flags import PushFlags, parse
from tests.support.plant import REF
from tests.support.world import Clone

FACT = "Deploys happen on Tuesdays"
OTHER = "Invoices are kept for seven years"


def published(world, remote=None):
    """The texts of the memories that a remote holds, on whatever branch."""
    name = f"reader{len(list(world.root.glob('reader*')))}"
    Clone(world.root).git("init", "-q", "--template=", name)
    reader = Clone(world.root / name)
    reader.git("fetch", "-q", (remote or world.remote).path, f"{REF}:{REF}")
    return sorted(memory.text for memory in reader.api.memories(states=("fresh", "stale", "elsewhere")))


def at_once(jobs):
    """Start every (clone, git arguments) together, and return what each printed."""
    pipe = subprocess.PIPE
    started = [subprocess.Popen(["git", *args], cwd=c.path, stdout=pipe, stderr=pipe, text=True) for c, args in jobs]
    outputs = [process.communicate(timeout=120) for process in started]
    assert [process.returncode for process in started] == [0] * len(started), outputs
    return outputs


def server_hook(remote, name, body):
    remote.write({f"hooks/{name}": f"#!/bin/sh\n{body}\n"})
    (remote.path / "hooks" / name).chmod(0o755)


def unpublished(clone):
    return {remote.name: remote.unpublished for remote in clone.api.status().remotes}


@pytest.mark.parametrize("with_code", [True, False])
def test_push_and_pull_carry_memory(alice, bob, with_code):
    if with_code:
        alice.commit({"new.txt": "new\n"})
    memory = alice.add(FACT, on=["src/pay.py::to_cents"])
    assert "Published 1 memory to origin" in alice.git("push").err
    bob.git("pull")
    assert (bob.texts(), bob.state(memory)) == ([FACT], "fresh")
    assert bob.rev("HEAD") == alice.rev("HEAD")
    assert FACT in bob.git("log", "--notes=memory").out


def test_memory_of_a_branch_waits_for_that_branch(world, alice):
    alice.git("switch", "-qc", "topic")
    alice.commit({"topic.txt": "topic\n"})
    alice.add(FACT)
    alice.git("push", "origin", "main")
    assert world.remote.rev(REF) is None
    alice.git("push", "origin", "HEAD")
    assert published(world) == [FACT]


def test_push_by_url_counts_as_a_push_to_that_remote(world, alice):
    alice.add(FACT)
    alice.git("push", world.remote.path.as_uri(), "main")
    assert published(world) == [FACT]


def test_publishing_sends_no_tag_of_its_own(world, alice):
    alice.git("config", "push.followTags", "true")
    alice.git("tag", "-a", "-m", "Mine", "mine")
    alice.add(FACT)
    alice.api.sync()
    assert world.remote.git("for-each-ref", "--format=%(refname)").out.split() == ["refs/heads/main", REF]


@pytest.mark.parametrize("command", ["pull origin main", "pull --rebase", "pull --rebase origin main", "fetch --prune"])
def test_memory_arrives_and_unpushed_memory_survives(alice, bob, command):
    alice.commit({"alice.txt": "a\n"})
    alice.add(FACT)
    alice.git("push")
    bob.commit({"bob.txt": "b\n"})
    bob.add(OTHER)
    bob.git(*command.split())
    assert bob.texts() == [FACT, OTHER]
    assert unpublished(bob) == {"origin": 1}


def test_git_works_as_before_while_the_remote_has_no_memory(world, alice):
    alice.commit({"new.txt": "new\n"})
    for command in ("pull", "fetch --prune", "push", "pull --rebase"):
        assert "gitmem" not in alice.git(*command.split()).err
    assert world.remote.rev("main") == alice.rev("HEAD")
    assert world.remote.rev(REF) is None


def test_without_a_remote_memory_stays_here_until_one_is_added(world, solo):
    assert "no remote" in solo.mem("init").out
    solo.add(FACT)
    refused = solo.mem("sync", check=False)
    assert refused.code == 1
    assert "git remote add" in refused.err
    remote = world.bare("later.git")
    solo.git("remote", "add", "origin", remote.path)
    solo.api.init()
    solo.git("push", "-u", "origin", "main")
    assert published(world, remote) == [FACT]


def test_memory_from_before_the_first_commit_goes_with_the_first_push(world):
    empty, remote = world.repository("empty", files=None), world.bare("empty.git")
    empty.git("remote", "add", "origin", remote.path)
    empty.api.init()
    empty.add(FACT)
    assert empty.texts() == [FACT]
    empty.commit({"a.txt": "a\n"})
    empty.git("push", "-u", "origin", "main")
    assert empty.texts() == published(world, remote) == [FACT]


def test_two_clones_that_add_apart_end_with_the_union(world, alice, bob):
    alice.add(FACT)
    bob.add(OTHER)
    alice.git("push")
    bob.git("push")
    alice.git("pull")
    assert alice.texts() == bob.texts() == [FACT, OTHER]
    assert world.remote.git("rev-list", "--merges", REF).out == ""


def test_clones_that_push_at_once_lose_nothing(world):
    clones = [world.clone(f"dev{n}") for n in range(5)]
    texts = [f"Team {n} owns queue {n}" for n in range(5)]
    for clone, text in zip(clones, texts, strict=True):
        clone.api.configure("timeout", 100)
        clone.add(text)
    outputs = at_once([(clone, ["push"]) for clone in clones])
    assert all("Published 1 memory" in err for _, err in outputs), outputs
    assert published(world) == texts


def test_processes_of_one_clone_may_sync_at_once(world, alice, bob):
    bob.add(OTHER)
    bob.api.sync()
    alice.add(FACT)
    at_once([(alice, ["mem", "sync"])] * 5)
    assert alice.texts() == published(world) == [FACT, OTHER]
    assert world.remote.git("rev-list", "--count", REF).out == "2\n"


def test_a_second_sync_makes_no_commit(world, alice, bob):
    alice.add(FACT)
    bob.add(OTHER)
    for clone in (alice, bob, alice):
        clone.api.sync()
    before = world.remote.refs(), alice.refs(), bob.refs()
    for clone in (alice, bob):
        assert clone.api.sync() == gitmem.Synced(remote="origin", received=0, sent=0)
    assert "gitmem" not in alice.git("push").err
    assert (world.remote.refs(), alice.refs(), bob.refs()) == before


def test_an_outdated_clone_cannot_bring_back_what_was_forgotten(world, alice, bob):
    memory = alice.add(FACT)
    alice.api.sync()
    bob.api.sync()
    alice.api.forget(memory)
    alice.git("push")
    bob.add(OTHER)
    bob.git("push")
    assert bob.state(memory) == "retired"
    assert published(world) == [OTHER]


def test_a_dry_run_publishes_nothing_however_it_is_spelled(world, alice):
    alice.git("config", "alias.try", "push -n")
    alice.git("config", "alias.shell-try", "!git push --dry-run")
    alice.commit({"new.txt": "new\n"})
    alice.add(FACT)
    before = world.remote.refs(), alice.refs()
    spellings = ("push --dry-run", "push --dry", "push -qn", "push origin main -n", "try", "shell-try", "-C . push -n")
    for command in spellings:
        alice.git(*command.split())
        assert (world.remote.refs(), alice.refs()) == before, command
    alice.git("push", "-n", "--no-dry-run")
    assert published(world) == [FACT]


@pytest.mark.parametrize(
    ("args", "flags"),
    [
        ("origin main", PushFlags()),
        ("--dr", PushFlags(dry_run=True)),
        ("-fun origin", PushFlags(dry_run=True)),
        ("--no-verify --delete", PushFlags()),
        ("-o -n", PushFlags()),
        ("-onotify", PushFlags()),
        ("-no ci.skip", PushFlags(dry_run=True)),
        ("--push-option -n", PushFlags()),
        ("origin -- -n", PushFlags()),
        ("--m", PushFlags(mirror=True)),
        ("--mirror --no-mirror", PushFlags()),
    ],
)
def test_push_options_are_read_as_git_reads_them(args, flags):
    assert parse(args.split()) == flags


def test_a_second_push_url_gets_code_only(world, alice):
    second = world.bare("second.git")
    for remote in (second, world.remote):
        alice.git("remote", "set-url", "--add", "--push", "origin", remote.path.as_uri())
    alice.commit({"new.txt": "new\n"})
    alice.add(FACT)
    alice.git("push")
    alice.add(OTHER)
    alice.api.sync()
    assert (second.rev("main"), second.rev(REF)) == (alice.rev("HEAD"), None)
    assert published(world) == [FACT, OTHER]


def test_a_fork_gets_code_only_until_it_is_opted_in(world, alice):
    fork = world.bare("fork.git")
    alice.git("remote", "add", "fork", fork.path)
    alice.add(FACT)
    for target in ("fork", fork.path):
        assert "gitmem" not in alice.git("push", target, "main").err
    assert (fork.rev("main"), fork.rev(REF), world.remote.rev(REF)) == (alice.rev("HEAD"), None, None)
    alice.api.init(remote="fork")
    alice.git("push", "fork", "main")
    assert published(world, fork) == [FACT]


def test_a_mirror_push_warns_and_passes(world, alice):
    mirror = world.bare("mirror.git")
    alice.add(FACT)
    assert "gitmem: A mirror push" in alice.git("push", "--mirror", mirror.path).err
    assert mirror.rev(REF) == alice.rev(REF)


def test_a_changed_url_needs_consent_again(world, alice):
    moved = world.bare("moved.git")
    alice.add(FACT)
    alice.git("remote", "set-url", "origin", moved.path)
    warning = alice.git("push", "origin", "main").err
    with pytest.raises(gitmem.GitmemError, match="URL of origin has changed"):
        alice.api.sync()
    assert moved.rev(REF) is None
    alice.run("sh", "-c", warning.partition("with: ")[2].splitlines()[0])
    alice.git("push", "origin", "main")
    assert published(world, moved) == [FACT]


def test_a_renamed_remote_keeps_sharing_and_its_namesake_starts_apart(world, alice, bob):
    fork = world.bare("fork.git")
    alice.git("remote", "rename", "origin", "upstream")
    alice.git("remote", "add", "origin", fork.path)
    alice.add(FACT)
    alice.git("push", "origin", "main")
    alice.git("push", "upstream", "main")
    assert fork.rev(REF) is None
    bob.add(OTHER)
    bob.api.sync()
    alice.git("pull", "upstream")
    assert alice.texts() == [FACT, OTHER]
    alice.api.init(remote="origin")
    assert unpublished(alice) == {"upstream": 0, "origin": 2}


def test_a_push_url_that_differs_from_the_fetch_url_gets_the_memory(world, alice):
    fork = world.bare("fork.git")
    alice.git("remote", "set-url", "--push", "origin", fork.path)
    alice.api.init()
    alice.add(FACT)
    alice.git("push")
    alice.git("fetch", "--prune")
    alice.add(OTHER)
    alice.git("push")
    assert published(world, fork) == [FACT, OTHER]
    assert world.remote.rev(REF) is None


@pytest.mark.parametrize(("fault", "reason"), [("refusal", "branches only"), ("outage", "down for repairs")])
def test_code_goes_ahead_when_memory_cannot(world, alice, fault, reason):
    if fault == "refusal":
        server_hook(world.remote, "update", 'case $1 in refs/heads/*) ;; *) echo "branches only"; exit 1; esac')
    else:
        alice.git("config", "remote.origin.uploadpack", "echo 'fatal: down for repairs' >&2; false")
    alice.commit({"new.txt": "new\n"})
    alice.add(FACT)
    [line] = alice.git("push", "-q").err.splitlines()
    assert reason in line
    assert "git mem sync" in line
    assert world.remote.rev("main") == alice.rev("HEAD")
    assert "Unpublished: 1 memory" in alice.mem("status").out
    with pytest.raises(gitmem.GitmemError, match=reason):
        alice.api.sync()

    server_hook(world.remote, "update", "")
    alice.git("config", "--unset", "remote.origin.uploadpack", check=False)
    alice.git("push")
    assert (unpublished(alice), published(world)) == ({"origin": 0}, [FACT])


def test_init_works_while_the_remote_is_unreachable(world):
    carol = world.clone("carol", init=False)
    shutil.rmtree(world.remote.path)
    assert "Memory was not fetched from origin" in carol.mem("init").err
    carol.add(FACT)
    assert unpublished(carol) == {"origin": 1}


def test_nothing_shows_in_status_branches_or_tags(world, alice):
    memory = alice.add(FACT, on=["src/pay.py::to_cents"])
    alice.api.sync()
    carol = world.clone("carol", init=False)

    def visible():
        return [carol.git(*command.split()).out for command in ("status --ignored", "branch -a", "tag", "stash list")]

    before = visible()
    carol.api.init()
    carol.git("fetch")
    assert [found.id for found in carol.api.search("deploys")] == [carol.api.get(memory).id]
    assert FACT in carol.api.context("deploys").text
    assert carol.api.status().counts["fresh"] == len(carol.api.log()) == 1
    assert visible() == before


def test_eight_worktrees_that_push_at_once_all_publish(world, alice):
    """Together they wait for the remote longer than one hook may."""
    alice.git("config", "gitmem.timeout", "3")
    server_hook(world.remote, "update", f'[ "$1" != {REF} ] || sleep 0.5')
    texts, pushes = [f"Worker {n} drains queue {n}" for n in range(8)], []
    for number, text in enumerate(texts):
        alice.git("worktree", "add", "-q", "-b", f"topic{number}", world.root / f"tree{number}")
        worktree = Clone(world.root / f"tree{number}")
        worktree.commit({f"queue{number}.txt": f"{number}\n"})
        worktree.add(text, on=[f"queue{number}.txt"])
        pushes.append((worktree, ["push", "-q", "origin", "HEAD"]))
    assert [err for _, err in at_once(pushes)] == ["gitmem: Published 1 memory to origin\n"] * len(texts)
    assert published(world) == texts


def test_sixteen_first_writers_all_survive(solo):
    texts = [f"Worker {n:02} drains queue {n:02}" for n in range(16)]
    outputs = at_once([(solo, ["mem", "add", text]) for text in texts])
    assert solo.texts() == texts
    ids = {memory.text: memory.id for memory in solo.api.memories()}
    assert all(ids[text][:7] in out for text, (out, _) in zip(texts, outputs, strict=True))
    solo.git("fsck", "--strict")


@pytest.mark.parametrize("restorer", ["author", "reader"])
@pytest.mark.parametrize("damage", [("-d", REF), (REF, f"{REF}^")], ids=["deleted", "rewound"])
def test_the_next_push_restores_what_the_remote_lost(world, alice, bob, damage, restorer):
    alice.add(FACT)
    alice.api.sync()
    # Its branch never reaches the remote, so it is sent again only because the remote once had it.
    alice.git("switch", "-qc", "topic")
    alice.commit({"topic.txt": "topic\n"})
    alice.add(OTHER)
    alice.api.sync()
    alice.git("switch", "-q", "main")
    bob.git("pull")
    world.remote.git("update-ref", *damage)
    if restorer == "author":
        alice.git("fetch", "--prune")
    (alice if restorer == "author" else bob).git("push")
    assert published(world) == [FACT, OTHER]


def test_memory_commits_carry_the_identity_of_whoever_pushes(world, alice, bob):
    check = """git log --format='%ae %ce' "$3" --not --all | grep -vx "$PUSHER $PUSHER" && exit 1; exit 0"""
    server_hook(world.remote, "update", check)
    alice.add(FACT)
    alice.git("push", env={"PUSHER": "alice@example.com"})
    bob.add(OTHER)
    assert "not published" in bob.git("push", env={"PUSHER": "alice@example.com"}).err
    # Bob also restores Alice's record, in a commit of his own.
    world.remote.git("update-ref", "-d", REF)
    bob.git("push", env={"PUSHER": "bob@example.com"})
    assert world.remote.git("log", "--format=%cn <%ce>", REF).out == "Bob <bob@example.com>\n"
    assert published(world) == [FACT, OTHER]
