"""A webhook endpoint on loopback, which can be made to fail."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook

SECRET = "whsec_" + base64.b64encode(b"a fictional key for the tests").decode()


class Receiver:
    """Answers with `status`. `received` holds each message that it accepted, with its id."""

    def __init__(self):
        self.status, self.headers, self.received, self.attempts = 200, {}, [], 0
        self.body, receiver = b"", self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["content-length"]))
                status = receiver.status
                if "webhook-signature" in self.headers:
                    Webhook(SECRET).verify(body, dict(self.headers))  # the specification's own library
                if status == 200:
                    receiver.received.append((self.headers.get("webhook-id"), json.loads(body)))
                receiver.attempts += 1
                self.send_response(status)
                for header in receiver.headers.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(receiver.body)

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/hook"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    @property
    def ids(self):
        return [message_id for message_id, _ in self.received]
