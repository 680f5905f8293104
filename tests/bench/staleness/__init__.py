"""Whether gitmem is right about staleness. tests/bench/README.md gives the method."""
