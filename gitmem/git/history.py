"""Questions about commits, asked in batches."""

import codecs
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from gitmem.git.objects import Objects
from gitmem.git.process import as_lines, literal, split_fields
from gitmem.git.repo import Repo

# Fixed, so that nobody's config changes what a patch looks like.
_PATCH_OPTIONS = (
    "-p",
    "-U0",
    "--inter-hunk-context=0",
    "--full-index",
    "--no-renames",
    "--no-prefix",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--diff-algorithm=myers",
    "--submodule=short",
)
_WORDS_OF_UNDOING = (
    "(revert[a-z]*|undo(es|ne|ing)?|undid|back(s|ed|ing)?[ -]?out|(roll|go|switch|went)[a-z]*[ -]?back)([^a-z]|$)"
)
_PATHS_AT_ONCE = 300  # A command line has a limited length.


class Patch(NamedTuple):
    """What one diff did to one file."""

    path: str
    old: str | None  # The blob before. None if the file was created.
    new: str | None  # The blob after. None if the file was deleted.
    lines: list[bytes]  # Each begins with + or -.


class ListedCommit(NamedTuple):
    id: str
    parents: list[str]
    tree: str
    committed: int  # In seconds since 1970.
    authored: int
    speaks_of_undoing: bool  # Its message has one of `_WORDS_OF_UNDOING`.


class Authorship(NamedTuple):
    email: str
    committed: int
    parents: list[str]


# Ancestry


def existing(repo: Repo, commits: Iterable[str]) -> set[str]:
    """Return those of the commits that this clone has."""
    asked = as_lines(commits)
    if not asked:
        return set()
    if repo.promisors:  # In a partial clone, `cat-file` would go to the network for a missing object.
        command = ("rev-list", "--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin")
        return set(repo.git.run(*command, stdin=asked).decode().split())
    rows = os.fsdecode(repo.git.run("cat-file", "--batch-check=%(objecttype) %(objectname)", stdin=asked)).split("\n")
    return {row.removeprefix("commit ") for row in rows if row.startswith("commit ")}


def reachable(repo: Repo, commits: Iterable[str], tips: Iterable[str]) -> set[str]:
    """Return those of the commits that are, or are ancestors of, any of the tips."""
    known = existing(repo, commits)
    if not known:
        return known
    walk = as_lines([*known, *(f"^{tip}" for tip in tips)])
    unreachable = repo.git.run("rev-list", "--stdin", stdin=walk).decode().split()
    return known.difference(unreachable)


def is_reachable(repo: Repo, commit: str, tips: Iterable[str]) -> bool:
    """Return whether a commit is, or is an ancestor of, any of the tips."""
    return bool(reachable(repo, [commit], tips))


def merge_base(repo: Repo, commit: str, others: Sequence[str]) -> str | None:
    """Return the best common ancestor of a commit and any of the others, or None if there is none."""
    if commit in others:
        return commit
    return repo.git.maybe("merge-base", commit, *others) if others else None


def list_commits(repo: Repo, tips: Collection[str], known: Collection[str]) -> list[ListedCommit]:
    """Return the history of the tips without that of the known commits, parents first. Missing ones are passed over."""
    walk = ("rev-list", "--ignore-missing", "--missing=allow-any", "--stdin")
    ends = as_lines([*tips, *(f"^{commit}" for commit in known)])
    form = ("--topo-order", "--reverse", "--no-commit-header", "--format=%H,%P,%T,%ct,%at")
    rows = repo.git.run(*walk, *form, stdin=ends).decode().splitlines()
    if not rows:
        return []
    undoing = set(repo.git.run(*walk, "-i", "-E", f"--grep={_WORDS_OF_UNDOING}", stdin=ends).decode().split())
    commits = []
    for row in rows:
        commit, parents, tree, committed, authored = row.split(",")
        times = (int(time[:18] or 0) for time in (committed, authored))  # A damaged date may be empty, or huge.
        commits.append(ListedCommit(commit, parents.split(), tree, next(times), next(times), commit in undoing))
    return commits


def first_parent(repo: Repo, tip: str, steps: int) -> str | None:
    """Return the commit that lies so many first parents behind a tip, or None if its history is shorter."""
    return repo.git.maybe("rev-parse", "-q", "--verify", f"{tip}~{steps}")


