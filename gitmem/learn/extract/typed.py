"""Telling what the user typed from what they pasted: a plan, a review, a ticket, or an agent's earlier answer."""

from __future__ import annotations

import re

from gitmem.learn.extract import prose

# Pasted material has no end mark, so all that follows one of these is taken for it.
_LAYOUT = (
    r"^[ \t]{0,3}#{1,6} \S",  # A heading.
    r"^[ \t]{0,3}(?:[-*] |\d{1,2}\. )?\*\*[^*\n]{1,80}\*\*",  # A line that opens in bold.
    r"^[ \t]{0,3}(?:[-=_\u2500]{3,}[ \t]*$|[-*] \[[ x]\] |[\u23fa\u25cf\u23bf\u2502])",  # A bar, checklist or screen.
)
_MATERIAL = (
    r"plan|spec|specification|ticket|issue|feedback|review|comments?|report|summary|message|email|output|answer"
    r"|response|suggestions?|findings?|text|docs?|readme|prompt|instructions|requirements|steps|criteria|log|error"
)
_HANDING_OVER = (
    rf"\b(?:{_MATERIAL})\b[^.:\n]{{0,60}}:(?=\s)",
    r"\b(?:says|said|wrote|writes|suggests|suggested|reported|replied|following|(?<!remember )this|these|below):(?=\s)",
    r"\b(?:summari[sz]e|translate|proofread|rewrite|reword|here'?s|here is)\b[^.:\n]{0,60}:(?=\s)",
    r"^(?:implement|execute|follow|carry out) (?:the|this) (?:\w+ ){0,2}plan\b",
    r"^(?:you are|you're|act as) an? ",  # A prompt that a program or a template wrote.
)
_PASTE_BEGINS = f"(?im){'|'.join([*_LAYOUT, *_HANDING_OVER])}"
_MAX_TYPED = 2_000  # Characters. Of a longer message, only the first paragraph is taken to be typed.


def sentences(message: str) -> list[str]:
    """Return the sentences of a user's message that stand before anything that was pasted into it."""
    if len(message) > _MAX_TYPED:
        message, _, _ = message[:_MAX_TYPED].partition("\n\n")
    paste = re.search(_PASTE_BEGINS, message)
    return prose.sentences(message[: paste.start()] if paste else message)
