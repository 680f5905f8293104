"""A disposable SQLite index of the records, and a memo of derived answers."""
