"""A scripted model behind a real HTTP server on loopback. It speaks the APIs in APIS."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

UNCACHED, CACHED, OUTPUT = 10, 990, 7


@dataclass
class Say:
    """The model's answer: some text, and at most one tool call as (name, arguments)."""

    text: str = ""
    call: tuple | None = None
    usage: bool = True
    cut: bool = False  # the connection drops in the middle
    pause: threading.Event | None = None  # a stream waits for this after its first event


@dataclass
class Raw:
    status: int
    body: str = ""
    headers: dict = field(default_factory=lambda: {"Retry-After": "0"})


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        return json.dumps(self.body)

    @property
    def tool_results(self):
        return [each["content"] for each in self.body["messages"] if each["role"] == "tool"]


def arguments_of(say):
    return say.call[1] if isinstance(say.call[1], str) else json.dumps(say.call[1])


def chat(say, number, request):
    message = {"role": "assistant", "content": say.text or None}
    if say.call:
        function = {"name": say.call[0], "arguments": arguments_of(say)}
        message["tool_calls"] = [
            {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        ]
    finish = "tool_calls" if say.call else "stop"
    usage = {
        "prompt_tokens": UNCACHED + CACHED,
        "completion_tokens": OUTPUT,
        "total_tokens": UNCACHED + CACHED + OUTPUT,
    }
    usage = (
        {"usage": usage | {"prompt_tokens_details": {"cached_tokens": CACHED}}} if say.usage else {}
    )
    head = {"id": f"chat_{number}", "object": "chat.completion", "created": 1, "model": "m"}
    events = [
        head | {"choices": [{"index": 0, "delta": message}]},
        head | {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]},
    ]
    if request.get("stream_options", {}).get("include_usage"):
        events.append(head | {"choices": []} | usage)
    whole = head | {"choices": [{"index": 0, "message": message, "finish_reason": finish}]} | usage
    return whole, [*events, "[DONE]"]


def responses(say, number, _request):
    item = {"type": "message", "id": f"msg_{number}", "role": "assistant", "status": "completed"}
    item["content"] = [{"type": "output_text", "text": say.text, "annotations": []}]
    if say.call:
        item = {"type": "function_call", "id": f"fc_{number}", "call_id": f"call_{number}"}
        item |= {"name": say.call[0], "arguments": arguments_of(say)}
    usage = {"input_tokens": UNCACHED + CACHED, "input_tokens_details": {"cached_tokens": CACHED}}
    usage |= {"output_tokens": OUTPUT, "total_tokens": UNCACHED + CACHED + OUTPUT}
    whole = {
        "id": f"resp_{number}",
        "object": "response",
        "status": "completed",
        "error": None,
        "output": [item],
    }
    whole["usage"] = usage if say.usage else None
    return whole, [
        {"type": "response.created", "response": {"id": whole["id"], "usage": None}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": whole},
    ]


def messages(say, number, _request):
    block, empty = {"type": "text", "text": say.text}, {"text": ""}
    delta = {"type": "text_delta", "text": say.text}
    if say.call:
        block = {
            "type": "tool_use",
            "id": f"toolu_{number}",
            "name": say.call[0],
            "input": say.call[1],
        }
        empty, delta = (
            {"input": {}},
            {"type": "input_json_delta", "partial_json": arguments_of(say)},
        )
    stop = {"stop_reason": "tool_use" if say.call else "end_turn", "stop_sequence": None}
    usage = {
        "input_tokens": UNCACHED,
        "cache_read_input_tokens": CACHED - 90,
        "cache_creation_input_tokens": 90,
    }
    head = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "m"}

    def counts(known):
        return {"usage": known} if say.usage else {}

    return head | {"content": [block]} | stop | counts(usage | {"output_tokens": OUTPUT}), [
        {
            "type": "message_start",
            "message": head | {"content": []} | counts(usage | {"output_tokens": 1}),
        },
        {"type": "content_block_start", "index": 0, "content_block": block | empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop} | counts({"output_tokens": OUTPUT}),
        {"type": "message_stop"},
    ]


def gemini(say, _number, _request):
    part = {"text": say.text}
    if say.call:
        part = {"functionCall": {"name": say.call[0], "args": say.call[1]}}
    whole = {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]
    }
    return whole, [whole]


APIS = {
    "/v1/chat/completions": chat,
    "/v1/responses": responses,
    "/v1/messages": messages,
    "/v1beta/models/m:streamGenerateContent": gemini,
}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def send(self, status, body, headers, cut=False):
        self.send_response(status)
        for name, value in (
            {"Content-Type": "application/json", "Content-Length": len(body.encode())} | headers
        ).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2 if cut else None].encode())

    def do_POST(self):
        api = APIS.get(self.path.split("?")[0])
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if api is None:
            return self.send(404, "{}", {})
        request = Request(
            self.path, {name.lower(): value for name, value in self.headers.items()}, body
        )
        self.server.requests.append(request)
        answer = self.server.model(request)
        if isinstance(answer, Raw):
            return self.send(answer.status, answer.body, answer.headers)
        self.server.answers.append(answer)
        whole, events = api(answer, len(self.server.answers), body)
        if not body.get("stream") and not self.path.endswith("alt=sse"):
            return self.send(200, json.dumps(whole), {}, answer.cut)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events[: 1 if answer.cut else None]:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(
                f"{name}data: {event if event == '[DONE]' else json.dumps(event)}\n\n".encode()
            )
            if answer.pause:
                answer.pause.wait(60)
        return None


class Endpoint(ThreadingHTTPServer):
    """`model` takes a Request and gives a Say or a Raw."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        site = (
            f"https://localhost:{self.server_port}"
            if tls
            else f"http://127.0.0.1:{self.server_port}"
        )
        self.requests, self.answers, self.model = [], [], lambda _: Say("Done.")
        self.flags = ["--model", "m", "--base-url", f"{site}/v1"]
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def handle_error(self, *_):
        """A client that is killed hangs up, which is no error of ours."""

    def play(self, *answers):
        """Gives these in turn, and then the last one for ever."""
        queue = list(answers)
        self.model = lambda _: queue.pop(0) if len(queue) > 1 else queue[0]

    @property
    def tokens(self):
        count = len(self.answers)
        return {"input": count * (UNCACHED + CACHED), "output": count * OUTPUT}
