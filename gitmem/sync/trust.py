"""The opt-in policy under which only records signed by allowed signers have any effect."""

from __future__ import annotations

import os
import re
from datetime import date
from functools import cached_property

from gitmem.cache.result_cache import ResultCache, key_of
from gitmem.errors import InvalidInputError
from gitmem.git.repo import Repo
from gitmem.model import codec, sealing


class Trust:
    """`signers` is the path of an allowed-signers file, as ssh-keygen and git know it."""

    def __init__(self, repo: Repo, signers: str) -> None:
        self._repo = repo
        self._signers = os.path.join(repo.root, os.path.expanduser(signers))

    @cached_property
    def stamp(self) -> str:
        """It changes whenever a verdict could."""
        revoked = self._repo.setting("gpg.ssh.revocationfile")
        listed = self._read(self._signers)
        today = date.today().isoformat() if b"valid-" in listed else ""
        return key_of(listed, revoked and self._read(os.path.join(self._repo.root, os.path.expanduser(revoked))), today)

    @staticmethod
    def _read(path: str) -> bytes:
        if not os.path.isfile(path):
            raise InvalidInputError(
                f"Only signed memory is trusted here, and {path} is missing",
                hint="Name the list with: git mem config signers FILE",
            )
        with open(path, "rb") as file:
            return file.read()

    def accepts(self, raw: bytes, memo: ResultCache | None = None) -> bool:
        """Whether a record is signed by a key that is allowed for its author's address."""
        key = f"signed/{codec.digest(raw)}"
        if memo and (known := memo.get(key, self.stamp)) is not None:
            return bool(known)
        from gitmem.git import signing

        payload, signature, author = sealing.signed_parts(raw)
        address = re.search(r"<([!-;=?-~]+)>$", author)
        verdict = bool(
            signature and address and signing.verify(self._repo, payload, signature, address[1], self._signers)
        )
        if memo:
            memo.put(key, verdict, self.stamp)
        return verdict
