"""From the versions of one memory to what it says here. Only parents order versions, never clocks."""

from collections.abc import Callable, Container, Iterable, Sequence

from gitmem.model.records import RecordId, Version


class VersionHistory:
    """All known versions of one memory. Untrusted ones link the others, and have no say themselves."""

    def __init__(self, entries: Iterable[Version], untrusted: Container[RecordId] = ()) -> None:
        self._untrusted = untrusted
        self._by_id = {entry.id: entry for entry in sorted(entries, key=lambda entry: entry.moment)}
        self.versions = self._parents_first()

    def _parents_first(self) -> list[Version]:
        ordered: dict[RecordId, Version] = {}
        waiting = list(reversed(self._by_id.values()))
        while waiting:
            missing = [parent for parent in self.parents(waiting[-1]) if parent.id not in ordered]
            if missing:
                waiting += missing
            else:
                entry = waiting.pop()
                ordered[entry.id] = entry
        return list(ordered.values())

    def parents(self, entry: Version) -> list[Version]:
        return [self._by_id[parent] for parent in entry.record.parents if parent in self._by_id]

    def past(self, entry: Version) -> dict[RecordId, Version]:
        """A version and all that it descends from."""
        found = {entry.id: entry}
        waiting = [entry]
        while waiting:
            for parent in self.parents(waiting.pop()):
                if parent.id not in found:
                    found[parent.id] = parent
                    waiting.append(parent)
        return found

    def heads(self, applies: Callable[[Version], bool] = lambda _: True) -> list[Version]:
        """The versions that apply and that no applying version descends from, oldest first."""
        heads: list[Version] = []
        replaced: set[RecordId] = set()
        for entry in reversed(self.versions):
            if entry.id not in replaced and entry.id not in self._untrusted and applies(entry):
                heads.append(entry)
                replaced.update(self.past(entry))
        return heads[::-1]

    @property
    def trusted(self) -> list[Version]:
        return [entry for entry in self.versions if entry.id not in self._untrusted]

    @property
    def unanswered(self) -> list[Version]:
        """The untrusted versions that no trusted one has followed, oldest first."""
        waiting = [entry for entry in self.versions if entry.id in self._untrusted]
        answered = {key for head in self.heads() for key in self.past(head)} if waiting else set()
        return [entry for entry in waiting if entry.id not in answered]

    def edits(self, entry: Version) -> set[RecordId]:
        """The revisions and retirements that led to a version."""
        past = self.past(entry)
        return {e.id for e in self.trusted if e.id in past and e.record.type in ("revise", "retire")}

    def contenders(self, heads: Sequence[Version]) -> list[Version]:
        """The heads that have a say: one that has only confirmed yields to one that revised or retired."""
        if len(heads) == 1:
            return list(heads)
        edits = [self.edits(head) for head in heads]
        return [head for head, own in zip(heads, edits, strict=True) if not any(own < other for other in edits)]

    def agree(self, one: Version, other: Version) -> bool:
        return one.content.statement == other.content.statement or self.edits(one) == self.edits(other)

    def confirmed(self, entry: Version) -> list[Version]:
        """A version, then the earlier ones that it only confirms. The statement held for the code of each."""
        chain = {entry.id: entry}
        waiting = [entry]
        while waiting:
            current = waiting.pop(0)
            if current.record.type == "confirm":
                earlier = [p for p in self.parents(current) if p.id not in chain and p.record.type != "retire"]
                chain.update((parent.id, parent) for parent in earlier)
                waiting += earlier
        return [version for version in chain.values() if version is entry or version.id not in self._untrusted]

    def wording(self, entry: Version) -> Version:
        """The version that gave this one its text."""
        past = self.past(entry)
        return next(e for e in (*self.trusted, entry) if e.id in past and e.content.text == entry.content.text)
