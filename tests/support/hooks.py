"""Sending an agent's hook events to gitmem."""

import json

from gitmem.agents.respond import respond


def fire(clone, event, *, session="one", client="claude", as_process=False, **fields):
    """Send one event, and return the context that the hook adds, or "" if it adds none.

    The hook runs in this process, where a test can patch it, unless `as_process` asks for the real command.
    """
    payload = json.dumps({"session_id": session, "cwd": str(clone.path), "hook_event_name": event, **fields})
    if as_process:
        answer = clone.mem("hook", client, stdin=payload).out.strip()
    else:
        answer = respond(client, [], payload.encode())
    if not answer:
        return ""
    return json.loads(answer)["hookSpecificOutput"]["additionalContext"]
