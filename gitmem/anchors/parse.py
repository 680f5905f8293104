"""From what a user typed to the code that is meant, or an error with the nearest names."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from gitmem.code.checkout import Checkout
from gitmem.code.languages import TEXT, language_of
from gitmem.errors import InvalidInputError, NotFoundError
from gitmem.git.repo import Repo
from gitmem.model.records import PROJECT, Anchor, Scope
from gitmem.util.text import one_line, shell_word


def root_path(repo: Repo, typed: str) -> str:
    """A path typed in the current folder, as it is stored. As in git, `:/` stands for the root."""
    if "\0" in typed or not typed.strip():
        raise InvalidInputError(f"{typed!r} is not a path", hint="Name a file or a folder")
    if os.path.isabs(typed):
        folder, name = os.path.split(os.path.normpath(typed))
        real = os.path.realpath(typed) if os.path.isdir(typed) else os.path.join(os.path.realpath(folder), name)
        path = os.path.relpath(real, repo.root)
    else:
        path = os.path.normpath(typed[2:] if typed.startswith(":/") else os.path.join(repo.prefix, typed))
    if path.split("/")[0] in ("..", ".git", ""):
        raise InvalidInputError(f"{typed!r} is outside the work tree", hint=f"Name something inside {repo.root}")
    return path


def parse(checkout: Checkout, typed: str) -> Anchor:
    """An anchor's path, symbol and lines. The code need not exist."""
    repo = checkout.files.repo
    path, separator, symbol = typed.partition("::")
    if separator:
        if not symbol.strip():
            raise InvalidInputError(f"{typed!r} names no symbol", hint=f"Write it as {path}::name")
        return Anchor(root_path(repo, path), symbol.strip())
    lines = re.fullmatch(r"(.+):L?([0-9]{1,9})(?:-L?([0-9]{1,9}))?", typed)
    if lines and not checkout.files.is_file(root_path(repo, typed)):
        first, last = int(lines[2]), int(lines[3] or lines[2])
        if not 0 < first <= last:
            raise InvalidInputError(f"{typed!r} is not a range of lines", hint=f"Write it as {lines[1]}:40-55")
        return Anchor(root_path(repo, lines[1]), lines=(first, last))
    return Anchor(root_path(repo, typed))


def evidence(checkout: Checkout, typed: str) -> Anchor:
    """The existing code that `--on` names."""
    anchor = parse(checkout, typed)
    _refuse_submodule(checkout, anchor.path)
    if checkout.files.id(anchor.path) is None:
        if anchor.path == PROJECT or _is_glob(anchor.path) or checkout.files.is_folder(anchor.path):
            raise InvalidInputError(
                f"{typed!r} is a folder or a glob, and evidence must be a file or a part of one",
                hint=f"Say where the memory applies with: --about {shell_word(typed.partition('::')[0])}",
            )
        if checkout.files.is_file(anchor.path.rpartition(":")[0]):
            meant = "::".join(typed.rsplit(":", 1))
            raise NotFoundError(f"No file {typed!r}", hint=f"A symbol takes two colons: {shell_word(meant)}")
        raise _no_such_path(checkout, anchor.path)
    return anchor if anchor.symbol is None else anchor._replace(symbol=_symbol(checkout, anchor.path, anchor.symbol))


def scope(checkout: Checkout, typed: str) -> Scope | None:
    """The existing place that `--about` names; None for the whole project."""
    files = checkout.files
    if "::" in typed:
        raise InvalidInputError(
            f"{typed!r} names a symbol, and reach must be a file, a folder or a glob",
            hint=f"Tie the memory to it with: --on {shell_word(typed)}",
        )
    path = root_path(files.repo, typed)
    if path == PROJECT:
        return None
    _refuse_submodule(checkout, path)
    if files.is_file(path):
        return Scope(path, "file")
    if files.is_folder(path):
        return Scope(path, "folder")
    if not _is_glob(path):
        raise _no_such_path(checkout, path)
    if files.repo.prefix and "/" not in typed:  # As in a .gitignore of this folder: at any depth below it.
        path = f"{files.repo.prefix}**/{typed}"
    if not any(checkout.matching(path, files.paths)):
        raise NotFoundError(
            f"No file matches {typed!r}", hint="Globs follow the rules of .gitignore, as in 'src/**/*.py'"
        )
    return Scope(path, "glob")


def _refuse_submodule(checkout: Checkout, path: str) -> None:
    """No commit here holds such a file, so it would be gone in every range and wherever it is not checked out."""
    if module := checkout.files.submodule_around(path):
        typed = shell_word(os.path.relpath(module, checkout.files.repo.prefix or os.curdir))
        raise InvalidInputError(
            f"{path} is inside the submodule {module}",
            hint=f"Run git mem in the submodule, or tie the memory to its commit with: --on {typed}",
        )


def _is_glob(path: str) -> bool:
    return any(character in path for character in "*?[{")


def symbols_called(names: Iterable[str], typed: str) -> list[str]:
    """An exact qualified name wins over those that merely end with what was typed."""
    names = list(names)
    for spelling in (typed, re.sub(r"::|#|->|\\", ".", typed.removesuffix("()"))):
        found = [name for name in names if name == spelling] or [n for n in names if n.endswith(f".{spelling}")]
        if found:
            return found
    return []


def _symbol(checkout: Checkout, path: str, typed: str) -> str:
    outline = checkout.outline(path)
    if outline is None or language_of(path) is TEXT:
        raise InvalidInputError(
            f"Symbols cannot be read from {path}: it is binary, above 2 MB, or in a language with no grammar",
            hint=f"Anchor the whole file with: --on {shell_word(path)}",
        )
    found = symbols_called(outline.symbols, typed)
    if len(found) == 1:
        return found[0]
    if found:
        raise NotFoundError(f"{typed!r} names several symbols in {path}", hint=f"Choose one of: {_specs(path, found)}")
    near = _nearest(typed, outline.symbols, ".")
    elsewhere = [] if near else [f"{other}::{typed}" for other, _ in checkout.namesakes(typed, path)][:3]
    if near or elsewhere:
        hint = f"Did you mean {_specs(path, near) or ', '.join(elsewhere)}?"
    else:
        hint = f"It has: {one_line(', '.join(outline.symbols), 300) or 'none'}"
    raise NotFoundError(f"No symbol {typed!r} in {path}{', which has syntax errors' * outline.broken}", hint=hint)


def _specs(path: str, names: Iterable[str]) -> str:
    return ", ".join(f"{path}::{name}" for name in names)


def _no_such_path(checkout: Checkout, path: str) -> NotFoundError:
    files = checkout.files
    here = files.repo.prefix or os.curdir
    near = [os.path.relpath(found, here) for found in _nearest(path, [*files.paths, *files.folders], "/")]
    hint = f"Did you mean {', '.join(near)}?" if near else "Paths are relative to the current folder; see: git ls-files"
    return NotFoundError(f"No file or folder {os.path.relpath(path, here)!r} that git can see", hint=hint)


def _nearest(typed: str, names: Iterable[str], separator: str) -> list[str]:
    """Up to three names whose last part is like the one typed, the most alike first."""
    import difflib

    by_tail: dict[str, list[str]] = {}
    for name in names:
        by_tail.setdefault(name.rpartition(separator)[2].lower(), []).append(name)
    tails = difflib.get_close_matches(typed.rpartition(separator)[2].lower()[:200], by_tail, cutoff=0.7)
    return difflib.get_close_matches(typed[:400], [name for tail in tails for name in by_tail[tail]], cutoff=0)
