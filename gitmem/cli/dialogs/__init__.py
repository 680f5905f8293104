"""Walking through proposals and memories in a terminal, with one key for each decision."""
