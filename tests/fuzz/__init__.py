"""Seeded fuzzing of everything that reads what others wrote. docs/benchmarks.md describes the method."""
