"""Texts of each kind, in two samples that share no project: one to calibrate on, and one to measure with."""

import ast
import base64
import gettext
import json
import random
import re
import uuid

from tests.bench.corpus import CLICK, CODE, DJANGO, FLASK, GO, RICH, RXJS
from tests.bench.downloads import npm, pip

_EMOJI = [chr(point) for point in (*range(0x1F300, 0x1F650), *range(0x1F680, 0x1F6C6), *range(0x2600, 0x27C0, 4))]
_TYPESCRIPT = {
    "Chinese, simplified": "zh-cn",
    "Chinese, traditional": "zh-tw",
    "Japanese": "ja",
    "Korean": "ko",
    "Russian": "ru",
    "German": "de",
    "French": "fr",
    "Spanish": "es",
    "Polish": "pl",
    "Turkish": "tr",
}


def _sources(projects):
    return {path: data.decode(errors="replace") for project in projects for path, data in project.files().items()}


def _technical(python, others, chance):
    """English and the kinds of text that come from code."""
    prose, traces = [], []
    for path, source in python.items():
        lines = source.split("\n")
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.FunctionDef):
                prose += (ast.get_docstring(node) or "").split("\n\n")[:2]
                last = node.body[-1].lineno
                traces.append(f'File "/srv/app/{path}", line {last}, in {node.name}\n{lines[last - 1]}')
    prose = [text for text in prose if len(text) > 40]
    sources = python | others
    split = (source.split("\n") for source in sources.values())
    code = ["\n".join(lines[n : n + 5]) for lines in split for n in range(0, len(lines), 5)]
    names = sorted({name for source in sources.values() for name in re.findall(r"\b[A-Za-z_]\w{7,}", source, re.A)})
    names = [name for name in names if "_" in name or not name[1:].islower()]

    def many(make, most):
        return [" ".join(make() for _ in range(chance.randint(1, most))) for _ in range(1000)]

    def identifier():
        data = chance.randbytes(20)
        return chance.choice([data.hex(), data.hex()[:12], str(uuid.UUID(bytes=data[:16]))])

    paths = list(sources)
    return {
        "English": prose,
        "Code": code,
        "Identifiers": many(lambda: chance.choice(names), 10),
        "Paths": many(lambda: chance.choice(paths), 6),
        "Stack traces": many(lambda: chance.choice(traces), 3),
        "Hex ids": many(identifier, 4),
        "Base64": many(lambda: base64.b64encode(chance.randbytes(chance.randint(16, 90))).decode(), 2),
        "Emoji": many(lambda: " ".join([*chance.choice(prose).split()[:3], "".join(chance.sample(_EMOJI, 3))]), 4),
    }


def calibration():
    chance = random.Random(1)
    kinds = _technical(_sources([DJANGO, CLICK]), _sources([RXJS, GO, *CODE["cpp"], *CODE["kotlin"]]), chance)
    letters = "abcdefghijklmnopqrstuvwxyz"
    for name, alphabet in (("Letters", letters), ("Capitals", letters.upper()), ("Numbers", "0123456789" * 2 + " .,")):
        kinds[name] = ["".join(chance.choices(alphabet, k=80)) for _ in range(300)]
    for root in (pip("django", DJANGO.releases[-1]), pip("sphinx", "8.2.3")):
        for path in sorted(root.glob("**/LC_MESSAGES/*.mo")):
            with path.open("rb") as file:
                catalog = gettext.GNUTranslations(file)._catalog
            texts = (text for key, text in catalog.items() if key and text != key and len(text.encode()) > 30)
            language = path.parts[-3].replace("zh_CN", "zh_Hans").replace("zh_TW", "zh_Hant")
            kinds.setdefault(language, []).extend(texts)
    return {kind: texts for kind, texts in kinds.items() if len(texts) >= 100}


def measurement():
    others = _sources([*CODE["javascript"], *CODE["rust"], *CODE["csharp"], *CODE["php"]])
    kinds = _technical(_sources([RICH, FLASK]), others, random.Random(2))
    for kind, language in _TYPESCRIPT.items():
        path = npm("typescript", "5.9.3") / f"lib/{language}/diagnosticMessages.generated.json"
        kinds[kind] = list(json.loads(path.read_bytes()).values())
    return kinds
