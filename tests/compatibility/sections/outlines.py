"""Ways to describe JSON data as a list of lines, which a later release may add to."""

import re

MEMORY_ID = re.compile(r"[0-9a-f]{64}")


def key_paths(value, path=""):
    """Return the path of every key in `value`, sorted.

    `{"on": [{"line": 3}]}` gives `.on` and `.on[].line`. A key that is a memory's id is written as `<id>`.
    """
    paths = set()
    if isinstance(value, dict):
        for key, item in value.items():
            key_path = f"{path}.{MEMORY_ID.sub('<id>', key)}"
            paths.add(key_path)
            paths.update(key_paths(item, key_path))
    elif isinstance(value, list):
        for item in value:
            paths.update(key_paths(item, f"{path}[]"))
    return sorted(paths)


def leaves(value, path=""):
    """Yield the path and the value of every string, number and boolean in `value`."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, f"{path}[]")
    else:
        yield path, value
