"""Ways to spoil valid bytes, text and decoded values."""

import re

MARKS = (
    *"\0\n\r\t \"'`*_-#>|[](){}<>:/\\.,=@!?~$%&^+aA0é\u2028\ufeff\U0001f600\udcff",
    *("::", "..", "../", ":/", "**", "**/", "```", "~~~\n", "---\n", "<!--", "-->", "- ", "> ", "1. ", "\n\n", "://"),
    *("[a-", "[z-a]", "{a,b}", "a/", "a.", "*a", ":(", "/*", "//", "<a>", "](", "\x1b[", "a ", "9" * 30),
)
ODD_TEXTS = (
    *("", " ", "\n", "\0", "\udcff", ".", "0", "1", "-x", "--all", "a/" * 1500 + "a", "a" * 3000, "a" * 300),
    *("0" * 40, "f" * 40, "f" * 64, "HEAD", "*", "[", "\\", "!", "#", "[z-a]", "{a,b}" * 40, "*a" * 40, ":(x)a"),
    *("0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "null", "{}", "[[1]]", "NaN", "1e999", '"\\ud800"', "a\nb"),
    *("file", "folder", "glob", "symbol", "add", "revise", "confirm", "retire", "witness", "landed", "erase"),
    *("note", "fix", "attempt", "src", "src/pay.py", "src/gone.py", "Gateway", "main", "1:2", "::", "python/1/0"),
)
ODD_NUMBERS = (0, 1, -1, 2, 2**31, 2**63 - 1, 2**64 - 1, -(2**63))


def text(rng, value, longest=100_000):
    """Long runs of one piece are what makes a pattern slow."""
    for _ in range(rng.choice((1, 1, 2, 4))):
        edges = [match.start() for match in re.finditer(r"\b|$", value[:10_000])]
        start = rng.choice(edges) if rng.random() < 0.6 else rng.randint(0, len(value))
        end = start + rng.choice((1, 2, 4, 8, 20, 100))
        piece = rng.choice((value[start:end], rng.choice(MARKS), rng.choice(MARKS) + rng.choice(MARKS)))
        match rng.randrange(8):
            case 0:
                value = value[:start] + value[end:]
            case 1:
                value = rng.choice((value[:start], value[start:]))
            case 2 | 3:
                value = value[:start] + piece * (rng.choice((50, longest)) // max(len(piece), 1)) + value[start:]
            case _:
                value = value[:start] + piece + value[rng.choice((start, end)) :]
    return value


def encoded(value):
    return value.encode(errors="surrogateescape")


def data(rng, value):
    spoiled = bytearray(value)
    for _ in range(rng.choice((1, 2, 8))):
        start = rng.randint(0, len(spoiled))
        spoiled[start : start + rng.choice((0, 1, 1, 1, 5))] = rng.randbytes(rng.choice((0, 1, 1, 1, 5)))
    return bytes(spoiled)


def tree(rng, value, longest=100_000):
    """A copy of decoded JSON or msgpack with one part changed."""
    if isinstance(value, dict | list | tuple) and value and rng.random() < 0.92:
        copy = dict(value) if isinstance(value, dict) else list(value)
        key = rng.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
        if rng.random() < 0.05:
            del copy[key]
        else:
            copy[key] = tree(rng, copy[key], longest)
        return copy
    if isinstance(value, str) and rng.random() < 0.6:
        return text(rng, value, longest)
    return rng.choice((None, True, 1.5, [], {}, [value], {"text": value}, *rng.sample(ODD_NUMBERS + ODD_TEXTS, 4)))
