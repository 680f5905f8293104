"""Keeping git, ssh and credential managers from asking anything, where nobody expects a question."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gitmem.git.repo import Repo

_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",  # When it is empty, git also leaves out core.askPass and SSH_ASKPASS.
    "SSH_ASKPASS_REQUIRE": "never",
    "SSH_ASKPASS": "false",  # For OpenSSH before 8.4, which lacks the variable above.
    "GCM_INTERACTIVE": "never",  # Git Credential Manager still gives what it has stored.
}


def forbid() -> None:
    """Forbid prompts in every program that this process starts from now on."""
    os.environ.update(_NO_PROMPTS)
    parameters = os.environ.get("GIT_CONFIG_PARAMETERS", "")  # It is how `git -c` reaches credential helpers.
    os.environ["GIT_CONFIG_PARAMETERS"] = f"{parameters} 'credential.interactive=false'".lstrip()


def use_ssh_batch_mode(repo: Repo) -> None:
    """Have OpenSSH give up where it would ask. Otherwise it tries empty passwords, for which a host may lock one out.

    Any other program that stands in for ssh is left as it is, since its options are unknown.
    """
    import shlex

    env = repo.git.env
    command = env.get("GIT_SSH_COMMAND") or repo.setting("core.sshcommand") or shlex.quote(env.get("GIT_SSH", "ssh"))
    try:
        program, *_ = shlex.split(command)
    except ValueError:
        return
    if os.path.basename(program).removesuffix(".exe") == "ssh" and "BatchMode" not in command:
        env["GIT_SSH_COMMAND"] = f"{command} -o BatchMode=yes"
