"""Turning a glob into a regular expression, by the rules of .gitignore and with braces for alternatives."""

import re
import warnings
from collections.abc import Collection

_MATCHES_NOTHING = "(?!)"
_MAX_ALTERNATIVES = 64
_MAX_STARS = 8  # Matching time grows with the power of their number.
_BRACES = r"\{([^{}]*,[^{}]*)\}"
_IN_BRACKETS = r"(?<!\\)(?:\[\[[^\[\]/]+\]\]|\[[^\[\]/]+\])"  # `[lang]`, `[...slug]` or `[[...slug]]`

# These match the text of the expression that pathspec writes.
_STAR = r"\[\^/\]\*"
_ONE_CHARACTER = r"\[\^/\](?!\*)|\[[^\]/]+\]|\\[^/]|[^\\/\[\]()|?*+$^]"
_STAR_BEFORE_ANOTHER = rf"{_STAR}((?:{_ONE_CHARACTER})*+)(?={_STAR})"


def translate(glob: str) -> str:
    """Return the expression for a glob. One that is malformed, or too costly to match, matches nothing."""
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    alternatives = _expand_braces(glob)
    if alternatives is None or len(re.findall(r"\*+", glob)) > _MAX_STARS:
        return _MATCHES_NOTHING
    try:
        patterns = [GitIgnoreBasicPattern.pattern_to_regex(alternative) for alternative in alternatives]
        joined = "|".join(f"(?:{pattern})" for pattern, included in patterns if included and isinstance(pattern, str))
        # In `a*b*c`, the first `b` is as good as any later one. An atomic group keeps the others from being tried.
        without_retries = re.sub(_STAR_BEFORE_ANOTHER, r"(?>[^/]*?\1)", joined)
        with warnings.catch_warnings(action="error"):  # Python warns of a set such as `[a~~b]`.
            return re.compile(without_retries or _MATCHES_NOTHING).pattern
    except (ValueError, re.error, FutureWarning):
        return _MATCHES_NOTHING


def with_literal_brackets(glob: str, paths: Collection[str]) -> str:
    r"""Return `app/\[lang\]/*.ts` for `app/[lang]/*.ts`, if some path has `[lang]` in it. Otherwise that is one letter.

    The choice is made once and stored, so a glob keeps its meaning when the folder goes, and in every release.
    """

    def escaped(found: re.Match[str]) -> str:
        is_a_name = any(found[0] in path for path in paths)
        return re.sub(r"[\[\]]", r"\\\g<0>", found[0]) if is_a_name else found[0]

    # Some tools write a literal bracket as a set of one character.
    glob = re.sub(r"(?<!\\)\[([\[\]])\]", r"\\\1", glob)
    return re.sub(_IN_BRACKETS, escaped, glob)


def _expand_braces(glob: str) -> list[str] | None:
    """Return `*.js` and `*.ts` for `*.{js,ts}`, or None if there would be too many."""
    done: list[str] = []
    waiting = [glob]
    while waiting:
        if len(done) + len(waiting) > _MAX_ALTERNATIVES:
            return None
        current = waiting.pop()
        braces = re.search(_BRACES, current)
        if braces:
            waiting += [current[: braces.start()] + choice + current[braces.end() :] for choice in braces[1].split(",")]
        else:
            done.append(current)
    return done
