"""Our hooks are guests: they keep the ones that were there, never stop git, and speak only when it matters."""

import fcntl
import os
import shutil
import site
import sys
import venv
from pathlib import Path

import pytest

from tests.support.plant import REF
from tests.support.world import CENTS, Clone

FACT = "Prices are rounded, not truncated"

RECORDERS = {
    "shell": '#!/bin/sh\n{ basename "$0"; echo "$@"; cat; } > .git/seen\nexit "${VERDICT:-0}"\n',
    "no-shebang": '{ basename "$0"; echo "$@"; cat; } > .git/seen\nexit "${VERDICT:-0}"\n',
    "python": """#!/usr/bin/env python3
import os, sys
with open(".git/seen", "w") as seen:
    seen.write(f"{os.path.basename(sys.argv[0])}\\n{' '.join(sys.argv[1:])}\\n{sys.stdin.read()}")
sys.exit(int(os.environ.get("VERDICT", 0)))
""",
}


def executable(clone, name, content):
    clone.write({name: content})
    (clone.path / name).chmod(0o755)


def seen(clone):
    return (clone.path / ".git/seen").read_text()


def setup_of(clone):
    """The config and every hook, with modes and link targets."""
    paths = [clone.path / ".git/config", *(clone.path / ".git").glob("hooks*"), *clone.path.glob(".git/hooks*/**/*")]
    return {p: (p.lstat().st_mode, p.readlink() if p.is_symlink() else p.is_dir() or p.read_bytes()) for p in paths}


def hook_states(clone):
    return {hook.name: hook.state for hook in clone.api.status().hooks}


def bare_path(world):
    """An environment like a GUI client's, whose PATH has git and the basic tools but not gitmem."""
    folder = world.root / "bare-path"
    folder.mkdir()
    for tool in ("git", "sh", "cat", "dirname"):
        (folder / tool).symlink_to(shutil.which(tool))
    return {"PATH": str(folder)}


def interpreter(folder):
    """A real virtual environment that sees the packages of this one."""
    venv.create(folder, symlinks=True)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "outer.pth").write_text(
        "".join(f"import site; site.addsitedir({p!a})\n" for p in site.getsitepackages())
    )
    return folder / "bin/python"


@pytest.mark.parametrize("language", RECORDERS)
def test_an_existing_pre_push_keeps_its_name_arguments_input_and_verdict(world, carol, language):
    executable(carol, ".git/hooks/pre-push", RECORDERS[language])
    carol.api.init()
    old, new = carol.rev("HEAD"), carol.commit({"new.txt": "new\n"})
    carol.add(FACT)
    assert carol.git("push", env={"VERDICT": "3"}, check=False).code != 0
    assert (world.remote.rev("main"), world.remote.rev(REF)) == (old, None)
    carol.git("push")
    assert (
        seen(carol) == f"pre-push\norigin {world.remote.path.as_uri()}\nrefs/heads/main {new} refs/heads/main {old}\n"
    )
    assert (world.remote.rev("main"), bool(world.remote.rev(REF))) == (new, True)


def test_existing_post_hooks_still_run(carol):
    for name in ("post-commit", "post-merge", "post-rewrite"):
        executable(carol, f".git/hooks/{name}", RECORDERS["shell"])
    carol.api.init()
    carol.git("switch", "-qc", "topic")
    old = carol.commit({"new.txt": "new\n"})
    assert seen(carol) == "post-commit\n\n"
    carol.git("commit", "--amend", "-m", "Reworded")
    assert seen(carol) == f"post-rewrite\namend\n{old} {carol.rev('HEAD')}\n"
    carol.git("switch", "-q", "main")
    carol.git("merge", "topic")
    assert seen(carol) == "post-merge\n0\n"


def test_a_linked_hook_and_its_helper_still_run(carol):
    executable(carol, "scripts/guard", '#!/bin/sh\n. "$(dirname "$0")/helper.sh"\n')
    carol.write({".git/hooks/helper.sh": "echo helped > .git/seen\n"})
    (carol.path / ".git/hooks/pre-push").symlink_to("../../scripts/guard")
    carol.api.init()
    carol.git("push")
    assert seen(carol) == "helped\n"
    assert "gitmem" not in (carol.path / "scripts/guard").read_text()


