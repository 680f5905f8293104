"""Finding the code that a statement is about, when its author names none. `infer.py` is the way in."""
