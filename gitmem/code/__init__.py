"""Symbols and fingerprints of source files."""
