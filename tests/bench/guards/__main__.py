"""Guards are added at one commit of a real project, and each later commit is checked. data/README.md has the method.

python -m tests.bench.guards [--clones FOLDER] [--only NAME ...] [--verbose]
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

from tests.bench import scratch
from tests.bench.claims.projects import borrow_objects, clone_of, read_lines
from tests.bench.downloads import CommandError, run
from tests.bench.report import heading, row

DATA = Path(__file__).with_name("data")
_OPTIONS = ("about", "forbid", "example", "forbid_command")
_LABELS = ("real", "harmless", "false")
_COLUMNS = ("rules", "patterns", "commands", "refused", "commits", "alarms", *_LABELS, "unlabelled", "missed")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clones", type=Path, help="A folder that holds each project's history at OWNER+NAME/repo")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="Just these projects")
    parser.add_argument("--verbose", action="store_true", help="List every alarm, and not just the unlabelled")
    arguments = parser.parse_args()

    heading("Guards", "Project", *(column.capitalize() for column in _COLUMNS))
    total = Counter()
    for file in sorted(DATA.glob("*.jsonl")):
        if not arguments.only or file.stem in arguments.only:
            project, *rules = read_lines(file)
            counts = measure(project, rules, arguments)
            row(project["repo"], *(counts[column] for column in _COLUMNS))
            total += counts
    row("All", *(total[column] for column in _COLUMNS))


def measure(project, rules, arguments):
    """Return the counts for one project. A place that is labelled real and raises no alarm counts as missed."""
    counts = Counter(rules=len(rules))
    with scratch.repository({}) as clone:
        borrow_objects(clone.path / ".git", clone_of(project["repo"], arguments.clones))
        run("git", "reset", "-q", "--hard", project["old"], cwd=clone.path)
        counts.update(add(clone, rule) for rule in rules if "forbid" in rule or "forbid_command" in rule)
        run("git", "reset", "-q", "--hard", project["new"], cwd=clone.path)
        commits = run("git", "rev-list", "--first-parent", "--reverse", f"{project['old']}..", cwd=clone.path).split()
        alarms = [(commit, one) for commit in commits for one in clone.api.check(f"{commit}^..{commit}").violations]

    labels = {(rule["text"], place): label for rule in rules for label in _LABELS for place in rule.get(label, ())}
    raised = set()
    for commit, one in alarms:
        key = (one.rule, f"{commit[:10]}:{one.path}:{one.line}")
        raised.add(key)
        label = labels.get(key, "unlabelled")
        counts.update(["alarms", label])
        if arguments.verbose or label == "unlabelled":
            print(label, *key, one.code, sep="\t", file=sys.stderr)
    missed = sum(label == "real" and key not in raised for key, label in labels.items())
    return counts + Counter(commits=len(commits), missed=missed)


def add(clone, rule):
    """Add a rule on the command line, and return the column in which it counts."""
    options = [f"--{name.replace('_', '-')}={value}" for name in _OPTIONS for value in rule.get(name, ())]
    try:
        run(sys.executable, "-m", "gitmem", "add", rule["text"], *options, cwd=clone.path)
    except CommandError as error:
        print(error, file=sys.stderr)
        return "refused"
    return "patterns" if "forbid" in rule else "commands"


if __name__ == "__main__":
    main()
