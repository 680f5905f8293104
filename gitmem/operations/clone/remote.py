"""Exchanging memory with a remote."""

from __future__ import annotations

from collections.abc import Sequence

from gitmem.branches import publish as sharing
from gitmem.branches.publish import Tip
from gitmem.errors import GitError, NotFoundError
from gitmem.git import network
from gitmem.operations.workspace import Workspace
from gitmem.operations.writer import writing
from gitmem.sync import remotes, separate
from gitmem.sync.exchange import Exchange


def local_tips(workspace: Workspace) -> list[Tip]:
    """The local branches on which records can have been made."""
    repo, branches = workspace.repo, workspace.tracker.branches
    names = dict.fromkeys(filter(None, [*branches.marks, repo.branch, branches.default]))
    return [Tip(tip, name, name) for name in names if (tip := repo.tip(f"refs/heads/{name}"))]


def record_observations(workspace: Workspace, remote: str | None, tips: Sequence[Tip]) -> None:
    if seen := list(sharing.observations(workspace.tracker, workspace.index, remote, tips)):
        with writing(workspace) as writer:
            for sighting in seen:
                writer.observation(sighting)


def publish(workspace: Workspace, remote: str, url: str, code_remote: str, tips: Sequence[Tip], timeout: float) -> int:
    """Send the memory of what is being pushed, and return how many memories the remote learned of."""
    # Sightings are written first: they are needed later even if the remote cannot be reached now.
    record_observations(workspace, code_remote, tips)
    exchange = Exchange(workspace.store, network.push_endpoint(workspace.repo, remote, url), timeout)
    exchange.fetch()
    if exchange.received:
        record_observations(workspace, code_remote, tips)
    sent = exchange.publish(lambda records: sharing.due(workspace.tracker, workspace.index, code_remote, tips, records))
    return len({record.memory for record in sent if record.memory})


def sync(workspace: Workspace, name: str | None) -> tuple[str, int, int]:
    """Fetch everything and publish everything. Returns the remote, and the records received and sent."""
    repo = workspace.repo
    remote = remotes.choose(repo, name)
    if remote is None:
        raise NotFoundError("There is no remote to sync with", hint="Add one with: git remote add origin URL")
    apart = separate.in_use(repo)
    if apart and remote not in remotes.sharing(repo):
        raise NotFoundError(
            f"Memory is kept apart from the code, and {remote} is not its remote",
            hint="Name that with: git mem init --remote NAME",
        )
    urls = remotes.opted_in_urls(repo, remote)
    if not urls and remote in remotes.sharing(repo):
        raise NotFoundError(
            f"The URL of {remote} has changed since memory was set up", hint=remotes.init_command(remote)
        )
    url = (urls or network.push_urls(repo, remote))[0]
    exchange = Exchange(workspace.store, network.push_endpoint(repo, remote, url), None)
    try:
        exchange.fetch()
        record_observations(workspace, "origin" if apart else remote, local_tips(workspace))
        sent = exchange.publish(lambda records: records)
    except GitError as error:
        hint = error.hint or "Your memory is safe in this clone. When the remote can take it, run: git mem sync"
        raise GitError(f"Cannot sync with {remote}: {error.message}", hint=hint) from error
    return remote, exchange.received, len(sent)


def publish_erasures(workspace: Workspace) -> tuple[list[str], list[str]]:
    """Take erased records off every remote now. Returns the remotes that were reached, and the others."""
    repo, reached = workspace.repo, []
    for remote in remotes.sharing(repo):
        for url in remotes.opted_in_urls(repo, remote):
            endpoint = network.push_endpoint(repo, remote, url)
            exchange = Exchange(workspace.store, endpoint, 3 * workspace.settings.number("timeout"))
            try:
                exchange.fetch()
                exchange.publish(lambda records: [])
                reached.append(remote)
            except GitError as error:
                workspace.warn(f"{remote} still has it: {error.message}. Finish with: git mem sync")
    workspace.store.drop_outdated()
    return list(dict.fromkeys(reached)), [remote for remote in remotes.sharing(repo) if remote not in reached]


def fetch(workspace: Workspace, remote: str, timeout: float | None) -> None:
    """Fetch if the remote answers, and warn if it does not."""
    try:
        Exchange(workspace.store, network.Endpoint(remote), timeout).fetch()
    except GitError as error:
        workspace.warn(f"Memory was not fetched from {remote}: {error.message}. Try again with: git mem sync")
