"""Whether gitmem is right about staleness. docs/benchmarks.md gives the method."""
