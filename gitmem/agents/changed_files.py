"""Finding the files that a command changed, which it need not have named.

A session notes when it last looked. File times only choose what to look at; staleness is then judged by content.
"""

import os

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


def since_last_look(workspace: Workspace, sent: set[str]) -> list[str]:
    """Return the files with memory that were written or deleted since then. At a first look, git says which."""
    root = workspace.repo.root
    last_look = note_look(root, sent)
    with_memory = workspace.index.evidence_paths()
    if last_look is None and with_memory:
        return sorted(with_memory.intersection(WorkFiles(workspace.repo, workspace.checkout.files.objects).uncommitted))
    return sorted(path for path in with_memory if last_change(os.path.join(root, path)) >= (last_look or 0))
