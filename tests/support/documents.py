"""Sample files to import: a rule file, and a decision record whose status is left to fill in."""

RULES = """\
# CLAUDE.md

This file provides guidance to Claude Code when working with this repository.

## Style
- Always use **type hints** in
  public code
- `Gateway.capture` refuses zero amounts
  - refunds do not
<!-- - Not this one -->

## Never
- Push straight to the main branch
- Log the number of a card

## Testing
Run the suite with:

```sh
pytest tests/unit/test_gone.py
```

Beware: `src/ledger.py` silently drops entries.

**Why:** it predates the queue.

| Command | Purpose |
|---|---|
| `make lint` | Checks the style |
"""

DECISION = """\
# 2. Use a queue

## Status

{}

## Context

Direct calls lost payments.

## Decision

We send every capture through a queue.
"""


def load(clone, *names, history=False, dry_run=False):
    """Import some files of a clone, or with none named all that it has, and return the report."""
    given = [(str(name), (clone.path / name).read_bytes()) for name in names]
    return clone.backend.import_files(given, history=history, dry_run=dry_run)
