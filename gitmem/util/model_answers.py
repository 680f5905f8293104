"""Finding the JSON array in what a model has answered. Models wrap it in prose and fences, and clients in JSON."""

import itertools
import json
import re
from collections.abc import Iterator

_MAX_ANSWER = 2_000_000  # Characters.
_MAX_STARTS = 50
# Ends on the bracket that opens an array of objects, an empty array, or an object.
# An empty array counts only on a line of its own, or a cut-off answer's `"on": []` would pass for one.
_JSON_START = r'(?m)\[(?=\s*\{\s*["}])|^ *\[(?=\s*\])|\{(?=\s*")'
_ENVELOPE_KEYS = ("proposals", "response", "result")
_THINKING = r"(?s)\A\s*<(think|thinking)>.*?(?:</\1>|\Z)"  # Local models print it, with drafts of their answer.


def array_in(answer: str) -> list[object] | None:
    """Return the first array, or None if there is none."""
    return next((found for found in _arrays(answer) if isinstance(found, list)), None)


def only_array_in(answer: str) -> list[object]:
    """Return the array, or raise a `ValueError` that says why not. Of two that differ, either may be a draft."""
    arrays: list[list[object]] = []
    for found in _arrays(answer):
        if isinstance(found, json.JSONDecodeError):
            is_cut_off = not found.doc[found.pos :].strip() or found.msg.startswith("Unterminated")
            raise ValueError("it was cut off" if is_cut_off else f"line {found.lineno}, column {found.colno} is wrong")
        if found not in arrays:
            arrays.append(found)
    if len(arrays) != 1:
        raise ValueError(f"it has {len(arrays)} arrays that differ" if arrays else "it has no array")
    return arrays[0]


def _arrays(answer: str) -> Iterator[list[object] | json.JSONDecodeError]:
    """Yield each array that is not part of another, or the error for one that is malformed."""
    answer = re.sub(_THINKING, "", answer[:_MAX_ANSWER])
    read_to = 0
    starts = (start.end() - 1 for start in re.finditer(_JSON_START, answer))
    for start in itertools.islice((start for start in starts if start >= read_to), _MAX_STARTS):
        try:
            value, end = json.JSONDecoder().raw_decode(answer, start)
        except (ValueError, RecursionError) as error:
            if answer[start] == "[" and isinstance(error, json.JSONDecodeError):
                yield error
            continue
        if isinstance(value, dict):
            value = next((value[key] for key in _ENVELOPE_KEYS if key in value), None)
        if isinstance(value, str | list):
            read_to = end
            yield from _arrays(value) if isinstance(value, str) else [value]
