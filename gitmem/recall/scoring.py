"""Turning a memory's signals into its score, and saying how.

The score is the sum of the signals, times the weight of the memory's kind, times what is left after fading with age.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

from gitmem.cache.lookup import IndexRow
from gitmem.model.records import MemoryId
from gitmem.recall import decay
from gitmem.recall.signals import Hit


class Scorer:
    """Scores hits as of one moment. `opened` has the time at which memories were last opened."""

    def __init__(self, opened: Mapping[MemoryId, str]) -> None:
        self._opened = opened
        self._now = datetime.now(UTC)
        self._factors: dict[int, float] = {}  # By row number: the weight of its kind, times its fading.

    def score(self, hit: Hit) -> float:
        """Return the number by which a hit is ranked."""
        row = hit.index_row
        factor = self._factors.get(row.number)
        if factor is None:
            factor = decay.weight(row.kind) * decay.fading(row, self._age_in_days(row))
            self._factors[row.number] = factor
        return hit.relevance * factor

    def best_first(self, hits: Iterable[Hit]) -> list[Hit]:
        """Return the hits by falling score. Of two with the same score, the newer comes first."""
        return sorted(
            hits, key=lambda hit: (self.score(hit), hit.index_row.created, hit.index_row.memory), reverse=True
        )

    def explain(self, hit: Hit) -> tuple[str, ...]:
        """Return the lines that `--explain` shows: each signal with words first, the two factors, and the score."""
        row = hit.index_row
        age = self._age_in_days(row)
        lines = []
        for source in sorted(hit.signals, key=lambda source: source != "words"):
            signal = hit.signals[source]
            lines.append(f"{source} +{signal.strength:.2f}: it {signal.reason}")
        lines.append(f"kind x{decay.weight(row.kind):.2f}: {row.kind}")
        lines.append(f"age x{decay.fading(row, age):.2f}: learned, confirmed or opened {int(age)} days ago")
        lines.append(f"score {self.score(hit):.2f}")
        return tuple(lines)

    def _age_in_days(self, row: IndexRow) -> float:
        last_touched = max(row.created, self._opened.get(row.memory, ""))
        return decay.age_in_days(last_touched, self._now)
