"""A model on loopback that makes scripted tool calls, in each vendor's streaming format, and keeps what it was sent."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

DONE = "## Objective"  # A heading that OpenCode 2 demands of a summary. It ends any other reply as well.


class Call(NamedTuple):
    name: str
    arguments: dict | str  # Text is for a free-form tool.
    namespace: str | None = None
    tokens: int = 1  # How full the reply says that the context is.


def _tokens(call):
    return call.tokens if call else 1


def _anthropic(call, key):
    if call:
        block = {"type": "tool_use", "id": key, "name": call.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": DONE}
    usage = {"input_tokens": _tokens(call), "output_tokens": 1}
    message = {"id": key, "type": "message", "role": "assistant", "model": "stub", "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(call, key):
    if call and isinstance(call.arguments, str):
        item = {"type": "custom_tool_call", "call_id": key, "name": call.name, "input": call.arguments}
    elif call:
        item = {"type": "function_call", "call_id": key, "name": call.name, "namespace": call.namespace}
        item["arguments"] = json.dumps(call.arguments)
    else:
        item = {"type": "message", "role": "assistant", "id": key, "content": [{"type": "output_text", "text": DONE}]}
    usage = {"input_tokens": _tokens(call), "output_tokens": 0, "total_tokens": _tokens(call)}
    return [
        {"type": "response.created", "response": {"id": key}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": key, "usage": usage}},
    ]


def _gemini(call, key):
    part = {"functionCall": {"name": call.name, "args": call.arguments}} if call else {"text": DONE}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def _chat(call, key):
    delta = {"role": "assistant", "content": None if call else DONE}
    if call:
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        delta["tool_calls"] = [{"index": 0, "id": key, "type": "function", "function": function}]
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if call else "stop"}
    usage = {"prompt_tokens": _tokens(call), "completion_tokens": 0, "total_tokens": _tokens(call)}
    return [{"id": key, "object": "chat.completion.chunk", "model": "stub", "choices": [choice], "usage": usage}]


_FORMATS = {
    "/messages": _anthropic,
    "/responses": _responses,
    ":streamGenerateContent": _gemini,
    "/chat/completions": _chat,
}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(errors="replace")
        reply = next((form for end, form in _FORMATS.items() if self.path.partition("?")[0].endswith(end)), None)
        if reply is None:
            self.send_error(404)
            return
        call, requests = None, self.server.requests
        if json.loads(body).get("tools"):  # The others ask for titles and the like.
            requests.append(body)
            call = next(self.server.script, None)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in reply(call, f"call_{len(requests)}"):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if reply is _chat:
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *_):
        pass


class StubModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = iter(())
        self.requests = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
