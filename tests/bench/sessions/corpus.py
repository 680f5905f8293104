"""The sessions that the developers of entireio/cli recorded on a branch of their repository."""

import hashlib
import json
import subprocess
from typing import NamedTuple

from tests.bench.downloads import run

CHECKPOINTS = "394f81fab87f71aa8938d91ff7a067c524ff344b"  # On the branch entire/checkpoints/v1.
HALVES = ("development", "held-out")


class Session(NamedTuple):
    id: str
    blob: str  # Its longest transcript.
    commit: str | None  # The one that it had led to by then, if the clone has it.

    @property
    def digest(self):
        return hashlib.sha256(self.id.encode()).digest()


def read_blob(clone, blob):
    return subprocess.run(["git", "-C", clone, "cat-file", "blob", blob], capture_output=True, check=True).stdout


def sessions(clone, half):
    """The sessions of one half. A hash of its id decides a session's half, and its place in the order."""
    entries = [line.split() for line in run("git", "-C", clone, "ls-tree", "-rl", CHECKPOINTS).splitlines()]
    files = {path: (int(size), blob) for _, _, blob, size, path in entries if size.isdigit()}
    commits = _commits_by_checkpoint(clone)
    found = {}
    for path in sorted((path for path in files if path.endswith("/full.jsonl")), key=files.get):
        described = files.get(path.replace("full.jsonl", "metadata.json"))
        if described:
            metadata = json.loads(read_blob(clone, described[1]))
            session = Session(
                str(metadata.get("session_id")), files[path][1], commits.get(metadata.get("checkpoint_id"))
            )
            found[session.id] = session
    in_half = [session for session in found.values() if HALVES[session.digest[0] % 2] == half]
    return sorted(in_half, key=lambda session: session.digest)


def _commits_by_checkpoint(clone):
    log = run("git", "-C", clone, "log", "--all", "--format=%H %(trailers:key=Entire-Checkpoint,valueonly,separator= )")
    return {checkpoint: commit for commit, *named in map(str.split, log.splitlines()) for checkpoint in named}
