"""A small clone in which every list that a command returns has something in it."""

from dataclasses import dataclass

from tests.support.world import CAPTURE, CENTS, PAY, POST, REFUND, Clone

PAY_WITH_BUG = PAY.replace("amount <= 0", "amount < 0")
SHOP = "from pay import to_cents\n\n\ndef total(price):\n    return to_cents(price)\n"
FIX_MESSAGE = "Fix the charging of zero amounts\n\nThe bank takes a fee for every capture, even an empty one."


@dataclass
class Sample:
    """A clone, and the ids of the memories that scenarios name."""

    clone: Clone
    stale: str
    conflicting: str
    pinned: str
    private: str


def build(world):
    """Return a clone on a branch that adds, revises, confirms and retires memories, and undoes a fix."""
    clone = world.clone("sample")
    api = clone.api
    clone.commit({"src/pay.py": PAY_WITH_BUG, "src/shop.py": SHOP})
    clone.commit({"src/pay.py": PAY}, FIX_MESSAGE)

    clone.add("Empty captures reached the bank", kind="fix", on=[CAPTURE])
    stale = clone.add("Amounts are checked first", kind="gotcha", on=[CAPTURE], why="Errors cost", tags=["bank"])
    conflicting = clone.add("Rounding keeps 2 digits", on=[CENTS])
    clone.add("Rounding keeps 3 digits", on=[CENTS])
    clone.add("The ledger is only ever appended to", on=[POST])
    clone.add("The ledger is only appended to", on=[POST])
    clone.add("# Payments\n\nAll money passes here.", kind="note", about=["src/pay.py"])
    pinned = clone.add("Use uv for everything", kind="convention", pinned=True)
    private = clone.add("My sandbox account is slow", private=True)
    api.set("src/pay.py", {"owner": "payments"})
    api.link("src/pay.py", "depends-on", "src/ledger.py")
    to_revise = clone.add("Deploys are made by hand")
    to_retire = clone.add("Releases happen on Fridays")
    to_confirm = clone.add("Deploying takes one command", on=["docs/deploy.md"])
    _add_orphan(clone)

    clone.git("push", "-q")
    clone.git("switch", "-q", "-c", "feature")
    clone.commit({"docs/deploy.md": "# Deploy\n\nRun make deploy.\n"})
    api.revise(to_revise, "Deploys are made by a script")
    api.forget(to_retire)
    api.confirm(to_confirm)
    clone.add("Refunds are negative amounts", on=[REFUND])
    clone.commit({"src/pay.py": PAY_WITH_BUG})
    return Sample(clone, stale=stale, conflicting=conflicting, pinned=pinned, private=private)


def _add_orphan(clone):
    """Add a memory on a branch, and delete that branch unmerged."""
    clone.git("switch", "-q", "-c", "abandoned")
    clone.commit({"experiment.txt": "An experiment\n"})
    clone.add("Batching saves nothing", kind="attempt", outcome="failed")
    clone.git("switch", "-q", "main")
    clone.git("branch", "-q", "-D", "abandoned")
