"""Recognising credentials in text. Memory skips code review, so nobody else would catch them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gitmem.errors import InvalidInputError

MASK = "[secret]"

_WORD = "[A-Za-z0-9]"
_SLUG = "[A-Za-z0-9_-]"

# Compiling a pattern costs far more than a scan, so none is used unless the text has a literal that it needs.
# Each kind: such literals, of which every value holds one, and the pattern of a value.
_TOKENS = {
    "an AWS access key": ("AKIA ASIA ABIA", "(?:AKIA|ASIA|ABIA)[A-Z0-9]{16}"),
    "a GitHub token": ("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", f"gh[pousr]_{_WORD}{{20,}}|github_pat_\\w{{40,}}"),
    "a GitLab token": ("glpat- gldt- glrt- glptt- glcbt- gloas-", f"gl(?:pat|dt|rt|ptt|cbt|oas)-{_SLUG}{{20,}}"),
    "a Slack token": ("xox xapp-", f"(?:xox[abeprs]|xapp)-[0-9]+-{_SLUG}{{10,}}"),
    "a Slack webhook": ("hooks.slack", f"hooks\\.slack\\.com/(?:services|workflows)/[A-Z0-9/]{{12,}}{_WORD}{{16,}}"),
    "a Discord webhook": ("discord", f"discord(?:app)?\\.com/api/webhooks/[0-9]+/{_SLUG}{{40,}}"),
    "a Stripe key": ("k_live_ k_test_ k_prod_ whsec_", f"[sr]k_(?:live|test|prod)_{_WORD}{{16,}}|whsec_{_WORD}{{24,}}"),
    "an Anthropic key": ("sk-ant-", f"sk-ant-{_SLUG}{{24,}}"),
    "an OpenAI key": ("sk-", f"sk-(?:proj|svcacct|admin|or-v1)-{_SLUG}{{24,}}|sk-{_WORD}{{32,}}"),
    "a Groq or xAI key": ("gsk_ xai-", f"(?:gsk_|xai-){_WORD}{{40,}}"),
    "a Google API key": ("AIza", f"AIza{_SLUG}{{35}}"),
    "a Google OAuth credential": ("GOCSPX- ya29.", f"GOCSPX-{_SLUG}{{24,}}|ya29\\.{_SLUG}{{30,}}"),
    "an Azure key": ("Key=", "(?:Account|SharedAccess)Key=[A-Za-z0-9+/]{40,}"),
    "an npm token": ("npm_", f"npm_{_WORD}{{36}}"),
    "a PyPI token": ("pypi-", f"pypi-Ag{_SLUG}{{40,}}"),
    "a Hugging Face token": ("hf_", f"hf_{_WORD}{{34,}}"),
    "a SendGrid key": ("SG.", f"SG\\.{_SLUG}{{16,32}}\\.{_SLUG}{{32,}}"),
    "a Twilio key": ("SK", "SK[0-9a-f]{32}"),
    "a DigitalOcean token": ("_v1_", "do[opr]_v1_[0-9a-f]{64}"),
    "a Docker token": ("dckr_", f"dckr_[po]at_{_SLUG}{{24,}}"),
    "a Shopify token": ("shp", "shp(?:at|ca|pa|ss)_[0-9a-f]{32}"),
    "a Vault token": ("hvs. hvb. hvr.", f"hv[sbr]\\.{_SLUG}{{24,}}"),
    "a Databricks token": ("dapi", "dapi[0-9a-f]{32}"),
    "a Telegram token": (":AA", f"[0-9]{{8,10}}:AA{_SLUG}{{33}}"),
    "an age key": ("AGE-SECRET", "AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    "a JSON web token": ("eyJ", f"(?<![_-])eyJ{_SLUG}{{8,}}+\\.eyJ{_SLUG}{{4,}}+\\.{_SLUG}{{10,}}"),
    "a private key": (
        "-----BEGIN",
        r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:\s|\\n|[\w-]{1,20}: \S{1,80}){0,200}[A-Za-z0-9+/=]{16,}",
    ),
}
_MARKERS = [(marker, kind) for kind, (markers, _) in _TOKENS.items() for marker in markers.split()]
_URL_PASSWORD = r"://[^\s:/@]{0,200}:([^\s/@]{1,200})@[\w\[]"
_URL_TOKEN = r"://([A-Za-z0-9]{20,200})@\w"
_AUTHORIZATION = r"(?i)\b(?:bearer|authorization:? {1,4}(?:basic|token)) {1,4}([\w+/=.~-]{16,})"
_COMMAND_PASSWORD = (
    r"\b(?:curl|wget)\b[^\n]{0,200}? (?:-u|--user) ?[^\s:]{1,100}:(\S{4,200})"
    r"|\bmysql\w{0,8}\b[^\n]{0,200}? -p(\S{4,200})"
)
_PASSWORD_NAME = r"pass(?:word|wd|phrase)|(?<![a-z])pwd|(?:db|admin|root|user|smtp|mail|redis)_pass"
_KEY_NAME = (
    r"secret(?:_key_base)?|token|(?<=[?&])sig"
    r"|(?:api|access|private|secret|auth|signing|encryption|master)[_ -]?key"
)
# Every name holds one of these once its case is folded. None has an i, which patterns and `casefold` fold differently.
_NAME_MARKERS = ("passw", "passph", "_pass", "pwd", "secret", "token", "key", "?s", "&s")
# A name, whatever closes it, an optional type, and the operator; or the name as an option, a tag or a subject.
_ASSIGNMENT = (
    rf"(?i)(--)?(?:({_PASSWORD_NAME})|{_KEY_NAME})(?(1)[ =]|"
    r"""["'`\]*]{0,3}(?:(?:: ?str(?:ing)?)? {0,40}(?:=>|:=|=(?!=)|:(?!:))\*{0,2} {0,40}|(?: for \w{1,20})? is |>))"""
    r"""(?:\[?(["'])([^\s"']{6,200})["']|`?([^\s"'`,;]{6,200}))"""
)
_PLACEHOLDER = (
    r"(?i:\.\.\.|…|xxxx|\*\*\*|example|changeme|placeholder|redacted|your[_-]|^\[secret)"
    r"|^(?:\$[{(].*|\$[A-Z_][A-Z0-9_]*|\$[a-z_]+|<[A-Za-z_ -]+>?|\{.*|%[(\w]+[)%]?s?)$"
    r"|(?i:^(?:my)?(?:pass(?:word|wd)?|pwd|secret|token|test|postgres|guest|root|admin|user|app|bar|foo|b|p"
    r"|required|invalid|incorrect|missing|optional|hashed|hidden|string)$)"
)
# Code or a place rather than a value: settings.DB_PASSWORD, getenv("X"), /run/secrets/db.
_REFERENCE = (
    r"[a-z_]++(?:(?:\.|->|::)\w++)++|[A-Za-z_][A-Za-z_.]{2,}+[(\[].*|[A-Z]++(?:_[A-Z]++)++"
    r"|(?:[~.]*/[a-z0-9_.-]++)++|\w+://\S*|[0-9.-]+"
)
_ALGORITHM = r"(?i)(?:base|sha|md|utf|aes|hmac|[hre]s|u?int|oauth|argon|pbkdf|[bs]crypt|[0-9]++)(?:[-_/0-9]|$)"
# Words that stand for a password, or say how one is handled.
_STAND_IN = (
    r"(?i).*(?:pass(?:word|wd|phrase)?|pwd|hash|here|name|value|token|key|thing)|(?:my|the|your|some)?secret"
    r"|(?:en|dis)abled?|always|prompt|default|unset|empty|blank|undefined|unknown|whatever|plaintext|encrypted"
)


