"""Which records apply to a checkout, through merges, squashes and rebases. It knows nothing of what code means.

Start with `rules.py`, which numbers the rules. The other modules find the facts that those rules ask about:

- `placement.py` has `BranchTracker`, which the rest of gitmem asks where a record's work is.
- `work.py` and `finder.py` say what a work is, and whether a history holds it.
- `reflog.py`, `head_steps.py` and `trails.py` follow a work in the clone that made it.
- `patch_signatures.py`, `signature_search.py` and `sightings.py` recognise it after a squash or a rebase.
- `undoing.py` and `rewrites.py` notice reverts and force-pushes.
- `observations.py` and `publish.py` tell other clones.
"""
