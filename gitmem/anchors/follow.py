"""Looking for code that is no longer where its anchor says.

`since` is the commit at which the anchor was made. It helps to tell new files from old ones, but is never needed.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from gitmem.code.checkout import Checkout
from gitmem.code.languages import ending_of, language_of
from gitmem.code.outline import Outline, own_name
from gitmem.code.reader import source_of
from gitmem.code.sketch import similarity
from gitmem.model.records import Anchor

_ALIKE = 0.5  # The share of lines that a moved file must keep, as in git's own rename detection.
_ALIKE_WITH_SAME_NAME = 0.15  # A formatter can rewrite nearly every line.
_DISTINCTIVE = 24  # Tokens. Below this, unrelated symbols share a shape.
_MAX_FILES_PARSED = 200


def new_copy(anchor: Anchor, copies: Sequence[str]) -> str | None:
    """Return the file to which code moved, among those that now hold equal code.

    A twin that was there all along is no move, even if it has since moved itself. There must be one copy more.
    """
    if len(copies) <= anchor.twin_count:
        return None
    return _closest(anchor.path, [path for path in copies if path not in anchor.twins])


# Files


def identical_file(checkout: Checkout, anchor: Anchor) -> str | None:
    """Return where the anchor's whole file went, if it went there unchanged."""
    files = checkout.files
    if files.id(anchor.path) is not None:
        return None

    def is_move(path: str) -> bool:
        """A backup such as pay.py.orig is no move. A whole file may change its extension, if git is told of it."""
        return path.endswith(_possible_endings(anchor)) or (anchor.symbol is None and not files.is_untracked(path))

    return new_copy(anchor, [path for path in files.with_blob(anchor.blob or "") if is_move(path)])


def similar_file(checkout: Checkout, anchor: Anchor, since: str | None) -> str | None:
    """Return where the anchor's file went, if it was edited too."""
    knows_old_files = checkout.earlier(since) is not None
    scores = dict(_likeness_of_new_files(checkout, anchor, since))
    same_name = [path for path in scores if _file_name(path) == _file_name(anchor.path)]

    # 1. The only new file of the same name needs little likeness.
    if knows_old_files and len(same_name) == 1:
        path = same_name[0]
        if scores[path] > _ALIKE_WITH_SAME_NAME or _has_same_syntax(checkout, anchor, path):
            return path

    # 2. The file that kept most of the lines.
    best = max(scores.values(), default=0)
    if best >= _ALIKE:
        return _closest(anchor.path, [path for path in scores if scores[path] == best])

    # 3. A file that was only reformatted.
    if anchor.twin_count:
        return None
    candidates = list(scores) if knows_old_files and len(scores) <= _MAX_FILES_PARSED else same_name
    return _closest(anchor.path, [path for path in candidates if _has_same_syntax(checkout, anchor, path)])


def _likeness_of_new_files(checkout: Checkout, anchor: Anchor, since: str | None) -> Iterator[tuple[str, float]]:
    """Yield each file of the anchor's language that may be new, with the share of the old file's lines that it has."""
    old_files = checkout.earlier(since)
    endings = _possible_endings(anchor)
    for path in checkout.files.paths:
        existed = path in anchor.twins or (old_files is not None and path in old_files.paths)
        file = checkout.files.read(path) if path.endswith(endings) and not existed else None
        if file and file.blob != anchor.blob:
            yield path, similarity(anchor.sketch, source_of(file) or b"")


def _possible_endings(anchor: Anchor) -> tuple[str, ...]:
    return ending_of(anchor.path), *language_of(anchor.path).related_endings


def _file_name(path: str) -> str:
    return path.rpartition("/")[2]


def _has_same_syntax(checkout: Checkout, anchor: Anchor, path: str) -> bool:
    outline = checkout.outline(path)
    return outline is not None and outline.size >= _DISTINCTIVE and outline.fingerprint == anchor.fingerprint


def _closest(old: str, paths: Sequence[str]) -> str | None:
    """Return the path that is most like the old one: by its end first, then by its beginning."""

    def shared_length(one: str, other: str) -> int:
        differences = (at for at, (mine, theirs) in enumerate(zip(one, other, strict=False)) if mine != theirs)
        return next(differences, len(one))

    def closeness(path: str) -> tuple[int, int]:
        return shared_length(old[::-1], path[::-1]), shared_length(old, path)

    return max(sorted(paths), key=closeness, default=None)


# Symbols


def is_still_named(checkout: Checkout, anchor: Anchor) -> bool:
    """Return whether the symbol's name is in its file, although the parser found no such symbol."""
    file = checkout.files.read(anchor.path)
    name = (anchor.symbol or "").rpartition(".")[2]
    return bool(file and file.data and os.fsencode(name) in file.data)


def edited_symbol(checkout: Checkout, anchor: Anchor, namesakes: Sequence[str], since: str | None) -> str | None:
    """Return the file to which a symbol moved, among those that have different code under its name."""
    recorded = {*anchor.namesakes, *anchor.twins}
    new = [path for path in namesakes if path not in recorded and not checkout.had(since, path, anchor.symbol or "")]
    return new[0] if len(new) == 1 else None


def renamed_symbol(checkout: Checkout, anchor: Anchor, since: str | None) -> Anchor | None:
    """Return the same code under another name or in another class, if exactly one such symbol is new."""
    found = _new_symbols_of_same_shape(checkout, anchor, [anchor.path], since)
    if len(found) != 1 and anchor.size >= _DISTINCTIVE:
        found = _new_symbols_of_same_shape(checkout, anchor, _other_changed_files(checkout, anchor, since), since)
    return found[0] if len(found) == 1 else None


def new_homes(checkout: Checkout, anchor: Anchor, since: str | None) -> list[str]:
    """Return the files in which to look for deciding lines whose symbol cannot be followed as a whole.

    If their file is gone, that is the file which took its place. If not, it is those that newly have such a name.
    """
    if checkout.files.id(anchor.path) is None:
        path = similar_file(checkout, anchor, since)
        if path:
            return [path]
    name = own_name(anchor.home or "")

    def defines(outline: Outline | None) -> bool:
        return outline is not None and any(own_name(symbol) == name for symbol in outline.symbols)

    if since is None or checkout.earlier(since) is None:
        return []
    mentioning = checkout.mentioning(name, language_of(anchor.path).related_endings)
    changed = [path for path in mentioning if checkout.files.differs(checkout.at(since).files, path)]
    defining = [path for path in changed[:_MAX_FILES_PARSED] if defines(checkout.outline(path))]
    return [path for path in defining if not defines(checkout.at(since).outline(path))]


def _other_changed_files(checkout: Checkout, anchor: Anchor, since: str | None) -> list[str]:
    files, old_files = checkout.files, checkout.earlier(since)
    if old_files is None:
        return []
    endings = language_of(anchor.path).related_endings
    others = (path for path in files.paths if path.endswith(endings) and path != anchor.path)
    return [path for path in others if files.differs(old_files, path)][:_MAX_FILES_PARSED]


def _new_symbols_of_same_shape(
    checkout: Checkout, anchor: Anchor, paths: Sequence[str], since: str | None
) -> list[Anchor]:
    found = []
    for path in paths:
        outline = checkout.outline(path)
        if outline is None:
            continue
        for symbol in outline.symbols.values():
            if symbol.shape != anchor.shape or symbol.name == anchor.symbol:
                continue
            existed = f"::{symbol.name}" in anchor.twins or checkout.had(since, path, symbol.name)
            if not existed:
                found.append(anchor._replace(path=path, symbol=symbol.name))
    return found
