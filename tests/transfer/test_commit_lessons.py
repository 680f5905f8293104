"""`git mem import --history` reads the project's commits, wherever memory is kept."""

import pytest

from gitmem.transfer.importers import commit_messages


@pytest.mark.parametrize("flags", [[], ["--remote", "memory", "--separate"]])
def test_an_explained_fix_is_proposed_wherever_memory_is_stored(world, flags):
    clone = world.clone("alice", init=False)
    clone.git("remote", "add", "memory", world.bare("vault.git").path)
    clone.mem("init", *flags)
    clone.edit("src/pay.py", "amount <= 0", "amount < 1")
    clone.git("commit", "-qam", "Fix tiny charges\n\nBanks reject a charge of less than one cent.")
    proposals = clone.json("import", "--history", "--dry-run")["proposals"]
    assert [(found["text"], found["on"]) for found in proposals] == [
        ("Fix tiny charges", ["src/pay.py::Gateway.capture"])
    ]


@pytest.mark.parametrize(
    "message",
    [
        "Fix tiny charges",
        "Fix tiny charges\n\nThis is a fix for the tiny charges.",
        "Fix tiny charges\n\nFixes #12\n\nSigned-off-by: A B <a@b.c>\n\n## Test plan\nRun the shop, pay a cent, see",
        "fix(deps): update the gateway to 2.0\n\nThis brings the newest release of the gateway's client.",
        'Revert "Refuse tiny charges"\n\nThis reverts commit 0123abc.',
    ],
)
def test_a_commit_without_a_reason_teaches_nothing(message):
    assert not commit_messages.read(message).is_explained


def test_a_reason_is_prose_that_ends_with_a_sentence():
    body = (
        "## Summary\r\n\r\n**Banks** reject [them](https://example.test/1):\r\n```\r\nE12\r\n```\r\n"
        + "It fails. " * 90
    )
    reason = commit_messages.read(f"Fix tiny charges\n\n{body}").reason
    assert (reason.startswith("Banks reject them: […] It fails."), reason.endswith("fails.")) == (True, True)


def test_of_the_fixes_to_one_file_the_best_explained_is_offered(solo):
    solo.edit("src/pay.py", "amount <= 0", "amount < 1")
    solo.git("commit", "-qam", "Fix charges of less than a cent\n\nThe order failed, because the bank rejects them.")
    solo.edit("src/pay.py", "round(", "int(")
    solo.git("commit", "-qam", "Fix cents\n\nUse the other function here from now on.")
    assert [fix.text for fix in solo.backend.propose_best_fixes(dry_run=True)] == ["Fix charges of less than a cent"]
