"""Hiding credentials that were pasted into a session. Only the common shapes are known."""

import re

HIDDEN = "[secret]"

_SHAPES = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[A-Za-z0-9+/=\s]*",
    r"(?<![\w-])(?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|npm_|hf_|eyJ)"
    r"(?=[\w.-]{0,60}\d)[\w.-]{16,}",
    r"(?<=://)[^\s/:@]{1,100}:[^\s/@]{1,200}(?=@)",
)
_NAMED = (
    r"(?i)((?:password|passwd|secret|token|api[ _-]?key|access[_-]key)[\"']?(?: ?[=:] ?| is )[\"'`]?|bearer )"
    r"(?=[^\s\"'`]{0,60}\d)[^\s\"'`]{6,}"
)


def hide(text: str) -> str:
    return re.sub(_NAMED, rf"\1{HIDDEN}", re.sub("|".join(_SHAPES), HIDDEN, text))
