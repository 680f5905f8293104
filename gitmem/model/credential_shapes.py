"""What credentials look like: the formats of well-known tokens, and values that stand where a secret would.

Compiling a pattern costs far more than a scan, so none is used unless the text has a literal that it needs.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

_SHORTEST_TOKEN = 16  # Characters without a space.
_CONTEXT = 200  # Characters on either side of an assignment that show what kind of text it is in.
# A stretch looks random when it changes often between digits, cases and symbols, as no name does.
_MIN_RUNS = 5
_MAX_MEAN_RUN = 3.5  # Characters.


class Credential(NamedTuple):
    """A secret value in a text. `kind` is worded for a message, as in "a GitHub token"."""

    kind: str
    value: str


class _TokenFormat(NamedTuple):
    markers: list[str]  # Every token of the format holds one of these literals.
    pattern: str


_WORD = "[A-Za-z0-9]"
_SLUG = "[A-Za-z0-9_-]"
_TOKEN_FORMATS = {
    "an AWS access key": _TokenFormat(["AKIA", "ASIA", "ABIA"], "(?:AKIA|ASIA|ABIA)[A-Z0-9]{16}"),
    "a GitHub token": _TokenFormat(
        ["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], f"gh[pousr]_{_WORD}{{20,}}|github_pat_\\w{{40,}}"
    ),
    "a GitLab token": _TokenFormat(
        ["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-"], f"gl(?:pat|dt|rt|ptt|cbt|oas)-{_SLUG}{{20,}}"
    ),
    "a Slack token": _TokenFormat(["xox", "xapp-"], f"(?:xox[abeprs]|xapp)-[0-9]+-{_SLUG}{{10,}}"),
    "a Slack webhook": _TokenFormat(
        ["hooks.slack"], f"hooks\\.slack\\.com/(?:services|workflows)/[A-Z0-9/]{{12,}}{_WORD}{{16,}}"
    ),
    "a Discord webhook": _TokenFormat(["discord"], f"discord(?:app)?\\.com/api/webhooks/[0-9]+/{_SLUG}{{40,}}"),
    "a Stripe key": _TokenFormat(
        ["k_live_", "k_test_", "k_prod_", "whsec_"], f"[sr]k_(?:live|test|prod)_{_WORD}{{16,}}|whsec_{_WORD}{{24,}}"
    ),
    "an Anthropic key": _TokenFormat(["sk-ant-"], f"sk-ant-{_SLUG}{{24,}}"),
    "an OpenAI key": _TokenFormat(["sk-"], f"sk-(?:proj|svcacct|admin|or-v1)-{_SLUG}{{24,}}|sk-{_WORD}{{32,}}"),
    "a Groq or xAI key": _TokenFormat(["gsk_", "xai-"], f"(?:gsk_|xai-){_WORD}{{40,}}"),
    "a Google API key": _TokenFormat(["AIza"], f"AIza{_SLUG}{{35}}"),
    "a Google OAuth credential": _TokenFormat(["GOCSPX-", "ya29."], f"GOCSPX-{_SLUG}{{24,}}|ya29\\.{_SLUG}{{30,}}"),
    "an Azure key": _TokenFormat(["Key="], "(?:Account|SharedAccess)Key=[A-Za-z0-9+/]{40,}"),
    "an npm token": _TokenFormat(["npm_"], f"npm_{_WORD}{{36}}"),
    "a PyPI token": _TokenFormat(["pypi-"], f"pypi-Ag{_SLUG}{{40,}}"),
    "a Hugging Face token": _TokenFormat(["hf_"], f"hf_{_WORD}{{34,}}"),
    "a SendGrid key": _TokenFormat(["SG."], f"SG\\.{_SLUG}{{16,32}}\\.{_SLUG}{{32,}}"),
    "a Twilio key": _TokenFormat(["SK"], "SK[0-9a-f]{32}"),
    "a DigitalOcean token": _TokenFormat(["_v1_"], "do[opr]_v1_[0-9a-f]{64}"),
    "a Docker token": _TokenFormat(["dckr_"], f"dckr_[po]at_{_SLUG}{{24,}}"),
    "a Shopify token": _TokenFormat(["shp"], "shp(?:at|ca|pa|ss)_[0-9a-f]{32}"),
    "a Vault token": _TokenFormat(["hvs.", "hvb.", "hvr."], f"hv[sbr]\\.{_SLUG}{{24,}}"),
    "a Databricks token": _TokenFormat(["dapi"], "dapi[0-9a-f]{32}"),
    "a Telegram token": _TokenFormat([":AA"], f"[0-9]{{8,10}}:AA{_SLUG}{{33}}"),
    "an age key": _TokenFormat(["AGE-SECRET"], "AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    "a JSON web token": _TokenFormat(["eyJ"], f"(?<![_-])eyJ{_SLUG}{{8,}}+\\.eyJ{_SLUG}{{4,}}+\\.{_SLUG}{{10,}}"),
    "a private key": _TokenFormat(
        ["-----BEGIN"],
        r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:\s|\\n|[\w-]{1,20}: \S{1,80}){0,200}[A-Za-z0-9+/=]{16,}",
    ),
}
_KIND_BY_MARKER = {marker: kind for kind, token in _TOKEN_FORMATS.items() for marker in token.markers}

_URL_PASSWORD = r"://[^\s:/@]{0,200}:([^\s/@]{1,200})@[\w\[]"  # ://user:VALUE@host
_URL_TOKEN = r"://([A-Za-z0-9]{20,200})@\w"  # ://VALUE@host
_AUTHORIZATION = r"(?i)\b(?:bearer|authorization:? {1,4}(?:basic|token)) {1,4}([\w+/=.~-]{16,})"
_COMMAND_PASSWORD = (
    r"\b(?:curl|wget)\b[^\n]{0,200}? (?:-u|--user) ?[^\s:]{1,100}:(\S{4,200})"  # curl -u user:VALUE
    r"|\bmysql\w{0,8}\b[^\n]{0,200}? -p(\S{4,200})"  # mysql -pVALUE
)

_PASSWORD_NAME = r"pass(?:word|wd|phrase)|(?<![a-z])pwd|(?:db|admin|root|user|smtp|mail|redis)_pass"
_KEY_NAME = (
    r"secret(?:_key_base)?|token|(?<=[?&])sig"
    r"|(?:api|access|private|secret|auth|signing|encryption|master)[_ -]?key"
)
# Every name holds one of these once its case is folded. None has an i, which patterns and `casefold` fold differently.
_NAME_MARKERS = ("passw", "passph", "_pass", "pwd", "secret", "token", "key", "?s", "&s")
_NAME_CLOSER = r"""["'`\]*]{0,3}"""  # As in ["password"] or **password**.
_OPERATOR = r"(?:: ?str(?:ing)?)? {0,40}(?:=>|:=|=(?!=)|:(?!:))\*{0,2} {0,40}"  # With any type before it.
_IS = r"(?: for \w{1,20})? is "  # The password for staging is VALUE.
_VALUE = r"""\[?["'](?P<quoted>[^\s"']{6,200})["']|`?(?P<bare>[^\s"'`,;]{6,200})"""
# A name and its value: as an option (--token VALUE), around an operator, in a sentence, or in a tag (<token>VALUE).
_ASSIGNMENT = (
    rf"(?i)(?P<option>--)?(?:(?P<password_name>{_PASSWORD_NAME})|{_KEY_NAME})"
    rf"(?(option)[ =]|{_NAME_CLOSER}(?:{_OPERATOR}|{_IS}|>))"
    rf"(?:{_VALUE})"
)

_PLACEHOLDER = (
    r"(?i:\.\.\.|…|xxxx|\*\*\*|example|changeme|placeholder|redacted|your[_-]|^\[secret)"
    r"|^(?:\$[{(].*|\$[A-Z_][A-Z0-9_]*|\$[a-z_]+|<[A-Za-z_ -]+>?|\{.*|%[(\w]+[)%]?s?)$"  # $X, <x>, {x}, %(x)s
    r"|(?i:^(?:my)?(?:pass(?:word|wd)?|pwd|secret|token|test|postgres|guest|root|admin|user|app|bar|foo|b|p"
    r"|required|invalid|incorrect|missing|optional|hashed|hidden|string)$)"
)
# Code or a location rather than a value.
_REFERENCE = (
    r"[a-z_]++(?:(?:\.|->|::)\w++)++"  # settings.DB_PASSWORD
    r"|[A-Za-z_][A-Za-z_.]{2,}+[(\[].*"  # getenv("X")
    r"|[A-Z]++(?:_[A-Z]++)++"  # DB_PASSWORD
    r"|(?:[~.]*/[a-z0-9_.-]++)++"  # /run/secrets/db
    r"|\w+://\S*|[0-9.-]+"  # A URL or a number.
)
_ALGORITHM = r"(?i)(?:base|sha|md|utf|aes|hmac|[hre]s|u?int|oauth|argon|pbkdf|[bs]crypt|[0-9]++)(?:[-_/0-9]|$)"
# Words that stand for a password, or say how one is handled.
_STAND_IN = (
    r"(?i).*(?:pass(?:word|wd|phrase)?|pwd|hash|here|name|value|token|key|thing)|(?:my|the|your|some)?secret"
    r"|(?:en|dis)abled?|always|prompt|default|unset|empty|blank|undefined|unknown|whatever|plaintext|encrypted"
)
_SHORT_COMMIT_OR_UUID = "[0-9a-f]{7,12}|[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"


def common_credentials(text: str) -> Iterator[Credential]:
    """Yield each value in a text that has the shape of a credential, or stands in the place of one."""
    casefolded = text.casefold()
    has_long_word = max(map(len, text.split()), default=0) >= _SHORTEST_TOKEN
    if has_long_word:
        yield from _tokens(text)
    if "://" in text and "@" in text:
        yield from _in_urls(text)
    if has_long_word and ("bearer" in casefolded or "author" in casefolded):
        yield from _in_headers(text)
    if " -" in text and ("curl" in text or "wget" in text or "mysql" in text):
        yield from _in_commands(text)
    if any(marker in casefolded for marker in _NAME_MARKERS):
        yield from _in_assignments(text)


def _tokens(text: str) -> Iterator[Credential]:
    kinds = [kind for marker, kind in _KIND_BY_MARKER.items() if marker in text]
    for kind in dict.fromkeys(kinds):
        for match in re.finditer(f"(?<!{_WORD})(?:{_TOKEN_FORMATS[kind].pattern})", text):
            yield Credential(kind, match[0])


def _in_urls(text: str) -> Iterator[Credential]:
    for value in re.findall(_URL_PASSWORD, text):
        if not re.search(_PLACEHOLDER, value):
            yield Credential("a password in a URL", value)
    for value in re.findall(_URL_TOKEN, text):
        if _is_key(value):
            yield Credential("a token in a URL", value)


def _in_headers(text: str) -> Iterator[Credential]:
    for value in re.findall(_AUTHORIZATION, text):
        if _is_key(value):
            yield Credential("an authorization header", value)


def _in_commands(text: str) -> Iterator[Credential]:
    for after_user, after_option in re.findall(_COMMAND_PASSWORD, text):
        value = (after_user or after_option).strip("\"'`")
        # A word after -p may be another program's option, as in `find /var/lib/mysql -print`.
        if _is_password(value, quoted=False) or (after_user and _is_word_password(value)):
            yield Credential("a password", value)


def _in_assignments(text: str) -> Iterator[Credential]:
    for assignment in re.finditer(_ASSIGNMENT, text):
        quoted = assignment["quoted"]
        # A bare value runs on into a closing tag or the end of its sentence.
        value = quoted or assignment["bare"].partition("</")[0].rstrip(".)]")
        if not assignment["password_name"]:
            if _is_key(value):
                yield Credential("a secret", value)
        elif _is_password(value, quoted=bool(quoted)):
            yield Credential("a password", value)
        elif not quoted:
            word = value.partition("&")[0]  # In a URL, the next parameter follows.
            if _is_word_password(word) and _is_setting(assignment):
                yield Credential("a password", word)


def _is_setting(assignment: re.Match[str]) -> bool:
    """Return whether a bare password is given as in a shell, a URL or a settings file.

    There a word is the value itself. In code it would be a variable, and in prose part of the sentence.
    """
    text = assignment.string
    name, value = assignment["password_name"], assignment["bare"]
    before = text[max(assignment.start() - _CONTEXT, 0) : assignment.start()]
    after = text[assignment.end() : assignment.end() + _CONTEXT]
    operator = text[assignment.end("password_name") : assignment.start("bare")]

    if name.isupper() and operator == "=":  # PASSWORD=word
        return True
    if name.isupper() and operator.strip() in ("=", ":"):  # DB_PASSWORD: word
        is_compound_name = before.endswith("_") or "_" in name
        ends_line = not after.partition("\n")[0].strip()
        return is_compound_name and ends_line and value.isalpha() and value.islower()
    in_open_call = len(re.findall(r"\w\(", before)) > before.count(")")
    is_argument = in_open_call or after == "," or after.startswith(",\n")
    is_attribute = re.search(r"\b(?:self|this)\.\w*$", before)
    return operator == "=" and not is_argument and not is_attribute


def _is_literal(value: str) -> bool:
    """Return whether a value is meant as it stands, and is neither a placeholder nor a reference."""
    return not re.search(_PLACEHOLDER, value) and not re.fullmatch(_REFERENCE, value)


def _is_password(value: str, *, quoted: bool) -> bool:
    """Return whether what follows a password's name is a password.

    Prose follows the name too ("the password is hashed"), so a bare value must mix letters and digits.
    """
    if not _is_literal(value):
        return False
    mixed = re.search("[0-9]", value) and re.search("[A-Za-z]", value) and not re.match(_ALGORITHM, value)
    return quoted or bool(mixed) or _is_key(value)


def _is_word_password(value: str) -> bool:
    """Return whether a value without digits could be a password. Only its place can show that it is one."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z!@#%^*+-]{5,}", value):
        return False
    return _is_literal(value) and not re.fullmatch(_STAND_IN, value)


def _is_key(value: str) -> bool:
    """Return whether some stretch of a value, between its separators, looks random."""
    if not _is_literal(value) or re.fullmatch(_SHORT_COMMIT_OR_UUID, value):
        return False
    for stretch in re.findall(r"[^-_/.:]{10,}", value):
        runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+|[^A-Za-z0-9]", stretch)
        if len(runs) >= _MIN_RUNS and len(stretch) <= _MAX_MEAN_RUN * len(runs):
            return True
    return False
