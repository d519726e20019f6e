"""Developments and their alerts in the terminal, the API and Atom."""

import json
from contextlib import nullcontext

import pytest
from typer.testing import CliRunner

from newsloom import connection
from newsloom.cli import app
from tests.agents.developments.town import COLUMN, FIRE, QUIT, QUIT_AGAIN, news
from tests.support import EmbeddedService, at, plain
from tests.web import read, serving

MARKUP = f"[bold]{FIRE[0]}"


@pytest.fixture(scope="module")
def service():
    watches = ({"kind": "watch", "id": id, "query": "Velmouth"} for id in ("<b>", "town"))
    reports = news("a", QUIT), news("b", QUIT_AGAIN, 1, url="https://b.example/1")
    return EmbeddedService(*watches, *reports, news("c", COLUMN, 2), news("f", (MARKUP, FIRE[1]), 3))


@pytest.fixture
def run(service, monkeypatch):
    monkeypatch.setattr(connection, "connect", lambda *_: nullcontext(service.engine))
    return lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_developments_are_ranked_and_filtered(service, run):
    def titles(*arguments):
        return [
            json.loads(row)["title"] for row in run("developments", "--json", *arguments).stdout.splitlines()
        ]

    assert titles() == [QUIT[0], MARKUP]
    assert titles("--since", at(3)) == titles("--story", service.documents["f"]["story"]) == [MARKUP]
    assert titles("--until", at(3)) == titles("--watch", "town") == [QUIT[0]]
    first, second = run("developments").stdout.split(MARKUP)
    assert "2 independent sources" in first
    assert "Only one source so far" in second


def test_a_development_shows_its_reports_and_is_listed_in_its_story(service, run):
    found = service.client.developments()[0]
    shown = run("development", found.id).stdout
    assert f"Paper b: {QUIT_AGAIN[0]}" in shown
    assert "https://b.example/1" in shown
    assert found.id in run("story", found.story).stdout


def test_the_briefing_takes_a_period_a_watch_and_a_zone(run):
    shown = run("digest", "--until", "2024-05-02", "--watch", "town", "--timezone", "Asia/Kolkata").stdout
    assert shown.startswith("Briefing on “Velmouth” for Wednesday 1 May 2024")
    assert "Wed 1 May, 13:30" in shown
    assert FIRE[0] not in shown
    assert run("digest", "--timezone", "Paris").exit_code == 2


def test_the_api_gives_what_the_client_does(service):
    ranked = plain(service.client.developments())
    with serving(service) as client:
        assert read(client, "developments", limit=1) == {"items": ranked[:1], "next": 1, "total": 2}
        assert read(client, "development", id=ranked[1]["id"]) == ranked[1]
        assert client.get("/api/development", params={"id": "none"}).status_code == 404
        assert client.get("/api/digest", params={"timezone": "Paris"}).status_code == 422


def test_an_alert_says_that_it_stands_alone_and_names_its_watches(service, run):
    assert "Only one source at the time · Watches: <b>, town" in run("alerts").stdout
    with serving(service) as client:
        assert (
            "Only one source at the time · Watches: &amp;lt;b&amp;gt;, town"
            in client.get("/api/alerts.atom").text
        )
