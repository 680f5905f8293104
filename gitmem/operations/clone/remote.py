"""Exchanging memory with a remote."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitmem.branches import publish
from gitmem.branches.branches import LOCAL
from gitmem.branches.observations import Observer, Tip
from gitmem.cache.index import StoredRecord
from gitmem.cache.result_cache import key_of
from gitmem.errors import GitError, GitmemError, NotFoundError
from gitmem.git import network
from gitmem.git.network import DamagedRemoteError
from gitmem.operations.workspace import Workspace
from gitmem.operations.writer import writing
from gitmem.store.lock import turn_to_publish
from gitmem.sync import remotes, separate
from gitmem.sync.exchange import Choice, Exchange, signs_commits
from gitmem.util.text import plural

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


def own_records(workspace: Workspace, records: list[StoredRecord]) -> list[StoredRecord]:
    """Return the records without those that came from a fork's upstream, which are not this clone's to spread."""
    borrowed = remotes.borrowed(workspace.repo).among(record.id for record in records)
    return [record for record in records if record.id not in borrowed]


def _without_upstream(workspace: Workspace, choose: Choice) -> Choice:
    """Return a choice that takes of upstream's records only the versions that this clone's own ones replace."""

    def choose_own(unpublished: list[StoredRecord]) -> list[StoredRecord]:
        own = own_records(workspace, unpublished)
        chosen = choose(own)
        if len(own) == len(unpublished):
            return chosen
        needed = publish.replaced_versions(workspace.index, chosen).union(record.id for record in chosen)
        return [record for record in unpublished if record.id in needed]

    return choose_own


def _announce_copies(workspace: Workspace, remote: str, sent: list[StoredRecord]) -> None:
    copied = {record.memory for record in set(sent).difference(own_records(workspace, sent)) if record.memory}
    if copied:
        workspace.warn(f"Copied {plural(len(copied), 'memory')} of upstream to {remote}, as your changes build on that")


def publish_for_push(workspace: Workspace, destination: Destination, code_remote: str, tips: Sequence[Tip]) -> int:
    """Send the memory of the branches that are being pushed, and return how many memories the remote learned of.

    With nothing to send, it opens no connection.
    """

    def of_pushed_work(unpublished: list[StoredRecord]) -> list[StoredRecord]:
        return publish.records_to_push(workspace.tracker.finder, workspace.index, code_remote, tips, unpublished)

    def observe() -> None:
        record_observations(workspace, code_remote, tips, pushing=True)

    observe()  # First, since observations are needed later even if the remote cannot be reached now.
    choose = _without_upstream(workspace, of_pushed_work)
    exchange = _exchange(workspace, destination, workspace.settings.number("timeout"))
    # A remote on this machine can be looked at for nothing, which shows whether it has lost records.
    git_dir = network.local_git_dir(workspace.repo, destination.url)
    if not exchange.has_news(choose) and not (git_dir and exchange.differs_at(git_dir)):
        return 0
    # Each connection may ask for a password, so the push is tried without a fetch, which it seldom needs.
    # A signature may ask too, and would be made twice.
    if git_dir or signs_commits(workspace.repo):
        exchange.fetch()
        if exchange.received:
            observe()
    sent = exchange.publish(choose, observe)
    _announce_copies(workspace, destination.remote, sent)
    return len({record.memory for record in sent if record.memory})


def sync(workspace: Workspace, name: str | None) -> SyncCounts:
    """Fetch every record and publish every record, whatever its branch. A fork's upstream is only fetched."""
    repo = workspace.repo
    if name is not None and name in remotes.read_only(repo) and not separate.in_use(repo):
        exchange = Exchange(workspace.store, network.Endpoint(name), None)
        with _naming_remote(name):
            _fetch_or_note(exchange)
        workspace.warn(f"Memory is only read from {name}. {remotes.init_command(name)}")
        return SyncCounts(name, exchange.received, 0)

    destination = _sync_destination(workspace, name)
    upstreams = [] if name or not remotes.sharing(repo) else remotes.read_only(repo)
    from_upstream = sum(fetch(workspace, upstream, None) for upstream in upstreams)
    code_remote = "origin" if separate.in_use(repo) else destination.remote
    exchange = _exchange(workspace, destination, None)
    sent = []
    with _naming_remote(destination.remote), turn_to_publish(repo.state_dir) as waited:
        if waited:
            workspace.store.reload()
        try:
            _fetch_or_note(exchange)
            record_observations(workspace, code_remote, local_tips(workspace))
            sent = exchange.publish(_without_upstream(workspace, lambda unpublished: unpublished))
        except DamagedRemoteError as error:
            workspace.warn(f"Nothing was exchanged with {destination.remote}: {error.message}")
    _announce_copies(workspace, destination.remote, sent)
    return SyncCounts(destination.remote, exchange.received + from_upstream, len(sent))


@contextlib.contextmanager
def _naming_remote(remote: str) -> Iterator[None]:
    try:
        yield
    except GitError as error:
        hint = error.hint or "Your memory is safe in this clone. When the remote can take it, run: git mem sync"
        raise GitError(f"Cannot sync with {remote}: {error.message}", hint=hint) from error


def _fetch_or_note(exchange: Exchange) -> None:
    """Fetch because the user asked for it. A failure is noted, so that `check` does not rely on what is here."""
    try:
        exchange.fetch()
    except GitError as error:
        exchange.failures.note("fetch", error.message)
        raise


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


def fetch(workspace: Workspace, remote: str, timeout: float | None) -> int:
    """Fetch memory if the remote answers, and warn if it does not. Return how many records arrived.

    Hooks give a timeout, and commands do not.
    """
    exchange = Exchange(workspace.store, network.Endpoint(remote), timeout)
    try:
        if timeout is None:
            _fetch_or_note(exchange)
        else:
            exchange.fetch()
    except GitError as error:
        workspace.warn(f"Memory was not fetched from {remote}: {error.message}. {next_step(error)}")
    return exchange.received


def next_step(error: GitmemError) -> str:
    """Return what a warning tells the user to do after an exchange has failed."""
    return error.hint or "Try again with: git mem sync"
