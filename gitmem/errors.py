"""The errors that gitmem raises on purpose."""


class GitmemError(Exception):
    """An operation was refused or could not be done. `hint` is the next step, when there is one."""

    def __init__(self, message: str, *, hint: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


class InvalidInputError(GitmemError):
    """An argument or input file is not acceptable. Nothing was written."""


class NotFoundError(GitmemError):
    """An id, path, symbol or revision names nothing, or more than one thing."""


class GitError(GitmemError):
    """git failed, or did not answer in time."""


class PinnedError(InvalidInputError):
    """An agent tried to change the pinned memory `memory`, which is unchanged.

    `proposal` is the id under which the change waits for a person, or None if they have already rejected it.
    """

    def __init__(self, message: str, *, hint: str | None = None, memory: str = "", proposal: str | None = None) -> None:
        super().__init__(message, hint=hint)
        self.memory = memory
        self.proposal = proposal


class OutOfTime(BaseException):
    """A hook's time is up. It is no Exception, so that nothing on the way up mistakes it for its own failure."""
