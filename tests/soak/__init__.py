"""A long, seeded run of mixed operations over many clones. docs/benchmarks.md gives the method."""
