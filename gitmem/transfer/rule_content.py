"""Tying an imported rule to code.

A rule's authority is its file, so little else may make it stale. The files that it mentions are only its reach.
It goes stale when a name or a path that it cites leaves the repository, or when it describes one symbol and the lines
that decide there change.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Sequence

from gitmem.anchors import parse, statement
from gitmem.errors import GitmemError, InvalidInputError
from gitmem.inference import citing
from gitmem.inference.infer import infer, places_in
from gitmem.inference.named import symbols_named
from gitmem.model import validate
from gitmem.model.records import Anchor, Citation, Content, Scope
from gitmem.operations.workspace import Workspace
from gitmem.operations.write.prepare import AnchorBuilder, inferred, prepare
from gitmem.state.rule_sources import SOURCE_TAG_PREFIX
from gitmem.transfer.imported import ImportedRule
from gitmem.transfer.importers import headings
from gitmem.transfer.importers.cited_names import citations_in
from gitmem.util.paths import is_minor

# A sentence whose subject is a symbol: "`Gateway.capture` refuses zero". In "`Gateway` - the bank's client" it is none.
_SYMBOL_AS_SUBJECT = r"\W*(?:The )?`(?P<name>[\w.:]+)(?:\(\))?`\**(?: (?:function|method|class))? [a-z]"
_MAX_SYMBOLS = 4  # That one rule is said to be about.


def source_tag(rule: ImportedRule) -> str:
    """Return the tag that names a rule's file, such as `from:CLAUDE.md`. Of a long path it keeps the end."""
    room = validate.MAX_NAME - len(SOURCE_TAG_PREFIX)
    return SOURCE_TAG_PREFIX + rule.file[-room:].encode(errors="replace").decode()


class ContentBuilder:
    """Makes the content of memories from the rules of one import."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._anchors = AnchorBuilder(workspace)

    def build(self, rule: ImportedRule) -> Content:
        """Return a rule as a memory's content, tied to the code that it names and to its scope."""
        workspace = self._workspace
        if rule.prose is None:
            content, on, about, _ = prepare(workspace, rule.draft)
            return self._anchors.attach(content, on, about)
        # With `on` given, no code is inferred from the whole text, which has examples and commands in it.
        content = prepare(workspace, rule.draft._replace(on=(), tags=(*rule.draft.tags, source_tag(rule)))).content
        if rule.quote is None:  # Another tool's memory, which is a statement like any other.
            content, on, about, _ = inferred(workspace, content, rule.prose)
            return self._anchors.attach(content, on, about)

        on = self._evidence(rule, content)
        about = self.scopes(rule) if rule.scope else self._mentioned(rule, on)
        content = self._anchors.attach(content._replace(inferred=bool(on)), on, about, cite=False)
        return content._replace(cites=self._cites(rule, content))

    def scopes(self, rule: ImportedRule) -> list[Scope]:
        """Return a rule's folders and globs that match some file, or none if one of them is the whole project."""
        scopes = []
        for pattern in rule.scope:
            with contextlib.suppress(GitmemError):  # Rules often list every extension that might turn up.
                scope = parse.scope(self._workspace.checkout, f":/{pattern}")
                if scope is None:
                    return []
                scopes.append(scope)
        if not scopes:
            raise InvalidInputError(f"no file matches {', '.join(rule.scope)}")
        return scopes

    def _evidence(self, rule: ImportedRule, content: Content) -> list[Anchor]:
        """Return the deciding lines of the symbol that a rule describes, if it describes one."""
        subject = re.match(_SYMBOL_AS_SUBJECT, rule.prose or "")
        symbol = self._only_symbol(subject["name"]) if subject else None
        if symbol is None or headings.negate(rule.headings):
            return []
        found = infer(self._workspace.code_search, rule.prose or "", content.kind, [symbol.path])
        return [anchor for anchor in found.on if anchor.entity == symbol.entity]

    def _mentioned(self, rule: ImportedRule, on: Sequence[Anchor]) -> list[Scope]:
        """Return the places that a rule or its headings name, or else the files of the symbols that they name."""
        text = headings.before(rule.headings, rule.prose or "")
        places = places_in(self._workspace.code_search, text)
        if (
            not places
            and not on
            and not statement.read(rule.prose or "").has_advice
            and not headings.negate(rule.headings)
        ):
            names = list(dict.fromkeys(cited.symbol for cited in citations_in(rule) if cited.symbol))
            symbols = filter(None, map(self._only_symbol, names[:_MAX_SYMBOLS]))
            places = [Scope(symbol.path) for symbol in symbols]
        watched = {anchor.path for anchor in on}
        return [place for place in places if place.path not in watched][: validate.MAX_ANCHORS - len(on)]

    def _only_symbol(self, name: str) -> Anchor | None:
        found = [symbol for symbol in symbols_named(self._workspace.checkout, name) if not is_minor(symbol.path)]
        return found[0] if len(found) == 1 else None

    def _cites(self, rule: ImportedRule, content: Content) -> tuple[Citation, ...]:
        """Return the names and paths that a rule relies on. Examples, commands and what it forbids are not."""
        relied_on = {cited.name for cited in citations_in(rule)}
        said = statement.read(content.text)
        mentions = [mention for mention in said.mentions if mention.word in relied_on]
        return citing.cite(self._workspace.checkout, said._replace(mentions=mentions), content.on)