def test_a_disabled_hook_stays_disabled(carol):
    carol.write({".git/hooks/pre-push": "#!/bin/sh\nexit 1\n"})
    carol.api.init()
    carol.add(FACT)
    assert "Published 1 memory" in carol.git("push").err


def test_a_hooks_folder_that_links_into_the_work_tree_is_left_alone(carol):
    executable(carol, "githooks/pre-push", RECORDERS["shell"])
    carol.commit()
    shutil.rmtree(carol.path / ".git/hooks")
    (carol.path / ".git/hooks").symlink_to("../githooks")
    carol.api.init()
    assert carol.git("status", "--porcelain").out == ""


@pytest.mark.parametrize("start", ["samples", "own hooks", "no folder", "hooks path"])
def test_init_twice_then_uninstall_restores_every_byte(carol, start):
    if start == "own hooks":
        executable(carol, ".git/hooks/pre-push", b"#!/bin/sh\n# caf\xe9\n")
        carol.write({".git/hooks/post-merge": "disabled\n", ".git/hooks/helper.sh": "true\n"})
        (carol.path / ".git/hooks/post-commit").symlink_to("../../nowhere")
    elif start == "no folder":
        shutil.rmtree(carol.path / ".git/hooks")
    elif start == "hooks path":  # Newer gits get hooks in config here.
        carol.git("config", "core.hooksPath", "githooks")
    before = setup_of(carol)
    assert carol.api.init().changes
    installed = setup_of(carol)
    assert carol.api.init().changes == ()
    assert setup_of(carol) == installed
    carol.add(FACT)
    carol.api.uninstall()
    if start == "no folder":  # An empty folder does nothing, and git's templates usually make one.
        (carol.path / ".git/hooks").rmdir()
    assert setup_of(carol) == before
    assert carol.texts() == [FACT]
    assert carol.api.uninstall().changes == ()


def test_no_hooks_installs_none_and_uninstall_still_restores_config(carol):
    before = setup_of(carol)
    assert carol.api.init(hooks=False).hooks == ()
    assert [path.name for path, state in setup_of(carol).items() if state != before.get(path)] == ["config"]
    carol.api.uninstall()
    assert setup_of(carol) == before


def test_lines_that_another_tool_appended_outlive_init_and_uninstall(alice):
    with (alice.path / ".git/hooks/post-commit").open("a") as hook:
        hook.write("echo appended >> .git/seen\n")
    alice.api.init()
    alice.commit()
    alice.api.uninstall()
    alice.commit()
    assert seen(alice) == "appended\nappended\n"


def test_status_names_an_overwritten_hook_and_init_mends_it(world, alice):
    executable(alice, ".git/hooks/pre-push", RECORDERS["shell"])
    (alice.path / ".git/hooks/post-merge").unlink()
    (alice.path / ".git/hooks/post-rewrite").chmod(0o644)
    assert list(hook_states(alice).values()) == ["replaced", "missing", "missing", "installed"]
    said = alice.mem("status").out
    assert all(words in said for words in ("pre-push", "post-merge", "git mem init"))
    alice.api.init()
    assert set(hook_states(alice).values()) == {"installed"}
    alice.add(FACT)
    alice.git("push")
    assert seen(alice).startswith("pre-push\n")
    assert world.remote.rev(REF)


def push_and_pull(world, clone, env=None):
    """Push a commit and pull another, check that both arrive, and return what git printed."""
    clone.commit({"mine.txt": "mine\n"})
    pushed = clone.git("push", "-q", env=env)
    assert world.remote.rev("main") == clone.rev("HEAD")
    other = world.clone("other", init=False)
    theirs = other.commit({"theirs.txt": "theirs\n"})
    other.git("push")
    pulled = clone.git("pull", "-q", "origin", "main", env=env)
    assert clone.rev("HEAD") == theirs
    return pushed.err + pulled.err


def test_a_client_with_a_short_path_still_publishes(world, alice):
    alice.add(FACT)
    assert push_and_pull(world, alice, bare_path(world)) == "gitmem: Published 1 memory to origin\n"


