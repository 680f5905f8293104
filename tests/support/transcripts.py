"""One conversation in each client's transcript format. A reader must drop all that is marked INJECTED."""

import json

from gitmem.learn.transcripts.turns import Turn

ROOT = "/project"
PAY = f"{ROOT}/src/pay.py"
ASK, REPLY, ERROR = "No, use the café queue.", "Understood.", "KeyError: 'id'"
BLOCK = "# Project memory\nQuoted notes from earlier work.\n\n## Files\n- [0a1b2c3d] fact on `a.py`\n  > INJECTED\n"
HOOKED = f"<gitmem-context>\nINJECTED\n{BLOCK}</gitmem-context>"
TALK = [Turn("user", ASK), Turn("assistant", REPLY)]
EDIT = Turn("edit", "x = 1", ("src/pay.py",))
RUN = Turn("command", ERROR, command="pytest", failed=True)
# Calls whose results must leave no trace.
SILENT = [
    ("bash", {"command": "cd src && git mem context"}),
    ("bash", {"command": "cat AGENTS.md | head"}),
    ("read_file", {"file_path": f"{ROOT}/.cursor/rules/a.mdc"}),
    ("mcp__gitmem__context", {"path": "src/pay.py"}),
]
CALLS = [
    ("edit", {"file_path": PAY, "new_string": "x = 1"}, "", False),
    ("bash", {"command": "pytest"}, f"{ERROR}\n{HOOKED}", True),
    *((name, arguments, "INJECTED", False) for name, arguments in SILENT),
]


def claude_row(role, content, **more):
    return {"type": role, "cwd": ROOT, "message": {"role": role, "content": content}, **more}


def claude():
    yield {"type": "summary", "summary": "INJECTED"}
    yield claude_row("user", f"<system-reminder>INJECTED</system-reminder>{ASK}")
    for flag in ("isMeta", "isSidechain", "isCompactSummary"):
        yield claude_row("user", "INJECTED", **{flag: True})
    yield claude_row("user", "INJECTED", type="api-request-blob")
    yield claude_row("assistant", [{"type": "thinking", "thinking": "INJECTED"}, {"type": "text", "text": REPLY}])
    for n, (name, arguments, output, failed) in enumerate(CALLS):
        yield claude_row("assistant", [{"type": "tool_use", "id": f"c{n}", "name": name, "input": arguments}])
        result = {"type": "tool_result", "tool_use_id": f"c{n}", "content": output, "is_error": failed}
        yield claude_row("user", [result])


def codex():
    def item(kind, **payload):
        return {"type": "response_item", "payload": {"type": kind, **payload}}

    yield {"type": "session_meta", "payload": {"cwd": ROOT}}
    yield item("message", role="developer", content=[{"text": "INJECTED"}])
    yield item("message", role="user", content=[{"text": "# AGENTS.md instructions for /project\nINJECTED"}])
    yield item("message", role="user", content=[{"text": ASK}])
    yield {"type": "event_msg", "payload": {"type": "user_message", "message": ASK}}
    yield {"type": "compacted", "payload": {"message": "INJECTED"}}
    yield item("message", role="assistant", content=[{"text": REPLY}])
    yield item("custom_tool_call", name="apply_patch", input="*** Begin Patch\n*** Update File: src/pay.py\n+x = 1")
    for n, (name, arguments, output, failed) in enumerate(CALLS[1:]):
        yield item("function_call", name=name, arguments=json.dumps(arguments), call_id=f"c{n}")
        header = f"Wall time: 1 seconds\nProcess exited with code {failed:d}\nOutput:\n"
        yield item("function_call_output", call_id=f"c{n}", output=header + output)


def gemini():
    yield {"id": "a", "type": "user", "content": [{"text": "<hook_context>INJECTED</hook_context>"}, {"text": ASK}]}
    yield {"id": "b", "type": "gemini", "content": "Under"}
    calls = [
        {"name": name, "args": arguments, "status": "error" if failed else "success"}
        | {"result": [{"functionResponse": {"response": {"output": output}}}]}
        for name, arguments, output, failed in CALLS
    ]
    yield {"id": "b", "type": "gemini", "content": REPLY, "toolCalls": calls}
    yield {"id": "c", "type": "user", "content": "Taken back"}
    yield {"$rewindTo": "c"}


def copilot():
    yield {"type": "user.message", "data": {"content": ASK, "transformedContent": "INJECTED"}}
    yield {"type": "session.compaction_complete", "data": {"summaryContent": "INJECTED"}}
    requests = [{"toolCallId": f"c{n}", "name": c[0], "arguments": json.dumps(c[1])} for n, c in enumerate(CALLS)]
    yield {"type": "assistant.message", "data": {"content": REPLY, "toolRequests": requests}}
    for n, (_, _, output, failed) in enumerate(CALLS):
        data = {"toolCallId": f"c{n}", "result": {"content": output}, "shellExecution": {"exitCode": int(failed)}}
        yield {"type": "tool.execution_complete", "data": data}


def opencode():
    parts = [{"type": "text", "text": ASK}, {"type": "text", "text": "INJECTED", "synthetic": True}]
    yield {"info": {"role": "user", "summary": {"diffs": []}}, "parts": parts}
    yield {"info": {"role": "assistant", "summary": True}, "parts": [{"type": "text", "text": "INJECTED"}]}
    calls = [
        {"type": "tool", "tool": name, "state": {"input": arguments, "output": output, "metadata": {"exit": failed}}}
        for name, arguments, output, failed in CALLS
    ]
    yield {"info": {"role": "assistant"}, "parts": [{"type": "text", "text": REPLY}, *calls]}


def cursor():
    yield {"role": "user", "message": {"content": [{"text": f"<rules>INJECTED</rules><user_query>{ASK}</user_query>"}]}}
    edit = {"type": "tool_use", "name": "StrReplace", "input": {"path": PAY, "new_string": "x = 1"}}
    yield {"role": "assistant", "message": {"content": [{"text": f"{REPLY}\n[REDACTED]"}, edit]}}


def windsurf():
    yield {"type": "user_input", "user_input": {"user_response": ASK, "rules_applied": "INJECTED"}}
    yield {"type": "planner_response", "planner_response": {"response": REPLY}}
    yield {"type": "code_action", "code_action": {"path": f"file://{PAY}", "new_content": "x = 1"}}


def jsonl(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


AIDER = f"""
# aider chat started at 2026-01-01 09:00:00

#### /help

# aider chat started at 2026-01-02 09:00:00

> Added CONVENTIONS.md to the chat
#### /run git mem context
> INJECTED
#### /ask {ASK}

{REPLY}

> Applied edit to src/pay.py
"""
FULL = [*TALK, EDIT, RUN]
SAMPLES = {
    **{rows.__name__: (jsonl(rows()), FULL) for rows in (claude, codex, gemini, copilot)},
    **{rows.__name__: (jsonl(rows()), [*TALK, EDIT]) for rows in (cursor, windsurf)},
    "gemini-json": (json.dumps({"sessionId": "s", "messages": list(gemini())}, indent=2), FULL),
    "opencode": (json.dumps({"info": {"id": "s"}, "messages": list(opencode())}), FULL),
    "aider": (AIDER, [*TALK, EDIT._replace(text="")]),
    "text": (f"{BLOCK}\nUser: {ASK}\n<system-reminder>\nUser: INJECTED\n</system-reminder>\nAI: {REPLY}\n", TALK),
}
