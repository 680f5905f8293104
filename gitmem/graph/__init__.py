"""The code graph: who defines, imports and uses what.

- `scan` reads one file into `facts`, which `sources` caches by content.
- `modules` finds the file that an import means, among the `project_files`.
- `resolve` follows a name to its definition, and `names` guesses where that fails. `links` does both for one file.
- `survey` keeps the links of every file, for questions about callers.
- `graph` is what the rest of gitmem asks, and `callees` caches the one answer that hooks need.
"""
