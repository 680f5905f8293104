"""Finding the rules that cite code which no longer exists.

That a name is absent proves little: it may be a library's, or an example. So it counts only if history shows that
the project had it, or if the rule itself places it in a folder, file or class that is here.
"""

from __future__ import annotations

import contextlib
import os
import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from gitmem.anchors.infer import symbols_named
from gitmem.code.languages import LANGUAGES
from gitmem.errors import GitError
from gitmem.git import history
from gitmem.git.files import read_blob
from gitmem.operations.workspace import Workspace
from gitmem.results.transfer import Gone, Report
from gitmem.transfer.importing import Rule

_SOURCES = tuple(ending for language in LANGUAGES if not language.data for ending in language.endings)
_ENDINGS = tuple(_SOURCES)
_TOKEN = re.compile(r"(?<![\w/<>{}$*~@.:\\-])(`?)((?:[\w./-]|::)++)(?::\d+(?:-\d+)?|#[\w-]+)?(\(?)(?![<{*$\[])")
_HOME = re.compile(r"[^`\s]{0,500}`? \(?(?:in|from) `?([\w./-]+\w)")
_NAME = r"[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*"
# The sentence knows that the thing is absent, or only gives an example.
_AWARE = (
    r"(?i)\b(?:e\.g|for (?:example|instance)|such as|examples?|(?:was|were|been|is|are|we) (?:removed|deleted|renamed"
    r"|replaced|dropped|gone)|no longer|former(?:ly)?|used to|replaces|re-?(?:introduce|add|create)|bring back)\b"
)
# With no history to go by, these also leave room for doubt.
_UNSURE = r"(?i)\b(?:creat\w+|generat\w+|add|new|like|named?|writes?|written|outputs?|copy|if|optional\w*|will)\b"
_PLACEHOLDER = r"(?i)(?<![a-z])(?:foo|bar|baz|my|your|some|example|xxx+|xyz|name|path/to)(?![a-z])|\.\.\."
_COMMITS = 5_000
_MAX_BLOBS = 300
_MAX_NAME = 500  # Characters. A longer run is data, not a citation.
_SECONDS = 20


class _Citation(NamedTuple):
    rule: Rule
    line: int
    name: str
    path: str | None
    symbol: str | None
    sure: bool  # The sentence speaks of it as something that exists.


def drop_dead_references(workspace: Workspace, rules: Sequence[Rule], report: Report) -> list[Rule]:
    """The rules that cite nothing that is gone. The others go into the report."""
    code = _Code(workspace)
    absent = [found for rule in rules if not rule.lapsed for found in _citations(rule) if code.lacks(found)]
    defined = code.once_defined({found.symbol.rpartition(".")[2] for found in absent if found.symbol})
    gone = [found for found in absent if code.had(found, defined)]
    report.gone += dict.fromkeys(Gone(found.rule.file, found.line, found.name) for found in gone)
    dead = {id(found.rule) for found in gone}
    return [rule for rule in rules if id(rule) not in dead]


def _citations(rule: Rule) -> Iterator[_Citation]:
    text = rule.prose or ""
    breaks = [] if rule.file.endswith((".json", ".jsonl")) else [match.start() for match in re.finditer("\n", text)]
    for sentence in re.finditer(r"(?s).+?(?:(?<!e\.g)(?<!i\.e)[.!?](?=\s)|\n(?=[ \t]*(?:[-*+|]|\d+\.) )|\Z)", text):
        if re.search(_AWARE, sentence[0]):
            continue
        unsure = re.search(_UNSURE, sentence[0])
        for token in _TOKEN.finditer(text, *sentence.span()):
            if len(token[0]) > _MAX_NAME:
                continue
            name, marked = token[2].rstrip(".-"), bool(token[1] or token[3])
            path, _, symbol = name.partition("::")
            line = rule.line + bisect_left(breaks, token.start())
            sure = not unsure and not re.search(_PLACEHOLDER, name)
            cited = _Citation(rule, line, name, None, None, sure)
            if "/" in path or path.endswith(_SOURCES):
                # "client/server" and "Node.js" are ordinary words.
                if marked or re.search(r"/.*\.\w+$|/$|^[a-z_]\w*\.\w+$", path):
                    yield cited._replace(path=path, symbol=symbol.replace("::", ".") or None)
                continue
            if marked and "." in name:
                yield cited._replace(path=name)
            if re.fullmatch(_NAME, name) and (marked or "_" in name) and (token[3] or re.search(r"[_.:A-Z]", name)):
                home = _HOME.match(text, token.end())
                path = home[1] if home and home[1].endswith(_SOURCES) else ""
                yield cited._replace(path=path or None, symbol=name.replace("::", "."))


