"""How many ordinary texts the credential scan refuses."""

import json
import sys
from pathlib import Path

from gitmem.model.credentials import SecretScanner

TARGET = 0.001

if __name__ == "__main__":
    files = sorted(Path(sys.argv[1]).glob("*.jsonl"))
    rows = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    found = list(filter(None, (SecretScanner().find(row.get("text") or row["task"]) for row in rows)))
    print(f"{len(found)} of {len(rows):,} texts flagged ({len(found) / len(rows):.3%})", *found, sep="\n")
    sys.exit(len(found) > TARGET * len(rows))