class SecretScanner(NamedTuple):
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
    folded = text.casefold()
    long_word = max(map(len, text.split()), default=0) >= 16
    for kind in dict.fromkeys([kind for marker, kind in _MARKERS if marker in text]) if long_word else ():
        yield from ((kind, match[0]) for match in re.finditer(f"(?<![A-Za-z0-9])(?:{_TOKENS[kind][1]})", text))
    if "://" in text and "@" in text:
        for password in re.findall(_URL_PASSWORD, text):
            if not re.search(_PLACEHOLDER, password):
                yield "a password in a URL", password
        yield from (("a token in a URL", value) for value in re.findall(_URL_TOKEN, text) if _is_key(value))
    if long_word and ("bearer" in folded or "author" in folded):
        yield from (("an authorization header", value) for value in re.findall(_AUTHORIZATION, text) if _is_key(value))
    if " -" in text and ("curl" in text or "wget" in text or "mysql" in text):
        for after_user, after_option in re.findall(_COMMAND_PASSWORD, text):
            value = (after_user or after_option).strip("\"'`")
            # A word after -p may be another program's option, as in `find /var/lib/mysql -print`.
            if _is_password(value, quoted=False) or (after_user and _is_word_password(value)):
                yield "a password", value
    if any(marker in folded for marker in _NAME_MARKERS):
        yield from _assigned(text)


