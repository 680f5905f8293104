"""A long, seeded run of mixed operations over many clones. tests/bench/README.md gives the method."""
