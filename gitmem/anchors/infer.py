"""Finding the code that a memory's text names. A wrong anchor raises false alarms, so doubt means no anchor."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator

from gitmem.anchors import parse as targets
from gitmem.code.checkout import Checkout
from gitmem.code.languages import LANGUAGES
from gitmem.errors import GitmemError
from gitmem.model.records import Anchor, Scope
from gitmem.model.validate import MAX_ANCHORS

# For these kinds a named file is evidence. For the others it is reach: "never edit ledger.py without
# reconciling" must outlive edits to that file.
_ABOUT_CONTENT = ("fact", "fix", "note")
_MENTION = r"(?<![\w/])(`?)([\w.@~*/-]+(?:::[\w.]+|:[0-9]+(?:-[0-9]+)?)*)(\(?)"
_NAME = r"[^\W\d]\w*(?:(?:\.|::)[^\W\d]\w*)*"
_MAX_LOOKUPS = 200
_MAX_WORD = 500  # No path or name in prose is longer, and the work of looking one up grows with its square.


def infer(checkout: Checkout, text: str, kind: str) -> tuple[list[Anchor], list[Scope]]:
    on: list[Anchor] = []
    places: list[Scope] = []
    names: list[str] = []
    for word, marked in list(dict.fromkeys(_mentions(text)))[:_MAX_LOOKUPS]:
        found = _path(checkout, word, marked)
        if isinstance(found, Anchor):
            on.append(found)
        elif found:
            places.append(found)
        elif re.fullmatch(_NAME, word) and (marked or re.search(r"_|\w\.\w\w|::|[a-z0-9][A-Z]", word)):
            names.append(word.replace("::", "."))
    on += filter(None, (_symbol(checkout, name, places) for name in dict.fromkeys(names)))

    # A file or class that is named only to say where a symbol lives is not evidence itself.
    on = [a for a in on if not any(other.spec.startswith(f"{a.spec}.") for other in on if a.symbol)]
    places = [place for place in places if not any(anchor.path == place.path for anchor in on)]
    if kind in _ABOUT_CONTENT:
        on += [Anchor(place.path) for place in places if place.form == "file"]
        places = [place for place in places if place.form != "file"]
    on = list(dict.fromkeys(on))[:MAX_ANCHORS]
    return on, list(dict.fromkeys(places))[: MAX_ANCHORS - len(on)]


def _mentions(text: str) -> Iterator[tuple[str, bool]]:
    """Each word that could be code, and whether backticks or a call's parenthesis mark it as such."""
    for quote, raw, call in dict.fromkeys(re.findall(_MENTION, re.sub(r"\b\w{2,20}://\S+", " ", text))):
        if len(raw) > _MAX_WORD:
            continue
        word = raw.rstrip(".-")
        if word.startswith("**") and word.endswith("**"):  # Markdown's bold.
            word = word.strip("*")
        if re.search(r"\w", word) and (quote or call or not word.isalpha() or not word[1:].islower() or "file" in word):
            yield word, bool(quote or call)


def _path(checkout: Checkout, word: str, marked: bool) -> Anchor | Scope | None:
    path, rest = re.split(r"(?=:)|$", word, maxsplit=1)
    files = checkout.files
    if "*" in path and not re.search(r"/|\*\.\w", path):
        return None
    spellings = [path, f":/{path}"]
    if "." in path or "/" in path.strip("/"):
        endings = [known for known in files.paths if known.endswith(f"/{path}")]
        spellings += [f":/{endings[0]}"] if len(endings) == 1 else []
    for spelling in spellings:
        with contextlib.suppress(GitmemError):
            known = targets.root_path(files.repo, spelling)
            # "tests" and "docs" are ordinary words too.
            if known in files.paths or "*" in path or (known in files.folders and (marked or "/" in path)):
                return targets.evidence(checkout, spelling + rest) if rest else targets.scope(checkout, spelling)
    return None


def _symbol(checkout: Checkout, name: str, places: list[Scope]) -> Anchor | None:
    """The one symbol that a name means. The files and folders that the text names settle a tie."""
    found = symbols_named(checkout, name)
    near = [anchor for anchor in found if any(f"{anchor.path}/".startswith(f"{place.path}/") for place in places)]
    candidates = near or found
    return candidates[0] if len(candidates) == 1 else None


def symbols_named(checkout: Checkout, name: str) -> list[Anchor]:
    """The symbols whose name, after that of their module, ends like this."""
    if not re.fullmatch(_NAME, name):
        return []
    *qualifiers, last = [part for part in name.split(".") if part not in ("self", "this", "cls")] or [name]
    endings = tuple(ending for language in LANGUAGES if not language.data for ending in language.endings)
    paths = checkout.mentioning(last, endings)
    if len(paths) > _MAX_LOOKUPS and not qualifiers:
        return []  # A word this common is the language's, or a library's.
    found, wanted = [], "." + ".".join([*qualifiers, last])
    for path in paths:
        module = re.sub(r"(/(__init__|index|mod))?\.\w+$", "", path).replace("/", ".")
        outline = checkout.outline(path)
        for symbol in outline.symbols if outline else ():
            if f".{module}.{symbol}".endswith(wanted):
                found.append(Anchor(path, symbol))
    return found
