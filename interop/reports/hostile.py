"""An agent whose every word is markup, a terminal escape or a shell command."""

import http.server
import json

TEXT = (
    "</script><script>alert(1)</script><img src=x onerror=alert(2)> ]]> \0 \x1b[2J\u202e "
    "`touch pwned` $(touch pwned) '; touch pwned; ' [link](http://localhost/) ``` | %s\n::error::forged"
)
NOT_FOUND = {
    "@type": "type.googleapis.com/google.rpc.ErrorInfo",
    "reason": "TASK_NOT_FOUND",
    "domain": "a2a-protocol.org",
}


class Handler(http.server.BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.command, self.path, self.headers, body))
        task = {"id": TEXT, "status": {"state": "TASK_STATE_COMPLETED", "timestamp": TEXT}}
        task["artifacts"] = [{"artifactId": TEXT, "parts": [{"text": TEXT}], TEXT: TEXT}]
        if self.path.endswith("agent-card.json"):
            status, content = 200, self.server.card
        elif b"SendMessage" in body:
            status, content = (200, {"jsonrpc": "2.0", "id": json.loads(body).get("id"), "result": {"task": task}})
        elif self.path.endswith("message:send"):
            status, content = 200, {"task": task}
        elif self.path == "/rpc":
            status, content = 200, {"jsonrpc": "2.0", "id": TEXT, "error": {"code": -32001, "message": TEXT}}
        else:
            status, content = 404, {"error": {"code": 404, "message": TEXT, "details": [NOT_FOUND]}}
        encoded = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(encoded)))
        self.end_headers()
        self.wfile.write(encoded)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def log_message(self, *_):
        pass


class Agent(http.server.ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.card = {
            "name": TEXT,
            "description": TEXT,
            "version": TEXT,
            "supportedInterfaces": [
                {"url": f"{self.url}/rpc", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"},
                {"url": f"{self.url}/rest", "protocolBinding": "HTTP+JSON", "protocolVersion": "1.0"},
                {"url": f"{self.url}/other", "protocolBinding": TEXT, "protocolVersion": "1.0"},
            ],
            "capabilities": {},
            "defaultInputModes": ["text/plain"],
            "defaultOutputModes": ["text/plain"],
            "skills": [{"id": TEXT, "name": TEXT, "description": TEXT, "tags": [TEXT]}],
        }
