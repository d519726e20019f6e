import json
import socket
from contextlib import suppress

import httpx

from tests.live import PATIENCE, Service, free_port, until
from tests.receiver import SECRET, Receiver
from tests.site import rss, serving
from tests.support import sample
from tests.web import TOKEN, raise_alerts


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


def test_two_servers_do_each_job_once_and_share_sessions(environment):
    with Receiver() as receiver, serving() as site, httpx.Client(trust_env=False, timeout=PATIENCE) as client:
        hooks = json.dumps([{"name": "desk", "url": receiver.url, "secret": SECRET}])
        with Service(environment | {"no_proxy": "*"}, webhooks=hooks, http_token=TOKEN) as service:
            client.headers["host"] = "localhost"  # as behind one proxy

            def serve():
                address = service.environment["NEWSLOOM_HTTP"] = f"127.0.0.1:{free_port()}"
                server = service.spawn("serve")

                def answers():
                    with suppress(httpx.TransportError):
                        return client.get(f"http://{address}/livez").is_success

                until(answers)
                return server, f"http://{address}/api"

            service.start()
            (holder, first), (_, second) = serve(), serve()
            raise_alerts(service.engine, range(20))
            service.send({"kind": "correction", "action": "add_feed", "url": site.put("/feed", rss())})
            until(lambda: len(set(receiver.ids)) == 20 and site.requests)

            signed_in = client.post(f"{first}/session", headers={"authorization": f"Bearer {TOKEN}"})
            copied = {"cookie": signed_in.headers["set-cookie"].partition(";")[0]}
            with client.stream("GET", f"{second}/alerts/stream", headers=copied) as stream:
                assert stream.status_code == 200
                client.delete(f"{first}/session", headers=copied)
                stream.read()  # it ends
            assert client.get(f"{second}/status", headers=copied).status_code == 401

            holder.terminate()
            assert holder.wait(PATIENCE) == 0
            receiver.status = 400
            raise_alerts(service.engine, [20])
            until(lambda: service.engine.notes("webhooks.failed:desk"))
            receiver.status = 200
            assert [message["id"] for message in service.json("deliveries", "failed")] == ["n20"]
            service.run("deliveries", "resend", "--all")
            until(lambda: "n20" in receiver.ids)
            assert receiver.ids == [f"n{n}" for n in range(21)] and len(site.requests) == 1
