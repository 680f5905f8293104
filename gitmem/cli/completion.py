"""Shell completion. The scripts know no commands: at each TAB they ask `git-mem completion SHELL --answer`.

The question is the words after `git mem`, each ended by NUL, the last being the one under the cursor. The answer
is the line `paths`, or the line `words` and then a candidate a line, with a tab before its description.
Descriptions hold the text of memories, so no script may evaluate or expand an answer.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator, Sequence

import click

from gitmem import GitmemError
from gitmem.backend import Backend, setting_descriptions
from gitmem.util.text import SHORT_ID, one_line, summary

_BASH = r"""
# Arguments: the words after "git mem". With no COMPREPLY, bash offers paths itself.
__gitmem_reply() {
	local kind candidate rest typed=${!#} before=
	# Readline replaces only what follows the "=" of --option=value.
	[[ $typed == --*=* && $COMP_WORDBREAKS == *=* ]] && before=${typed%%=*}=
	COMPREPLY=()
	{
		read -r kind
		while IFS=$'\t' read -r candidate rest; do
			COMPREPLY+=("${candidate#"$before"} ")
		done
	} < <(printf '%s\0' "$@" | git ${__git_C_args+"${__git_C_args[@]}"} mem completion bash --answer 2>/dev/null)
	[[ $kind == paths ]] || compopt +o default +o bashdefault 2>/dev/null
	return 0
}

# git's own completion calls this for "git mem".
_git_mem() {
	local at=${__git_cmd_idx:-1}
	__gitmem_reply "${words[@]:at+1:cword-at-1}" "$cur"
}

# bash splits words at "=" and ":" too, so those with no space between them are joined again.
__gitmem_program() {
	local line=${COMP_LINE:0:COMP_POINT} piece gap
	local -a typed=()
	for piece in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
		gap=${line%%[![:space:]]*}
		line=${line:${#gap}}
		[[ $gap || ${#typed[@]} == 0 ]] && typed+=("")
		typed[${#typed[@]}-1]+=${line:0:${#piece}}
		line=${line:${#piece}}
	done
	__gitmem_reply "${typed[@]:1}"
}

complete -o bashdefault -o default -o nospace -F __gitmem_program git-mem
"""

_ZSH = r"""
#compdef git-mem
#description memory for coding agents

# zsh's completion for git calls this for "git mem", with the words from "mem" on.
_git-mem() {
	local -a answer
	answer=("${(@f)$(printf '%s\0' "${(@Q)words[2,CURRENT-1]}" "$PREFIX" |
		git-mem completion zsh --answer 2>/dev/null)}")
	if [[ $answer[1] == paths ]]; then
		compset -P 1 '--*='
		_files
	else
		shift answer
		answer=("${(@)answer//\\/\\\\}")
		answer=("${(@)answer/$'\t'/:}")
		_describe -t values 'git mem' answer
	fi
}

if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
	_git-mem "$@"
else
	compdef _git-mem git-mem
fi
"""

_FISH = r"""
function __gitmem_complete
    set -l words (commandline -opc)
    # What comes before "mem" is git's.
    if test "$argv[1]" = git; and set -l at (contains -i -- mem $words)
        set words $words[$at..]
    end
    set -l typed (commandline -ct)
    set -l answer (printf '%s\0' $words[2..] "$typed" | git-mem completion fish --answer 2>/dev/null)
    if test "$answer[1]" = paths
        set -l option (string match -r -- '^--[^=]*=' "$typed")
        for path in (__fish_complete_path (string replace -r -- '^--[^=]*=' '' "$typed"))
            printf '%s%s\n' "$option" $path
        end
    else
        string join -- \n $answer[2..]
    end
end

complete -c git-mem -f -a '(__gitmem_complete)'
# fish's completion for git should hand "git mem" over to the line above, but that of fish 3.6.0 does not.
complete -c git -f -n 'functions -q __fish_git_using_command; and __fish_git_using_command mem' \
    -a '(__gitmem_complete git)'
"""

_SCRIPTS = {"bash": _BASH, "zsh": _ZSH, "fish": _FISH}
_PATHS = {"PATH", "FILE", "ANCHOR"}
_DESCRIPTION = 70

Candidate = tuple[str, str]


@click.command()
@click.argument("shell", type=click.Choice(list(_SCRIPTS)))
@click.option("--answer", is_flag=True, hidden=True)
@click.pass_context
def completion(ctx: click.Context, shell: str, answer: bool) -> None:
    """Print a script that completes commands, options and ids.

    It serves both `git mem` and `git-mem`. Load it from ~/.bashrc, from ~/.zshrc after compinit, or from fish's
    config.fish:

    \b
      eval "$(git mem completion bash)"
      eval "$(git mem completion zsh)"
      git mem completion fish | source
    """
    if not answer:
        click.echo(_SCRIPTS[shell].strip())
        return
    *before, typed = os.fsdecode(sys.stdin.buffer.read()).removesuffix("\0").split("\0")
    found = _complete(ctx.find_root(), before, typed)
    lines = [f"{word}\t{about}".rstrip() for word, about in found or () if word.startswith(typed)]
    click.echo("\n".join(["paths" if found is None else "words", *lines]))


def _complete(ctx: click.Context, before: Sequence[str], typed: str) -> list[Candidate] | None:
    """What can stand where `typed` does; None means a path."""
    command = ctx.command
    params = command.get_params(ctx)
    options = {name: p for p in params if isinstance(p, click.Option) for name in (*p.opts, *p.secondary_opts)}
    arguments = [param for param in params if isinstance(param, click.Argument)]
    waiting: click.Option | None = None
    only_arguments = False
    for at, word in enumerate(before):
        if waiting:
            waiting = None
        elif word.startswith("-") and word != "-" and not only_arguments:
            only_arguments = word == "--"
            waiting = option if (option := options.get(word)) and not (option.is_flag or option.count) else None
        elif isinstance(command, click.Group):
            inner = command.get_command(ctx, word)
            return _complete(click.Context(inner, ctx, word), before[at + 1 :], typed) if inner else []
        elif arguments and arguments[0].nargs != -1:
            del arguments[0]

    if waiting:
        return _values(ctx, waiting, typed)
    if typed.startswith("-") and not only_arguments:
        name, equals, value = typed.partition("=")
        if equals and name in options:
            values = _values(ctx, options[name], value)
            return values and [(f"{name}={word}", about) for word, about in values]
        return [(name, _brief(option.help)) for name, option in options.items() if not option.hidden]
    if isinstance(command, click.Group):
        named = ((name, command.get_command(ctx, name)) for name in command.list_commands(ctx))
        return [(name, _brief(one.get_short_help_str(200))) for name, one in named if one and not one.hidden]
    return _values(ctx, arguments[0], typed) if arguments else []


def _values(ctx: click.Context, param: click.Parameter, typed: str) -> list[Candidate] | None:
    if isinstance(param.type, click.Choice):
        return [(str(choice), "") for choice in param.type.choices]
    names = set(re.findall(r"[A-Z]+", param.make_metavar(ctx)))
    if "KEY" in names and ctx.command.name == "config":
        return [(key, _brief(about)) for key, about in setting_descriptions().items()]
    ids = list(_ids(typed)) if "ID" in names else []
    return None if names & _PATHS and not ids else ids


def _ids(typed: str) -> Iterator[Candidate]:
    """Memories that `list` would show; once part of an id is typed, those in any state."""
    try:
        memories = Backend().completions(typed)
    except GitmemError:
        return
    for memory in memories:
        if memory.id.startswith(typed):
            state = "" if memory.state == "fresh" else f"({memory.state}) "
            word = memory.id if len(typed) > SHORT_ID else memory.id[:SHORT_ID]
            yield word, _brief(state + summary(memory.kind, memory.text))


def _brief(text: str | None) -> str:
    return one_line(text or "", _DESCRIPTION).removesuffix(".")
