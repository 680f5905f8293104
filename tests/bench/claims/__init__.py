"""Statements as people write them, on real projects: which false ones are caught, and which reach a prompt."""
