"""The operations of the soak. Each acts in one clone, and tells the model what was acknowledged."""

import itertools
import json
from collections import Counter

import gitmem
from tests.soak import traces
from tests.soak.killing import Killer, clear_gits_own_locks
from tests.soak.model import Knowledge, Model
from tests.support.world import Clone

_ANCHORS = ("src/pay.py::to_cents", "src/pay.py::Gateway.capture", "src/ledger.py", "docs/deploy.md")
# A pull may rewrite main under a topic, which then conflicts with the copies of its own base.
_LATEST = "--strategy-option=theirs"


class Member(Clone):
    def __init__(self, path):
        super().__init__(path)
        self.known = Knowledge()
        self.heard = set()  # The purges that the remote had when this clone last fetched.
        self.on_main = {}  # The writes that pushing main must publish.
        self.topic = None
        # A real server does not die with its client.
        self.git("config", "remote.origin.receivepack", "setsid -w git-receive-pack")


class Team:
    def __init__(self, world, clones, random):
        self.members = [Member(world.clone(f"clone{number}").path) for number in range(clones)]
        self.model = Model()
        self.kills = Counter()
        self._random = random
        self._killer = Killer()
        self._numbers = itertools.count()
        self._forgotten = set()

    def add(self, member):
        word = traces.word(next(self._numbers))
        on = [self._random.choice(_ANCHORS)] if self._random.random() < 0.1 else []
        self._added(member, word, member.add(word, on=on))

    def revise(self, member):
        memory = self._pick(member)
        text = self._next_text(memory)
        member.api.revise(memory, text)
        self._wrote(member, text, memory)

    def forget(self, member):
        memory = self._pick(member)
        text = self._next_text(memory)
        member.api.forget(memory, why=text)
        self._forgotten.add(memory)
        self._wrote(member, text, memory)

    def purge(self, member):
        memory = self._pick(member)
        assert member.api.purge(memory).remotes == ("origin",)
        self._erased(member, memory)
        self._exchanged(member)

    def rebase(self, member):
        self._work_on_topic(member)
        member.git("switch", "-q", "main")
        self._commit(member, "main")
        _quiet(member.git("rebase", "-q", _LATEST, "main", member.topic).err)

    def squash(self, member):
        self._work_on_topic(member)
        member.git("switch", "-q", "main")
        _quiet(member.git("merge", "-q", _LATEST, "--squash", member.topic).err)
        member.git("commit", "-q", "-m", "Squash")
        member.git("branch", "-q", "-D", member.topic)
        member.topic = None

    def push(self, member):
        result = member.git(*_push(member), check=False)
        if result.code:
            assert "[rejected]" in result.err, result.err
            self.pull(member)
            result = member.git(*_push(member))
        self._pushed(member, result.err)

    def pull(self, member):
        how = self._random.choice(["--rebase", "--no-rebase"])
        member.git("switch", "-q", "main")
        _quiet(member.git("pull", "-q", "--no-edit", _LATEST, how).err)
        if member.topic:
            member.git("switch", "-q", member.topic)
        self._fetched(member)

    def sync(self, member):
        member.api.sync()
        self._synced(member)

    def gc(self, member):
        member.git("gc", "-q", "--prune=now")

    def kill(self, member):
        name = self._random.choice(["add", "revise", "purge", "sync", "push", "push"])
        memory, word = self._pick(member), traces.word(next(self._numbers))
        text = self._next_text(memory)
        args = {
            "add": ("mem", "add", word, "--json"),
            "revise": ("mem", "revise", memory, text),
            "purge": ("mem", "purge", memory, "--yes"),
            "sync": ("mem", "sync"),
            "push": _push(member),
        }[name]
        result = self._killer.run(member, name, args, self._random.uniform(0.2, 1))
        self.kills["too late" if result is not None else name] += 1
        self.kills["locks of git's own"] += clear_gits_own_locks(member)
        try:
            member.api.get(memory)
        except gitmem.NotFoundError:
            heard_of_a_purge = name in ("sync", "push") and memory in self.model.everything.erased
            assert name == "purge" or heard_of_a_purge, f"{memory} is gone"
            self._erased(member, memory)
        if result is None or (name == "push" and "[rejected]" in result[2]):
            return
        code, out, err = result
        assert code == 0, err
        if name == "add":
            self._added(member, word, json.loads(out)["id"])
        elif name == "revise":
            self._wrote(member, text, memory)
        elif name == "purge":
            assert memory in member.known.erased
            self._exchanged(member)
        elif name == "sync":
            self._synced(member)
        else:
            self._pushed(member, err)

    def _pick(self, member):
        """A live memory that the clone has. Others may have purged it, so outdated revisions do arise."""
        known = member.known
        while True:
            memories = list(known.writes.values())
            # Half of the picks are recent, so that clones often work on the same memory.
            for _ in range(20 if memories else 0):
                memory = self._random.choice(memories[-self._random.choice([40, len(memories)]) :])
                if memory in self._forgotten or memory in known.erased:
                    continue
                if memory not in self.model.everything.erased or _has(member, memory):
                    return memory
            self.add(member)

    def _next_text(self, memory):
        return f"{self.model.words[memory]} v{next(self._numbers)}"

    def _added(self, member, word, memory):
        self.model.words[memory] = word
        self._wrote(member, word, memory)

    def _wrote(self, member, text, memory):
        member.known.writes[text] = self.model.everything.writes[text] = memory
        if not member.topic and text == self.model.words[memory]:
            member.on_main[text] = memory

    def _erased(self, member, memory):
        member.known.erased.add(memory)
        self.model.everything.erased.add(memory)

    def _fetched(self, member):
        member.known.learn(self.model.remote)
        member.heard |= self.model.remote.erased

    def _exchanged(self, member, writes=()):
        self.model.remote.learn(Knowledge(dict(writes), member.known.erased))
        self._fetched(member)

    def _pushed(self, member, said):
        _quiet(said)
        self._exchanged(member, () if member.topic else member.on_main)

    def _synced(self, member):
        self._exchanged(member, member.known.writes)

    def _work_on_topic(self, member):
        if not member.topic:
            member.topic = f"topic{next(self._numbers)}"
            member.git("switch", "-q", "-c", member.topic)
        self._commit(member, "topic")

    def _commit(self, member, side):
        """Each clone and side has a file of its own, so that clones never conflict."""
        member.commit({f"src/{member.path.name}_{side}.py": f"STEP = {next(self._numbers)}\n"})


def _push(member):
    return ("push", "-q", "origin", f"+{member.topic}:{member.path.name}" if member.topic else "main")


def _has(member, memory):
    try:
        return bool(member.api.log(memory))
    except gitmem.NotFoundError:
        return False


def _quiet(said):
    """Hooks exit 0 whatever happens, so only their words tell of a failure."""
    assert all("Published" in line for line in said.splitlines() if line.startswith("gitmem:")), said
