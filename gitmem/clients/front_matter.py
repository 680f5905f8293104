"""The settings at the top of a rule file, which say when a client loads it. Hooks and `import` share this."""

import re

PATTERN = (
    r"(?m)\s*---+[ \t]*\n"
    r"(?P<fields>(?:[ \t]*(?:#.*)?\n)*[ \t]*[\w-]+[ \t]*:(?s:.*?))"  # After any comments, a key comes first.
    r"\n(?:---+|\.\.\.)[ \t]*$"
)
EVERY_FILE = {"*", "**", "**/*"}

_YAML_COMMENT = r"(?m)(?:^|[ \t])#.*"
_YAML_KEY = r"(?m)^[ \t]*([A-Za-z][\w-]*)[ \t]*:"
_GLOB_FIELDS = ("globs", "applyto", "paths", "filematchpattern")
_IN_BRACKETS = r"(?s)^\[(?![\w.\[=-]+\]+/)(.*)\]$"  # A list, unlike `[lang]/[id]`.
_YAML_MARKS = r"""(?m)^[ \t]*- |^[|>]-?$|["']"""  # The dash of an item, the start of a block of text, and quotes.
_ONE_GLOB = r"(?:\{[^{}]*\}|[^,\n])+"  # Up to a line's end or a comma that is not in braces.


def fields(front_matter: str) -> dict[str, str]:
    """Return each key's value as it is written. This is seldom valid YAML: Cursor leaves `globs: *.py` unquoted."""
    _, *keys_and_values = re.split(_YAML_KEY, re.sub(_YAML_COMMENT, "", front_matter))
    keys, values = keys_and_values[::2], keys_and_values[1::2]
    return {key.lower(): value.strip() for key, value in zip(keys, values, strict=True)}


def always_applies(fields: dict[str, str]) -> bool:
    """Return whether the fields ask for a rule to be loaded in every session."""
    return "true" in fields.get("alwaysapply", "").lower() or "always" in fields.get("trigger", "")


def is_manual(fields: dict[str, str]) -> bool:
    """Return whether the fields keep a rule from being loaded until the user or the model asks for it."""
    return re.search("manual|auto|model_decision", fields.get("inclusion", "") + fields.get("trigger", "")) is not None


def globs(fields: dict[str, str]) -> list[str]:
    """Return the globs in the fields, however they are listed. Those that exclude files are left out."""
    listed = next((fields[key] for key in _GLOB_FIELDS if fields.get(key)), "")
    listed = re.sub(_IN_BRACKETS, r"\1", listed)
    listed = re.sub(_YAML_MARKS, "", listed).replace("\\\\", "\\")  # In double quotes, `\[` is written `\\[`.
    found = [glob.strip().removeprefix("./").lstrip("/") for glob in re.findall(_ONE_GLOB, listed)]
    return [glob for glob in found if glob not in ("", "null") and not glob.startswith("!")]
