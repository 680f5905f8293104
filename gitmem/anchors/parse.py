"""From what a user typed to the code that is meant, or to an error that offers the nearest names."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable

from gitmem.code import globs
from gitmem.code.checkout import Checkout
from gitmem.code.languages import TEXT, language_of
from gitmem.code.outline import Outline
from gitmem.errors import InvalidInputError, NotFoundError
from gitmem.git import links
from gitmem.git.repo import Repo
from gitmem.model import validate
from gitmem.model.records import PROJECT, Anchor, Scope
from gitmem.util import paths
from gitmem.util.text import one_line, shell_word

_LINE_RANGE = r"(?P<path>.+):L?(?P<first>[0-9]{1,9})(?:-L?(?P<last>[0-9]{1,9}))?"  # pay.py:40-55, or pay.py:L40
_OTHER_SEPARATORS = r"::|#|->|\\"  # How other languages write the dot in `Gateway.capture`.
_SUGGESTIONS = 3


def path_from_root(repo: Repo, typed: str) -> str:
    """Return a path that was typed in the current folder, as it is stored. As in git, `:/` stands for the root."""
    if "\0" in typed or not typed.strip():
        raise InvalidInputError(f"{typed!r} is not a path", hint="Name a file or a folder")
    validate.check_typed([typed])
    if os.path.isabs(typed):
        path = _below_root(repo, _resolve_folders(typed))
    elif typed.startswith(":/"):
        path = paths.normalize(typed.removeprefix(":/"))
    else:
        path = paths.normalize(repo.prefix + typed)
    if path.split("/")[0].lower() in ("..", ".git", ""):
        raise InvalidInputError(f"{typed!r} is outside the work tree", hint=f"Name something inside {repo.root}")
    return repo.spelled(path)


def _below_root(repo: Repo, full_path: str) -> str:
    """Return the way from the root to an absolute path, in which the root may be spelled in another way."""
    path = paths.relative(full_path, repo.root)
    if path.split("/")[0] == "..":
        typed_root = os.sep.join(full_path.split(os.sep)[: len(os.path.normpath(repo.root).split(os.sep))])
        with contextlib.suppress(OSError):
            if os.path.samefile(typed_root, repo.root):
                return paths.relative(full_path, typed_root)
    return path


def _resolve_folders(path: str) -> str:
    """Return an absolute path with links among its folders resolved. A link to a file is a file of its own to git."""
    if os.path.isdir(path):
        return os.path.realpath(path)
    folder, name = os.path.split(os.path.normpath(path))
    return os.path.join(os.path.realpath(folder), name)


def anchor(checkout: Checkout, typed: str) -> Anchor:
    """Return the path, symbol and lines in `FILE`, `FILE::SYMBOL` or `FILE:FIRST-LAST`. The code need not exist."""
    repo = checkout.files.repo
    path, separator, symbol = typed.partition("::")
    if separator:
        if not symbol.strip():
            raise InvalidInputError(f"{typed!r} names no symbol", hint=f"Write it as {path}::name")
        return Anchor(path_from_root(repo, path), symbol.strip())
    lines = re.fullmatch(_LINE_RANGE, typed)
    if lines is None or checkout.files.is_file(path_from_root(repo, typed)):
        return Anchor(path_from_root(repo, typed))
    first, last = int(lines["first"]), int(lines["last"] or lines["first"])
    if not 0 < first <= last:
        raise InvalidInputError(f"{typed!r} is not a range of lines", hint=f"Write it as {lines['path']}:40-55")
    return Anchor(path_from_root(repo, lines["path"]), lines=(first, last))


def evidence(checkout: Checkout, typed: str) -> Anchor:
    """Return the existing code that `--on` names."""
    named = behind_link(checkout, anchor(checkout, typed))
    if (named.symbol or named.lines) and checkout.files.link_target(named.path) is not None:
        raise InvalidInputError(
            f"{named.path} is a symbolic link that leads to no file of this repository",
            hint=f"Tie the memory to the link itself with: --on {shell_word(_as_typed(checkout, named.path))}",
        )
    _refuse_submodule(checkout, named.path)
    if checkout.files.id(named.path) is None:
        raise _not_a_file(checkout, named.path, typed)
    if named.symbol is None:
        return named
    return named._replace(symbol=_full_name(checkout, named.path, named.symbol))


def behind_link(checkout: Checkout, named: Anchor) -> Anchor:
    """Return the same part of the file that a path leads to through symbolic links, or else the anchor as it is."""
    target = links.file_behind(checkout.files, named.path)
    return named._replace(path=target, link=named.path) if target else named


def scope(checkout: Checkout, typed: str) -> Scope | None:
    """Return the existing file, folder or glob that `--about` names, or None for the whole project."""
    files = checkout.files
    if "::" in typed:
        raise InvalidInputError(
            f"{typed!r} names a symbol, and a scope must be a file, a folder or a glob",
            hint=f"Tie the memory to it with: --on {shell_word(typed)}",
        )
    path = path_from_root(files.repo, typed)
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
    folder = path.removesuffix("/**")
    if "[" in folder and files.is_folder(folder):  # As in `app/[lang]/**`. A folder needs no escapes.
        return Scope(folder, "folder")
    path = globs.with_literal_brackets(path, files.paths)
    if not any(checkout.matching(path, files.paths)):
        hint = "Globs follow the rules of .gitignore, as in 'src/**/*.py'"
        raise NotFoundError(f"No file matches {typed!r}", hint=hint)
    return Scope(path, "glob")


def symbols_called(names: Iterable[str], typed: str) -> list[str]:
    """Return the qualified names that a typed one can mean. An exact name wins over those that merely end with it."""
    names = list(names)
    dotted = re.sub(_OTHER_SEPARATORS, ".", typed.removesuffix("()"))
    for spelling in (typed, dotted):
        if spelling in names:
            return [spelling]
        ending_so = [name for name in names if name.endswith(f".{spelling}")]
        if ending_so:
            return ending_so
    return []


def _full_name(checkout: Checkout, path: str, typed: str) -> str:
    """Return the qualified name of the one symbol of a file that was meant."""
    outline = checkout.outline(path)
    if outline is None or language_of(path) is TEXT:
        raise InvalidInputError(
            f"Symbols cannot be read from {path}: it is binary, above 2 MB, or in a language with no grammar",
            hint=f"Anchor the whole file with: --on {shell_word(path)}",
        )
    found = symbols_called(outline.symbols, typed)
    if not found:
        raise _no_such_symbol(checkout, path, outline, typed)
    if len(found) > 1:
        raise NotFoundError(f"{typed!r} names several symbols in {path}", hint=f"Choose one of: {_specs(path, found)}")
    return found[0]


def _is_glob(path: str) -> bool:
    return any(character in path for character in "*?[{")


# Errors


def _as_typed(checkout: Checkout, path: str) -> str:
    """Return a stored path as it would be typed in the current folder."""
    return paths.relative(path, checkout.files.repo.prefix or os.curdir)


def _refuse_submodule(checkout: Checkout, path: str) -> None:
    """No commit here holds a submodule's file, so it would be gone in every range and in a plain clone."""
    submodule = checkout.files.submodule_around(path)
    if submodule:
        typed = shell_word(_as_typed(checkout, submodule))
        raise InvalidInputError(
            f"{path} is inside the submodule {submodule}",
            hint=f"Run git mem in the submodule, or tie the memory to its commit with: --on {typed}",
        )


