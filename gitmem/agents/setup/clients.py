"""What each client needs, and how to tell that it is in use."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from gitmem.agents.setup.edits import SERVER, Edit, Json, TomlServer, Whole, YamlItem

_SECONDS = 10
_MCP = {"command": "git", "args": ["mem", "mcp"]}
_SERVERS: Mapping[tuple[str, ...], object] = {("mcpServers", SERVER): _MCP}
_REFRESH = "The generated file does not follow memory by itself. Refresh it with: git mem setup {}"

Hooks = dict[tuple[str, ...], object]


class Client(NamedTuple):
    signs: str  # Paths in the project.
    programs: str
    edits: list[Edit]
    todo: list[str]
    export: str | None = None

    @property
    def runs_gitmem(self) -> bool:
        return any(isinstance(edit, Json) for edit in self.edits)


def _command(*args: str) -> str:
    """These files get committed, and a failing hook can block a teammate who has no gitmem.

    The program is looked for first, since git may otherwise correct `mem` to another command and run that.
    """
    return f"command -v git-mem >/dev/null && git-mem hook {' '.join(args)} || true"


def _grouped(client: str, events: str, timeout: int = _SECONDS, matcher: str | None = None) -> Hooks:
    handler = {"type": "command", "command": _command(client), "timeout": timeout}
    group = {**({"matcher": matcher} if matcher else {}), "hooks": [handler]}
    return {("hooks", event): group for event in events.split()}


def _claude(root: Path) -> Client:
    hooks = _grouped("claude", "SessionStart SubagentStart UserPromptSubmit")
    hooks |= _grouped("claude", "PostToolUse PostToolUseFailure", matcher="Read|Edit|MultiEdit|Write|NotebookEdit|Bash")
    hooks |= _grouped("claude", "PreCompact Stop SessionEnd")
    edits: list[Edit] = [Json(".claude/settings.json", hooks=hooks), Json(".mcp.json", _SERVERS)]
    return Client(".claude CLAUDE.md", "claude", edits, ["Approve the gitmem MCP server when Claude Code asks"])


def _codex(root: Path) -> Client:
    hooks = _grouped("codex", "SessionStart UserPromptSubmit PostToolUse PreCompact Stop")
    hooks |= _grouped("codex", "SessionEnd", 3)  # Codex warns of any longer time.
    edits = [Json(".codex/hooks.json", hooks=hooks), TomlServer(".codex/config.toml", _MCP)]
    todo = "Trust this project in Codex, and approve its hooks with /hooks. Until then they are skipped silently"
    return Client(".codex", "codex", edits, [todo])


def _gemini(root: Path) -> Client:
    # PreCompress is left out: it fires before every request, whether or not anything is compressed.
    milliseconds = _SECONDS * 1000
    hooks = _grouped("gemini", "SessionStart BeforeAgent", milliseconds)
    hooks |= _grouped("gemini", "AfterTool", milliseconds, "read_file|write_file|replace|run_shell_command")
    hooks |= _grouped("gemini", "AfterAgent SessionEnd", milliseconds)
    edits: list[Edit] = [Json(".gemini/settings.json", _SERVERS, hooks)]
    return Client(".gemini GEMINI.md", "gemini", edits, ["Trust this folder when Gemini CLI asks"])


def _copilot(root: Path) -> Client:
    events = "sessionStart userPromptSubmitted postToolUse postToolUseFailure preCompact agentStop sessionEnd"
    hooks: Hooks = {
        ("hooks", event): {"type": "command", "bash": _command("copilot", event), "timeoutSec": _SECONDS}
        for event in events.split()
    }
    edits: list[Edit] = [
        Json(".github/hooks/gitmem.json", hooks=hooks, seed={"version": 1}),
        Json(".github/mcp.json", _SERVERS),  # Not .mcp.json, which comes and goes with Claude Code's setup.
    ]
    if (root / ".vscode").is_dir():
        edits.append(Json(".vscode/mcp.json", {("servers", SERVER): {"type": "stdio", **_MCP}}))
    signs = ".github/copilot-instructions.md .github/instructions .github/hooks .github/mcp.json .vscode/mcp.json"
    return Client(signs, "copilot", edits, ["Trust this folder when Copilot asks"])


def _opencode(root: Path) -> Client:
    server = {"type": "local", "command": ["git", "mem", "mcp"]}
    plugin = Path(__file__).with_name("opencode.js").read_text(encoding="utf-8")
    # OpenCode writes the schema into any settings that lack one.
    seed = {"$schema": "https://opencode.ai/config.json"}
    edits = [
        Whole(".opencode/plugins/gitmem.js", plugin),
        Json(_existing(root, "opencode.jsonc", "opencode.json"), {("mcp", SERVER): server}, seed=seed),
    ]
    return Client(".opencode opencode.json opencode.jsonc", "opencode", edits, [])


def _cursor(root: Path) -> Client:
    events = "sessionStart beforeSubmitPrompt postToolUse postToolUseFailure preCompact stop sessionEnd"
    hooks: Hooks = {("hooks", event): {"command": _command("cursor"), "timeout": _SECONDS} for event in events.split()}
    edits: list[Edit] = [
        Json(".cursor/hooks.json", hooks=hooks, seed={"version": 1}),
        Json(".cursor/mcp.json", _SERVERS),
    ]
    todo = "Trust this workspace in Cursor, and enable the gitmem MCP server in its settings"
    return Client(".cursor .cursorrules", "cursor cursor-agent", edits, [todo])


def _windsurf(root: Path) -> Client:
    """The editor has two agents. Devin Local takes context from hooks; Cascade's hooks only name a transcript."""
    local = _grouped("windsurf", "SessionStart UserPromptSubmit PostToolUse")
    cascade: Hooks = {("hooks", "post_cascade_response_with_transcript"): {"command": _command("windsurf")}}
    edits: list[Edit] = [
        Json(_existing(root, ".devin/hooks.json", ".windsurf/hooks.json"), hooks=cascade),
        Json(".devin/hooks.v1.json", hooks={route[1:]: hook for route, hook in local.items()}),
        Json(".devin/mcp_config.json", _SERVERS),
    ]
    todo = "Cascade takes MCP servers from your own settings only. Add one there that runs: git mem mcp"
    return Client(".windsurf .windsurfrules .devin", "windsurf", edits, [todo, _REFRESH.format("windsurf")], "windsurf")


def _aider(root: Path) -> Client:
    edits: list[Edit] = [YamlItem(".aider.conf.yml", "read", ".aider.memory.md")]
    return Client(".aider.conf.yml .aider.chat.history.md", "aider", edits, [_REFRESH.format("aider")], "aider")


def _devin(root: Path) -> Client:
    return Client("", "devin", [], ["Commit AGENTS.md, for Devin to see it", _REFRESH.format("devin")], "agents")


def _existing(root: Path, preferred: str, usual: str) -> str:
    return preferred if (root / preferred).exists() else usual


def clients(root: Path) -> dict[str, Client]:
    described = (_claude, _codex, _gemini, _copilot, _opencode, _cursor, _windsurf, _aider, _devin)
    return {describe.__name__.lstrip("_"): describe(root) for describe in described}
