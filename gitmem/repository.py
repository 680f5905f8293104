"""The public entry point."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, TypeVar

import gitmem
from gitmem.errors import GitmemError
from gitmem.git.repo import Repo
from gitmem.model.records import Value
from gitmem.operations import convert as present
from gitmem.operations.read import search as reading
from gitmem.operations.settings import OPTIONS, Settings
from gitmem.operations.workspace import Workspace, run_in_workspace
from gitmem.recall.pack import Packed
from gitmem.recall.rank import Ranking
from gitmem.recall.tokens import estimate
from gitmem.state.resolver import ResolvedMemory
from gitmem.store.usage import Usage
from gitmem.sync import remotes
from gitmem.util.progress import Progress
from gitmem.util.text import summary

if TYPE_CHECKING:
    from gitmem.model.drafts import Draft
    from gitmem.results.memory import Remembered

T = TypeVar("T")

_LOCK_WAIT = 60


def _many(values: Sequence[str] | None) -> tuple[str, ...] | None:
    """One string is a sequence too, and would otherwise be taken letter by letter."""
    return None if values is None else (values,) if isinstance(values, str) else tuple(values)


def _tokens(listed: Iterable[gitmem.Memory]) -> int:
    return sum(estimate(summary(memory.kind, memory.text)) for memory in listed)


def _values(workspace: Workspace, given: Mapping[str, Value | None] | Sequence[str]) -> Mapping[str, Value | None]:
    if isinstance(given, Mapping):
        return given
    if not given:
        return {}
    from gitmem.operations.write import entities

    return entities.assignments(workspace, _many(given) or ())


class Repository:
    """The memory of the git checkout at `path`, by default the current folder.

    Paths given to its methods are relative to that folder, and ids may be unique prefixes. Each call sees the
    present state and holds nothing open afterwards. Failures raise `GitmemError`; `warn` receives the messages
    that are not failures, and `progress` the name, the finished steps and the total of long work.

    Writers take `via` (`human`, `agent` or `import`), and `everywhere` to make the
    record apply on every branch at once.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        warn: Callable[[str], None] | None = None,
        progress: Progress | None = None,
    ) -> None:
        self._progress = progress
        self._repo = Repo(None if path is None else os.fspath(path))
        self._warn = warn or (lambda message: None)

    def _run(self, operation: Callable[[Workspace], T], *, remind: bool = True) -> T:
        repo = self._repo.reopened()
        if remind and repo.remotes and not remotes.sharing(repo):
            self._warn("Memory is not shared from this clone yet. Set that up with: git mem init")
        return run_in_workspace(repo, self._warn, _LOCK_WAIT, operation, self._progress)

    def _note(self, use: str, memories: Iterable[gitmem.Memory | ResolvedMemory], tokens: int = 0) -> None:
        """Call it once the operation is over, since one may be run twice."""
        Usage(self._repo.state_dir).note(use, (memory.id for memory in memories), tokens)

    def _remember(self, draft: Draft, *, private: bool, everywhere: bool, via: str) -> Remembered:
        from gitmem.results.memory import Remembered

        memory, action = add_draft(self, draft, private=private, everywhere=everywhere, via=via)
        return Remembered(memory=memory, action=action)  # type: ignore[arg-type]

    def _packed_context(self, task: str, paths: Sequence[str], budget: int | None) -> tuple[Packed, Ranking]:
        return packed_context(self, task, paths, budget)

    # Modules that only some commands need are imported there, to keep the rest quick to start.

    def init(
        self, *, remote: str | None = None, hooks: bool = True, branch: bool = False, separate: bool = False
    ) -> gitmem.Setup:
        """Make `git push` and `git pull` carry memory, and fetch what the remote has.

        With `branch`, memory travels on a branch; with `separate`, to a remote of its own and nowhere else.
        """
        from gitmem.operations.clone import init as setup

        done = run(self, lambda space: setup.configure(space, remote, hooks=hooks, branch=branch, apart=separate))
        return run(self, lambda workspace: setup.first_fetch(workspace, *done))

    def doctor(self, *, fix: bool = False) -> list[gitmem.Finding]:
        """What is wrong with this clone's set-up or store. `fix` mends what is safe to mend."""
        from gitmem.operations.clone import doctor

        try:
            return run(self, lambda workspace: doctor.examine(workspace, fix=fix))
        except GitmemError as error:
            return [doctor.unreadable(error.message, error.hint)]

    def uninstall(self) -> gitmem.Setup:
        """Restore hooks and config. Memory stays."""
        from gitmem.operations.clone import init as setup

        return self._run(setup.uninstall, remind=False)

    def settings(self, key: str | None = None) -> list[gitmem.Setting]:
        """All settings, or just the one named."""

        # Without the store, so that a setting which keeps it from opening can still be mended.
        settings = Settings(self._repo.reopened())
        found = {name: settings.lookup(name) for name in (OPTIONS if key is None else [key])}
        return [
            gitmem.Setting(key=name, value=value, source=source, description=OPTIONS[name].description)
            for name, (value, source) in found.items()
        ]

    def configure(self, key: str, value: str | int | bool | None, *, team: bool = False) -> gitmem.Setting:
        """Set a value in git config, or with `team` in .gitmem.toml. None removes it."""
        Settings(self._repo.reopened()).store(key, value, team=team)
        return self.settings(key)[0]

    def add(
        self,
        text: str,
        *,
        kind: str | None = None,
        on: Sequence[str] | None = None,
        about: Sequence[str] | None = None,
        why: str | None = None,
        tags: Sequence[str] = (),
        pinned: bool = False,
        outcome: str | None = None,
        private: bool = False,
        everywhere: bool = False,
        via: str = "human",
    ) -> gitmem.Memory:
        """Remember something. With neither `on` nor `about`, they are read from the text.

        The same text on the same code returns the existing memory, reinforced. A `private` one never leaves
        this clone.
        """
        from gitmem.model.drafts import Draft

        draft = Draft(text, kind, _many(on), _many(about), why, _many(tags) or (), pinned, outcome)
        return add_draft(self, draft, private=private, everywhere=everywhere, via=via)[0]

    def add_jsonl(
        self, data: bytes | str, *, private: bool = False, everywhere: bool = False, via: str = "human"
    ) -> list[gitmem.Memory]:
        """Remember one JSON object a line, all or none. Returns the memories in input order."""
        from gitmem.operations.write import add as remember
        from gitmem.operations.write import jsonl

        def write(workspace: Workspace) -> list[gitmem.Memory]:
            drafts = jsonl.drafts(data, self._warn)
            added = remember.add(workspace, drafts, via=via, private=private, everywhere=everywhere)
            return list(map(present.memory, added))

        return self._run(write)

    def set(
        self,
        entity: str,
        values: Mapping[str, Value | None] | Sequence[str],
        *,
        everywhere: bool = False,
        via: str = "human",
    ) -> list[gitmem.Memory]:
        """Set properties, from a mapping or from KEY=VALUE strings. None, or an empty VALUE, removes one."""
        from gitmem.operations.write import entities

        def write(workspace: Workspace) -> list[ResolvedMemory]:
            return entities.set_properties(
                workspace, entity, _values(workspace, values), via=via, everywhere=everywhere
            )

        return list(map(present.memory, self._run(write)))

    def link(
        self,
        source: str,
        type: str,
        target: str,
        *,
        why: str | None = None,
        everywhere: bool = False,
        via: str = "human",
    ) -> gitmem.Memory:
        """Relate two entities or memories."""
        from gitmem.operations.write import entities

        return present.memory(
            self._run(lambda space: entities.link(space, source, type, target, why, via=via, everywhere=everywhere))
        )

    def merge(self, keep: str, *others: str, everywhere: bool = False, via: str = "human") -> gitmem.Memory:
        """Keep one memory's text, give it the reasons, tags and code of the others, and retire those."""
        from gitmem.operations.write import edit as maintain

        return present.memory(
            self._run(lambda space: maintain.merge(space, keep, others, via=via, everywhere=everywhere))
        )

    def propose(self, proposals: Iterable[gitmem.Proposal], *, dry_run: bool = False) -> list[gitmem.Proposal]:
        """Put proposals up for review, and return those that are valid and not already known or rejected."""
        from gitmem.operations.write.proposals import propose

        return self._run(lambda workspace: propose(workspace, proposals, dry_run=dry_run), remind=False)

    def proposals(self) -> list[gitmem.Proposal]:
        """Those that wait in this worktree, oldest first."""
        from gitmem.operations.write.proposals import waiting

        return self._run(waiting, remind=False)

    def accept(
        self, *ids: str, text: str | None = None, private: bool = False, everywhere: bool = False
    ) -> list[gitmem.Memory]:
        """Carry proposals out; a single one may be given another `text`."""
        from gitmem.operations.write.proposals import accept

        return list(
            map(
                present.memory,
                self._run(lambda workspace: accept(workspace, ids, text, private=private, everywhere=everywhere)),
            )
        )

    def reject(self, *ids: str) -> None:
        """Drop proposals, so that they are not made again."""
        from gitmem.operations.write.proposals import reject

        self._run(lambda workspace: reject(workspace, ids), remind=False)

    def confirm(self, *ids: str, everywhere: bool = False, via: str = "human") -> list[gitmem.Memory]:
        """Declare memories true of the code as it is now. This also restores retired ones and adopts orphans."""
        from gitmem.operations.write import edit as maintain

        confirmed = self._run(lambda workspace: maintain.confirm(workspace, ids, via=via, everywhere=everywhere))
        return list(map(present.memory, confirmed))

    def revise(
        self,
        id: str,
        text: str | None = None,
        *,
        kind: str | None = None,
        on: Sequence[str] | None = None,
        about: Sequence[str] | None = None,
        why: str | None = None,
        tags: Sequence[str] | None = None,
        pinned: bool | None = None,
        outcome: str | None = None,
        everywhere: bool = False,
        via: str = "human",
    ) -> gitmem.Memory:
        """Replace what is given and keep the rest. The code as it is now becomes the evidence."""
        from gitmem.operations.write import edit as maintain

        given = {"text": text, "kind": kind, "why": why, "tags": _many(tags), "pinned": pinned, "outcome": outcome}
        changes = {name: value for name, value in given.items() if value is not None}
        ties = _many(on), _many(about)
        return present.memory(
            self._run(lambda workspace: maintain.revise(workspace, id, changes, *ties, via=via, everywhere=everywhere))
        )

    def forget(
        self, *ids: str, why: str | None = None, everywhere: bool = False, via: str = "human"
    ) -> list[gitmem.Memory]:
        """Retire memories. Their history stays."""
        from gitmem.operations.write import edit as maintain

        retired = self._run(lambda workspace: maintain.forget(workspace, ids, why, via=via, everywhere=everywhere))
        return list(map(present.memory, retired))

    def purge(self, *ids: str, why: str | None = None) -> gitmem.Purged:
        """Erase memories with all their history, here and on the remotes. This cannot be undone."""
        from gitmem.operations.write.purge import purge

        return self._run(lambda workspace: purge(workspace, ids, why))

    def share(self, *ids: str, everywhere: bool = False) -> list[gitmem.Memory]:
        """Make private memories the team's. Each gets a new id, and its history stays private."""
        from gitmem.operations.write import edit as maintain

        return list(map(present.memory, self._run(lambda space: maintain.share(space, ids, everywhere=everywhere))))

    def get(self, id: str) -> gitmem.Memory:
        """One memory in any state, with the diff of each piece of evidence that has changed."""
        return self._run(lambda workspace: present.detailed(workspace, workspace.identify(id)))

    def show(self, name: str) -> gitmem.Memory | gitmem.Entity:
        """Open a memory by its id, which also renews its rank in this clone, or an entity by its name."""
        from gitmem.operations.read import entity as card
        from gitmem.operations.write import entities

        def read(workspace: Workspace) -> gitmem.Memory | gitmem.Entity:
            found = entities.memory_or_entity(workspace, name)
            if not isinstance(found, str):
                return card.card(workspace, found)
            workspace.usage.open(found)
            return present.detailed(workspace, found)

        shown = self._run(read)
        if isinstance(shown, gitmem.Memory):
            self._note("show", [shown])
        else:
            self._note("show", (*shown.facts, *shown.notes, *shown.relations, *(p.memory for p in shown.properties)))
        return shown

    def impact(self, anchor: str) -> gitmem.Impact:
        """The callers, importers, tests and memories of a file, a `FILE::SYMBOL` or a symbol with no namesake."""
        from gitmem.operations.read import impact

        found = self._run(lambda workspace: impact.impact(workspace, anchor))
        self._note("impact", found.memories, _tokens(found.memories))
        return found

    def memories(
        self,
        path: str | None = None,
        *,
        states: Sequence[str] = ("fresh", "stale"),
        kinds: Sequence[str] = (),
        where: Mapping[str, Value] | Sequence[str] = (),
        at: str | None = None,
    ) -> list[gitmem.Memory]:
        """Memories, oldest first, as they stand now or `at` a commit.

        `path` keeps those that concern it, and `where` those on entities with these properties.
        """
        from gitmem.operations.read import listing

        def read(workspace: Workspace) -> list[ResolvedMemory]:
            values = {key: "" if value is None else value for key, value in _values(workspace, where).items()}
            return listing.memories(workspace, path, _many(states) or (), _many(kinds) or (), at, values)

        return list(map(present.memory, self._run(read)))

    def search(
        self, query: str, *, paths: Sequence[str] = (), limit: int = 10, explain: bool = False
    ) -> list[gitmem.Memory]:
        """Fresh and stale memories, best first. `explain` fills in their `ranking`."""
        found = present.ranked(
            *self._run(lambda space: reading.search(space, query, _many(paths) or (), limit)), explain
        )
        self._note("search", found, _tokens(found))
        return found

    def search_code(self, query: str, *, paths: Sequence[str] = (), limit: int = 10) -> list[gitmem.CodeMatch]:
        """The symbols nearest in meaning, best first, within `paths` if given. Needs the `model` setting."""
        from gitmem.operations.read import semantic as meaning

        return self._run(lambda space: meaning.search_code(space, query, _many(paths) or (), limit), remind=False)

    def context(
        self, task: str = "", *, paths: Sequence[str] = (), budget: int | None = None, explain: bool = False
    ) -> gitmem.Context:
        """What an agent should know. With no task or path, it follows the files changed on this branch."""

        packed, ranking = packed_context(self, task, _many(paths) or (), budget)
        return gitmem.Context(
            text=packed.text,
            tokens=packed.tokens,
            memories=tuple(present.ranked(packed.served, ranking, explain)),
            recheck=tuple(present.ranked(packed.recheck, ranking, explain)),
            omitted=packed.omitted,
        )

    def map(self, paths: Sequence[str] = (), *, budget: int | None = None) -> gitmem.Map:
        """A ranked outline of the code, or of that around `paths`, which marks where memory exists."""
        from gitmem.operations.read.map import outline

        return self._run(lambda workspace: outline(workspace, _many(paths) or (), budget))

    def log(
        self, id: str | None = None, *, since: datetime | str | None = None, author: str | None = None
    ) -> list[gitmem.Event]:
        """What was recorded on any branch, newest first; of one memory if `id` is given."""
        from gitmem.operations.read import listing

        return [
            present.event(*found)
            for found in self._run(lambda space: listing.log(space, id, since, author), remind=not id)
        ]

    def review(self, path: str | None = None, *, mine: bool = False) -> list[gitmem.Memory]:
        """The memories that need a decision: stale, in conflict or orphaned."""
        from gitmem.operations.read import listing

        return self._run(
            lambda space: present.with_purges(
                space, map(present.memory, listing.needing_review(space, path, mine=mine))
            )
        )

    def diff(self, commits: str | None = None) -> gitmem.Diff:
        """What a range does to memory. `A..B` runs from their merge base to B, and `A` to the work tree.

        By default, A is the default branch.
        """
        from gitmem.operations.review import diff_check as changes

        return self._run(lambda workspace: changes.diff(workspace, commits))

    def check(self, commits: str | None = None, *, staged: bool = False) -> gitmem.Check:
        """Whether a range, as for `diff`, undoes a fix. With `staged`, it ends at the index and starts at HEAD."""
        from gitmem.operations.review import diff_check as changes

        found = self._run(lambda workspace: changes.check(workspace, commits, staged=staged))
        self._note("regression", found.regressions)
        return found

    def stats(self, *, since: datetime | str | None = None) -> gitmem.Stats:
        """What was served, opened and caught in this clone, `since` a time if given, and what is stale or unused."""
        from gitmem.operations.read.stats import stats

        return self._run(lambda workspace: stats(workspace, since))

    def status(self) -> gitmem.Status:
        """What needs attention, and whether sharing works."""
        from gitmem.operations.clone import init as setup

        return self._run(setup.status)

    def sync(self, *, remote: str | None = None) -> gitmem.Synced:
        """Fetch all memory from the remote and publish all of this clone's, whatever its branch."""
        from gitmem.operations.clone import remote as share

        name, received, sent = self._run(lambda workspace: share.sync(workspace, remote))
        return gitmem.Synced(remote=name, received=received, sent=sent)


def run(repository: Repository, operation: Callable[[Workspace], T]) -> T:
    """For gitmem's own front ends: an operation that is not part of the public API."""
    return repository._run(operation, remind=False)


def add_draft(
    repository: Repository, draft: Draft, *, private: bool, everywhere: bool, via: str
) -> tuple[gitmem.Memory, str]:
    """For gitmem's own front ends: `add`, and whether its record was an `add`, a `confirm` or a `revise`."""
    from gitmem.operations.write import add as remember

    [added] = repository._run(
        lambda space: remember.add(space, [draft], via=via, private=private, everywhere=everywhere)
    )
    return present.memory(added), added.version.record.type


def packed_context(
    repository: Repository, task: str, paths: Sequence[str], budget: int | None
) -> tuple[Packed, Ranking]:
    """For gitmem's own front ends: `context` before it is made into results, which printing its text can do without."""
    packed, ranking = repository._run(lambda workspace: reading.context(workspace, task, paths, budget))
    repository._note("context", (*packed.served, *packed.recheck), packed.tokens)
    return packed, ranking


def root_of(repository: Repository) -> str:
    """For gitmem's own front ends: the work tree's root, without opening the store."""
    return repository._repo.root
