"""How to run each client headless against the stub model, and what it calls its tools."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tests.e2e.clients.stub_model import Call
from tests.support.world import Clone

TOOLS = Path(__file__).resolve().parents[3] / ".tools/agents"


class Driver(NamedTuple):
    command: list[str]  # The prompt follows.
    env: dict[str, str]
    read: Callable[[str], Call]
    edit: Callable[[str, str, str], Call]  # The path, an old line and the new one.
    shell: Callable[[str], Call]
    remember: Callable[[dict], Call]
    search: Callable[[str], Call]
    subagent: Callable[[str], Call] | None = None  # Given its task.


def claude(url, home, project):
    return Driver(
        ["claude", "--allowedTools", "Read,Edit,Bash,mcp__gitmem__remember", "-p"],
        {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
        lambda path: Call("Read", {"file_path": path}),
        lambda path, old, new: Call("Edit", {"file_path": path, "old_string": old, "new_string": new}),
        lambda command: Call("Bash", {"command": command}),
        lambda arguments: Call("mcp__gitmem__remember", arguments),
        lambda text: Call("Bash", {"command": f"grep -rn {text} src"}),
        lambda task: Call(
            "Agent", {"description": "Look", "prompt": task, "subagent_type": "Explore", "run_in_background": False}
        ),
    )


def codex(url, home, project):
    settings = f"""\
model = "gpt-5.5"
model_provider = "stub"
check_for_update_on_startup = false
analytics.enabled = false
model_providers.stub = {{name = "stub", base_url = "{url}/v1", wire_api = "responses"}}
projects.{json.dumps(str(project))}.trust_level = "trusted"
"""
    Clone(home).write({".codex/config.toml": settings})
    return Driver(
        # These stand in for approving the hooks by hand, and for bubblewrap. Only scripted commands are run.
        ["codex", "exec", "--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"],
        {},
        lambda path: Call("exec_command", {"cmd": f"cat {path}"}),
        lambda path, old, new: Call(
            "apply_patch", f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"
        ),
        lambda command: Call("exec_command", {"cmd": command}),
        lambda arguments: Call("remember", arguments, "mcp__gitmem"),
        lambda text: Call("exec_command", {"cmd": f"grep -rn {text} .", "workdir": f"{project}/src"}),
        lambda task: Call("spawn_agent", {"message": task}, "multi_agent_v1"),
    )


def gemini(url, home, project):
    settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}
    Clone(home).write({".gemini/settings.json": json.dumps(settings)})
    return Driver(
        ["gemini", "--yolo", "--model", "gemini-2.5-flash", "-p"],
        {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "dummy", "GEMINI_CLI_TRUST_WORKSPACE": "true"},
        lambda path: Call("read_file", {"file_path": path}),
        lambda path, old, new: Call(
            "replace", {"file_path": path, "instruction": "Edit", "old_string": old, "new_string": new}
        ),
        lambda command: Call("run_shell_command", {"command": command}),
        lambda arguments: Call("mcp_gitmem_remember", arguments),
        lambda text: Call("grep_search", {"pattern": text, "dir_path": "src"}),
    )


def copilot(url, home, project):
    provider = {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_MODEL": "stub"}
    return Driver(
        ["copilot", "-p"],
        {**provider, "COPILOT_OFFLINE": "true", "COPILOT_ALLOW_ALL": "true"},
        lambda path: Call("view", {"path": path}),
        lambda path, old, new: Call("edit", {"path": path, "old_str": old, "new_str": new}),
        lambda command: Call("bash", {"command": command, "description": "Run it"}),
        lambda arguments: Call("gitmem-remember", arguments),
        lambda text: Call("grep", {"pattern": text}),
        lambda task: Call(
            "task", {"name": "look", "description": "Look", "prompt": task, "agent_type": "explore", "mode": "sync"}
        ),
    )


def opencode(url, home, project):
    options = {"baseURL": f"{url}/v1", "apiKey": "dummy"}
    model = {"limit": {"context": 200_000, "output": 8_000}}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": model}}
    settings = {"model": "stub/m", "provider": {"stub": provider}, "autoupdate": False}
    Clone(home).write({".config/opencode/opencode.json": json.dumps(settings)})
    # It would otherwise download its plugin library into each of these.
    for folder in (home / ".config/opencode", project / ".opencode"):
        (folder / "node_modules").mkdir(parents=True, exist_ok=True)
        for name in ("package.json", "package-lock.json"):
            shutil.copy(TOOLS / name, folder)
    return Driver(
        ["opencode", "run"],
        {"OPENCODE_DISABLE_MODELS_FETCH": "1"},
        lambda path: Call("read", {"filePath": path}),
        lambda path, old, new: Call("edit", {"filePath": path, "oldString": old, "newString": new}),
        lambda command: Call("bash", {"command": command, "description": "Run it"}),
        lambda arguments: Call("gitmem_remember", arguments),
        lambda text: Call("grep", {"pattern": text}),
    )


def opencode2(url, home, project):
    return opencode(url, home, project)._replace(
        # Without a server of its own, it would leave one running.
        command=[f"{TOOLS}/opencode2/node_modules/.bin/opencode", "run", "--standalone", "--auto"],
        read=lambda path: Call("read", {"path": path}),
        edit=lambda path, old, new: Call("edit", {"path": path, "oldString": old, "newString": new}),
        shell=lambda command: Call("shell", {"command": command}),
        remember=lambda arguments: Call("execute", {"code": f"return tools.gitmem.remember({json.dumps(arguments)})"}),
    )


DRIVERS = {driver.__name__: driver for driver in (claude, codex, gemini, copilot, opencode, opencode2)}
