"""A web server for one user's browser. It answers from a fixed table of routes, and never from a folder."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from hashlib import sha256
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from urllib.parse import urlsplit

ADDRESS = "127.0.0.1"
# A long paper has a fifth of this. More is better checked as a file, since each pause in typing sends it all.
MAX_BODY_BYTES = 500_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; script-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}

# By method and path, what turns the body of a request into HTML, or for a `.js` path into a script.
Routes = Mapping[tuple[str, str], Callable[[bytes], str]]


class Refusal(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


def scripts(*names: str) -> Routes:
    """The routes of scripts that are in this package."""
    return {("GET", f"/{name}"): _script(name) for name in names}


def _script(name: str) -> Callable[[bytes], str]:
    return lambda _: files(__package__).joinpath(name).read_text("utf-8")


class Server(ThreadingHTTPServer):
    """Port 0 is any that is free. Every path starts with `prefix`."""

    allow_reuse_address = sys.platform != "win32"  # where it would share a port that is in use

    def __init__(self, port: int, routes: Routes, prefix: str = "") -> None:
        super().__init__((ADDRESS, port), _Handler)
        self.routes = {(method, prefix + path): route for (method, path), route in routes.items()}
        self.url = f"http://{ADDRESS}:{self.server_port}{prefix}/"

    def handle_error(self, request: object, client_address: object) -> None:
        """All that gets here is a browser that left before its answer."""


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 30  # seconds, for a client that stops in the middle of a request

    def do_GET(self) -> None:
        try:
            self._check_sender()
            path = urlsplit(self.path).path
            if not (route := self.server.routes.get((self.command, path))):
                raise Refusal(
                    HTTPStatus.NOT_FOUND,
                    "There is no such page. Open the address that `derive preview` printed.",
                )
            status, text = HTTPStatus.OK, route(self._body())
            kind = "text/javascript" if path.endswith(".js") else "text/html"
        except Refusal as refusal:
            status, kind, text = refusal.status, "text/plain", str(refusal)
        except Exception as error:  # a fault in one text must not end the preview
            status, kind = HTTPStatus.INTERNAL_SERVER_ERROR, "text/plain"
            text = f"internal error: {type(error).__name__}: {error}"
        self._send(status, kind, text.encode(errors="replace"))

    do_POST = do_GET

    def _check_sender(self) -> None:
        """Any site can send requests here, or point a name of its own at this address to read the answers."""
        port = self.server.server_port
        hosts = [name + f":{port}" * (port != 80) for name in (ADDRESS, "localhost")]
        host = self.headers.get("Host", "").lower()
        if host not in hosts or self.headers.get("Origin") not in (None, f"http://{host}"):
            raise Refusal(HTTPStatus.FORBIDDEN, "This preview answers only its own page.")

    def _body(self) -> bytes:
        length = self.headers.get("Content-Length", "" if self.command == "POST" else "0")
        if not length.isdecimal():
            raise Refusal(HTTPStatus.LENGTH_REQUIRED, "The request does not give its length.")
        if (size := int(length)) <= MAX_BODY_BYTES:
            return self.rfile.read(size)
        # A client whose request is cut short reports a broken connection, and not our answer.
        while size > 0 and (part := self.rfile.read(min(size, MAX_BODY_BYTES))):
            size -= len(part)
        raise Refusal(
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
            f"The text is too large: the limit is {MAX_BODY_BYTES:,} bytes. "
            "Save it as a file, and run `derive preview FILE`.",
        )

    def _send(self, status: HTTPStatus, kind: str, content: bytes) -> None:
        tag = f'"{sha256(content).hexdigest()}"'
        if status is HTTPStatus.OK and self.headers.get("If-None-Match") == tag:
            status = HTTPStatus.NOT_MODIFIED
        self.send_response(status)
        own = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(content)), "ETag": tag}
        for name, value in (_HEADERS | own).items():
            self.send_header(name, value)
        self.end_headers()
        if status is not HTTPStatus.NOT_MODIFIED:
            self.wfile.write(content)

    def log_message(self, format: str, *args: object) -> None:
        """The page asks twice a second."""
