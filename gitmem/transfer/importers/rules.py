"""Splitting a rule file into rules that make sense alone.

A rule is one unbroken run of the file's words, with the headings that it needs put before it.
"""

import re
import textwrap
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from gitmem.anchors.rule_text import RuleText, is_negative, negates_its_file
from gitmem.clients import front_matter
from gitmem.model.drafts import Draft
from gitmem.model.mood import qualifies
from gitmem.model.records import Source
from gitmem.transfer.imported import Heading, ImportedRule
from gitmem.transfer.importers import discovery, headings
from gitmem.transfer.importers.document import Document, inline, span
from gitmem.transfer.importers.rule_scope import scope_of
from gitmem.transfer.importers.wording import kind_of, prose

_LISTS = ("bullet_list", "ordered_list")
_EXAMPLES = ("fence", "code_block", "table")  # These belong to the text above them.

# A numbered list under such a lead-in is one procedure.
_STEPS = r"(?i)\b(?:steps?|workflow|process|procedure|how to|order|adding|creating|releas\w+|setup|flow)\b"
# Under such a lead-in, no item holds alone.
_ALTERNATIVES = r"(?i)\b(?:one of|either|all of|both|in (?:this|that) order)\b"
_POINTING_ON = r"(?i)\b(?:the following|any of these|as follows)\b[^.:]{0,40}\.?$"
_PLAIN_COLUMN = r"(?i)description|purpose|meaning|what.*|role|notes?|details|contents?|responsibilit\w+|"
_FORBIDS = r"(?i)\W*(?:never|no|don['\u2019]t|do not|avoid)\b"
_SENTENCE_BREAK = re.compile(r"(?<!e\.g\.)(?<!i\.e\.)(?<=[^\W\d][.!?]|[`)][.!?])\s+(?=\S)")

# Its title names the project or the file. That of a file in a rules folder names a subject.
_MAIN_FILE = (
    r"(?i)(?:^|/)(?:(?:agents|claude|gemini|conventions|contributing|guidelines|copilot-instructions)\.[\w.]+"
    r"|\.\w+rules|-)$"
)
_JOINING_IN = (
    r"(?i)\b(?:conduct|licen[sc]\w+|CLA|thanks?|welcome|fork\w*|clon(?:e|ing)|discord|slack|community|sponsor\w*"
    r"|questions?|help|issues?|bug reports?|report\w*|feature requests?|vulnerabilit\w+|maintainers?|prerequisites"
    r"|getting started|install\w*|resources)\b"
)

# The start of a text that goes on from the one before: "Why: ...", "This keeps ...", "Otherwise ...".
_EXPLAINING_LABEL = r"(?:why|how to apply|reason|rationale|examples?|good|bad)\W*:"
_POINTING_BACK = (
    r"(?:this|that|these) (?!project|repo|codebase|package|library|file|document|class\b|app|folder|directory)"
)
_LINKING_WORD = r"(?:it|they|otherwise|then|instead|however|for example)\b"
_CONTINUES = rf"(?i)\W*(?:{_EXPLAINING_LABEL}|{_POINTING_BACK}|{_LINKING_WORD})"

# Texts that are no rules.
_ABOUT_THE_FILE = (
    r"this (?:file|document) (?:provides|contains|gives|describes) .{0,40}(?:guidance|instructions|guidelines)"
)
_ONLY_IMPORTS = r"(?:@\S++\s*)+$"
_ONLY_A_LINK = r"!?\[[^\]]*\]\([^)]*\)\W*$"
_INDEX_LINE = r"\[[^\]]*\]\([\w.-]+\.md\) [-\u2013\u2014] "  # As in "[Testing](testing.md) - how we test".
_DIRECTIVE = r"\.\. "  # Of reStructuredText.
_NO_RULE = f"(?i){_DIRECTIVE}|{_ABOUT_THE_FILE}|{_ONLY_IMPORTS}|{_ONLY_A_LINK}|{_INDEX_LINE}"

_WORD = r"[^\W_]+"
_ALL_BOLD = r"\*\*[^*.]{1,40}\*\*"
_SENTENCE_LINE = r"[A-Z].*[.!]"
_SENTENCE_OF_WORDS = r"(?s)[A-Z][^ ]* .*[.!]"
_ITEM_MARK = r"^\s*(?:[-*+]|\d+[.)])[ \t]*(?:\[[ xX]\] )?"  # A bullet or a number, and perhaps a check box.

_FEWEST_WORDS = 2
_FEWEST_UNSPACED_CHARACTERS = 6  # For scripts that put no spaces between words.
_CHARACTERS_PER_WORD = 2  # In those scripts.
_MOST_COLUMNS = 30
_LONGEST_COLUMN_NAME = 100
_FEWEST_ITEM_WORDS = 4  # A list of shorter items is an enumeration, not a list of rules.
_MAX_TAG = 60
_MAX_DESCRIPTION = 160


