"""Seeded fuzzing of everything that reads what others wrote. tests/bench/README.md describes the method."""
