"""What to recall for an agent at each moment of its session, without being asked."""

import contextlib
import os
import re
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from gitmem.anchors.parse import path_from_root
from gitmem.clients.lines_read import Lines
from gitmem.errors import GitmemError
from gitmem.model.mood import is_standing
from gitmem.model.records import PROJECT, Anchor, MemoryId
from gitmem.operations.read import search
from gitmem.operations.workspace import Workspace
from gitmem.recall.pack import SIDE_SHARE, Packed, pack
from gitmem.recall.path_lookup import PathLookup
from gitmem.recall.rank import Ranking, Signal
from gitmem.state.resolved import ResolvedMemory
from gitmem.store.inbox import PROPOSALS, SESSIONS
from gitmem.sync import remotes
from gitmem.util import paths
from gitmem.util.text import plural

_SECONDS_BETWEEN_FETCHES = 600
_FETCH_SECONDS = 3  # For all remotes together.
_LEAST_FETCH_SECONDS = 0.1
_MAX_PATHS = 20
_MAX_FOUND = 5  # Files of one search whose memory is given.
_EXPLAINED_SIZE = 20_000  # Bytes of code. Further stale memories get their present lines, but not their commits.
_MAX_TASK = 8_000  # Characters. A prompt may hold a whole pasted file.
_LOOKS_LIKE_PATH = r"[\w.-]*[\w-][./][\w./-]*\w"  # A word with a dot or a slash inside it.

Skip = Callable[[ResolvedMemory], bool]  # Returns whether to leave a memory out.


