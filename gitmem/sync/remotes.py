"""Which remotes share memory, as git config records it."""

import os
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

from gitmem.errors import NotFoundError
from gitmem.git import network
from gitmem.git.repo import Repo
from gitmem.model.codec import digest
from gitmem.model.records import RecordId
from gitmem.store.layout import BRANCH, BRANCH_REF, FETCHED_REFS, LOCAL_REF
from gitmem.util.text import shell_word

# Any refspec that `_Refspec.text` can give, as a pattern for `git config`.
_ANY_REFSPEC = r"^\+(refs/memory|refs/heads/gitmem)/\*:refs/memory-remotes/(.+)/\*$"
# `REMOTE REF` for the remote whose memory is kept out of this repository, and so has no refspec here.
_SEPARATE_KEY = "gitmem.separate"
# The pre-push hook fires once for each push URL under one remote name, so consent is given to URLs.
_URLS_KEY = "gitmem.url"
# Set for a remote that has our refspec and is never published to. Git moves it when the remote is renamed.
_READ_ONLY_KEY = "remote.{}.gitmem-read-only"
_UPSTREAM = "upstream"  # What the clone of a fork usually calls the original.


class _Refspec(NamedTuple):
    """How a remote's memory is fetched."""

    remote_ref: str  # The ref that holds memory on the remote.
    namespace: str  # At first the remote's name, but `git remote rename` does not update it.

    @property
    def text(self) -> str:
        """The refspec as config has it, such as `+refs/memory/*:refs/memory-remotes/origin/*`.

        It is a glob, because an exact refspec makes `git pull` fail while the remote lacks the ref. It leads neither
        into refs/memory/, which would overwrite unpushed records, nor into refs/remotes/, which would show as a branch.
        """
        return f"+{self.remote_ref.removesuffix('/notes')}/*:{FETCHED_REFS}{self.namespace}/*"


def _parse_refspec(text: str) -> _Refspec | None:
    """Return the parts of a refspec, or None if it is not one of ours."""
    folder, _, namespace = text.removeprefix("+").removesuffix("/*").partition(f"/*:{FETCHED_REFS}")
    refspec = _Refspec(f"{folder}/notes", namespace)
    if namespace and refspec.remote_ref in (LOCAL_REF, BRANCH_REF) and refspec.text == text:
        return refspec
    return None


def _refspec_of(repo: Repo, remote: str) -> _Refspec | None:
    """Return a remote's memory refspec, or None if it shares no memory."""
    separate = repo.setting(_SEPARATE_KEY)
    if separate:
        name, _, ref = separate.partition(" ")
        return _parse_refspec(_Refspec(ref, name).text) if name == remote else None
    for text in repo.config.get(f"remote.{remote}.fetch", []):
        refspec = _parse_refspec(text)
        if refspec:
            return refspec
    return None


def _namespace(repo: Repo, remote: str) -> str:
    """Return the folder below refs/memory-remotes/ that a remote's memory is fetched into, or would be."""
    refspec = _refspec_of(repo, remote)
    return refspec.namespace if refspec else _free_namespace(repo, remote)


def _free_namespace(repo: Repo, remote: str) -> str:
    """Return the remote's own name, or `NAME-2` and so on if another remote kept that when it was renamed."""
    refspecs = (_refspec_of(repo, other) for other in repo.remotes)
    taken = {refspec.namespace for refspec in refspecs if refspec}
    if remote not in taken:
        return remote
    taken.update(repo.remotes)
    numbered = (f"{remote}-{number}" for number in count(2))
    return next(name for name in numbered if name not in taken)


def remote_ref(repo: Repo, remote: str) -> str:
    """Return the ref that holds memory on the remote."""
    refspec = _refspec_of(repo, remote)
    return refspec.remote_ref if refspec else guess_remote_ref(repo, remote)


def guess_remote_ref(repo: Repo, remote: str) -> str:
    """Return the ref that a remote with no refspec seems to use: the memory branch if that was ever fetched."""
    return BRANCH_REF if repo.tip(f"refs/remotes/{remote}/{BRANCH}") else LOCAL_REF


def left_behind(repo: Repo) -> list[str]:
    """Return the remotes on which a teammate has run `init --branch`, while this clone still reads the old ref."""
    with_the_branch = (name for name in reading(repo) if guess_remote_ref(repo, name) == BRANCH_REF)
    return [name for name in with_the_branch if remote_ref(repo, name) != BRANCH_REF]


def describe_move(remote: str) -> str:
    """Return what to tell the user of a remote that has left this clone behind."""
    return f"Memory on {remote} now travels on the branch {BRANCH}, which this clone does not read"


def tracking_ref(repo: Repo, remote: str) -> str:
    """Return the ref in this clone that a remote's memory is fetched into."""
    return f"{FETCHED_REFS}{_namespace(repo, remote)}/notes"


def sharing(repo: Repo) -> list[str]:
    """Return the remotes for which `init` was run, and to which memory is published."""
    return [remote for remote in repo.remotes if _refspec_of(repo, remote) and not _is_followed(repo, remote)]


def read_only(repo: Repo) -> list[str]:
    """Return the remotes whose memory is read, and to which none is sent. That is the `upstream` of a fork."""
    remotes = repo.remotes

    def is_new_upstream(remote: str) -> bool:
        is_upstream = remote == _UPSTREAM or (remote == "origin" and _fork_pushed_to(repo) is not None)
        return is_upstream and len(remotes) > 1 and not _refspec_of(repo, remote)

    return [remote for remote in remotes if _is_followed(repo, remote) or is_new_upstream(remote)]