def commit_time(repo: Repo, *commits: str) -> int:
    """Return the latest committer time among the commits."""
    listed = repo.git.text("rev-list", "--no-walk", "--timestamp", *commits)
    return max(int(row.split()[0]) for row in listed.split("\n"))


def authorship(repo: Repo, commit: str) -> Authorship:
    """Return who wrote a commit, when it was committed, and on what."""
    listed = repo.git.text("rev-list", "--no-walk", "--no-commit-header", "--format=%ct%n%P%n%ae", commit, "--")
    time, parents, email = f"{listed}\n\n".split("\n")[:3]
    return Authorship(email, int(time or 0), parents.split())


def recent(repo: Repo, tip: str, *, since: str | None = None, path: str | None = None, limit: int) -> list[str]:
    """Return the latest commits that are not merges, newest first. With a path, only those that touch it."""
    stop = [f"^{since}"] if since else []
    paths = [literal(path)] if path else []
    return repo.git.text("rev-list", "--no-merges", f"-{limit}", tip, *stop, "--", *paths).split()


def with_parents(repo: Repo, tip: str, path: str, *, limit: int) -> list[tuple[str, str]]:
    """Return the latest commits that touch a path and have exactly one parent, each with it, newest first."""
    options = ("--no-merges", "--date-order", "--format=%H %P", f"-{limit}")
    rows = repo.git.text("rev-list", *options, tip, "--", literal(path)).split("\n")
    pairs = (row.split() for row in rows if not row.startswith("commit "))
    return [(pair[0], pair[1]) for pair in pairs if len(pair) == 2]


def newest_first(repo: Repo, commits: Sequence[str]) -> list[str]:
    """Return commits by their committer time. Those of the same second keep their order."""
    return repo.git.text("rev-list", "--no-walk", *commits, "--").split() if commits else []


def messages(repo: Repo, *, limit: int) -> list[str]:
    """Return the messages of the latest commits that are not merges."""
    return repo.git.fields("log", "-z", "--no-merges", "--no-show-signature", "--format=%B", f"-{limit}", "HEAD", "--")


def message(objects: Objects, commit: str) -> str:
    """Return a commit's message, or nothing if this clone lacks the commit."""
    _, _, after_headers = (objects.read(commit) or b"").partition(b"\n\n")
    return after_headers.decode(errors="replace").strip()


def speaks_of_undoing(text: str) -> bool:
    return re.search(_WORDS_OF_UNDOING, text, re.IGNORECASE) is not None


def announces_undoing(text: str) -> bool:
    """Return whether a line of a message opens with such a word, as `Add an undo button` does not."""
    opening = r"^[ *-]*(\S+: |\[[^]\n]*\] )?(this )?"
    return re.search(opening + _WORDS_OF_UNDOING, text, re.IGNORECASE | re.MULTILINE) is not None


def announces_redoing(text: str) -> bool:
    """Return whether a message opens as that of the revert of a revert does, such as `Reapply "Retry five times"`."""
    words = r're-?(appl(y|ies|ied|ying)|land(s|ed|ing)?|do(es|ne|ing)?)|revert "revert'
    return re.match(rf"(\S+: )?({words})\b", text, re.IGNORECASE) is not None


# Which files changed


def changed_paths(repo: Repo, old: str, new: str | None = None) -> list[str]:
    """Return the files that differ between two commits, or between one and the tracked files of the work tree."""
    options = ("-z", "--name-only", "--no-renames")
    if new:
        return repo.git.fields("diff-tree", "-r", *options, old, new, "--")
    # Unlike `git diff`, this never writes the index. The price is that a merely touched file is listed too.
    return repo.git.fields("diff-index", *options, old, "--")


def log_fields(repo: Repo, tip: str, options: Sequence[str], *, limit: int, timeout: float) -> list[str]:
    """Return the fields that `diff-tree -z` prints with these options, over the latest commits."""
    commits = repo.git.run("rev-list", "--no-merges", f"-{limit}", tip, "--")
    command = ("diff-tree", "--stdin", "-r", "-z", "--no-commit-id", "--no-renames", *options)
    return split_fields(repo.git.run(*command, stdin=commits, timeout=timeout))


