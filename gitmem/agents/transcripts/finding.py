"""Where clients keep their transcripts."""


def latest(root: str) -> str | None:
    raise NotImplementedError
