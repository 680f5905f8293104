"""What a client puts in front of its model by itself, and what was written for another. It is sent neither."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from gitmem.clients import front_matter, rule_lookup
from gitmem.clients.spec import RuleFile, Rules
from gitmem.code.checkout import Checkout
from gitmem.errors import InvalidInputError
from gitmem.operations.workspace import Workspace
from gitmem.state.resolved import ResolvedMemory
from gitmem.util import paths, textfiles

_MAX_FILES = 200
_MAX_BYTES = 256 * 1024
_MAX_HOPS = 4  # Imports are followed no further by every client.
_FEWEST_WORDS = 3  # Less than that is found in any long file.
_IMPORT = r"(?<!\S)@([\w./~-]+\w)"
_CODE = r"(?s)```.*?(?:```|\Z)|`[^`\n]*`"
# A comment that is never closed is matched to the end and kept, or each later opening would be searched again.
_COMMENT = r"(?s)<!--.*?-->|(?P<unclosed><!--.*)"


class LoadedRules:
    """The text of the rule files that a client has loaded once its own tools have opened some files.

    It is read on first use. In doubt a file is not loaded, since a repeated memory does less harm than a withheld one.
    """

    def __init__(self, rules: Rules, checkout: Checkout, opened: Sequence[str]) -> None:
        self._rules = rules
        self._checkout = checkout
        self._repo = checkout.files.repo
        self._opened = opened

    def make_needless(self, memory: ResolvedMemory) -> bool:
        """Return whether the client is not to be told of a memory. A stale or disputed rule of its own is news."""
        if self._is_for_another_client(memory):
            return True
        return memory.state == "fresh" and not memory.competing_versions and any(map(self.has, memory.wordings))

    def _is_for_another_client(self, memory: ResolvedMemory) -> bool:
        """Return whether a rule stands only in other clients' files, and is not meant for this one too.

        It is meant for it if the project has no rule file for this client, and the rule does not address the other.
        """
        others = rule_lookup.other_readers(memory.sources, self._rules.files)
        return bool(others) and (self._has_files_of_its_own or rule_lookup.addresses(memory.text, others))

    @cached_property
    def _has_files_of_its_own(self) -> bool:
        """Whether the team keeps rules for this client. What `git mem export` wrote is none."""
        from gitmem.anchors.rule_text import visible

        shared = (rule for rule in self._rules.files if not rule.personal)
        found = (path for rule in shared for path in rule_lookup.paths_on_disk(rule, self._repo.root))
        return any(re.sub(front_matter.PATTERN, "", visible(_read(path)), count=1).strip() for path in found)

    def has(self, text: str) -> bool:
        """Return whether the files say a text word for word, whatever its Markdown."""
        if not self._words:
            return False
        words = rule_lookup.plain_words(text)
        return len(words.split()) >= _FEWEST_WORDS and words in self._words

    @cached_property
    def _words(self) -> str:
        user_files = self._rules.user_files(self._repo.main_worktree)
        waiting = [(path, rule, 0) for rule, path in self._project_files()]
        waiting += [(rule.path, rule, 0) for rule in user_files]
        texts: dict[str, str] = {}
        while waiting and len(texts) < _MAX_FILES:
            path, rule, hops = waiting.pop(0)
            if path in texts:
                continue
            texts[path] = self._loaded_part(_read(path), rule)
            if self._rules.follows_imports and hops < _MAX_HOPS:
                # A project's file may import one from outside only with the user's approval.
                allowed = "" if os.path.isabs(rule.path) else os.path.join(os.path.normpath(self._repo.root), "")
                imported = [one for one in _imported_files(path, texts[path]) if one.startswith(allowed)]
                waiting += [(one, RuleFile(rule.path), hops + 1) for one in imported]
        return "".join(rule_lookup.plain_words(text) for text in texts.values() if text)

    def _project_files(self) -> Iterator[tuple[RuleFile, str]]:
        root = self._repo.root
        root_and_subfolders = [root]
        for path in self._opened:
            root_and_subfolders += [os.path.join(root, folder) for folder in paths.folders_of(path)]
        for rule in self._rules.files:
            folders = root_and_subfolders if rule.loaded == "nested" else [root]
            for folder in dict.fromkeys(folders):
                if not rule.doubtful and rule_lookup.is_loaded(rule, folder):
                    yield from ((rule, path) for path in rule_lookup.paths_on_disk(rule, folder))

    def _loaded_part(self, text: str, rule: RuleFile) -> str:
        """Return what the model sees of a rule file's text."""
        if not text or (rule.suffix and not self._applies(text, rule)):
            return ""
        text = text.encode()[: rule.max_bytes].decode(errors="ignore")
        text = "\n".join(text.split("\n")[: rule.max_lines])
        return re.sub(_COMMENT, r" \g<unclosed>", text)

    def _applies(self, text: str, rule: RuleFile) -> bool:
        """Return whether the front matter of a file in a rules folder lets the client load it now."""
        top = re.match(front_matter.PATTERN, text)
        fields = front_matter.fields(top["fields"]) if top else {}
        globs = front_matter.globs(fields)
        if front_matter.is_manual(fields):
            return False
        if front_matter.always_applies(fields) or not (globs or rule.on_request):
            return True
        if not self._rules.follows_globs:
            return "**" in globs
        if not self._opened or "glob" not in fields.get("trigger", "glob"):
            return False
        return any(any(self._checkout.matching(glob, self._opened)) for glob in globs)


def needless_for(mcp_client: str, workspace: Workspace) -> Callable[[ResolvedMemory], bool] | None:
    """Return a test for the memories that the client of an MCP server has no use for, or None if it is unknown."""
    rules = rule_lookup.of_mcp_client(mcp_client)
    return LoadedRules(rules, workspace.checkout, ()).make_needless if rules else None


def _imported_files(path: str, text: str) -> list[str]:
    """Return the files that a rule file names with `@path`."""
    if "@" not in text:
        return []
    folder = os.path.dirname(path)
    names = re.findall(_IMPORT, re.sub(_CODE, " ", text))
    return [os.path.normpath(os.path.join(folder, os.path.expanduser(name))) for name in names]


def _read(path: str) -> str:
    """Return a file's text, or nothing if it is missing, too large or not text."""
    if not os.path.isfile(path) or os.path.getsize(path) > _MAX_BYTES:
        return ""
    try:
        with open(path, "rb") as file:
            return textfiles.decode(file.read(), path).replace("\r\n", "\n")
    except (OSError, InvalidInputError):
        return ""
