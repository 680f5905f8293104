"""Shell commands with which users add gitmem to hooks that are not ours to write."""

from __future__ import annotations

import os
import re
import shlex
from pathlib import Path

LEFTHOOK_FOLDER = ".lefthook-local"

_SHELL_SHEBANG = rb"#!.*\b(ba|da|k|z)?sh\b"  # A first line that names sh, bash, dash, ksh or zsh.
_HOOKS_THAT_READ_STDIN = ("pre-push", "post-rewrite")


def _quoted(path: Path, root: Path) -> str:
    """Return a path as one shell word, relative to the current folder if it is inside the work tree."""
    return shlex.quote(os.path.relpath(path) if path.is_relative_to(root) else str(path))


def _calling_line(name: str) -> str:
    """Return the line for a hook that others share, who may not have gitmem. It leaves stdin for the lines after it."""
    call = f'git-mem hook {name} "$@"'
    if name in _HOOKS_THAT_READ_STDIN:
        call = f'gitmem=$(mktemp); cat >"$gitmem"; {call} <"$gitmem" || true; exec <"$gitmem"; rm -f "$gitmem"'
    elif name == "post-commit":  # Only after a merge.
        call = f"! git rev-parse -q --verify HEAD^2 >/dev/null || {call} || true"
    else:
        call = f"{call} || true"
    return f"if command -v git-mem >/dev/null; then {call}; fi"


def for_script(name: str, path: Path, content: bytes, root: Path) -> str:
    """Return the command that adds our line to the hook at `path`, which holds `content`.

    Our line goes first: the rest may exit, use up stdin, or end in the command whose status is its verdict.
    """
    hook = _quoted(path, root)
    line = shlex.quote(_calling_line(name))
    print_new_script = f"printf '%s\\n' '#!/bin/sh' {line}"
    if not content:
        return f"mkdir -p {_quoted(path.parent, root)} && {print_new_script} > {hook} && chmod +x {hook}"

    has_shebang = content.startswith(b"#!")
    is_binary = b"\0" in content
    if is_binary or (has_shebang and not re.match(_SHELL_SHEBANG, content)):
        # It cannot take a line of shell, so it is moved aside and run from a new script.
        aside = _quoted(path.with_name(f"{name}.own"), root)
        return f"""mv {hook} {aside} && {print_new_script} 'exec "$0.own" "$@"' > {hook} && chmod +x {hook}"""

    print_edited = f"echo {line}; cat {hook}"
    if has_shebang:  # That must stay the first line.
        print_edited = f"head -n 1 {hook}; echo {line}; tail -n +2 {hook}"
    # Written in place, which keeps the file's mode and any link to it.
    return f"""hook=$({print_edited}) && printf '%s\\n' "$hook" > {hook}"""


def for_lefthook(name: str, script: Path, personal_config: Path, settings: bytes, root: Path) -> str:
    """Return the command that has lefthook call us. `settings` is what the personal config holds.

    It adds a script, because lefthook skips commands when a push has no files. That is declared in a file which the
    personal config extends, as the config itself may already have a key for this hook.
    """
    declaration = f"{name}: {{scripts: {{{script.name}: {{runner: sh, use_stdin: true}}}}}}"
    create_files = (
        f"mkdir -p {_quoted(script.parent, root)}"
        f""" && echo 'git mem hook {name} "$@" || true' > {_quoted(script, root)}"""
        f" && echo '{declaration}' > {_quoted(script.with_suffix('.yml'), root)}"
    )
    pattern = f"{LEFTHOOK_FOLDER}/*/gitmem.yml"
    if pattern.encode() in settings:
        return f"{create_files} && lefthook install"

    config = _quoted(personal_config, root)
    is_yaml = personal_config.suffix in (".yml", ".yaml")
    if not is_yaml or re.search(rb"(?m)^extends\b", settings):  # Appending a line would not do.
        return f'{create_files} # Then add "{pattern}" to extends in {config}, and run: lefthook install'
    extend = f"""grep -qs gitmem.yml {config} || printf '\\n%s\\n' 'extends: ["{pattern}"]' >> {config}"""
    return f"{create_files} && {{ {extend}; }} && lefthook install"