def _assigned(text: str) -> Iterator[tuple[str, str]]:
    for match in re.finditer(_ASSIGNMENT, text):
        _, password_name, quote, quoted, bare = match.groups("")
        value = quoted or bare.partition("</")[0].rstrip(".)]")
        if not password_name:
            if _is_key(value):
                yield "a secret", value
        elif _is_password(value, quoted=bool(quote)):
            yield "a password", value
        elif bare and _is_word_password(word := value.partition("&")[0]) and _is_setting(match):
            yield "a password", word


def _is_setting(match: re.Match[str]) -> bool:
    """Whether a bare value is given as in a shell, a URL or a settings file, where a word is no variable or prose."""
    text, start = match.string, match.start()
    before, after = text[max(start - 200, 0) : start], text[match.end() : match.end() + 200]
    operator = text[match.end(2) : match.start(5)]
    if match[2].isupper() and operator.strip() in ("=", ":"):
        ends_line = not after.partition("\n")[0].strip()
        compound = "_" in before[-1:] + match[2]
        return operator == "=" or (compound and ends_line and match[5].isalpha() and match[5].islower())
    in_call = len(re.findall(r"\w\(", before)) > before.count(")") or after[:2] in (",", ",\n")
    return operator == "=" and not in_call and not re.search(r"\b(?:self|this)\.\w*$", before)


def _is_literal(value: str) -> bool:
    return not re.search(_PLACEHOLDER, value) and not re.fullmatch(_REFERENCE, value)


def _is_password(value: str, *, quoted: bool) -> bool:
    """Prose follows the name too ("the password is hashed"), so a bare value must mix letters and digits."""
    mixed = re.search("[0-9]", value) and re.search("[A-Za-z]", value) and not re.match(_ALGORITHM, value)
    return _is_literal(value) and bool(quoted or mixed or _is_key(value))


def _is_word_password(value: str) -> bool:
    """Whether a value without digits could be a password. Only its place can show that it is one."""
    shaped = re.fullmatch(r"[A-Za-z][A-Za-z!@#%^*+-]{5,}", value)
    return bool(shaped) and _is_literal(value) and not re.fullmatch(_STAND_IN, value)


def _is_key(value: str) -> bool:
    """Whether some stretch of it looks random: it keeps changing between digits, cases and symbols, as no name does."""
    if not _is_literal(value) or re.fullmatch(
        "[0-9a-f]{7,12}|[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}", value
    ):
        return False  # A short commit id, or a UUID.
    for stretch in re.findall(r"[^-_/.:]{10,}", value):
        runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+|[^A-Za-z0-9]", stretch)
        if len(runs) >= 5 and 3.5 * len(runs) >= len(stretch):
            return True
    return False
