"""Exporting fresh memory to the rule files that agents load by themselves."""

import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gitmem import clients
from gitmem.clients import rule_lookup
from gitmem.clients.spec import ExportFormat, RuleFile
from gitmem.errors import InvalidInputError
from gitmem.model import validate
from gitmem.model.codec import digest
from gitmem.operations.workspace import Workspace
from gitmem.recall import markdown
from gitmem.recall.tokens import estimate
from gitmem.state.resolved import ResolvedMemory
from gitmem.transfer import exporting
from gitmem.transfer.managed_block import BEGIN, END, ManagedFile
from gitmem.util import paths

_AGENTS_MD = "AGENTS.md"
_IMPORT_AGENTS_MD = f"@{_AGENTS_MD}"
_ADVICE = "For what bears on a task or a file, run `git mem context TASK --path FILE`.\n"

_FEWEST_WORDS = 2  # A single word is found in any file.
_LEAST_CUT = 10  # Tokens by which a budget is lowered when its text came out too long.
# The name of a file for some globs has the first words of one, and a hash of all.
_NAME_WORDS = 4
_NAME_HASH_BYTES = 3
_MAX_NAME = 80

_COMMENT = r"(?s)<!--.*?-->"
# Where a backslash goes: before an @ that starts a word, and inside `<!--` and `-->`.
_NEEDS_ESCAPE = r"(?<![^\W_])(?=@)|(?<=<)(?=!--)|(?<=--)(?=>)"
# What every client's front matter can hold without quoting.
_SAFE_PATH = r"[\w./?+-]+"
_SAFE_GLOB = r"[\w./*?{},+-]+"
# Clients disagree on how to escape the marks in `[lang]`, `(shop)` or `@modal`. To all, `?` is any one character.
_MARK_IN_PATH = r"[\[\]()@$=]"
_MARK_IN_GLOB = r"\\[\[\]()]|[()@$=]"
_BRACES = r"(?P<start>.*)\{(?P<choices>.*?)\}(?P<end>.*)"

_Globs = tuple[str, ...]


class _ExportTarget(NamedTuple):
    """The files to write, and the other files that the same client loads."""

    format: ExportFormat
    rule_files: Sequence[RuleFile]


class _Block(NamedTuple):
    text: str
    front_matter: str


def write(
    workspace: Workspace, client: str, *, remove: bool = False, dry_run: bool = False, budget: int | None = None
) -> list[str]:
    """Bring a client's files up to date, or take memory out of them. Return the changed paths, from the root."""
    root = workspace.repo.root
    target = _target(client)
    blocks = {} if remove else _blocks(workspace, target, budget)
    # Every file is read before any is written, so that a refusal changes nothing.
    changes: list[tuple[ManagedFile, bytes | None]] = []
    for name in dict.fromkeys([*_earlier_files(root, target.format), *blocks]):
        file = ManagedFile(root, name)
        block = blocks.get(name)
        data = file.with_block(block.text, block.front_matter) if block else file.without_block()
        if data != file.data:
            changes.append((file, data))
    if not dry_run:
        for file, data in changes:
            file.save(data)
    return [file.name for file, _ in changes]


def render(workspace: Workspace, client: str, budget: int | None = None) -> str:
    """Return all that `write` would put in the client's files, as one block."""
    target = _target(client)
    in_one_file = target._replace(format=target.format._replace(scoped=None))
    return _blocks(workspace, in_one_file, budget)[target.format.main].text


def _target(name: str) -> _ExportTarget:
    validate.check_choice("format", name, list(clients.EXPORT_FORMATS))
    if name == clients.COMMON_FORMAT:
        return _ExportTarget(ExportFormat(_AGENTS_MD), ())
    client = clients.load(name)
    assert client.export, f"{name} is registered for export, but its SPEC has no format"
    return _ExportTarget(client.export, client.rules.files)


def _earlier_files(root: str, export: ExportFormat) -> list[str]:
    """Return the files that may hold a block from an earlier export."""
    if not export.scoped:
        return [export.main]
    scoped = sorted(paths.relative(path, root) for path in Path(root).glob(export.scoped))
    return [export.main, *scoped]


# What to write


