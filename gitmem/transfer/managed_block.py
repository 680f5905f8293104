"""The block that `git mem export` keeps in a rule file, and the file's own text around it."""

import contextlib
import os
import re
from pathlib import Path

from gitmem.errors import InvalidInputError
from gitmem.util import limits, textfiles

BEGIN = "<!-- gitmem:begin (written by `git mem export`; edits up to gitmem:end are lost) -->"
END = "<!-- gitmem:end -->"

_FENCED_CODE = r"^(?P<fence>`{3,}+|~{3,}+)[^`\n]*\n.*?^(?P=fence)"
_MARKER_LINE = r"^<!-- gitmem:(?P<edge>begin|end)\b[^\n]*\n?"
# Fenced code is matched first, so that a marker which is only shown as an example is passed over.
_CODE_OR_MARKER = re.compile(rf"(?ms){_FENCED_CODE}|{_MARKER_LINE}")
_FRONT_MATTER = r"(?s)---\r?\n.*?\n---\r?\n"


def block_span(text: str, name: str) -> tuple[int, int] | None:
    """Return where our block starts and ends in a file's text, or None if it has none."""
    markers = [match for match in _CODE_OR_MARKER.finditer(text) if match["edge"]]
    if not markers:
        return None
    if [marker["edge"] for marker in markers] != ["begin", "end"]:
        line = text.count("\n", 0, markers[0].start()) + 1
        raise InvalidInputError(
            f"{name}, line {line}: the gitmem:begin and gitmem:end markers are not one pair",
            hint="Delete them and what gitmem wrote between them, then try again",
        )
    begin, end = markers
    return begin.start(), end.end()


class ManagedFile:
    """A rule file, which need not exist, as the text before our block, the block, and the text after it."""

    def __init__(self, root: str, name: str) -> None:
        self.name = name
        self.path = Path(root, name).resolve()
        if not self.path.is_relative_to(root) or ".git" in self.path.relative_to(root).parts:
            raise InvalidInputError(f"{name} is a link that leads out of the work tree", hint="Make it a plain file")
        self.data: bytes | None = None
        if self.path.exists():
            self.data = limits.TEXT_FILE.read_path(self.path, name)
        text = textfiles.decode_for_editing(self.data or b"", name)
        first_line, _, _ = text.partition("\n")
        self._newline = "\r\n" if first_line.endswith("\r") else "\n"
        start, end = block_span(text, name) or (len(text), len(text))
        self.before = text[:start]
        self.block = text[start:end]
        self.after = text[end:]

    @property
    def is_only_our_block(self) -> bool:
        """Whether the file holds our block and nothing else, as it does when we created it."""
        return bool(self.block) and not self.before and not self.after

    def with_block(self, block: str, front_matter: str) -> bytes:
        """Return the file's content with this block. The front matter is used only for a new file."""
        before = self.before
        if self.data is None:
            if front_matter:
                before = f"---\n{front_matter}\n---\n"
        elif not self.block:
            before += self._newline
        return self._encode(before + block.replace("\n", self._newline) + self.after)

    def without_block(self) -> bytes | None:
        """Return the file's content as it was before `with_block`, or None if there was no file."""
        if not self.block:
            return self.data
        has_our_front_matter = "gitmem" in self.name and re.fullmatch(_FRONT_MATTER, self.before)
        if self.is_only_our_block or (has_our_front_matter and not self.after):
            return None
        # The line ending that was added above the block goes too, unless two of the user's lines would then join.
        before = re.sub(r"\r?\n\Z", "", self.before)
        if self.after and before and not before.endswith("\n"):
            before = self.before
        return self._encode(before + self.after)

    def save(self, data: bytes | None) -> None:
        """Replace the file's content. With None, delete it and the folders that this leaves empty."""
        if data is None:
            self.path.unlink()
            with contextlib.suppress(OSError):
                os.removedirs(self.path.parent)  # This stops below the root, which is never empty.
            return
        self.path.parent.mkdir(parents=True, exist_ok=True)
        textfiles.write_atomically(self.path, data)

    def _encode(self, text: str) -> bytes:
        return textfiles.encode_like(text, self.data or b"")
