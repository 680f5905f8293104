"""Results as lines of text. Nothing here prints.

Result classes are imported only for the type checker, since loading them is slow and `git mem context` needs none.
"""
