"""The public entry point. Each method only converts its arguments, calls one operation and converts the result.

A method imports its operation when it is called, which keeps every other command quick to start.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, TypeVar

import gitmem
from gitmem.errors import GitmemError, InvalidInputError
from gitmem.git.network import without_credentials
from gitmem.git.repo import Repo
from gitmem.model.drafts import Draft, Forbidden, Revision
from gitmem.model.records import Value
from gitmem.operations import convert
from gitmem.operations.settings import OPTIONS, Settings
from gitmem.operations.workspace import Workspace, run_in_workspace
from gitmem.operations.write.policy import Author
from gitmem.recall.tokens import estimate
from gitmem.state.resolved import ResolvedMemory
from gitmem.store.usage import Usage
from gitmem.sync import remotes
from gitmem.util.progress import Progress
from gitmem.util.text import summary

if TYPE_CHECKING:
    from gitmem.recall.pack import Packed, Skip
    from gitmem.recall.rank import Ranking

T = TypeVar("T")

_LOCK_WAIT = 60  # Seconds.


def _strings(values: Sequence[str] | None) -> tuple[str, ...]:
    """Return an argument's strings. One string is a sequence too, and would otherwise be taken letter by letter."""
    return (values,) if isinstance(values, str) else tuple(values or ())


def _forbidden(
    patterns: Sequence[str] | None, examples: Sequence[str] | None, commands: Sequence[str] | None
) -> Forbidden:
    patterns, examples, commands = ([one] if isinstance(one, str) else one for one in (patterns, examples, commands))
    return Forbidden(patterns, examples, commands)


def _strings_if_given(values: Sequence[str] | None) -> tuple[str, ...] | None:
    return None if values is None else _strings(values)


def _tokens(listed: Iterable[gitmem.Memory]) -> int:
    """Return about how many tokens it takes to list some memories."""
    return sum(estimate(summary(memory.kind, memory.text)) for memory in listed)


def _property_values(
    workspace: Workspace, given: Mapping[str, Value | None] | Sequence[str]
) -> Mapping[str, Value | None]:
    """Return property values that were given as a mapping, or as KEY=VALUE strings."""
    if isinstance(given, Mapping):
        return given
    if not given:
        return {}
    from gitmem.operations.write import entities

    return entities.assignments(workspace, _strings(given))


