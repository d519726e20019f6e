"""The example package, installed as a user would install it, on both engines."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from tests.live import ROOT, Service, addresses, newsloom, until
from tests.support import article
from tests.web import chromium, client_of, expect, read, tab, visit

EXAMPLE = ROOT / "examples" / "tolls"
FLOOD = [
    article(f"f{n}", text, source=f"Paper {n}", hours=n, story="flood")
    for n, text in enumerate(
        [
            "A flood in Kessock killed 3 on Monday.",
            "Rescuers in boats found 12 dead in the valley.",
            "The mayor said that the death toll had risen to 31.",
        ]
    )
]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The variable that puts the installed package on a process's path."""
    target, uv = tmp_path_factory.mktemp("installed"), Path(sys.executable).with_name("uv")
    options = ["--quiet", "--python", sys.executable, "--no-deps", "--target", target]
    subprocess.run([uv, "pip", "install", *options, EXAMPLE], check=True)
    return {"PYTHONPATH": os.pathsep.join([str(ROOT), str(target)])}


def test_it_is_short_and_runs_on_the_embedded_engine(installed, tmp_path):
    assert len((EXAMPLE / "newsloom_tolls.py").read_text().splitlines()) < 80
    program = f"""import newsloom
news = newsloom.analyze({FLOOD}, tolls_minimum=20)
print([toll.deaths for toll in news.tolls()], [alert.title for alert in news.alerts(kind="toll")])"""
    printed = subprocess.check_output([sys.executable, "-c", program], env=addresses(tmp_path) | installed)
    assert printed.strip() == b"[31] ['The death toll is now 31']"


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("tolls_minimum", "prefix", "already has the setting prefix"),
        ("tolls_minimum", "retain_alerts", "already has the setting retain_alerts"),
        (
            "queries=[tolls]",
            "queries=[setattr(tolls, '__name__', 'search') or tolls]",
            "already has `search`",
        ),
        ("import re", "import absent", "No module named 'absent'"),
    ],
)
def test_a_faulty_package_stops_a_command_with_one_line(installed, tmp_path, old, new, fault):
    (tmp_path / "newsloom_tolls.py").write_text((EXAMPLE / "newsloom_tolls.py").read_text().replace(old, new))
    path = {"PYTHONPATH": f"{tmp_path}{os.pathsep}{installed['PYTHONPATH']}"}
    done = newsloom("settings", environment=addresses(tmp_path) | path, check=False)
    assert done.returncode == 1 and fault in done.stderr and "uninstall newsloom-tolls" in done.stderr


def test_it_is_added_to_a_service_with_state_and_removed_again(installed, environment):
    with Service(environment) as service:
        service.start()
        service.send(FLOOD[0]).stop()
        without, service.environment = service.environment, service.environment | installed
        service.start()
        service.send(FLOOD[1])
        until(lambda: service.alerts("toll"))
        assert [toll["deaths"] for toll in service.json("query", "tolls", "--at-least", 12)] == [12]
        assert "Rescuers in boats" in service.run("query", "tolls").stdout
        assert [alert["kind"] for alert in service.json("alerts", "--kind", "toll")] == ["toll"]
        hook = json.dumps([{"url": f"http://{service.settings.http}/hook", "kinds": ["toll"]}])
        assert "TOLLS_MINIMUM" in service.run("settings", extra={"NEWSLOOM_WEBHOOKS": hook}).stdout.upper()

        service.spawn("serve")
        with client_of(service.settings) as client, chromium() as browser, tab(browser, client) as page:
            until(lambda: answers(client))
            assert [toll["deaths"] for toll in read(client, "query/tolls")["items"]] == [12]
            assert len(read(client, "alerts", kind="toll")["items"]) == 1
            schema = client.get("/openapi.json").json()
            assert "/api/query/tolls" in schema["paths"] and "Toll" in schema["components"]["schemas"]
            main = visit(page, "alerts?kind=toll")
            expect(main.locator("select[name=kind]")).to_have_value("toll")
            expect(main.locator(".alert .kind")).to_have_text(["Toll"])

        service.stop()
        service.environment = without
        service.start()
        service.send(FLOOD[2])
        assert len(service.documents) == 3 and len(service.alerts("toll")) == 1 and not service.rejected
        [warning] = until(lambda: service.engine.status().warnings)
        assert f"{service.settings.prefix}:table:tolls.*" in warning
        service.redis.delete(*service.redis_keys("table:tolls.*"), *service.redis_keys("order:tolls.*"))
        until(lambda: not service.engine.status().warnings)


def answers(client):
    with suppress(httpx.TransportError):
        return client.get("/api/alerts").is_success
