"""Two who follow the alerts through the server while the faults strike: an event stream and a webhook."""

import json
import threading
from contextlib import ExitStack, suppress

import httpx

from tests.receiver import SECRET, Receiver


class Readers(ExitStack):
    def __init__(self):
        super().__init__()
        self.webhook = self.enter_context(Receiver())
        self.setting = json.dumps([{"name": "desk", "url": self.webhook.url, "secret": SECRET}])
        self.streamed, self.connected = [], False  # each alert's cursor and id
        self.earlier = set()  # the same of all that were raised in a part of the round already verified

    def follow(self, address):
        stop = threading.Event()
        self.callback(stop.set)
        threading.Thread(target=self._follow, args=[address, stop], daemon=True).start()

    def _follow(self, address, stop):
        """As a browser does, it reconnects with the id of the last event."""
        last = "0"
        with httpx.Client(base_url=f"http://{address}/api", timeout=60, trust_env=False) as client:
            while not stop.wait(0.5):
                with (
                    suppress(httpx.HTTPError),
                    client.stream("GET", "/alerts/stream", params={"after": last}) as r,
                ):
                    event, self.connected = {}, r.is_success
                    for line in r.iter_lines() if r.is_success else ():
                        event.update([line.partition(": ")[::2]])
                        if not line:
                            if event.get("event") == "alert":
                                alert = json.loads(event["data"])
                                self.streamed.append((alert["cursor"], alert["id"]))
                            last, event = event.get("id", last), {}
                self.connected = False
