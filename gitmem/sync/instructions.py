"""Shell commands with which users add gitmem to hooks that are not ours to write."""

from __future__ import annotations

import os
import re
import shlex
from pathlib import Path

LEFTHOOK_FOLDER = ".lefthook-local"

_SHELL = rb"#!.*\b(ba|da|k|z)?sh\b"
_READ_STDIN = ("pre-push", "post-rewrite")


def _word(path: Path, root: Path) -> str:
    return shlex.quote(os.path.relpath(path) if path.is_relative_to(root) else str(path))


def _call(name: str) -> str:
    """A line for a hook that others share, who may not have gitmem. It leaves stdin for the lines after it."""
    call = f'git-mem hook {name} "$@"'
    if name in _READ_STDIN:
        call = f'gitmem=$(mktemp); cat >"$gitmem"; {call} <"$gitmem" || true; exec <"$gitmem"; rm -f "$gitmem"'
    elif name == "post-commit":
        call = f"! git rev-parse -q --verify HEAD^2 >/dev/null || {call} || true"
    else:
        call = f"{call} || true"
    return f"if command -v git-mem >/dev/null; then {call}; fi"


def for_script(name: str, path: Path, content: bytes, root: Path) -> str:
    """Our line goes first: the rest may exit, use up stdin, or end in the command whose status is its verdict."""
    target, line = _word(path, root), shlex.quote(_call(name))
    create = f"printf '%s\\n' '#!/bin/sh' {line}"
    if not content:
        return f"mkdir -p {_word(path.parent, root)} && {create} > {target} && chmod +x {target}"
    if b"\0" in content or (content.startswith(b"#!") and not re.match(_SHELL, content)):
        own = _word(path.with_name(f"{name}.own"), root)
        return f"""mv {target} {own} && {create} 'exec "$0.own" "$@"' > {target} && chmod +x {target}"""
    if content.startswith(b"#!"):
        lines = f"head -n 1 {target}; echo {line}; tail -n +2 {target}"
    else:
        lines = f"echo {line}; cat {target}"
    # Written in place, which keeps the file's mode and any link to it.
    return f"""hook=$({lines}) && printf '%s\\n' "$hook" > {target}"""


def for_lefthook(name: str, script: Path, local: Path, settings: bytes, root: Path) -> str:
    """A script, because lefthook skips commands when a push has no files.

    It is declared in a file that the personal config extends, as that config may already have a key for this hook.
    """
    entry = f"{name}: {{scripts: {{{script.name}: {{runner: sh, use_stdin: true}}}}}}"
    files = (
        f"""mkdir -p {_word(script.parent, root)} && echo 'git mem hook {name} "$@" || true' > {_word(script, root)}"""
        f" && echo '{entry}' > {_word(script.with_suffix('.yml'), root)}"
    )
    pattern, config = f"{LEFTHOOK_FOLDER}/*/gitmem.yml", _word(local, root)
    if pattern.encode() in settings:
        return f"{files} && lefthook install"
    if local.suffix not in (".yml", ".yaml") or re.search(rb"(?m)^extends\b", settings):
        return f'{files} # Then add "{pattern}" to extends in {config}, and run: lefthook install'
    extend = f"""grep -qs gitmem.yml {config} || printf '\\n%s\\n' 'extends: ["{pattern}"]' >> {config}"""
    return f"{files} && {{ {extend}; }} && lefthook install"
