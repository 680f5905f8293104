"""Making sure that `check` has the team's memory. Without it, every change would pass."""

from __future__ import annotations

import os

from gitmem.errors import GitError
from gitmem.git.repo import Repo
from gitmem.operations.workspace import Workspace
from gitmem.sync import remotes, separate
from gitmem.sync.failures import Failures

# Most services set the first. The others are of those that do not, or not in every version.
CI_VARIABLES = ("CI", "GITHUB_ACTIONS", "GITLAB_CI", "JENKINS_URL", "TF_BUILD", "TEAMCITY_VERSION", "CODEBUILD_CI")
_PATIENCE = 6  # Times the `timeout` setting.
_HINT = "Let this clone read the remote, or check against only the memory that is here with: --no-fetch"


def fetch_for_check(workspace: Workspace, *, has_range: bool) -> None:
    """Fetch memory if what is here cannot be relied on, and raise GitError if that fails.

    1. In CI it is always fetched, since a workspace may be kept from an earlier job.
    2. Elsewhere it is fetched if `init` or `sync` last failed to, or for a range in a clone that never ran `init`.
    3. There, a failure only warns when no range is given and an earlier fetch brought memory: that is a laptop offline.
    """
    repo, in_ci = workspace.repo, _is_ci()
    sources = _sources(repo)
    if in_ci and not sources and not workspace.index.count():
        workspace.warn("This clone has no memory and no remote to fetch it from, so there is nothing to check against")
    for name in sources:
        failed = Failures(repo, name, remotes.remote_ref(repo, name)).reason("fetch")
        if not (in_ci or failed or (has_range and not remotes.sharing(repo))):
            continue
        from gitmem.git.network import Endpoint
        from gitmem.sync.exchange import Exchange

        try:
            timeout = _PATIENCE * workspace.settings.number("timeout")
            Exchange(workspace.store, Endpoint(name), timeout).fetch(prefer_branch=True)
        except GitError as error:
            problem = f"Memory could not be fetched from {name}: {error.message}"
            if in_ci or has_range or not workspace.store.repo.tip(remotes.tracking_ref(repo, name)):
                raise GitError(f"Nothing was checked. {problem}", hint=_HINT) from error
            workspace.warn(f"{problem}. Checking against what was fetched earlier")


def _is_ci() -> bool:
    return any(os.environ.get(name, "").lower() not in ("", "0", "false") for name in CI_VARIABLES)


def _sources(repo: Repo) -> list[str]:
    """Return the remotes whose memory counts: those that `init` set up, or else those that it would."""
    if remotes.sharing(repo) or separate.in_use(repo):
        return remotes.reading(repo)
    return list(dict.fromkeys(["origin", *remotes.read_only(repo)])) if "origin" in repo.remotes else repo.remotes
