"""The commands, in one file for each section of the help. The docstring of a command is its help."""
