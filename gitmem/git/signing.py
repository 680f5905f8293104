"""Signatures: of records, made and checked by ssh-keygen as git's own are, and of commits, made by git."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from gitmem.errors import GitError
from gitmem.git.process import error_line
from gitmem.git.repo import DURABLE, Repo
from gitmem.util import process

_NAMESPACE = "gitmem"  # So that no signature of a commit can pass for a record's, or the other way round.
_BATCH = 500
_SET_UP = "Set one with: git config gpg.format ssh && git config user.signingKey ~/.ssh/id_ed25519.pub"


def signed_commit(repo: Repo, tree: str, parent: str | None, message: str, timeout: float | None) -> str:
    """Have git write a commit and sign it as it would the user's own, in whichever format. Return its id."""
    command = (*DURABLE, "commit-tree", "-S", *(("-p", parent) if parent else ()), tree)
    try:
        done = repo.git.attempt(*command, stdin=os.fsencode(f"{message}\n"), timeout=timeout)
    except GitError as error:
        reason = error.message
    else:
        if not done.code:
            return done.out.decode().strip()
        reason = error_line(done)
    hint = "When `git commit -S` works, run: git mem sync"
    if timeout is not None:
        hint = "A hook cannot ask for a passphrase. Unlock your key in ssh-agent or gpg-agent, or run: git mem sync"
    raise GitError(f"commit.gpgSign is set, and signing failed: {reason}", hint=hint)


def _keygen(repo: Repo, *args: str, stdin: bytes = b"") -> process.Output:
    program = os.path.expanduser(repo.setting("gpg.ssh.program") or "ssh-keygen")
    try:
        return process.run([program, "-Y", *args], stdin=stdin, cwd=repo.root)
    except OSError as error:
        raise GitError(f"Cannot run {program}: {error.strerror}", hint="Install OpenSSH 8.2 or newer") from error


def sign(repo: Repo, payloads: Sequence[bytes]) -> list[str]:
    """Return a signature for each payload, made with the user's git signing key."""
    key = repo.setting("user.signingkey")
    if not key or repo.setting("gpg.format") != "ssh":
        raise GitError("Records are signed here, and git has no SSH signing key for you", hint=_SET_UP)
    with tempfile.TemporaryDirectory(prefix="gitmem-") as name:
        folder = Path(name)
        key_options = _key_options(key, folder)
        files = [folder / str(number) for number in range(len(payloads))]
        for file, payload in zip(files, payloads, strict=True):
            file.write_bytes(payload)
        # Some signing programs that stand in for ssh-keygen take only one file.
        step = 1 if repo.setting("gpg.ssh.program") else _BATCH
        for start in range(0, len(files), step):
            done = _keygen(repo, "sign", "-n", _NAMESPACE, *key_options, *map(str, files[start : start + step]))
            if done.code:
                last_line = done.err.decode(errors="replace").strip().split("\n")[-1]
                raise GitError(f"Cannot sign with your key: {last_line}", hint="Check: git config user.signingKey")
        return [file.with_suffix(".sig").read_text(encoding="utf-8") for file in files]


def _key_options(key: str, scratch: Path) -> list[str]:
    """Return the options that name a signing key. It is a path, or a public key whose private half an agent holds."""
    if not key.startswith(("key::", "ssh-")):
        return ["-f", os.path.expanduser(key)]
    (scratch / "key").write_text(key.removeprefix("key::"), encoding="utf-8")
    return ["-U", "-f", str(scratch / "key")]


def verify(repo: Repo, payload: bytes, signature: str, principal: str, signers: str) -> bool:
    """Return whether the file of allowed signers lists, for this email address, the key that made the signature."""
    with tempfile.TemporaryDirectory(prefix="gitmem-") as folder:
        file = Path(folder, "signature")
        file.write_bytes(signature.encode(errors="replace"))
        options = ["-n", _NAMESPACE, "-f", signers, f"-I{principal}", "-s", str(file)]
        revoked = repo.setting("gpg.ssh.revocationfile")
        if revoked:
            options += ["-r", os.path.expanduser(revoked)]
        return _keygen(repo, "verify", *options, stdin=payload).code == 0
