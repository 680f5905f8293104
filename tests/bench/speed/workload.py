"""The memories, the edits that make some stale, and what is asked. The same in every run."""

import hashlib
import posixpath
from collections import Counter, defaultdict
from random import Random
from typing import NamedTuple

from tests.bench.speed.source import Symbol

KINDS = {"fact": 40, "gotcha": 20, "decision": 15, "convention": 10, "note": 7, "fix": 4, "attempt": 4}
REACHES = {"symbol": 87, "file": 10, "folder": 3}
PROJECT_WIDE = 12
STALE = 0.03
VERBS = ("Fix", "Change", "Add a test for", "Speed up", "Explain", "Refactor")


class Note(NamedTuple):
    kind: str
    text: str
    why: str | None
    reach: str
    symbol: Symbol  # What the text speaks of, whatever its reach.

    @property
    def place(self):
        path = self.symbol.path
        places = {"symbol": f"{path}::{self.symbol.name}", "file": path, "folder": posixpath.dirname(path)}
        return places.get(self.reach, ".")

    @property
    def anchored(self):
        return self.reach in ("symbol", "file")


def note_on(source, random, symbol, reach):
    kind = random.choices(list(KINDS), KINDS.values())[0]
    first, *rest = (source.phrase(random, symbol, random.randint(8, 18)) for _ in range(random.choice((1, 1, 2, 2, 3))))
    sentences = [f"{symbol.name} {first}" if reach == "symbol" else first.capitalize(), *map(str.capitalize, rest)]
    why = source.phrase(random, symbol, 12) if kind == "decision" else None
    return Note(kind, ". ".join(sentences), why, reach, symbol)


class Question(NamedTuple):
    path: str
    task: str
    query: str


class Workload:
    def __init__(self, source, size):
        self.source, self.size = source, size
        random = Random(size)
        reaches = ["project"] * PROJECT_WIDE + random.choices(list(REACHES), REACHES.values(), k=size - PROJECT_WIDE)
        random.shuffle(reaches)
        self.notes = [self._note(random, reach) for reach in reaches]
        self.edits = self._edits(random)
        stored = [(note.kind, note.text, note.why, note.place) for note in self.notes]
        self.digest = hashlib.sha256(repr((stored, self.edits)).encode()).hexdigest()
        on_symbols = [note for note in self.notes if note.reach == "symbol"]
        # One for each file. As with an agent's reads, those with much memory tend to come first.
        self._subjects = list({note.symbol.path: note for note in on_symbols}.values())

    def _note(self, random, reach):
        return note_on(self.source, random, random.choice(self.source.symbols), reach)

    def _edits(self, random):
        """The functions to change, by file. Each takes the memories on its class and its file with it."""
        fresh, edits, stale = Counter(note.place for note in self.notes), defaultdict(list), 0
        editable = list(dict.fromkeys(note.symbol for note in self.notes if note.symbol.editable))
        while stale < STALE * self.size:
            path, name, *_ = editable.pop(random.randrange(len(editable)))
            edits[path].append(name)
            stale += sum(fresh.pop(place, 0) for place in (path, f"{path}::{name}", f"{path}::{name.split('.')[0]}"))
        return dict(edits)

    def question(self, number):
        note, random = self._subjects[number % len(self._subjects)], Random(number)
        name, *words = note.text.replace(". ", " ").split()
        telling = sorted(dict.fromkeys(words), key=len)[-2:]
        task = f"{random.choice(VERBS)} {name} so that {self.source.phrase(random, note.symbol, 6)} {' '.join(telling)}"
        return Question(note.symbol.path, task, " ".join([name.rpartition(".")[2], *telling]))

    def new_note(self, number):
        return self._note(Random(f"new {number}"), "symbol")

    def fresh_functions(self, number, files):
        """A function with fresh memory in each of so many files."""
        candidates = {
            note.symbol.path: note.symbol.name
            for note in self.notes
            if note.reach == "symbol" and note.symbol.editable
            if note.symbol.name not in self.edits.get(note.symbol.path, ())
        }
        return Random(number).sample(sorted(candidates.items()), files)
