"""Run by legendary's Python: store the memories on stdin in the current folder.

Its `remember` parses a file, runs git and updates the index for each memory. This writes the same files through its
own models, and leaves the index to its `init`.
"""

import json
import sys
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from legendary import anchor, models, store


@cache
def resolved(file, symbol):
    return anchor.resolve_and_hash(Path.cwd(), models.Anchor(file=file, symbol=symbol))


for number, line in enumerate(sys.stdin):
    fields = json.loads(line)
    fields["anchors"] = [resolved(**given) for given in fields["anchors"]]
    store.save(Path.cwd(), models.Memory(id=f"mem-{number:08x}", created=datetime.now(UTC), **fields))
