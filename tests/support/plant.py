"""Reading and writing the memory ref with git alone, as another version or a damaged clone would."""

import subprocess

import msgpack
from blake3 import blake3

REF = "refs/memory/notes"


def _git(repo, *args, stdin=b""):
    return subprocess.run(["git", *args], cwd=repo.path, input=stdin, capture_output=True, check=True).stdout


def record_path(raw):
    name = blake3(raw).hexdigest()
    return "/".join(["objects", *name[:3], name[3:]])


def raw_records(repo, ref=REF):
    paths = repo.git("ls-tree", "-r", "--name-only", ref, "objects").out.split()
    return {path: _git(repo, "cat-file", "blob", f"{ref}:{path}") for path in paths}


def plant(repo, files, ref=REF):
    """Commit files on top of the memory ref."""
    script = f"commit {ref}\ncommitter A <a@example.com> 0 +0000\ndata 0\nfrom {ref}^0\n".encode()
    for path, content in files.items():
        script += b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(content), content)
    _git(repo, "fast-import", "--quiet", stdin=script)


def altered(repo, **changes):
    """A copy of the one stored record, changed, with a valid memory id."""
    (raw,) = raw_records(repo).values()
    fields = {**msgpack.unpackb(raw), **changes}
    del fields["memory"]
    memory = blake3(msgpack.packb(dict(sorted(fields.items())))).hexdigest()
    return msgpack.packb(dict(sorted({**fields, "memory": memory}.items())))


def move_back_for_good(repo, commit):
    """Move the memory ref back, and leave nothing from which it could be restored."""
    for ref in (REF, "refs/notes/memory"):
        repo.git("update-ref", ref, commit)
    (repo.path / ".git/gitmem/backup.sqlite").unlink()
