"""Growing a store as a team does: an author, a teammate, and a host that knows nothing of gitmem."""

import re
import shutil
from collections import Counter
from functools import lru_cache
from itertools import pairwise
from random import Random

import gitmem
from tests.bench.aged import plan
from tests.bench.aged.clone import AUTHOR, TEAMMATE, Clone, library_in, new_remote
from tests.bench.aged.plan import Fate
from tests.bench.downloads import CommandError
from tests.bench.speed.site import say
from tests.bench.speed.source import Source, Symbol, edit, symbols_in
from tests.bench.speed.workload import note_on

PROJECT, PACKAGE = "pallets/flask", "src/flask"
LAST_COMMIT = "2ac89889f4cc330eabd50f295dcef02828522c69"  # Every size ends here, so that only the age differs.

REACHES = {"symbol": 72, "file": 18, "folder": 8, "project": 2}
UPKEEP = {"revise": 6, "confirm": 6, "forget": 3, None: 85}  # What follows an add, done to an earlier memory.
HOOKED_SHARE = 0.25  # Of the pushes and pulls of main. A branch is always pushed with the hooks on.
_BEFORE_FIRST_COMMIT = 0.3  # Of a branch's memories.
_MOST_BEHIND = 5  # A branch starts up to this many commits behind main.
_STEPS_BETWEEN_REPORTS = 50
_EVERY_STATE = ("fresh", "stale", "elsewhere", "retired")

_symbols = lru_cache(maxsize=256)(lambda path, code: list(symbols_in(path, code)))


