"""Finding the rules that cite code which no longer exists.

That a name is absent proves little: it may be a library's, or an example. So it counts only if history shows that
the project had it, or if the rule itself places it in a folder, file or class that is here.
"""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from gitmem.anchors.citations import files_holding
from gitmem.inference.named import symbols_named
from gitmem.model.records import Anchor
from gitmem.operations.workspace import Workspace
from gitmem.results.transfer import Gone, Report
from gitmem.transfer.imported import ImportedRule
from gitmem.transfer.importers import discovery
from gitmem.transfer.importers.cited_names import SOURCE_ENDINGS, Citation, citations_in, citations_in_trees
from gitmem.transfer.importers.old_code import OldCode
from gitmem.transfer.importers.versions import Versions

_CLASS_WITHOUT_BASE = rb"\bclass \w+\s*[:{]?\s*$"


def drop_dead_references(workspace: Workspace, rules: Sequence[ImportedRule], report: Report) -> list[ImportedRule]:
    """Return the rules that cite nothing that is gone. What the others cite goes into the report."""
    in_force = [rule for rule in rules if rule.prose is not None and not rule.lapsed]
    if not in_force:
        return list(rules)
    code, versions = _ProjectCode(workspace), Versions(workspace.checkout)
    citations = [
        cited for rule in in_force for cited in (*citations_in(rule), *citations_in_trees(rule, code.is_folder))
    ]
    absent = list(filter(code.lacks, citations))
    old_symbols = code.old_symbols({cited.symbol.rpartition(".")[2] for cited in absent if cited.symbol})
    found = [(one.rule, Gone(one.rule.file, one.line, one.name)) for one in absent if code.once_had(one, old_symbols)]
    for cited in citations:
        if path := code.moved_to(cited):
            found.append((cited.rule, Gone(cited.rule.file, cited.line, cited.name, f"it is in {path}")))
    found += [(rule, gone) for rule in in_force for gone in versions.outdated_in(rule)]
    report.gone += sorted(dict.fromkeys(gone for _, gone in found), key=lambda gone: (gone.file, gone.line))
    dead = {id(rule) for rule, _ in found}  # A rule may hold lists, and so cannot be hashed.
    return [rule for rule in rules if id(rule) not in dead]


class _NameList:
    """Paths or qualified names that can be looked up by their last parts. One long text is the quickest to search."""

    def __init__(self, names: Iterable[str], separator: str) -> None:
        self._separator = separator
        self._text = "".join(f"{separator}{name}\n" for name in dict.fromkeys(names))

    def has_ending(self, ending: str) -> bool:
        """Return whether a name ends in these whole parts: `src/pay.py` ends in `pay.py`, but not in `y.py`."""
        return f"{self._separator}{ending}\n" in self._text

    def with_ending(self, ending: str) -> list[str]:
        """Return the names that end in these whole parts."""
        lines = self._text.split("\n") if self.has_ending(ending) else []
        return [line[1:] for line in lines if line.endswith(f"{self._separator}{ending}")]


