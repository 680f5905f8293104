"""What a client puts in front of its model by itself, and so need not be sent again."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from gitmem.clients import rule_lookup
from gitmem.clients.spec import Rules
from gitmem.errors import InvalidInputError
from gitmem.git.repo import Repo
from gitmem.util import paths, textfiles

_MAX_FILES = 200
_MAX_BYTES = 256 * 1024
_FEWEST_WORDS = 3  # Less than that is found in any long file.
_IMPORT = r"(?<!\S)@([\w./~-]+\w)"
# A comment that is never closed is matched to the end and kept, or each later opening would be searched again.
_COMMENT = r"(?s)<!--.*?-->|(?P<unclosed><!--.*)"


class LoadedRules:
    """The text of the rule files that a client has loaded once it has touched some files. It is read on first use.

    A rule with globs counts as loaded: whenever we would send its memory, the client loads it too.
    """

    def __init__(self, rules: Rules, repo: Repo, touched: Sequence[str]) -> None:
        self._rules = rules
        self._repo = repo
        self._touched = touched

    def has(self, text: str) -> bool:
        """Return whether the files say a text word for word, whatever its Markdown."""
        if not self._words:
            return False
        words = rule_lookup.plain_words(text)
        return len(words.split()) >= _FEWEST_WORDS and words in self._words

    @cached_property
    def _words(self) -> str:
        waiting = [*self._project_files(), *self._rules.user_files(rule_lookup.main_worktree(self._repo))]
        texts: dict[str, str] = {}
        while waiting and len(texts) < _MAX_FILES:
            path = os.path.normpath(waiting.pop())
            if path in texts:
                continue
            texts[path] = _read_without_comments(path)
            if self._rules.follows_imports:
                waiting += _imported_files(path, texts[path])
        return "".join(rule_lookup.plain_words(text) for text in texts.values() if text)

    def _project_files(self) -> Iterator[str]:
        root = self._repo.root
        root_and_subfolders = [root]
        for path in self._touched:
            root_and_subfolders += [os.path.join(root, folder) for folder in paths.folders_of(path)]
        for rule in self._rules.files:
            folders = root_and_subfolders if rule.loaded == "nested" else [root]
            for folder in dict.fromkeys(folders):
                if rule_lookup.is_loaded(rule, folder):
                    yield from rule_lookup.paths_on_disk(rule, folder)


def _imported_files(path: str, text: str) -> list[str]:
    """Return the files that a rule file names with `@path`."""
    if "@" not in text:
        return []
    folder = os.path.dirname(path)
    return [os.path.join(folder, os.path.expanduser(name)) for name in re.findall(_IMPORT, text)]


def _read_without_comments(path: str) -> str:
    """Return what the model sees of a file, or nothing if it is missing, too large or not text."""
    if not os.path.isfile(path) or os.path.getsize(path) > _MAX_BYTES:
        return ""
    try:
        with open(path, "rb") as file:
            text = textfiles.decode(file.read(), path)
    except (OSError, InvalidInputError):
        return ""
    return re.sub(_COMMENT, r" \g<unclosed>", text)
