"""Where the text of a memory can still be found, without asking gitmem."""

import re
import subprocess

_WORD = re.compile(rb"zq\d{6}qz")


def word(number):
    """A word to put in a memory, which nothing else in a repository holds."""
    return f"zq{number:06}qz"


def _words(data):
    return {found.decode() for found in set(_WORD.findall(data))}


def _shell(repo, script):
    return subprocess.run(["sh", "-c", script], cwd=repo.path, capture_output=True, check=True).stdout


def in_history(repo):
    """The words in any record, note or message that a ref or a reflog reaches."""
    listing = "git rev-list --objects --no-object-names --filter=object:type=blob --all --reflog"
    return _words(_shell(repo, f"{listing} | git cat-file --batch --buffer && git log --all --reflog --format=%B"))


def in_state(clone):
    """The words in the caches and in every object of the private store, reachable or not."""
    state = clone.path / ".git/gitmem"
    data = [path.read_bytes() for path in state.rglob("*") if path.is_file()]
    if (state / "private.git").is_dir():
        data.append(_shell(clone, "git --git-dir=.git/gitmem/private.git cat-file --batch-all-objects --batch"))
    return _words(b"\n".join(data))
