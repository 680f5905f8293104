"""The tools. Their docstrings and the descriptions of their parameters are what an agent reads."""

import json
import threading
from collections.abc import Callable, Sequence
from typing import Annotated

from mcp.types import CallToolResult, TextContent
from pydantic import Field

from gitmem import GitmemError, Memory
from gitmem.backend import Backend, work_tree_chooser
from gitmem.mcp import views, writes
from gitmem.mcp.views import View
from gitmem.model.drafts import Draft, Forbidden
from gitmem.model.vocabulary import AttemptOutcome, StatementKind
from gitmem.util.markdown import code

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
Forbid = Annotated[
    tuple[str, ...],
    Field(description="For a rule: ast-grep patterns of code that must not be added within `about`, as `print($$$)`."),
]
Example = Annotated[tuple[str, ...], Field(description="For each pattern in `forbid`, code that it matches.")]
ForbidCommand = Annotated[tuple[str, ...], Field(description="The first words of commands that must not be run.")]
Cwd = Annotated[
    str | None,
    Field(description="The absolute path of the folder that you work in. Give it if that may be another work tree."),
]

Respell = Callable[[Sequence[str]], tuple[str, ...]]  # Returns paths as the chosen work tree takes them.

_GUESS = "This is for the work tree {root}. If you are working in another, call again with `cwd`."


