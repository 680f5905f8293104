"""One adapter for each language."""
