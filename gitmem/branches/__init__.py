"""Which records apply to a checkout, through merges, squashes and rebases. It knows nothing of what code means.

Start with `rules.py`, which numbers the rules. The other modules find the facts that those rules ask about.
"""
