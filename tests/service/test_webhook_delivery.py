import json
import socket

from tests.live import Service, until
from tests.receiver import SECRET, Receiver
from tests.support import sample


def test_delivery_survives_an_outage_and_a_restart_beside_a_dead_endpoint(environment):
    articles = [record for record in sample() if record["kind"] == "article"]
    with Receiver() as receiver, socket.create_server(("127.0.0.1", 0)) as silent:
        hooks = [
            {"name": "dead", "url": f"http://127.0.0.1:{silent.getsockname()[1]}/", "secret": SECRET},
            {"name": "desk", "url": receiver.url, "secret": SECRET},
        ]
        with Service(environment, webhooks=json.dumps(hooks)) as service:

            def delivered():
                [status] = service.json("status")
                return {hook["name"]: hook["delivered"] for hook in status["webhooks"]}

            service.start()
            server = service.spawn("serve")
            first = len(service.send(*articles[:12]).alerts())
            until(lambda: delivered() == {"dead": 0, "desk": first})

            receiver.status = 503
            service.send(*articles[12:])
            until(lambda: receiver.attempts > first)
            server.kill()
            server.wait()
            receiver.status = 200
            service.spawn("serve")
            ids = [alert["id"] for alert in service.alerts()]
            until(lambda: len(receiver.ids) >= len(ids))
            assert 0 < first < len(ids)
            assert receiver.ids == ids
