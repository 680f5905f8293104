"""Choosing the memories that fit a token budget."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from gitmem.model.records import MemoryId
from gitmem.recall import markdown
from gitmem.recall.markdown import Section
from gitmem.recall.rank import Ranking
from gitmem.recall.signals import Hit
from gitmem.recall.tokens import estimate
from gitmem.state.resolved import ResolvedMemory, worst_first
from gitmem.util.text import SHORT_ID

SIDE_SHARE = 4  # Project-wide memory beside a task, and the re-check list, each get a quarter at most.

# Stop after 100 consecutive memories that do not fit. Once the budget is 85% full, stop after 5.
_MAX_MISSES = 100
_NEARLY_FULL = 0.85
_MISS_WHEN_NEARLY_FULL = 20
_ALWAYS_READ = 20  # If only so many hits remain they are read anyway, which makes the count of those left out exact.

_BEST = 16  # So many hits are resolved together anyway.
_NEXT_BEST = 3  # How many of the memories that were left out are named by id.

# The order of the sections for a task, so that the rules of the project follow all that matches it.
_NARROWEST_FIRST: tuple[Section, ...] = ("symbol", "file", "folder", "relation", "project", "recheck")

Skip = Callable[[ResolvedMemory], bool]


class Packed(NamedTuple):
    """Markdown for an agent, and the memories in it."""

    text: str
    tokens: int
    served: list[ResolvedMemory]
    recheck: list[ResolvedMemory]  # The stale ones.
    omitted: int  # How many did not fit.


def pack(
    ranking: Ranking, budget: int, *, focused: bool, skip: Skip | None = None, recheck_share: int = SIDE_SHARE
) -> Packed:
    """Return the best memories of a ranking that fit into `budget` tokens.

    With `focused`, there is a task or a path, and project-wide memory must leave room for what bears on it.
    Pins are taken first. Then, for a task or some lines, come its own matches, and they also lead in the text.
    `skip` tells which memories the reader already has. Stale ones get at most the budget divided by `recheck_share`.
    """
    limits: dict[Section, int] = {"recheck": budget // recheck_share}
    if focused:
        limits["project"] = budget // SIDE_SHARE
    packer = _Packer(ranking, budget, limits, skip)
    hits = ranking.best_first(convincing=True)
    if not ranking.is_pointed:
        pinned_first = sorted(hits, key=lambda hit: not hit.index_row.pinned)
        packer.offer([hit for hit in pinned_first if hit.index_row.project_wide])
        packer.offer([hit for hit in pinned_first if not hit.index_row.project_wide])
        return packer.result(list(markdown.SECTIONS), pinned_first)

    matches = [hit for hit in hits if hit.bears_on_task]
    background = sorted((hit for hit in hits if not hit.bears_on_task), key=lambda hit: not hit.index_row.pinned)
    packer.offer([hit for hit in matches + background if hit.index_row.pinned])
    packer.offer([hit for hit in matches if not hit.index_row.pinned])
    packer.offer([hit for hit in background if not hit.index_row.pinned])
    return packer.result(_NARROWEST_FIRST, matches + background)


class _Packer:
    """Fills a budget with the hits that it is offered. `limits` has the tokens that some sections may take at most."""

    def __init__(self, ranking: Ranking, budget: int, limits: dict[Section, int], skip: Skip | None) -> None:
        self._ranking = ranking
        self._budget = budget
        self._limits = limits
        self._skip = skip
        longest_footer = markdown.footer(len(ranking.hits) + ranking.unranked)
        self._capacity = budget - estimate(markdown.TITLE) - estimate(longest_footer)
        self._room = self._capacity
        self._room_in = dict.fromkeys(markdown.SECTIONS, budget) | limits
        self._statements: set[tuple[object, ...]] = set()
        self._chosen: dict[Section, list[ResolvedMemory]] = {section: [] for section in markdown.SECTIONS}
        self._items: dict[MemoryId, str] = {}
        self._fuller_accounts: dict[MemoryId, list[str]] = {}  # Of the code behind each stale memory.
        self._omitted = ranking.unranked
        self._next_best: list[ResolvedMemory] = []  # What did not fit and still holds.

    def offer(self, hits: Sequence[Hit]) -> None:
        """Take each hit that fits, in order, until it is no longer worth resolving more."""
        misses = 0
        for read, memory in enumerate(self._worst_first_among_best(hits), 1):
            if memory is not None and not self._is_skipped(memory):
                if self._take(memory):
                    misses = 0
                elif self._is_nearly_full(memory):
                    misses += _MISS_WHEN_NEARLY_FULL
                else:
                    misses += 1
            if misses >= _MAX_MISSES and len(hits) - read > _ALWAYS_READ:
                self._omitted += self._ranking.count_unretired(hits[read:])
                return

    def result(self, sections: Sequence[Section], hits: Sequence[Hit]) -> Packed:
        """Return what was taken, in the order of these sections, and within each in the order of these hits."""
        places = {hit.index_row.memory: place for place, hit in enumerate(hits)}
        self._tell_more_of_code()
        served, body = [], ""
        for section in sections:
            memories = self._chosen[section]
            memories.sort(key=lambda memory: (memory.doubt != "contradicted", places[memory.id]))
            if memories:
                body += markdown.SECTIONS[section] + "".join(self._items[memory.id] for memory in memories)
            if section != "recheck":
                served += memories
        text = self._text(body)
        return Packed(text, estimate(text), served, self._chosen["recheck"], self._omitted)

    def _text(self, body: str) -> str:
        text = markdown.TITLE + body if body else ""
        text += markdown.footer(self._omitted)
        room = self._budget - estimate(text)
        if room < 0:  # Not even the footer fits.
            return ""
        return (text + _next_best_line(self._next_best, room)).lstrip("\n")

    def _worst_first_among_best(self, hits: Sequence[Hit]) -> Iterator[ResolvedMemory | None]:
        """Yield the memory of each hit. Among the best, contradicted memories take the first turns of the stale."""
        memories = self._ranking.resolve(hits)
        best = list(islice(memories, _BEST))
        stale = iter(worst_first(memory for memory in best if memory and memory.doubt))
        yield from (next(stale) if memory and memory.doubt else memory for memory in best)
        yield from memories

    def _is_skipped(self, memory: ResolvedMemory) -> bool:
        return self._skip is not None and self._skip(memory)

    def _is_background(self, memory: ResolvedMemory) -> bool:
        """Return whether a memory is offered whatever the task. A project-wide one that matches the task is not."""
        return not self._ranking.hits[memory.id].bears_on_task

    def _is_nearly_full(self, memory: ResolvedMemory) -> bool:
        """Return whether little room is left for such a memory. Project-wide ones may have a share of their own."""
        little = 1 - _NEARLY_FULL
        if self._room < little * self._capacity:
            return True
        if memory.content.project_wide and "project" in self._limits and self._is_background(memory):
            return self._room_in["project"] < little * self._limits["project"]
        return False

    def _take(self, memory: ResolvedMemory) -> bool:
        """Add a memory if it fits. Return whether the text then has its statement."""
        section = markdown.section_of(memory)
        # Two clones may have learned the same thing before they met.
        statement = (section, memory.content.statement, *(version.id for version in memory.competing_versions))
        if statement in self._statements:
            return True

        heading = "" if self._chosen[section] else markdown.SECTIONS[section]
        is_limited = section != "project" or self._is_background(memory)
        room = min(self._room, self._room_in[section]) if is_limited else self._room
        text = heading + markdown.item(memory)
        cost = estimate(text)
        # Looking for conflicts is the costly part, and can only make an item longer.
        if cost <= room:
            memory = self._ranking.annotate(memory)
            if memory.contradictions:
                text = heading + markdown.item(memory)
                cost = estimate(text)
        if cost <= room and section == "recheck":
            briefest, *self._fuller_accounts[memory.id] = self._ranking.accounts(memory)
            text = heading + markdown.item(memory, briefest)
            cost = estimate(text)
        if cost > room:
            self._omitted += 1
            if section != "recheck":
                self._next_best.append(memory)
            return False

        self._room -= cost
        if is_limited:
            self._room_in[section] -= cost
        self._statements.add(statement)
        self._chosen[section].append(memory)
        self._items[memory.id] = text.removeprefix(heading)
        return True

    def _tell_more_of_code(self) -> None:
        """Spend the room that is left on fuller accounts of the code behind the stale memories, a step for each."""
        room = min(self._room, self._room_in["recheck"])
        stale = self._chosen["recheck"]
        for accounts in zip(*(self._fuller_accounts[memory.id] for memory in stale), strict=True):
            for memory, account in zip(stale, accounts, strict=True):
                item = markdown.item(memory, account)
                extra = estimate(item) - estimate(self._items[memory.id])
                if extra <= room:
                    self._items[memory.id] = item
                    room -= extra


def _next_best_line(left_out: Sequence[ResolvedMemory], room: int) -> str:
    """Return a line with the ids of the best memories that were left out, as many as fit.

    No memory is cut short to fill the room, since that could reverse its sense.
    """
    ids = [f"[{memory.id[:SHORT_ID]}]" for memory in left_out[:_NEXT_BEST]]
    while ids:
        line = f"Next best: {' '.join(ids)}\n"
        if estimate(line) <= room:
            return line
        ids.pop()
    return ""
