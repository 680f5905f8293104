import json
import random
import sys

from tests.bench.budget import texts
from tests.bench.budget.tokenizers import NAMES, count
from tests.bench.corpus import FLASK
from tests.bench.downloads import CommandError
from tests.bench.report import heading, row, share
from tests.bench.scratch import repository

BUDGETS = (200, 350, 500, 1000, 2000, 4000)
FILES, MEMORIES = 6, 110  # Each file has enough memories to overflow most budgets.


def cases(found):
    """(budget, context) for files that each have their own memories."""
    chance, files = random.Random(5), FLASK.files()
    paths = chance.sample(sorted(files), FILES)
    found = [text for text in found if 10 < len(text.strip()) < 1000]
    drafts = [
        {"text": " ".join(chance.sample(found, chance.randint(1, 3))), "kind": kind, "about": [path]}
        for path in paths
        for kind in chance.choices(["fact", "gotcha", "decision"], k=MEMORIES)
    ]
    with repository(files) as scratch:
        scratch.api.add_jsonl("\n".join(map(json.dumps, drafts)))
        return [(budget, scratch.api.context(paths=[path], budget=budget)) for path in paths for budget in BUDGETS]


def report(kind, results):
    """Prints a row, and returns the reference's shares of cases within budget and of those well filled."""
    used = {name: [count(name, context.text) / budget for budget, context in results] for name in NAMES}
    full = {name: [u for u, (_, c) in zip(used[name], results, strict=True) if c.omitted] for name in NAMES}
    within = {name: sum(u <= 1 for u in used[name]) for name in NAMES}
    filled = sum(u >= 0.7 for u in full[NAMES[0]])
    spreads = [f"{within[name]}; {min(full[name]):.0%} to {max(used[name]):.0%}" for name in NAMES]
    row(kind, len(results), *spreads, share(filled, len(full[NAMES[0]])))
    return within[NAMES[0]] / len(results), filled / len(full[NAMES[0]])


def main():
    results = []
    kinds = texts.measurement()
    heading("Cases within budget; share of the budget used", "Text", "Cases", *NAMES, "At least 70% used")
    for kind, found in kinds.items():
        report(kind, own := cases(found))
        results += own
    for budget in BUDGETS:
        report(f"All, at {budget:,} tokens", [case for case in results if case[0] == budget])
    within, filled = report("**All**", results)
    if within < 0.99 or filled < 0.99:
        sys.exit("Target missed: in 99% of cases, within budget and with at least 70% of it used")


if __name__ == "__main__":
    try:
        main()
    except CommandError as error:
        sys.exit(str(error))
