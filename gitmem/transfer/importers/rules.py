"""Splitting an agent's rule file into rules that make sense alone.

A rule is always one unbroken run of the file's words, since that is how hooks tell that a client has loaded it.
"""

import re
import textwrap
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from gitmem.model.drafts import Draft
from gitmem.transfer.importers.document import Document, inline, span
from gitmem.transfer.importers.rule_scope import scope_of
from gitmem.transfer.importers.wording import kind_of, prose
from gitmem.transfer.importing import ImportedRule

_LISTS = ("bullet_list", "ordered_list")
_EXAMPLES = ("fence", "code_block", "table")  # These belong to the text above them.

# Under such a heading or lead-in, an item alone would say the opposite of what is meant. U+274C is a cross mark.
_NEGATIVE = (
    r"(?i)\b(?:never|not|don['\u2019]?ts?|avoid|forbidden|prohibited|banned"
    r"|anti-?patterns?|bad|wrong|mistakes)\b|\u274c"
)
# Under a lead-in such as "When you release:" or "Every handler must:", an item alone would say too much.
_CONDITION = (
    r"(?i)^\W*(?:when|whenever|before|after|if|unless|to|for|in|on|while|only|ask)\b|\b(?:must|should|first)\W*$"
)
# A numbered list under such a lead-in is one procedure.
_STEPS = r"(?i)\b(?:steps?|workflow|process|procedure|how to|order|adding|creating|releas\w+|setup|flow)\b"

# The start of a text that goes on from the one before: "Why: ...", "This keeps ...", "Otherwise ...".
_EXPLAINING_LABEL = r"(?:why|how to apply|reason|rationale|examples?|good|bad)\W*:"
_POINTING_BACK = r"(?:this|that|these) (?:is|are|\w+s)\b(?<!this class)"
_LINKING_WORD = r"(?:it|they|otherwise|then|instead|however|for example)\b"
_CONTINUES = rf"(?i)\W*(?:{_EXPLAINING_LABEL}|{_POINTING_BACK}|{_LINKING_WORD})"

# Texts that are no rules.
_ABOUT_THE_FILE = (
    r"this (?:file|document) (?:provides|contains|gives|describes) .{0,40}(?:guidance|instructions|guidelines)"
)
_ONLY_IMPORTS = r"(?:@\S+\s*)+$"
_ONLY_A_LINK = r"!?\[[^\]]*\]\([^)]*\)\W*$"
_INDEX_LINE = r"\[[^\]]*\]\([\w.-]+\.md\) [-\u2013\u2014] "  # As in "[Testing](testing.md) - how we test".
_NO_RULE = f"(?i){_ABOUT_THE_FILE}|{_ONLY_IMPORTS}|{_ONLY_A_LINK}|{_INDEX_LINE}"

_WORD = r"[^\W_]+"
_ALL_BOLD = r"\*\*[^*.]{1,40}\*\*"
_SENTENCE_LINE = r"[A-Z].*[.!]"
_SENTENCE_OF_WORDS = r"(?s)[A-Z].* .*[.!]"
_ITEM_MARK = r"^\s*(?:[-*+]|\d+[.)])[ \t]*(?:\[[ xX]\] )?"  # A bullet or a number, and perhaps a check box.

_FEWEST_WORDS = 2
_FEWEST_UNSPACED_CHARACTERS = 6  # For scripts that put no spaces between words.
_CHARACTERS_PER_WORD = 2  # In those scripts.
_FEWEST_ITEM_WORDS = 4  # A list of shorter items is an enumeration, not a list of rules.
_MAX_LABEL_WORDS = 8
_MAX_TAG = 60


class _TextBlock(NamedTuple):
    """A text that may be a rule."""

    line: int  # From 0.
    text: str
    heading: str


def read(name: str, text: str) -> Iterator[ImportedRule]:
    """Yield the rules in a file, each tagged with its heading."""
    document = Document(name, text)
    scope = scope_of(name, document.fields)
    for passage in _Splitter(document).split():
        if _is_too_short(passage.text) or re.match(_NO_RULE, passage.text):
            continue
        tag = "-".join(re.findall(_WORD, passage.heading.lower()))[:_MAX_TAG]
        kind = kind_of(passage.text, f"{passage.heading} {document.fields.get('type', '')}")
        yield ImportedRule(name, passage.line + 1, Draft(passage.text, kind, tags=(tag,)), prose(passage.text), scope)


def _is_too_short(text: str) -> bool:
    if len(re.findall(_WORD, text)) >= _FEWEST_WORDS:
        return False
    return text.isascii() or len(text) < _FEWEST_UNSPACED_CHARACTERS


