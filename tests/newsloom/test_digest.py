from datetime import date, timedelta
from itertools import pairwise

import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from agents.core.errors import InvalidArgument, NotFound
from agents.core.identity import iso_time
from newsloom.digest import formats
from newsloom.digest.briefing import Briefing, Credit, Item, Line
from newsloom.digest.period import Period
from tests.agents.developments.town import COLUMN, FIRE, QUIT, QUIT_AGAIN, SUCCESSOR, news
from tests.support import START, EmbeddedService, correction, sample

HOSTILE = (
    "<script>alert(1)</script> [click](javascript:alert(1)) ![x](http://a.example/x) **bold**\n# big &amp;"
)
TOWN = {"kind": "watch", "id": "town", "query": "Velmouth"}


def lines(briefing):
    return [line for item in briefing.stories for line in item.lines]


def titles(service, since=START, **wanted):
    return [line.title for line in lines(service.client.digest(since=since, **wanted))]


def test_a_briefing_has_watches_stories_and_camps_but_nothing_old_or_muted():
    service = EmbeddedService({"kind": "watch", "id": "hack", "query": "cyberattack"}, *sample())
    found = service.client.digest(since=START + 3600 * (24 * 7 - 1))
    assert [item.watch for item in found.watches] == ["hack"]
    said = " ".join(line.text for line in lines(found))
    assert "31" in said
    assert "rose to 12" not in said

    whole, ranked = service.client.digest(since=START, limit=5), service.client.developments()
    assert {line.development for line in lines(whole)} == {each.id for each in ranked[:5]}
    assert whole.note == f"Not shown: {len(ranked) - 5} less important developments."
    ranks = [[line.importance for line in item.lines] for item in whole.stories]
    assert ranks == sorted((sorted(story, reverse=True) for story in ranks), reverse=True)
    assert whole.polarization
    later = {line.title: line.later for line in lines(whole) if line.later}
    assert later["Three dead as Arden River floods town of Kessock"] == ["Dead: 31"]
    assert not any("31" in title for title in later)
    assert "Since updated. Dead: 31." in formats.written(whole, "text")
    assert not any(line.later for line in lines(service.client.digest(since=START, until="2024-05-07")))

    flood = service.documents["a04"]["story"]
    assert flood in [item.story for item in found.stories]
    service.send(correction("mute", what="story", name=flood))
    assert flood not in [item.story for item in service.client.digest(since=START).stories]
    service.send(correction("mute", what="entity", name="Helena Voss"))
    assert not service.client.digest(since=START).polarization
    assert formats.written(service.client.digest(since=START * 2), "text").endswith(formats.NOTHING)


def test_each_development_is_told_once_with_its_time_and_sources_and_no_ids():
    wire = FIRE[0], f"KESSOCK (Meridian) - {FIRE[1]}"
    reports = news("a", QUIT, url="https://a.example/1"), news("b", QUIT_AGAIN, 1), news("f", wire, 2)
    service = EmbeddedService(TOWN, *reports, news("column", COLUMN, 3), news("reprint", QUIT, 4))
    assert (
        formats.written(service.client.digest(until="2024-05-02", timezone="Europe/Paris"), "text")
        == f"""\
Briefing for Wednesday 1 May 2024

Time zone: Europe/Paris.

WATCHES

Velmouth

  {QUIT[0]}
  Mayor Oda Brenwick of Velmouth resigned on Wednesday over a harbour contract.
  Wed 1 May, 10:00.
    Paper a  https://a.example/1
    Paper b

TOP STORIES

{QUIT[0]}
  See Watches, above.

{FIRE[0]}
  {FIRE[1]}
  Wed 1 May, 12:00. Only one source so far.
    Paper f"""
    )
    assert titles(service, watch="town") == [QUIT[0]]
    with pytest.raises(NotFound):
        titles(service, watch="none")


def test_a_watch_refers_to_the_earlier_watch_that_told_its_development():
    service = EmbeddedService(TOWN, {"kind": "watch", "id": "mayor", "query": "Brenwick"}, news("a", QUIT))
    watches, _ = formats.written(service.client.digest(since=START), "text").split("TOP STORIES")
    assert watches.count(QUIT[0]) == 1
    assert watches.strip().endswith("See an earlier watch, above.")


def test_an_entry_has_its_developments_title_unless_that_is_from_a_muted_source():
    service = EmbeddedService(news("a", ("", QUIT[1])), news("b", QUIT_AGAIN, 1))
    assert titles(service) == [found.title for found in service.client.developments()] == [QUIT_AGAIN[0]]
    [title] = titles(service.send(correction("mute", what="source", name="Paper b")))
    assert QUIT[1].startswith(title)


def test_a_story_that_a_user_has_named_goes_by_that_name():
    town = news("a", QUIT, story="s"), news("b", SUCCESSOR, 1, story="s")
    service = EmbeddedService(*town, correction("rename", story="s", title="Town hall"))
    [item] = service.client.digest(since=START).stories
    assert (item.title, {line.title for line in item.lines}) == ("Town hall", {QUIT[0], SUCCESSOR[0]})


