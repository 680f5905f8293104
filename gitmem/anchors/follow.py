"""Looking for code that is no longer where its anchor says. The old commit helps, but is never needed."""

from __future__ import annotations

import os
from collections.abc import Sequence

from gitmem.code.checkout import Checkout
from gitmem.code.languages import ending_of, language_of
from gitmem.code.reader import source_of
from gitmem.code.sketch import likeness
from gitmem.model.records import Anchor

_ALIKE = 0.5  # As git's own rename detection.
_DISTINCTIVE = 24  # Tokens. Below this, unrelated symbols share a shape.
_MAX_RENAME_FILES = 200


def newcomer(anchor: Anchor, copies: Sequence[str]) -> str | None:
    """Among the files that now hold equal code, the one that it moved to.

    A twin that was there all along is no move, even if it has since moved itself: there must be one copy more.
    """
    if len(copies) <= anchor.twin_count:
        return None
    return _closest(anchor.path, [path for path in copies if path not in anchor.twins])


def identical_file(checkout: Checkout, anchor: Anchor) -> str | None:
    """Where the anchor's whole file went, unchanged."""
    files = checkout.files
    if files.id(anchor.path) is not None:
        return None
    # A backup such as pay.py.orig is no move. A whole file may change its extension, if git is told of it.
    kin = (ending_of(anchor.path), *language_of(anchor.path).kin)
    copies = files.with_blob(anchor.blob or "")
    renamed = [path for path in copies if anchor.symbol is None and not files.is_untracked(path)]
    return newcomer(anchor, [path for path in copies if path.endswith(kin) or path in renamed])


def similar_file(checkout: Checkout, anchor: Anchor, since: str | None) -> str | None:
    """Where the anchor's file went, if it was edited too."""
    files, before = checkout.files, checkout.earlier(since)
    name, ending = anchor.path.rpartition("/")[2], ending_of(anchor.path)
    kin = (ending, *language_of(anchor.path).kin)
    new = [path for path in files.paths if not (before and path in before.paths) and path not in anchor.twins]
    scores = {}
    for path in (path for path in new if path.endswith(kin)):
        file = files.read(path)
        if file and file.id != anchor.blob:
            scores[path] = likeness(anchor.sketch, source_of(file) or b"")
    # A formatter can rewrite every line, so a new file of the same name is taken on far less likeness.
    namesakes = [path for path in scores if path.rpartition("/")[2] == name]
    if before and len(namesakes) == 1 and (scores[namesakes[0]] > 0.15 or _same_syntax(checkout, anchor, namesakes[0])):
        return namesakes[0]
    alike = [path for path, score in scores.items() if score >= _ALIKE]
    if not alike and not anchor.twin_count:
        likely = list(scores) if before and len(scores) <= _MAX_RENAME_FILES else namesakes
        return _closest(anchor.path, [path for path in likely if _same_syntax(checkout, anchor, path)])
    best = max((scores[path] for path in alike), default=0)
    return _closest(anchor.path, [path for path in alike if scores[path] == best])


def _same_syntax(checkout: Checkout, anchor: Anchor, path: str) -> bool:
    outline = checkout.outline(path)
    return outline is not None and outline.size >= _DISTINCTIVE and outline.fingerprint == anchor.fingerprint


def still_named(checkout: Checkout, anchor: Anchor) -> bool:
    """Whether the symbol's name is in its file, although the parser found no such symbol."""
    file = checkout.files.read(anchor.path)
    return bool(file and file.data and os.fsencode((anchor.symbol or "").rpartition(".")[2]) in file.data)


def edited_symbol(checkout: Checkout, anchor: Anchor, namesakes: Sequence[str], since: str | None) -> str | None:
    """Among the files with different code under the symbol's name, the one that it moved to."""
    new = [
        path
        for path in namesakes
        if path not in (*anchor.namesakes, *anchor.twins) and not checkout.had(since, path, anchor.symbol or "")
    ]
    return new[0] if len(new) == 1 else None


def renamed_symbol(checkout: Checkout, anchor: Anchor, since: str | None) -> Anchor | None:
    """The same code under another name, or in another class."""
    files, before = checkout.files, checkout.earlier(since)
    endings = language_of(anchor.path).kin
    changed = []
    if before and anchor.size >= _DISTINCTIVE:
        changed = [p for p in files.paths if p.endswith(endings) and p != anchor.path and files.differs(before, p)]
    for paths in ([anchor.path], changed[:_MAX_RENAME_FILES]):
        found = [
            anchor._replace(path=path, symbol=symbol.name)
            for path in paths
            if (outline := checkout.outline(path))
            for symbol in outline.symbols.values()
            if symbol.shape == anchor.shape
            and symbol.name != anchor.symbol
            and f"::{symbol.name}" not in anchor.twins
            and not checkout.had(since, path, symbol.name)
        ]
        if len(found) == 1:
            return found[0]
    return None


def _closest(old: str, paths: Sequence[str]) -> str | None:
    """The path that is most like the old one: by its end first, then by its beginning."""

    def shared(one: str, other: str) -> int:
        return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), len(one))

    return max(sorted(paths), key=lambda path: (shared(old[::-1], path[::-1]), shared(old, path)), default=None)
