"""Small HTTP servers on 127.0.0.1 for tests to stand in front of, or in place of, real ones."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx


@contextmanager
def serving(answer):
    """The URL of a server that answers each request with the status, headers and body from `answer`."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = SimpleNamespace(method=self.command, path=self.path, headers=self.headers, body=body)
            status, headers, content = answer(request)
            with suppress(ConnectionError):
                self.send_response(status)
                for name, value in (headers | {"Content-Length": len(content)}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(b"" if self.command == "HEAD" else content)

        do_GET = do_HEAD = do_POST = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def proxy(target, refusal):
    """The URL of a way to `target`. A request gets no further if `refusal` gives a status for it."""

    def answer(request):
        if status := refusal(request):
            return status, {}, b'{"message": "refused"}'
        headers = {"Content-Type": "application/json"}
        response = client.request(request.method, request.path, content=request.body, headers=headers)
        return response.status_code, headers, response.content

    with httpx.Client(base_url=target, timeout=60) as client, serving(answer) as url:
        yield url
