"""Local stand-ins for the hub and for a SOCKS proxy."""

import select
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import BaseRequestHandler, ThreadingTCPServer


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield server
        finally:
            server.shutdown()


def files_in(cache):
    return [path for path in cache.rglob("*") if path.is_file() and path.suffix != ".lock"]


class Hub(ThreadingHTTPServer):
    """Serves one file at every address. Each number in `cuts` ends one reply after that much."""

    def __init__(self, file):
        super().__init__(("127.0.0.1", 0), _HubHandler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.file, self.cuts, self.gets, self.stalls = file, [], [], False


class _HubHandler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        if not self.server.file.exists():
            return self.send_error(404)
        size = self.server.file.stat().st_size
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", size - start)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{size - 1}/{size}")
        self.end_headers()
        return start

    def do_GET(self):
        hub = self.server
        if (start := self.do_HEAD()) is None:
            return
        hub.gets.append((start, self.headers.get("Authorization")))
        cut = hub.cuts.pop(0) if hub.cuts else None
        with hub.file.open("rb") as file, suppress(ConnectionError):
            self.connection.sendfile(file, start, cut)
            if cut and hub.stalls:
                self.connection.recv(1)

    def log_message(self, *_):
        """Tests read standard error."""


class Socks(ThreadingTCPServer):
    """Connects every request to one local server."""

    daemon_threads = True

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), _SocksHandler)
        self.address = f"socks5://127.0.0.1:{self.server_address[1]}"
        self.target, self.connections = target, 0


class _SocksHandler(BaseRequestHandler):
    def handle(self):
        client = self.request
        for reply in (b"\5\0", b"\5\0\0\1" + bytes(6)):
            client.recv(512)
            client.sendall(reply)
        self.server.connections += 1
        with socket.create_connection(self.server.target) as target, suppress(ConnectionError):
            while data := (ready := select.select([client, target], [], [])[0][0]).recv(2**16):
                (target if ready is client else client).sendall(data)