@pytest.mark.parametrize("removed", ["environment", "package"])
def test_git_carries_on_once_gitmem_is_gone(world, carol, removed):
    folder = world.root / "env"
    carol.run(interpreter(folder), "-m", "gitmem", "init")
    if removed == "environment":
        shutil.rmtree(folder)
    else:
        next(folder.rglob("outer.pth")).unlink()
    carol.add(FACT)
    said = push_and_pull(world, carol, bare_path(world))
    assert world.remote.rev(REF) is None
    assert all("No module named gitmem" in line for line in said.splitlines()), said


def test_a_reinstalled_gitmem_is_found_on_the_path(world, carol):
    carol.run(interpreter(world.root / "env"), "-m", "gitmem", "init")
    shutil.rmtree(world.root / "env")
    carol.add(FACT)
    assert "Published 1 memory" in carol.git("push").err


@pytest.mark.parametrize("damage", ["cache", "tree", "folder", "settings"])
def test_git_carries_on_when_the_store_is_damaged(world, alice, damage):
    alice.add(FACT)
    state = alice.path / ".git/gitmem"
    if damage == "cache":
        for path in (state / "cache").iterdir():
            path.write_bytes(b"not a database" * 1000)
    elif damage == "tree":
        tree = alice.rev(f"{REF}:objects")
        (alice.path / ".git/objects" / tree[:2] / tree[2:]).unlink()
        shutil.rmtree(state)
    elif damage == "folder":
        shutil.rmtree(state)
        state.write_text("not a folder")
    else:
        alice.write({".gitmem.toml": "timeout = ["})
    lines = push_and_pull(world, alice).splitlines()
    assert 1 <= len(lines) <= 3
    assert all(line.startswith("gitmem: ") for line in lines)
    assert bool(world.remote.rev(REF)) == (damage == "cache")


