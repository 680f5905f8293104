"""The tables of the cache. All of them can be built again from the refs.

A column named `record` or `source` holds the `number` of a row in `records` or `sources`. Those numbers differ from
clone to clone. Paths are blobs, since they need not be UTF-8.
"""

import sqlite3

# Raise this whenever the schema, or the meaning of anything derived, changes. Each version has its own file,
# so two installed releases do not undo each other's work.
VERSION = 11

# With 1, which is all that SQLite knows before 3.27, a letter that has two accents keeps them.
_REMOVE_DIACRITICS = 2 if sqlite3.sqlite_version_info >= (3, 27) else 1

STATEMENTS = (
    # The trees that records are read from: the local ref, each fetched ref, and the private store.
    # `tree` is the one that was last read in full, or NULL if the source must be read again.
    "CREATE TABLE sources (number INTEGER PRIMARY KEY, name TEXT UNIQUE, tree TEXT)",
    # Every record, tombstones aside. The columns from `origin_key` on are NULL unless it is a version of a memory.
    # `type` is `purged` if a tombstone erased its memory, and `foreign` if a newer release wrote it.
    # `standing` is what `mood.is_standing` says.
    """CREATE TABLE records (
        number INTEGER PRIMARY KEY, id TEXT UNIQUE, blob TEXT, memory TEXT, type TEXT, origin_commit TEXT,
        private INTEGER, origin_key TEXT, kind TEXT, created TEXT, nonce TEXT, wording_key TEXT, gist TEXT,
        property_key TEXT, project_wide INTEGER, pinned INTEGER, standing INTEGER
    )""",
    "CREATE INDEX records_by_memory ON records (memory)",
    """CREATE INDEX records_by_commit ON records (origin_commit, created, nonce)
        WHERE origin_key IS NOT NULL AND NOT private""",
    "CREATE INDEX records_by_wording ON records (wording_key)",
    "CREATE INDEX records_by_kind ON records (kind, created)",
    "CREATE INDEX project_wide_or_pinned_records ON records (memory) WHERE project_wide OR pinned",
    "CREATE INDEX retirements ON records (memory) WHERE type = 'retire'",
    # One row: the size of `records`, which every search needs and SQLite would have to count.
    "CREATE TABLE record_count (total INTEGER)",
    "INSERT INTO record_count VALUES (0)",
    # The stored bytes of each record that is neither purged nor foreign.
    "CREATE TABLE record_bytes (record INTEGER PRIMARY KEY, raw BLOB)",
    # Which source holds which record.
    "CREATE TABLE source_records (source INTEGER, record INTEGER, PRIMARY KEY (source, record)) WITHOUT ROWID",
    # What could not be read, and why. `id` is that of a record, of a tombstone's memory, or of a folder's tree.
    "CREATE TABLE rejected (source INTEGER, id TEXT, reason TEXT, PRIMARY KEY (source, id)) WITHOUT ROWID",
    # The tombstones that are in force. `raw` is NULL for one from a newer release.
    "CREATE TABLE trusted_tombstones (source INTEGER, memory TEXT, blob TEXT, raw BLOB, PRIMARY KEY (memory, source))",
    # The tombstones that have no effect, because the trust policy does not accept their signature.
    """CREATE TABLE untrusted_tombstones (
        source INTEGER, memory TEXT, blob TEXT, raw BLOB, PRIMARY KEY (memory, source)
    )""",
    # At most one row: the stamp of the trust policy by which the tombstones were sorted into those two tables.
    "CREATE TABLE trust_policy (stamp TEXT)",
    # Each origin of shared versions, with one record that spells it out.
    # It is `settled` once its work is known to be on the shared default branch.
    "CREATE TABLE origins (origin_key TEXT PRIMARY KEY, record INTEGER, settled INTEGER) WITHOUT ROWID",
    "CREATE INDEX unsettled_origins ON origins (origin_key) WHERE NOT settled",
    # The origins that each observation (a `witness` or `landed` record) speaks for.
    "CREATE TABLE observed_origins (origin_key TEXT, record INTEGER, PRIMARY KEY (origin_key, record)) WITHOUT ROWID",
    # The memories at the ends of each relation.
    "CREATE TABLE relation_ends (end_memory TEXT, record INTEGER, PRIMARY KEY (end_memory, record)) WITHOUT ROWID",
    # Each anchor and scope of each version. It repeats what ranking needs of the record, so that all that is known
    # of a file is read from a few pages. The empty symbol stands for none.
    """CREATE TABLE locations (
        path BLOB, symbol TEXT, form TEXT, record INTEGER, memory TEXT, kind TEXT, created TEXT, pinned INTEGER,
        gist TEXT, PRIMARY KEY (path, symbol, form, record)
    ) WITHOUT ROWID""",
    "CREATE INDEX glob_locations ON locations (path) WHERE form = 'glob'",
    # The code that memories name, just once for each blob that it was recorded in. The empty symbol stands for none.
    "CREATE TABLE named_code (symbol TEXT, path BLOB, blob TEXT, PRIMARY KEY (symbol, path, blob)) WITHOUT ROWID",
    # What each version's text cites: a path, or the longest word of a name or a value.
    "CREATE TABLE citations (cited BLOB, is_path INTEGER, record INTEGER, PRIMARY KEY (cited, record)) WITHOUT ROWID",
    # The patterns and commands that each version forbids, and the commands that its text names.
    # `program` is the first word of a command, and empty for a pattern.
    "CREATE TABLE watched (program TEXT, text TEXT, record INTEGER, PRIMARY KEY (program, text, record)) WITHOUT ROWID",
    # The full-text index of what each version says, and of where it applies. Its rowid is the record's number.
    # The words of evidence that was inferred are in `inferred`, and not in `location`.
    f"""CREATE VIRTUAL TABLE search_terms USING fts5 (
        text, location, inferred, content = '', tokenize = 'porter unicode61 remove_diacritics {_REMOVE_DIACRITICS}'
    )""",
    # The commit graph. `cache/commits.py` explains numbers and editions. `parents` has numbers, and `history` is the
    # compressed set of all ancestors, for some commits only.
    "CREATE TABLE commit_editions (id INTEGER UNIQUE, shallow TEXT, depth INTEGER, floor TEXT)",
    """CREATE TABLE commits (
        edition INTEGER, number INTEGER, id TEXT, parents TEXT, committed INTEGER, authored INTEGER, tree TEXT,
        may_revert INTEGER, history BLOB, PRIMARY KEY (edition, number)
    ) WITHOUT ROWID""",
    "CREATE UNIQUE INDEX commits_by_id ON commits (edition, id)",
    "CREATE INDEX commits_by_tree ON commits (edition, tree, number)",
    "CREATE INDEX possible_reverts ON commits (edition, may_revert) WHERE may_revert",
    # What `ResultCache` keeps.
    "CREATE TABLE cached_results (key TEXT UNIQUE, stamp TEXT, value BLOB)",
)
