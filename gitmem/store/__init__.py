"""The layout of records in a git tree, and the lock that writers hold."""
