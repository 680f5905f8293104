"""From the versions of one memory to what it says here. Only parents order versions, never clocks."""

from collections.abc import Callable, Container, Iterable, Sequence

from gitmem.model.records import Guard, RecordId, Version


def merged_guards(groups: Iterable[Iterable[Guard]]) -> tuple[Guard, ...]:
    """Return the guards of several versions, each once. It is confirmed if any of them has it so."""
    merged: dict[tuple[str, str], Guard] = {}
    for guards in groups:
        for guard in guards:
            if guard.confirmed or guard.identity not in merged:
                merged[guard.identity] = guard
    return tuple(merged.values())


class VersionHistory:
    """All known versions of one memory. Like commits, they form a graph through their parents.

    Untrusted versions link the others, and have no say themselves.
    """

    def __init__(self, versions: Iterable[Version], untrusted: Container[RecordId] = ()) -> None:
        self._untrusted = untrusted
        self._by_id = {version.id: version for version in sorted(versions, key=lambda version: version.moment)}
        self.versions = self._parents_first()
        if any(version.content.guards for version in self.versions):
            self._pass_guards_on()

    def _pass_guards_on(self) -> None:
        """Give each version that says nothing of guards those of its parents. The first release writes such versions.

        An untrusted version passes on what it got, and never its own.
        """
        passed: dict[RecordId, tuple[Guard, ...]] = {}
        for position, version in enumerate(self.versions):
            parents = self.contenders(self.parents(version))
            inherited = merged_guards(passed[parent.id] for parent in parents)
            own = version.content.guards
            passed[version.id] = inherited if own is None or version.id in self._untrusted else own
            if own is None and inherited:
                filled = version._replace(content=version.content._replace(guards=inherited))
                self.versions[position] = self._by_id[version.id] = filled

    def _parents_first(self) -> list[Version]:
        """Return the versions with each after its parents, and otherwise oldest first."""
        ordered: dict[RecordId, Version] = {}
        stack = list(reversed(self._by_id.values()))
        while stack:
            unplaced_parents = [parent for parent in self.parents(stack[-1]) if parent.id not in ordered]
            if unplaced_parents:
                stack += unplaced_parents
            else:
                version = stack.pop()
                ordered[version.id] = version
        return list(ordered.values())

    def parents(self, version: Version) -> list[Version]:
        """Return those of a version's parents that this clone has."""
        return [self._by_id[parent] for parent in version.record.parents if parent in self._by_id]

    def past(self, version: Version) -> dict[RecordId, Version]:
        """Return a version and all its ancestors, by id."""
        found = {version.id: version}
        stack = [version]
        while stack:
            for parent in self.parents(stack.pop()):
                if parent.id not in found:
                    found[parent.id] = parent
                    stack.append(parent)
        return found

    def heads(self, applies: Callable[[Version], bool] = lambda _: True) -> list[Version]:
        """Return the trusted versions that apply and that no other such version descends from, oldest first."""
        heads: list[Version] = []
        replaced: set[RecordId] = set()
        for version in reversed(self.versions):
            if version.id not in replaced and version.id not in self._untrusted and applies(version):
                heads.append(version)
                replaced.update(self.past(version))
        heads.reverse()
        return heads

    @property
    def trusted(self) -> list[Version]:
        """The versions that have a say, with parents first."""
        return [version for version in self.versions if version.id not in self._untrusted]

    @property
    def unanswered(self) -> list[Version]:
        """The untrusted versions that no trusted one descends from, oldest first."""
        untrusted = [version for version in self.versions if version.id in self._untrusted]
        if not untrusted:
            return []
        answered: set[RecordId] = set()
        for head in self.heads():
            answered.update(self.past(head))
        return [version for version in untrusted if version.id not in answered]

    def edits(self, version: Version) -> set[RecordId]:
        """Return the trusted revisions and retirements among a version and its ancestors."""
        past = self.past(version)
        return {one.id for one in self.trusted if one.id in past and one.record.type in ("revise", "retire")}

    def contenders(self, heads: Sequence[Version]) -> list[Version]:
        """Return the heads that compete. A head yields to one that has all of its edits and more.

        If Alice confirms a memory while Bob revises it, only Bob's version is left. If both revise it, both are.
        """
        if len(heads) == 1:
            return list(heads)
        edits = {head.id: self.edits(head) for head in heads}

        def yields(head: Version) -> bool:
            return any(edits[head.id] < other_edits for other_edits in edits.values())

        return [head for head in heads if not yields(head)]

    def agree(self, one: Version, other: Version) -> bool:
        """Return whether two versions say the same, or have only confirmations between them."""
        return one.content.statement == other.content.statement or self.edits(one) == self.edits(other)

    def confirmed(self, version: Version) -> list[Version]:
        """Return a version, then the earlier trusted ones that it only confirms, nearest first.

        The statement held for the code of each of them.
        """
        chain = {version.id: version}
        queue = [version]
        while queue:
            current = queue.pop(0)
            if current.record.type != "confirm":
                continue
            for parent in self.parents(current):
                if parent.id not in chain and parent.record.type != "retire":
                    chain[parent.id] = parent
                    queue.append(parent)
        return [one for one in chain.values() if one is version or one.id not in self._untrusted]

    def replaced(self, edit: Version) -> list[Version]:
        """Return the versions whose statement a revision or a retirement put an end to, with all their code."""
        return [earlier for parent in self.parents(edit) for earlier in self.confirmed(parent)]

    def corrects(self, edit: Version) -> bool:
        """Return whether the text that an edit replaced was wrong in itself, and not outdated by a change of its code.

        The first release does not say. Its edit is a correction if it still has all that code, unchanged.
        """
        if edit.record.corrects:
            return True
        kept = {(anchor.entity, anchor.fingerprint or anchor.blob) for anchor in edit.content.on}
        before = [anchor for parent in self.parents(edit) for anchor in parent.content.on]
        return bool(before) and all((anchor.entity, anchor.fingerprint or anchor.blob) in kept for anchor in before)

    def wording(self, version: Version) -> Version:
        """Return the version that gave this one its text: the first trusted ancestor with that text, or itself."""
        past = self.past(version)
        for earlier in self.trusted:
            if earlier.id in past and earlier.content.text == version.content.text:
                return earlier
        return version