class Repository:
    """The memory of the git checkout at `path`, by default the current folder.

    Paths given to its methods are relative to that folder, and ids may be unique prefixes. Each call sees the
    present state and holds nothing open afterwards. Failures raise `GitmemError`; `warn` receives the messages
    that are not failures, and `progress` the name, the finished steps and the total of long work.

    Writers take `via` (`human`, `agent` or `import`), and `everywhere` to make the record apply on every branch at
    once. An agent cannot pin, and its change to a pinned memory is refused and left as a proposal.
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
        self._repo.git.require_version()
        self._listener = warn
        self._warn = warn or (lambda message: None)

    def _run(self, operation: Callable[[Workspace], T], *, remind: bool = True) -> T:
        """Run an operation and return its result. With `remind`, warn if this clone has not run `init`."""
        repo = self._repo.reopened()
        repo.load()
        if remind and repo.remotes and not remotes.sharing(repo):
            self._warn("Memory is not shared from this clone yet. Set that up with: git mem init")
        return run_in_workspace(repo, self._listener, _LOCK_WAIT, operation, self._progress)

    def _note_use(
        self, use: str, memories: Iterable[gitmem.Memory | gitmem.Violation | ResolvedMemory], tokens: int = 0
    ) -> None:
        """Log a use for `stats`. Call this once the operation is over, since an operation may be run twice."""
        Usage(self._repo.state_dir).note(use, (memory.id for memory in memories), tokens)

    def _packed_context(
        self,
        task: str,
        paths: Sequence[str],
        budget: int | None,
        skip_in: Callable[[Workspace], Skip | None] = lambda workspace: None,
    ) -> tuple[Packed, Ranking]:
        from gitmem.operations.read import search

        packed, ranking = self._run(
            lambda workspace: search.context(workspace, task, _strings(paths), budget, skip_in(workspace))
        )
        self._note_use("context", (*packed.served, *packed.recheck), packed.tokens)
        return packed, ranking

    # Setting up

    def init(
        self, *, remote: str | None = None, hooks: bool = True, branch: bool = False, separate: bool = False
    ) -> gitmem.Setup:
        """Make `git push` and `git pull` carry memory, and fetch what the remote has.

        With `branch`, memory travels on a branch; with `separate`, to a remote of its own and nowhere else.
        """
        from gitmem.operations.clone import init

        configured = self._run(
            lambda workspace: init.configure(workspace, remote, hooks=hooks, branch=branch, apart=separate),
            remind=False,
        )
        return self._run(lambda workspace: init.first_fetch(workspace, configured), remind=False)

    def doctor(self, *, fix: bool = False) -> list[gitmem.Finding]:
        """Return what is wrong with this clone's set-up, store or agent settings. `fix` mends what is safe to mend."""
        from gitmem.agents.setup import install
        from gitmem.operations.clone import doctor

        try:
            findings = self._run(lambda workspace: doctor.examine(workspace, fix=fix), remind=False)
        except GitmemError as error:
            findings = [doctor.unreadable(self._repo.reopened(), error, fix=fix)]
            if findings[0].fixed:
                return findings + self.doctor(fix=fix)
        return findings + install.findings(self._repo.root)

    def uninstall(self) -> gitmem.Setup:
        """Restore hooks and config. Memory stays."""
        from gitmem.operations.clone import init

        return self._run(init.uninstall, remind=False)

    # These two do without the store, so that a setting which keeps it from opening can still be mended.

    def settings(self, key: str | None = None) -> list[gitmem.Setting]:
        """Return all settings, or just the one named."""
        settings = Settings(self._repo.reopened())
        for sentence in settings.ignored_keys():
            self._warn(sentence)
        found = []
        for name in list(OPTIONS) if key is None else [key]:
            value, source = settings.lookup(name)
            found.append(gitmem.Setting(key=name, value=value, source=source, description=OPTIONS[name].description))
        return found

    def configure(self, key: str, value: str | int | bool | None, *, team: bool = False) -> gitmem.Setting:
        """Set a value in git config, or with `team` in .gitmem.toml. None removes it."""
        Settings(self._repo.reopened()).store(key, value, team=team)
        return self.settings(key)[0]

    # Remembering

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
        commit: str | None = None,
        forbid: Sequence[str] | None = None,
        example: Sequence[str] | None = None,
        forbid_command: Sequence[str] | None = None,
        private: bool = False,
        everywhere: bool = False,
        via: str = "human",
    ) -> gitmem.Memory:
        """Remember something. With neither `on` nor `about`, the code that the text is about is searched for.

        The same text on the same code returns the existing memory, reinforced. A `private` one never leaves
        this clone. `commit` makes it a fix that guards that commit's change.

        `forbid` has ast-grep patterns, each with its `example`, and `forbid_command` the first words of commands.
        Each may be one string.
        """
        from gitmem.operations.write import add

        on, about = _strings_if_given(on), _strings_if_given(about)
        forbidden = _forbidden(forbid or None, example or None, forbid_command or None)
        draft = Draft(text, kind, on, about, why, _strings(tags), pinned, outcome, commit=commit, forbidden=forbidden)
        [stored] = self._run(lambda workspace: add.add(workspace, [draft], Author(via, everywhere), private=private))
        return convert.written(stored)

    def add_jsonl(
        self, data: bytes | str, *, private: bool = False, everywhere: bool = False, via: str = "human"
    ) -> list[gitmem.Memory]:
        """Remember one JSON object a line, all or none. Return the memories in input order."""
        from gitmem.operations.write import add, jsonl

        def write(workspace: Workspace) -> list[gitmem.Memory]:
            added = add.add(workspace, jsonl.drafts(data, self._warn), Author(via, everywhere), private=private)
            return [convert.written(stored) for stored in added]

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
            parsed = _property_values(workspace, values)
            return entities.set_properties(workspace, entity, parsed, Author(via, everywhere))

        return convert.memories(self._run(write))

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

        author = Author(via, everywhere)
        return convert.memory(self._run(lambda workspace: entities.link(workspace, source, type, target, why, author)))

    # Proposals

    def propose(self, proposals: Iterable[gitmem.Proposal], *, dry_run: bool = False) -> list[gitmem.Proposal]:
        """Put proposals up for review, and return those that are valid and not already known or rejected."""
        from gitmem.operations.write.proposals import propose

        return self._run(lambda workspace: propose(workspace, proposals, dry_run=dry_run), remind=False)

    def proposals(self) -> list[gitmem.Proposal]:
        """Return the proposals that wait in this worktree, oldest first."""
        from gitmem.operations.write.proposals import waiting

        return self._run(waiting, remind=False)

    def accept(
        self, *ids: str, text: str | None = None, private: bool = False, everywhere: bool = False
    ) -> list[gitmem.Memory]:
        """Carry proposals out, and return their memories. A single one may be given another `text`."""
        from gitmem.operations.write.accept import accept

        accepted = self._run(lambda workspace: accept(workspace, ids, text, private=private, everywhere=everywhere))
        return convert.memories(accepted)

    def reject(self, *ids: str) -> None:
        """Drop proposals, so that they are not made again."""
        from gitmem.operations.write.proposals import reject

        self._run(lambda workspace: reject(workspace, ids), remind=False)

    # Keeping memory true

    def confirm(self, *ids: str, everywhere: bool = False, via: str = "human") -> list[gitmem.Memory]:
        """Declare memories true of the code as it is now. This also restores retired ones and adopts orphans."""
        from gitmem.operations.write import edit

        return convert.memories(self._run(lambda workspace: edit.confirm(workspace, ids, Author(via, everywhere))))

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
        commit: str | None = None,
        forbid: Sequence[str] | None = None,
        example: Sequence[str] | None = None,
        forbid_command: Sequence[str] | None = None,
        everywhere: bool = False,
        via: str = "human",
    ) -> gitmem.Memory:
        """Replace what is given and keep the rest. The code as it is now becomes the evidence.

        An empty `forbid` removes its patterns, and an empty `forbid_command` its commands.
        """
        from gitmem.operations.write import edit

        on, about, tags = _strings_if_given(on), _strings_if_given(about), _strings_if_given(tags)
        revision = Revision(
            text, kind, on, about, why, tags, pinned, outcome, commit, _forbidden(forbid, example, forbid_command)
        )
        author = Author(via, everywhere)
        return convert.written(self._run(lambda workspace: edit.revise(workspace, id, revision, author)))

    def merge(self, keep: str, *others: str, everywhere: bool = False, via: str = "human") -> gitmem.Memory:
        """Keep one memory's text, give it the reasons, tags and code of the others, and retire those."""
        from gitmem.operations.write import edit

        author = Author(via, everywhere)
        return convert.memory(self._run(lambda workspace: edit.merge(workspace, keep, others, author)))

    def forget(
        self, *ids: str, why: str | None = None, everywhere: bool = False, via: str = "human"
    ) -> list[gitmem.Memory]:
        """Retire memories. Their history stays."""
        from gitmem.operations.write import edit

        return convert.memories(self._run(lambda workspace: edit.forget(workspace, ids, why, Author(via, everywhere))))

    def purge(self, *ids: str, why: str | None = None) -> gitmem.Purged:
        """Erase memories with all their history and copies, here and on the remotes. This cannot be undone."""
        from gitmem.operations.write.purge import purge

        return self._run(lambda workspace: purge(workspace, ids, why))

    def share(self, *ids: str, everywhere: bool = False) -> list[gitmem.Memory]:
        """Make private memories the team's. Each gets a new id, and its history stays private."""
        from gitmem.operations.write import edit

        return convert.memories(self._run(lambda workspace: edit.share(workspace, ids, Author(everywhere=everywhere))))

    # Reading

    def get(self, id: str) -> gitmem.Memory:
        """Return one memory in any state, with the diff of each piece of evidence that has changed."""
        return self._run(lambda workspace: convert.detailed(workspace, workspace.identify(id)))

    def show(self, name: str) -> gitmem.Memory | gitmem.Entity:
        """Open a memory by its id, which also renews its rank in this clone, or an entity by its name."""
        from gitmem.operations.read import entity

        shown = self._run(lambda workspace: entity.show(workspace, name))
        if isinstance(shown, gitmem.Memory):
            self._note_use("show", [shown])
        else:
            properties = (found.memory for found in shown.properties)
            self._note_use("show", (*shown.facts, *shown.notes, *shown.relations, *properties))
        return shown

    def impact(self, anchor: str) -> gitmem.Impact:
        """Return the callers, importers, tests and memories of a file, a `FILE::SYMBOL` or a unique symbol's name."""
        from gitmem.operations.read.impact import impact

        found = self._run(lambda workspace: impact(workspace, anchor))
        self._note_use("impact", found.memories, _tokens(found.memories))
        return found

    def memories(
        self,
        path: str | None = None,
        *,
        states: Sequence[str] = ("fresh", "stale"),
        kinds: Sequence[str] = (),
        where: Mapping[str, Value] | Sequence[str] = (),
        at: str | None = None,
        unchecked: bool = False,
    ) -> list[gitmem.Memory]:
        """Return memories, oldest first, as they stand now or `at` a commit.

        `path` keeps those that concern a file, a folder or a `FILE::SYMBOL`. `where` keeps those on entities with
        these properties. `unchecked` keeps the facts that no evidence checks.
        """
        from gitmem.operations.read import listing

        def read(workspace: Workspace) -> list[ResolvedMemory]:
            values = {key: "" if value is None else value for key, value in _property_values(workspace, where).items()}
            return listing.memories(workspace, path, _strings(states), _strings(kinds), at, values, unchecked=unchecked)

        return convert.memories(self._run(read))

    def search(
        self, query: str, *, paths: Sequence[str] = (), limit: int = 10, explain: bool = False
    ) -> list[gitmem.Memory]:
        """Return fresh and stale memories, best first. `explain` fills in their `ranking`."""
        from gitmem.operations.read import search

        best, ranking = self._run(lambda workspace: search.search(workspace, query, _strings(paths), limit))
        found = convert.ranked(best, ranking, explain)
        self._note_use("search", found, _tokens(found))
        return found

    def search_code(self, query: str, *, paths: Sequence[str] = (), limit: int = 10) -> list[gitmem.CodeMatch]:
        """Return the symbols nearest in meaning, best first, within `paths` if given. It needs the `model` setting."""
        from gitmem.operations.read.semantic import search_code

        return self._run(lambda workspace: search_code(workspace, query, _strings(paths), limit), remind=False)

    def context(
        self, task: str = "", *, paths: Sequence[str] = (), budget: int | None = None, explain: bool = False
    ) -> gitmem.Context:
        """Return what an agent should know. With no task or path, it follows the files changed on this branch."""
        packed, ranking = self._packed_context(task, paths, budget)
        return convert.context(packed, ranking, explain=explain)

    def map(self, paths: Sequence[str] = (), *, budget: int | None = None) -> gitmem.Map:
        """Return a ranked outline of the code, or of that around `paths`, which marks where memory exists."""
        from gitmem.operations.read.map import outline

        return self._run(lambda workspace: outline(workspace, _strings(paths), budget))

    def log(
        self, id: str | None = None, *, since: datetime | str | None = None, author: str | None = None
    ) -> list[gitmem.Event]:
        """Return what was recorded on any branch, newest first; of one memory if `id` is given."""
        from gitmem.operations.read import listing

        records = self._run(lambda workspace: listing.log(workspace, id, since, author), remind=not id)
        return [convert.event(record_id, record) for record_id, record in records]

    def review(self, path: str | None = None, *, mine: bool = False) -> list[gitmem.Memory]:
        """Return the memories that need a decision: stale, in conflict or orphaned. The contradicted come first.

        Last come some older facts that have no evidence, each with what is `offered` to it.
        """
        from gitmem.operations.review.queue import review_queue

        return self._run(lambda workspace: review_queue(workspace, path, mine=mine))

    def stats(self, *, since: datetime | str | None = None) -> gitmem.Stats:
        """Return what was served, opened and caught in this clone, `since` a time, and what is stale or unused."""
        from gitmem.operations.read.stats import stats

        return self._run(lambda workspace: stats(workspace, since))

    def status(self) -> gitmem.Status:
        """Return what needs attention, and whether sharing works."""
        from gitmem.operations.read.status import status

        return self._run(status)

    # Working with a team

    def diff(self, commits: str | None = None) -> gitmem.Diff:
        """Return what a range does to memory. `A..B` runs from their merge base to B, and `A` to the work tree.

        By default, A is the default branch.
        """
        from gitmem.operations.review import diff_check

        return self._run(lambda workspace: diff_check.diff(workspace, commits))

    def check(self, commits: str | None = None, *, staged: bool = False, fetch: bool = True) -> gitmem.Check:
        """Return whether a range, as for `diff`, undoes a fix or breaks a rule. `staged` takes the index instead.

        In CI, and after a failed fetch, it fetches memory first and raises if it cannot. `staged` or `fetch=False`
        keeps it offline.
        """
        return self._check(commits, staged=staged, fetch=fetch)

    def _check(self, commits: str | None, *, staged: bool, fetch: bool, most_shown: int | None = None) -> gitmem.Check:
        from gitmem.operations.clone.ci import fetch_for_check
        from gitmem.operations.review import diff_check

        def run(workspace: Workspace) -> gitmem.Check:
            if fetch and not staged:
                fetch_for_check(workspace, has_range=commits is not None)
            return diff_check.check(workspace, commits, staged=staged, most_shown=most_shown)

        found = self._run(run)
        self._note_use("regression", found.regressions)
        self._note_use("violation", found.violations)
        return found

    def sync(self, *, remote: str | None = None, fork: str | None = None) -> gitmem.Synced:
        """Fetch all memory from the remote and publish all of this clone's, whatever its branch.

        With the URL of a `fork`, it only proposes the memory of that fork's merged work.
        """
        if fork is not None:
            from gitmem.operations.clone import forks

            if remote is not None:
                raise InvalidInputError("A fork and a remote cannot be synced at once", hint="Leave out --remote")
            proposed = self._run(lambda workspace: forks.propose_from(workspace, fork))
            return gitmem.Synced(remote=without_credentials(fork), received=0, sent=0, proposals=len(proposed))
        from gitmem.operations.clone.remote import sync

        counts = self._run(lambda workspace: sync(workspace, remote))
        return gitmem.Synced(remote=counts.remote, received=counts.received, sent=counts.sent)
