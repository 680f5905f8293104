"""Fresh memory in the rule files that agents load by themselves."""

from __future__ import annotations

import contextlib
import json
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from gitmem.agents.loaded_rules import plain_words
from gitmem.errors import InvalidInputError
from gitmem.model import validate
from gitmem.model.codec import digest
from gitmem.operations.workspace import Workspace
from gitmem.recall import markdown
from gitmem.recall.tokens import estimate
from gitmem.state.resolver import ResolvedMemory
from gitmem.transfer import exporting
from gitmem.util import limits

BEGIN = "<!-- gitmem:begin (written by `git mem export`; edits up to gitmem:end are lost) -->"
END = "<!-- gitmem:end -->"
# Fenced code is matched first, so that a marker which is only shown as an example is passed over.
_MARKERS = re.compile(
    r"(?ms)^(?P<fence>`{3,}+|~{3,}+)[^`\n]*\n.*?^(?P=fence)"
    r"|(?:^|(?<=\A\ufeff))<!-- gitmem:(?P<edge>begin|end)\b[^\n]*\n?"
)
_ADVICE = "For what bears on a task or a file, run `git mem context TASK --path FILE`.\n"
_IMPORT = "@AGENTS.md"
_FRONT_MATTER = r"(?s)---\r?\n.*?\n---\r?\n"


class _Format(NamedTuple):
    main: str
    head: str = ""  # The front matter of the main file.
    scoped: str | None = None  # The name of a file for some globs, with * for what tells it from the others.
    scoped_head: Callable[[Sequence[str]], str] = str
    reads: tuple[str, ...] = ()  # Other files and folders that the client loads.
    max_characters: int | None = None


_FORMATS = {
    "agents": _Format("AGENTS.md"),
    "claude": _Format(
        "CLAUDE.md",
        scoped=".claude/rules/gitmem-*.md",
        scoped_head=lambda globs: "paths:" + "".join(f"\n  - {json.dumps(g, ensure_ascii=False)}" for g in globs),
        reads=(".claude/CLAUDE.md", ".claude/rules"),
    ),
    "gemini": _Format("GEMINI.md"),
    "copilot": _Format(
        ".github/copilot-instructions.md",
        scoped=".github/instructions/gitmem-*.instructions.md",
        scoped_head=lambda globs: f'applyTo: "{",".join(globs)}"',
        reads=(".github/instructions",),
    ),
    "cursor": _Format(
        ".cursor/rules/gitmem.mdc",
        "description: Project memory\nalwaysApply: true",
        ".cursor/rules/gitmem-*.mdc",
        lambda globs: f"description: Project memory\nglobs: {','.join(globs)}\nalwaysApply: false",
        reads=("AGENTS.md", ".cursorrules", ".cursor/rules"),
    ),
    "windsurf": _Format(
        ".windsurf/rules/gitmem.md",
        "trigger: always_on",
        ".windsurf/rules/gitmem-*.md",
        lambda globs: f"trigger: glob\nglobs: {','.join(globs)}",
        reads=("AGENTS.md", ".windsurfrules", ".windsurf/rules", ".devin/rules"),
        max_characters=11_500,
    ),
    "aider": _Format(".aider.memory.md"),
}


def block_span(text: str, name: str) -> tuple[int, int] | None:
    """Where the managed block stands in a file's text."""
    edges = [match for match in _MARKERS.finditer(text) if match["edge"]]
    if edges and [match["edge"] for match in edges] != ["begin", "end"]:
        line = text.count("\n", 0, edges[0].start()) + 1
        raise InvalidInputError(
            f"{name}, line {line}: the gitmem:begin and gitmem:end markers are not one pair",
            hint="Delete them and what gitmem wrote between them, then try again",
        )
    return (edges[0].start(), edges[1].end()) if edges else None


class _RuleFile:
    """A file's own text, before and after our block, in whatever encoding it was saved."""

    def __init__(self, root: str, name: str) -> None:
        self.name = name
        self.path = Path(root, name).resolve()
        if not self.path.is_relative_to(root) or ".git" in self.path.relative_to(root).parts:
            raise InvalidInputError(f"{name} is a link that leads out of the work tree", hint="Make it a plain file")
        self.data = limits.TEXT_FILE.read_path(self.path, name) if self.path.exists() else None
        data = self.data or b""
        self._encoding = ("utf-8", "surrogateescape")
        if data.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in data[:2]:
            self._encoding = ("utf-16-be" if data[0] in b"\xfe\0" else "utf-16-le", "surrogatepass")
        if self._encoding[0] != "utf-8" and (len(data) % 2 or b"\0\0" in (data[:2], data[2:4])):
            raise InvalidInputError(f"{name} is neither UTF-8 nor UTF-16 text", hint="Save it as UTF-8")
        text = data.decode(*self._encoding)
        self._newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
        start, end = block_span(text, name) or (len(text), len(text))
        self.before, self.block, self.after = text[:start], text[start:end], text[end:]

    def holding(self, block: str, head: str) -> bytes:
        before = self.before
        if self.data is None:
            before = f"---\n{head}\n---\n" if head else ""
        elif not self.block:
            before += self._newline
        return (before + block.replace("\n", self._newline) + self.after).encode(*self._encoding)

    def restored(self, *, generated: bool) -> bytes | None:
        """As it was before `holding`; None when there was no file."""
        if not self.block:
            return self.data
        if not self.after and (not self.before or (generated and re.fullmatch(_FRONT_MATTER, self.before))):
            return None
        before = re.sub(r"\r?\n\Z", "", self.before)
        joins_lines = self.after and before and not before.endswith("\n")
        return ((self.before if joins_lines else before) + self.after).encode(*self._encoding)


