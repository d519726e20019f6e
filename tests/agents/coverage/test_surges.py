"""Surge alerts: the detector on simulated streams, and the alerts that the agent raises."""

from statistics import median

import pytest

from benchmarks.surges import SCENARIOS, measure
from tests.support import EmbeddedService, article, tweet

WATCH = {"kind": "watch", "id": "ferry", "query": "Orrin"}
WORDS = "harbour timetable cargo pilot engine lounge ticket quay anchor cabin radar bridge deck".split()


@pytest.mark.parametrize("name", [name for name, scenario in SCENARIOS.items() if scenario.daily <= 10])
def test_a_steady_stream_rarely_alarms_and_a_fivefold_rise_is_caught_within_ten_documents(name):
    false_alarms, delays = measure(SCENARIOS[name], months=8, rises=25)
    assert false_alarms < 1
    assert median(delays) <= 10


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
