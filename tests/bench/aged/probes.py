"""The agent's hook as a probe, and counts of what a command did."""

import re

from tests.bench.speed import claude
from tests.bench.speed.operations import SERVED
from tests.bench.speed.rounds import Probe
from tests.bench.speed.workload import Question


def hook(row, work, event, path):
    """Return an event of a new session as a probe, whose answer must hold a memory. A read is of `path`."""
    given = claude.payload(work, claude.new_session(), event, Question(path, task="", query=""))
    return Probe(row, claude.command(work, event), work, (SERVED,), given)


def served(done):
    """Return the number of memories in a hook's answer, which gives its text twice."""
    return len(set(re.findall(SERVED, done.out)))


class Trace:
    """The git processes of one command at a time, as git itself logs them."""

    def __init__(self, site):
        self._file = site.root / "trace"

    def of(self, probe):
        """Start again, and return the probe with tracing on."""
        self._file.write_bytes(b"")
        return probe._replace(command=["env", f"GIT_TRACE={self._file}", *probe.command])

    def commands(self):
        """Return the name of each git command that ran, such as `fetch`."""
        return re.findall(r"trace: built-in: git (\S+)", self._file.read_text(errors="replace"))
