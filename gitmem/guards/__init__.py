"""Finding what guards forbid. A guard is data: nothing in it is run, and it is no regular expression.

`grammars.py` says how a file is read, and `readings.py` and `imports.py` what a pattern stands for there.
`patterns.py` finds it, `novelty.py` tells new places from old ones, and `commands.py` finds a command in a shell line.
"""
