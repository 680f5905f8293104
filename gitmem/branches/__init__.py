"""Which records apply to a checkout, through merges, squashes and rebases. It knows nothing of what code means.

Start with `placement.py`, which numbers the rules. docs/branches.md explains them with examples.
"""