def _blocks(workspace: Workspace, target: _ExportTarget, budget: int | None) -> dict[str, _Block]:
    """Return the block for each file, by its path. Together they keep within the budget."""
    main = ManagedFile(workspace.repo.root, target.format.main)
    preface = _ADVICE
    other_files = list(_loaded_files(workspace, target))
    must_import = _would_hide_agents_md(workspace.repo.root, target, main)
    if must_import:
        preface += f"\n{_IMPORT_AGENTS_MD}\n"
    if must_import or _IMPORT_AGENTS_MD in main.before:
        other_files.append(_AGENTS_MD)
    is_said = _search_own_text(workspace, main, other_files)

    def is_needless(memory: ResolvedMemory) -> bool:
        others = rule_lookup.other_readers(memory.sources, target.rule_files)
        return rule_lookup.addresses(memory.text, others) or any(map(is_said, memory.wordings))

    budget = budget or workspace.settings.number("budget")
    room = budget
    while room > 0:
        blocks = _lay_out(exporting.fresh_memories(workspace, room, is_needless), target.format, preface)
        if _fits(blocks, budget, target.format):
            return blocks
        room -= max(room // 10, _LEAST_CUT)  # Markers, titles and escapes come on top of what the packer counted.
    return _lay_out([], target.format, preface)


def _fits(blocks: dict[str, _Block], budget: int, export: ExportFormat) -> bool:
    texts = [block.text for block in blocks.values()]
    if export.max_characters and max(map(len, texts)) > export.max_characters:
        return False
    return sum(map(estimate, texts)) <= budget


def _lay_out(memories: Sequence[ResolvedMemory], export: ExportFormat, preface: str) -> dict[str, _Block]:
    """Return the main file's block, and where the format has scoped files, one for each set of globs."""
    if not export.scoped:
        return {export.main: _Block(_block_text(memories, preface), export.front_matter)}
    by_globs: dict[_Globs, list[ResolvedMemory]] = {}
    for memory in memories:
        by_globs.setdefault(_globs(memory), []).append(memory)
    unscoped = by_globs.pop((), [])
    blocks = {export.main: _Block(_block_text(unscoped, preface), export.front_matter)}
    for globs, scoped in by_globs.items():
        name = export.scoped.replace("*", _name_for(globs))
        blocks[name] = _Block(_block_text(scoped), export.scoped_front_matter(globs))
    return blocks


def _name_for(globs: _Globs) -> str:
    """Return what tells one scoped file from the others, such as `src-pay-1a2b3c`."""
    words = re.findall(r"[a-z0-9]+", globs[0].lower())[:_NAME_WORDS]
    hashed = digest("\0".join(globs).encode(), _NAME_HASH_BYTES)
    return "-".join([*words, hashed])[-_MAX_NAME:]


def _block_text(memories: Sequence[ResolvedMemory], preface: str = "") -> str:
    items = "".join(map(markdown.item, memories))
    # Clients expand @path and drop comments, and our markers are comments.
    escaped = re.sub(_NEEDS_ESCAPE, r"\\", items)
    return f"{BEGIN}\n#{markdown.TITLE}{preface}\n{escaped}{END}\n"


# What the client reads without our help


def _loaded_files(workspace: Workspace, target: _ExportTarget) -> Iterator[str]:
    """Yield the other rule files that the client loads from the root in everyone's clone, once ours is written."""
    main = target.format.main
    for rule in target.rule_files:
        if rule.personal or main in (rule.path, rule.hidden_by) or not rule_lookup.is_loaded(rule, workspace.repo.root):
            continue
        if rule.suffix:
            yield from (name for name in workspace.checkout.files.under(rule.path) if name.endswith(rule.suffix))
        else:
            yield rule.path


def _would_hide_agents_md(root: str, target: _ExportTarget, main: ManagedFile) -> bool:
    """Return whether our main file has to import AGENTS.md.

    Some clients read AGENTS.md only where their own file is missing, so creating that file would hide it.
    """
    if not any(rule.path == _AGENTS_MD and rule.hidden_by == main.name for rule in target.rule_files):
        return False
    agents_md = Path(root, _AGENTS_MD)
    if not agents_md.is_file() or agents_md.resolve() == main.path:
        return False
    return main.data is None or main.is_only_our_block or _IMPORT_AGENTS_MD in main.block.splitlines()


def _search_own_text(workspace: Workspace, main: ManagedFile, other_files: Sequence[str]) -> Callable[[str], bool]:
    """Return a function that tells whether these files say a text already, outside our blocks."""
    own_texts = [main.before, main.after]
    for name in other_files:
        if workspace.checkout.files.is_file(name):
            with contextlib.suppress(InvalidInputError, OSError):
                file = ManagedFile(workspace.repo.root, name)
                own_texts += [file.before, file.after]
    own_words = "".join(rule_lookup.plain_words(re.sub(_COMMENT, " ", text)) for text in own_texts)

    def is_said(text: str) -> bool:
        words = rule_lookup.plain_words(text)
        return len(words.split()) >= _FEWEST_WORDS and words in own_words

    return is_said


# Globs


def _globs(memory: ResolvedMemory) -> _Globs:
    """Return where a memory with a scope applies; nothing if some client's front matter could not say that safely."""
    if not memory.checks.scopes:
        return ()
    locations = [(scope.path, scope.form) for scope in memory.checks.scopes]
    locations += [(anchor.path, "file") for anchor in memory.checks.anchors]
    globs: set[str] = set()
    for stored, form in locations:
        path = re.sub(_MARK_IN_GLOB if form == "glob" else _MARK_IN_PATH, "?", stored)
        safe = _SAFE_GLOB if form == "glob" else _SAFE_PATH
        if not re.fullmatch(safe, path):
            return ()
        if form == "glob":
            globs.update(_spelled_out(path))
        elif form == "folder":
            globs.add(f"{path}/**")
        else:
            globs.add(path)
    if any(re.search("[{},]", glob) for glob in globs):
        return ()
    return tuple(sorted(globs))


def _spelled_out(glob: str) -> list[str]:
    """Return a glob as clients need it: `**/*.c` and `**/*.h` for `*.{c,h}`, since a comma parts one from the next."""
    if "/" not in glob:
        glob = f"**/{glob}"
    braces = re.fullmatch(_BRACES, glob)
    if not braces:
        return [glob]
    return [f"{braces['start']}{choice}{braces['end']}" for choice in braces["choices"].split(",")]
