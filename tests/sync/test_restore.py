"""What another program takes out of the memory ref is restored, and the user is told. What was purged is not."""

import shutil

import pytest

import gitmem
from tests.soak import traces
from tests.support.plant import REF, plant, raw_records
from tests.support.world import CENTS

SECRET, PUBLISHED, UNPUBLISHED = map(traces.word, range(3))
DELETE_ALL = "git for-each-ref --format='delete %(refname)' 'refs/memory*/**' refs/notes | git update-ref --stdin"
FILTER_BRANCH = "FILTER_BRANCH_SQUELCH_WARNING=1 git filter-branch"
DAMAGE = {
    "forced fetch": "git fetch origin '+refs/memory/*:refs/memory/*'",
    "mirror fetch": "git fetch --prune --update-head-ok origin '+refs/*:refs/*'",
    "deleted": DELETE_ALL,
    "filter-branch": f"{FILTER_BRANCH} --index-filter 'git rm -rq --cached --ignore-unmatch objects' -- --all",
}


def leave_no_other_trace(clone):
    clone.git("reflog", "expire", "--expire=now", "--all")
    clone.git("gc", "-q", "--prune=now")
    shutil.rmtree(clone.path / ".git/gitmem/cache")


def read(clone):
    """Return the texts that a clone serves, and its warnings."""
    warnings = []
    texts = sorted(memory.text for memory in gitmem.Repository(clone.path, warn=warnings.append).memories())
    return texts, "\n".join(warnings)


def replace_text(repo):
    """Do to the memory ref what `git filter-repo --replace-text` does."""
    records = raw_records(repo)
    plant(repo, {path: raw.replace(SECRET.encode(), b"***REMOVED***") for path, raw in records.items()})


@pytest.mark.parametrize("damage", DAMAGE)
def test_unpublished_memory_is_restored_and_an_unpublished_purge_holds(world, alice, damage):
    secret, _ = alice.add(SECRET), alice.add(PUBLISHED)
    alice.api.sync()
    away = world.remote.path.rename(world.root / "away")
    alice.api.purge(secret)
    away.rename(world.remote.path)
    alice.add(UNPUBLISHED, on=[CENTS])
    alice.run("sh", "-c", DAMAGE[damage])
    leave_no_other_trace(alice)

    texts, warnings = read(alice)
    assert (texts, warnings.startswith("Restored")) == ([PUBLISHED, UNPUBLISHED], True)
    assert read(alice) == (texts, "")
    assert UNPUBLISHED in alice.git("log", "--notes=memory").out
    alice.api.sync()
    assert traces.in_history(alice) == traces.in_history(world.remote) == traces.in_state(alice) == set(texts)
    assert alice.api.doctor() == []


def test_a_restoration_that_nobody_saw_is_told_later(solo):
    solo.add(UNPUBLISHED)
    solo.run("sh", "-c", DELETE_ALL)
    assert solo.texts() == [UNPUBLISHED]
    assert "Restored 1 record" in read(solo)[1]


def test_a_teammates_purge_erases_what_waits_to_be_restored(alice, bob):
    secret = alice.add(SECRET)
    alice.api.sync()
    bob.api.sync()
    bob.api.purge(secret)
    alice.api.revise(secret, f"Still {SECRET}")
    alice.run("sh", "-c", DAMAGE["forced fetch"])
    assert read(alice) == ([], "")
    assert SECRET not in traces.in_state(alice) | traces.in_history(alice)


def test_a_damaged_backup_is_filled_again(solo):
    solo.add(UNPUBLISHED)
    solo.write({".git/gitmem/backup.sqlite": "damaged" * 100})
    solo.add(PUBLISHED)
    solo.run("sh", "-c", DELETE_ALL)
    assert solo.texts() == [PUBLISHED, UNPUBLISHED]


def test_a_damaged_record_in_the_backup_costs_nothing_that_the_ref_has(solo):
    solo.add(PUBLISHED)
    tip = solo.rev(REF)
    solo.add(UNPUBLISHED)
    backup = solo.path / ".git/gitmem/backup.sqlite"
    backup.write_bytes(backup.read_bytes().replace(PUBLISHED.encode(), SECRET.encode()))
    solo.git("update-ref", REF, tip)
    assert read(solo)[0] == [PUBLISHED, UNPUBLISHED]
    assert read(solo)[1] == ""


@pytest.mark.parametrize("where", ["clone", "remote"])
@pytest.mark.parametrize("answer", ["purge", "confirm"])
def test_a_memory_that_a_rewrite_altered_is_mentioned_and_not_published_until_answered(world, alice, where, answer):
    secret = alice.add(SECRET)
    if where == "remote":
        alice.api.sync()
    replace_text(alice if where == "clone" else world.remote)
    alice.add(PUBLISHED)
    alice.api.sync()

    def is_published():
        return any(SECRET.encode() in raw for raw in raw_records(world.remote, REF).values())

    assert not is_published()
    for _ in range(2):
        assert f"git mem purge {secret[:8]}" in read(alice)[1]
    getattr(alice.api, answer)(secret)
    alice.api.sync()
    kept = answer == "confirm"
    assert (is_published(), SECRET in traces.in_state(alice), read(alice)[1]) == (kept, kept, "")


def test_a_purge_deletes_what_filter_branch_kept_of_the_memory_refs(solo):
    secret = solo.add(SECRET)
    solo.run("sh", "-c", DAMAGE["filter-branch"])
    solo.api.purge(secret)
    assert traces.in_history(solo) == set()
