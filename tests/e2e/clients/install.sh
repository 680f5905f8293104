#!/bin/sh
# Installs the coding agents that `make test-agents` drives into .tools/agents, at the versions that docs/agents.md names.
set -eu

clients='@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 @github/copilot@1.0.102
opencode-ai@1.19.5 @opencode-ai/plugin@1.19.3'
tools="$(cd "$(dirname "$0")/../../.." && pwd)/.tools/agents"

[ "$(cat "$tools/installed" 2>/dev/null)" != "$clients" ] || exit 0
mkdir -p "$tools"
PATH="$tools/node/bin:$PATH"
if ! node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)' 2>/dev/null; then
    command -v micromamba >/dev/null || { echo "The clients need Node 22 or newer, or micromamba to fetch it" >&2; exit 1; }
    micromamba create --quiet --yes --prefix "$tools/node" --channel conda-forge nodejs=22
fi
# shellcheck disable=SC2086 # One argument for each client.
npm install --prefix "$tools" --save-exact --no-audit --no-fund $clients
printf %s "$clients" >"$tools/installed"