def blobs_written(repo: Repo, commits: Sequence[str], *, merges: bool = False) -> dict[str, dict[str, str]]:
    """Return, for each commit that changes anything, the blob that it wrote at each path."""
    written: dict[str, dict[str, str]] = {}
    for change in changes_of(repo, commits, merges=merges):
        written.setdefault(change.commit, {})[change.path] = change.new_oid
    return written


def changes_of(repo: Repo, commits: Sequence[str], *, merges: bool = False) -> Iterator["RawChange"]:
    """Yield what each commit changed. Two commits in one string are compared with each other.

    A merge changed nothing, or with `merges`, all that differs from any of its parents.
    """
    if commits:
        command = ("diff-tree", "--stdin", "--root", "-r", "-z", "--no-renames", *(["-m"] if merges else []))
        yield from raw_changes(repo.git.run(*command, stdin=as_lines(commits)))


class RawChange(NamedTuple):
    """One line of git's raw diff format. The id of a side on which the file is absent is all zeros."""

    commit: str
    path: str
    old_mode: str
    new_mode: str
    old_oid: str
    new_oid: str


def raw_changes(output: bytes) -> Iterator[RawChange]:
    """Yield the changes in the output of `diff-tree --stdin -z --no-renames`, where each commit precedes its own."""
    fields = iter(split_fields(output))
    commit = ""
    for field in fields:
        if field.startswith(":"):
            old_mode, new_mode, old_oid, new_oid, _status = field[1:].split(" ")
            yield RawChange(commit, next(fields, ""), old_mode, new_mode, old_oid, new_oid)
        else:
            commit = field


def unless_zeros(oid: str) -> str | None:
    """Return an id, or None for the id of all zeros by which git says that there is no object."""
    return oid if oid.strip("0") else None


# Patches


def diff(repo: Repo, old: str | None, new: str, paths: Collection[str] = ()) -> list[Patch]:
    """Return the patches between two commits, or without `old`, those of `new` itself."""
    ends = (old, new) if old else ("--root", "--no-commit-id", new)
    return _parse_patches(repo.git.run("diff-tree", "-r", *_PATCH_OPTIONS, *ends, "--", *map(literal, paths)))


def uncommitted(repo: Repo, commit: str, paths: Collection[str]) -> list[Patch]:
    """Return the patches from a commit to the tracked files of the work tree."""
    return _parse_patches(repo.git.run("diff-index", *_PATCH_OPTIONS, commit, "--", *map(literal, paths)))


def patches_by_commit(
    repo: Repo, commits: Sequence[str], paths: Sequence[str], *, reverse: bool
) -> Iterable[tuple[str, list[Patch]]]:
    """Return what each commit did to any of the paths, or with `reverse` what it undid. Merges did nothing."""
    command = ("diff-tree", "--stdin", "--root", "-r", *_PATCH_OPTIONS, *(["-R"] if reverse else []), "--")
    found: dict[str, list[Patch]] = {}
    for start in range(0, len(paths), _PATHS_AT_ONCE):
        output = repo.git.run(*command, *map(literal, paths[start : start + _PATHS_AT_ONCE]), stdin=as_lines(commits))
        parts = re.split(rb"\n([0-9a-f]{40,64})(?=\n)", b"\n" + output)  # Each commit's id comes before its patches.
        for commit, patches in zip(parts[1::2], parts[2::2], strict=True):
            found.setdefault(commit.decode(), []).extend(_parse_patches(patches))
    return found.items()


def _parse_patches(output: bytes) -> list[Patch]:
    patches = []
    for section in (b"\n" + output).split(b"\ndiff --git ")[1:]:
        header, _, hunks = section.partition(b"\n@@")
        names, *header_lines = header.split(b"\n")
        name = names[: len(names) // 2]  # Without renames or prefixes, the line is one name twice.
        if name.startswith(b'"'):
            name = codecs.escape_decode(name[1:-1])[0]
        for header_line in header_lines:
            if header_line.startswith(b"index "):  # "index OLD..NEW MODE". A change of mode alone has none.
                old, new = header_line.split()[1].decode().split("..")
                lines = [line for line in hunks.split(b"\n")[1:] if line.startswith((b"+", b"-"))]
                patches.append(Patch(os.fsdecode(name), unless_zeros(old), unless_zeros(new), lines))
    return patches
