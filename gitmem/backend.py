"""All that the command line, the MCP server and the page may ask of the library.

Front ends import this module and no operation, so each operation and each policy exists once.
What `Backend` adds to `Repository` is not public API, and may change with any release.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from gitmem.git.process import Git
from gitmem.git.repo import Repo
from gitmem.model.drafts import Draft
from gitmem.operations import convert
from gitmem.operations.settings import OPTIONS
from gitmem.operations.write.policy import Author
from gitmem.repository import Repository

if TYPE_CHECKING:
    from gitmem.operations.work_tree_choice import WorkTreeChooser
    from gitmem.results.agents import Asking, Outcome
    from gitmem.results.history import Check, Proposal
    from gitmem.results.learning import Learned
    from gitmem.results.memory import Context, Memory, Remembered
    from gitmem.results.review import Questions, Step
    from gitmem.results.snapshot import Snapshot
    from gitmem.results.transfer import Report

OutboxRow = dict[str, object]  # One line of an outbox, in the form that `add --jsonl` reads.


class ContextText(NamedTuple):
    """The Markdown of `context`, and how many relevant memories did not fit."""

    text: str
    omitted: int


class Backend(Repository):
    """A repository with the operations that only gitmem's own front ends need."""

    @classmethod
    def at_root(cls, folder: str | None, *, warn: Callable[[str], None]) -> Backend:
        """Return the repository around a folder, or the current one, taking paths as relative to its root."""
        return cls(Repo(folder).root, warn=warn)

    @property
    def state_dir(self) -> str:
        """The folder under .git in which gitmem keeps this clone's own files."""
        return self._repo.state_dir

    # Remembering

    def remember(self, draft: Draft, *, private: bool = False, everywhere: bool = False, via: str) -> Remembered:
        """Do what `add` does, and also say whether the memory was new."""
        from gitmem.operations.write import add
        from gitmem.results.memory import Remembered

        [stored] = self._run(lambda workspace: add.add(workspace, [draft], Author(via, everywhere), private=private))
        return Remembered(memory=convert.written(stored), action=stored.action)

    def write_to_outbox(self, outbox: str, drafts: Sequence[Draft], *, via: str) -> list[OutboxRow]:
        """Check drafts and append them to a file, for where the repository cannot be written. Return the rows.

        A draft that only repeats a pinned memory gets none.
        """
        from gitmem.operations.write.outbox import append_drafts

        return self._run(lambda workspace: append_drafts(workspace, outbox, drafts, Author(via)), remind=False)

    def parse_jsonl(self, data: bytes) -> list[Draft]:
        """Return the drafts in a batch, as `add_jsonl` reads them."""
        from gitmem.operations.write import jsonl

        return jsonl.drafts(data, self._warn)

    # Learning from sessions

    def learn(self, transcript: str | None, agent: str | None, *, dry_run: bool) -> list[Proposal]:
        """Propose what a session taught: the transcript given, or else this worktree's latest."""
        from gitmem.learn import session

        return self._run(lambda workspace: session.learn(workspace, transcript, agent, dry_run=dry_run), remind=False)

    def learn_from_many(self, paths: Sequence[str], agent: str | None, *, everything: bool, dry_run: bool) -> Learned:
        """Propose what is new in some transcripts and folders, in all sessions, or else in the recent ones."""
        from gitmem.learn.many_sessions import learn

        return self._run(
            lambda workspace: learn(workspace, paths, agent, everything=everything, dry_run=dry_run), remind=False
        )

    def pending_proposals(self, path: str | None = None) -> list[Proposal]:
        """Return the proposals that wait, or those on a path, after reading the sessions that hooks have queued."""
        from gitmem.operations.write import queued_sessions

        if self._run(queued_sessions.transcripts, remind=False):
            from gitmem.learn import many_sessions

            waiting = self._run(many_sessions.pending, remind=False)
        else:
            waiting = self.proposals()
        if path is None or not waiting:
            return waiting
        from gitmem.operations.review.queue import proposals_on

        return self._run(lambda workspace: proposals_on(workspace, waiting, path), remind=False)

    # Checking

    def check_briefly(self, commits: str | None, *, staged: bool, fetch: bool, most_shown: int | None) -> Check:
        """Do what `check` does, but read the changes of only so many stale memories. None stands for all."""
        return self._check(commits, staged=staged, fetch=fetch, most_shown=most_shown)

    # Review by a model

    def review_questions(self, path: str | None, *, mine: bool, in_batches: bool) -> Questions:
        """Return what a model needs to settle the queue, after reading the sessions that hooks have queued."""
        from gitmem.agents.review_by_model import questions

        self.pending_proposals(None)
        return self._run(lambda workspace: questions(workspace, path, mine=mine, in_batches=in_batches), remind=False)

    def review_with(self, agent: str, asked: Questions) -> tuple[list[object], int]:
        """Return the items that an agent answers, and the number of its answers that could not be used."""
        from gitmem.agents.review_by_model import ask, usable_items

        replies = self._run(lambda workspace: ask(workspace, agent, asked), remind=False)
        # The code may have changed while the agent worked, which only a new workspace sees.
        return self._run(lambda workspace: usable_items(workspace, asked, replies), remind=False)

    def review_items(self, answer: str) -> list[object]:
        """Return the items in the text of an answer."""
        from gitmem.agents.review_by_model import items_in

        return items_in(answer)

    def plan_answers(self, items: Sequence[object], written: float | None = None) -> list[Step]:
        """Return what the items of an answer would do. `written` is the time of its file, if it has one."""
        from gitmem.agents.review_by_model import plan

        return self._run(lambda workspace: plan(workspace, items, written), remind=False)

    def carry_out_answers(self, items: Sequence[object]) -> list[Step]:
        """Store the items of an answer, and return what was done."""
        from gitmem.agents.review_by_model import settle

        return self._run(lambda workspace: settle(workspace, items))

    def keep_answers(self, items: Sequence[object]) -> str | None:
        """Save an answer that was not approved, and return its path as a shell takes it. None if that fails."""
        from gitmem.agents.review_by_model import keep

        return keep(self.state_dir, items)

    # Reading

    def context_text(self, task: str, *, paths: Sequence[str], budget: int | None) -> ContextText:
        """Return the text of `context` alone, which spares importing and building its results."""
        packed, _ = self._packed_context(task, paths, budget)
        return ContextText(packed.text, packed.omitted)

    def context_for(self, mcp_client: str, task: str, *, paths: Sequence[str], budget: int | None) -> Context:
        """Return `context` without the rules that a client has loaded by itself, or that are for another."""
        from gitmem.agents.loaded_rules import needless_for

        packed, ranking = self._packed_context(task, paths, budget, partial(needless_for, mcp_client))
        return convert.context(packed, ranking, explain=False)

    def completions(self, prefix: str) -> list[Memory]:
        """Return the memories to offer for a partly typed id. With nothing typed, only fresh and stale ones."""
        from gitmem.operations.read import listing

        found = self._run(lambda workspace: listing.beginning_with(workspace, prefix), remind=False)
        return convert.memories(found)

    def purge_targets(self, ids: Sequence[str]) -> list[Memory]:
        """Return the memories that `purge` would erase: those named, then their copies."""
        from gitmem.operations.write.purge import targets

        return convert.memories(self._run(lambda workspace: workspace.resolve(targets(workspace, ids))))

    def snapshot(self, *, private: bool) -> Snapshot:
        """Return all memory with its history and diffs, for reading away from the repository."""
        from gitmem.operations.read import snapshot

        return self._run(lambda workspace: snapshot.take(workspace, private=private), remind=False)

    # Files

    def import_files(self, files: Sequence[tuple[str, bytes]], *, history: bool, dry_run: bool) -> Report:
        """Store what the files say, each given by its name and content. With none, find those of the repository."""
        from gitmem.transfer.importers.gather import import_files

        return self._run(
            lambda workspace: import_files(workspace, files, history=history, dry_run=dry_run), remind=False
        )

    def export_records(self, *, unpublished: bool) -> list[str]:
        """Return a line of JSON for each shared record."""
        from gitmem.transfer import exporting

        return self._run(lambda workspace: exporting.records(workspace, unpublished=unpublished), remind=False)

    def render_rules(self, form: str, *, budget: int | None) -> str:
        """Return fresh memory as one block for an agent's rule file."""
        from gitmem.transfer import rule_files

        return self._run(lambda workspace: rule_files.render(workspace, form, budget), remind=False)

    def write_rules(self, form: str, *, remove: bool, budget: int | None) -> list[str]:
        """Put fresh memory in an agent's rule files, or take it out. Return the paths that changed."""
        from gitmem.transfer import rule_files

        return self._run(
            lambda workspace: rule_files.write(workspace, form, remove=remove, budget=budget), remind=False
        )

    # The steps of `setup`

    def has_run_init(self) -> bool:
        """Return whether this clone is set up for sharing, as far as it can be."""
        from gitmem.operations.clone import init

        return init.is_done(self._repo.reopened())

    def wants_git_hooks(self) -> bool:
        """Return False if the last `init` was told to install no hooks."""
        from gitmem.operations.clone import init

        return init.wants_hooks(self._repo.reopened())

    def setup_agents(self, names: Sequence[str], *, remove: bool, dry_run: bool) -> list[Outcome]:
        """Add our hooks and MCP server to the settings of these clients, or of those in use; or take them out."""
        from gitmem.agents.setup import install

        return self._run(
            lambda workspace: install.apply(workspace, names, remove=remove, dry_run=dry_run), remind=False
        )

    def start_asking(self, names: Sequence[str], *, dry_run: bool) -> Asking | None:
        """Turn `ask-at-end` on for these clients unless the user has set it, and return how it stands."""
        from gitmem.agents.setup import asking

        return self._run(lambda workspace: asking.turn_on(workspace, names, dry_run=dry_run), remind=False)

    def stop_asking(self) -> None:
        """Unset `ask-at-end` if no client is left to ask."""
        from gitmem.agents.setup import asking

        self._run(asking.take_back, remind=False)

    def propose_best_fixes(self, *, dry_run: bool) -> list[Proposal]:
        """Propose the few best explained fixes in the history, and return those that are not decided yet."""
        from gitmem.transfer.importers import commits

        return self._run(lambda workspace: commits.propose_best(workspace, dry_run=dry_run), remind=False)


# These need no repository.


def read_import(file: BinaryIO, name: str) -> bytes:
    """Return the content of a file to import, or refuse it as soon as it is known to be too large for its format."""
    from gitmem.transfer.importers.gather import load

    return load(file, name)


def work_tree_chooser() -> WorkTreeChooser:
    """Return what finds the work tree that an agent means, for a server that runs in the current folder."""
    from gitmem.operations.work_tree_choice import WorkTreeChooser

    return WorkTreeChooser(os.getcwd())


def setting_descriptions() -> dict[str, str]:
    """Return what each setting is for, by its key."""
    return {key: option.description for key, option in OPTIONS.items()}


def editor() -> str | None:
    """Return the shell command with which git would open the user's editor."""
    return Git.at(os.curdir, inherit=True).maybe("var", "GIT_EDITOR")
