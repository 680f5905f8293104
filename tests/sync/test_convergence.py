"""Any order of writes and syncs across three clones ends in one state, the one that a simple model predicts."""

import random
from collections import Counter
from dataclasses import dataclass

import pytest

import gitmem

STEPS = 36


@dataclass(frozen=True)
class Version:
    """One acknowledged write. `past` holds the steps of all that its writer knew of the memory."""

    step: int
    memory: str
    action: str
    text: str
    past: frozenset[int]


def outcome(known, memory):
    """What a memory may say, with None for retired: the edits that no later edit was made in knowledge of."""
    versions = [version for version in known if version.memory == memory]
    edits = [version for version in versions if version.action != "confirm"]
    latest = [edit for edit in edits if not any(edit.step in other.past for other in edits)]
    return {None if edit.action == "forget" else edit.text for edit in latest}


def observe(clone):
    return {memory.id: memory for memory in clone.api.memories(states=("fresh", "stale", "elsewhere", "retired"))}


def says(memory):
    versions = (rival for rival in memory.conflicts if rival.id == memory.id)
    rivals = {None if rival.reason == "retirement" else rival.text for rival in versions}
    return {None if memory.state == "retired" else memory.text} | rivals


def check(clone, known):
    found = observe(clone)
    assert {key: says(memory) for key, memory in found.items()} == {v.memory: outcome(known, v.memory) for v in known}
    assert Counter((e.id, e.action) for e in clone.api.log()) == Counter((v.memory, v.action) for v in known)
    return found


def write(rng, clone, known, step):
    """Make one write that the clone's state allows, and return the model's record of it."""
    memories = list(dict.fromkeys(version.memory for version in sorted(known, key=lambda version: version.step)))
    text = f"Statement number {step}"
    if not memories or (len(memories) < 3 and rng.random() < 0.3):
        on = rng.choice([None, ["src/pay.py::to_cents"]])
        return Version(step, clone.add(text, on=on), "add", text, frozenset())
    memory = rng.choice(memories)
    now = outcome(known, memory)
    action = rng.choice(["revise", "confirm", "forget"] if now != {None} else ["revise", "confirm"])
    past = frozenset(version.step for version in known if version.memory == memory)
    if action == "confirm" and len(now) > 1:
        with pytest.raises(gitmem.GitmemError, match="conflicting versions"):
            clone.api.confirm(memory)
        action = "revise"
    if action == "confirm" and now == {None}:
        action = "revise"
    if action == "revise":
        clone.api.revise(memory, text)
    else:
        getattr(clone.api, action)(memory)
    return Version(step, memory, action, text, past)


@pytest.mark.parametrize("seed", range(3))
def test_three_clones_converge_and_lose_nothing(world, seed):
    rng = random.Random(seed)
    clones = [world.clone(name) for name in ("alice", "bob", "carol")]
    known = {clone: set() for clone in clones}
    remote = set()

    def sync(clone):
        clone.api.sync()
        remote.update(known[clone])
        known[clone].update(remote)

    for step in range(STEPS):
        clone, roll = rng.choice(clones), rng.random()
        if roll < 0.55:
            known[clone].add(write(rng, clone, known[clone], step))
            continue
        if roll < 0.85:
            sync(clone)
        else:
            clone.git("fetch", "--prune")
            known[clone].update(remote)
        check(clone, known[clone])

    for clone in [*rng.sample(clones, 3), *rng.sample(clones, 3)]:
        sync(clone)
    everyone = [*clones, world.clone("newcomer")]
    states = [check(clone, remote) for clone in everyone]
    assert all(state == states[0] for state in states)
    assert {clone.rev("refs/memory/notes^{tree}") for clone in everyone} == {
        world.remote.rev("refs/memory/notes^{tree}")
    }