class _Splitter:
    """Goes through a document's blocks, and groups those that belong together into passages."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._heading = ""
        self._group: list[SyntaxTreeNode] = []  # A heading stays in it only if the blocks that follow need it.
        self._passages: list[_TextBlock] = []

    def split(self) -> list[_TextBlock]:
        """Return the document's passages, in order."""
        for block in self._document.blocks:
            self._take(block)
        self._close_group()
        return self._passages

    def _take(self, block: SyntaxTreeNode) -> None:
        if block.type == "hr":
            self._close_group()
            return
        if block.type == "heading":
            self._close_group()
            self._heading = inline(block)
            self._group.append(block)
            return
        if self._group and re.search(_NEGATIVE, self._heading):
            self._group.append(block)
            return
        lead_in = self._lead_in()
        items = _independent_items(self._document, block, lead_in)
        if items:
            self._take_items(items, lead_in)
            return
        if not self._continues_group(block, lead_in):
            self._close_group()
        self._group.append(block)

    def _lead_in(self) -> str:
        """Return the heading or the label that introduces the next block, if the last block was one."""
        if not self._group:
            return ""
        last = self._group[-1]
        if last.type == "heading" or (last.type == "paragraph" and _is_label(inline(last))):
            return inline(last)
        return ""

    def _take_items(self, items: list[tuple[int, str]], lead_in: str) -> None:
        """Make a passage of each item. A short lead-in is no passage itself, and serves as their heading."""
        heading = self._heading
        if lead_in and len(lead_in.split()) <= _MAX_LABEL_WORDS:
            heading = lead_in
            self._group.pop()
        self._close_group()
        self._passages += [_TextBlock(line, text, heading) for line, text in items]

    def _continues_group(self, block: SyntaxTreeNode, lead_in: str) -> bool:
        if block.type in _EXAMPLES or (block.type in _LISTS and lead_in):
            return True
        if self._group and self._group[-1].type == "heading":
            return False
        return bool(lead_in or re.match(_CONTINUES, self._document.source(block)))

    def _close_group(self) -> None:
        if self._group and self._group[-1].type != "heading":
            self._passages += _passages_of_group(self._document, self._group, self._heading)
        self._group = []


def _is_label(text: str) -> bool:
    """Return whether a paragraph only introduces what follows: it ends in a colon, or is a few words in bold."""
    return text.rstrip("*_ ").endswith((":", "\uff1a")) or bool(re.fullmatch(_ALL_BOLD, text))


def _first_line(block: SyntaxTreeNode) -> int:
    first, _ = span(block)
    return first


def _passages_of_group(document: Document, group: list[SyntaxTreeNode], heading: str) -> list[_TextBlock]:
    """Return blocks that belong together as one passage, as one a line, or as none if they are only a label."""
    start = _first_line(group[0])
    text = document.source(group[0], group[-1])
    is_one_block = len(group) == 1
    if group[0].type == "heading":
        text = text.lstrip("# ")
    elif is_one_block and group[0].type == "blockquote":
        text = re.sub(r"(?m)^> ?", "", text)
    lines = text.split("\n")
    # Some files are just one sentence a line, which Markdown takes for a paragraph.
    if all(re.fullmatch(_SENTENCE_LINE, line) and not re.match(_CONTINUES, line) for line in lines):
        return [_TextBlock(start + offset, line, heading) for offset, line in enumerate(lines)]
    if is_one_block and _is_label(text):
        return []
    return [_TextBlock(start, text, heading)]


def _independent_items(document: Document, block: SyntaxTreeNode, lead_in: str) -> list[tuple[int, str]]:
    """Return the line and the text of each item of a list or row of a table, if each makes sense alone."""
    if re.search(_NEGATIVE, lead_in) or re.search(_CONDITION, lead_in):
        return []
    if block.type == "table":
        return _table_rows(document, block)
    if block.type not in _LISTS:
        return []
    if block.type == "ordered_list" and re.search(_STEPS, lead_in):
        return []
    items = [(_first_line(item), _without_item_mark(document.source(item))) for item in block.children]
    if lead_in and _is_enumeration([text for _, text in items]):
        return []
    return items


def _table_rows(document: Document, table: SyntaxTreeNode) -> list[tuple[int, str]]:
    """Return the line of each row, and its cells as `left: right`. Only a table of two columns reads that way."""
    rows: list[SyntaxTreeNode] = []
    for section in table.children:
        rows += section.children
    header, *body = rows
    if len(header.children) != 2 or re.search(_NEGATIVE, document.source(header)):
        return []
    return [(_first_line(row), ": ".join(map(inline, row.children))) for row in body]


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
