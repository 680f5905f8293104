"""Real formatters over real code, set to a style that the code does not have."""

import re

from tests.bench import corpus, downloads, report, scratch
from tests.bench.downloads import conda, npm, pip
from tests.bench.staleness.symbols import symbols_in

MIN_FRESH = 0.995

_GO_TEXT = rb"""(//[^\n]*|/\*.*?\*/|`[^`]*`|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')"""
_GO_MESS = (
    (rb"\n\t+if ((?![^\n]*func)[^;{}\n]+) \{\n", rb"\nif (\1) {\n"),
    (rb"(\breturn \w+)\n", rb"\1;\n"),
    (rb"\n\t+", rb"\n "),
    (rb", ", rb" ,"),
    (rb" := ", rb":="),
)


def unformatted_go(source):
    """gofmt has one style, so its input is spoiled: no indentation, odd spaces, needless parentheses and semicolons."""
    parts = re.split(_GO_TEXT, source, flags=re.DOTALL)
    for pattern, replacement in _GO_MESS:
        parts[::2] = [re.sub(pattern, replacement, code) for code in parts[::2]]
    return b"".join(parts)


def _ruff():
    style = ["--line-length=60", "--config=format.quote-style='single'", "--config=format.indent-style='tab'"]
    return [pip("ruff", "0.17.8") / "bin/ruff", "format", "--isolated", "--no-cache", *style]


def _prettier():
    style = ["--print-width=60", "--no-semi", "--trailing-comma=none", "--arrow-parens=avoid", "--tab-width=3"]
    return ["node", npm("prettier", "3.6.2") / "bin/prettier.cjs", "--no-config", "--write", *style]


def _gofmt():
    return [conda("go", corpus.GO.releases[-1]) / "go/bin/gofmt", "-w"]


def _rustfmt():
    return [conda("rust", "1.95.0") / "bin/rustfmt", "--edition=2018", "--config=max_width=60,hard_tabs=true"]


def _clang_format():
    program = pip("clang-format", "21.1.8") / "clang_format/data/bin/clang-format"
    return [program, "-i", "--style={BasedOnStyle: GNU, ColumnLimit: 60}"]


FORMATTERS = {
    "python": ("ruff", _ruff),
    "javascript": ("prettier", lambda: [*_prettier(), "--single-quote"]),  # This code has double quotes.
    "typescript": ("prettier", _prettier),
    "tsx": ("prettier", lambda: [*_prettier(), "--jsx-single-quote"]),
    "go": ("gofmt", _gofmt),
    "rust": ("rustfmt", _rustfmt),
    "c": ("clang-format", _clang_format),
    "cpp": ("clang-format", _clang_format),
}


def formatted(files, command):
    with scratch.folder_of(files) as folder:
        downloads.run(*command, *files, cwd=folder)
        return {path: (folder / path).read_bytes() for path in files}


def _texts(files):
    lines = {path: data.split(b"\n") for path, data in files.items()}
    return {key: [lines[key[0]][first - 1 : last] for first, last in spans] for key, spans in symbols_in(files).items()}


def run(languages, note):
    """Yields each target that is missed."""
    report.heading("Formatters", "Formatter", "Files", "Rewritten", "Anchors", "Rewritten", "Still fresh")
    for language in (language for language in FORMATTERS if language in languages):
        name, command = FORMATTERS[language]
        old = corpus.code_in(language)
        if language == "go":
            old = {path: unformatted_go(data) for path, data in old.items()}
        new = formatted(old, command())
        before, after = _texts(old), _texts(new)
        with scratch.repository(old) as repo:
            repo.anchor(before)
            repo.commit(new)
            stale = [memory.on[0] for memory in repo.verdicts().values() if memory.state != "fresh"]
        for evidence in stale:
            note("false alarm", evidence.anchor, evidence.state)
        fresh = len(before) - len(stale)
        report.row(
            f"{name}, {language}",
            len(old),
            report.share(sum(old[path] != new[path] for path in old), len(old)),
            len(before),
            report.share(sum(before[key] != after.get(key) for key in before), len(before)),
            report.share(fresh, len(before)),
        )
        if not fresh or fresh < MIN_FRESH * len(before):
            yield f"{name} left {report.share(fresh, len(before))} {language} anchors fresh"
