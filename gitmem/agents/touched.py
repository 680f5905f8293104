"""The files that one call of a tool touched, each as an absolute path or as seen from the event's folder."""

import codecs
import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from gitmem.clients import shell_lines
from gitmem.clients.lines_read import Lines, printed_by, read_by_tool
from gitmem.clients.shell_lines import Pipeline, join
from gitmem.clients.tool_calls import ToolCall

_MAX_RESULT_LINES = 1_000
_MAX_FOUND = 100
# The file at the start of a search's line: `a.py`, `a.py:12:text`, `File: a.py` or `<match path="a.py" line=12>`.
_FOUND_FILE = r'\s*(?:File: |<match path="|- )?((?:[A-Za-z]:[\\/])?[^:"\0]{1,1000})'
_COLOUR = r"\x1b\[[0-9;]*[mK]"
_QUOTED_BY_GIT = r'"((?:[ !#-\[\]-~]|\\[0-3][0-7]{2}){1,1000})"'  # "caf\303\251.py"


class Touched(NamedTuple):
    """What a call touched. `HookEvent` describes the fields."""

    paths: list[str]
    parts: list[tuple[str, Lines]]
    found: list[str]
    may_edit: bool


def by_call(call: ToolCall, arguments: object, result: Iterator[str], cwd: str) -> Touched:
    """Return what a call touched. The texts of its `result` are read only if it is a search."""
    paths = [join(call.folder, path) for path in call.paths]
    if call.searches:
        return Touched(paths, [], _files_in(result, [*paths, call.folder, ""], cwd), may_edit=False)
    if not call.command:
        parts = [(join(call.folder, path), lines) for path, lines in read_by_tool(call, arguments)]
        return Touched(paths, parts, [], may_edit=call.unknown)

    pipelines = [one._replace(folder=join(call.folder, one.folder)) for one in shell_lines.pipelines(call.command)]
    if call.action == "edit":  # A patch, which may come as `cd src && apply_patch ...`.
        folder = next((one.folder for one in pipelines if "patch" in one.stages[0]), call.folder)
        return Touched([_locate(path, folder, folder, cwd) for path in call.paths], [], [], may_edit=False)
    touched = _by_pipelines(pipelines, result, cwd)
    return touched._replace(
        paths=touched.paths if call.action == "read" else paths + touched.paths,
        may_edit=call.unknown or (call.action == "command" and shell_lines.may_edit(call.command, pipelines)),
    )


def _by_pipelines(pipelines: Sequence[Pipeline], result: Iterator[str], cwd: str) -> Touched:
    paths, parts, searched = [], [], []
    for pipeline in pipelines:
        where = (pipeline.folder, pipelines[-1].folder, cwd)
        paths += [_locate(word, *where) for word in shell_lines.named_paths(pipeline)]
        for pattern in shell_lines.printed_globs(pipeline):
            paths += _matching(pattern, _locate(".", *where), cwd)
        parts += [(_locate(word, *where), lines) for word, lines in printed_by(pipeline.stages)]
        if shell_lines.is_search(pipeline):
            searched.append(_locate(".", *where))
    return Touched(paths, parts, _files_in(result, searched, cwd) if searched else [], may_edit=False)


def _locate(word: str, folder: str, last_folder: str, cwd: str) -> str:
    """Return the path that a word means in a folder of a shell line.

    Most clients report the folder in which the line began. Claude Code reports the one in which it ended,
    so that reading is taken if only it names something.
    """
    path = join(folder, word)
    if not last_folder or os.path.isabs(path) or os.path.isabs(last_folder):
        return path
    from_the_end = word if folder == last_folder else os.path.relpath(path, last_folder)
    if not os.path.lexists(os.path.join(cwd, path)) and os.path.lexists(os.path.join(cwd, from_the_end)):
        return from_the_end
    return path


def _matching(pattern: str, folder: str, cwd: str) -> list[str]:
    """Return the first paths that a shell's pattern matches in a folder."""
    import glob

    if "\0" in pattern or "\0" in folder:
        return []
    matches = islice(glob.iglob(pattern, root_dir=os.path.join(cwd, folder)), _MAX_FOUND)
    return [join(folder, path) for path in sorted(matches)]


def _plain(line: str) -> str:
    """Return a line of a search's result without colours, and without the quotes that git puts around odd names."""
    if "\x1b" in line:
        line = re.sub(_COLOUR, "", line)
    quoted = re.match(_QUOTED_BY_GIT, line) if line.startswith('"') else None
    return os.fsdecode(codecs.escape_decode(quoted[1].encode())[0]) if quoted else line


def _files_in(result: Iterator[str], folders: Sequence[str], cwd: str) -> list[str]:
    """Return the files that the first lines of a search's result name. Each is looked for in the folders in turn."""
    lines = (line for text in result for line in text.split("\n", _MAX_RESULT_LINES))
    starts = (re.match(_FOUND_FILE, _plain(line)) for line in islice(lines, _MAX_RESULT_LINES))
    found: list[str] = []
    for name in dict.fromkeys(start[1].strip() for start in starts if start):
        candidates = (join(folder, name) for folder in dict.fromkeys(folders))
        found += islice((path for path in candidates if os.path.isfile(os.path.join(cwd, path))), 1)
        if len(found) == _MAX_FOUND:
            break
    return found
