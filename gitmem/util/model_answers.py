"""Finding the JSON array in what a model has answered."""

import itertools
import json
import re

_MAX_ANSWER = 2_000_000  # Characters.
_MAX_STARTS = 50
# Ends on the bracket that opens an array of objects, an empty array, or an object.
# An empty array counts only on a line of its own, or a cut-off answer's `"on": []` would pass for one.
_JSON_START = r'(?m)\[(?=\s*\{)|^ *\[(?=\s*\])|\{(?=\s*")'
_ENVELOPE_KEYS = ("proposals", "response", "result")


def array_in(answer: str) -> list[object] | None:
    """Return the array, or None if there is none. Models wrap it in prose and fences, and clients in an envelope."""
    answer = answer[:_MAX_ANSWER]
    for start in itertools.islice(re.finditer(_JSON_START, answer), _MAX_STARTS):
        try:
            value, _ = json.JSONDecoder().raw_decode(answer, start.end() - 1)
        except (ValueError, RecursionError):
            continue
        if isinstance(value, dict):
            value = next((value[key] for key in _ENVELOPE_KEYS if key in value), None)
        if isinstance(value, str):
            return array_in(value)
        if isinstance(value, list):
            return value
    return None
