"""The rounds of each operation on a grown store. Every timed command gets a fresh copy of the store."""

import json
from collections import Counter, defaultdict
from statistics import median_high

from tests.bench.aged import probes, rows
from tests.bench.aged.clone import TEAMMATE, Clone
from tests.bench.speed.rounds import CPU_TIME, Probe, answer, measure
from tests.bench.speed.site import say


class Store:
    """A grown store with this wheel's hooks, and the cache of an author who has been at work in it."""

    def __init__(self, site, author):
        self._site, self.author = site, author
        self._live = author.path.parent
        self._ready = self._live.with_name(f"{self._live.name}.ready")
        say(f"Warming {self._live.name}")
        author.mem("init")
        author.set_up_agent()
        # So that a session's start has a rule to serve at every size.
        author.mem("add", "Every change gets a line in the changelog", "--kind", "convention", "--about", ".")
        author.mem("sync")
        self.files = self._files_by_memories()
        self.busiest = self.files[0]
        site.copy(self._live, self._ready)

    def _files_by_memories(self):
        """Return the project's files, those with most memories first."""
        listed = json.loads(self.author.mem("list", "--json"))
        counts = Counter(path for memory in listed for path in {evidence["path"] for evidence in memory["on"]})
        return sorted(self.author.git("ls-files").splitlines(), key=lambda path: -counts[path])

    def reset(self):
        self._site.copy(self._ready, self._live)

    def new_clone(self, *options):
        self.reset()
        return Clone.of_remote(self._site, self._live / "new", "--no-local", *options)

    def teammate_pushes(self):
        """Put one commit on the remote's main, which changes the busiest file."""
        teammate = Clone(self._site, self._live / TEAMMATE)
        teammate.commit_change(self.busiest, hooks=False)
        teammate.git("push", "origin", "main")


class Operations:
    """Each operation is a generator of one round, which sets the scene before each probe."""

    def __init__(self, site, store):
        self._site, self._store, self._author = site, store, store.author

    def measure(self, names, rounds):
        """Return by row the series of CPU times, and the median number of git processes."""
        trace, counts = probes.Trace(self._site), defaultdict(list)

        def traced(operation):
            for probe in operation(self):
                yield trace.of(probe)
                if commands := trace.commands():  # A row that has failed is not run again.
                    counts[probe.row].append(len(commands))

        every_round = (traced(OPERATIONS[name]) for name in names for _ in range(rounds))
        results = measure(self._site, every_round, clock=CPU_TIME)
        return {row: (series, median_high(counts[row] or [0])) for (row, _), series in results.items()}

    def _at_work(self):
        """Start from a fresh copy in which an agent has begun a session and read the busiest file."""
        self._store.reset()
        for event in rows.EVENTS:
            answer(self._site, probes.hook("", self._author.path, event, self._store.busiest))

    def _hooks_after(self, when, action):
        for event in rows.EVENTS:
            self._at_work()
            action()
            yield probes.hook(rows.hook(event, when), self._author.path, event, self._store.busiest)

    def sync(self):
        self._at_work()
        yield Probe(rows.SYNC, ["git", "mem", "sync", "--json"], self._author.path, ('"received": 0', '"sent": 0'))

    def new_clone(self):
        for event in rows.EVENTS:
            clone = self._store.new_clone()
            yield Probe(rows.INIT, ["git", "mem", "init"], clone.path, ())
            clone.set_up_agent()
            yield probes.hook(rows.hook(event, rows.IN_NEW_CLONE), clone.path, event, self._store.busiest)

    def after_commit(self):
        return self._hooks_after(rows.AFTER_COMMIT, lambda: self._author.commit_change(self._store.busiest, hooks=True))

    def after_pull(self):
        def pull():
            self._store.teammate_pushes()
            self._author.git("pull", "--ff-only", hooks=True)

        return self._hooks_after(rows.AFTER_PULL, pull)

    def after_checkout(self):
        def switch_to_newest_topic():
            branches = self._author.git("branch", "--list", "topic-*", "--format=%(refname:short)", "--sort=v:refname")
            self._author.git("switch", branches.split()[-1], hooks=True)

        return self._hooks_after(rows.AFTER_CHECKOUT, switch_to_newest_topic)

    def push(self):
        self._at_work()
        self._author.commit_change(self._store.busiest, hooks=True)
        self._author.mem("add", "The last line is a marker that nothing reads", "--on", self._store.busiest)
        yield Probe(rows.PUSH, ["git", "push"], self._author.path, ("Published 1 memory",))

    def pull(self):
        self._at_work()
        self._store.teammate_pushes()
        yield Probe(rows.PULL, ["git", "pull", "--ff-only"], self._author.path, ("1 file changed",))


OPERATIONS = {
    "sync": Operations.sync,
    "new-clone": Operations.new_clone,
    "after-commit": Operations.after_commit,
    "after-pull": Operations.after_pull,
    "after-checkout": Operations.after_checkout,
    "push": Operations.push,
    "pull": Operations.pull,
}
