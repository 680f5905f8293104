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

# The address at the end of `Name <address>`: printable ASCII without spaces or angle brackets.
_ADDRESS = r"<([!-;=?-~]+)>$"


class Trust:
    """Judges signatures. `signers` is the path of an allowed-signers file, as ssh-keygen and git know it."""

    def __init__(self, repo: Repo, signers: str) -> None:
        self._repo = repo
        self._signers = self._locate(signers)

    @cached_property
    def stamp(self) -> str:
        """A hash that changes whenever a verdict could."""
        signers = _read_required(self._signers)
        revocation_file = self._repo.setting("gpg.ssh.revocationfile")
        revoked = _read_required(self._locate(revocation_file)) if revocation_file else None
        has_dates = b"valid-" in signers  # A key may be `valid-after` or `valid-before` a date.
        today = date.today().isoformat() if has_dates else ""
        return key_of(signers, revoked, today)

    def accepts(self, raw: bytes, cache: ResultCache | None = None) -> bool:
        """Return whether a record is signed by a key that is allowed for its author's address."""
        if cache is None:
            return self._verify(raw)
        key = f"signed/{codec.digest(raw)}"
        verdict = cache.get(key, self.stamp)
        if verdict is None:
            verdict = self._verify(raw)
            cache.put(key, verdict, self.stamp)
        return bool(verdict)

    def _verify(self, raw: bytes) -> bool:
        from gitmem.git import signing

        payload, signature, author = sealing.signed_parts(raw)
        address = re.search(_ADDRESS, author)
        if not signature or not address:
            return False
        return signing.verify(self._repo, payload, signature, address[1], self._signers)

    def _locate(self, path: str) -> str:
        return os.path.join(self._repo.root, os.path.expanduser(path))


def _read_required(path: str) -> bytes:
    if not os.path.isfile(path):
        raise InvalidInputError(
            f"Only signed memory is trusted here, and {path} is missing",
            hint="Name the list with: git mem config signers FILE",
        )
    with open(path, "rb") as file:
        return file.read()
