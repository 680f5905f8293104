"""The file that holds the surface of the last release."""

import json
from pathlib import Path

SNAPSHOT = Path(__file__).with_name("released-surface.json")


def read_snapshot(file=SNAPSHOT):
    """Return the released surface, by section."""
    return json.loads(file.read_text(encoding="utf-8"))
