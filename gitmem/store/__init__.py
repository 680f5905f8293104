"""What a clone keeps: the layout of records in a git tree, the writers' lock, and the local files under .git/gitmem."""
