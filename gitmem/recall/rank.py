"""Ordering memories by how much they bear on a task and on the focus, which is the code being worked on.

A ranking has three steps:

1. Signals are gathered from the index, without decoding a record. See `signals`.
2. The hits are put in order. See `scoring`.
3. From the best down, each hit is resolved to learn whether it applies in this checkout, until the caller has enough.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from gitmem.cache.index import Index
from gitmem.cache.lookup import IndexRow
from gitmem.graph.callees import Callees
from gitmem.model.records import Anchor, MemoryId
from gitmem.recall.code_signals import call_signals, path_signals
from gitmem.recall.compare import Comparer
from gitmem.recall.path_lookup import PathLookup
from gitmem.recall.properties import Properties
from gitmem.recall.relation_signals import relation_signals
from gitmem.recall.scoring import Scorer
from gitmem.recall.signals import ONE_STEP, Hit, Signal, SignalSource
from gitmem.recall.wording import Wording, query_terms
from gitmem.state.resolved import ResolvedMemory
from gitmem.state.resolver import MemoryResolver

if TYPE_CHECKING:
    from gitmem.anchors.explanation import Effort

__all__ = ["Ranking", "Signal"]

_BACKGROUND = 0.01  # The strength of a memory that nothing ties to the task, so that kind and age still order those.
_RELATED_COSINE = 0.25  # Unrelated sentences seldom reach this,
_SAME_SUBJECT_COSINE = 0.45  # and those on one subject pass this.
_SHARE_OF_THE_BEST = 0.5  # How well a memory must match a prompt, beside the one that matches it best.

# How many candidates are taken from the index at first.
_MAX_IN_A_FOLDER = 500  # More than any budget holds.
_OF_A_KIND = 100
_MAX_WORD_MATCHES = 200  # Those that share words with the task.
# If fewer than `_ENOUGH` of them apply, the limits above are multiplied by the next of these.
_SCALES = (1, 10, 100)
_ENOUGH = 10

_RESOLVED_TOGETHER = 16
_HISTORY_SECONDS = 3  # After this, stale memories go without their commits. An agent is waiting.


class Ranking:
    """The memories that bear on one task. `opened` has the time at which memories were last opened.

    `mask` takes the credentials out of any code that is quoted.
    """

    def __init__(
        self,
        resolver: MemoryResolver,
        index: Index,
        task: str,
        focus: Sequence[Anchor],
        opened: Mapping[MemoryId, str],
        *,
        mask: Callable[[str], str] = str,
    ) -> None:
        self._mask = mask
        self.explained_size = math.inf  # How many bytes of code may be read to say why memories are stale.
        self._resolver = resolver
        self._index = index
        self._task = task
        self._terms = query_terms(task)
        self._focus = focus
        self._has_lines = any(anchor.lines for anchor in focus)
        self._opened = opened
        self._scorer = Scorer(opened)
        self._lookup = PathLookup(resolver, index)
        self._comparer = Comparer(resolver, index)
        self._properties = Properties(resolver, index)
        self.hits: dict[MemoryId, Hit] = {}
        self._gave_a_signal: set[int] = set()  # The record number of each version that led to a hit.
        self.unranked = 0  # Memories that bear on the focus too, and are too many to be looked at.

    @property
    def is_pointed(self) -> bool:
        """Whether there is a task or some lines. Whole files and folders only ask for what is known there."""
        return bool(self._terms) or self._has_lines

    # 1. Gathering signals

    def add(self, row: IndexRow, source: SignalSource, signal: Signal) -> None:
        """Give a memory a signal. Of several from one source the strongest counts, and of its versions the latest."""
        self._gave_a_signal.add(row.number)
        hit = self.hits.get(row.memory)
        if hit is None:
            hit = self.hits[row.memory] = Hit(row, {})
        elif row.created > hit.index_row.created:
            hit = self.hits[row.memory] = Hit(row, hit.signals)
        if source not in hit.signals or signal.strength > hit.signals[source].strength:
            hit.signals[source] = signal

    def match(self, wanted: int = 0) -> None:
        """Add the memories that have the task's words or are on the focus, and weigh the words of earlier hits.

        At least `wanted` matches are ranked, however weak. Without that, only convincing ones are.
        """
        earlier = self.hits
        files = self._resolver.checkout.files
        # In a crowded folder, weak words also decide which memories are looked at.
        convincing_only = not wanted and all(files.is_file(anchor.path) for anchor in self._focus)
        for scale in self._widening(wanted or _ENOUGH):
            self.hits = {}
            limit = max(_MAX_WORD_MATCHES, 2 * wanted) * scale
            word_matches = self._wording.candidates(limit, convincing=convincing_only)
            on_focus = path_signals(self._index, self._lookup, self._focus, _MAX_IN_A_FOLDER * scale, word_matches)
            self.unranked = on_focus.left_out
            self._add_all("path", on_focus.signals)
            self._weigh_words([*self.hits, *earlier], word_matches)
            if len(word_matches) < limit and not self.unranked:
                break
        for hit in earlier.values():
            for source, signal in hit.signals.items():
                self.add(hit.index_row, source, signal)

    def match_prompt(self) -> None:
        """Do as `match`, for a task that did not ask for memory: words convince only if they are among the best."""
        from gitmem.recall.prompt_wording import PromptWording

        self._wording = wording = PromptWording(self._index, self._task, self._index.count())
        self.match()
        worded = [hit for hit in self.hits.values() if "words" in hit.signals and hit.signals["words"].convincing]
        worded.sort(key=lambda hit: -hit.signals["words"].strength)
        best = next(filter(None, self.resolve(worded)), None)  # One that does not apply here sets no standard.
        if best is None:
            return
        least = _SHARE_OF_THE_BEST * self.hits[best.id].signals["words"].strength
        for hit in worded:
            signal = hit.signals["words"]
            if signal.strength < least and hit.index_row.number not in wording.named:
                hit.signals["words"] = signal._replace(convincing=False)

    def include(self, rows: Iterable[IndexRow], reason: str) -> None:
        """Add memories as background, whatever the task."""
        for row in rows:
            self.add(row, "background", Signal(_BACKGROUND, "is pinned" if row.pinned else reason))

    def include_all(self, reason: str) -> None:
        """Add as background every memory that could be among the best when there is no task.

        Within a kind, only pins, age and use order memories. So the pinned, the opened and the newest are enough.
        """
        index = self._index
        self.include(index.index_rows(pinned_or_global=True), reason)
        self.include(index.index_rows_of(self._opened), reason)
        for scale in self._widening(_ENOUGH):
            self.include(index.newest(_OF_A_KIND * scale), reason)
            accounted_for = index.ever_retired() | self.hits.keys()
            self.unranked = max(0, index.count_memories() - len(accounted_for))
            if not self.unranked:
                break

    def follow_calls(self, callees: Callees) -> None:
        """Add the memories on the symbols that the focus uses, and the gotchas on their classes and files."""
        self._add_all("calls", call_signals(self._lookup, self._focus, callees))

    def weigh_lines(self) -> None:
        """Add the memories whose evidence is at the lines in focus."""
        from gitmem.recall.line_signals import line_signals

        self._add_all("lines", line_signals(self._resolver, self._lookup, self._focus))

    def weigh_meaning(self, similar: Iterable[tuple[IndexRow, float]]) -> None:
        """Add the memories that are near the task in meaning, given the cosine of each with it."""
        for row, cosine in similar:
            if cosine >= _RELATED_COSINE:
                convincing = cosine >= _SAME_SUBJECT_COSINE
                self.add(row, "meaning", Signal(ONE_STEP * cosine, "is near in meaning", convincing))

    def follow_relations(self) -> None:
        """Add the other end of each relation that touches the focus or one of the best hits."""
        if not self._index.of_kind("relation"):  # Spares scoring every hit twice.
            return
        earlier = set(self.hits)
        self._add_all("relation", relation_signals(self._resolver, self._index, self.best_first()))
        self._weigh_words(self.hits.keys() - earlier)

    def _add_all(self, source: SignalSource, signals: Iterable[tuple[IndexRow, Signal]]) -> None:
        for row, signal in signals:
            self.add(row, source, signal)

    @cached_property
    def _wording(self) -> Wording:
        return Wording(self._index, self._terms, self._index.count())

    def _weigh_words(self, memories: Collection[MemoryId], more_rows: Iterable[int] = ()) -> None:
        """Match the task's words with every version of these memories, since any may be the one in force."""
        versions = self._index.numbers_of(memories) if self._terms else ()
        for match in self._wording.matches({*more_rows, *versions}):
            reason = f"has {', '.join(match.words)}"
            self.add(match.index_row, "words", Signal(match.score, reason, match.convincing))

    def _widening(self, enough: int) -> Iterator[int]:
        """Yield how many times the usual number of candidates to take, for as long as too few of the hits apply.

        The index cannot tell what was forgotten, reworded or left on another branch, and that may fill all places.
        """
        for scale in _SCALES:
            yield scale
            applying = filter(None, self.resolve(self.best_first()))
            if len(list(islice(applying, enough))) == enough:
                return

    # 2. Scoring

    def score(self, hit: Hit) -> float:
        """Return the number by which a hit is ranked."""
        return self._scorer.score(hit)

    def best_first(self, *, convincing: bool = False) -> list[Hit]:
        """Return the hits in order: all of them, or only the convincing ones. Those at the lines in focus lead."""
        hits = self._scorer.best_first(hit for hit in self.hits.values() if not convincing or hit.convincing)
        if self._has_lines:
            hits.sort(key=lambda hit: -hit.at_lines)
        return hits

    def explain(self, memory: MemoryId) -> tuple[str, ...]:
        """Return the lines that say how a memory got its score."""
        return self._scorer.explain(self.hits[memory])

    # 3. Resolving

    def resolve(self, hits: Sequence[Hit]) -> Iterator[ResolvedMemory | None]:
        """Yield, for each hit, the memory if it applies here, or else None."""
        memories = self._resolver.resolve_each((hit.index_row.memory for hit in hits), batch=_RESOLVED_TOGETHER)
        for hit, memory in zip(hits, memories, strict=True):
            if memory and memory.applies and self._still_matches(hit, memory) and self._is_in_force(memory):
                yield memory
            else:
                yield None

    def annotate(self, memory: ResolvedMemory) -> ResolvedMemory:
        """Return the memory with its contradictions and duplicates filled in."""
        return self._comparer.annotate(memory)

    def accounts(self, memory: ResolvedMemory) -> list[str]:
        """Return ever fuller accounts of what the code behind a stale memory is now."""
        from gitmem.recall.recheck import accounts

        return list(accounts(self._resolver.checkout, memory, self._mask, self._effort))

    @cached_property
    def _effort(self) -> Effort:
        from gitmem.anchors.explanation import Effort

        return Effort(_HISTORY_SECONDS, self.explained_size)

    def count_unretired(self, hits: Sequence[Hit]) -> int:
        """Return how many of the hits could be served, without the cost of resolving each."""
        retired = self._index.ever_retired()
        return sum(hit.index_row.memory not in retired for hit in hits)

    def _still_matches(self, hit: Hit, memory: ResolvedMemory) -> bool:
        """Return whether the version in force would have been a hit. The index covers earlier versions too."""
        content = memory.content
        others = (version.content for version in memory.history.versions if version.content is not content)
        if all(other.statement == content.statement for other in others):
            return True
        unfocused = not self._terms and not self._focus
        if "background" in hit.signals and (content.pinned or content.project_wide or unfocused):
            return True
        if "path" in hit.signals and (
            unfocused or any(self._lookup.applies_to(memory, one.path) for one in self._focus)
        ):
            return True
        # The other signals cannot be checked again, so they count if they came from the present wording.
        has_other_signals = bool(hit.signals.keys() - {"background", "path", "words"})
        if has_other_signals and self._present_wording_gave_a_signal(memory):
            return True
        return self._index.matches(memory.version.id, self._terms)

    def _present_wording_gave_a_signal(self, memory: ResolvedMemory) -> bool:
        worded_so = (one.id for one in memory.history.versions if one.content.text == memory.content.text)
        return not self._gave_a_signal.isdisjoint(self._index.numbers_of_records(worded_so))

    def _is_in_force(self, memory: ResolvedMemory) -> bool:
        """Return False for a property that a nearer one overrides, and a relation to a memory that does not apply."""
        content = memory.content
        if content.link:
            applying_ends = sum(end.applies for end in self._resolver.resolve(content.link.memories))
            return applying_ends == len(content.link.memories)
        if content.key and self._focus and memory.state == "fresh":
            return any(self._properties.in_force(memory, anchor.entity) for anchor in self._focus)
        return True