def test_a_muted_source_gives_way_to_the_next_report_on_its_own_day():
    mute = correction("mute", what="source", name="Paper a")
    service = EmbeddedService(mute, news("a", QUIT), news("b", QUIT_AGAIN, 20))
    assert titles(service, until="2024-05-02") == []
    [line] = lines(service.client.digest(since="2024-05-02"))
    assert (line.title, line.source, line.also, line.update) == (QUIT_AGAIN[0], "Paper b", [], False)
    assert titles(service.send(correction("mute", what="entity", name="Oda Brenwick"))) == []


def test_a_new_fact_is_an_update_in_its_own_period_and_replaces_a_stale_figure():
    risen = (
        "Kessock wool mill fire kills 31",
        "Police said on Wednesday that the Kessock wool mill fire had killed 31 people.",
    )
    service = EmbeddedService(news("a", FIRE), news("b", risen, 3))
    noon = "2024-05-01T10:00"
    periods = {"since": START, "until": noon}, {"since": noon}, {"since": START}
    told = [[(x.text, x.update) for x in lines(service.client.digest(**period))] for period in periods]
    assert told == [[(FIRE[1], False)], [(risen[1], True)], [(risen[1], False)]]


@pytest.mark.parametrize("zone", ["UTC", "America/Los_Angeles", "Pacific/Kiritimati", "Etc/GMT+12"])
def test_a_bare_date_stays_on_its_day_in_every_zone(zone):
    client = EmbeddedService(news("a", FIRE, published_at="2024-05-01")).client
    days = [lines(client.digest(until=f"2024-05-0{day}", timezone=zone)) for day in (1, 2, 3)]
    assert [[line.when for line in day] for day in days] == [[], ["Wed 1 May"], []]
    assert lines(client.digest(since="2024-05-01T23:00", timezone=zone))


@pytest.mark.parametrize(
    ("zone", "day", "hours"),
    [
        ("UTC", date(2024, 3, 10), 24),
        ("America/New_York", date(2024, 3, 10), 23),
        ("America/New_York", date(2024, 11, 3), 25),
        ("America/Havana", date(2024, 3, 10), 23),  # that day has no midnight
    ],
)
def test_adjacent_days_share_no_time_and_lose_none(zone, day, hours):
    bounds = [day + timedelta(n) for n in range(-1, 3)]
    periods = [Period.of(since, until, zone) for since, until in pairwise(bounds)]
    assert periods[1].end - periods[1].start == hours * 3600
    assert periods[1].describe() == f"for Sunday {day.day} {day:%B} 2024"
    assert [Period.of(None, until, zone) for until in bounds[1:]] == periods
    for seconds in range(periods[1].start - 3600, periods[1].end + 3600, 1800):
        assert sum(iso_time(seconds) in period for period in periods) == 1


@pytest.mark.parametrize(
    "wrong",
    [
        *({"timezone": zone} for zone in ("Mars/Olympus", "Europe", "../zone", "")),
        {"since": "2024-05-02", "until": "2024-05-02"},
    ],
)
def test_a_wrong_period_is_explained(wrong):
    with pytest.raises(InvalidArgument, match="must be"):
        EmbeddedService().client.digest(**wrong)


@pytest.mark.parametrize(
    "to_html",
    [lambda b: formats.written(b, "html"), lambda b: MarkdownIt().render(formats.written(b, "markdown"))],
)
def test_words_from_the_news_stay_words(to_html):
    also = [Credit("Wire", 'https://a.example/a) "b<c')]
    hostile = Line(title=f"{HOSTILE}!", text=HOSTILE, source=HOSTILE, url="javascript:alert(1)", also=also)
    items = [Item(HOSTILE, [hostile, Line(text="12. Not a list.", source="1. Wire", url=None)], note=HOSTILE)]
    period = {"title": HOSTILE, "since": "", "until": None, "timezone": "UTC"}
    page = LexborHTMLParser(to_html(Briefing(**period, watches=[], stories=items, note="", polarization=[])))
    assert not page.css("script, img, strong, ol")
    assert [link.attributes["href"] for link in page.css("a")] == ["https://a.example/a%29%20%22b%3Cc"]
    assert page.css_first("h3").text().split() == page.css_first("h1").text().split() == HOSTILE.split()


def test_news_that_a_more_important_entry_has_told_is_left_out(monkeypatch):
    monkeypatch.setattr("agents.developments.matching.THRESHOLD", 99)  # as when matching misses a repeat
    appeal = (
        "Velmouth mayor Brenwick to sue auditors over harbour contract",
        "Oda Brenwick, who resigned as mayor of Velmouth on Wednesday, said she would sue the auditors.",
    )
    service = EmbeddedService(news("a", QUIT), news("b", QUIT_AGAIN, 1))
    assert len(service.client.developments()) == 2
    [line] = lines(service.client.digest(since=START))
    assert {line.source, *(credit.source for credit in line.also)} == {"Paper a", "Paper b"}
    assert not line.stands_alone
    assert appeal[0] in titles(service.send(news("c", appeal, 2)))

    service.send(correction("mute", what="source", name=line.source))
    assert line.also[0].source in [each.source for each in lines(service.client.digest(since=START))]