def _fork_pushed_to(repo: Repo) -> str | None:
    """Return the remote to which `git push` goes, in a clone that only pulls from origin."""
    remote = repo.setting("remote.pushdefault")
    return remote if remote in repo.remotes and remote not in ("origin", _UPSTREAM) else None


def reading(repo: Repo) -> list[str]:
    """Return all the remotes from which memory is fetched. Before `init` there are none."""
    shared = sharing(repo)
    return shared + read_only(repo) if shared else []


def has_refspec(repo: Repo, remote: str) -> bool:
    """Return whether a plain `git fetch` of a remote brings its memory."""
    return _refspec_of(repo, remote) is not None


def _is_followed(repo: Repo, remote: str) -> bool:
    return repo.enabled(_READ_ONLY_KEY.format(remote))


def is_opted_in(repo: Repo, url: str) -> bool:
    """Return whether the user has allowed memory to be pushed to a URL."""
    return network.without_credentials(url) in repo.config.get(_URLS_KEY, ())


def opted_in_urls(repo: Repo, remote: str) -> list[str]:
    """Return those of a remote's push URLs that memory may be pushed to."""
    return [url for url in network.push_urls(repo, remote) if is_opted_in(repo, url)]


def choose(repo: Repo, name: str | None) -> str | None:
    """Return the remote that is meant: the one named, one already sharing, origin, the branch's, or the only one.

    A fork's upstream is meant only if it is named.
    """
    remotes = repo.remotes
    if name is not None and name not in remotes:
        raise NotFoundError(f"There is no remote named {name!r}", hint="List the remotes with: git remote -v")
    if name is not None:
        return name
    remotes = [remote for remote in remotes if remote not in read_only(repo)]
    for candidate in (*sharing(repo), "origin", _fork_pushed_to(repo), repo.setting(f"branch.{repo.branch}.remote")):
        if candidate in remotes:
            return candidate
    if len(remotes) > 1:
        raise NotFoundError(f"Which remote should carry memory: {', '.join(remotes)}?", hint="Name it with: --remote")
    return remotes[0] if remotes else None


def init_command(remote: str) -> str:
    """Return the hint that tells how to share memory with a remote."""
    return f"Share memory there with: git mem init --remote {shell_word(remote)}"


def opt_in(repo: Repo, remote: str, ref: str, *, separate: bool = False) -> bool:
    """Share memory through a ref on a remote, and allow pushes to its first URL. Return whether anything changed."""
    config_before = dict(repo.config)
    if _is_followed(repo, remote):
        repo.configure("--unset-all", _READ_ONLY_KEY.format(remote))
    if separate and repo.setting(_SEPARATE_KEY) != f"{remote} {ref}":
        opt_out(repo)
        repo.configure(_SEPARATE_KEY, f"{remote} {ref}")
    else:
        _set_refspec(repo, remote, ref)
    if not opted_in_urls(repo, remote):
        first_url = network.push_urls(repo, remote)[0]
        repo.configure("--add", _URLS_KEY, network.without_credentials(first_url))
    return repo.config != config_before


def follow(repo: Repo, remote: str, ref: str) -> bool:
    """Have `git fetch` bring a remote's memory, and allow no pushes to it. Return whether anything changed."""
    config_before = dict(repo.config)
    if not _is_followed(repo, remote):  # First, since the refspec alone would count as sharing.
        repo.configure(_READ_ONLY_KEY.format(remote), "true")
    _set_refspec(repo, remote, ref)
    return repo.config != config_before


def _set_refspec(repo: Repo, remote: str, ref: str) -> None:
    current = _refspec_of(repo, remote)
    if current is None or current.remote_ref != ref:
        refspec = _Refspec(ref, _namespace(repo, remote))
        repo.configure("--replace-all", f"remote.{remote}.fetch", refspec.text, _ANY_REFSPEC)


def opt_out(repo: Repo) -> list[str]:
    """Undo `opt_in` and `follow` for every remote, and return their names."""
    remotes = [remote for remote in repo.remotes if _refspec_of(repo, remote)]
    for remote in remotes:
        repo.configure("--unset-all", f"remote.{remote}.fetch", _ANY_REFSPEC)
        if _is_followed(repo, remote):
            repo.configure("--unset-all", _READ_ONLY_KEY.format(remote))
    for key in (_URLS_KEY, _SEPARATE_KEY):
        if key in repo.config:
            repo.configure("--unset-all", key)
    return remotes


class Ledger:
    """The records that a remote has ever had, so that they can be restored if its ref is deleted or rewound.

    It is a file with the start of one id on each line.
    """

    _ID_DIGITS = 16
    _NAME_BYTES = 8

    def __init__(self, repo: Repo, tracking_ref: str) -> None:
        self._path = os.path.join(repo.state_dir, "shared", digest(os.fsencode(tracking_ref), self._NAME_BYTES))

    def add(self, records: Iterable[RecordId]) -> None:
        """Note that the remote has these records."""
        # The newline in front ends whatever a killed writer left unfinished.
        lines = "".join(f"\n{record[: self._ID_DIGITS]}" for record in records)
        if lines:
            os.makedirs(os.path.dirname(self._path), exist_ok=True)
            with open(self._path, "a", encoding="ascii") as file:
                file.write(lines)

    def among(self, records: Iterable[RecordId]) -> set[RecordId]:
        """Return those of the records that the remote has had."""
        try:
            with open(self._path, encoding="ascii", errors="replace") as file:
                known = set(file.read().split())
        except FileNotFoundError:
            return set()
        return {record for record in records if record[: self._ID_DIGITS] in known}


def borrowed(repo: Repo) -> Ledger:
    """Return the records that came from a remote that is only read. That stays known when the remote is gone."""
    return Ledger(repo, "borrowed")
