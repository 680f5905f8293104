"""How rank depends on a memory's kind, and fades with age. Fading only reorders: it never hides or deletes a memory."""

from __future__ import annotations

from datetime import datetime

from gitmem.cache.lookup import IndexRow

# Days until half of what can fade has. Conventions, properties and relations do not fade.
_HALF_LIFE = {"attempt": 90, "fact": 180, "note": 365, "fix": 365, "gotcha": 540, "decision": 720}
_FLOOR = 0.5  # The share of a score that never fades.
# A hazard costs more to miss than a description does.
_WEIGHT = {"gotcha": 1.2, "fix": 1.2, "decision": 1.1, "convention": 1.1, "relation": 0.8}
_SECONDS_IN_A_DAY = 86_400


def age_in_days(since: str, now: datetime) -> float:
    """Return the days since an ISO 8601 time, or 0 if that is in the future."""
    seconds = (now - datetime.fromisoformat(since)).total_seconds()
    return max(0.0, seconds / _SECONDS_IN_A_DAY)


def fading(row: IndexRow, age: float) -> float:
    """Return the share of a memory's score that is left after `age` days."""
    if row.pinned or row.kind not in _HALF_LIFE:
        return 1.0
    # By whole days, so that the order does not change from one moment to the next.
    half_lives = int(age) / _HALF_LIFE[row.kind]
    return float(_FLOOR + (1 - _FLOOR) * 0.5**half_lives)


def weight(kind: str) -> float:
    """Return the factor by which memories of a kind are preferred."""
    return _WEIGHT.get(kind, 1.0)
