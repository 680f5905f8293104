"""Ordering memories by how much they bear on a task and the code being worked on.

A memory's relevance is the sum of its signals, each between 0 and 1. Its score is that, times the weight of
its kind, times what is left of it after fading.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from gitmem.cache.index import Index
from gitmem.cache.lookup import IndexRow, LocationRow
from gitmem.model.records import Anchor, MemoryId
from gitmem.model.vocabulary import COMPATIBLE
from gitmem.recall import decay, wording
from gitmem.recall.compare import Comparer
from gitmem.recall.path_lookup import PathLookup
from gitmem.recall.properties import Properties
from gitmem.state.resolver import MemoryResolver, ResolvedMemory
from gitmem.util.text import SHORT_ID

# What is one step away counts half: a folder above the file, a callee, the other end of a relation, a paraphrase.
_ONE_STEP = 0.5
_BACKGROUND = 0.01  # For memories that nothing ties to the task, so that kind and age still order them.
_RELATED = 0.25  # Cosines. Unrelated sentences seldom reach the first, and those on one subject pass the second.
_SAME_SUBJECT = 0.45
_SEEDS = 20  # The best hits, whose relations are followed.
_IN_A_FOLDER = 500  # More than any budget holds.
_OF_A_KIND = 100
_WORDED = 200
_SCALES = (1, 10, 100)
_ENOUGH = 10


class Signal(NamedTuple):
    strength: float
    reason: str
    convincing: bool = True  # Enough by itself to put the memory in front of an agent.


_strength, _convincing = attrgetter("strength"), attrgetter("convincing")


class Hit(NamedTuple):
    card: IndexRow
    signals: dict[str, Signal]  # By source: words, path, calls, relation, meaning or standing.


class Ranking:
    """`opened` has the time at which memories were last opened."""

    def __init__(
        self, view: MemoryResolver, index: Index, task: str, focus: Sequence[Anchor], opened: Mapping[MemoryId, str]
    ):
        self._view = view
        self._index = index
        self._terms = wording.query_terms(task)
        self._focus = focus
        self._opened = opened
        self._now = datetime.now(UTC)
        self._places = PathLookup(view, index)
        self.annotate = Comparer(view, index).annotate
        self._properties = Properties(view, index)
        self.hits: dict[MemoryId, Hit] = {}
        self.unranked = 0  # Memories that bear on the focus too, and are too many to be looked at.
        self._factors: dict[int, float] = {}  # By row: the weight of its kind, times its fading.

    def match(self, wanted: int = 0) -> None:
        """Bring in what has the task's words or is on the focus, and weigh the words of what was brought in before.

        At least so many matches as are `wanted` are ranked, however weak. Without that, only convincing ones are.
        """
        total, earlier = self._index.count(), self.hits
        # In a crowded folder, weak words also decide which memories are looked at.
        weak = wanted or not all(self._view.checkout.files.is_file(focus.path) for focus in self._focus)
        for scale in self._widening(wanted or _ENOUGH):
            self.hits, self.unranked = {}, 0
            limit = max(_WORDED, 2 * wanted) * scale
            worded = self._wording.candidates(limit, convincing=not weak)
            self._match_paths(total, worded, _IN_A_FOLDER * scale)
            self._weigh_words([*self.hits, *earlier], worded)
            if len(worded) < limit and not self.unranked:
                break
        for card, signals in earlier.values():
            for source, signal in signals.items():
                self.add(card, source, signal)

    @cached_property
    def _wording(self) -> wording.Wording:
        return wording.Wording(self._index, self._terms, self._index.count())

    def _weigh_words(self, memories: Collection[MemoryId], rows: Iterable[int] = ()) -> None:
        """Of every version of these memories, since any may be the one in force, and of more rows."""
        versions = self._index.rows_of(memories) if self._terms else ()
        for match in self._wording.matches({*rows, *versions}):
            self.add(match.card, "words", Signal(match.score, f"has {', '.join(match.words)}", match.convincing))

    def _widening(self, enough: int = _ENOUGH) -> Iterator[int]:
        """How many times the usual number of candidates to take, for as long as too few of them apply.

        The index cannot tell what was forgotten, reworded or left on another branch, and that may fill all places.
        """
        for scale in _SCALES:
            yield scale
            if len(list(islice(filter(None, self.resolve(self.best_first())), enough))) == enough:
                return

    def add(self, card: IndexRow, source: str, signal: Signal) -> None:
        """Of several signals from one source the strongest counts, and of several versions the latest."""
        hit = self.hits.get(card.memory)
        if hit is None or card.created > hit.card.created:
            hit = self.hits[card.memory] = Hit(card, hit.signals if hit else {})
        if source not in hit.signals or signal.strength > hit.signals[source].strength:
            hit.signals[source] = signal

    def _match_paths(self, total: int, worded: Collection[int], limit: int) -> None:
        """A path counts for more the fewer memories it has."""
        weights = 0.0
        found: dict[MemoryId, tuple[float, LocationRow]] = {}
        for focus in self._focus:
            near: dict[MemoryId, tuple[float, LocationRow]] = {}
            for place in self._places.concerning(focus.path, limit, worded):
                closeness = _closeness(focus, place)
                if closeness >= near.get(place.card.memory, (0,))[0]:
                    near[place.card.memory] = (closeness, place)
            more = self._index.count_memories(under=focus.path) - limit if len(near) > limit / 2 else 0
            self.unranked += max(0, more)
            rarity = math.log(1 + total / (len(near) + max(0, more))) if near else 0
            weights += rarity
            for memory, (closeness, place) in near.items():
                found[memory] = (found.get(memory, (0,))[0] + rarity * closeness, place)
        for strength, place in found.values():
            self.add(place.card, "path", Signal(strength / weights, f"is on {place.spec}"))

    def include(self, cards: Iterable[IndexRow], reason: str) -> None:
        for card in cards:
            self.add(card, "standing", Signal(_BACKGROUND, "is pinned" if card.pinned else reason))

    def include_all(self, reason: str) -> None:
        """Within a kind, only pins, age and use order memories, so no others can be among the best."""
        index = self._index
        self.include([*index.cards(pinned_or_global=True), *index.cards_of(self._opened)], reason)
        for scale in self._widening():
            self.include(index.newest(_OF_A_KIND * scale), reason)
            self.unranked = max(0, index.count_memories() - len(index.ever_retired() | self.hits.keys()))
            if not self.unranked:
                break

    def follow_calls(self, callees: Mapping[str, Mapping[str, bool]]) -> None:
        """Bring in what is known of the symbols that the focus uses, and the hazards of their files.

        `callees` has, by file, each symbol and whether it was resolved rather than guessed from its name.
        """
        own = {focus.path for focus in self._focus if focus.symbol is None}
        for path, symbols in callees.items():
            if path in own:
                continue
            enclosing = {name[:at] for name in symbols for at, letter in enumerate(name) if letter == "."}
            for place in self._places.on_symbols(path, enclosing.union(symbols)):
                if place.symbol and place.symbol in symbols:
                    strength = _ONE_STEP if symbols[place.symbol] else _ONE_STEP**2
                elif place.card.kind == "gotcha" and place.form in ("file", "symbol"):
                    around = f"{place.symbol}." if place.symbol else ""
                    strength = _ONE_STEP**2 * any(sure and name.startswith(around) for name, sure in symbols.items())
                else:
                    continue
                if strength:
                    self.add(place.card, "calls", Signal(strength, f"is on {place.spec}, which this code uses"))

    def weigh_meaning(self, similar: Iterable[tuple[IndexRow, float]]) -> None:
        for card, cosine in similar:
            if cosine >= _RELATED:
                self.add(
                    card,
                    "meaning",
                    Signal(_ONE_STEP * cosine, "is near in meaning", convincing=cosine >= _SAME_SUBJECT),
                )

    def follow_relations(self) -> None:
        """Bring in the other end of each relation that touches the focus or one of the best hits."""
        if not self._index.of_kind("relation"):  # Spares scoring every hit twice.
            return
        seeds = [
            hit
            for hit in self.best_first()
            if any(signal.convincing and source != "standing" for source, signal in hit.signals.items())
        ]
        earlier = set(self.hits)
        strengths = {hit.card.memory: min(1.0, _relevance(hit)) for hit in seeds}
        relations = [hit.card.memory for hit in seeds if hit.card.kind == "relation" and "path" in hit.signals]
        relations += self._index.linking(hit.card.memory for hit in seeds[:_SEEDS])
        for relation in self._view.resolve(dict.fromkeys(relations)):
            link = relation.version.content.link
            if link is None or link.type == COMPATIBLE or relation.state != "fresh":
                continue
            ends = list(self._view.resolve(link.memories))
            strength = _ONE_STEP * max(strengths.get(memory, 0) for memory in (relation.id, *link.memories))
            if all(end.applies for end in ends):
                cards = [*self._index.cards_of([relation.id, *link.memories]), *self._across(relation)]
                for card in cards:
                    if strengths.get(card.memory, 0) < strength:
                        reason = f"is linked by the {link.type} relation {relation.id[:SHORT_ID]}"
                        self.add(card, "relation", Signal(strength, reason))
        self._weigh_words(self.hits.keys() - earlier)

    def _across(self, relation: ResolvedMemory) -> Iterator[IndexRow]:
        """What is known of exactly the entities that a relation joins."""
        for reach in relation.checks.scopes:
            for place in self._index.places_at(reach.path):
                if reach.symbol in (None, place.symbol) and place.card.kind not in ("relation", "property"):
                    yield place.card

    def _age(self, card: IndexRow) -> float:
        return decay.age_in_days(max(card.created, self._opened.get(card.memory, "")), self._now)

    def score(self, hit: Hit) -> float:
        card = hit.card
        if (factor := self._factors.get(card.row)) is None:
            factor = self._factors[card.row] = decay.weight(card.kind) * decay.fading(card, self._age(card))
        return _relevance(hit) * factor

    def best_first(self, *, convincing: bool = False) -> list[Hit]:
        hits = (hit for hit in self.hits.values() if not convincing or any(map(_convincing, hit.signals.values())))
        return sorted(hits, key=lambda hit: (self.score(hit), hit.card.created, hit.card.memory), reverse=True)

    def explain(self, memory: MemoryId) -> tuple[str, ...]:
        hit = self.hits[memory]
        card, age = hit.card, self._age(hit.card)
        signals = sorted(hit.signals.items(), key=lambda pair: pair[0] != "words")
        return (
            *(f"{source} +{signal.strength:.2f}: it {signal.reason}" for source, signal in signals),
            f"kind x{decay.weight(card.kind):.2f}: {card.kind}",
            f"age x{decay.fading(card, age):.2f}: learned, confirmed or opened {int(age)} days ago",
            f"score {self.score(hit):.2f}",
        )

    def resolve(self, hits: Sequence[Hit]) -> Iterator[ResolvedMemory | None]:
        """For each hit, the memory if it applies here."""
        resolved = self._view.resolve_each((hit.card.memory for hit in hits), batch=16)
        for hit, standing in zip(hits, resolved, strict=True):
            wanted = standing and standing.applies and self._still_hit(hit, standing) and self._in_force(hit, standing)
            yield standing if wanted else None

    def count_unretired(self, hits: Sequence[Hit]) -> int:
        """How many of the hits could be served, without the cost of judging each."""
        retired = self._index.ever_retired()
        return sum(hit.card.memory not in retired for hit in hits)

    def _still_hit(self, hit: Hit, standing: ResolvedMemory) -> bool:
        """The index covers every version, so a hit counts only if the version in force would have been one."""
        content, signals = standing.version.content, hit.signals
        others = (entry.content for entry in standing.history.versions if entry.content is not content)
        if all(other.statement == content.statement for other in others):
            return True
        if "standing" in signals and (content.pinned or content.general or not (self._terms or self._focus)):
            return True
        if "path" in signals and any(self._places.applies_to(standing, focus.path) for focus in self._focus):
            return True
        current = hit.card.created >= standing.history.wording(standing.version).record.created
        indirect = signals.keys() - {"standing", "path", "words"}
        return bool(indirect and current) or self._index.matches(standing.version.id, self._terms)

    def _in_force(self, hit: Hit, standing: ResolvedMemory) -> bool:
        """Not a property that a nearer one overrides, nor a relation to a memory that does not apply."""
        content = standing.version.content
        if content.link:
            return sum(end.applies for end in self._view.resolve(content.link.memories)) == len(content.link.memories)
        if content.key and self._focus and standing.state == "fresh":
            return any(self._properties.in_force(standing, focus.entity) for focus in self._focus)
        return True


def _relevance(hit: Hit) -> float:
    return float(sum(map(_strength, hit.signals.values())))


def _closeness(focus: Anchor, place: LocationRow) -> float:
    if place.form in ("folder", "glob"):
        return 1.0 if place.path == focus.path else _ONE_STEP
    if focus.symbol is None or place.symbol is None:
        return 1.0
    nested = f"{focus.symbol}.".startswith(f"{place.symbol}.") or place.symbol.startswith(f"{focus.symbol}.")
    return 1.0 if nested else _ONE_STEP**2
