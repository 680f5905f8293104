"""Devin. It runs in the cloud, so all that reaches it is a committed AGENTS.md."""

from gitmem.clients import COMMON_FORMAT
from gitmem.clients.spec import ClientSetup, ClientSpec, RuleFile, Rules

SPEC = ClientSpec(
    setup=ClientSetup(programs=("devin",), todo=("Commit AGENTS.md, for Devin to see it",), export=COMMON_FORMAT),
    rules=Rules(files=(RuleFile("AGENTS.md"),), mcp_name="devin"),
)