class Recaller:
    """Chooses the memories for each moment. Every budget is in tokens."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.root = workspace.repo.root

    def fetch_if_due(self) -> None:
        """Fetch memory, if that has not been tried for a while and the remote answers quickly."""
        workspace = self._workspace
        marker = os.path.join(workspace.repo.state_dir, "fetched")
        with contextlib.suppress(OSError):
            age = time.time() - os.stat(marker).st_mtime
            if 0 <= age < _SECONDS_BETWEEN_FETCHES:
                return
        deadline = time.monotonic() + min(_FETCH_SECONDS, workspace.settings.number("timeout"))
        for remote in remotes.reading(workspace.repo):
            from gitmem.git import prompts
            from gitmem.operations.clone.remote import fetch

            prompts.use_ssh_batch_mode(workspace.store.repo)
            with contextlib.suppress(OSError, GitmemError):
                open(marker, "wb").close()
                fetch(workspace, remote, max(_LEAST_FETCH_SECONDS, deadline - time.monotonic()))

    def notices(self) -> list[str]:
        """Return what the agent should pass on to its user."""
        repo = self._workspace.repo
        notices = []
        if repo.remotes and not remotes.sharing(repo):
            notices.append("This clone has not run `git mem init`, so it neither gets nor shares the team's memory.")
        waiting = []
        for tray, noun in ((PROPOSALS, "proposal"), (SESSIONS, "earlier session")):
            count = len(self._workspace.inbox.names(tray))
            if count:
                waiting.append(plural(count, noun))
        if waiting:
            notices.append(f"Waiting for the user's `git mem review`: {' and '.join(waiting)}.")
        return notices

    def has_memory(self) -> bool:
        """Return whether anything was ever recorded in this clone's memory."""
        return self._workspace.index.count() > 0

    def is_in_use(self) -> bool:
        """Return whether this clone has memory, or is set up to share some."""
        return self.has_memory() or bool(remotes.sharing(self._workspace.repo))

    def at_start(self, cwd: str, budget: int, skip: Skip) -> Packed:
        """Return the pinned memories, and the rules and properties of the whole project and of the agent's folder."""
        workspace = self._workspace
        ranking = Ranking(
            workspace.resolver(), workspace.index, "", (), workspace.usage.opened(), mask=workspace.settings.mask
        )
        ranking.include(workspace.index.standing_rows(), "is project-wide")
        folder = paths.relative(os.path.realpath(cwd), self.root)
        is_subfolder = folder != PROJECT and not paths.is_within(folder, os.pardir)
        lookup = PathLookup(workspace.resolver(), workspace.index)
        for location in lookup.around(folder) if is_subfolder else ():
            ranking.add(location.index_row, "path", Signal(1, f"is about {location.path}"))

        def stands(memory: ResolvedMemory) -> bool:
            """The index covers earlier versions too, so a memory may have ceased to be a rule."""
            if is_standing(memory.content):
                return True
            is_rule = memory.is_rule or memory.content.kind == "property"
            return is_subfolder and is_rule and lookup.scope_covers(memory, folder)

        return _pack(ranking, budget, lambda memory: skip(memory) or not stands(memory))

    def for_prompt(self, prompt: str, budget: int, skip: Skip) -> Packed:
        """Return the memory that matches a prompt's words, and that of the files which it names."""
        task = prompt
        if len(prompt) > _MAX_TASK:
            half = _MAX_TASK // 2
            task = f"{prompt[:half]} {prompt[-half:]}"
        named = self.files_among(re.findall(_LOOKS_LIKE_PATH, task))
        workspace = self._workspace
        # By words and paths alone: loading a model would hold every prompt up.
        ranking = Ranking(workspace.resolver(), workspace.index, task, named, workspace.usage.opened())
        ranking.match_prompt()
        ranking.follow_relations()
        return _pack(ranking, budget, skip)

    def for_files(self, files: Sequence[Anchor], budget: int, skip: Skip) -> Packed:
        """Return the memory of the files that a tool touched. What has gone stale may take the whole budget."""
        ranking = search.ranking(self._workspace, "", files)
        return _pack(ranking, budget, skip, recheck_share=1)

    def for_found(self, words: Sequence[str], budget: int, skip: Skip) -> Packed:
        """Return the memory on the first files that a search found, of those that have any of their own."""
        with_memory = filter(self._workspace.index.locations_at, self._paths_among(words))
        return _pack(self._ranking_on(islice(with_memory, _MAX_FOUND), "is on a file that was found"), budget, skip)

    def for_changes(self, paths: Sequence[str], budget: int, skip: Skip) -> Packed:
        """Return the stale memories on files that have just changed."""
        ranking = self._ranking_on(paths, "is on a file that changed")
        return _pack(ranking, budget, lambda memory: memory.state != "stale" or skip(memory), recheck_share=1)

    def for_upkeep(self, memories: Sequence[MemoryId], budget: int) -> Packed:
        """Return these stale memories, each with its changed lines."""
        ranking = self._ranking_on((), "")
        ranking.include(self._workspace.index.index_rows_of(memories), "went stale")
        return _pack(ranking, budget, lambda memory: False, recheck_share=1)

    def _ranking_on(self, paths: Iterable[str], reason: str) -> Ranking:
        """Return the memories that name these very files, without those of their folders or their callees."""
        workspace = self._workspace
        ranking = Ranking(workspace.resolver(), workspace.index, "", (), {}, mask=workspace.settings.mask)
        for path in paths:
            ranking.include((location.index_row for location in workspace.index.locations_at(path)), reason)
        return ranking

    def for_output(self, output: str, budget: int, skip: Skip) -> Packed:
        """Return the fixes, gotchas and attempts that quote an error in a command's output."""
        from gitmem.recall import quoted_errors

        resolver = self._workspace.resolver()
        index = self._workspace.index
        ranking = Ranking(resolver, index, "", (), {}, mask=self._workspace.settings.mask)
        for row, strength in quoted_errors.remembered(resolver, index, output):
            ranking.add(row, "error", Signal(strength, "quotes this error"))
        return _pack(ranking, budget, skip, recheck_share=1)

    def files_among(self, words: Sequence[str]) -> list[Anchor]:
        """Return an anchor for each word that names a file of this work tree, or a missing one that memory knows."""
        return [Anchor(path) for path in self._paths_among(words)[:_MAX_PATHS]]

    def _paths_among(self, words: Sequence[str]) -> list[str]:
        paths = []
        for word in dict.fromkeys(words):
            with contextlib.suppress(GitmemError):
                path = path_from_root(self._workspace.repo, word)
                if path != PROJECT and self._is_known_file(path):
                    paths.append(path)
        return list(dict.fromkeys(paths))

    def parts_among(self, parts: Sequence[tuple[str, Lines]]) -> list[Anchor]:
        """Return an anchor for each range of lines whose word names such a file."""
        anchors = (file._replace(lines=lines) for word, lines in parts for file in self.files_among([word]))
        return list(islice(anchors, _MAX_PATHS))

    def _is_known_file(self, path: str) -> bool:
        files = self._workspace.checkout.files
        if files.is_file(path):
            return True
        return files.is_missing(path) and bool(self._workspace.index.locations_at(path))


def _pack(ranking: Ranking, budget: int, skip: Skip, *, recheck_share: int = SIDE_SHARE) -> Packed:
    ranking.explained_size = _EXPLAINED_SIZE
    return pack(ranking, budget, focused=False, skip=skip, recheck_share=recheck_share)
