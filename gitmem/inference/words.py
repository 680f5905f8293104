"""Bringing the words of prose and of code to one form, so that "environment variable" meets `env_var`."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache
from itertools import chain, pairwise

from gitmem.anchors.statement import Statement
from gitmem.model.gist import stem
from gitmem.model.terms import STOP_WORDS, terms

# Each group is one word to a programmer. The first is what source code is searched for.
_SAME_WORDS = (
    "app application|arg argument|attr attribute|auth authentication|cmd command|config configuration conf cfg|"
    "ctx context|db database|dir directory folder|env environment environ|err error|exc exception|ext extension|"
    "func function fn|init initialize initialise|len length|max maximum|min minimum|msg message|num number|"
    "opt option|param parameter|raise throw thrown|repo repository|req request|res response resp|str string|"
    "val value|var variable|lower lowercase|upper uppercase|sep separator|desc description|dep dependency|"
    "tmp temp temporary|del delete|dup duplicate|prev previous|src source|dest destination dst|idx index|"
    "none null nil undefined|build built|send sent|write written|licen license licence|requir support"
)
# These say how something holds, and never what it is about.
_FILLERS = (
    "always anything because become both called cannot each either else even ever every everything first get give "
    "given however instead like made make may might more most much must never nothing now once one only other others "
    "otherwise out over own per plain rather really same since something still such take though three through two "
    "unless until use used using via way well whatever whether whose within without yet don doesn isn won self cls"
)
_IGNORED = STOP_WORDS.union(_FILLERS.split())
_GROUPS = [[stem(word) for word in group.split()] for group in _SAME_WORDS.split("|")]
_FIRST_OF_GROUP = {word: group[0] for group in _GROUPS for word in group}
_SPELLINGS = {group[0]: tuple(group) for group in _GROUPS}

_VERSION_OR_NAME = re.compile(r"[0-9]+(?:\.[0-9]+)+|\w+(?:-\w+)*")

_NAME_WEIGHT = 1.5
_PAIR_WEIGHT = 0.7
_MAX_WORDS = 60


@lru_cache(maxsize=200_000)
def words_of_name(name: str) -> tuple[str, ...]:
    """Return the words in a name, then each pair of neighbours: `help`, `opt` and `help opt`, for `helpOptions`."""
    if name.isalpha() and name.islower() and name.isascii():  # As most are.
        return (_one_form(name),) if _is_telling(name) else ()
    if "." in name:  # A version.
        return (".".join(name.split(".")[:2]),)
    parts = terms(name.replace("-", "_"))
    if len(parts) > 1 and parts[-1] == "".join(parts[:-1]):
        parts.pop()
    words = [_one_form(part) for part in parts]
    telling = [word for word, part in zip(words, parts, strict=True) if _is_telling(part)]
    return (*telling, *(f"{first} {second}" for first, second in pairwise(words)))


def words_in(text: str) -> list[str]:
    """Return the words of all the names in some code. A dash joins words as an underscore does."""
    return [word for name in _VERSION_OR_NAME.findall(text) for word in words_of_name(name)]


def count_words(text: str) -> Counter[str]:
    """Return how often each word stands in some code."""
    return Counter(chain.from_iterable(map(words_of_name, _VERSION_OR_NAME.findall(text))))


def words_of_statement(statement: Statement) -> dict[str, float]:
    """Return what to search for, each with its weight. Names count for more, and what is forbidden not at all."""
    text = statement.without([mention.word for mention in statement.mentions if mention.forbidden]).text
    weights = dict.fromkeys(words_in(text), 1.0)
    for first, second in re.findall(r"\b(?=([^\W_]+) ([^\W_]+)\b)", text.lower()):
        if _is_telling(first) and _is_telling(second):
            weights.setdefault(f"{_one_form(first)} {_one_form(second)}", _PAIR_WEIGHT)
    for mention in statement.mentions:
        if not mention.forbidden and not mention.in_command:
            weights.update(dict.fromkeys(words_in(mention.word), _NAME_WEIGHT))
    heaviest = sorted(weights, key=lambda word: -weights[word])[:_MAX_WORDS]
    return {word: weights[word] for word in heaviest}


def is_pair(word: str) -> bool:
    return " " in word


def spellings(word: str) -> tuple[str, ...]:
    """Return the beginnings by which a word may be spelled in code."""
    group = _SPELLINGS.get(word, (word,))
    return tuple(one for one in group if not any(one != other and one.startswith(other) for other in group))


def _one_form(word: str) -> str:
    stemmed = stem(word)
    return _FIRST_OF_GROUP.get(stemmed, stemmed)


def _is_telling(word: str) -> bool:
    return word not in _IGNORED and (len(word) > 1 or word.isdigit())