class Tools:
    """The tools of one server. With an `outbox`, new memories go to that file."""

    def __init__(self, outbox: str | None) -> None:
        self.client = ""  # As it names itself. A server has only one.
        self._outbox = outbox
        self._chooser = work_tree_chooser()
        self._lock = threading.Lock()  # Calls take turns, since the SDK's threads would share the parsers.

    def call(
        self,
        operation: Callable[[Backend, Respell], View],
        cwd: str | None,
        paths: Sequence[str] = (),
        *,
        writing: bool = False,
        markdown: bool = False,
    ) -> CallToolResult:
        """Run an operation in the work tree that `cwd` and the paths show, and return its answer or its error.

        The repository is opened anew. The answer is text: JSON, or with `markdown` its `text` and warnings. It also
        goes out as structured content.
        """
        warnings: list[str] = []
        try:
            with self._lock:
                choice = self._chooser.choose(cwd, paths, writing=writing)
                repo = Backend.at_root(choice.root, warn=warnings.append)
                answer = operation(repo, lambda some: tuple(choice.paths.get(path, path) for path in some))
        except GitmemError as error:
            return failure(error)
        if warnings:
            answer["warnings"] = warnings
        if choice.is_one_of_several:
            answer["work_tree"] = choice.root
        if choice.is_a_guess:
            answer["work_tree_note"] = guess = _GUESS.format(root=code(choice.root or ""))
            if markdown:
                answer["text"] += f"\n{guess}\n"
        answer = views.inert(answer)
        if markdown:
            text = answer["text"] + "".join(f"\nWarning: {warning}" for warning in answer.get("warnings", ()))
        else:
            text = json.dumps(answer, ensure_ascii=False, separators=(",", ":"))
        return CallToolResult(content=[TextContent(type="text", text=text)], structured_content=answer)

    def context(
        self,
        task: Annotated[str, Field(description="What you are about to do, or an error message.")] = "",
        paths: Paths = (),
        budget: Budget = None,
        cwd: Cwd = None,
    ) -> CallToolResult:
        """Get the decisions, conventions, gotchas and past fixes that bear on a task, best first.

        Call it before you start, and before you edit unfamiliar files. With no task or path, it follows the files
        changed on this branch.
        """

        def read(repo: Backend, respell: Respell) -> View:
            return views.context(repo.context_for(self.client, task, paths=respell(paths), budget=budget))

        return self.call(read, cwd, paths, markdown=True)

    def search(
        self,
        query: Annotated[str, Field(description="Words, names in the code, or an error message.")],
        paths: Paths = (),
        limit: Annotated[int, Field(ge=1, le=100, description="The most memories to return.")] = 10,
        cwd: Cwd = None,
    ) -> CallToolResult:
        """Find memories, best first. A `stale` one rests on code that has changed, and may no longer be true."""

        def read(repo: Backend, respell: Respell) -> View:
            return views.memory_list(repo.search(query, paths=respell(paths), limit=limit))

        return self.call(read, cwd, paths)

    def show(
        self,
        id: Annotated[str, Field(description="A memory's id; or a file, folder or FILE::SYMBOL.")],
        cwd: Cwd = None,
    ) -> CallToolResult:
        """Read a memory in full, with the diff of its code if it is stale; or all that is known of some code."""

        def read(repo: Backend, respell: Respell) -> View:
            found = repo.show(*respell([id]))
            if isinstance(found, Memory):
                return views.in_full(found)
            return views.entity(found)

        return self.call(read, cwd, [id])

    def impact(
        self,
        anchor: Annotated[str, Field(description="A file, FILE::SYMBOL, or the unique name of a symbol.")],
        cwd: Cwd = None,
    ) -> CallToolResult:
        """List the callers, importers, tests and memories of some code. Call it before changing how that behaves."""
        return self.call(lambda repo, respell: views.impact(repo.impact(*respell([anchor]))), cwd, [anchor])

    def map(self, paths: Paths = (), budget: Budget = None, cwd: Cwd = None) -> CallToolResult:
        """Outline the most used code, or that around `paths`, and mark where memory exists. Use it to find your way."""

        def read(repo: Backend, respell: Respell) -> View:
            return views.outline(repo.map(respell(paths), budget=budget))

        return self.call(read, cwd, paths, markdown=True)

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
        cwd: Cwd = None,
        forbid: Forbid = (),
        example: Example = (),
        forbid_command: ForbidCommand = (),
    ) -> CallToolResult:
        """Keep what a later session should know and the code does not say: a user's correction, a decision and
        its reason, a convention, a gotcha, a fix or a failed attempt.

        It is shared with the team, so leave out secrets and the progress of this task. For a statement about code,
        give its deciding lines in `on`. With neither `on` nor `about`, they are looked for by the words of the text.
        If the result lists `conflicts`, revise or forget the wrong one.
        """
        forbidden = Forbidden(forbid or None, example or None, forbid_command or None)
        draft = Draft(text, kind=kind, why=why, tags=tags, outcome=outcome, commit=commit or None, forbidden=forbidden)

        def write(repo: Backend, respell: Respell) -> View:
            return writes.remember(repo, draft._replace(on=respell(on), about=respell(about)), self._outbox)

        return self.call(write, cwd, [*on, *about], writing=True)

    def confirm(self, id: Id, cwd: Cwd = None) -> CallToolResult:
        """Declare a memory true of the code as it is now. Check first: `show` gives what changed."""
        return self.call(lambda repo, _: writes.confirm(repo, id), cwd, writing=True)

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
        cwd: Cwd = None,
        forbid: Forbid = (),
        example: Example = (),
        forbid_command: ForbidCommand = (),
    ) -> CallToolResult:
        """Correct a memory, or tie it to other code. What you leave out is kept, and so is its history."""
        changes = {"text": text, "kind": kind, "why": why, "outcome": outcome, "commit": commit or None}
        guards = {"forbid": forbid or None, "example": example or None, "forbid_command": forbid_command or None}

        def write(repo: Backend, respell: Respell) -> View:
            return writes.revise(
                repo, id, {**changes, **guards, "on": respell(on) or None, "about": respell(about) or None}
            )

        return self.call(write, cwd, [*on, *about], writing=True)

    def forget(self, id: Id, why: Why = None, cwd: Cwd = None) -> CallToolResult:
        """Retire a memory that is wrong or no longer matters. Its history stays, and `confirm` restores it."""
        return self.call(lambda repo, _: writes.forget(repo, id, why), cwd, writing=True)


def failure(error: GitmemError) -> CallToolResult:
    """Return an error and its hint as the result of a call."""
    message = error.message
    if error.hint:
        message += f"\nHint: {error.hint}"
    return CallToolResult(content=[TextContent(type="text", text=views.inert(message))], is_error=True)
