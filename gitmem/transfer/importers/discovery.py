"""Finding the files that `git mem import` reads when it is given none."""

import os
import posixpath
import re
from collections import deque
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from gitmem import clients
from gitmem.clients import others, rule_lookup
from gitmem.clients.spec import RuleFile
from gitmem.operations.workspace import Workspace
from gitmem.transfer.importers import decisions
from gitmem.util import paths, textfiles

_BYTES_TO_PROBE = 1024 * 1024
_FOREIGN_FOLDER = (
    r"(?i)(?:^|/)(?:node_modules|_?vendor(?:ed)?|third[_-]?party|templates?|evals?"
    r"|[\w.-]*?(?:fixtures?|snapshots|goldens?)_*|test[_-]?(?:data|cases|files|repos?|projects?|resources|assets)"
    r"|_*(?:tests?|specs?|e2e)_*/(?:[^/]+/)*?(?:data|resources|repos|projects|samples?|examples?|cases|assets|files"
    r"|inputs?|outputs?|expected|mocks?))/"
)
_CONTRIBUTING = r"(?i)(?:\.github/|docs?/)?contributing\.(?:md|rst)"
_IMPORTED_MARKDOWN = r"(?<!\S)@([\w./-]+\.md)\b"
_MEMORY_SERVER_FILES = ("memory.jsonl", "memory.json")


def importable_files(workspace: Workspace) -> list[Path]:
    """Return the project's rule files, decision records and memory-server files, and then clients' own notes."""
    root = Path(workspace.repo.root)
    names = {name for name in workspace.checkout.files.paths if _is_importable(name)}
    for rule in _rule_files():  # Files that git ignores are looked for at the root only.
        names.update(paths.relative(path, root) for path in rule_lookup.paths_on_disk(rule, str(root)))
    shallowest_first = sorted(names, key=lambda name: (name.count("/"), name))
    memory_server_files = [name for name in _MEMORY_SERVER_FILES if '"entityType"' in _start_of(root / name)]
    project_files = _with_imports(root, [root / name for name in shallowest_first + memory_server_files])
    return project_files + _clients_own_notes(workspace)


def name_of(root: Path, path: Path) -> str:
    """Return what a report calls a file: its path from the root, or its full path if it lies outside."""
    path = path.parent.resolve() / path.name
    if path.is_relative_to(root):
        return paths.relative(path, root)
    return str(path)


def governed_folder(name: str) -> str | None:
    """Return the folder that a rule file's rules are for, or None if it is no rule file.

    That is `web` for both `web/AGENTS.md` and `web/.github/instructions/a.instructions.md`, and empty for the root.
    """
    match = _rule_file_pattern().fullmatch(name)
    return match["folder"] if match else None


def is_foreign(name: str) -> bool:
    """Return whether a file is somebody else's, or test data."""
    return re.search(_FOREIGN_FOLDER, name) is not None


def is_guide_for_contributors(name: str) -> bool:
    return re.fullmatch(_CONTRIBUTING, name) is not None


def is_kept_up(workspace: Workspace, path: Path) -> bool:
    """Return whether a file is one that people go on editing, and not some notes that were put there to be imported."""
    name = name_of(Path(workspace.repo.root), path)
    if os.path.isabs(name):
        return path in _clients_own_notes(workspace)
    return _is_importable(name) or workspace.checkout.has_tracked(name)


def _is_importable(name: str) -> bool:
    return governed_folder(name) is not None or decisions.is_record(name) or is_guide_for_contributors(name)


def _rule_files() -> list[RuleFile]:
    return [*(rule for rules in rule_lookup.by_client().values() for rule in rules.files), *others.COMMON_FILES]


@cache
def _rule_file_pattern() -> re.Pattern[str]:
    """Return the pattern for any client's rule file, in any folder."""
    rules = _rule_files()
    names = "|".join(dict.fromkeys(_pattern_of(rule) for rule in rules))
    # A client's own folder that can hold the project's main rule file governs the folder above it, not itself.
    nested_names = {rule.path for rule in rules if rule.loaded == "nested"}
    own_folders = {posixpath.dirname(rule.path) for rule in rules if posixpath.basename(rule.path) in nested_names}
    own_folder = "|".join(re.escape(f"{folder}/") for folder in sorted(own_folders) if folder)
    return re.compile(rf"(?P<folder>.*?)(?:^|/)(?:{own_folder})?(?:{names})")


def _pattern_of(rule: RuleFile) -> str:
    if rule.suffix:
        return f"{re.escape(rule.path)}/.+{re.escape(rule.suffix)}"
    return re.escape(rule.path)


def _with_imports(root: Path, files: Iterable[Path]) -> list[Path]:
    """Return those files that are the project's own, each once, and the Markdown that they name with `@path`."""
    can_import = _names_that_can_import()
    waiting = deque(files)
    by_real_path: dict[Path, Path] = {}
    while waiting:
        path = waiting.popleft()
        if not path.is_file():
            continue
        real_path = path.resolve()
        # A link or an @import that came with a clone must not lead us to the user's other files.
        if real_path in by_real_path or not real_path.is_relative_to(root):
            continue
        if is_foreign(name_of(root, path)):
            continue
        by_real_path[real_path] = path
        if path.name in can_import:
            waiting += [path.parent / name for name in re.findall(_IMPORTED_MARKDOWN, _start_of(path))]
    return list(by_real_path.values())


def _names_that_can_import() -> set[str]:
    """Return the names of the rule files in which some client follows `@path`."""
    names: set[str] = set()
    for client in clients.load_all().values():
        if client.rules.follows_imports:
            names.update(posixpath.basename(rule.path) for rule in client.rules.files if not rule.suffix)
    return names


def _start_of(path: Path) -> str:
    if not path.is_file() or not os.access(path, os.R_OK):
        return ""
    with path.open("rb") as file:
        return textfiles.decode_leniently(file.read(_BYTES_TO_PROBE))


def _clients_own_notes(workspace: Workspace) -> list[Path]:
    main_worktree = workspace.repo.main_worktree
    notes: list[Path] = []
    for client in clients.load_all().values():
        if client.rules.memory_folder:
            notes += sorted(Path(client.rules.memory_folder(main_worktree)).glob("*.md"))
    return notes
