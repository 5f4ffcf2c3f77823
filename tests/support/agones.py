"""A stand-in for Agones' SDK server, on a free loopback port.

It follows the "REST Game Server Client API" page of Agones' documentation: four calls that take
`POST` with `{}`, and `GET /gameserver`. Anything else is noted in `mistakes`.
"""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

STATE_AFTER = {
    "/ready": "Ready",
    "/allocate": "Allocated",
    "/shutdown": "Shutdown",
    "/health": None,
}


class SdkHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        sdk, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        is_json = self.headers.get("Content-Type") == "application/json"
        if self.path not in STATE_AFTER or body != b"{}" or not is_json:
            return self.refuse()
        sdk.answers.wait(30)
        if sdk.is_down:
            return self.reply(503, {})
        sdk.calls.append(self.path[1:])
        sdk.state = STATE_AFTER[self.path] or sdk.state
        return self.reply(200, {})

    def do_GET(self):
        if self.path != "/gameserver":
            return self.refuse()
        status = {"state": self.server.state, "address": "127.0.0.1", "ports": []}
        return self.reply(200, {"object_meta": {"name": "stand-in"}, "status": status})

    def refuse(self):
        self.server.mistakes.append(self.requestline)
        self.reply(404, {})

    def reply(self, status, value):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def log_message(self, *_):
        pass


class SdkServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), SdkHandler)
        self.state, self.calls, self.mistakes, self.is_down = "Scheduled", [], [], False
        self.answers = threading.Event()
        self.answers.set()

    @property
    def changes(self):
        return [call for call in self.calls if call != "health"]

    def handle_error(self, *_):
        """A caller that has given up."""


@contextmanager
def stand_in(monkeypatch):
    with SdkServer() as sdk:
        monkeypatch.setenv("AGONES_SDK_HTTP_PORT", str(sdk.server_port))
        threading.Thread(target=sdk.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield sdk
        finally:
            sdk.answers.set()
            sdk.shutdown()
    assert sdk.mistakes == []