class _Code:
    def __init__(self, workspace: Workspace) -> None:
        self._repo = workspace.repo
        self._checkout = workspace.checkout
        self._files = workspace.checkout.files

    def _spellings(self, cited: _Citation) -> list[str]:
        """A path is written from the root or from the rule's folder."""
        path, folder = cited.path or "", "" if posixpath.isabs(cited.rule.file) else posixpath.dirname(cited.rule.file)
        found = (posixpath.normpath(posixpath.join(start, path)) for start in ("", folder))
        return [one for one in found if not one.startswith(("/", "../"))]

    @cached_property
    def _present(self) -> str:
        return _listing([*self._files.paths, *self._files.folders])

    def _exists(self, cited: _Citation) -> bool:
        spellings = self._spellings(cited)
        on_disk = any(os.path.lexists(os.path.join(self._repo.root, one)) for one in spellings)
        return not spellings or on_disk or any(f"/{one}\n" in self._present for one in spellings)

    def lacks(self, cited: _Citation) -> bool:
        if cited.symbol is None:
            return not self._exists(cited)
        if "::" in cited.name and cited.path and not self._exists(cited):
            return True
        # `module.name` need not stand anywhere as such, but a class and its member stand in one file.
        words = cited.symbol.split(".")[-2:]
        return not self._checkout.mentioning(".".join(words if words[0][:1].isupper() else words[-1:]), _ENDINGS)

    def had(self, cited: _Citation, defined: str) -> bool:
        if cited.symbol and (cited.path is None or self._exists(cited) or "::" not in cited.name):
            owner, _, last = cited.symbol.rpartition(".")
            if self._checkout.mentioning(last, _ENDINGS) and symbols_named(self._checkout, last):
                return False  # It may be inherited.
            if f".{cited.symbol}\n" in defined:
                return True
            placed = self._exists(cited) if cited.path else self._is_plain_class(owner)
            return cited.sure and placed
        spellings = self._spellings(cited)
        was = any(f"/{one}\n" in self._deleted for one in spellings)
        placed = any(one.endswith(_SOURCES) and self._files.is_folder(posixpath.dirname(one)) for one in spellings)
        if not was and not (cited.sure and placed and "/" in (cited.path or "")):
            return False
        ignorable = [f"./{one}{end}" for one in spellings for end in ("", "/")]
        return not self._repo.ignores_any(ignorable)

    def _is_plain_class(self, name: str) -> bool:
        """Whether it is defined here, and has no base that could supply a member."""
        found = symbols_named(self._checkout, name) if name[:1].isupper() else []
        for anchor in found:
            file, symbol = self._files.read(anchor.path), self._checkout.symbol(anchor.path, anchor.symbol or "")
            lines = file.data.split(b"\n") if file and file.data else []
            first = lines[symbol.spans[0][0] - 1] if symbol and len(lines) >= symbol.spans[0][0] else b""
            if not re.search(rb"\bclass \w+\s*[:{]?\s*$", first):
                return False
        return bool(found)

    def _log(self, *options: str) -> list[str]:
        """The fields of a `git log -z` of recent history; none if that takes too long."""
        if self._repo.head:
            with contextlib.suppress(GitError):
                return history.log_fields(self._repo, self._repo.head, options, limit=_COMMITS, timeout=_SECONDS)
        return []

    @cached_property
    def _deleted(self) -> str:
        paths = self._log("--diff-filter=D", "--name-only")
        return _listing([path[: match.start()] for path in paths for match in re.finditer("/|$", path)])

    def once_defined(self, words: set[str]) -> str:
        """Symbols, each after its module, from the old files in which a line with any of the words changed."""
        # A partial clone would download every old file for this.
        if not words or self._repo.promisors:
            return ""
        fields = self._log(
            "--diff-filter=DM",
            f"-G{'|'.join(map(re.escape, sorted(words)))}",
            "--",
            *(f"*{ending}" for ending in _ENDINGS),
        )
        names = []
        for about, path in list(zip(fields[::2], fields[1::2], strict=False))[:_MAX_BLOBS]:
            file = read_blob(self._files.objects, about.split()[2])
            outline = file and self._checkout.reader.outline(path, file)
            module = re.sub(r"(/(__init__|index|mod))?\.\w+$", "", path).replace("/", ".")
            names += [f".{module}.{name}\n" for name in outline.symbols] if outline else []
        return "".join(names)


def _listing(paths: Sequence[str]) -> str:
    """A text in which to look for how a path ends."""
    return "".join(f"/{path}\n" for path in dict.fromkeys(paths))
