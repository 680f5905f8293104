"""Looking up the paths and symbols that a text spells out."""

from __future__ import annotations

import contextlib
import re

from gitmem.anchors import parse
from gitmem.code.checkout import Checkout
from gitmem.code.languages import CODE_ENDINGS, TEXT, language_of
from gitmem.errors import GitmemError
from gitmem.model.records import Anchor, Scope

_NAME = r"[^\W\d]\w*(?:(?:\.|::)[^\W\d]\w*)*"
_MAX_FILES = 200
_OTHER_FILE_NAME = r"\.(?:txt|rst|ini|cfg|conf|env|lockb?|mod|sum|sql|proto|html|s?css|xml|csv|tf|gradle|\w*rc)$"


def path_named(checkout: Checkout, word: str, *, marked: bool) -> Anchor | Scope | None:
    """Return the file, folder or glob that a word names, or the part of a file that follows a colon in it."""
    path, colon, part = word.partition(":")
    files = checkout.files
    if "*" in path and not re.search(r"/|\*\.\w", path):
        return None
    spellings = [path, f":/{path}"]
    if "/" in path.strip("/") or language_of(path) is not TEXT or re.search(_OTHER_FILE_NAME, path):
        ending = f"/{path.rstrip('/')}"
        ending_so = [known for known in (*files.paths, *files.folders) if known.endswith(ending)]
        if len(ending_so) == 1:
            spellings.append(f":/{ending_so[0]}")
    for spelling in spellings:
        with contextlib.suppress(GitmemError):
            stored = parse.path_from_root(files.repo, spelling)
            if "*" not in path and files.is_missing(stored):  # That is known without a list of all files.
                continue
            # "tests" and "docs" are ordinary words too.
            if stored in files.paths or "*" in path or (stored in files.folders and (marked or "/" in path)):
                return parse.evidence(checkout, f"{spelling}:{part}") if colon else parse.scope(checkout, spelling)
    return None


def symbols_named(checkout: Checkout, name: str) -> list[Anchor]:
    """Return the symbols whose name, after that of their module, ends like this."""
    if not re.fullmatch(_NAME, name):
        return []
    *qualifiers, last = [part for part in name.split(".") if part not in ("self", "this", "cls")] or [name]
    paths = checkout.mentioning(last, CODE_ENDINGS)
    if len(paths) > _MAX_FILES and not qualifiers:
        return []  # A word this common is the language's, or a library's.
    wanted = "." + ".".join([*qualifiers, last])
    found = []
    for path in paths:
        outline = checkout.outline(path)
        if outline:
            module = module_of(path)
            found += [Anchor(path, symbol) for symbol in outline.symbols if f".{module}.{symbol}".endswith(wanted)]
    return found


def module_of(path: str) -> str:
    """Return a file's path as a dotted name: `src.pay`, for `src/pay.py` and for `src/pay/index.ts`."""
    return re.sub(r"(/(__init__|index|mod))?\.\w+$", "", path).replace("/", ".")