def test_git_carries_on_while_the_lock_is_held(world, alice):
    alice.commit({"new.txt": "new\n"})
    alice.add(FACT)
    with (alice.path / ".git/gitmem/lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        [line] = alice.git("push", "-q").err.splitlines()
    assert "Another gitmem process" in line
    assert (world.remote.rev("main"), world.remote.rev(REF)) == (alice.rev("HEAD"), None)


@pytest.mark.parametrize("stage", ["fetch", "push"])
def test_git_carries_on_when_the_remote_hangs(world, alice, stage):
    alice.mem("config", "timeout", "1")
    # Longer than the harness waits for any command.
    if stage == "fetch":
        alice.git("config", "remote.origin.uploadpack", "sleep 150; :")
    else:
        executable(world.remote, "hooks/update", f'#!/bin/sh\n[ "$1" != {REF} ] || sleep 150\n')
    alice.commit({"new.txt": "new\n"})
    alice.add(FACT)
    [line] = alice.git("push", "-q").err.splitlines()
    assert "no answer within 1 s" in line
    assert (world.remote.rev("main"), world.remote.rev(REF)) == (alice.rev("HEAD"), None)


def test_spaces_quotes_and_accents_in_every_path(world, bob):
    python = interpreter(world.root / "Zoë's $outils 工具")
    clone = world.clone("mon dépôt 仓库", init=False)
    executable(clone, ".git/hooks/pre-push", RECORDERS["shell"])
    clone.run(python, "-m", "gitmem", "init")
    hook = (clone.path / ".git/hooks/pre-push").read_bytes()
    assert "outils 工具".encode() in hook
    assert os.fsencode(Path(sys.executable).parent) not in hook
    env = {**bare_path(world), "LC_ALL": "C"}
    (world.root / "bare-path/basename").symlink_to(shutil.which("basename"))
    memory = clone.add(FACT, on=[CENTS])
    assert "Published 1 memory" in clone.git("push", env=env).err
    assert seen(clone).startswith("pre-push\n")
    change_anchor(bob)
    bob.git("push")
    assert_reported(clone.git("pull", env=env), memory)


def change_anchor(clone):
    clone.edit("src/pay.py", "round(price * 100)", "int(price * 100)")
    clone.commit()


def assert_reported(result, memory):
    lines = result.err[result.err.index("gitmem: ") :].splitlines()
    assert lines[0] == "gitmem: 1 memory went stale:"
    assert all(part in lines[1] for part in (memory[:7], CENTS, FACT))
    assert lines[2].endswith("git mem review")
    assert result.err.count("gitmem: ") == 2


@pytest.fixture(params=["main worktree", "linked worktree"])
def checkout(request, world, alice):
    """Where Alice works, on a branch that follows origin/main."""
    if request.param == "main worktree":
        return alice
    alice.git("worktree", "add", "-q", "--track", "-b", "side", world.root / "linked", "origin/main")
    return Clone(world.root / "linked")


@pytest.mark.parametrize("command", ["merge origin/main", "pull", "pull --rebase origin main", "rebase origin/main"])
def test_an_update_names_what_it_made_stale_and_only_that(world, alice, checkout, command):
    memory = alice.add(FACT, on=[CENTS])
    alice.add("Refunds are negative amounts", on=["src/pay.py::Gateway.refund"])
    checkout.commit({"mine.txt": "mine\n"})
    other = world.clone("other", init=False)

    def update():
        other.git("push")
        if not command.startswith("pull"):
            checkout.git("fetch")
        return checkout.git(*command.split())

    change_anchor(other)
    assert_reported(update(), memory)
    other.edit("src/pay.py", "RETRIES = 3", "RETRIES = 4")
    other.commit()
    assert "gitmem" not in update().err


@pytest.mark.parametrize("verb", ["merge", "rebase"])
def test_a_conflicted_update_reports_when_it_is_concluded(world, alice, checkout, verb):
    memory = alice.add(FACT, on=[CENTS])
    other = world.clone("other", init=False)
    other.write({"both.txt": "theirs\n"})
    change_anchor(other)
    other.git("push")
    checkout.commit({"both.txt": "mine\n"})
    checkout.git("fetch")
    assert checkout.git(verb, "origin/main", check=False).code == 1
    checkout.write({"both.txt": "both\n"})
    checkout.git("add", "both.txt")
    assert_reported(checkout.git(verb, "--continue", env={"GIT_EDITOR": "true"}), memory)


@pytest.mark.parametrize("options", [[], ["--squash"]], ids=["fast-forward", "squash"])
def test_a_merge_without_a_merge_commit_reports_too(alice, options):
    memory = alice.add(FACT, on=[CENTS])
    alice.git("switch", "-qc", "topic")
    change_anchor(alice)
    alice.git("switch", "-q", "main")
    assert_reported(alice.git("merge", *options, "topic"), memory)


def test_a_rebase_that_drops_its_last_commit_reports_what_came_in(world, alice):
    memory = alice.add(FACT, on=[CENTS])
    other = world.clone("other", init=False)
    other.commit({"same.txt": "same\n", "more.txt": "more\n"})
    change_anchor(other)
    other.git("push")
    alice.commit({"mine.txt": "mine\n"})
    alice.commit({"same.txt": "same\n"})
    assert_reported(alice.git("pull", "--rebase"), memory)


def test_ordinary_commits_are_silent_even_where_a_manager_calls_us_after_each(alice):
    alice.add(FACT, on=[CENTS])
    alice.edit("src/pay.py", "round(", "int(")
    assert alice.git("commit", "-qam", "Truncate").err == ""
    assert alice.git("commit", "-q", "--amend", "-m", "Truncate prices").err == ""
    assert alice.mem("hook", "post-commit").err == ""


def test_a_folder_is_reported_when_a_merge_takes_its_last_file(alice):
    alice.commit({"old/deep/one.txt": "one", "old/deep/two.txt": "two"})
    memory = alice.add("Only kept for the old importer", about=["old"])
    reports = []
    for name in ("one", "two"):
        alice.git("switch", "-qc", name)
        alice.git("rm", "-q", f"old/deep/{name}.txt")
        alice.commit()
        alice.git("switch", "-q", "main")
        reports.append(alice.git("merge", name).err)
    assert [memory[:8] in report for report in reports] == [False, True]


def test_a_long_report_is_cut_short_and_can_be_turned_off(alice):
    for n in range(8):
        alice.add(f"Rounding rule {n}", on=[CENTS])
    alice.git("switch", "-qc", "topic")
    change_anchor(alice)
    alice.git("switch", "-q", "main")
    lines = alice.git("merge", "topic").err.splitlines()
    assert (len(lines), lines[0], lines[-2]) == (8, "gitmem: 8 memories went stale:", "  and 3 more")
    alice.git("reset", "--hard", "HEAD^")
    alice.api.configure("report", False)
    assert alice.git("merge", "topic").err == ""
