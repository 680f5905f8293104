"""Django as a repository with a remote and a workload's memory."""

import json
import shutil
import time
from functools import partial

from tests.bench.downloads import CommandError
from tests.bench.speed.source import edit

BATCHES = 5
SHORT_HISTORY = 100
LONG_HISTORY = 100_000
FIRST_COMMIT = "first"
_SECONDS_APART = 600


def _line(note):
    fields = {"text": note.text, "kind": note.kind, "why": note.why, "on" if note.anchored else "about": [note.place]}
    return json.dumps(fields | {"outcome": "failed" if note.kind == "attempt" else None})


def _filler(parent, times):
    """A stream for fast-import. Its commits change small files of their own, so that the code stays as it is."""
    for number, when in enumerate(times):
        yield f"commit refs/heads/main\ncommitter Bench <bench@example.com> {when} +0000\ndata 6\nChange\n"
        if number == 0:
            yield f"from {parent}\n"
        yield f"M 100644 inline changes/{number % 20}.txt\ndata {len(str(when))}\n{when}\n"


def _build(site, workload, commits, folder):
    work, remote = folder / "work", folder / "remote.git"
    git = partial(site.git, work)
    shutil.copytree(workload.source.root, work)
    now = int(time.time())
    first, *times = range(now - (commits + 1) * _SECONDS_APART, now, _SECONDS_APART)
    git("init", "-b", "main")
    git("init", "--bare", "-b", "main", remote)
    git("remote", "add", "origin", remote)
    git("add", "--force", ".")
    git("commit", "-qm", "Release", GIT_COMMITTER_DATE=f"{first} +0000", GIT_AUTHOR_DATE=f"{first} +0000")
    git("tag", FIRST_COMMIT)
    git("push", "-u", "origin", "main", FIRST_COMMIT)
    git("remote", "set-head", "origin", "main")
    site.mem(work, "init", "--no-hooks")
    share = commits // BATCHES
    for batch in range(BATCHES):
        site.mem(work, "add", "--jsonl", "-", input="\n".join(map(_line, workload.notes[batch::BATCHES])))
        stream = _filler(git("rev-parse", "HEAD"), times[batch * share : (batch + 1) * share])
        git("fast-import", "--quiet", input="".join(stream))
        git("reset", "--hard")
        git("push")
    for batch in range(BATCHES):
        for path, names in list(workload.edits.items())[batch::BATCHES]:
            edit(work / path, names, "edited")
        git("commit", "--allow-empty", "-qam", "Edit")
    git("push")
    site.mem(work, "sync")
    states = [memory["state"] for memory in json.loads(site.mem(work, "list", "--json"))]
    stale = states.count("stale")
    if len(states) != workload.size or not 0.02 < stale / workload.size < 0.06:
        raise CommandError(f"The repository has {len(states):,} memories of {workload.size:,}, and {stale:,} are stale")
    for repository in (work, remote):
        site.git(repository, "gc", "--prune=now")
    # The next wheel must earn its own cache.
    shutil.rmtree(work / ".git/gitmem/cache")


def restore(site, workload, commits=SHORT_HISTORY):
    """The work tree in its starting state, with this wheel's hooks and an index."""
    build = partial(_build, site, workload, commits)
    work = site.restore(f"gitmem-{workload.size}-{commits}", workload.digest, build)
    (work / ".git/info/exclude").write_text("/.claude/\n/.mcp.json\n")
    site.mem(work, "init")
    site.mem(work, "setup", "claude")
    site.mem(work, "context", "warm the cache")
    return work
