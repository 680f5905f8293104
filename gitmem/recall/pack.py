"""Choosing the memories that fit a token budget."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gitmem.recall import markdown
from gitmem.recall.rank import Hit, Ranking
from gitmem.recall.tokens import estimate
from gitmem.state.resolver import ResolvedMemory
from gitmem.util.text import SHORT_ID

_SIDE_SHARE = 4  # Project-wide memory beside a task, and the re-check list, each get a quarter at most.
_PATIENCE = 100  # Memories in a row that do not fit, before the rest are left unread.
_NEARLY_FULL = 0.85  # From this share of the room on, there is a twentieth of that patience.
_ALWAYS_READ = 20  # So few are read in any case, which makes the count of those left out exact.
_NAMED = 3


class Packed(NamedTuple):
    text: str
    tokens: int
    served: list[ResolvedMemory]
    recheck: list[ResolvedMemory]
    omitted: int


class _Packer:
    def __init__(
        self, ranking: Ranking, budget: int, limits: dict[str, int], skip: Callable[[ResolvedMemory], bool] | None
    ) -> None:
        self._skip = skip
        self._ranking = ranking
        self._room = budget - estimate(markdown.TITLE) - estimate(markdown.footer(len(ranking.hits) + ranking.unranked))
        self._whole = self._room
        self._limits = limits
        self._shares = {**dict.fromkeys(markdown.SECTIONS, budget), **limits}
        self._said: set[tuple[object, ...]] = set()
        self.chosen: dict[str, list[tuple[ResolvedMemory, str]]] = {section: [] for section in markdown.SECTIONS}
        self.omitted = ranking.unranked
        self.next_best: list[ResolvedMemory] = []  # What did not fit and still holds.

    def offer(self, hits: Sequence[Hit]) -> None:
        misses = 0
        for read, standing in enumerate(self._ranking.resolve(hits), 1):
            if standing is not None and not (self._skip and self._skip(standing)):
                misses = 0 if self._take(standing) else misses + (20 if self._nearly_full(standing) else 1)
            if misses >= _PATIENCE and len(hits) - read > _ALWAYS_READ:
                self.omitted += self._ranking.count_unretired(hits[read:])
                return

    def _nearly_full(self, standing: ResolvedMemory) -> bool:
        """Project-wide memories are offered by themselves, so for them it is their share that counts."""
        spare = 1 - _NEARLY_FULL
        shared = standing.version.content.general and "project" in self._limits
        return self._room < spare * self._whole or (
            shared and self._shares["project"] < spare * self._limits["project"]
        )

    def _take(self, standing: ResolvedMemory) -> bool:
        section = markdown.section_of(standing)
        # Two clones may have learned the same thing before they met.
        said = (section, standing.version.content.statement, *(rival.id for rival in standing.competing_versions))
        if said in self._said:
            return True
        heading = "" if self.chosen[section] else markdown.SECTIONS[section]
        room = min(self._room, self._shares[section])
        item = markdown.item(standing)
        cost = estimate(heading + item)
        # Looking for conflicts is the costly part, and can only make an item longer.
        if cost <= room:
            standing = self._ranking.annotate(standing)
            if standing.contradictions:
                cost = estimate(heading + (item := markdown.item(standing)))
        if cost > room:
            self.omitted += 1
            if section != "recheck":
                self.next_best.append(standing)
            return False
        self._room -= cost
        self._shares[section] -= cost
        self._said.add(said)
        self.chosen[section].append((standing, item))
        return True


def _pointer(left_out: Sequence[ResolvedMemory], room: int) -> str:
    """Room too small for a memory can still name the best ones. None is cut short, which could reverse its sense."""
    ids = [f"[{standing.id[:SHORT_ID]}]" for standing in left_out[:_NAMED]]
    lines = (f"Next best: {' '.join(ids[:count])}\n" for count in range(len(ids), 0, -1))
    return next((line for line in lines if estimate(line) <= room), "")


def pack(
    ranking: Ranking,
    budget: int,
    *,
    focused: bool,
    skip: Callable[[ResolvedMemory], bool] | None = None,
    recheck_share: int = _SIDE_SHARE,
) -> Packed:
    """With `focused`, there is a task or a path, and project-wide memory must leave room for what bears on it.

    `skip` tells which memories the reader already has.
    """
    side = budget // _SIDE_SHARE
    packer = _Packer(
        ranking, budget, {"recheck": budget // recheck_share, **({"project": side} if focused else {})}, skip
    )
    hits = sorted(ranking.best_first(convincing=True), key=lambda hit: not hit.card.pinned)
    packer.offer([hit for hit in hits if hit.card.general])
    packer.offer([hit for hit in hits if not hit.card.general])

    sections = [(markdown.SECTIONS[name], items) for name, items in packer.chosen.items() if items]
    body = "".join(heading + "".join(item for _, item in items) for heading, items in sections)
    text = (markdown.TITLE + body if body else "") + markdown.footer(packer.omitted)
    room = budget - estimate(text)
    text = (text + _pointer(packer.next_best, room)).lstrip("\n") if room >= 0 else ""
    recheck = [standing for standing, _ in packer.chosen.pop("recheck")]
    served = [standing for items in packer.chosen.values() for standing, _ in items]
    return Packed(text, estimate(text), served, recheck, packer.omitted)
