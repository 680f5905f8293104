"""Reading and writing the terminal. Hooks use `progress` and `stdout`, so those two must not import click."""
