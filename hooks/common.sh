# The interpreter that installed this hook comes first, because GUI clients have a short PATH.
# Whatever happens to gitmem, git carries on.
gitmem() {
	python=@PYTHON@
	if [ -x "$python" ]; then
		"$python" -P -m gitmem hook "$@"
	elif command -v git-mem >/dev/null 2>&1; then
		git-mem hook "$@"
	fi
	return 0
}

# Run the hook that was here before, if any. It keeps its name, which some hooks dispatch on.
previous() {
	earlier="$(dirname "$0")/../hooks-before-gitmem/$1"
	shift
	[ ! -x "$earlier" ] || "$earlier" "$@"
}

# Print the saved input. Its reader may be absent or leave early, which is no error.
replay() {
	printf '%s' "${input%.}" 2>/dev/null
}
