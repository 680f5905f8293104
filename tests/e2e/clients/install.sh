#!/bin/sh
# Installs the coding agents that `make test-agents` drives into .tools/agents, at the versions that docs/agents.md names.
set -eu

clients='@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0 @github/copilot@1.0.102
opencode-ai@1.19.5 @opencode-ai/plugin@1.19.3'
# OpenCode 2 has the same command as 1, so it gets a folder of its own.
opencode2='@opencode/cli@2.2.5'
tools="$(cd "$(dirname "$0")/../../.." && pwd)/.tools/agents"

[ "$(cat "$tools/installed" 2>/dev/null)" != "$clients $opencode2" ] || exit 0
mkdir -p "$tools"
PATH="$tools/node/bin:$PATH"
if ! node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)' 2>/dev/null; then
    command -v micromamba >/dev/null || { echo "The clients need Node 22 or newer, or micromamba to fetch it" >&2; exit 1; }
    micromamba create --quiet --yes --prefix "$tools/node" --channel conda-forge nodejs=22
fi
# shellcheck disable=SC2086 # One argument for each client.
npm install --prefix "$tools" --save-exact --no-audit --no-fund $clients
npm install --prefix "$tools/opencode2" --save-exact --no-audit --no-fund "$opencode2"
printf %s "$clients $opencode2" >"$tools/installed"
