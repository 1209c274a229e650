"""A real HTTP server on loopback that answers as a test scripts it, and keeps what it was sent."""

import json
import threading
from collections.abc import Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Received:
    method: str
    path: str
    headers: Mapping[str, str]
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def text(self):
        return self.body.decode()


@dataclass
class Answer:
    body: object
    """Bytes or text as they are; anything else as JSON."""
    status: int = 200
    headers: dict = field(default_factory=dict)


def chat(content, finish="stop"):
    """A Chat Completions reply."""
    text = content if isinstance(content, str) else json.dumps(content)
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": text}}
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
    return Answer({"id": "c", "object": "chat.completion", "model": "m", "choices": [choice], "usage": usage})


def vote(verdict="pass", confidence=0.95):
    return chat({"verdict": verdict, "confidence": confidence, "reason": "scripted"})


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Received(self.command, self.path, self.headers, body)
        self.server.received.append(request)
        answer = self.server.script(request)
        data = answer.body if isinstance(answer.body, bytes | str) else json.dumps(answer.body)
        data = data.encode() if isinstance(data, str) else data
        headers = {"content-type": "application/json"} | {k.lower(): v for k, v in answer.headers.items()}
        with suppress(ConnectionError):
            self.send_response(answer.status)
            for name, value in ({"content-length": str(len(data))} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *arguments):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """Clients that time out or are killed hang up, and some tests mean them to."""


@contextmanager
def serving(script, tls=None):
    """Yields a server with `.url`, `.received` and `.script`, a function from Received to Answer."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.script, server.received = script, []
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
