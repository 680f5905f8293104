"""Users' text inside the Markdown that an agent reads, where it must never pass for anything but text."""

import re

from gitmem.util.text import one_line

_STARTS_MARKUP = ("#", ">", "<", "```", "~~~", "- ", "* ", "+ ")
# Clients name their tags after a role, or with several words: <system>, <hook_context>, <|im_start|>.
_ROLES = "system|developer|user|human|assistant|instructions?|context|important|tools?|invoke|result|error|untrusted"
_SEVERAL_WORDS = r"(?!\w*::|\w+_t>)[a-z]\w*[-:_][\w:-]+"  # But not the `std::string` or `size_t` of C++.
_CLIENTS_NAME = rf"(?:{_SEVERAL_WORDS}|(?<!\w.)(?:{_ROLES}))(?:\s[^<>]*)?/?[>\uff1e]"  # Not that of `Option<User>`.
_CLIENTS_TAG = rf"(?i)[<\uff1c\ufe64](?=[ \u0300-\u036f]*[/\uff0f]|\||!--|!\[|{_CLIENTS_NAME})"


def inline(text: str) -> str:
    """Return text on one line, with nothing in it that could close or imitate a tag that a client wraps around it.

    A backslash follows the bracket of such a tag. `List<T>`, `a < b` and `<div>` stay as they are.
    """
    line = one_line(text)
    return re.sub(_CLIENTS_TAG, r"\g<0>\\", line) if "<" in line or not line.isascii() else line


def code(name: str) -> str:
    """Return a name as a code span, which no backtick of its own can end."""
    without_backticks = inline(name).replace("`", "'")
    return f"`{without_backticks}`"


def quote(text: str) -> str:
    """Return text as one quoted line below a list item."""
    line = inline(text)
    if line.startswith(_STARTS_MARKUP):
        line = f"\\{line}"
    return f"  > {line}\n"
