"""Telling the user that a hook failed, where the client would hide what the hook wrote to stderr."""

import json

from gitmem import clients
from gitmem.agents import events
from gitmem.clients.rows import parsed
from gitmem.util import textfiles


def reply(client: str, payload: bytes, problem: str) -> str:
    """Return what to print so that the user sees a problem, or nothing. A tool call is too frequent to say it at."""
    fields = parsed(textfiles.decode_leniently(payload))
    if not isinstance(fields, dict):
        return ""
    hooks = clients.load(client).for_payload(fields).hooks
    event = events.parse(fields, "", hooks)
    if hooks.hides_stderr and event.session and event.moment in ("start", "prompt"):
        return json.dumps({"systemMessage": f"gitmem: {problem}"})
    return ""
