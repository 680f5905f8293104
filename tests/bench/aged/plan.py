"""What a team does over the life of a project. The same in every run."""

from collections import Counter
from enum import Enum
from random import Random
from typing import NamedTuple


class Size(NamedTuple):
    commits: int
    branches: int
    memories: int


AGED = Size(600, 200, 1400)
TENTH = Size(60, 20, 140)


class Fate(Enum):
    """What becomes of a piece of work."""

    DIRECT = "committed on main"
    SQUASHED = "squashed on the host, and deleted"
    SQUASHED_AND_KEPT = "squashed on the host, and never deleted in the clone"
    MERGED = "merged on the host, and deleted"
    OPEN = "pushed, and still open"
    UNPUSHED = "still open, and never pushed"
    CLOSED = "pushed, and deleted unmerged"
    DROPPED = "never pushed, and deleted"


LANDING = (Fate.SQUASHED, Fate.SQUASHED_AND_KEPT, Fate.MERGED)
PUSHED = (*LANDING, Fate.OPEN, Fate.CLOSED)
KEPT = (Fate.SQUASHED_AND_KEPT, Fate.OPEN, Fate.UNPUSHED)

# Of every 20 branches.
FATES = {Fate.SQUASHED: 7, Fate.SQUASHED_AND_KEPT: 3, Fate.MERGED: 3, Fate.OPEN: 3}
FATES |= {Fate.UNPUSHED: 2, Fate.CLOSED: 1, Fate.DROPPED: 1}
TEAMMATES_SHARE = 0.2  # Of the branches.
_BRANCH_WEIGHT = 4  # A branch gets this many times the memories of a commit on main.


class Step(NamedTuple):
    fate: Fate
    commits: int  # Of the project's own. Work that never lands takes none of them.
    memories: int
    by_teammate: bool


def steps(size):
    """Return the pieces of work in their order. Together they have exactly the size's commits and memories."""
    random = Random(size.commits)
    fates = list(Counter(FATES).elements()) * (size.branches // sum(FATES.values()))
    work = [(fate, random.randint(1, 3) if fate in LANDING else 0) for fate in fates]
    work += [(Fate.DIRECT, 1)] * (size.commits - sum(commits for _, commits in work))
    random.shuffle(work)
    weights = [1 if fate is Fate.DIRECT else _BRANCH_WEIGHT for fate, _ in work]
    memories = Counter(random.choices(range(len(work)), weights, k=size.memories))
    return [
        Step(fate, commits, memories[number], fate is not Fate.DIRECT and random.random() < TEAMMATES_SHARE)
        for number, (fate, commits) in enumerate(work)
    ]
