"""Whether the names, paths and values that a text cites are still there. `inference/citing.py` records them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from gitmem.cache.result_cache import key_of
from gitmem.code.checkout import Checkout, positions_of
from gitmem.code.languages import CODE_ENDINGS
from gitmem.code.outline import own_name
from gitmem.model.records import Anchor, Citation

_COMMENT_MARK = rb"(?:^|\s)(?:#|//+|/\*+)\s|^\s*\*\s"
# A string in triple quotes is a docstring if it stands first in a file, a function or a class of Python's.
_TOP_OF_A_FILE = rb"(?:\s*+#[^\n]*+)*+\s*+r?"
_END_OF_A_HEADER = rb"(?:\)|\) -> [^\n]+|class \w+):[ \t\r]*\n\s*+r?\Z"
_LONGEST_LINE = 400


def is_gone(checkout: Checkout, citation: Citation, of_evidence: Collection[str] = ()) -> bool:
    """Return whether something has left the repository. While it is in the file that had it, nothing is searched.

    An ignored file counts only if it is among the files `of_evidence`, since nothing else is ever cited from one.
    """
    if holds_in_place(checkout, citation) and (citation.path in of_evidence or not checkout.is_ignored(citation.path)):
        return False
    cache = checkout.cache
    key = key_of("cited", citation.word, citation.form, checkout.files.repo.git_dir)
    last_path = cache.get(f"{key}/home")
    if last_path and checkout.has_tracked(last_path) and holds_in_place(checkout, citation._replace(path=last_path)):
        return False

    def could_alter(changed: str) -> bool:
        return citation.form == "path" or changed == last_path or file_holds(checkout, changed, citation.word)

    path = checkout.searches.result(key, could_alter)
    if path is None:
        search = _paths_ending_in if citation.form == "path" else files_holding
        path = next(search(checkout, citation.word), "")
        checkout.searches.keep(key, path)
        if path:
            cache.put(f"{key}/home", path)
    return not path


def holds_in_place(checkout: Checkout, citation: Citation) -> bool:
    """Return whether something is still where it was found when the memory was written."""
    files = checkout.files
    if citation.form == "path":
        return files.is_file(citation.path) or files.is_folder(citation.path)
    return files.id(citation.path) == citation.blob or file_holds(checkout, citation.path, citation.word)


def file_holds(checkout: Checkout, path: str, word: str) -> bool:
    return is_in_code(checkout.bytes_of(path), word)


def is_in_code(source: bytes, word: str) -> bool:
    """Return whether a word stands outside comments and docstrings. "# was PAY_SECRET" keeps no name alive."""
    for at in positions_of(source, word):
        start = max(source.rfind(b"\n", 0, at) + 1, at - _LONGEST_LINE)
        if not re.search(_COMMENT_MARK, source[start:at]) and not _is_in_docstring(source, at):
            return True
    return False


def _is_in_docstring(source: bytes, at: int) -> bool:
    for quotes in (b'"""', b"'''"):
        opening = source.rfind(quotes, 0, at)
        if opening >= 0 and source.count(quotes, 0, opening) % 2 == 0:
            before = source[max(0, opening - _LONGEST_LINE) : opening]
            return bool(re.search(_END_OF_A_HEADER, before) or re.compile(_TOP_OF_A_FILE).fullmatch(source, 0, opening))
    return False


def files_holding(checkout: Checkout, word: str) -> Iterator[str]:
    """Yield the files of code or settings that hold a name or a value."""
    from gitmem.code.prose import is_code_or_settings

    def among(endings: tuple[str, ...]) -> Iterator[str]:
        mentioning = checkout.mentioning(word, endings) if endings else []
        return (path for path in mentioning if is_code_or_settings(path) and file_holds(checkout, path, word))

    # The usual endings come first, since learning the project's others takes a list of all its files.
    yield from among(CODE_ENDINGS)
    yield from among(tuple(ending for ending in checkout.code_endings if ending not in CODE_ENDINGS))


def _paths_ending_in(checkout: Checkout, word: str) -> Iterator[str]:
    """A text that says `pay.py` is still right when that file has moved to another folder."""
    ending = "/" + word.removeprefix("./").strip("/")
    return (path for path in (*checkout.files.paths, *checkout.files.folders) if f"/{path}".endswith(ending))


def left_the_evidence(checkout: Checkout, anchor: Anchor, now: Anchor | None) -> list[str]:
    """Return the cited words that some changed evidence has lost, although they may stand elsewhere."""
    if now is None or (now.home and not checkout.symbol(now.path, now.home)):
        # Of code that is gone, only its own name is known to be.
        return [word for word in anchor.cited if word == own_name(anchor.home or "")]
    code = code_of(checkout, now.path, now.home)
    return [word for word in anchor.cited if not is_in_code(code, word)]


def code_of(checkout: Checkout, path: str, symbol: str | None, spans: Sequence[Sequence[int]] = ()) -> bytes:
    """Return the text of some lines, or else of a symbol with its name, or else of the whole file."""
    lines = checkout.lines_of(path)
    found = checkout.symbol(path, symbol) if symbol else None
    wanted = spans or (found.spans if found else ())
    if not wanted:
        return b"\n".join(lines)
    name = found.name.encode(errors="replace") if found else b""
    return b"\n".join([name, *(line for first, last in wanted for line in lines[first - 1 : last])])
