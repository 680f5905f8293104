"""What gitmem has to know about a coding agent. Each client's module fills in one `ClientSpec`.

A hook imports this and its client's module on every prompt and tool call, so both must stay quick to import.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from gitmem.clients.rows import Row
from gitmem.clients.settings import Edit
from gitmem.clients.transcripts import Transcripts

# What a hook adds is wrapped in this tag, so that it can be told from the conversation when a transcript is read.
CONTEXT_TAG = "gitmem-context"
# This variable is set while a client runs as our extractor, which is no session of the user's.
EXTRACTING = "GITMEM_EXTRACTING"

# With this last argument, a hook answers only for guards. The hook after the same tool call does all the rest.
ONLY_GUARDS = "guards"

# The points in a session at which a hook can run.
Moment = Literal["start", "compact", "prompt", "before-tool", "after-tool", "turn-end", "end"]
Reply = dict[str, object]


class ClientSetup(NamedTuple):
    """How to tell that a client is in use, and what `git mem setup` does for it."""

    signs: tuple[str, ...] = ()  # Paths in the project. Any one of them shows that the client is in use.
    programs: tuple[str, ...] = ()  # So does any of these on PATH.
    edits: Callable[[str], Sequence[Edit]] = lambda root: ()  # Given the root of the work tree.
    todo: tuple[str, ...] = ()  # What the user has to do afterwards.
    export: str | None = None  # The format to export memory in, for a client that hooks cannot always reach.


def standard_reply(event_name: str, context: str) -> Reply:
    """Return the reply that most clients take from a hook."""
    return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": context}}


def reply_with_top_level_context(event_name: str, context: str) -> Reply:
    """Return the standard reply with the context at its top level too. Some clients need that, and some refuse it."""
    return {**standard_reply(event_name, context), "additionalContext": context}


def block_the_stop(event_name: str, request: str) -> Reply:
    """Return the reply by which most clients are told to go on with a request, when their turn would end."""
    return {"decision": "block", "reason": request}


def deny_the_call(event_name: str, reason: str) -> Reply:
    """Return the reply by which most clients are told not to run a tool."""
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": event_name, **decision}}


class Hooks(NamedTuple):
    """How a client's hooks differ from the usual."""

    reply: Callable[[str, str], Reply] = standard_reply  # Given the event's name and the text for the model.
    go_on: Callable[[str, str], Reply] | None = None  # The same at the end of a turn, if it can be asked for more.
    deny: Callable[[str, str], Reply] | None = None  # The same before a command, if that can be stopped.
    takes_context_before_tool: bool = False  # The model is shown a reply to the hook before a tool.
    events: Mapping[str, Moment] = {}  # Its names for events, beyond the common ones in agents/events.py.
    context_tags: tuple[str, ...] = ()  # Tags in which it puts the replies of earlier hooks into a prompt.
    hides_stderr: bool = False  # It shows the user only the `systemMessage` of a reply.


class RuleFile(NamedTuple):
    """A file of instructions in the project, or a folder of them, that a client shows its model by itself.

    Hooks and `export` leave out what these files say already, and `import` looks for them.
    """

    path: str
    # From the root only; also from each folder above a file that is read; or not known to be loaded, only imported.
    loaded: Literal["root", "nested", "never"] = "root"
    suffix: str | None = None  # Makes `path` a folder: its files with this ending are rules, at any depth.
    hidden_by: str | None = None  # It is not loaded where this file lies beside it.
    personal: bool = False  # Teammates do not have it, so an export cannot rely on it.
    doubtful: bool = False  # Some versions or settings do not load it, so a hook cannot rely on it.
    on_request: bool = False  # A file in this folder is loaded only if its front matter says when.
    max_bytes: int | None = None  # The rest is not loaded.
    max_lines: int | None = None


class Rules(NamedTuple):
    """All that a client loads by itself. The two functions are given the root of the repository's main worktree."""

    files: tuple[RuleFile, ...] = ()
    follows_imports: bool = False  # Whether `@path` in one of the files loads that file too.
    follows_globs: bool = True  # Whether opening a file loads the rules whose globs match it.
    user_files: Callable[[str], Sequence[RuleFile]] = lambda root: ()  # Outside the project, by absolute paths.
    memory_folder: Callable[[str], str] | None = None  # Where it keeps Markdown notes of its own, for `import`.
    mcp_name: str | None = None  # A pattern for the start of the name that it gives an MCP server, in lower case.

    def without_loading(self) -> "Rules":
        """Return the rules of a subagent, for which the same files are meant although it loads none."""
        return Rules(tuple(rule._replace(loaded="never") for rule in self.files))


class ExportFormat(NamedTuple):
    """The files that `git mem export` writes for a client."""

    main: str
    front_matter: str = ""  # Of the main file, when we create it.
    # The name of a file for the memories of some globs, with * for what tells it from the other such files.
    scoped: str | None = None
    scoped_front_matter: Callable[[Sequence[str]], str] = lambda globs: ""
    max_characters: int | None = None  # In one file.


class NewerHeadless(NamedTuple):
    """How to run a newer version of a client, which shows itself by refusing an option."""

    refused_option: str
    option: str  # Given in its place.
    files: Mapping[str, str]  # Settings to put in its working folder.


class Headless(NamedTuple):
    """How to have a client answer one prompt from stdin, with as few of the user's hooks, rules and tools as can be."""

    command: tuple[str, ...]
    answer_file: str | None = None  # Where in its working folder it leaves the answer, if not on stdout.
    env: Mapping[str, str] = {}
    newer: NewerHeadless | None = None


class ClientSpec(NamedTuple):
    """Everything that is particular to one client. Leave out the parts that it does not have."""

    setup: ClientSetup
    hooks: Hooks = Hooks()
    rules: Rules = Rules()
    export: ExportFormat | None = None
    transcripts: Transcripts | None = None
    headless: Headless | None = None
    # Returns another description if a hook's payload comes from a subagent, or from a client that runs these hooks too.
    variant: "Callable[[Row], ClientSpec | None]" = lambda payload: None

    def for_payload(self, payload: Row) -> "ClientSpec":
        """Return the description of whoever sent a hook's payload."""
        return self.variant(payload) or self
