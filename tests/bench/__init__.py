"""Benchmarks. They are run through the Makefile, and pytest does not collect them."""
