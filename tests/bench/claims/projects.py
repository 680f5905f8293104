"""The projects in data/, and a scratch clone of each. data/README.md describes the files."""

import json
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.bench import scratch
from tests.bench.downloads import CACHE, run

DATA = Path(__file__).with_name("data")
_KINDS = {"gotcha": "gotcha", "convention": "convention", "rationale": "decision"}  # The rest are facts.


class Project(NamedTuple):
    name: str
    statements: list[dict]
    tasks: list[dict]
    source: Path  # A clone with the project's history.

    @property
    def old(self):
        return self.statements[0]["old"]

    @property
    def new(self):
        return self.statements[0]["new"]


def add_arguments(parser):
    parser.add_argument("--data", type=Path, default=DATA, help="A folder of statements and tasks")
    parser.add_argument("--clones", type=Path, help="A folder that holds each project's history at OWNER+NAME/repo")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="Just these projects")


def load(arguments):
    """Return the projects that the arguments ask for."""
    projects = []
    for tasks in sorted(arguments.data.glob("*.tasks.jsonl")):
        name = tasks.name.removesuffix(".tasks.jsonl")
        if arguments.only and name not in arguments.only:
            continue
        statements = read_lines(arguments.data / f"{name}.jsonl")
        source = clone_of(statements[0]["repo"], arguments.clones)
        projects.append(Project(name, statements, read_lines(tasks), source))
    return projects


def clone_of(repo, clones):
    """Return the clone of OWNER/NAME in a folder of clones. One that is not there yet is cloned from GitHub."""
    source = (clones or CACHE / "claims") / repo.replace("/", "+") / "repo"
    if not source.exists():
        run("git", "clone", "-q", "--bare", f"https://github.com/{repo}", source)
    return source


def borrow_objects(git_dir, source):
    """Let a repository read the objects of another, without copying them."""
    objects = run("git", "-C", source, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    (git_dir / "objects/info/alternates").write_text(objects)


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@contextmanager
def at_old(project):
    """Yield a scratch repository whose main branch is at the commit where the statements were true."""
    with scratch.repository({}) as clone:
        borrow_objects(clone.path / ".git", project.source)
        run("git", "reset", "-q", "--hard", project.old, cwd=clone.path)
        yield clone


def move_to_new(clone, project):
    """Commit the tree of the later commit on the same branch."""
    run("git", "read-tree", "-u", "--reset", project.new, cwd=clone.path)
    run("git", "commit", "-q", "-m", "Two years on", cwd=clone.path)


def add_statements(clone, project, evidence=None):
    """Add every statement, and return the memories in order. `evidence` is `on` or `lines`, or None for text alone."""
    drafts = []
    for statement in project.statements:
        draft = {"text": statement["text"], "kind": _KINDS.get(statement["kind"], "fact")}
        if evidence:
            draft["on"] = statement[evidence]
        drafts.append(json.dumps(draft))
    return clone.api.add_jsonl("\n".join(drafts))
