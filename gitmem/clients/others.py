"""Coding agents that gitmem does not set up. It imports their rule files, and knows them when they call over MCP."""

from gitmem.clients.spec import RuleFile, Rules

RULES = {
    "cline": Rules((RuleFile(".clinerules"), RuleFile(".clinerules", suffix=".md")), mcp_name="cline"),
    "roo": Rules(
        (RuleFile(".roo/rules", suffix=".md"), RuleFile(".roorules", hidden_by=".roo/rules")), mcp_name=r"roo\b"
    ),
    "kiro": Rules((RuleFile(".kiro/steering", suffix=".md"),), mcp_name="kiro"),
    "junie": Rules((RuleFile(".junie/guidelines.md"),), mcp_name="junie"),
}

# Files that are written for whoever works on the project. Serena's notes are, since any client may use Serena.
COMMON_FILES = (
    RuleFile("AGENTS.md", "nested"),
    RuleFile("CONVENTIONS.md", "never"),
    RuleFile(".serena/memories", "never", suffix=".md"),
)
