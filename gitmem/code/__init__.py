"""Symbols and fingerprints of source files.

`reader` is the way in, `languages` picks the adapter for a file, and `outline` has the types that adapters return.
Users' records hold fingerprints, so every byte of a token is part of the stored format: see docs/adding-a-language.md.
"""
