"""Signals: the reasons why a memory bears on a task, each with a strength between 0 and 1."""

from operator import attrgetter
from typing import Literal, NamedTuple

from gitmem.cache.lookup import IndexRow

# What `--explain` calls each signal. A `background` memory is offered whatever the task, as a pinned one is.
SignalSource = Literal["words", "path", "lines", "calls", "relation", "meaning", "error", "background"]

# What is one step away counts half: a folder above the file, a callee, the other end of a relation, a paraphrase.
ONE_STEP = 0.5
TWO_STEPS = ONE_STEP**2


class Signal(NamedTuple):
    """One reason to rank a memory."""

    strength: float
    reason: str  # Completes a sentence that begins with "it", such as "is on src/pay.py".
    convincing: bool = True  # Enough by itself to put the memory in front of an agent.


_strength = attrgetter("strength")
_convincing = attrgetter("convincing")


class Hit(NamedTuple):
    """A memory that has at least one signal."""

    index_row: IndexRow  # Of the latest version that gave a signal.
    signals: dict[SignalSource, Signal]

    @property
    def relevance(self) -> float:
        """The sum of its signals."""
        return float(sum(map(_strength, self.signals.values())))

    @property
    def convincing(self) -> bool:
        """Whether any of its signals is."""
        return any(map(_convincing, self.signals.values()))

    @property
    def bears_on_task(self) -> bool:
        """Whether something ties it to the task or the focus, so that it is more than background."""
        return any(signal.convincing and source != "background" for source, signal in self.signals.items())

    @property
    def at_lines(self) -> float:
        """How much of its evidence is at the lines in focus."""
        return self.signals["lines"].strength if "lines" in self.signals else 0
