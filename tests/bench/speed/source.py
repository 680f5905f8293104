"""A Python project's code: its symbols, its prose, and edits to it."""

import ast
import re
from collections import Counter, defaultdict
from typing import NamedTuple

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Symbol(NamedTuple):
    path: str
    name: str
    words: tuple[str, ...]  # The identifiers that it uses.
    editable: bool


def _definitions(tree):
    """Top-level definitions and methods by name, without those that share one, such as a property and its setter."""
    found = [(node.name, node) for node in tree.body if isinstance(node, (*FUNCTIONS, ast.ClassDef))]
    for owner in [node for node in tree.body if isinstance(node, ast.ClassDef)]:
        found += [(f"{owner.name}.{node.name}", node) for node in owner.body if isinstance(node, FUNCTIONS)]
    uses = Counter(name for name, _ in found)
    return {name: node for name, node in found if uses[name] == uses[name.partition(".")[0]] == 1}


def _is_editable(node):
    return isinstance(node, FUNCTIONS) and isinstance(node.body[-1], ast.Return) and node.body[-1].lineno > node.lineno


def edit(file, names, stamp):
    """Change what each named function does, by putting a statement before its last."""
    text = file.read_text(encoding="utf-8")
    lines, nodes = text.split("\n"), _definitions(ast.parse(text))
    for last in sorted((nodes[name].body[-1] for name in names), key=lambda node: -node.lineno):
        lines.insert(last.lineno - 1, f"{' ' * last.col_offset}trace({stamp!r})")
    file.write_text("\n".join(lines), encoding="utf-8")


def symbols_in(path, code):
    """Yield each symbol of a file's code, with its node."""
    for name, node in _definitions(ast.parse(code)).items():
        used = (getattr(part, "attr", None) or getattr(part, "id", "") for part in ast.walk(node))
        words = tuple(word for word in used if len(word) > 4) or (node.name,)
        yield Symbol(path, name, words, _is_editable(node)), node


class Source:
    def __init__(self, root, package):
        self.root = root
        self.symbols = []
        self._followers = defaultdict(list)
        for file in sorted(self.root.glob(f"{package}/**/*.py")):
            for symbol, node in symbols_in(str(file.relative_to(self.root)), file.read_bytes()):
                self.symbols.append(symbol)
                self._learn(ast.get_docstring(node) or "")

    def _learn(self, prose):
        for sentence in re.split(r"\.\s", prose):
            words = re.findall(r"[a-z][a-z_']*", sentence.lower())
            for word, following in zip(["", *words], words, strict=False):
                self._followers[word].append(following)

    def phrase(self, random, symbol, length):
        """Words that follow one another as they do in the docstrings, with some of the symbol's identifiers."""
        words, word = [], ""
        for _ in range(length):
            word = random.choice(self._followers.get(word) or self._followers[""])
            words.append(random.choice(symbol.words) if random.random() < 0.12 else word)
        return " ".join(words)
