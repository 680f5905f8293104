"""What each clone and the remote must hold, and must not, going only by what commands acknowledged."""

from dataclasses import dataclass, field

from tests.soak import traces
from tests.support.plant import REF


@dataclass
class Knowledge:
    """`writes` maps the unique text of each add, revision or retirement to its memory."""

    writes: dict = field(default_factory=dict)
    erased: set = field(default_factory=set)

    def learn(self, other):
        self.writes |= other.writes
        self.erased |= other.erased


class Model:
    def __init__(self):
        self.remote = Knowledge()
        self.everything = Knowledge()
        self.words = {}  # Of each memory: every version of it holds this word.

    def check(self, clone, known):
        """Compare a clone with the least that it must know. What it has beyond that, it must keep from now on."""
        events = clone.api.log()
        held = {event.reason or event.text: event.id for event in events if event.action != "purge"}
        erased = {event.id for event in events if event.action == "purge"}
        assert erased <= self.everything.erased, f"erased without a purge: {erased - self.everything.erased}"
        assert known.erased <= erased, f"tombstones lost: {known.erased - erased}"
        lost = [text for text, memory in known.writes.items() if held.get(text) != memory and memory not in erased]
        assert not lost, f"{len(lost)} lost, such as {lost[:5]}"
        known.learn(Knowledge({text: memory for text, memory in held.items() if memory in self.words}, erased))
        self._absent(erased, traces.in_state(clone), "the caches")
        # A tombstone that the remote has yet to get leaves its records in the copy of the remote's ref.
        self._absent(clone.heard, traces.in_history(clone), "history")
        return events

    def check_remote(self, remote):
        found = traces.in_history(remote)
        self._absent(self.remote.erased, found, "the remote's history")
        due = {self.words[memory] for memory in set(self.remote.writes.values()) - self.everything.erased}
        assert due <= found, f"the remote has lost {due - found}"
        remote.git("fsck", "--no-dangling")

    def check_end(self, members, remote):
        """After a last round of syncs, everyone has everything."""
        logs = [
            self.check(member, Knowledge(dict(self.everything.writes), set(self.everything.erased)))
            for member in members
        ]
        assert all(log == logs[0] for log in logs), "the clones' logs differ"
        trees = {member.rev(f"{ref}^{{tree}}") for member in members for ref in (REF, "refs/notes/memory")}
        assert trees == {remote.rev(f"{REF}^{{tree}}")}, "the trees differ"
        self.check_remote(remote)
        for member in members:
            member.git("fsck", "--no-dangling")
            assert member.api.doctor() == []
        return len(logs[0])

    def _absent(self, erased, found, place):
        back = {self.words[memory] for memory in erased} & found
        assert not back, f"purged, yet in {place}: {back}"
