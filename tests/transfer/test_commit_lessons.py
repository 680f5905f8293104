"""`git mem import --history` reads the project's commits, wherever memory is kept."""

import pytest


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