class _TextBlock(NamedTuple):
    """A text that may be a rule."""

    line: int  # From 0.
    quote: str  # As the file has it.
    headings: tuple[Heading, ...] = ()
    reading: str | None = None  # Of a table's row: its cells as a sentence.


def read(name: str, text: str) -> Iterator[ImportedRule]:
    """Yield the rules in a file, each tagged with its heading."""
    document, whole = Document(name, text), RuleText(text)
    scope = scope_of(name, document.fields)
    subject = _subject_of_file(name, document)
    for passage in _Splitter(document).split():
        own_text = passage.reading or passage.quote
        if _is_too_short(own_text) or re.match(_NO_RULE, own_text):
            continue
        nearest = passage.headings[-1].text if passage.headings else ""
        above = headings.bearing([*subject, *(one for one in passage.headings if one != document.title)])
        negative = [heading.text for heading in above if is_negative(heading.text)]
        kind = kind_of(own_text, " ".join([nearest, *negative, document.fields.get("type", "")]))
        if discovery.is_guide_for_contributors(name) and not _is_for_agents_too(passage, kind):
            continue
        line = passage.line + 1
        tag = "-".join(re.findall(_WORD, nearest.lower()))[:_MAX_TAG]
        draft = Draft(headings.before(above, own_text), kind, tags=(tag,))
        conditions = [heading.text for heading in above if headings.is_condition(heading.text)]
        # "Never log a card" means the same under any heading.
        negated = None if re.match(_FORBIDS, own_text) else whole.is_negated_at(line)
        sources = (Source(name, (passage.quote, *conditions), negated=negated),)
        yield ImportedRule(
            name, line, draft, prose(own_text), scope, quote=passage.quote, headings=above, sources=sources
        )


def _subject_of_file(name: str, document: Document) -> list[Heading]:
    """Return what all of a file's rules are about, or when they apply. A project's main file has no such thing."""
    fields = document.fields
    description = " ".join(fields.get("description", "").lstrip("|>-").split()).strip("\"'")
    # Without globs, the description is all that a client goes by in choosing the file.
    is_chosen_by_it = (
        not front_matter.always_applies(fields) and not front_matter.globs(fields) and "type" not in fields
    )
    first_sentence = _SENTENCE_BREAK.split(description)[0][:_MAX_DESCRIPTION]
    negates = negates_its_file(description) and "type" not in fields  # That of a client's note only sums it up.
    if description and (is_chosen_by_it or negates or headings.is_condition(description)):
        return [Heading(1, first_sentence)]
    title = document.title
    if title is None:
        return []
    says_more = is_negative(title.text) or headings.is_condition(title.text)
    return [title] if says_more or not re.search(_MAIN_FILE, name) else []


def _is_for_agents_too(passage: _TextBlock, kind: str) -> bool:
    """Return whether a passage of a guide for contributors says how to write code, and not how to join in."""
    words = " ".join([*(heading.text for heading in passage.headings[-2:]), passage.quote])
    return kind != "fact" and not re.search(_JOINING_IN, words)


def _is_too_short(text: str) -> bool:
    if len(re.findall(_WORD, text)) >= _FEWEST_WORDS:
        return False
    return text.isascii() or len(text) < _FEWEST_UNSPACED_CHARACTERS


class _Splitter:
    """Goes through a document's blocks, and groups those that belong together into passages."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._headings: dict[int, Heading] = {}  # By level.
        self._group: list[SyntaxTreeNode] = []
        self._passages: list[_TextBlock] = []

    def split(self) -> list[_TextBlock]:
        """Return the document's passages, in order."""
        for block in self._document.blocks:
            self._take(block)
        self._close_group()
        return self._passages

    def _take(self, block: SyntaxTreeNode) -> None:
        if block.type in ("hr", "heading"):
            self._close_group()
            if block.type == "heading":
                level = int(block.tag[1:])
                self._headings = {above: heading for above, heading in self._headings.items() if above < level}
                self._headings[level] = Heading(_first_line(block) + 1, inline(block))
            return
        label = self._label()
        nearest = [heading.text for heading in self._headings.values()][-1:]
        items = _independent_items(self._document, block, label or ("" if self._group else "".join(nearest)))
        if items:
            self._take_items(items, label)
            return
        if not (block.type in _EXAMPLES or label or _continues(self._document.source(block))):
            self._close_group()
        self._group.append(block)

    def _label(self) -> str:
        """Return the paragraph that introduces the next block, if the last block was one."""
        last = self._group[-1] if self._group else None
        return inline(last) if last and last.type == "paragraph" and _is_label(inline(last)) else ""

    def _take_items(self, items: list[_TextBlock], label: str) -> None:
        """Make a passage of each item. The last sentence of their label is a heading, and the rest of it a passage."""
        above = tuple(self._headings.values())
        lead_in: tuple[Heading, ...] = ()
        if label:
            line = _first_line(self._group.pop())
            self._close_group()
            sentence = _SENTENCE_BREAK.split(label)[-1]
            earlier = label.removesuffix(sentence)
            self._passages.append(_TextBlock(line, earlier.strip(), above))
            lead_in = (Heading(line + 1 + earlier.count("\n"), sentence),)
        self._close_group()
        self._passages += [item._replace(headings=above + lead_in) for item in items]

    def _close_group(self) -> None:
        if self._group:
            self._passages += _passages_of_group(self._document, self._group, tuple(self._headings.values()))
        self._group = []


