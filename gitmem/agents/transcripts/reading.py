"""Reading a transcript in whichever format it has."""

from collections.abc import Callable

from gitmem.agents.transcripts.turns import Transcript


def read(source: str, root: str, warn: Callable[[str], None]) -> Transcript:
    raise NotImplementedError
