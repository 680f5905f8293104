"""Recognising credentials in text. Memory skips code review, so nobody else would catch them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gitmem.errors import InvalidInputError

MASK = "[secret]"

_WORD = "[A-Za-z0-9]"
_SLUG = "[A-Za-z0-9_-]"

# Each kind: text that must be present, which spares compiling the rest, and the pattern of a value.
_TOKENS = {
    "an AWS access key": ("IA", "(?:AKIA|ASIA|ABIA)[A-Z0-9]{16}"),
    "a GitHub token": ("_", f"gh[pousr]_{_WORD}{{20,}}|github_pat_\\w{{40,}}"),
    "a GitLab token": ("gl", f"gl(?:pat|dt|rt|ptt|cbt|oas)-{_SLUG}{{20,}}"),
    "a Slack token": ("-", f"(?:xox[abeprs]|xapp)-[0-9]+-{_SLUG}{{10,}}"),
    "a Slack webhook": ("hooks.slack", f"hooks\\.slack\\.com/(?:services|workflows)/[A-Z0-9/]{{12,}}{_WORD}{{16,}}"),
    "a Discord webhook": ("discord", f"discord(?:app)?\\.com/api/webhooks/[0-9]+/{_SLUG}{{40,}}"),
    "a Stripe key": ("_", f"[sr]k_(?:live|test|prod)_{_WORD}{{16,}}|whsec_{_WORD}{{24,}}"),
    "an Anthropic key": ("sk-ant-", f"sk-ant-{_SLUG}{{24,}}"),
    "an OpenAI key": ("sk-", f"sk-(?:proj|svcacct|admin|or-v1)-{_SLUG}{{24,}}|sk-{_WORD}{{32,}}"),
    "a Google API key": ("AIza", f"AIza{_SLUG}{{35}}"),
    "a Google OAuth credential": ("", f"GOCSPX-{_SLUG}{{24,}}|ya29\\.{_SLUG}{{30,}}"),
    "an Azure key": ("Key=", "(?:Account|SharedAccess)Key=[A-Za-z0-9+/]{40,}"),
    "an npm token": ("npm_", f"npm_{_WORD}{{36}}"),
    "a PyPI token": ("pypi-", f"pypi-Ag{_SLUG}{{40,}}"),
    "a Hugging Face token": ("hf_", f"hf_{_WORD}{{34,}}"),
    "a SendGrid key": ("SG.", f"SG\\.{_SLUG}{{16,32}}\\.{_SLUG}{{32,}}"),
    "a Twilio key": ("SK", "SK[0-9a-f]{32}"),
    "a DigitalOcean token": ("_v1_", "do[opr]_v1_[0-9a-f]{64}"),
    "a Docker token": ("dckr_", f"dckr_[po]at_{_SLUG}{{24,}}"),
    "a Shopify token": ("shp", "shp(?:at|ca|pa|ss)_[0-9a-f]{32}"),
    "a Vault token": ("hv", f"hv[sbr]\\.{_SLUG}{{24,}}"),
    "a Databricks token": ("dapi", "dapi[0-9a-f]{32}"),
    "a Telegram token": (":AA", f"[0-9]{{8,10}}:AA{_SLUG}{{33}}"),
    "an age key": ("AGE-SECRET", "AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    "a JSON web token": ("eyJ", f"(?<![_-])eyJ{_SLUG}{{8,}}+\\.eyJ{_SLUG}{{4,}}+\\.{_SLUG}{{10,}}"),
    "a private key": (
        "PRIVATE KEY",
        r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:\s|\\n|[\w-]{1,20}: \S{1,80}){0,200}[A-Za-z0-9+/=]{16,}",
    ),
}
_URL_PASSWORD = r"://[^\s:/@]{0,200}:([^\s/@]{1,200})@[\w\[]"
_AUTHORIZATION = r"\b(?:Bearer|[Aa]uthorization:? {1,4}(?:Basic|[Tt]oken)) {1,4}([\w+/=.~-]{16,})"
_ASSIGNMENT = (
    r"(?i)(pass(?:word|wd|phrase)|_pass|_pwd|secret|token|(?:api|access|private|secret|auth|signing)[_ -]?key)"
    r"""["']?(?: {0,4}(?:=>|:=|=|:)(?!=) {0,4}| is )(["'`]?)([^\s"'`,;]{6,200})"""
)
_PLACEHOLDER = (
    r"(?i)^[$<{%\[(*]|[<{(\[]|\.\.\.|…|xxxx|\*\*\*|example|changeme|placeholder|redacted|your[_-]"
    r"|^(?:my)?(?:pass(?:word|wd)?|pwd|secret|token|test|postgres|guest|root|admin|user|bar|foo|b|p)$"
)
# A name, a path or an expression rather than a value: settings.DB_PASSWORD, /run/secrets/db, process.env.KEY.
_REFERENCE = r"[A-Za-z_]+(?:(?:\.|->|::)\w+)+|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|(?:[~.]*/[a-z0-9_.-]++)+|\w+://\S*|[0-9.-]+"


class Screen(NamedTuple):
    """A team's own patterns, by name, and patterns of values that it allows."""

    patterns: Mapping[str, re.Pattern[str]] = {}
    allowed: Sequence[re.Pattern[str]] = ()

    def find(self, text: str) -> tuple[str, str] | None:
        """The kind and the value of the first credential."""
        own = ((name, match[0]) for name, pattern in self.patterns.items() for match in pattern.finditer(text))
        for found in (_candidates(text), own):
            for kind, value in found:
                if value and not any(pattern.fullmatch(value) for pattern in self.allowed):
                    return kind, value
        return None

    def mask(self, text: str) -> str:
        for value in sorted({value for _, value in _candidates(text)}, key=len, reverse=True):
            # Of a private key, the scan reads only as much as it needs to be sure.
            rest = r"(?:(?:\s|\\n)*[A-Za-z0-9+/=]{16,})*" if value.startswith("-----") else ""
            text = re.sub(re.escape(value) + rest, MASK, text)
        return text

    def check(self, texts: Iterable[str | None]) -> None:
        for text in filter(None, texts):
            if found := self.find(text):
                kind, value = found
                raise InvalidInputError(
                    f"This holds {kind} ({value[: min(4, len(value) // 5)]}****), and was not stored",
                    hint="Say where the secret is kept, not what it is. If it is no secret, allow it in "
                    ".gitmem.toml: "
                    '[credentials] allow = ["PATTERN"]',
                )


def _candidates(text: str) -> Iterator[tuple[str, str]]:
    long_word = re.search(r"\S{16}", text)
    for kind, (marker, pattern) in _TOKENS.items() if long_word else ():
        if marker in text:
            yield from ((kind, match[0]) for match in re.finditer(f"(?<![A-Za-z0-9])(?:{pattern})", text))
    for password in re.findall(_URL_PASSWORD, text) if "@" in text else ():
        if not re.search(_PLACEHOLDER, password):
            yield "a password in a URL", password
    for value in re.findall(_AUTHORIZATION, text) if long_word else ():
        if _is_secret(value, quoted=False):
            yield "an authorization header", value
    for name, quote, raw in re.findall(_ASSIGNMENT, text):
        value = raw if quote else raw.rstrip(".)")
        is_password = name.lower().lstrip("_").startswith(("pass", "pwd"))
        if _is_secret(value, quoted=quote in ('"', "'") and is_password) and (is_password or len(value) >= 10):
            yield "a password" if is_password else "a secret", value


def _is_secret(value: str, *, quoted: bool) -> bool:
    """Prose follows these names too ("password: required"), so a bare value must look made up."""
    if re.search(_PLACEHOLDER, value) or re.fullmatch(_REFERENCE, value):
        return False
    mixed = re.search("[0-9]", value) and re.search("[A-Za-z]", value)
    jumbled = len(value) >= 16 and len(re.findall("[a-z][A-Z]|[A-Z]{2}[a-z]", value)) >= len(value) // 5
    technical = re.fullmatch(
        r"(?i)(?:base|sha|md|utf|aes|[hre]s|u?int|oauth|argon|pbkdf|[0-9]+)-?[0-9]*[a-z-]{0,10}", value
    )
    return bool(
        quoted
        or jumbled
        or (mixed and not (technical and not value[0].isdigit()) and not re.fullmatch(r"[0-9]+-?[a-z]+", value))
    )