def _continues(text: str) -> bool:
    return re.match(_CONTINUES, text) is not None or qualifies(text)


def _is_label(text: str) -> bool:
    """Return whether a paragraph only introduces what follows: it ends in a colon, or is a few words in bold."""
    ends_in_a_colon = text.rstrip("*_ ").endswith((":", "\uff1a"))
    return ends_in_a_colon or bool(re.fullmatch(_ALL_BOLD, text) or re.search(_POINTING_ON, text))


def _first_line(block: SyntaxTreeNode) -> int:
    first, _ = span(block)
    return first


def _passages_of_group(document: Document, group: list[SyntaxTreeNode], above: tuple[Heading, ...]) -> list[_TextBlock]:
    """Return blocks that belong together as one passage, as one a line, or as none if they are only a label."""
    start = _first_line(group[0])
    text = document.source(group[0], group[-1])
    is_one_block = len(group) == 1
    if is_one_block and group[0].type == "blockquote":
        text = re.sub(r"(?m)^> ?", "", text)
    lines = text.split("\n")
    # Some files are just one sentence a line, which Markdown takes for a paragraph.
    if all(re.fullmatch(_SENTENCE_LINE, line) and not _continues(line) for line in lines):
        return [_TextBlock(start + offset, line, above) for offset, line in enumerate(lines)]
    if is_one_block and _is_label(text) and not _SENTENCE_BREAK.search(text):
        return []
    return [_TextBlock(start, text, above)]


def _independent_items(document: Document, block: SyntaxTreeNode, lead_in: str) -> list[_TextBlock]:
    """Return each item of a list or row of a table, if each makes sense with no more than its headings."""
    if block.type == "table":
        return _table_rows(document, block)
    if block.type not in _LISTS or re.search(_ALTERNATIVES, lead_in):
        return []
    if block.type == "ordered_list" and (re.search(_STEPS, lead_in) or headings.is_condition(lead_in)):
        return []
    items = [_TextBlock(_first_line(item), _without_item_mark(document.source(item))) for item in block.children]
    if lead_in and _is_enumeration([item.quote for item in items]):
        return []
    return items


def _table_rows(document: Document, table: SyntaxTreeNode) -> list[_TextBlock]:
    """Return each row, read as `left: right`, or where that would not do, with the name of each column."""
    header, *body = (row for section in table.children for row in section.children)
    if len(header.children) > _MOST_COLUMNS:  # The parser fills every row up to the header's width.
        return []
    names = [inline(cell).strip("*")[:_LONGEST_COLUMN_NAME] for cell in header.children]
    is_plain = len(names) == 2 and re.fullmatch(_PLAIN_COLUMN, names[1]) and not is_negative(names[0])
    rows = []
    for row in body:
        cells = list(map(inline, row.children))
        named = (f"{name}: {cell}" if name else cell for name, cell in zip(names, cells, strict=False) if cell)
        reading = ": ".join(cells) if is_plain else "; ".join(named)
        rows.append(_TextBlock(_first_line(row), document.source(row), reading=reading))
    return rows


def _is_enumeration(items: list[str]) -> bool:
    """Return whether a list's items are mostly short fragments, and not sentences."""
    if all(re.fullmatch(_SENTENCE_OF_WORDS, item) for item in items):
        return False
    return median(map(_word_count, items)) < _FEWEST_ITEM_WORDS


def _word_count(text: str) -> int:
    if text.isascii():
        return len(text.split())
    return len(text) // _CHARACTERS_PER_WORD


def _without_item_mark(item: str) -> str:
    first_line, _, rest = re.sub(_ITEM_MARK, "", item).partition("\n")
    return f"{first_line}\n{textwrap.dedent(rest)}".strip()
