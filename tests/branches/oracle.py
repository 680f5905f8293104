"""What memory should say on main, worked out with no git at all. `random_team.py` tells it what was done."""

from dataclasses import dataclass, field


@dataclass
class Task:
    """One piece of work: it gives one function a new value, and records things on the way."""

    name: str
    function: str
    old_value: int
    value: int
    state: str = "open"  # Then `landed`, `abandoned`, or after landing, `undone`.
    recorded_after_push: bool = False  # Then it is not sure that the records belong to its commit.


@dataclass
class Said:
    """One version of a memory. A text of None forgets it. A fact has the value that its function had."""

    text: str | None
    task: Task
    value: int | None = None


@dataclass
class Known:
    """One memory: a fact on a function, or with no function, a decision."""

    function: str | None
    versions: list[Said] = field(default_factory=list)

    @property
    def is_settled(self):
        """Whether a task may edit it without competing with another version."""
        states = {said.task.state for said in self.versions}
        return "landed" in states and states <= {"landed", "abandoned"} and self.in_force.text is not None

    @property
    def in_force(self):
        return next((said for said in reversed(self.versions) if said.task.state == "landed"), None)


def check(known, found, values):
    """Assert that a memory, as a checkout with these values has it, is as it should be. `found` is None if unknown."""
    reached_main = [said for said in known.versions if said.task.state in ("landed", "undone")]
    if not reached_main:
        assert found is None or found.state in ("elsewhere", "retired") or found.orphan, "unmerged work is served"
        return
    assert found is not None, "it was never published"
    assert found.state != "elsewhere", "it has vanished"

    # Only the version in force may be shown, or a later one whose work was undone.
    in_force = known.in_force
    candidates = reached_main[reached_main.index(in_force) :] if in_force else reached_main
    text = None if found.state == "retired" else found.text
    shown = next((said for said in candidates if said.text == text), None)
    assert shown, "a text is served that was corrected, or that never landed"

    last = candidates[-1]
    spoke_of_its_work = known.function is None or last.value != values[known.function]
    if in_force and last is not in_force and spoke_of_its_work and _is_surely_undone(known, candidates, values):
        is_a_correction = known.function and shown.value == values[known.function]  # That outlives its work.
        assert shown is in_force or is_a_correction, "what undone work replaced has not come back"
    if text is not None:
        holds = shown.value == values[known.function] if known.function else shown.task.state == "landed"
        assert found.state == ("fresh" if holds else "stale")
        if known.function is None and not holds:
            assert found.undone, "the cause is not given"


def _is_surely_undone(known, candidates, values):
    if known.function:
        return candidates[0].value == values[known.function]
    return not any(said.task.recorded_after_push for said in candidates[1:])
