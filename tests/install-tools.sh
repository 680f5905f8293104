#!/bin/sh
# Installs the hook managers that the tests run into .tools/, and git-lfs, ssh-keygen and Chromium if absent.
# It is safe to run again.
# A tool that cannot be had is named and its tests are skipped; when CI=true, that is an error.
set -eu

PRE_COMMIT=4.7.0
LEFTHOOK=2.2.2
HUSKY=9.1.7

tools="$(cd "$(dirname "$0")/.." && pwd)/.tools"
mkdir -p "$tools/bin"
missing=

lacks() {
	echo "install-tools: $1 is not installed: $2" >&2
	missing="$missing $1"
}

# Whether a tool runs and has the pinned version.
current() {
	"$tools/bin/$1" --version 2>/dev/null | grep -qwF "$2"
}

# They get an environment of their own, so that their dependencies cannot stand in for ours.
from_pypi() {
	current "$1" "$2" && return
	"$tools/python/bin/python" -m pip --version >/dev/null 2>&1 || python3 -m venv --clear "$tools/python" || return
	"$tools/python/bin/python" -m pip install --quiet --disable-pip-version-check "$1==$2" || return
	ln -sf "../python/bin/$1" "$tools/bin/$1"
	current "$1" "$2"
}

husky() {
	grep -qsF "\"version\": \"$HUSKY\"" "$tools/node/node_modules/husky/package.json" ||
		npm install --prefix "$tools/node" --silent --no-audit --no-fund --ignore-scripts "husky@$HUSKY" || return
	ln -sf ../node/node_modules/.bin/husky "$tools/bin/husky"
}

# A program, and the Debian package that has it.
from_apt() {
	command -v "$1" >/dev/null && return
	[ "$(id -u)" = 0 ] && command -v apt-get >/dev/null || return
	apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$2" >/dev/null
}

from_pypi pre-commit "$PRE_COMMIT" || lacks pre-commit "pip could not install it"
from_pypi lefthook "$LEFTHOOK" || lacks lefthook "pip could not install it"
if command -v npm >/dev/null && command -v node >/dev/null; then
	husky || lacks husky "npm could not install it"
else
	lacks husky "it needs Node.js and npm"
fi
from_apt git-lfs git-lfs || lacks git-lfs "install it with your system's package manager"
from_apt ssh-keygen openssh-client || lacks ssh-keygen "install OpenSSH with your system's package manager"
[ -n "${CHROMIUM:-}" ] || command -v chromium-browser >/dev/null || command -v google-chrome >/dev/null ||
	from_apt chromium chromium || lacks chromium "install it with your system's package manager, or name it in CHROMIUM"

if [ -n "$missing" ]; then
	if [ "${CI:-}" = true ]; then
		echo "install-tools: CI must have every tool, and lacks:$missing" >&2
		exit 1
	fi
	echo "install-tools: the tests that need these will be skipped:$missing" >&2
fi
