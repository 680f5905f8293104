"""The coding agents that gitmem knows. Importing this package loads none of them."""

NAMES = ("claude", "codex", "gemini", "copilot", "opencode", "cursor", "windsurf", "aider", "devin")
WITH_HOOKS = ("claude", "codex", "gemini", "copilot", "opencode", "cursor", "windsurf")
EXPORT_FORMATS = ("agents", "claude", "gemini", "copilot", "cursor", "windsurf", "aider")
