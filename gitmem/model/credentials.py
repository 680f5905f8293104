"""Refusing and masking credentials. Memory skips code review, so nobody else would catch them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gitmem.errors import InvalidInputError
from gitmem.model.credential_shapes import Credential, common_credentials

MASK = "[secret]"

# A refusal shows the start of the value: a fifth of it, and no more than four characters.
_SHOWN_FRACTION = 5
_MAX_SHOWN = 4
# The scan reads only as much of a private key as it needs to be sure. This matches the lines that follow.
_REST_OF_PRIVATE_KEY = r"(?:(?:\s|\\n)*[A-Za-z0-9+/=]{16,})*"


class SecretScanner(NamedTuple):
    """Finds credentials of the common shapes and of a team's own `patterns`, except for values that are `allowed`."""

    patterns: Mapping[str, re.Pattern[str]] = {}  # By what a message calls them.
    allowed: Sequence[re.Pattern[str]] = ()

    def find(self, text: str) -> Credential | None:
        """Return a credential that the text holds, if it holds any."""
        return next(self._credentials(text), None)

    def mask(self, text: str) -> str:
        """Return the text with `[secret]` in place of every credential."""
        values = {credential.value for credential in self._credentials(text)}
        for value in sorted(values, key=len, reverse=True):  # A short value may be part of a longer one.
            pattern = re.escape(value)
            if value.startswith("-----"):
                pattern += _REST_OF_PRIVATE_KEY
            text = re.sub(pattern, MASK, text)
        return text

    def check(self, texts: Iterable[str | None]) -> None:
        """Raise InvalidInputError if any of the texts holds a credential."""
        for text in filter(None, texts):
            credential = self.find(text)
            if credential:
                shown = min(_MAX_SHOWN, len(credential.value) // _SHOWN_FRACTION)
                raise InvalidInputError(
                    f"This holds {credential.kind} ({credential.value[:shown]}****), and was not stored",
                    hint="Say where the secret is kept, not what it is. If it is no secret, allow it in "
                    '.gitmem.toml: [credentials] allow = ["PATTERN"]',
                )

    def _credentials(self, text: str) -> Iterator[Credential]:
        for credential in self._candidates(text):
            is_allowed = any(pattern.fullmatch(credential.value) for pattern in self.allowed)
            if credential.value and not is_allowed:
                yield credential

    def _candidates(self, text: str) -> Iterator[Credential]:
        yield from common_credentials(text)
        for kind, pattern in self.patterns.items():
            for match in pattern.finditer(text):
                yield Credential(kind, match[0])