def _not_a_file(checkout: Checkout, path: str, typed: str) -> InvalidInputError | NotFoundError:
    if path == PROJECT or _is_glob(path) or checkout.files.is_folder(path):
        return InvalidInputError(
            f"{typed!r} is a folder or a glob, and evidence must be a file or a part of one",
            hint=f"Say where the memory applies with: --about {shell_word(typed.partition('::')[0])}",
        )
    if checkout.files.is_file(path.rpartition(":")[0]):
        meant = "::".join(typed.rsplit(":", 1))
        return NotFoundError(f"No file {typed!r}", hint=f"A symbol takes two colons: {shell_word(meant)}")
    return _no_such_path(checkout, path)


def _no_such_path(checkout: Checkout, path: str) -> NotFoundError:
    near = _nearest(path, [*checkout.files.paths, *checkout.files.folders], "/")
    if near:
        hint = f"Did you mean {', '.join(_as_typed(checkout, found) for found in near)}?"
    else:
        hint = "Paths are relative to the current folder; see: git ls-files"
    return NotFoundError(f"No file or folder {_as_typed(checkout, path)!r} that git can see", hint=hint)


def _no_such_symbol(checkout: Checkout, path: str, outline: Outline, typed: str) -> NotFoundError:
    suggestions = [f"{path}::{name}" for name in _nearest(typed, outline.symbols, ".")]
    if not suggestions:
        suggestions = [f"{other}::{typed}" for other, _ in checkout.namesakes(typed, path)][:_SUGGESTIONS]
    if suggestions:
        hint = f"Did you mean {', '.join(suggestions)}?"
    else:
        hint = f"It has: {one_line(', '.join(outline.symbols), 300) or 'none'}"
    remark = ", which has syntax errors" if outline.broken else ""
    return NotFoundError(f"No symbol {typed!r} in {path}{remark}", hint=hint)


def _specs(path: str, names: Iterable[str]) -> str:
    return ", ".join(f"{path}::{name}" for name in names)


def _nearest(typed: str, names: Iterable[str], separator: str) -> list[str]:
    """Return a few names whose last part is like the one typed, the most alike first."""
    import difflib

    by_last_part: dict[str, list[str]] = {}
    for name in names:
        by_last_part.setdefault(name.rpartition(separator)[2].lower(), []).append(name)
    # What was typed is cut short, since the work of comparing grows with its square.
    last_part = typed.rpartition(separator)[2].lower()[:200]
    alike = difflib.get_close_matches(last_part, by_last_part, _SUGGESTIONS, cutoff=0.7)
    candidates = [name for part in alike for name in by_last_part[part]]
    return difflib.get_close_matches(typed[:400], candidates, _SUGGESTIONS, cutoff=0)
