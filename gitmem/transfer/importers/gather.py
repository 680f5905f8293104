"""Reading the files to import, and passing what they say on to be stored."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from gitmem.errors import InvalidInputError
from gitmem.model.records import Source
from gitmem.operations.workspace import Workspace
from gitmem.operations.write import proposals
from gitmem.results.transfer import Report
from gitmem.transfer import importing
from gitmem.transfer.imported import ExportedLine, ImportedRule
from gitmem.transfer.importers import citations, commits, decisions, discovery, rules, stores
from gitmem.util import limits, textfiles

_MAX_MARKDOWN = 1024 * 1024  # Characters.
_STDIN = "-"


def load(file: BinaryIO, name: str) -> bytes:
    """Return the content of a file to import. Its name and its start say which limit it has."""
    start = file.read(_MAX_MARKDOWN)
    return _limit(name, textfiles.decode_leniently(start)).read(file, name, start)


def import_files(workspace: Workspace, given: Sequence[tuple[str, bytes]], *, history: bool, dry_run: bool) -> Report:
    """Import files and return the report. Each is a name from the current folder, with its content.

    With none given, import all that can be found.
    """
    report = Report()
    items = _read_given(workspace, given, report) if given else _read_discovered(workspace, report)
    lines = [item for item in items if isinstance(item, ExportedLine)]
    if lines:
        importing.store_records(workspace, lines, report, dry_run=dry_run)
    found_rules = [item for item in items if isinstance(item, ImportedRule)]
    live_rules = citations.drop_dead_references(workspace, found_rules, report)
    importing.store_rules(workspace, live_rules, report, dry_run=dry_run)
    report.skipped.sort(key=lambda skipped: (skipped.file, skipped.line))
    if history:
        report.proposals = proposals.propose(workspace, commits.lessons(workspace), dry_run=dry_run)
    return report


def _limit(name: str, start: str) -> limits.Limit:
    return limits.IMPORT if stores.is_json(name, start) else limits.TEXT_FILE


def _read_given(
    workspace: Workspace, given: Sequence[tuple[str, bytes]], report: Report
) -> list[ImportedRule | ExportedLine]:
    """Return what the named files say. One that cannot be used ends the import."""
    current_folder = Path(workspace.repo.root, workspace.repo.prefix)
    items: list[ImportedRule | ExportedLine] = []
    for name, data in given:
        path = None if name == _STDIN else current_folder / name
        items += _read(workspace, path, data, report, live=path is not None and discovery.is_kept_up(workspace, path))
    return items


def _read_discovered(workspace: Workspace, report: Report) -> list[ImportedRule | ExportedLine]:
    """Return what the repository's own files say. One that cannot be used is reported and skipped."""
    root = Path(workspace.repo.root)
    items: list[ImportedRule | ExportedLine] = []
    for path in discovery.importable_files(workspace):
        with report.skipping(discovery.name_of(root, path), 1):
            try:
                data = _limit(path.name, "").read_path(path, "it")
                items += _read(workspace, path, data, report, live=True)
            except OSError as error:
                raise InvalidInputError(f"it cannot be read: {error.strerror}") from None
    return items


def _read(
    workspace: Workspace, path: Path | None, data: bytes, report: Report, *, live: bool
) -> list[ImportedRule | ExportedLine]:
    """Return what one file says. Without a path, it came from stdin. With `live`, its rules last only as it does."""
    name = discovery.name_of(Path(workspace.repo.root), path) if path else _STDIN
    items = _parse(workspace, name, textfiles.decode(data, name), report)
    report.files.append(name)
    private = path is None or not _is_shared(workspace, path)
    home = _home(workspace, path) if path and live else None
    return [_placed(item, home, private=private) for item in items]


def _home(workspace: Workspace, path: Path) -> Source:
    """Return the file that holds a path's text, behind any links, as a source with no quotes."""
    name = discovery.name_of(Path(workspace.repo.root), path.resolve())
    return Source(name, (), None if Path(name).is_absolute() else workspace.checkout.files.id(name))


def _parse(workspace: Workspace, name: str, text: str, report: Report) -> list[ImportedRule | ExportedLine]:
    if "\0" in text:
        raise InvalidInputError(f"{name} is not a text file", hint="Name a Markdown, JSON or JSON Lines file")
    if stores.is_json(name, text):
        return list(stores.read(name, text, report, workspace.warn))
    if len(text) > _MAX_MARKDOWN:
        raise InvalidInputError(f"{name} has {len(text):,} characters; the limit is {_MAX_MARKDOWN:,}")
    return list(decisions.read(name, text) or rules.read(name, text))


def _is_shared(workspace: Workspace, path: Path) -> bool:
    """Return whether teammates have a file too, and what it links to: git sees both, and neither is a `.local.` one."""
    root = Path(workspace.repo.root)
    names = (discovery.name_of(root, path), discovery.name_of(root, path.resolve()))
    return all(name in workspace.checkout.files.paths and ".local." not in name for name in names)


def _placed(item: ImportedRule | ExportedLine, home: Source | None, *, private: bool) -> ImportedRule | ExportedLine:
    """Return an item with its file's place and privacy. Our own formats are meant to be shared, wherever they lie."""
    if not isinstance(item, ImportedRule) or item.prose is None:
        return item
    sources = tuple(source._replace(path=home.path, blob=home.blob) for source in item.sources) if home else ()
    return item._replace(private=private, sources=sources)
