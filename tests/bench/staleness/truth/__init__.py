"""The functions of a release, by each language's own parser. Nothing here may use gitmem.

Each reader maps (path, qualified name) to the code of every function of that name, in an opaque form that is equal
when the syntax trees are.
"""

import ast
import json
import os
import warnings
from collections import defaultdict
from pathlib import Path

from tests.bench import corpus
from tests.bench.downloads import CACHE, npm, run
from tests.bench.scratch import folder_of

_HERE = Path(__file__).parent
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_SCOPES = (*_FUNCTIONS, ast.ClassDef)


def _by_name(rows):
    found = defaultdict(tuple)
    for path, name, code in rows:
        found[path, name] += (code,)
    return dict(found)


def _python_tree(source):
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, _SCOPES) and ast.get_docstring(node) is not None:
            del node.body[0]
        elif isinstance(node, ast.Constant):
            node.kind = None  # The `u` prefix.
    return tree


def _python_functions(parent, scope=""):
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, _FUNCTIONS):
            yield scope + node.name, ast.dump(node)
        if not isinstance(node, ast.expr):
            yield from _python_functions(node, f"{scope}{node.name}." if isinstance(node, _SCOPES) else scope)


def python(files):
    return _by_name((path, *found) for path, data in files.items() for found in _python_functions(_python_tree(data)))


def _ask(files, *command, env=None):
    """The program reads paths, and prints a JSON array of path, name and code for each function."""
    with folder_of(files) as folder:
        return _by_name(map(json.loads, run(*command, cwd=folder, input="\n".join(files), env=env).splitlines()))


def typescript(files):
    return _ask(files, "node", _HERE / "functions.cjs", npm("typescript", "5.9.3"))


def go(files):
    root = corpus.GO.client("go", corpus.GO.releases[-1]) / "go"
    env = {**os.environ, "GOROOT": str(root), "GOCACHE": str(CACHE / "go-build"), "CGO_ENABLED": "0"}
    return _ask(files, root / "bin/go", "run", _HERE / "functions.go", env=env)
