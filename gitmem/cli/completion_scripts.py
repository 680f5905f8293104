"""The completion script for each shell. `completion.py` describes what they ask, and how it is answered."""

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

SCRIPTS = {"bash": _BASH, "zsh": _ZSH, "fish": _FISH}
