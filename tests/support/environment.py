"""The variables that tests must not inherit from the developer's shell or from a CI service."""

import os

from gitmem.operations.clone.ci import CI_VARIABLES

IN_CI = os.environ.get("CI") == "true"  # Read now, since no test sees the variable.

_PREFIXES = ("GIT_", "GITMEM_", "GITHUB_", "XDG_")
_PERSONAL = ("EDITOR", "VISUAL", "NO_COLOR", "EMAIL")
# These lead to a coding agent's real settings and transcripts, wherever HOME points.
_OF_CLIENTS = (
    "AIDER_CHAT_HISTORY_FILE",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "COPILOT_HOME",
    "GEMINI_CLI_HOME",
    "OPENCODE_DB",
)


def inherited_settings():
    """Return the names of the variables that are set, and would change what git or gitmem does."""
    names = (*_PERSONAL, *_OF_CLIENTS, *CI_VARIABLES)
    return [name for name in os.environ if name.startswith(_PREFIXES) or name in names]
