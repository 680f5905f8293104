"""The callers that `impact` finds for module-level functions, against jedi's references."""

import ast
import sys
import tempfile

from tests.bench import report
from tests.bench.downloads import pip
from tests.bench.scratch import repository

PROJECTS = {"flask": "3.1.2", "rich": "14.2.0", "httpx": "0.28.1", "click": "8.3.0"}
ORACLE = {"jedi": "0.19.2", "parso": "0.8.4"}
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def import_lines(tree):
    statements = (node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom))
    return {line for node in statements for line in range(node.lineno, node.end_lineno + 1)}


def references(jedi, project, path, node, source, imports):
    """The lines that read the function. Definitions and import statements are left out."""
    column = source.splitlines()[node.lineno - 1].index("def ") + len("def ")
    found = jedi.Script(path=project.path / path, project=project).get_references(node.lineno, column)
    inside = (ref for ref in found if ref.module_path and ref.module_path.is_relative_to(project.path))
    sites = {
        (ref.module_path.relative_to(project.path).as_posix(), ref.line) for ref in inside if not ref.is_definition()
    }
    return {(file, line) for file, line in sites if line not in imports[file]}


def measure(jedi, name, version):
    """The number of functions, then the sites that both find, that only `impact` finds and that only jedi does."""
    folder = pip(name, version)
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in sorted((folder / name).rglob("*.py"))}
    trees = {path: ast.parse(source) for path, source in files.items()}
    imports = {path: import_lines(tree) for path, tree in trees.items()}
    functions = {(path, n.name): n for path, tree in trees.items() for n in tree.body if isinstance(n, FUNCTIONS)}
    both = ours = theirs = 0
    with repository(files) as scratch:
        project = jedi.Project(scratch.path.resolve())
        for (path, function), node in functions.items():
            expected = references(jedi, project, path, node, files[path].decode(), imports)
            found = {(caller.path, caller.line) for caller in scratch.api.impact(f"{path}::{function}").callers}
            both, ours, theirs = (
                both + len(found & expected),
                ours + len(found - expected),
                theirs + len(expected - found),
            )
            for file, line in sorted(found ^ expected):
                who = "impact" if (file, line) in found else "jedi"
                print(f"{path}::{function}: only {who} has {file}:{line}", file=sys.stderr)
    return len(functions), both, ours, theirs


def show(title, functions, both, ours, theirs):
    report.row(title, functions, both, ours, theirs, f"{both / (both + ours):.3f}", f"{both / (both + theirs):.3f}")


def main():
    sys.path += [str(pip(*package)) for package in ORACLE.items()]
    import jedi

    report.heading("Impact", "Project", "Functions", "Both", "Only `impact`", "Only jedi", "Precision", "Recall")
    rows = []
    with tempfile.TemporaryDirectory() as jedi.settings.cache_directory:
        for name, version in PROJECTS.items():
            rows.append(measure(jedi, name, version))
            show(f"{name} {version}", *rows[-1])
    show("All", *map(sum, zip(*rows, strict=True)))


if __name__ == "__main__":
    main()
