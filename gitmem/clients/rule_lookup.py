"""Finding clients' rule files, and looking for a text in them. Hooks, `export` and `import` share this."""

import os
import re
from collections.abc import Iterator

from gitmem import clients
from gitmem.clients.spec import RuleFile
from gitmem.git.repo import Repo

_LINK_TARGET = r"\]\([^)\s\]]*\)"  # The `](url)` of a Markdown link.
_WORD = r"[^\W_]+"


def of_all_clients() -> list[RuleFile]:
    """Return the rule files of every client. A path that several clients load comes several times."""
    files: list[RuleFile] = []
    for client in clients.load_all().values():
        files += client.rules.files
    return files


def paths_on_disk(rule: RuleFile, folder: str) -> Iterator[str]:
    """Yield the files in a folder that a rule stands for: the file itself if it exists, or those in a rules folder."""
    path = os.path.join(folder, rule.path)
    if rule.suffix is None:
        if os.path.isfile(path):
            yield path
        return
    for parent, _, names in os.walk(path):
        for name in names:
            if name.endswith(rule.suffix):
                yield os.path.join(parent, name)


def is_loaded(rule: RuleFile, folder: str) -> bool:
    """Return whether the client would load a rule file that lay in this folder."""
    if rule.hidden_by and os.path.exists(os.path.join(folder, rule.hidden_by)):
        return False
    return rule.loaded != "never"


def main_worktree(repo: Repo) -> str:
    """Return the root of the repository's main worktree. Clients file the notes of all its worktrees under that."""
    parent, name = os.path.split(repo.common_dir)
    return parent if name == ".git" else repo.root


def plain_words(text: str) -> str:
    """Return a text's words in lower case, each with a space on both sides, so that `in` finds a run of whole words.

    Only words are compared, since an imported rule has lost its Markdown.
    """
    without_links = re.sub(_LINK_TARGET, "", text)
    words = re.findall(_WORD, without_links.lower())
    return " ".join(["", *words, ""])
