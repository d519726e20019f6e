"""Surge alerts: the detector on simulated streams, and the alerts that the agent raises."""

from statistics import median

import pytest

from agents.coverage.tables import WATCH_VOLUMES
from benchmarks.surges import SCENARIOS, measure
from tests.support import EmbeddedService, article, tweet

WATCH = {"kind": "watch", "id": "ferry", "query": "Orrin"}
WORDS = "harbour timetable cargo pilot engine lounge ticket quay anchor cabin radar bridge deck".split()


@pytest.mark.parametrize("name", [name for name, scenario in SCENARIOS.items() if scenario.daily <= 10])
def test_a_steady_stream_rarely_alarms_and_a_fivefold_rise_is_caught_within_ten_documents(name):
    false_alarms, delays = measure(SCENARIOS[name], months=12 * SCENARIOS[name].kinds, rises=15)
    assert sum(false_alarms) < 1
    assert max(map(median, delays)) <= 10


def test_a_busy_watch_catches_most_rises_within_ten_documents():
    _, (delays, _) = measure(SCENARIOS["100 a day"], months=1, rises=100)
    assert sum(delay <= 10 for delay in delays) > 0.62 * len(delays)


def news(n, hours, make=article, subject="Orrin Ferries", **fields):
    first, second = WORDS[n % 13], WORDS[n // 13 % 13]
    text = f"{subject} listed the {first} and the {second} for voyage {n}."
    return make(f"{subject[0]}{n}", text, source=f"Paper {n % 9}", hours=hours, **fields)


def usual(make=article, **fields):
    """One document a day for ten days."""
    return [news(day, 24 * day, make, **fields) for day in range(10)]


def burst(make=article, **fields):
    return [news(20 + n, 240 + n / 4, make, **fields) for n in range(10)]


def surges(*records):
    return EmbeddedService(*records).alerts("surge")


@pytest.mark.parametrize("make", [article, tweet])
def test_a_watch_surges_once(make):
    [alert] = [a for a in surges(WATCH, *usual(make), *burst(make)) if a["watch"]]
    assert alert["title"].startswith(f"Surge in the watch ferry: 5 {make.__name__}s in ")
    assert alert["watches"] == ["ferry"]
    assert alert["detail"]["measure"] == "volume"
    assert alert["evidence"][0]["text"].startswith("Orrin Ferries listed")


def test_a_story_surges():
    [alert] = surges(*usual(story="ferries"), *burst(story="ferries"))
    assert (alert["story"], alert["watch"]) == ("ferries", None)


def test_a_backfill_sets_what_is_usual_and_raises_nothing():
    assert not surges(WATCH, *usual(backfill=True), *burst(backfill=True))
    assert [a for a in surges(WATCH, *usual(backfill=True), *burst()) if a["watch"]]


def test_a_new_watch_has_no_usual_range_yet():
    others = [news(day, 24 * day, subject="Kessock Rail") for day in range(10)]
    assert not [a for a in surges(*others, WATCH, *burst()) if a["watch"]]
    assert [a for a in surges(WATCH, *others, *burst()) if a["watch"]]


def test_reading_the_archive_does_not_count_a_document_twice():
    service = EmbeddedService(WATCH, *(news(n, n) for n in range(40))).send(WATCH | {"archive": True})
    assert service.view.get(WATCH_VOLUMES, "ferry")["article"].total == 40
