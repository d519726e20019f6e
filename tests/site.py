"""A local web site for the tests of feeds."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def rss(*texts, link=""):
    items = (
        f"<item><guid>n{n}</guid><title>News {n}</title><link>{link}</link>"
        f"<description>{text}</description></item>"
        for n, text in enumerate(texts)
    )
    return f'<rss version="2.0"><channel><title>Beacon</title>{"".join(items)}</channel></rss>'.encode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        if self.path == "/hang":
            self.server.released.wait()
            return
        status, headers, body = self.server.pages.get(self.path, (404, {}, b""))
        if "ETag" in headers and headers["ETag"] == self.headers["If-None-Match"]:
            status, body = 304, b""
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.pages, self.requests, self.released = {}, [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def put(self, path, body=b"", status=200, **headers):
        self.pages[path] = (status, {name.replace("_", "-"): v for name, v in headers.items()}, body)
        return self.url + path


@contextmanager
def serving():
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.released.set()
        server.shutdown()
