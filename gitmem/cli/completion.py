"""Shell completion."""

import click


@click.command()
def completion() -> None:
    """Print a shell completion script."""