class Team:
    def __init__(self, site, source, size, folder):
        self._site, self._size, self._random = site, size, Random(size.memories)
        real = site.git(source, "rev-list", "--first-parent", "--reverse", f"-{size.commits + 1}", LAST_COMMIT).split()
        self._changes = pairwise(real)
        self._remote = new_remote(site, folder, source)
        self._host("update-ref", "refs/heads/main", self._host("commit-tree", "-m", "Start", f"{real[0]}^{{tree}}"))
        self._author, self._teammate = (Clone.of_remote(site, folder / name) for name in (AUTHOR, TEAMMATE))
        self._teammate.git("config", "user.email", "teammate@example.com")
        self._prose = Source(self._author.path, PACKAGE)
        self._on_main = []  # The id and the note of each memory that has reached main and was not forgotten.
        self._done = Counter()

    def _host(self, *args):
        return self._site.git(self._remote, *args)

    def grow(self):
        for clone in (self._author, self._teammate):
            clone.mem("init")
        steps = plan.steps(self._size)
        for number, step in enumerate(steps):
            if number % _STEPS_BETWEEN_REPORTS == 0:
                say(f"Step {number} of {len(steps)}")
            changes = [next(self._changes) for _ in range(step.commits)]
            if step.fate is Fate.DIRECT:
                self._commit_on_main(step, *changes)
            else:
                self._work_on_branch(step, f"topic-{number}", changes)
        self._finish()

    def _finish(self):
        self._update(self._teammate)
        for clone in (self._teammate, self._author):
            clone.mem("sync")
        if self._author.git("diff", "--name-only", LAST_COMMIT, "origin/main"):
            raise CommandError("The replay did not end with the project's own files")
        states = Counter(found.state for found in self._author.api.memories(states=_EVERY_STATE))
        if states.total() != self._size.memories:
            raise CommandError(f"The store has {states.total():,} memories of {self._size.memories:,}")
        say(f"Done: {dict(self._done)}. In the author's clone: {dict(states)}")
        for clone in (self._author, self._teammate):
            shutil.rmtree(clone.path / ".git/gitmem/cache")  # The next wheel must earn its own.
        for git_dir in (self._author.path / ".git", self._teammate.path / ".git", self._remote):
            self._site.git(git_dir, "repack", "-adq")  # This copies the borrowed objects that are in use.
            (git_dir / "objects/info/alternates").unlink()
            self._site.git(git_dir, "gc", "--prune=now")

    # Code

    def _exchange(self, clone, *args, hooks=False):
        hooks = hooks or self._random.random() < HOOKED_SHARE
        clone.git(*args, hooks=hooks)
        self._done[f"{args[0]} with hooks"] += hooks

    def _update(self, clone):
        """Bring the host, and then a clone, up to the newest main."""
        newest = self._author.git("rev-parse", "main")
        if newest != self._host("rev-parse", "main"):
            self._exchange(self._author, "push", "origin", "main")
        if newest != clone.git("rev-parse", "main"):
            self._exchange(clone, "pull", "--ff-only", "--prune")

    def _replay(self, clone, old, new):
        """Commit the difference between two of the project's commits."""
        clone.git("read-tree", "-m", "-u", old, new)
        clone.git("commit", "-q", "--allow-empty", "--allow-empty-message", "-C", new)

    def _commit_on_main(self, step, change):
        self._replay(self._author, *change)
        self._on_main += self._learn(self._author, step.memories, change)

    def _start_of_branch(self, clone, changes):
        """Return a recent commit of main, after which nothing touched the files that a branch will change."""
        recent = clone.git("rev-list", "--first-parent", f"-{self._random.randint(1, _MOST_BEHIND + 1)}", "main")

        def changed(old, new):
            return set(clone.git("diff", "--name-only", "--no-renames", old, new).splitlines())

        needed = {path for change in changes for path in changed(*change)}
        return next(start for start in reversed(recent.split()) if not needed & changed(start, "main"))

    def _work_on_branch(self, step, branch, changes):
        clone = self._teammate if step.by_teammate else self._author
        self._update(clone)
        clone.git("switch", "-c", branch, self._start_of_branch(clone, changes))
        early = sum(self._random.random() < _BEFORE_FIRST_COMMIT for _ in range(step.memories))
        learned = self._learn(clone, early, (changes[0][1], changes[0][0]) if changes else None)
        late = step.memories - early
        for number, change in enumerate(changes):
            self._replay(clone, *change)
            learned += self._learn(clone, len(range(number, late, len(changes))), change)
        if not changes:
            symbol = self._random.choice([one for one in self._package_symbols(clone) if one.editable])
            edit(clone.path / symbol.path, [symbol.name], branch)
            clone.git("commit", "-qam", f"Try something in {symbol.name}")
            self._learn(clone, late, ("HEAD^", "HEAD"))
        if step.fate in plan.PUSHED:
            self._exchange(clone, "push", "-u", "origin", branch, hooks=True)
        clone.git("switch", "main")
        if step.fate in (*plan.LANDING, Fate.CLOSED):
            self._close_on_host(step.fate, branch, changes)
            self._exchange(self._author, "pull", "--ff-only", "--prune")
        if step.fate in plan.LANDING:
            self._on_main += learned
        if step.fate not in plan.KEPT:
            clone.git("branch", "-D", branch)

    def _close_on_host(self, fate, branch, changes):
        if changes:
            parents = ("-p", "main", "-p", branch) if fate is Fate.MERGED else ("-p", "main")
            landed = self._host("commit-tree", *parents, "-m", f"Land {branch}", f"{changes[-1][1]}^{{tree}}")
            self._host("update-ref", "refs/heads/main", landed)
        self._host("branch", "-D", branch)

    # Memory

    def _symbols_of(self, clone, paths):
        files = (path for path in paths if path.endswith(".py"))
        return [found for path in files for found in _symbols(path, (clone.path / path).read_bytes())]

    def _package_symbols(self, clone):
        return [symbol for symbol, _ in self._symbols_of(clone, clone.git("ls-files", PACKAGE).splitlines())]

    def _touched(self, clone, change):
        """Return the files and the symbols that a change touches, as they are at its end."""
        lines = {}
        diff = clone.git("diff", "-U0", "--no-renames", "--diff-filter=d", *change) if change else ""
        for path, hunks in re.findall(r"(?ms)^\+\+\+ b/(\S+)$(.*?)(?=^diff --git|\Z)", diff):
            if (clone.path / path).is_file():
                lines[path] = [int(first) for first in re.findall(r"(?m)^@@ \S+ \+(\d+)", hunks)]
        symbols = [
            symbol
            for symbol, node in self._symbols_of(clone, lines)
            if any(node.lineno <= line <= node.end_lineno for line in lines[symbol.path])
        ]
        return list(lines), symbols

    def _learn(self, clone, count, change):
        """Add memories one by one, on what a change touches or else on the package. Return their ids and notes."""
        if not count:
            return []
        random, learned = self._random, []
        files, symbols = self._touched(clone, change)
        symbols = symbols or self._package_symbols(clone)
        for reach in random.choices(list(REACHES), REACHES.values(), k=count):
            symbol = random.choice(symbols)
            if reach == "file" and files:
                symbol = Symbol(random.choice(files), "", symbol.words, editable=False)
            note = note_on(self._prose, random, symbol, reach)
            details = {"on" if note.anchored else "about": [note.place or "."], "kind": note.kind, "why": note.why}
            added = clone.api.add(note.text, outcome="failed" if note.kind == "attempt" else None, **details)
            learned.append((added.id, note))
            self._keep_up(clone)
        return learned

    def _keep_up(self, clone):
        """Now and then, revise, confirm or forget an earlier memory."""
        [action] = self._random.choices(list(UPKEEP), UPKEEP.values())
        if not (action and self._on_main):
            return
        id, note = earlier = self._random.choice(self._on_main)
        text = [note_on(self._prose, self._random, note.symbol, note.reach).text] if action == "revise" else []
        if action == "forget":
            self._on_main.remove(earlier)
        try:
            getattr(clone.api, action)(id, *text)
        except (gitmem.InvalidInputError, gitmem.NotFoundError):  # Its code is gone, or it has not reached this clone.
            action = "refused"
        self._done[action] += 1


def restore(site, source, size):
    """Return the author's clone of a grown store, without a cache. The remote and the teammate's are beside it."""

    def build(folder):
        with library_in(site):
            Team(site, source, size, folder).grow()

    digest = repr((LAST_COMMIT, plan.steps(size), REACHES, UPKEEP, HOOKED_SHARE))
    return Clone(site, site.restore(f"aged-{size.commits}", digest, build))
