"""Tying an imported rule to code.

A rule's authority is its file, so little else may make it stale. The files that it mentions are only its reach.
It goes stale when a name or a path that it cites leaves the repository, or when it describes one symbol and the lines
that decide there change.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Collection, Sequence

from gitmem.anchors import parse, statement
from gitmem.code.checkout import positions_of
from gitmem.errors import GitmemError, InvalidInputError
from gitmem.inference import citing
from gitmem.inference.infer import places_in
from gitmem.inference.lines import deciding_lines
from gitmem.inference.named import module_of
from gitmem.inference.words import words_of_statement
from gitmem.model import records, validate
from gitmem.model.records import Anchor, Content, Passage, Scope
from gitmem.operations.workspace import Workspace
from gitmem.operations.write.prepare import AnchorBuilder, inferred, prepare
from gitmem.state.rule_sources import SOURCE_TAG_PREFIX
from gitmem.transfer.imported import ImportedRule
from gitmem.transfer.importers import headings
from gitmem.transfer.importers.cited_names import SOURCE_ENDINGS, Citation, citations_in
from gitmem.util.paths import is_minor

# A sentence whose subject is a symbol: "`Gateway.capture` refuses zero". In "`Gateway` - the bank's client" it is none.
_SYMBOL_AS_SUBJECT = r"\W*(?:The )?`(?P<name>[\w.:]+)(?:\(\))?`\**(?: (?:function|method|class))? [a-z]"
# A line that defines NAME: after a keyword, as a constant, or as a function with its body.
_DEFINITION = (
    r".*\b(?:def|fn|fun|func(?: \([^)]*\))?|function\*?|class|struct|enum|trait|interface|type|module|record) NAME\b"
    r"|(?:export |pub )?(?:const |static |var |let )?NAME\b *[:=]"
    r"|[\w\t <>\[\],*&:?]*\bNAME *\((?:[^()\n]*\)[^;=(\n]*\{|.*\)\r?\n\s*\{)"
)
_MAY_NAME_A_PLACE = r"[`/*]|\.\w|file\b"
_DESCRIBING_KINDS = ("fact", "gotcha")
_LONGEST_LINE = 300
_MAX_FILES = 60  # A name in more files than this is no sign of any one.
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
        self._homes: dict[str, str | None] = {}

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

        citations = list(citations_in(rule))
        on = self._evidence(rule)
        about = self.scopes(rule) if rule.scope else self._mentioned(rule, citations, on)
        content = self._anchors.attach(content._replace(inferred=bool(on)), on, about, cite=False)
        return content._replace(cites=self._cites(content, {cited.name for cited in citations}))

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

    def _evidence(self, rule: ImportedRule) -> list[Anchor]:
        """Return the deciding lines of the symbol that a rule describes, if it describes one."""
        subject = re.match(_SYMBOL_AS_SUBJECT, rule.prose or "")
        path = self._only_home(subject["name"]) if subject and not headings.negate(rule.headings) else None
        if subject is None or path is None:
            return []
        ending = "." + subject["name"].replace("::", ".")
        units = self._workspace.code_search.units(path)
        named = [unit for unit in units if unit.symbol and f".{module_of(path)}.{unit.name}".endswith(ending)]
        said = statement.read(rule.prose or "")
        if len(named) != 1 or said.has_advice:
            return []
        lines = deciding_lines(named[0], said, words_of_statement(said))[: validate.MAX_ANCHORS]
        return [Anchor(path, named[0].name, passages=tuple(map(Passage, lines)))]

    def _mentioned(self, rule: ImportedRule, citations: Sequence[Citation], on: Sequence[Anchor]) -> list[Scope]:
        """Return the places that a rule or its headings name, or else the files of the symbols that it describes."""
        text = headings.before(rule.headings, rule.prose or "")
        places = places_in(self._workspace.code_search, text) if re.search(_MAY_NAME_A_PLACE, text) else []
        names = list(dict.fromkeys(cited.symbol for cited in citations if cited.symbol))
        if names and not places and rule.draft.kind in _DESCRIBING_KINDS:
            places = [Scope(path) for path in map(self._only_home, names[:_MAX_SYMBOLS]) if path]
        watched = {anchor.path for anchor in on}
        return [place for place in places if place.path not in watched][: validate.MAX_ANCHORS - len(on)]

    def _only_home(self, name: str) -> str | None:
        """Return the one file that seems to define a name. To parse all that have it would take seconds for each."""
        if name not in self._homes:
            checkout = self._workspace.checkout
            own_name = re.split(r"\.|::", name)[-1]
            definition = re.compile(_DEFINITION.replace("NAME", re.escape(own_name)).encode())
            mentioning = [path for path in checkout.mentioning(name, SOURCE_ENDINGS) if not is_minor(path)]
            found = [
                path for path in mentioning[:_MAX_FILES] if _defines(checkout.bytes_of(path), own_name, definition)
            ]
            self._homes[name] = found[0] if len(found) == 1 and len(mentioning) <= _MAX_FILES else None
        return self._homes[name]

    def _cites(self, content: Content, relied_on: Collection[str]) -> tuple[records.Citation, ...]:
        """Return those of the names and paths that a rule relies on that the repository has."""
        if not relied_on:
            return ()
        said = statement.read(content.text)
        mentions = [mention for mention in said.mentions if mention.word in relied_on]
        return citing.cite(self._workspace.checkout, said._replace(mentions=mentions), content.on)


def _defines(source: bytes, name: str, definition: re.Pattern[bytes]) -> bool:
    line_starts = (source.rfind(b"\n", 0, at) + 1 for at in positions_of(source, name))
    return any(definition.match(source, start, start + _LONGEST_LINE) for start in line_starts)
