"""From the guards that were typed to checked ones. `policy.py` says who may enforce or remove one."""

from __future__ import annotations

import re
from collections.abc import Sequence

from gitmem.errors import InvalidInputError
from gitmem.model import validate
from gitmem.model.commands import split_words
from gitmem.model.drafts import Forbidden
from gitmem.model.records import Content, Guard
from gitmem.operations.workspace import Workspace
from gitmem.state.resolved import ResolvedMemory
from gitmem.util.text import one_line

_PLACEHOLDER = r"\.\*|:\*|\\s|\$\$\$|^\^|^\$ |<\w+>|(^| )(\.\.\.|…)$"
_SHOWN = 60
_HOW_TO_WRITE = (
    "Write it as whole code, with $A for any one part and $$$ for any number: console.log($$$)\n"
    "It is no regular expression, and comments and strings do not match. Single quotes keep the shell from reading $"
)


def guards_of(given: Forbidden, *, by_a_person: bool, kept: Sequence[Guard] = ()) -> tuple[Guard, ...] | None:
    """Return the guards of a memory that has `kept` so far. Patterns replace its patterns, and commands its commands.

    It is None for a memory that never had any.
    """
    patterns, examples = given.patterns or (), given.examples or ()
    if len(patterns) != len(examples):
        raise InvalidInputError(
            "Each forbidden pattern needs one example of code that it matches",
            hint="Give both, as in: --forbid 'print($$$)' --example 'print(total)'",
        )
    confirmed = by_a_person and not given.unconfirmed
    new = [Guard("pattern", _tidy(text), _tidy(code), confirmed) for text, code in zip(patterns, examples, strict=True)]
    new += [Guard("command", text.strip(), None, confirmed) for text in given.commands or ()]
    replaced = {kind for kind, texts in (("pattern", given.patterns), ("command", given.commands)) if texts is not None}
    guards = {guard.identity: guard for guard in (*(one for one in kept if one.kind not in replaced), *new)}
    validate.check_guards(list(guards.values()))
    for guard in new:
        if guard.kind == "command":
            _check_command(guard.text)
    return tuple(guards.values()) if guards or kept else None


def _tidy(code: str) -> str:
    return code.replace("\r\n", "\n").strip()


def _check_command(text: str) -> None:
    from gitmem.guards.commands import simple_commands

    words = split_words(text)
    hint = "Give the first words of one command, as in: --forbid-command 'npm install'"
    if words and ("=" in words[0] or re.search(_PLACEHOLDER, text)):
        message = "A forbidden command is plain words, with no variable, placeholder or regular expression"
        raise InvalidInputError(message, hint=hint)
    if text.endswith(" *"):
        message = "A forbidden command needs no wildcard, since any words may follow it"
        raise InvalidInputError(message, hint="Leave the * out. If the command has that very word, quote it: '*'")
    first = next(simple_commands(text), None)
    if not (first and first.words == words) or "\n" in text:
        raise InvalidInputError(f"{one_line(text, _SHOWN)!r} is not the start of one command", hint=hint)


def check_patterns(workspace: Workspace, content: Content, given: Forbidden) -> None:
    """Refuse a new pattern that does not match its own example, as the files within its reach would be read.

    One that works, but not in the code that is there, earns a warning.
    """
    if not given.patterns:
        return
    from gitmem.guards import grammars, patterns, readings
    from gitmem.operations.review.violations import Reach

    paths = Reach.as_recorded(workspace.checkout, content).among(workspace.checkout.files.paths)
    in_reach = grammars.grammars_of(paths)
    present = [grammar for grammar in in_reach if grammar]
    strict = [grammar for grammar in present if grammar.is_strict]
    has_text_files = not strict or len(strict) < len(in_reach)
    may_grow = not (content.on or content.about) or content.inferred or any(one.form != "file" for one in content.about)

    for text, example in zip(given.patterns, given.examples or (), strict=True):
        pattern, shown = patterns.Pattern(_tidy(text), _tidy(example)), one_line(text, _SHOWN)
        if patterns.is_only_variables(text):
            raise InvalidInputError(f"The pattern {shown!r} would match all code", hint=_HOW_TO_WRITE)
        if any(len(readings.imported_by(pattern.text, grammar)) > 1 for grammar in strict):
            hint = "It would match them only together and in that order. Give a pattern for each"
            raise InvalidInputError(f"The pattern {shown!r} imports several names", hint=hint)
        if any(map(pattern.is_code_of, strict)):
            if re.search(r"\w\(\.\.\.\)", text):
                workspace.warn(f"The pattern {shown!r} matches only those three dots. For any arguments, write $$$")
            continue
        # An example that is code must be matched as code, or the guard would pass over all that it is meant for.
        is_code = any(map(pattern.example_is_code_of, strict))
        is_text = pattern.is_in_example_as_text() and (has_text_files or may_grow)
        is_for_other_files = is_text or any(map(pattern.rule_in, present))
        if is_code or not (is_for_other_files or (may_grow and any(map(pattern.rule_in, grammars.STRICT)))):
            raise _mismatch(shown, [grammar.name for grammar in strict or present], pattern.is_in_example_as_text())
        if strict:
            languages = " or ".join(grammar.name for grammar in strict)
            workspace.warn(f"The pattern {shown!r} is not code in {languages}, so it is looked for only in other files")
        elif not is_for_other_files:
            workspace.warn(f"The pattern {shown!r} is code in no file within its reach, so it matches nothing yet")


def warn_of_idle_patterns(workspace: Workspace, content: Content) -> None:
    """Warn of each pattern that cannot match within a memory's new reach."""
    for guard in content.guards or ():
        if guard.kind == "pattern":
            try:
                check_patterns(workspace, content, Forbidden([guard.text], [guard.example or ""]))
            except InvalidInputError as error:
                workspace.warn(f"{error.message}, so it matches nothing here")


def check_reach_is_kept(workspace: Workspace, memories: Sequence[ResolvedMemory], merged: Content) -> None:
    """Refuse a merge after which a guard would cover less than it does."""
    from gitmem.operations.review.violations import Reach

    checkout = workspace.checkout
    covered = set(Reach.as_recorded(checkout, merged).among(checkout.files.paths))
    for memory in memories:
        if memory.guards and not covered.issuperset(Reach.of(checkout, memory).among(checkout.files.paths)):
            raise InvalidInputError(
                f"After this merge, the guard of {memory.short_id} would cover fewer files",
                hint="Keep the memory with the guard as it is, and forget the other",
            )


def _mismatch(shown: str, languages: Sequence[str], is_in_example: bool) -> InvalidInputError:
    read_as = " or ".join(languages) or "literal text, which is how these files are read"
    hint = _HOW_TO_WRITE
    if is_in_example:
        hint += "\nIf it is meant as literal text, name files without a grammar, as in: --about '*.md'"
    return InvalidInputError(f"The pattern {shown!r} does not match its example as {read_as}", hint=hint)
