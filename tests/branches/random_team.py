"""A team that branches, squashes, rebases, reverts, rewrites and clones at random, with real git."""

import contextlib
import random
import re
import shutil
import time

from tests.branches import oracle
from tests.branches.oracle import Known, Said, Task


class NotPossibleError(Exception):
    """The team is in no state for this step."""


FUNCTIONS = ("capture", "refund", "payout", "invoice", "dispute", "settle")


def source(function, value):
    return f"def {function}(order):\n    return charge_with_limit(order, attempts={value})\n"


class Team:
    def __init__(self, world, seed):
        self.random = random.Random(seed)
        self.world = world
        self.log = []
        self.values = dict.fromkeys(FUNCTIONS, 0)  # On the remote's main.
        self.memories = {}
        self.open = []  # Each open task with the clone that has it.
        self.commits_on_main = []  # For each of its first parents, oldest first, the task that it landed, or None.
        self.undone = []  # Tasks that were reverted or dropped.
        self.count = 0
        self.host = world.clone("host", init=False)
        self.host.commit({f"{name}.py": source(name, 0) for name in FUNCTIONS}, "Add the functions")
        self.host.git("push", "-q")
        self.people = [world.clone("ana"), world.clone("ben")]
        self.begin_with_memory()

    def begin_with_memory(self):
        """Record a fact on each function and some decisions, so that even the first task has something to revise."""
        clone, task = self.people[0], Task("start", FUNCTIONS[0], 0, 0, "landed")
        for function in FUNCTIONS:
            text = f"First note {len(self.memories)} on how often it is tried"
            memory = clone.add(text, on=[f"{function}.py::{function}"])
            self.memories[memory] = Known(function, [Said(text, task, 0)])
        for text in ("We chose to bill monthly", "We chose one currency", "We chose paper receipts"):
            self.memories[clone.add(text, kind="decision", about=["."])] = Known(None, [Said(text, task)])
        clone.git("push", "-q")

    def step(self):
        """Do one thing, and check what someone sees afterwards."""
        # A commit of the same second as a dropped one is taken for its rewriting. docs/branches.md has that limit.
        time.sleep(1 - time.time() % 1)
        actions = [self.work_on_main] * 3 + [self.start_branch] * 4 + [self.land] * 5 + [self.abandon]
        actions += [self.revert] * 3 + [self.redo] * 3 + [self.drop] * 2 + [self.amend, self.filter] * 2
        while True:
            with contextlib.suppress(NotPossibleError):
                self.random.choice(actions)()
                break
        looks = [self.look_as_teammate, self.look_in_new_clone, self.look_in_shallow_clone, self.look_at_pull_request]
        self.random.choice(looks)()

    def say(self, *words):
        self.log.append(" ".join(map(str, words)))

    def on_main(self, clone):
        clone.git("switch", "-q", "main")
        clone.git("fetch", "-q", "--prune")
        clone.git("reset", "-q", "--hard", "origin/main")
        return clone

    def someone(self):
        return self.on_main(self.random.choice(self.people))

    # Work

    def new_task(self):
        busy = {task.function for task, _ in self.open}
        function = self.random.choice([name for name in FUNCTIONS if name not in busy])
        self.count += 1
        return Task(f"task-{self.count}", function, self.values[function], self.count)

    def edit(self, clone, task):
        clone.write({f"{task.function}.py": source(task.function, task.value)})

    def record_fact(self, clone, task):
        """Say something of the function that a task has changed."""
        text = f"Note {task.value} on how often it is tried"
        on_it = [key for key, known in self.memories.items() if known.function == task.function and known.is_settled]
        if on_it and self.random.random() < 0.8:
            self.change(clone, self.random.choice(on_it), text, task, task.value)
        else:
            memory = clone.add(text, on=[f"{task.function}.py::{task.function}"])
            self.memories[memory] = Known(task.function, [Said(text, task, task.value)])
            self.say("  adds", memory[:8], text)

    def record_other(self, clone, task):
        """Decide something, or correct a memory that the task has nothing to do with."""
        busy = {task.function, *(other.function for other, _ in self.open)}
        settled = [key for key, known in self.memories.items() if known.is_settled and known.function not in busy]
        if settled and self.random.random() < 0.7:
            memory = self.random.choice(settled)
            function = self.memories[memory].function
            self.change(clone, memory, f"Second thought {task.value}", task, self.values.get(function))
        else:
            text = f"We chose plan {task.value}"
            memory = clone.add(text, kind="decision", about=["."])
            self.memories[memory] = Known(None, [Said(text, task)])
            self.say("  adds", memory[:8], text)

    def change(self, clone, memory, text, task, value):
        if self.random.random() < 0.25:
            clone.api.forget(memory)
            text = None
        else:
            clone.api.revise(memory, text)
        self.memories[memory].versions.append(Said(text, task, value))
        self.say("  changes", memory[:8], "to", text)

    def work_on_main(self):
        clone, task = self.someone(), self.new_task()
        task.recorded_after_push = self.random.random() < 0.4
        self.say(clone.path.name, "works on main:", task)
        self.edit(clone, task)
        clone.commit(message=f"Do {task.name}")
        if task.recorded_after_push:
            clone.git("push", "-q")
        self.record_fact(clone, task)
        self.record_other(clone, task)
        clone.git("push", "-q")
        self.has_landed(task)

    def start_branch(self):
        if len(self.open) >= 3:
            raise NotPossibleError
        clone, task = self.someone(), self.new_task()
        detached, early, uncommitted = (self.random.random() < 0.35 for _ in range(3))
        self.say(clone.path.name, "starts", task, f"{detached=} {early=} {uncommitted=}")
        clone.git("switch", "-q", *(["--detach"] if detached else ["-c", task.name]))
        if early:
            self.record_other(clone, task)
        self.edit(clone, task)
        if uncommitted:
            self.record_fact(clone, task)
        clone.commit(message=f"Do {task.name}")
        if not early:
            self.record_other(clone, task)
        if not uncommitted:
            self.record_fact(clone, task)
        if detached:
            clone.git("switch", "-qc", task.name)
        clone.git("push", "-q", "origin", task.name)
        self.open.append((task, clone))

    def land(self):
        if not self.open:
            raise NotPossibleError
        task, clone = self.open.pop(self.random.randrange(len(self.open)))
        how = self.random.choice(["merge", "squash", "rebase"])
        self.say("the host lands", task.name, "by", how)
        host, branch = self.on_main(self.host), f"origin/{task.name}"
        if how == "rebase" or not host.git("merge-base", "HEAD", branch, check=False).out or self.was_rewritten(branch):
            host.git("cherry-pick", branch)
        elif how == "merge":
            host.git("merge", "-q", "--no-ff", branch, "-m", f"Merge {task.name}")
        else:
            host.git("merge", "-q", "--squash", branch)
            host.commit(message=f"Squash {task.name}")
        host.git("push", "-q", "origin", "main", f":{task.name}")
        self.has_landed(task)
        if self.random.random() < 0.6:
            self.on_main(clone).git("branch", "-qD", task.name)
        self.someone().api.sync()  # Some clone with gitmem sees each landing before main is rewritten.

    def was_rewritten(self, branch):
        """Return whether main has lost the commit at which a branch began. Merging would bring that back."""
        return self.host.git("merge-base", "--is-ancestor", f"{branch}^", "HEAD", check=False).code != 0

    def has_landed(self, task):
        task.state = "landed"
        self.values[task.function] = task.value
        self.commits_on_main.append(task)

    def abandon(self):
        if not self.open:
            raise NotPossibleError
        task, clone = self.open.pop(self.random.randrange(len(self.open)))
        self.say(clone.path.name, "abandons", task.name)
        self.on_main(clone).git("branch", "-qD", task.name)
        clone.git("push", "-q", "origin", f":{task.name}")
        task.state = "abandoned"

    # Undoing and rewriting

    def can_be_undone(self, task):
        busy = {other.function for other, _ in self.open}
        return (
            task and task.state == "landed" and self.values[task.function] == task.value and task.function not in busy
        )

    def is_undone(self, task):
        task.state = "undone"
        self.values[task.function] = task.old_value
        self.undone.append(task)

    def revert(self):
        choices = [age for age, task in enumerate(reversed(self.commits_on_main)) if self.can_be_undone(task)]
        if not choices:
            raise NotPossibleError
        age = self.random.choice(choices)
        task, clone = self.commits_on_main[-1 - age], self.someone()
        self.say(clone.path.name, "reverts", task.name)
        is_merge = clone.rev(f"HEAD~{age}^2")
        clone.git("revert", "--no-edit", *(["-m1"] if is_merge else []), f"HEAD~{age}")
        clone.git("push", "-q")
        self.is_undone(task)
        self.commits_on_main.append(None)

    def redo(self):
        """Make the change of an undone task again, as the revert of a revert does."""
        free = set(FUNCTIONS) - {other.function for other, _ in self.open}
        choices = [one for one in self.undone if one.function in free and self.values[one.function] == one.old_value]
        if not choices:
            raise NotPossibleError
        task, clone = self.random.choice(choices), self.someone()
        self.say(clone.path.name, "does again", task.name)
        self.edit(clone, task)
        clone.commit(message=f"Reapply {task.name}")
        clone.git("push", "-q")
        self.undone.remove(task)
        self.has_landed(task)

    def drop(self):
        if self.open or not self.commits_on_main or not self.can_be_undone(self.commits_on_main[-1]):
            raise NotPossibleError
        task, clone = self.commits_on_main.pop(), self.someone()
        self.say(clone.path.name, "drops", task.name)
        clone.git("reset", "-q", "--hard", "HEAD~")
        clone.git("push", "-qf")
        self.is_undone(task)

    def amend(self):
        if not self.commits_on_main:
            raise NotPossibleError
        clone = self.random.choice([self.someone(), self.on_main(self.host)])
        self.say(clone.path.name, "rewords main")
        clone.git("commit", "-q", "--amend", "-m", f"{clone.git('log', '-1', '--format=%s').out.strip()}, reworded")
        clone.git("push", "-qf")

    def filter(self):
        """Give every commit a new id, as `git filter-repo --mailmap` does."""
        host = self.on_main(self.host)
        self.say("the host filters all history")
        stream = host.git("fast-export", "--no-data", "main").out
        host.git("fast-import", "--quiet", "--force", stdin=re.sub(r"(?m)^committer ", "committer X", stream))
        host.git("push", "-qf")

    # Looking

    def look_as_teammate(self):
        self.check(self.someone())

    def look_in_new_clone(self):
        self.check(self.new_clone())

    def look_in_shallow_clone(self):
        self.someone().api.sync()  # A shallow clone learns from others what it cannot see.
        self.check(self.new_clone("--depth=1"))

    def look_at_pull_request(self):
        """Look as a CI job does, in a shallow clone of a branch. That branch has changed every function."""
        self.someone().api.sync()
        host = self.on_main(self.host)
        host.git("switch", "-q", "--detach")
        host.commit({f"{name}.py": source(name, -1) for name in FUNCTIONS}, "Try without limits")
        host.git("push", "-q", "origin", "HEAD:refs/heads/request")
        clone = self.new_clone("--depth=1", "--branch=request")
        host.git("push", "-q", "origin", ":request")
        self.check(clone, dict.fromkeys(FUNCTIONS, -1))

    def new_clone(self, *options):
        shutil.rmtree(self.world.root / "new", ignore_errors=True)
        return self.world.clone("new", *options)

    def check(self, clone, values=None):
        values = values or self.values
        self.say(clone.path.name, "looks", "(shallow)" if (clone.path / ".git/shallow").exists() else "")
        found = {memory.id: memory for memory in clone.api.memories(states=("fresh", "stale", "elsewhere", "retired"))}
        for key, known in self.memories.items():
            try:
                oracle.check(known, found.get(key), values)
            except AssertionError as error:
                seen = found.get(key) and (found[key].text, found[key].state, found[key].undone)
                error.add_note("\n".join([f"{key[:8]} is {seen}, with {values}", str(known), *self.log]))
                raise
