"""Telling code and settings from the files that only speak of them: prose, data and lock files."""

from __future__ import annotations

import re

from gitmem.code.languages import ending_of

_PROSE = ".md .markdown .mdx .mdc .rst .txt .adoc .po .pot .mo"
_DATA = ".lock .lockb .sum .snap .map .csv .tsv .jsonl .log .svg .png .jpg .jpeg .gif .ico .pdf .woff .woff2 .ttf .gz"
_OTHER_ENDINGS = frozenset(f"{_PROSE} {_DATA}".split())
_OTHER_NAMES = r"(?i)(^|/)(licen[sc]e|copying|notice|authors|changelog|changes|\.\w+rules|[\w-]+[-.]lock\.\w+)$"
_LISTS_DEPENDENCIES = r"(^|/)(CMakeLists|[\w-]*requirements[\w-]*)\.txt$"


def is_code_or_settings(path: str) -> bool:
    """Return whether a file may make a statement true, going by its name. A changelog keeps old names for ever."""
    if ending_of(path).lower() in _OTHER_ENDINGS:
        return re.search(_LISTS_DEPENDENCIES, path) is not None
    return re.search(_OTHER_NAMES, path) is None
