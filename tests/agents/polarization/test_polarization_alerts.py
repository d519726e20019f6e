import pytest

from agents.core.corrections import Forget
from agents.core.events import Forgotten
from tests.agents.polarization.feeding import NORTH, SOUTH, Feed, two_camps
from tests.support import EmbeddedService, article, correction


def pair(score):
    return [("Ana Ruiz", "Di Okafor", score)]


def weeks(feed, attitudes, count, each=1):
    """`each` reports a week, among enough other news to keep the graph's clock moving."""
    for week in range(count):
        feed.report(attitudes, times=each, days=7 * week).report(times=14, days=7 * week)
    return feed


@pytest.mark.parametrize(
    ("before", "change", "title"),
    [
        (0.9, "fell_out", "Ana Ruiz and Di Okafor fall out: from support to a mixed relation"),
        (-0.9, "made_up", "Ana Ruiz and Di Okafor make up: from opposition to a mixed relation"),
    ],
)
def test_a_turn_is_told_once_with_the_sentences_that_made_it(before, change, title):
    feed = Feed().report(pair(before), times=4).report(pair(-before), times=2, days=10)
    assert feed.changes == []
    [alert] = feed.report(pair(-before), times=9, days=11).alerts("polarization")
    assert (alert["title"], alert["story"], alert["detail"]["change"]) == (title, "s", change)
    assert (
        alert["detail"]["before"]["attitude"] == before and abs(alert["detail"]["after"]["attitude"]) < 0.25
    )
    assert sorted(evidence["document"]["id"] for evidence in alert["evidence"]) == ["4", "5", "6"]


@pytest.mark.parametrize(
    ("score", "options"),
    [(-0.9, {"source": "Loud"}), (-0.9, {"backfill": True}), (-0.6, {})],
    ids=["one publisher", "old news", "doubtful sentences"],
)
def test_what_cannot_tell_of_a_turn(score, options):
    feed = Feed().report(pair(0.9), times=3).report(pair(score), times=20, days=10, **options)
    assert feed.edges["ana-ruiz", "di-okafor"]["relation"] != "for" and feed.changes == []


def test_a_slow_turn_is_told_once_it_is_whole():
    feed = Feed().report(pair(-0.9), times=3)
    for day in range(40, 120, 8):
        feed.report(pair(0.9), days=day).report(times=14, days=day)
    [alert] = feed.alerts("polarization")
    assert alert["title"] == "Ana Ruiz and Di Okafor make up: from opposition to support"


@pytest.mark.parametrize(
    "text",
    [
        "Ruiz attacked Okafor in 1998, says report {}.",
        "Ruiz has long attacked Okafor, says report {}.",
        "Photo {}: Ana Ruiz speaks outside the town hall on the day that she attacked Di Okafor.",
    ],
)
def test_an_old_quarrel_or_a_shared_caption_is_no_turn(text):
    feed = Feed().report(pair(0.9), times=3)
    events = [feed.added(pair(-0.9), days=10) for _ in range(9)]
    for number, event in enumerate(events):
        event.document.sentences[0].text = text.format(number)
    assert feed.take(events).edges["ana-ruiz", "di-okafor"]["relation"] == "against" and feed.changes == []


def test_camps_that_are_drawn_around_an_old_quarrel_have_not_formed():
    quarrels = [attitude for attitude in two_camps() if attitude[2] < 0]
    feed = weeks(Feed(), quarrels, 6, each=2).report(two_camps(), times=3, days=36)
    assert feed.graph["dipoles"] and feed.changes == []


def test_a_topic_that_divides_two_dipoles_at_once_is_told_once():
    west = ["Gus Bell", "Hal Diaz", "Ida Park"]
    feed = Feed().report(two_camps() + two_camps(south=west), times=4)
    feed.report(stances=[(n, "tolls", 0.6 if n in NORTH else -0.6) for n in NORTH + SOUTH + west], times=4)
    assert feed.changes == ["formed", "formed", "polarized"]


def test_a_rejected_edge_or_a_forgotten_report_raises_nothing():
    feed = Feed().report(pair(0.9), times=3).send(correction("reject_edge", a="Ana Ruiz", b="Di Okafor"))
    assert feed.report(pair(-0.9), times=6, days=10).changes == []
    feed = Feed().report(pair(0.9), times=3).report(pair(-0.9), days=10, source="Leak")
    feed.take([Forgotten(Forget(source="Leak"))]).report(pair(-0.9), times=2, days=10)
    assert feed.changes == [] and "Leak" not in feed.stored_text()


def test_hostility_surges_against_the_usual_rate():
    assert weeks(Feed(), pair(-0.9), 6, each=5).changes == []
    feed = weeks(Feed(), pair(-0.9), 5).report(pair(-0.9), times=9, days=35)
    [alert] = feed.alerts("polarization")
    assert alert["title"].endswith("Ana Ruiz and Di Okafor: from 1.0 hostile sentences a week to 7")
    assert alert["detail"]["pair"] == ["ana-ruiz", "di-okafor"] and len(alert["evidence"]) == 4


def test_more_news_of_every_kind_is_no_surge():
    feed = weeks(Feed(), pair(-0.9), 5)
    for _ in range(9):
        feed.report(times=14, days=35).report(pair(-0.9), days=35)
    assert feed.changes == []


def test_a_dipole_that_only_drops_out_of_the_news_has_not_dissolved():
    feed = Feed().report(two_camps(), times=3).report(times=40, days=200)
    assert not feed.graph["dipoles"] and feed.changes == ["formed"]


def test_one_publishers_kind_word_does_not_dissolve_a_dipole():
    feed = Feed().report(two_camps(), times=3).report(two_camps(across=0.9), times=60, days=60, source="Loud")
    assert not feed.graph["dipoles"] and "dissolved" not in feed.changes


def test_an_entity_changes_camp():
    feed = Feed().report(two_camps(), times=3).report(times=25, days=30)
    feed.report(two_camps(NORTH[:2], [*SOUTH, "Cy Marsh"]), times=8, days=30)
    [alert] = [a for a in feed.alerts("polarization") if a["detail"]["change"] == "changed_camp"]
    assert alert["title"] == (
        "Cy Marsh changes camp: from that of Ana Ruiz and Bo Lind to that of Di Okafor and Eli Voss"
    )
    assert all("Cy Marsh" in evidence["text"] for evidence in alert["evidence"])


def test_alerts_are_filtered_by_entity_and_by_watch():
    texts = [f"Helen Carter {verb} David Miller." for verb in ("praised", "thanked", "endorsed")] + [
        "Helen Carter attacked David Miller over the harbour.",
        "David Miller condemned Helen Carter at a rally.",
        "Helen Carter denounced David Miller on the radio.",
    ]
    service = EmbeddedService(
        {"kind": "watch", "id": "port", "query": "harbour"},
        {"kind": "watch", "id": "sky", "query": "comet"},
        *(
            article(str(i), t, source=f"Paper {i}", hours=240 * (i > 2), story="s")
            for i, t in enumerate(texts)
        ),
    )

    def count(**wanted):
        return len(service.client.alerts(kind="polarization", **wanted))

    assert count() == count(watch="port") == count(story="s") == 1 and count(watch="sky") == 0
    assert [count(entity=name) for name in ("carter", "David Miller", "helen-carter", "Cart")] == [1, 1, 1, 0]
    for name, expected in (("Miller", 1), ("Ruiz", 0)):
        found = service.client.subscribe(kind="polarization", entity=name, history=True, timeout=0)
        assert len(list(found)) == expected
