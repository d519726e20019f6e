"""`newsloom serve` on real Kafka and Redis."""

import json
import signal
import subprocess
from contextlib import contextmanager, suppress
from itertools import islice

import httpx
from playwright.sync_api import expect

from agents.alerts.queries import AlertReader
from tests.live import PATIENCE, Service, free_port, until
from tests.support import article, sample
from tests.web import TOKEN, chromium, client_of, events, read, serving, tab, visit

NEWS = {record["id"]: record for record in sample() if record["kind"] == "article"}
WATCH = {"kind": "watch", "id": "arden", "query": "Kessock OR Velmouth OR Brannock"}


@contextmanager
def served(service, **options):
    server = service.spawn("serve", **options)
    with client_of(service.settings) as client:

        def answers():
            assert server.poll() is None, "the server has exited"
            with suppress(httpx.TransportError):
                return client.get("/livez").is_success

        until(answers)
        yield server, client


def told(service):
    """The ids of the alerts that an unfiltered reader is due, in order."""
    return [stored.alert.id for stored in AlertReader(service.view).read()]


def alerts_in(stream):
    return (event for event in stream if event["event"] == "alert")


def test_a_published_article_reaches_an_open_dashboard(service, tmp_path):
    service.send(WATCH)
    (tmp_path / "news.jsonl").write_text(json.dumps(NEWS["a04"]))
    with served(service) as (server, client), chromium() as browser, tab(browser, client) as page:
        main = visit(page, "alerts")
        expect(main.locator(".state")).to_have_text("Live")
        page.evaluate("window.sameLoad = true")
        service.run("publish", tmp_path / "news.jsonl")
        expect(main.locator(".alert").first).to_contain_text("Arden River")

        server.terminate()
        assert server.wait(PATIENCE) == 0
        expect(main.locator(".state")).to_have_text("Reconnecting")
        service.send(NEWS["a01"])
        with served(service):
            expect(main.locator(".alert").first).to_contain_text("Velmouth")
            expect(main.locator(".alert")).to_have_count(len(told(service)))
        assert page.evaluate("window.sameLoad")


def test_the_health_page_shows_the_checks_and_the_topics_though_there_is_no_state(environment):
    with (
        Service(environment) as service,
        serving(service) as client,
        chromium() as browser,
        tab(browser, client) as page,
    ):
        service.engine.send([])
        main = visit(page, "health")
        expect(main.locator("p.card.error")).to_contain_text("holds no state")
        expect(main.locator("li", has_text="Replicas")).to_contain_text("To fix: Where that matters")
        main.get_by_text("as the service would create them").click()
        expect(main.locator("tr", has_text=".watches")).to_contain_text("Yes11For good")
        expect(main.locator("tr", has_text=".developments").last).to_contain_text("Missing")


def test_posts_are_in_kafka_and_the_stream_survives_restarts_and_a_rebuild(environment):
    with Service(environment) as service:
        with served(service) as (server, client):
            # No worker has ever run, so only Kafka can have what is acknowledged.
            assert client.get("/api/stories").status_code == client.get("/readyz").status_code == 503
            assert client.post("/api/watches", json=WATCH).status_code == 202
            assert service.redis_keys() == service.redis_keys("lease:*")
            worker = service.start()
            assert service.topic("watches") == [WATCH]
            until(lambda: client.get("/readyz").is_success)
            service.settle()
            with events(client) as stream:
                assert next(stream)["event"] == "ready"
                assert client.post("/api/articles?wait=true", json=NEWS["a04"]).json()["applied"]
                assert [hit["id"] for hit in read(client, "search", q="Kessock")["items"]] == ["a04"]
                first = next(alerts_in(stream))
                server.kill()
                server.wait()

        service.send(NEWS["a01"], NEWS["a06"], NEWS["a08"])
        known = told(service)
        assert known[0] == first["data"]["id"] and len(known) > 2
        with served(service) as (server, client), events(client, first["id"]) as stream:
            assert [event["data"]["id"] for event in islice(alerts_in(stream), len(known) - 1)] == known[1:]

            worker.terminate()
            worker.wait(PATIENCE)
            service.wipe_redis()
            assert next(stream)["event"] == "unavailable"
            service.start()
            text = "St Brannock Hospital opened a ward for 40 children on Friday, officials said."
            service.send(article("new", text, title="St Brannock Hospital opens children's ward", hours=400))
            assert next(stream)["event"] == "reset"
            assert next(alerts_in(stream))["data"]["evidence"][0]["document"]["id"] == "new"
            assert any(alert["replayed"] for alert in read(client, "alerts")["items"])

            server.send_signal(signal.SIGINT)
            assert server.wait(PATIENCE) == 0


def test_a_post_that_kafka_does_not_have_is_not_acknowledged(environment):
    with (
        Service(environment, kafka=f"127.0.0.1:{free_port()}", http_token=TOKEN) as service,
        served(service, stderr=subprocess.PIPE, text=True) as (server, client),
    ):
        client.headers["authorization"] = f"Bearer {TOKEN}"
        response = client.post("/api/articles", json=NEWS["a04"])
        assert response.status_code == 503 and "Cannot reach Kafka" in response.json()["detail"]
        assert client.get("/readyz").text == "not ok\n" and "newsloom_ready 0" in client.get("/metrics").text
        server.terminate()
        log = server.communicate(timeout=PATIENCE)[1]
        assert server.returncode == 0 and service.settings.http in log and TOKEN not in log
