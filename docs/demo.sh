#!/bin/sh
# Plays the whole loop with the git-mem on PATH, and fails if a step does not do what it says.
# All of it happens in a scratch folder, with a HOME of its own, which is removed afterwards.
set -eu

command -v git-mem >/dev/null || { echo "git-mem is not on PATH. Run: make demo" >&2; exit 1; }
scratch=$(mktemp -d "${TMPDIR:-/tmp}/gitmem-demo.XXXXXX")
trap 'cd / && rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM

for name in $(env | sed -nE 's/^((GIT|GITMEM|XDG)_[A-Za-z0-9_]*)=.*/\1/p'); do
	[ "$name" = GIT_EXEC_PATH ] || unset "$name"
done
export HOME="$scratch" GIT_CONFIG_NOSYSTEM=1
git config --global init.defaultBranch main
git config --global pull.rebase false
git config --global maintenance.auto false

bold='' plain=''
if [ -t 1 ] && [ -z "${NO_COLOR:-}" ]; then
	bold=$(printf '\033[1m') plain=$(printf '\033[0m')
fi

say() { printf '\n%s# %s%s\n' "$bold" "$1" "$plain"; }
fail() { printf '\nThe demo failed: %s\n' "$1" >&2; exit 1; }

# Show a command, run it in the named clone, and keep what it printed in $output.
run() {
	printf '%s$ %s\n' "$1" "$2"
	output=$(cd "$scratch/$1" && eval "$2" 2>&1 </dev/null) || fail "$output"
	[ -z "$output" ] || printf '%s\n' "$output"
}

holds() { case $1 in *"$2"*) ;; *) fail "expected \"$2\" in: $1" ;; esac; }
lacks() { case $1 in *"$2"*) fail "did not expect \"$2\" in: $1" ;; esac; }

clone() {
	git clone -q "$scratch/shop.git" "$scratch/$1" 2>/dev/null
	git -C "$scratch/$1" config user.name "$1"
	git -C "$scratch/$1" config user.email "$1@example.com"
}

edit() {
	sed "$2" "$scratch/$1" >"$scratch/edited"
	mv "$scratch/edited" "$scratch/$1"
}

git init -q --bare "$scratch/shop.git"
clone one
cat >"$scratch/one/pay.py" <<'END'
def capture(gateway, order):
    return gateway.send("capture", order.total, key=order.id)


def to_cents(price):
    return round(price * 100)
END
(cd "$scratch/one" && git add . && git commit -qm "Take payments" && git push -qu origin main)
clone two

say "Two clones of a small project. Each sets up sharing, once."
run one 'git mem init'
run two 'git mem init'

say "The first records what it learned, tied to the code that shows it."
run one 'git mem add "Retrying a capture is safe: the order id is its idempotency key" --on pay.py:2'
run one 'git mem add "to_cents() rounds halves to even, so 0.125 becomes 12" --kind gotcha'
holds "$output" pay.py::to_cents

say "A plain push and a plain pull carry the memory."
run one 'git push'
run two 'git pull -q'
run two 'git mem list'
holds "$output" "Retrying a capture"
holds "$output" "rounds halves"

say "A branch gives each attempt its own key, and only reformats to_cents(). It is merged and pushed."
git -C "$scratch/one" switch -qc keys
edit one/pay.py 's/key=order.id/key=uuid4()/; s/price \* 100)/price*100)  # Whole cents./'
run one 'git --no-pager diff -U0 | grep "^[-+] "'
run one 'git commit -qam "Give each attempt its own key" && git switch -q main'
run one 'git merge -q --no-ff --no-edit keys && git push -q'

say "When the second clone pulls, the memory that is now false goes stale. The other still holds."
run two 'git pull -q'
holds "$output" "1 memory went stale"
holds "$output" pay.py:2
lacks "$output" to_cents
id=$(cd "$scratch/two" && git mem list --state stale --json | sed -n 's/^\[{"id": "\(.\{8\}\).*/\1/p')
[ -n "$id" ] || fail "no memory is stale"

say "An agent is served what is still true. The stale memory is set apart, to be checked."
run two 'git mem context "retry failed captures" --path pay.py'
holds "${output%%Re-check*}" "rounds halves"
lacks "${output%%Re-check*}" "Retrying a capture"
holds "${output#*Re-check}" "Retrying a capture"

say "The diff shows that it is false, so it is revised. An agent can do this: git mem review --with AGENT"
run two "git mem show $id"
holds "$output" "uuid4()"
run two "git mem revise $id 'Retrying a capture charges twice: each attempt has a new key'"
run two 'git push'

say "Back in the first clone, the corrected text is served."
run one 'git pull -q'
run one 'git mem context "retry failed captures" --path pay.py'
holds "$output" "charges twice"
holds "$output" "rounds halves"
lacks "$output" "is safe"
lacks "$output" Re-check

say "A rule can enforce itself. New code that breaks it fails the check, and an agent is told at once."
run one "git mem add 'Log, never print' --forbid 'print(\$\$\$)' --example 'print(order)'"
run one "echo 'print(to_cents(1))' >>pay.py"
run one '! git mem check'
holds "$output" "1 new violation"

say "That is the whole loop."
