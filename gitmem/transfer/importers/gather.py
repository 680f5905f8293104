"""Finding the files to import, and passing what they say to the library."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from gitmem.errors import InvalidInputError
from gitmem.operations.workspace import Workspace
from gitmem.operations.write import proposals
from gitmem.results.transfer import Report
from gitmem.transfer import importing
from gitmem.transfer.importers import citations, commits, decisions, rules, stores
from gitmem.transfer.importing import Line, Rule
from gitmem.util import limits
from gitmem.util.textfiles import decode

_MAX_MARKDOWN = 1024 * 1024
# Rule files in these folders are somebody else's, or test data.
_FOREIGN = r"(?:^|/)(?:node_modules|vendor|third[_-]party|fixtures|testdata)/"
# Where files that git ignores are looked for.
_PERSONAL = ("CLAUDE.local.md", "CLAUDE.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md", ".cursorrules")
_PERSONAL_FOLDERS = (".claude/rules", ".cursor/rules", ".windsurf/rules", ".devin/rules", ".github/instructions")


def load(file: BinaryIO, name: str) -> bytes:
    """The content of a file to import. Its name and its start say which limit it has."""
    start = file.read(_MAX_MARKDOWN)
    # Without its zeros, the start reads the same in any encoding.
    is_json = stores.is_json(name, start.replace(b"\0", b"").decode("ascii", "ignore"))
    return (limits.IMPORT if is_json else limits.TEXT_FILE).read(file, name, start)


def import_files(workspace: Workspace, given: Sequence[tuple[str, bytes]], *, history: bool, dry_run: bool) -> Report:
    """Import these files, each a name from the current folder with its content; or else all that can be found."""
    report, root = Report(), Path(workspace.repo.root)
    items: list[Rule | Line] = []
    for name, data in given:
        items += _read(workspace, None if name == "-" else root / workspace.repo.prefix / name, data, report)
    for path in () if given else _found(workspace):
        with report.skipping(_name(root, path), 1):
            try:
                limit = limits.IMPORT if stores.is_json(path.name, "") else limits.TEXT_FILE
                items += _read(workspace, path, limit.read_path(path, "it"), report)
            except OSError as error:
                raise InvalidInputError(f"it cannot be read: {error.strerror}") from None
    if lines := [item for item in items if isinstance(item, Line)]:
        importing.store_records(workspace, lines, report, dry_run=dry_run)
    standing = citations.drop_dead_references(workspace, [item for item in items if isinstance(item, Rule)], report)
    importing.store_rules(workspace, standing, report, dry_run=dry_run)
    report.skipped.sort(key=lambda skipped: (skipped.file, skipped.line))
    if history:
        report.proposals = proposals.propose(workspace, commits.lessons(workspace), dry_run=dry_run)
    return report


def _name(root: Path, path: Path) -> str:
    path = path.parent.resolve() / path.name
    return str(path.relative_to(root) if path.is_relative_to(root) else path)


def _read(workspace: Workspace, path: Path | None, data: bytes, report: Report) -> list[Rule | Line]:
    root, known = Path(workspace.repo.root), workspace.checkout.files.paths
    name = _name(root, path) if path else "-"
    shared = path and all(one in known and ".local." not in f"/{one}" for one in (name, _name(root, path.resolve())))
    text = decode(data, name)
    if "\0" in text:
        raise InvalidInputError(f"{name} is not a text file", hint="Name a Markdown, JSON or JSON Lines file")
    if stores.is_json(name, text):
        items = list(stores.read(name, text, report, workspace.warn))
    elif len(text) > _MAX_MARKDOWN:
        raise InvalidInputError(f"{name} has {len(text):,} characters; the limit is {_MAX_MARKDOWN:,}")
    else:
        items = [*(decisions.read(name, text) or rules.read(name, text))]
    report.files.append(name)
    # Our own formats are written in order to be shared, wherever the file has been put.
    return [
        item._replace(private=not shared) if isinstance(item, Rule) and item.prose is not None else item
        for item in items
    ]


def _found(workspace: Workspace) -> list[Path]:
    root, paths = Path(workspace.repo.root), workspace.checkout.files.paths
    names = [name for name in paths if rules.is_rule_file(name) or decisions.is_record(name)]
    names += [*_PERSONAL, ".claude/CLAUDE.md"]
    hidden = (str(path.relative_to(root)) for folder in _PERSONAL_FOLDERS for path in (root / folder).rglob("*"))
    names += filter(rules.is_rule_file, hidden)
    waiting = [root / name for name in sorted(set(names), key=lambda name: (name.count("/"), name))]
    waiting += [root / name for name in ("memory.jsonl", "memory.json") if b'"entityType"' in _start(root / name)]
    found: dict[Path, Path] = {}
    for path in waiting:
        real = path.resolve() if path.is_file() else None
        # A link or an @import that came with a clone must not lead us to the user's other files.
        if real and real not in found and real.is_relative_to(root) and not re.search(_FOREIGN, _name(root, path)):
            found[real] = path
            if path.name in ("CLAUDE.md", "GEMINI.md"):
                imports = re.findall(rb"(?<!\S)@([\w./-]+\.md)\b", _start(path).replace(b"\0", b""))
                waiting += [path.parent / os.fsdecode(name) for name in imports]
    return [*found.values(), *_auto_memory(workspace)]


def _start(path: Path) -> bytes:
    if not path.is_file() or not os.access(path, os.R_OK):
        return b""
    with path.open("rb") as file:
        return file.read(_MAX_MARKDOWN)


def _auto_memory(workspace: Workspace) -> Iterator[Path]:
    """Claude Code keeps one folder for all the worktrees of a repository."""
    repo = workspace.repo
    home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"))
    main = repo.common_dir.removesuffix("/.git") if repo.common_dir.endswith("/.git") else repo.root
    yield from sorted((home / "projects" / re.sub(r"[^A-Za-z0-9]", "-", main) / "memory").glob("*.md"))
