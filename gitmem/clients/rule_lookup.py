"""Finding clients' rule files, and looking for a text in them. Hooks, `export` and `import` share this."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from gitmem import clients
from gitmem.clients import others
from gitmem.clients.spec import RuleFile, Rules
from gitmem.model.records import Source

_LINK_TARGET = r"\]\([^)\s\]]*\)"  # The `](url)` of a Markdown link.
_GIVES_A_ROLE = r"\bYou are (?:an?|the) "
_WORD = r"[^\W_]+"


def of_all_clients() -> list[RuleFile]:
    """Return the rule files of every client. A path that several clients load comes several times."""
    files: list[RuleFile] = []
    for client in clients.load_all().values():
        files += client.rules.files
    return files


def by_client() -> dict[str, Rules]:
    """Return what each client loads, including those that gitmem does not set up."""
    return {name: client.rules for name, client in clients.load_all().items()} | others.RULES


def of_mcp_client(name: str) -> Rules | None:
    """Return what a client loads, given the name that it tells an MCP server. It is None for an unknown one."""
    known = (rules for rules in by_client().values() if rules.mcp_name and re.match(rules.mcp_name, name.lower()))
    return next(known, None)


def other_readers(sources: Sequence[Source], own_files: Sequence[RuleFile]) -> list[str]:
    """Return the clients whose files have a rule, or none if it is also in `own_files` or a file for everyone."""
    files = [source.path for source in sources if not os.path.isabs(source.path)]
    if any(_stands_for(own_files, path) for path in files):
        return []
    readers = list(map(_written_for, files))
    return list(filter(None, readers)) if all(readers) else []


def addresses(text: str, readers: Sequence[str]) -> bool:
    """Return whether a rule names one of the clients that it was written for, or gives that client a role."""
    names = [rf"\b{reader.title()}\b" for reader in readers]
    return bool(names) and re.search("|".join([_GIVES_A_ROLE, *names]), text) is not None


def _written_for(path: str) -> str | None:
    """Return the client whose own rule file a path is, or None if the file is for everyone."""
    if _stands_for(others.COMMON_FILES, path):
        return None
    return next((name for name, rules in by_client().items() if _stands_for(rules.files, path)), None)


def _stands_for(rules: Iterable[RuleFile], path: str) -> bool:
    """Return whether a path is one of some rule files, in any folder."""
    return any(
        f"/{rule.path}/" in f"/{path}" if rule.suffix else f"/{path}".endswith(f"/{rule.path}") for rule in rules
    )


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


def plain_words(text: str) -> str:
    """Return a text's words in lower case, each with a space on both sides, so that `in` finds a run of whole words.

    Only words are compared, since an imported rule has lost its Markdown.
    """
    without_links = re.sub(_LINK_TARGET, "", text)
    words = re.findall(_WORD, without_links.lower())
    return " ".join(["", *words, ""])
