"""How well does a model settle the queue from what `review --prompt` gives it?

python -m tests.bench.claims.review ask FOLDER      # Writes NAME.prompt.md, beside a clone, for each project.
python -m tests.bench.claims.review score FOLDER    # Once a model has answered each in NAME.answer.json.

The model must see nothing but the prompt.
"""

import argparse
import json
import re
import shutil
from collections import Counter
from pathlib import Path

from gitmem.recall.tokens import estimate
from gitmem.util.model_answers import array_in
from tests.bench.claims import projects
from tests.bench.claims.__main__ import share
from tests.support.world import Clone

_RIGHT = {"true": ("holds",), "false": ("revise", "retire")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["ask", "score"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--verbose", action="store_true", help="List each wrong or unsure verdict")
    projects.add_arguments(parser)
    arguments = parser.parse_args()
    folder, chosen = arguments.folder.resolve(), projects.load(arguments)
    if arguments.step == "ask":
        for project in chosen:
            ask(project, folder)
        return
    print("| Project | Verdicts right | Unsure | Tokens a memory | False still served | True withheld |")
    print("|---|---:|---:|---:|---:|---:|")
    total = Counter()
    for project in chosen:
        counts = score(project, folder, arguments.verbose)
        print_row(project.name, counts)
        total += counts
    print_row("all", total)


def ask(project, folder):
    with projects.at_old(project) as clone:
        added = projects.add_statements(clone, project)
        projects.move_to_new(clone, project)
        shutil.copytree(clone.path, folder / project.name, symlinks=True)
    (folder / f"{project.name}.ids.json").write_text(json.dumps([memory.id for memory in added]))
    prompt = Clone(folder / project.name).mem("review", "--prompt").out
    (folder / f"{project.name}.prompt.md").write_text(prompt)


def score(project, folder, verbose):
    """Carry a project's answer out, and count. A revised text is the model's own, and counts as neither."""
    clone, answer = Clone(folder / project.name), folder / f"{project.name}.answer.json"
    prompt = (folder / f"{project.name}.prompt.md").read_text()
    items = {item["id"]: item for item in array_in(answer.read_text())}
    clone.mem("review", "--answers", answer, "--yes")
    now = {memory.id: memory for memory in clone.api.memories()}
    counts = Counter(tokens=estimate(prompt), asked=len(re.findall(r"(?m)^## [0-9a-f]{8} ", prompt)))
    for statement, key in zip(
        project.statements, json.loads((folder / f"{project.name}.ids.json").read_text()), strict=True
    ):
        label, verdict = statement["label"], items.get(key[:8], {}).get("verdict")
        if label == "unclear":
            continue
        is_served = key in now and now[key].state == "fresh"
        counts.update([label, (label, is_served and now[key].text == statement["text"].strip())])
        counts["withheld"] += label == "true" and not is_served
        if verdict:
            outcome = "unsure" if verdict == "unsure" else verdict in _RIGHT[label]
            counts.update(["answered", outcome])
            if verbose and outcome is not True:
                print(f"  {key[:8]} {label}, but {verdict}: {statement['text']}\n    {statement['reason']}")
    return counts


def print_row(name, counts):
    cells = [
        share(counts[True], counts[True] + counts[False]),
        share(counts["unsure"], counts["answered"]),
        str(counts["tokens"] // counts["asked"]),
        share(counts["false", True], counts["false"]),
        share(counts["withheld"], counts["true"]),
    ]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
