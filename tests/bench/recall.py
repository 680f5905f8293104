"""How often `search` and `context` find the memory that a later task needed."""

import argparse
import json
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.bench import scratch
from tests.bench.report import heading, row

UNRELATED = Path(__file__).with_name("unrelated_tasks.txt")
TARGET_HITS = 0.60
TARGET_SILENT = 0.90


def rows_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def load(api, memories):
    """The id of each memory, by its key."""
    now = datetime.now(UTC)
    lines = (
        json.dumps({"text": m["text"], "about": m["paths"], "created": (now - timedelta(m["age_days"])).isoformat()})
        for m in memories
    )
    return {memory["key"]: added.id for memory, added in zip(memories, api.add_jsonl("\n".join(lines)), strict=True)}


def measure(api, label, queries, ids):
    """Print a row, and return the shares of hits and of unrelated tasks that got nothing."""

    def hits(recall):
        found = ({memory.id for memory in recall(query)} & {ids[key] for key in query["relevant"]} for query in queries)
        return sum(map(bool, found)) / len(queries)

    searched = hits(lambda query: api.search(query["task"], paths=query["paths"]))
    served = hits(lambda query: api.context(query["task"], paths=query["paths"]).memories)
    served_blind = hits(lambda query: api.context(query["task"]).memories)
    tasks = UNRELATED.read_text().splitlines()
    silent = sum(not api.context(task).memories for task in tasks)
    row(label, f"{searched:.3f}", f"{served:.3f}", f"{served_blind:.3f}", f"{silent} of {len(tasks)}")
    return searched, silent / len(tasks)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with memories.jsonl and queries.jsonl")
    parser.add_argument("--model", help="also measure with this embedding model")
    args = parser.parse_args()
    memories, queries = (rows_of(args.data / f"{name}.jsonl") for name in ("memories", "queries"))
    paths = {path for item in memories + queries for path in item["paths"]}
    folders = {str(folder) for path in paths for folder in Path(path).parents}

    with scratch.repository(dict.fromkeys(paths - folders, b"")) as repo:
        ids = load(repo.api, memories)
        heading(
            "Recall", "Signals", "`search` hit@10", "`context`", "`context`, task only", "Unrelated tasks left alone"
        )
        searched, silent = measure(repo.api, "Words and paths", queries, ids)
        if args.model:
            repo.api.configure("model", args.model)
            measure(repo.api, "With embeddings", queries, ids)
    sys.exit(searched < TARGET_HITS or silent < TARGET_SILENT)


if __name__ == "__main__":
    main()
