"""`doctor` finds each fault, and its fix works."""

import contextlib
import shutil
import sqlite3

import pytest

from gitmem.sync.config_hooks import ConfigHooks
from tests.support.plant import plant, raw_records


def tamper_with_cache(clone):
    (path,) = (clone.path / ".git/gitmem/cache").glob("index-*.sqlite")
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        db.execute("DELETE FROM locations")


FAULTS = {
    "replaced by another tool": lambda clone: clone.write({".git/hooks/pre-push": "#!/bin/sh\n"}),
    "is not installed": lambda clone: (clone.path / ".git/hooks/post-merge").unlink(),
    "lost its fetch refspec": lambda clone: clone.git("config", "--unset", "remote.origin.fetch", "memory"),
    "overwrites memory": lambda clone: clone.git(
        "config", "--add", "remote.origin.fetch", "+refs/memory/*:refs/memory/*"
    ),
    "from pushing your branch": lambda clone: clone.git("config", "remote.origin.push", "refs/memory/notes"),
    "symbolic ref": lambda clone: clone.git("symbolic-ref", "refs/notes/memory", "refs/memory/notes"),
    "A killed process left": lambda clone: clone.write({".git/refs/memory-remotes/origin/notes.lock": ""}),
    "differs from the records": tamper_with_cache,
}


@pytest.mark.parametrize("problem", FAULTS)
def test_a_fault_is_named_and_mended(alice, problem):
    alice.add("Known", about=["src"])
    assert alice.api.doctor() == []
    FAULTS[problem](alice)
    (finding,) = alice.api.doctor()
    assert (problem in finding.problem, finding.fix, finding.fixed) == (True, "git mem doctor --fix", False)
    assert [found.fixed for found in alice.api.doctor(fix=True)] == [True]
    assert (alice.api.doctor(), len(alice.api.context(paths=["src"]).memories)) == ([], 1)


def test_it_does_not_start_sharing_by_itself(world):
    clone = world.clone("plain", init=False)
    result = clone.mem("doctor", "--fix", check=False)
    assert (result.code, result.out) == (1, "refspecs: Memory is not shared from this clone\n  fix: git mem init\n")
    clone.mem("init")
    assert clone.mem("doctor").out == "Nothing is wrong\n"


def test_a_record_that_does_not_match_its_hash_is_named(solo):
    solo.add("Known")
    ((path, raw),) = raw_records(solo).items()
    plant(solo, {path: raw.replace(b"Known", b"Other")})
    (finding,) = solo.api.doctor(fix=True)
    assert ("does not match its id" in finding.problem, finding.fixed) == (True, False)


def test_a_store_that_cannot_be_opened_is_a_finding_whose_fix_works(alice):
    alice.add("Known")
    alice.api.sync()
    alice.add("Unpublished")
    alice.write({".git/refs/memory/notes": "1" * 40 + "\n"})
    (finding,) = alice.api.doctor()
    alice.run("sh", "-c", finding.fix.rpartition(": ")[2])
    assert alice.texts() == ["Known", "Unpublished"]


def test_a_damaged_ref_is_given_up_only_for_a_backup(solo):
    solo.add("Unpublished")
    tip, tree = solo.rev("refs/memory/notes"), solo.rev("refs/memory/notes^{tree}")
    (solo.path / ".git/objects" / tree[:2] / tree[2:]).unlink()
    shutil.rmtree(solo.path / ".git/gitmem/cache")
    backup = (solo.path / ".git/gitmem/backup.sqlite").rename(solo.path / ".git/aside")
    (finding,) = solo.api.doctor(fix=True)
    assert (finding.fixed, "Keep this clone" in finding.fix, solo.rev("refs/memory/notes")) == (False, True, tip)
    backup.replace(solo.path / ".git/gitmem/backup.sqlite")
    assert solo.api.doctor(fix=True)[0].fixed
    assert solo.texts() == ["Unpublished"]


def test_memory_that_is_left_in_the_refs_of_the_code_is_taken_in_before_they_are_deleted(world, alice, solo):
    alice.git("remote", "add", "vault", world.bare("vault.git").path)
    alice.mem("init", "--remote", "vault")
    alice.add("Known")
    left = solo.add("Left behind")
    alice.git("fetch", "-q", solo.path, "refs/memory/notes:refs/memory/notes")
    for _ in range(2):
        (finding,) = alice.api.doctor()
        alice.run("sh", "-c", finding.fix, check=False)
    assert alice.api.doctor() == []
    assert ("Known" in alice.texts(), alice.api.get(left).text) == (True, "Left behind")


def test_agent_settings_that_were_damaged_are_named(alice):
    alice.mem("setup", "claude")
    assert alice.json("doctor") == []
    (alice.path / ".mcp.json").unlink()
    (finding,) = alice.json("doctor", check=False)
    assert (finding["area"], ".mcp.json" in finding["problem"]) == ("agents", True)
    alice.run(*finding["fix"].split())
    assert alice.json("doctor") == []


@pytest.mark.parametrize("section", ["hook.gitmem-pre-push", "hook.pre-push"])
def test_a_hook_that_config_turns_off_is_reported(carol, section, monkeypatch):
    monkeypatch.setattr(ConfigHooks, "are_supported", True)  # As from git 2.54 on.
    carol.git("config", "core.hooksPath", ".husky")
    carol.api.init()
    carol.git("config", f"{section}.enabled", "false")
    [finding] = carol.api.doctor(fix=True)
    assert (finding.problem, finding.fixed) == ("The pre-push hook is turned off in git config", False)
    carol.run("sh", "-c", finding.fix)
    assert carol.api.doctor() == []
