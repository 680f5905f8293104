"""The tools. Their docstrings and the descriptions of their parameters are what an agent reads."""

import json
import threading
from collections.abc import Callable
from typing import Annotated

from mcp.types import CallToolResult, TextContent
from pydantic import Field

from gitmem import GitmemError, Memory
from gitmem.backend import Backend
from gitmem.mcp import views, writes
from gitmem.mcp.views import View
from gitmem.model.drafts import Draft
from gitmem.model.vocabulary import AttemptOutcome, StatementKind

# The parameters that several tools share.
# Lists default to empty, since some clients reject a schema that also allows null.
Paths = Annotated[tuple[str, ...], Field(description="Files, folders or FILE::SYMBOL, from the root or absolute.")]
Budget = Annotated[int | None, Field(ge=1, description="The most tokens to use.")]
Id = Annotated[str, Field(description="A memory's id, as shown in brackets.")]
Kind = Annotated[
    StatementKind | None,
    Field(description="A fix is guarded against being undone. A note is longer Markdown that explains a module."),
]
On = Annotated[
    tuple[str, ...],
    Field(
        description="The deciding lines, as FILE:FIRST-LAST: the few that make it true, also in a constant or a "
        "callee. It goes stale when they change. FILE::SYMBOL or FILE watches all of that code."
    ),
]
About = Annotated[tuple[str, ...], Field(description="Files, folders or globs where it applies, whatever they hold.")]
Why = Annotated[str | None, Field(description="The reason.")]
Outcome = Annotated[AttemptOutcome | None, Field(description="Of an attempt.")]
Commit = Annotated[str | None, Field(description="The commit that made a fix, if it is committed.")]


class Tools:
    """The tools of one server. With an `outbox`, new memories go to that file."""

    def __init__(self, outbox: str | None) -> None:
        self._outbox = outbox
        self._lock = threading.Lock()  # Calls take turns, since the SDK's threads would share the parsers.

    def call(self, operation: Callable[[Backend], View], *, markdown: bool = False) -> CallToolResult:
        """Run an operation on the repository, which is opened anew, and return its answer or its error.

        The answer goes out as structured content, and again as text: as JSON, or with `markdown` its `text` alone.
        """
        warnings: list[str] = []
        try:
            with self._lock:
                answer = operation(Backend.at_root(warn=warnings.append))
        except GitmemError as error:
            return _failure(error)
        if warnings:
            answer["warnings"] = warnings
        answer = views.inert(answer)
        text = answer["text"] if markdown else json.dumps(answer, ensure_ascii=False, separators=(",", ":"))
        return CallToolResult(content=[TextContent(type="text", text=text)], structured_content=answer)

    def context(
        self,
        task: Annotated[str, Field(description="What you are about to do, or an error message.")] = "",
        paths: Paths = (),
        budget: Budget = None,
    ) -> CallToolResult:
        """Get the decisions, conventions, gotchas and past fixes that bear on a task, best first.

        Call it before you start, and before you edit unfamiliar files. With no task or path, it follows the files
        changed on this branch.
        """
        return self.call(lambda repo: views.context(repo.context(task, paths=paths, budget=budget)), markdown=True)

    def search(
        self,
        query: Annotated[str, Field(description="Words, names in the code, or an error message.")],
        paths: Paths = (),
        limit: Annotated[int, Field(ge=1, le=100, description="The most memories to return.")] = 10,
    ) -> CallToolResult:
        """Find memories, best first. A `stale` one rests on code that has changed, and may no longer be true."""
        return self.call(lambda repo: views.memory_list(repo.search(query, paths=paths, limit=limit)))

    def show(
        self, id: Annotated[str, Field(description="A memory's id; or a file, folder or FILE::SYMBOL.")]
    ) -> CallToolResult:
        """Read a memory in full, with the diff of its code if it is stale; or all that is known of some code."""

        def read(repo: Backend) -> View:
            found = repo.show(id)
            if isinstance(found, Memory):
                return views.in_full(found)
            return views.entity(found)

        return self.call(read)

    def impact(
        self, anchor: Annotated[str, Field(description="A file, FILE::SYMBOL, or the unique name of a symbol.")]
    ) -> CallToolResult:
        """List the callers, importers, tests and memories of some code. Call it before changing how that behaves."""
        return self.call(lambda repo: views.impact(repo.impact(anchor)))

    def map(self, paths: Paths = (), budget: Budget = None) -> CallToolResult:
        """Outline the most used code, or that around `paths`, and mark where memory exists. Use it to find your way."""
        return self.call(lambda repo: views.outline(repo.map(paths, budget=budget)), markdown=True)

    def remember(
        self,
        text: Annotated[str, Field(description="One statement that makes sense without this conversation.")],
        kind: Kind = None,
        on: On = (),
        about: About = (),
        why: Why = None,
        tags: Annotated[tuple[str, ...], Field(description="Extra words to find it by.")] = (),
        outcome: Outcome = None,
        commit: Commit = None,
    ) -> CallToolResult:
        """Keep what a later session should know and the code does not say: a user's correction, a decision and
        its reason, a convention, a gotcha, a fix or a failed attempt.

        It is shared with the team, so leave out secrets and the progress of this task. For a statement about code,
        give its deciding lines in `on`. With neither `on` nor `about`, they are looked for by the words of the text.
        If the result lists `conflicts`, revise or forget the wrong one.
        """
        draft = Draft(text, kind=kind, on=on, about=about, why=why, tags=tags, outcome=outcome, commit=commit or None)
        return self.call(lambda repo: writes.remember(repo, draft, self._outbox))

    def confirm(self, id: Id) -> CallToolResult:
        """Declare a memory true of the code as it is now. Check first: `show` gives what changed."""
        return self.call(lambda repo: writes.confirm(repo, id))

    def revise(
        self,
        id: Id,
        text: Annotated[str | None, Field(description="The whole new text.")] = None,
        kind: Kind = None,
        on: On = (),
        about: About = (),
        why: Why = None,
        outcome: Outcome = None,
        commit: Commit = None,
    ) -> CallToolResult:
        """Correct a memory, or tie it to other code. What you leave out is kept, and so is its history."""
        changes = {"text": text, "kind": kind, "on": on or None, "about": about or None, "why": why, "outcome": outcome}
        return self.call(lambda repo: writes.revise(repo, id, changes | {"commit": commit or None}))

    def forget(self, id: Id, why: Why = None) -> CallToolResult:
        """Retire a memory that is wrong or no longer matters. Its history stays, and `confirm` restores it."""
        return self.call(lambda repo: writes.forget(repo, id, why))


def _failure(error: GitmemError) -> CallToolResult:
    """Return an error and its hint as the result of a call."""
    message = error.message
    if error.hint:
        message += f"\nHint: {error.hint}"
    return CallToolResult(content=[TextContent(type="text", text=views.inert(message))], is_error=True)
