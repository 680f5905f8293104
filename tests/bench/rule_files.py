"""Real projects' rule files are imported at one commit, and the memories are read three months later.

python -m tests.bench.rule_files [--clones FOLDER] [--only OWNER/NAME ...] [--verbose]
"""

import argparse
import json
import re
import sys
import time
from collections import Counter
from pathlib import Path

from tests.bench import scratch
from tests.bench.claims.projects import borrow_objects, clone_of
from tests.bench.downloads import run

# The two commits of each project. The history of the first has only six weeks between them.
_USED_IN_DEVELOPMENT = {
    "entireio/cli": ("e72157d04022", "f446dcfc09fd"),
    "max-sixty/worktrunk": ("b5d85455ac7b", "7ee9c628fdfe"),
    "eyaltoledano/claude-task-master": ("29e67fafa4a4", "47c5b1e2bae5"),
    "github/github-mcp-server": ("f929c58c6b97", "64a49f34d076"),
}
_HELD_BACK = {
    "charmbracelet/crush": ("88e97a05a307", "37f36e93824e"),
    "browser-use/browser-use": ("d6a87c096185", "85ddbfedf609"),
    "modelcontextprotocol/typescript-sdk": ("22595b96855b", "3924de99df83"),
    "oraios/serena": ("1b1522d46d60", "7fcbca7e6255"),
    "jdx/hk": ("18038b825647", "9945f85c9c93"),
    "basicmachines-co/basic-memory": ("60ec6728ded3", "4d1dfdb7e2cf"),
}
_COLUMNS = ("rules", "withdrawn", "withdrawn, served", "untouched", "untouched, stale", "untouched, dropped")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clones", type=Path, help="A folder that holds each project's history at OWNER+NAME/repo")
    parser.add_argument("--only", nargs="+", metavar="OWNER/NAME", help="Just these projects")
    parser.add_argument("--verbose", action="store_true", help="List the dead lines, and each rule that counts against")
    arguments = parser.parse_args()

    print(f"| Project | {' | '.join(_COLUMNS)} | seconds |\n|---|{'---:|' * (len(_COLUMNS) + 1)}")
    for group, projects in (("used in development", _USED_IN_DEVELOPMENT), ("held back", _HELD_BACK)):
        total, slowest = Counter(), 0.0
        for repo, commits in projects.items():
            if not arguments.only or repo in arguments.only:
                counts, seconds = measure(clone_of(repo, arguments.clones), *commits, arguments.verbose)
                print_row(repo, counts, seconds)
                total, slowest = total + counts, max(slowest, seconds)
        print_row(f"All {group}", total, slowest)


def print_row(name, counts, seconds):
    print(f"| {name} | {' | '.join(str(counts[column]) for column in _COLUMNS)} | {seconds:.1f} |", flush=True)


def measure(source, old, new, verbose):
    """Return the counts for one project, and the seconds that its import took with nothing cached."""
    with scratch.repository({}) as clone:
        borrow_objects(clone.path / ".git", source)
        run("git", "reset", "-q", "--hard", old, cwd=clone.path)
        start = time.perf_counter()
        report = git_mem(clone, "import")
        seconds = time.perf_counter() - start
        rules = [rule for rule in report["added"] if not rule["private"]]
        quotes = [words_in_file(clone, rule) for rule in rules]
        run("git", "reset", "-q", "--hard", new, cwd=clone.path)
        served = {memory["id"]: memory for memory in git_mem(clone, "list")}
        later = {name: words(read(clone.path / name)) for name in report["files"]}

    counts = Counter(rules=len(rules))
    for rule, quote in zip(rules, quotes, strict=True):
        memory = served.get(rule["id"])
        # A rule that several files had is untouched while any of them has it.
        if any(quote in text for text in later.values()):
            outcome = (
                {"fresh": "untouched", "stale": "untouched, stale"}[memory["state"]] if memory else "untouched, dropped"
            )
        else:
            outcome = "withdrawn, served" if memory else "withdrawn"
        counts.update({outcome, outcome.partition(",")[0]})
        if verbose and "," in outcome:
            causes = memory and [*memory["missing"], *(one["anchor"] for one in memory["on"])]
            print(f"  {outcome}: {rule['file']}:{rule['line']}: {causes} {rule['text'][:200]!r}")
    for gone in report["gone"] if verbose else ():
        print(f"  dead: {gone}")
    return counts, seconds


def git_mem(clone, command):
    return json.loads(run(sys.executable, "-m", "gitmem", command, "--json", cwd=clone.path))


def words_in_file(clone, rule):
    """Return the words of its file that a rule was made from. This shares no code with what is being measured."""
    lines = read(clone.path / rule["file"]).split("\n")[rule["line"] - 1 :]
    if lines[0].lstrip().startswith("|"):
        return words(lines[0])
    following, text = words("\n".join(lines)).split(), words(rule["text"])
    length = 1
    while length < len(following) and f" {' '.join(following[: length + 1])} " in text:
        length += 1
    return f" {' '.join(following[:length])} "


def words(text):
    """Return a text's words, with a space on both sides of each, and without the numbers of a list's items."""
    return " ".join(["", *re.findall(r"[^\W_]+", re.sub(r"(?m)^\s*(?:\d+[.)]|- \[[ x]\]) ", "", text)), ""])


def read(path):
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""


if __name__ == "__main__":
    main()
