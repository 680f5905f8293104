"""Does "fresh" mean true? Statements about real projects are added at one release and read at a later one.

python -m tests.bench.claims [--only NAME ...] [--remarks FILE] [--verbose]
"""

import argparse
import json
from collections import Counter
from functools import partial
from pathlib import Path

from gitmem.code.reader import parse
from tests.bench.claims import projects

_EVIDENCE = {"text": None, "symbols": "on", "lines": "lines"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    projects.add_arguments(parser)
    parser.add_argument("--evidence", nargs="+", choices=_EVIDENCE, default=list(_EVIDENCE), help="What is given")
    parser.add_argument("--remarks", type=Path, help="General remarks, one JSON object with a `text` to a line")
    parser.add_argument("--verbose", action="store_true", help="List each statement that was judged wrongly")
    arguments = parser.parse_args()
    chosen = projects.load(arguments)

    print("| Evidence | Project | False caught | True flagged | Contradicted: right | Of the false | A cited line |")
    print("|---|---|---:|---:|---:|---:|---:|")
    for name in arguments.evidence:
        total = Counter()
        for project in chosen:
            counts = judge(project, _EVIDENCE[name], arguments.verbose)
            print_row(name, project.name, counts)
            total += counts
        print_row(name, "all", total)
    if arguments.remarks:
        remarks = [remark["text"] for remark in projects.read_lines(arguments.remarks)]
        tied = sum(count_tied(project, remarks, arguments.verbose) for project in chosen)
        print(f"\nRemarks tied to code: {share(tied, len(remarks) * len(chosen))}")


def judge(project, evidence, verbose):
    """Return how many statements had each label, and each label with each doubt."""
    with projects.at_old(project) as clone:
        added = projects.add_statements(clone, project, evidence)
        found = sum(map(partial(has_a_cited_line, clone), project.statements, added))
        projects.move_to_new(clone, project)
        now = {memory.id: memory for memory in clone.api.memories()}
    counts = Counter(found=found, added=len(added))
    for statement, before in zip(project.statements, added, strict=True):
        label, memory = statement["label"], now[before.id]
        counts.update([label, (label, memory.state), (label, memory.doubt)])
        if verbose and (label, memory.state) in (("false", "fresh"), ("true", "stale")):
            chosen = [f"{one.anchor} {' '.join(one.deciding)}" for one in before.on]
            print(f"  {label}, {memory.doubt or 'fresh'}: {memory.text}\n    {chosen} {list(memory.missing)}")
    return counts


def has_a_cited_line(clone, statement, memory):
    """Return whether a memory's evidence has any of the lines that were cited for its statement."""

    def lines_of(spec):
        path, _, lines = spec.rpartition(":")
        first, _, last = lines.partition("-")
        return {(path, number) for number in range(int(first), int(last or first) + 1)}

    def whole(evidence):
        path, _, name = evidence.anchor.partition("::")
        source = (clone.path / path).read_bytes()
        spans = parse(path, source).symbols[name].spans if name else [(1, source.count(b"\n") + 1)]
        return [f"{path}:{first}-{last}" for first, last in spans]

    watched = {
        line for evidence in memory.on for spec in evidence.deciding or whole(evidence) for line in lines_of(spec)
    }
    return any(watched & lines_of(spec) for spec in statement["lines"])


def count_tied(project, remarks, verbose):
    """Return how many remarks that describe none of a project's code were given evidence in it."""
    with projects.at_old(project) as clone:
        added = clone.api.add_jsonl("\n".join(json.dumps({"text": text}) for text in remarks))
    tied = [memory for memory in added if memory.on]
    for memory in tied if verbose else ():
        print(f"  tied: {memory.text}\n    {[one.anchor for one in memory.on]}")
    return len(tied)


def print_row(evidence, project, counts):
    right, wrong = counts["false", "contradicted"], counts["true", "contradicted"]
    cells = [
        share(counts["false", "stale"], counts["false"]),
        share(counts["true", "stale"], counts["true"]),
        share(right, right + wrong),
        share(right, counts["false"]),
        share(counts["found"], counts["added"]),
    ]
    print(f"| {evidence} | {project} | {' | '.join(cells)} |", flush=True)


def share(part, whole):
    return f"{part} of {whole} ({part / max(1, whole):.0%})"


if __name__ == "__main__":
    main()
