"""How rank fades with age. Fading only reorders: it never hides or deletes a memory."""

from __future__ import annotations

from datetime import datetime

from gitmem.cache.lookup import IndexRow

# Days until half of what can fade has. Conventions, properties and relations do not fade.
_HALF_LIFE = {"attempt": 90, "fact": 180, "note": 365, "fix": 365, "gotcha": 540, "decision": 720}
_FLOOR = 0.5
# A hazard costs more to miss than a description does.
_WEIGHT = {"gotcha": 1.2, "fix": 1.2, "decision": 1.1, "convention": 1.1, "relation": 0.8}


def age_in_days(since: str, now: datetime) -> float:
    return max(0.0, (now - datetime.fromisoformat(since)).total_seconds() / 86_400)


def fading(card: IndexRow, age: float) -> float:
    if card.pinned or card.kind not in _HALF_LIFE:
        return 1.0
    # By whole days, so that the order does not change from one moment to the next.
    return float(_FLOOR + (1 - _FLOOR) * 0.5 ** (int(age) / _HALF_LIFE[card.kind]))


def weight(kind: str) -> float:
    return _WEIGHT.get(kind, 1.0)
