"""A clone of the aged store that has no blobs but those of its checkout."""

from tests.bench.aged.probes import Trace
from tests.bench.downloads import CommandError
from tests.bench.speed.rounds import Probe, answer


def fetches(site, store):
    """Return the fetches and the wall time of `init`, and of the first `status` after it."""
    clone, trace, results = store.new_clone("--filter=blob:none"), Trace(site), {}
    if "\n?" not in clone.git("rev-list", "--objects", "--missing=print", "HEAD"):
        raise CommandError("The clone has every blob, so its fetches would mean nothing")
    for command, expected in (("init", ()), ("status", (r"\d+ fresh",))):
        done = answer(site, trace.of(Probe(command, ["git", "mem", command], clone.path, expected)))
        results[command] = trace.commands().count("fetch"), done.seconds
    return results
