"""Whether a rule file still says a rule, however its lines are wrapped, ordered or marked up.

Hooks come here for every imported rule whose file has changed, so this goes by lines and loads no Markdown parser.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from gitmem.model.mood import qualifies

# A fenced code block, up to its closing fence or the end of the text. It needs the multiline flag.
FENCE = r"^[ \t]*(?P<fence>`{3,}+|~{3,}+)[^`\n]*\n(?s:.*?)(?:^[ \t]*(?P=fence)[`~]*|\Z)"
# Under such a heading or lead-in, an item alone would say the opposite of what is meant. The last are cross marks.
_NEGATIVE = (
    r"(?i)\b(?:never|not|don['\u2019]?ts?|avoid\w*|forbidden|prohibited|banned|disallowed|discouraged|deprecated"
    r"|obsolete|outdated|no longer|anti-?patterns?|bad|wrong|incorrect|mistakes)\b|[\u274c\u26d4\U0001f6ab]"
)
# A file's description negates its rules only if it opens so. "Conventions, and common mistakes" does not.
_OPENS_NEGATIVELY = (
    r"(?i)\W*(?:\w+ (?:to avoid|not to|never to|to never)|never|do not|don['\u2019]?ts?|avoid|anti-?patterns?|forbidden"
    r"|prohibited|banned|disallowed)\b"
)
_BOTH_WAYS = (
    r"(?i)\b(?:do['\u2019]?s?|good|right|correct|patterns) ?(?:and|&|vs\.?|/) ?[\w'\u2019-]+"  # "Dos and don'ts"
)

# What does not count as the file's text. The named groups are matched only so that they are kept.
_UNSEEN = (
    rf"(?m)(?P<code>{FENCE}|`[^`\n]+`)"
    r"|^<!-- gitmem:begin\b(?s:.*?)(?:^<!-- gitmem:end -->|\Z)"  # What `git mem export` wrote.
    r"|<!--(?s:.*?)-->"
    r"|(?P<unclosed><!--(?s:.*))"  # In one piece, or each later opening would be searched to the end again.
    r"|~~[^~\s][^~]{0,500}~~"  # Struck out.
    r"|^[ \t]*</?[A-Za-z][^<>\n:@]*>[ \t]*$"  # A tag on a line of its own, which only wraps others.
)
_FRONT_MATTER = r"(?s)\s*---+[ \t]*\n[\w-]+:.*?\n---"
_DESCRIPTION = r"(?m)^description:[ \t]*(?:[|>]-?\n)?(.*)"
_QUOTE_MARKS = r"(?:\s*>(?!=))*\s*"
_ITEM_MARKS = r"(?:(?:[-*+]|\d+[.)])(?:\s+|$)(?:\[[ xX]\]\s)?(?:>\s)?)*"
_LINE = re.compile(rf"{_QUOTE_MARKS}(?P<item>{_ITEM_MARKS})(?P<text>.*)")
_HEADING = re.compile(r"(#{1,6})\s")
_UNDERLINE = re.compile(r"(?:={3,}|-{3,}|~{3,})$")
_LABEL = re.compile(r"[:\uff1a][*_]*$|^\*\*[^*]+\*\*$")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?][*_`\")]*(?:\s+|$)|[\u3002\uff01\uff1f]")
# Marks that a formatter may add or change. Inside a word, as in `3.11`, a dot, dash or underscore counts.
_MARKS = re.compile(
    r"""[\s*`#|:,;"'()\[\]\\\u2013\u2014\u2018\u2019\u201c\u201d]|(?<![^\W_])[._-]|[._-](?![^\W_])|(?<!=)=={2,}|~~+"""
)

_STATUS = (
    r"(?im)^[^\w\n]*status[*_ ]*[:|](?P<beside>.*\w.*)"  # "* **Status**: accepted", or a row of a table.
    r"|^[^\w\n]*(?:\d+\.? )?status[^\w\n]*\n\W*?^(?P<below>[^\w\n#]*\w.*(?:\n(?!#|.+\n[=~-]{3}).*){0,8})"
)
_LINK = r"\[[^\[\]]*\]\([^()]*\)"
_LAPSED = r"(?i)\b(super[sc]eded|rejected|deprecated|obsolete|withdrawn|replaced|abandoned|declined)\b"
_PENDING = r"(?i)\W*(proposed|draft|pending|in review|under review)\b"


def visible(text: str) -> str:
    """Return a rule file without its comments and without what gitmem exported to it. Lines keep their numbers."""
    text = text.replace("\xa0", " ")  # As pasted from a web page, where it would unmake a list.
    return re.sub(_UNSEEN, lambda match: match["code"] or match["unclosed"] or blank(match[0]), text)


def blank(text: str) -> str:
    """Return only the line breaks of a text."""
    return "\n" * text.count("\n")


def is_negative(heading: str) -> bool:
    """Return whether what stands under a heading or a lead-in is what not to do."""
    return re.search(_NEGATIVE, re.sub(_BOTH_WAYS, "", heading)) is not None


def negates_its_file(description: str) -> bool:
    """Return whether the description in a file's front matter says that all its rules are what not to do."""
    return re.match(_OPENS_NEGATIVELY, description) is not None


def letters_of(text: str) -> str:
    """Return a text without spacing, bullets and punctuation. Two rules are the same if these are."""
    return RuleText(text).letters


def status_of(text: str) -> str:
    """Return a decision record's status, from its front matter, a labelled line or a section. It may have none."""
    found = re.search(_STATUS, text)
    return (found["beside"] or found["below"]) if found else ""


def lapse_of(text: str) -> str | None:
    """Return the word of a decision record's status by which it is not in force, or None if it is."""
    status = status_of(text)
    # A link's words are the title of another record.
    state = re.search(_LAPSED, re.sub(_LINK, "", status)) or re.match(_PENDING, status)
    return state[1].lower() if state else None


class RuleText:
    """The text of one rule file, prepared for looking up rules."""

    def __init__(self, text: str) -> None:
        self._text = visible(text.replace("\r\n", "\n").replace("\r", "\n"))
        self._pieces: list[str] = []
        self._length = 0
        self._edges = {0}  # Where in `letters` a sentence, an item or a block begins or ends.
        self._exceptions: set[int] = set()  # Where a sentence begins that qualifies the one before it.
        self._block_start = 0
        self._line_starts: list[int] = []
        self._negated_lines: list[bool] = []
        self._read_lines()
        self._edges.add(self._length)
        self.letters = "".join(self._pieces)

    @property
    def is_lapsed_decision(self) -> bool:
        return lapse_of(self._text) is not None

    def says(self, quotes: Sequence[str], negated: bool | None) -> bool:
        """Return whether a rule stands here, and so do the conditions that follow it in `quotes`.

        Unless `negated` is None, the rule must be under a heading such as "Avoid" just if that is true.
        """
        rule, *conditions = quotes
        if not all(letters_of(condition) in self.letters for condition in conditions):
            return False
        lines = (bisect_right(self._line_starts, place) - 1 for place in self._places_of(letters_of(rule)))
        return any(negated in (None, self._negated_lines[line]) for line in lines)

    def is_negated_at(self, line: int) -> bool:
        """Return whether a line, counted from 1, stands under a heading or a lead-in such as "Avoid"."""
        return self._negated_lines[line - 1]

    def _places_of(self, letters: str) -> Iterator[int]:
        """Yield where some letters stand as whole sentences. "Use tabs" is not found in "Never use tabs".

        Nor is it in "Use tabs. But only in Makefiles."
        """
        at = self.letters.find(letters) if letters else -1
        while at >= 0:
            end = at + len(letters)
            if at in self._edges and end in self._edges and end not in self._exceptions:
                yield at
            at = self.letters.find(letters, at + 1)

    def _read_lines(self) -> None:
        paragraph = ""  # The lines so far of a paragraph that is outside any list.
        under_negative_label = in_fence = in_list = False
        front_matter = re.match(_FRONT_MATTER, self._text)
        first_of_body = front_matter[0].count("\n") + 1 if front_matter else 0
        description = re.search(_DESCRIPTION, front_matter[0]) if front_matter else None
        # By level. A description such as "Things to avoid" stands above all headings.
        negative_headings = {0: negates_its_file(description[1])} if description else {}
        for number, line in enumerate(self._text.split("\n")):
            parts = _LINE.match(line)
            assert parts
            text = parts["text"].strip()
            is_fence = text.startswith(("```", "~~~")) and "`" not in text.lstrip("`") and not _is_rule_of_tildes(text)
            in_fence ^= is_fence
            heading = None if in_fence else _HEADING.match(text)
            is_underline = not (in_fence or is_fence) and _UNDERLINE.match(text) is not None
            stands_alone = bool(not text or heading or is_underline or is_fence or in_fence or _is_row(text))

            if heading or (is_underline and paragraph):
                level = len(heading[1]) if heading else 1 + "=-~".index(text[0])
                negative_headings = {above: value for above, value in negative_headings.items() if above < level}
                negative_headings[level] = is_negative(text if heading else paragraph)
                under_negative_label = in_list = False
            elif paragraph and (stands_alone or parts["item"]):  # The paragraph has ended.
                last_sentence = _SENTENCE_END.split(paragraph)[-1]
                under_negative_label = bool(_LABEL.search(paragraph)) and is_negative(last_sentence)

            in_list = bool(parts["item"]) or (in_list and (not text or line[0].isspace()))
            paragraph = "" if stands_alone or in_list or number < first_of_body else f"{paragraph} {text}".strip()
            self._line_starts.append(self._length)
            self._negated_lines.append(any(negative_headings.values()) or (under_negative_label and not paragraph))
            self._append(text, begins=stands_alone or bool(parts["item"]), ends=stands_alone)

    def _append(self, line: str, *, begins: bool, ends: bool) -> None:
        """Add a line's letters. `begins` and `ends` say whether it is apart from the line before, and the next."""
        if begins:
            self._edges.add(self._length)
            self._block_start = self._length
        for number, sentence in enumerate(_SENTENCE_END.split(line)):
            if number:
                self._edges.add(self._length)
            if self._length > self._block_start and qualifies(sentence) and not _LABEL.search(sentence):
                self._exceptions.add(self._length)
            self._pieces.append(_MARKS.sub("", sentence))
            self._length += len(self._pieces[-1])
        if ends:
            self._edges.add(self._length)
            self._block_start = self._length


def _is_row(text: str) -> bool:
    return text.startswith("|") or " | " in text


def _is_rule_of_tildes(text: str) -> bool:
    """Return whether a line underlines a heading of reStructuredText, and is too long to be meant as a fence."""
    return text.startswith("~~~~~") and not text.strip("~")
