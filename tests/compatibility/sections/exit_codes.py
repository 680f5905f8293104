"""The exit codes of successes, refusals, findings and usage errors, found by running each."""

import shlex

from tests.compatibility.sections.sample import PAY_WITH_BUG
from tests.support.world import CAPTURE, PAY


def collect(world):
    """Return the exit code of each command line, by the situation in which it is run."""
    clone = world.clone("exits")
    clone.commit({"src/pay.py": PAY_WITH_BUG})
    clone.commit({"src/pay.py": PAY})
    fix = clone.add("Empty captures reached the bank", kind="fix", on=[CAPTURE])

    def run(*commands, cwd="."):
        codes = {}
        for command in commands:
            arguments = shlex.split(command.format(id=fix))
            codes[command] = clone.mem(*arguments, cwd=cwd, check=False).code
        return codes

    codes = {}
    codes["success"] = run("--version", "-h", "add 'Use uv'", "search unheard", "doctor", "completion bash --answer")
    codes["refusal"] = run("forget ffffffff", "add Text --on absent.py", "config absent", "purge {id}")
    codes["usage"] = run("", "absent", "list --absent", "add Text --kind absent", "show", "add Text --dry-run")
    codes["outside a repository"] = run("list", "hook post-merge", cwd="..")

    clone.edit("src/pay.py", "must be positive", "is too small")
    codes["a memory is stale"] = run("status", "review", "check", "check --strict")

    clone.write({"src/pay.py": PAY_WITH_BUG})
    clone.git("add", "src/pay.py")
    codes["a fix is undone"] = run("check --staged", "diff")

    (clone.path / ".git/hooks/pre-push").unlink()
    codes["a hook is missing"] = run("doctor", "doctor --fix")

    clone.write({".claude/settings.json": "not JSON"})
    codes["agent settings are damaged"] = run("setup claude")
    return codes
