"""Finding the rules that name an older version of a language or a package than the project's manifests allow."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from gitmem.code.checkout import Checkout
from gitmem.results.transfer import Gone
from gitmem.transfer.imported import ImportedRule
from gitmem.transfer.importers.cited_names import sentences_of
from gitmem.util import textfiles
from gitmem.util.paths import is_minor

_NUMBER = r"(?P<version>\d+(?:\.\d+)*)"
_REQUIREMENT = rf"(?P<name>[A-Za-z][\w.-]*)(?:\[[\w,-]*\])? ?(?:>=|==|~=) ?{_NUMBER}"
_TOML_ENTRY = rf"""(?m)^(?P<name>[\w-]+) *= *(?:\{{[^}}\n]*?version *= *)?["'](?:[\^~]|[>=~]=)? ?{_NUMBER}"""
# For each manifest, patterns for a name and the lowest version that it allows.
_MANIFESTS = {
    "go.mod": [rf"(?m)^(?P<name>go) {_NUMBER}"],
    "package.json": [rf'"(?P<name>[\w.-]+)": *"(?:[\^~]|>=)? ?{_NUMBER}', rf'"(?P<name>\w+)@{_NUMBER}'],
    "pyproject.toml": [_TOML_ENTRY, rf"""["']{_REQUIREMENT}"""],
    "requirements.txt": [rf"(?m)^{_REQUIREMENT}"],
    "Cargo.toml": [_TOML_ENTRY],
}
_OTHER_NAMES = {"requires-python": "python", "rust-version": "rust", "golang": "go", "tailwindcss": "tailwind"}
_NO_PACKAGES = ("version", "edition", "resolver", "minversion")
_BY_MINOR_VERSION = ("go", "python", "rust")

_MENTION = re.compile(rf"(?<![\w/.(-])(?P<name>[A-Za-z][\w.-]*)[`*:]* \(?(?:version |v)?{_NUMBER}(?![\w%]|\.\d|-\d)")
# "Since Python 3.9" and "if you have Go 1.21" say nothing of what the project uses.
_NOT_THE_PROJECTS = (
    r"(?i)\b(?:since|from|before|until|than|after|if|added|introduced|dropped|old\w*|legacy|not|never)\b"
)

_Version = tuple[int, ...]


class Versions:
    """The versions that a project's manifests ask for."""

    def __init__(self, checkout: Checkout) -> None:
        self._lowest: defaultdict[str, list[tuple[_Version, str]]] = defaultdict(list)
        for path in checkout.files.paths:
            patterns = _MANIFESTS.get(posixpath.basename(path), ())
            if patterns and not is_minor(path):
                text = textfiles.decode_leniently(checkout.bytes_of(path))
                for match in (match for pattern in patterns for match in re.finditer(pattern, text)):
                    self._lowest[_plain(match["name"])].append((_numbers(match["version"]), path))

    def outdated_in(self, rule: ImportedRule) -> Iterator[Gone]:
        """Yield each version that a rule names and that no manifest allows any more."""
        for line, sentence in sentences_of(rule):
            for mention in _MENTION.finditer(sentence):
                name = _plain(mention["name"])
                if name not in self._lowest or name in _NO_PACKAGES or not _is_a_version(mention, name):
                    continue
                lowest, path = min(self._lowest[name])
                said = _numbers(mention["version"])
                digits = min(len(said), 2 if name in _BY_MINOR_VERSION or said[0] == 0 else 1)
                if said[:digits] < lowest[:digits] and not re.search(_NOT_THE_PROJECTS, sentence):
                    at = line + sentence.count("\n", 0, mention.start())
                    now = f"{path} has {'.'.join(map(str, lowest))}"
                    yield Gone(rule.file, at, f"{mention['name']} {mention['version']}", now)


def _is_a_version(mention: re.Match[str], name: str) -> bool:
    """Return whether a number after a package's name is its version, unlike that in "the next 3 steps"."""
    if "." in mention["version"]:
        return True
    is_marked = mention["name"][0].isupper() or re.search(r"[`*]| v", mention[0]) is not None
    counts_something = re.match(r" (?:\w+s|more|of)\b", mention.string[mention.end() :])
    return is_marked and name not in _BY_MINOR_VERSION and not counts_something


def _plain(name: str) -> str:
    name = re.sub(r"\.?js$", "", name.lower())
    return _OTHER_NAMES.get(name, name)


def _numbers(version: str) -> _Version:
    return tuple(int(part[:9]) for part in version.split("."))
