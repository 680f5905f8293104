"""Finding the code that a memory's text names. A wrong anchor raises false alarms, so doubt means no anchor."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitmem.anchors import parse
from gitmem.code.checkout import Checkout
from gitmem.code.languages import LANGUAGES
from gitmem.errors import GitmemError
from gitmem.model.records import Anchor, Scope
from gitmem.model.validate import MAX_ANCHORS
from gitmem.util.paths import is_within

# For these kinds a named file is evidence. For the others it is a scope: "never edit ledger.py without
# reconciling" must outlive edits to that file.
_KINDS_ABOUT_CONTENT = ("fact", "fix", "note")
_URL = r"\b\w{2,20}://\S+"
# A backtick, a path or a name with any `::symbol` or `:10-20` after it, and a call's parenthesis.
_MENTION = r"(?<![\w/])(`?)([\w.@~*/-]+(?:::[\w.]+|:[0-9]+(?:-[0-9]+)?)*)(\(?)"
_NAME = r"[^\W\d]\w*(?:(?:\.|::)[^\W\d]\w*)*"
_LOOKS_LIKE_CODE = r"_|\w\.\w\w|::|[a-z0-9][A-Z]"
_MAX_LOOKUPS = 200
_MAX_WORD = 500  # No path or name in prose is longer, and the work of looking one up grows with its square.


class _Mention(NamedTuple):
    word: str
    marked: bool  # Backticks or a call's parenthesis say that it is code.


def infer(checkout: Checkout, text: str, kind: str) -> tuple[list[Anchor], list[Scope]]:
    """Return the evidence and the scopes that a text names."""
    on: list[Anchor] = []
    about: list[Scope] = []
    names: list[str] = []
    for word, marked in list(dict.fromkeys(_mentions(text)))[:_MAX_LOOKUPS]:
        found = _path(checkout, word, marked)
        if isinstance(found, Anchor):
            on.append(found)
        elif found:
            about.append(found)
        elif re.fullmatch(_NAME, word) and (marked or re.search(_LOOKS_LIKE_CODE, word)):
            names.append(word.replace("::", "."))
    on += filter(None, (_symbol(checkout, name, about) for name in dict.fromkeys(names)))

    # A file or a class that is named only to say where a symbol lives is not evidence itself.
    on = [anchor for anchor in on if not _holds_another(anchor, on)]
    about = [scope for scope in about if not any(anchor.path == scope.path for anchor in on)]
    if kind in _KINDS_ABOUT_CONTENT:
        on += [Anchor(scope.path) for scope in about if scope.form == "file"]
        about = [scope for scope in about if scope.form != "file"]
    on = list(dict.fromkeys(on))[:MAX_ANCHORS]
    return on, list(dict.fromkeys(about))[: MAX_ANCHORS - len(on)]


def _holds_another(anchor: Anchor, others: Sequence[Anchor]) -> bool:
    return anchor.symbol is not None and any(other.spec.startswith(f"{anchor.spec}.") for other in others)


def _mentions(text: str) -> Iterator[_Mention]:
    """Yield each word of a text that could be code."""
    for backtick, raw, parenthesis in dict.fromkeys(re.findall(_MENTION, re.sub(_URL, " ", text))):
        if len(raw) > _MAX_WORD:
            continue
        word = raw.rstrip(".-")
        if word.startswith("**") and word.endswith("**"):  # Markdown's bold.
            word = word.strip("*")
        marked = bool(backtick or parenthesis)
        is_plain_word = word.isalpha() and word[1:].islower() and "file" not in word  # Unlike Makefile.
        if re.search(r"\w", word) and (marked or not is_plain_word):
            yield _Mention(word, marked)


def _path(checkout: Checkout, word: str, marked: bool) -> Anchor | Scope | None:
    """Return the file, folder or glob that a word names, or the part of a file that follows a colon in it."""
    path, colon, part = word.partition(":")
    files = checkout.files
    if "*" in path and not re.search(r"/|\*\.\w", path):
        return None
    spellings = [path, f":/{path}"]
    if "." in path or "/" in path.strip("/"):
        ending_so = [known for known in files.paths if known.endswith(f"/{path}")]
        if len(ending_so) == 1:
            spellings.append(f":/{ending_so[0]}")
    for spelling in spellings:
        with contextlib.suppress(GitmemError):
            stored = parse.path_from_root(files.repo, spelling)
            # "tests" and "docs" are ordinary words too.
            if stored in files.paths or "*" in path or (stored in files.folders and (marked or "/" in path)):
                return parse.evidence(checkout, f"{spelling}:{part}") if colon else parse.scope(checkout, spelling)
    return None


def _symbol(checkout: Checkout, name: str, scopes: list[Scope]) -> Anchor | None:
    """Return the one symbol that a name means. The files and folders that the text names settle a tie."""
    found = symbols_named(checkout, name)
    near = [anchor for anchor in found if any(is_within(anchor.path, scope.path) for scope in scopes)]
    candidates = near or found
    return candidates[0] if len(candidates) == 1 else None


def symbols_named(checkout: Checkout, name: str) -> list[Anchor]:
    """Return the symbols whose name, after that of their module, ends like this."""
    if not re.fullmatch(_NAME, name):
        return []
    *qualifiers, last = [part for part in name.split(".") if part not in ("self", "this", "cls")] or [name]
    endings = tuple(ending for language in LANGUAGES if not language.is_data for ending in language.endings)
    paths = checkout.mentioning(last, endings)
    if len(paths) > _MAX_LOOKUPS and not qualifiers:
        return []  # A word this common is the language's, or a library's.
    wanted = "." + ".".join([*qualifiers, last])
    found = []
    for path in paths:
        module = re.sub(r"(/(__init__|index|mod))?\.\w+$", "", path).replace("/", ".")
        outline = checkout.outline(path)
        if outline:
            found += [Anchor(path, symbol) for symbol in outline.symbols if f".{module}.{symbol}".endswith(wanted)]
    return found
