"""Finding the files that a command changed, which it need not have named.

A session notes when it last looked. File times only choose what to look at; staleness is then judged by content.
"""

import os
from collections.abc import Iterable

from gitmem.git.workfiles import WorkFiles, last_change, now_for_files
from gitmem.model.codec import digest
from gitmem.operations.workspace import Workspace

_ROOT_BYTES = 4


def note_look(root: str, sent: set[str]) -> int | None:
    """Note among a session's keys that it looks at a work tree now. Return when it last did, in nanoseconds."""
    prefix = f"looked-{digest(os.fsencode(root), _ROOT_BYTES)}-"
    earlier = {key for key in sent if key.startswith(prefix)}
    sent -= earlier
    sent.add(f"{prefix}{now_for_files()}")
    times = [key.removeprefix(prefix) for key in earlier]
    return max((int(noted) for noted in times if noted.isdecimal()), default=None)


def since_last_look(workspace: Workspace, sent: set[str]) -> tuple[list[str], list[str]]:
    """Return the files with memory that were written or deleted since then, and all such files if there are guards.

    At a first look, git says which they are.
    """
    root = workspace.repo.root
    last_look = note_look(root, sent)
    with_memory = workspace.index.evidence_paths()
    has_patterns = bool(workspace.index.forbidden_patterns())
    asks_git = has_patterns or (last_look is None and with_memory)
    uncommitted = WorkFiles(workspace.repo, workspace.checkout.files.objects).uncommitted if asks_git else {}

    def changed(paths: Iterable[str]) -> list[str]:
        if last_look is None:
            return sorted(uncommitted.keys() & paths)
        return sorted(path for path in paths if last_change(os.path.join(root, path)) >= last_look)

    return changed(with_memory), changed(uncommitted if has_patterns else ())
