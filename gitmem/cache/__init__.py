"""A disposable SQLite index of the records, and a cache of results that were costly to work out."""