class _ProjectCode:
    """What the work tree has, and what recent history had."""

    def __init__(self, workspace: Workspace) -> None:
        self._repo = workspace.repo
        self._checkout = workspace.checkout
        self._files = workspace.checkout.files
        self._old_code = OldCode(workspace.checkout)

    # The work tree

    def lacks(self, cited: Citation) -> bool:
        """Return whether the work tree shows no sign of what is cited."""
        if cited.symbol is None:
            return not self._has_path(cited)
        if self._is_in_missing_file(cited):
            return True
        # `module.name` need not stand anywhere as such, but a class and its member stand in one file.
        qualifier, _, name = cited.symbol.rpartition(".")
        owner = qualifier.rpartition(".")[2]
        if owner[:1].isupper():
            name = f"{owner}.{name}"
        return not self._checkout.mentioning(name, SOURCE_ENDINGS)

    def moved_to(self, cited: Citation) -> str | None:
        """Return the file that has a symbol which a rule lists, beside others that are right, under another file."""
        if not (cited.listed_with and cited.symbol):
            return None
        ending = f"/{cited.path}"
        files = [path for path in self._files.paths if f"/{path}".endswith(ending)]
        if len(files) != 1 or self._checkout.holds_words(files[0], cited.symbol.split(".")[-1:]):
            return None
        if not any(self._checkout.symbol(files[0], name) for name in cited.listed_with):
            return None
        found = symbols_named(self._checkout, cited.symbol)
        return found[0].path if len(found) == 1 else None

    def is_folder(self, name: str) -> bool:
        """Return whether the project has or had a folder of this name, at any depth."""
        return self._present_paths.has_ending(name) or self._deleted_paths.has_ending(name)

    def _is_in_missing_file(self, cited: Citation) -> bool:
        """Return whether a citation is like `src/pay.py::capture`, and there is no such file."""
        return "::" in cited.name and bool(cited.path) and not self._has_path(cited)

    def _has_path(self, cited: Citation) -> bool:
        """Return whether the cited path exists, even ignored or in some subfolder. One outside the project does."""
        paths = _possible_paths(cited)
        if not paths or any(os.path.lexists(os.path.join(self._repo.root, path)) for path in paths):
            return True
        return any(map(self._present_paths.has_ending, paths))

    @cached_property
    def _present_paths(self) -> _NameList:
        return _NameList([*self._files.paths, *self._files.folders], "/")

    def _is_class_without_base(self, name: str) -> bool:
        """Return whether a class is defined here, and has no base that could supply a member."""
        if not name[:1].isupper():
            return False
        classes = symbols_named(self._checkout, name)
        return bool(classes) and all(re.search(_CLASS_WITHOUT_BASE, self._first_line(anchor)) for anchor in classes)

    def _first_line(self, anchor: Anchor) -> bytes:
        file = self._files.read(anchor.path)
        symbol = self._checkout.symbol(anchor.path, anchor.symbol or "")
        if not file or not file.data or not symbol:
            return b""
        first, _ = symbol.spans[0]
        lines = file.data.split(b"\n")
        return lines[first - 1] if first <= len(lines) else b""

    # History

    def once_had(self, cited: Citation, old_symbols: _NameList) -> bool:
        """Return whether something that the work tree lacks was the project's own."""
        if not cited.symbol or self._is_in_missing_file(cited):
            return self._once_had_path(cited)
        owner, _, name = cited.symbol.rpartition(".")
        if not (old_symbols.has_ending(cited.symbol) or (cited.sure and self._is_placed_here(cited, owner, name))):
            return False
        may_be_inherited = self._checkout.mentioning(name, SOURCE_ENDINGS) and symbols_named(self._checkout, name)
        return not may_be_inherited

    def _is_placed_here(self, cited: Citation, owner: str, name: str) -> bool:
        """Return whether a rule puts a symbol in a file or a class that the project has."""
        if cited.path:  # A setting or a string may stand in any file.
            return self._has_path(cited) and not any(files_holding(self._checkout, name))
        return self._is_class_without_base(owner)

    def _once_had_path(self, cited: Citation) -> bool:
        """Return whether a path was deleted, or is a source file that its folder lacks. An ignored one may be built."""
        paths = _possible_paths(cited)
        was_deleted = any(map(self._was_deleted, paths))
        names_folder = "/" in (cited.path or "")
        belongs_here = cited.sure and names_folder and any(map(self._is_source_in_existing_folder, paths))
        if not was_deleted and not belongs_here:
            return False
        as_files = [f"./{path}" for path in paths]
        as_folders = [f"./{path}/" for path in paths]
        return not self._repo.ignores_any(as_files + as_folders)

    def _was_deleted(self, path: str) -> bool:
        """Return whether a deleted path ends like this. In test data any name turns up, so there it must be whole."""
        ending_so = self._deleted_paths.with_ending(path)
        return any(deleted == path or not discovery.is_foreign(deleted) for deleted in ending_so)

    def _is_source_in_existing_folder(self, path: str) -> bool:
        return path.endswith(SOURCE_ENDINGS) and self._files.is_folder(posixpath.dirname(path))

    @cached_property
    def _deleted_paths(self) -> _NameList:
        return _NameList(self._old_code.deleted_paths(), "/")

    def old_symbols(self, words: set[str]) -> _NameList:
        return _NameList(self._old_code.symbols(words), ".")


def _possible_paths(cited: Citation) -> list[str]:
    """Return the cited path as read from the root and from the rule's folder, where that is inside the project."""
    rule_file = cited.rule.file
    rule_folder = "" if posixpath.isabs(rule_file) else posixpath.dirname(rule_file)
    paths = (posixpath.normpath(posixpath.join(start, cited.path or "")) for start in ("", rule_folder))
    return [path for path in paths if not path.startswith(("/", "../"))]
