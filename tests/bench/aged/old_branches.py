"""Git's own repository, with old unmerged branches that each have a memory on one busy file."""

import shutil
from typing import NamedTuple

from tests.bench.aged import probes
from tests.bench.aged.clone import AUTHOR, Clone, library_in, new_remote
from tests.bench.speed.rounds import PEER_SECONDS

PROJECT = "git/git"
LAST_COMMIT = "1a3e64c6c4a623626ff0687008732a8e007e2a1c"
BUSY_FILE = "diff.c"
ON_MAIN = ("diff_setup_done", "diff_flush", "diffcore_std", "diff_opt_parse", "diff_addremove")
BRANCHES = 40
_COMMITS_APART = 200  # Along the first parents, which spreads the branches over some eight years.
TRIES = 5


class Try(NamedTuple):
    seconds: float  # Of wall time.
    served: int


def _build(site, source, folder):
    remote = new_remote(site, folder, source)
    site.git(remote, "update-ref", "refs/heads/main", LAST_COMMIT)
    author = Clone.of_remote(site, folder / AUTHOR)
    author.mem("init")
    starts = author.git("rev-list", "--first-parent", "main").split()[_COMMITS_APART::_COMMITS_APART]
    for number, start in enumerate(reversed(starts[:BRANCHES])):
        name = f"experiment_{number}"
        author.git("switch", "-c", name, start)
        with (author.path / BUSY_FILE).open("a") as file:
            file.write(f"\nint {name}(int width)\n{{\n\treturn width * {number + 2};\n}}\n")
        author.git("commit", "-qam", f"Try {name}")
        author.api.add(f"{name} scales the width by {number + 2}", on=[f"{BUSY_FILE}::{name}"])
        author.git("push", "-u", "origin", name)
    author.git("switch", "main")
    for name in ON_MAIN:
        author.api.add(f"{name} expects its options to be set up already", on=[f"{BUSY_FILE}::{name}"])
    author.git("push", "origin", "refs/memory/*")  # By hand, so that building does not wait for what is measured.
    shutil.rmtree(author.path / ".git/gitmem/cache")


def restore(site, source):
    """Return the author's clone, without a cache. It borrows the objects of `source`, as its remote does."""

    def build(folder):
        with library_in(site):
            _build(site, source, folder)

    digest = repr((LAST_COMMIT, str(source), BUSY_FILE, ON_MAIN, BRANCHES, _COMMITS_APART))
    return Clone(site, site.restore("old-branches", digest, build))


def _reads(site, clone):
    """Return how each read of the busy file went. Each is in a new session, and keeps the cache of the one before."""
    clone.set_up_agent()
    reads = (probes.hook("", clone.path, "PostToolUse", BUSY_FILE) for _ in range(TRIES))
    # Not `answer`, for which a hook that runs out of time is an error. Here it is a result.
    answers = (site.time(read.command, read.cwd, read.given, PEER_SECONDS) for read in reads)
    return [Try(done.seconds, probes.served(done)) for done in answers]


def tries(site, source):
    """Return the tries in a new clone, and those in the author's, by the name of the clone."""
    author = restore(site, source)
    new = Clone.of_remote(site, author.path.with_name("new"))
    new.mem("init")
    return {"A new clone, after `init`": _reads(site, new), "The author's, without a cache": _reads(site, author)}
