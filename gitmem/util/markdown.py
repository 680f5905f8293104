"""Users' text inside the Markdown that an agent reads, where it must never pass for anything but text."""

from gitmem.util.text import one_line

_STARTS_MARKUP = ("#", ">", "<", "```", "~~~", "- ", "* ", "+ ")


def inline(text: str) -> str:
    """Return text on one line, with nothing in it that could close a tag that a client wraps around it."""
    return one_line(text).replace("</", "<\\/").replace("< /", "<\\ /")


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