def write(
    workspace: Workspace, client: str, *, remove: bool = False, dry_run: bool = False, budget: int | None = None
) -> list[str]:
    """Bring a client's files up to date, or take memory out of them. Returns the changed paths, from the root."""
    form, root = _format(client), workspace.repo.root
    ours = [form.main, *sorted(str(p.relative_to(root)) for p in (Path(root).glob(form.scoped) if form.scoped else ()))]
    blocks = {} if remove else _blocks(workspace, form, budget)
    # Every file is read before any is written, so that a refusal changes nothing.
    changes = []
    for file in [_RuleFile(root, name) for name in dict.fromkeys([*ours, *blocks])]:
        generated = "gitmem" in file.name
        data = file.holding(*blocks[file.name]) if file.name in blocks else file.restored(generated=generated)
        if data != file.data:
            changes.append((file, data))
    for file, data in () if dry_run else changes:
        _save(file.path, data)
    return [file.name for file, _ in changes]


def render(workspace: Workspace, client: str, budget: int | None = None) -> str:
    """All that `write` would put in the client's files, as one block."""
    return "".join(block for block, _ in _blocks(workspace, _format(client)._replace(scoped=None), budget).values())


def _format(client: str) -> _Format:
    validate.check_choice("format", client, list(_FORMATS))
    return _FORMATS[client]


def _save(path: Path, data: bytes | None) -> None:
    if data is None:
        path.unlink()
        with contextlib.suppress(OSError):
            os.removedirs(path.parent)  # Only while they are empty, which the root never is.
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        draft.write_bytes(data)
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _blocks(workspace: Workspace, form: _Format, budget: int | None) -> dict[str, tuple[str, str]]:
    """The block and the front matter of each file."""
    root = workspace.repo.root
    main = _RuleFile(root, form.main)
    imports = form.main == "CLAUDE.md" and _would_hide_agents(root, main)
    said = _said(workspace, main, form.reads + (("AGENTS.md",) if imports or _IMPORT in main.before else ()))
    room = limit = budget or workspace.settings.number("budget")
    while True:
        groups: dict[tuple[str, ...], list[ResolvedMemory]] = {(): []}
        for standing in exporting.fresh(workspace, room, said) if room > 0 else ():
            groups.setdefault(_globs(standing) if form.scoped else (), []).append(standing)
        blocks = {form.main: (_block(groups.pop(()), _ADVICE + f"\n{_IMPORT}\n" * imports), form.head)}
        for globs, members in groups.items():
            name = "-".join([*re.findall(r"[a-z0-9]+", globs[0].lower())[:4], digest("\0".join(globs).encode(), 3)])
            blocks[(form.scoped or "").replace("*", name[-80:])] = (_block(members), form.scoped_head(globs))
        texts = [block for block, _ in blocks.values()]
        too_long = form.max_characters and max(map(len, texts)) > form.max_characters
        if room <= 0 or (sum(map(estimate, texts)) <= limit and not too_long):
            return blocks
        room -= max(room // 10, 10)  # Markers, titles and escapes come on top of what the packer counted.


def _would_hide_agents(root: str, claude: _RuleFile) -> bool:
    """Claude Code reads AGENTS.md only where there is no CLAUDE.md, so one that we create has to import it."""
    agents = Path(root, "AGENTS.md")
    created = claude.data is None or (claude.block and not claude.before and not claude.after)
    needed = created or _IMPORT in claude.block.splitlines()
    return bool(needed) and agents.is_file() and agents.resolve() != claude.path


def _said(workspace: Workspace, main: _RuleFile, others: Sequence[str]) -> Callable[[str], bool]:
    """Whether the client finds a text in its files without our help."""
    files, texts = workspace.checkout.files, [main.before, main.after]
    for name in (name for other in others for name in (other, *files.under(other))):
        if files.is_file(name):
            with contextlib.suppress(InvalidInputError, OSError):
                file = _RuleFile(workspace.repo.root, name)
                texts += [file.before, file.after]
    words = "".join(plain_words(re.sub(r"(?s)<!--.*?-->", " ", text)) for text in texts)
    return lambda text: len((own := plain_words(text)).split()) > 1 and own in words


def _globs(standing: ResolvedMemory) -> tuple[str, ...]:
    """Where a memory with reach applies; nothing if some client's front matter could not say that safely."""
    places = [(reach.path, reach.form) for reach in standing.checks.scopes]
    places += [(anchor.path, "file") for anchor in standing.checks.anchors] if places else []
    globs = set()
    for path, form in places:
        if not re.fullmatch(r"[\w./*?{},+-]+" if form == "glob" else r"[\w./+-]+", path):
            return ()
        if form != "glob":
            globs.add(f"{path}/**" if form == "folder" else path)
            continue
        # A comma parts one glob from the next, so braces are spelled out.
        start, choices, end = match.groups() if (match := re.fullmatch(r"(.*)\{(.*?)\}(.*)", path)) else (path, "", "")
        globs |= {f"{'' if '/' in path else '**/'}{start}{choice}{end}" for choice in choices.split(",")}
    return () if any(set(glob) & set("{},") for glob in globs) else tuple(sorted(globs))


def _block(standings: Sequence[ResolvedMemory], advice: str = "") -> str:
    # Clients expand @path and drop comments, and our markers are comments.
    items = re.sub(r"(?<![^\W_])(?=@)|(?<=<)(?=!--)|(?<=--)(?=>)", r"\\", "".join(map(markdown.item, standings)))
    return f"{BEGIN}\n#{markdown.TITLE}{advice}\n{items}{END}\n"
