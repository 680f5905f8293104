"""Exchanging memory with a remote."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from gitmem.branches import publish
from gitmem.branches.branches import LOCAL
from gitmem.branches.observations import Observer, Tip
from gitmem.cache.index import StoredRecord
from gitmem.cache.result_cache import key_of
from gitmem.errors import GitError, NotFoundError
from gitmem.git import network
from gitmem.git.network import DamagedRemoteError
from gitmem.operations.workspace import Workspace
from gitmem.operations.writer import writing
from gitmem.store.lock import turn_to_publish
from gitmem.sync import remotes, separate
from gitmem.sync.exchange import Exchange

_PATIENCE_FOR_A_PURGE = 3  # Times the `timeout` setting.


class Destination(NamedTuple):
    """A remote that carries memory, and the one of its push URLs that was opted in."""

    remote: str
    url: str


class SyncCounts(NamedTuple):
    remote: str
    received: int
    sent: int


def local_tips(workspace: Workspace, *also: str | None) -> list[Tip]:
    """Return the topic branches on which this clone made records that have not landed, and any others named."""
    repo, branches = workspace.repo, workspace.branches
    clone = branches.clone_id()
    own = (origin for origin in workspace.index.unsettled_origins().values() if clone and origin.clone == clone)
    recorded_on = sorted({name for origin in own for name in branches.made_on(origin)} - {branches.default})
    tips = ((repo.tip(f"{LOCAL}{name}"), name) for name in dict.fromkeys([*recorded_on, *also]))
    return [Tip(commit, name, name) for commit, name in tips if commit and name]


def record_observations(
    workspace: Workspace, remote: str | None, tips: Sequence[Tip], *, pushing: bool = False
) -> None:
    """Write down which work has landed on the remote's default branch, and which work these tips hold."""
    tracker, cache = workspace.tracker, workspace.store.cache
    stamp = key_of(tracker.stamp(), remote, tips, pushing)
    if cache.get("nothing to observe", stamp):
        return
    observations = Observer(tracker.finder, workspace.index, cache, remote, pushing=pushing).observations(tips)
    if not observations:
        cache.put("nothing to observe", True, stamp)
        return
    with writing(workspace) as writer:
        for observation in observations:
            writer.observation(observation)


def _exchange(workspace: Workspace, destination: Destination, timeout: float | None) -> Exchange:
    return Exchange(workspace.store, network.push_endpoint(workspace.repo, *destination), timeout)


def publish_for_push(workspace: Workspace, destination: Destination, code_remote: str, tips: Sequence[Tip]) -> int:
    """Send the memory of the branches that are being pushed, and return how many memories the remote learned of."""

    def choose(unpublished: list[StoredRecord]) -> list[StoredRecord]:
        return publish.records_to_push(workspace.tracker.finder, workspace.index, code_remote, tips, unpublished)

    # Observations are written first: they are needed later even if the remote cannot be reached now.
    record_observations(workspace, code_remote, tips, pushing=True)
    exchange = _exchange(workspace, destination, workspace.settings.number("timeout"))
    exchange.fetch()
    if exchange.received:
        record_observations(workspace, code_remote, tips, pushing=True)
    sent = exchange.publish(choose)
    return len({record.memory for record in sent if record.memory})


def sync(workspace: Workspace, name: str | None) -> SyncCounts:
    """Fetch every record and publish every record, whatever its branch."""
    destination = _sync_destination(workspace, name)
    code_remote = "origin" if separate.in_use(workspace.repo) else destination.remote
    exchange = _exchange(workspace, destination, None)
    try:
        with turn_to_publish(workspace.repo.state_dir) as waited:
            if waited:
                workspace.store.reload()
            exchange.fetch()
            record_observations(
                workspace, code_remote, local_tips(workspace, workspace.repo.branch, workspace.branches.default)
            )
            sent = exchange.publish(lambda unpublished: unpublished)
    except DamagedRemoteError as error:
        workspace.warn(f"Nothing was exchanged with {destination.remote}: {error.message}")
        sent = []
    except GitError as error:
        hint = error.hint or "Your memory is safe in this clone. When the remote can take it, run: git mem sync"
        raise GitError(f"Cannot sync with {destination.remote}: {error.message}", hint=hint) from error
    return SyncCounts(destination.remote, exchange.received, len(sent))


def _sync_destination(workspace: Workspace, name: str | None) -> Destination:
    repo = workspace.repo
    remote = remotes.choose(repo, name)
    if remote is None:
        raise NotFoundError("There is no remote to sync with", hint="Add one with: git remote add origin URL")
    is_set_up = remote in remotes.sharing(repo)
    if separate.in_use(repo) and not is_set_up:
        raise NotFoundError(
            f"Memory is kept apart from the code, and {remote} is not its remote",
            hint="Name that with: git mem init --remote NAME",
        )
    urls = remotes.opted_in_urls(repo, remote)
    if is_set_up and not urls:
        message = f"The URL of {remote} has changed since memory was set up"
        raise NotFoundError(message, hint=remotes.init_command(remote))
    return Destination(remote, (urls or network.push_urls(repo, remote))[0])


def destinations(workspace: Workspace) -> list[Destination]:
    """Return every place that memory may be published to."""
    repo = workspace.repo
    return [Destination(remote, url) for remote in remotes.sharing(repo) for url in remotes.opted_in_urls(repo, remote)]


def fetch_if_reachable(workspace: Workspace) -> None:
    """Fetch memory from every destination that answers, and say nothing of the others."""
    for destination in destinations(workspace):
        with contextlib.suppress(GitError):
            _exchange(workspace, destination, workspace.settings.number("timeout")).fetch()


def publish_erasures(workspace: Workspace) -> tuple[list[str], list[str]]:
    """Take erased records off every remote now. Return the remotes that were reached, and the others."""
    reached = []
    for destination in destinations(workspace):
        exchange = _exchange(workspace, destination, _PATIENCE_FOR_A_PURGE * workspace.settings.number("timeout"))
        try:
            exchange.fetch()
            exchange.publish(lambda unpublished: [])
            reached.append(destination.remote)
        except GitError as error:
            workspace.warn(f"{destination.remote} still has it: {error.message}. Finish with: git mem sync")
    workspace.store.drop_outdated()
    unreached = [remote for remote in remotes.sharing(workspace.repo) if remote not in reached]
    return list(dict.fromkeys(reached)), unreached


def fetch(workspace: Workspace, remote: str, timeout: float | None) -> None:
    """Fetch memory if the remote answers, and warn if it does not."""
    try:
        Exchange(workspace.store, network.Endpoint(remote), timeout).fetch()
    except GitError as error:
        workspace.warn(f"Memory was not fetched from {remote}: {error.message}. Try again with: git mem sync")
