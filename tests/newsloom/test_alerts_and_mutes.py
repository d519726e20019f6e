import time

import pytest

from agents.alerts.queries import AlertFilter, AlertReader
from newsloom.cli.alert_text import show_alerts
from tests.support import (
    EmbeddedService,
    article,
    check_restarts_and_batches_change_nothing,
    correction,
    sample,
)


@pytest.fixture(scope="module")
def unmuted():
    return EmbeddedService(*sample())


def test_no_agent_depends_on_batches_or_on_what_it_keeps_in_memory():
    service = check_restarts_and_batches_change_nothing(sample())
    assert {"story", "novelty", "polarization"} <= {alert["kind"] for alert in service.alerts()}


def test_a_mute_stops_alerts_and_nothing_else(unmuted):
    flood = unmuted.documents["a04"]["story"]
    muted = EmbeddedService(
        correction("mute", what="story", name=flood),
        correction("mute", what="source", name="harbour herald"),
        correction("mute", what="entity", name="Helena Voss"),
        *sample(),
    )
    about = [
        [a for a in unmuted.alerts() if is_about(a)]
        for is_about in (
            lambda a: a["story"] == flood,
            lambda a: a["source"] == "Harbour Herald",
            lambda a: "Helena Voss" in a["entities"],
        )
    ]
    assert all(about)
    assert muted.alerts() == [a for a in unmuted.alerts() if not any(a in alerts for alerts in about)]
    assert muted.stories == unmuted.stories


def test_a_mute_runs_out_or_is_lifted(unmuted, monkeypatch):
    flood = unmuted.documents["a04"]["story"]
    service = EmbeddedService(
        correction("mute", what="story", name=flood, hours=1),
        correction("mute", what="source", name="Harbour Herald"),
        correction("mute", what="source", name="Harbour Herald", hours=0),
    )
    later = time.time() + 3601
    monkeypatch.setattr(time, "time", lambda: later)
    assert service.send(*sample()).alerts() == unmuted.alerts()


def test_a_reader_resumes_from_its_cursor_and_follows_merges():
    service = EmbeddedService(*sample()[:25])
    reader = AlertReader(service.view)
    first = [stored.alert.id for stored in reader.read()]
    service.send(*sample()[25:])
    rest = [stored.alert.id for stored in AlertReader(service.view, cursor=reader.cursor).read()]
    assert first and rest
    assert first + rest == [alert["id"] for alert in service.alerts()]

    flood, comet = (service.documents[name]["story"] for name in ("a04", "a19"))
    service.send(correction("merge", story=comet, into=flood))
    assert {s.alert.story for s in AlertReader(service.view, AlertFilter(story=comet)).read()} == {
        flood,
        comet,
    }


def test_alerts_are_kept_up_to_their_retention(unmuted):
    assert EmbeddedService(*sample(), retain_alerts=3).alerts() == unmuted.alerts()[-3:]


def test_forgetting_a_source_removes_its_rejected_records():
    service = EmbeddedService(
        article("bad", "A secret.", entities="nonsense"), article("other", "", source="Daily")
    )
    assert len(service.rejected) == 2
    assert [row["offset"] for row in service.send(correction("forget", source="Wire")).rejected] == [1]


@pytest.mark.parametrize(
    ("names", "forget"),
    [
        ({"url": "https://wire.example/a"}, {"source": "wire.example"}),
        ({"source": {"name": "Wire"}}, {"source": "Wire"}),
        (
            {"source": "Wire", "url": "https://wire.example/a"},
            {"source": "Wire", "id": "https://wire.example/a"},
        ),
    ],
)
def test_a_rejected_record_is_forgotten_under_the_name_that_intake_would_give_it(names, forget):
    service = EmbeddedService({"text": "A secret.", "entities": "nonsense", **names})
    assert len(service.rejected) == 1
    assert service.send(correction("forget", **forget)).rejected == []


def test_what_a_forgotten_source_sends_the_next_moment_is_kept():
    service = EmbeddedService(
        article("old", "The ferry sank."), correction("forget", source="Wire"), article("new", "Rain fell.")
    )
    assert list(service.documents) == ["new"]


def test_text_from_the_news_cannot_drive_the_terminal(unmuted, capsys):
    [stored, *_] = AlertReader(unmuted.view).read()
    stored.alert.title = stored.alert.evidence[0].text = "\x1b]0;owned\x07 [bold red]x[/] \u202eevil"
    show_alerts(unmuted.client, [stored.alert])
    printed = capsys.readouterr().out
    assert "[bold red]x[/]" in printed
    assert not set(printed) & set("\x1b\x07\u202e")
