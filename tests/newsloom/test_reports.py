"""Coverage reports: their figures, their periods and their formats."""

import csv
import io
import json
import re
from collections import Counter

import pytest

from agents.core.errors import InvalidArgument, NotFound
from newsloom.report.formats import as_csv, as_html, as_text, mentions_csv
from tests.coverage_news import MAY, NEWS, WATCHES
from tests.support import EmbeddedService, article, check_restarts_and_batches_change_nothing, correction


@pytest.fixture(scope="module")
def service():
    return EmbeddedService(*WATCHES, *NEWS)


def coverage(service, watch="orrin", **arguments):
    return service.client.report([watch], **MAY | arguments).watches[0]


def test_the_counts_equal_a_direct_count_over_the_export(service, tmp_path):
    service.client.export(tmp_path)
    documents = [json.loads(line) for line in (tmp_path / "documents.jsonl").read_text().splitlines()]
    report = service.client.report(["orrin", "kessock"], **MAY)
    for each in report.watches:
        named = [d for d in documents if each.query in f"{d['title']} {[s['text'] for s in d['sentences']]}"]
        now = [d for d in named if d["published_at"].startswith("2024-05")]
        assert each.current.documents == len(now) > 0
        assert each.previous.documents == len(named) - len(now)
        assert each.current.reprints == sum(bool(d["duplicate_of"]) for d in now)
        assert {day.date: day.documents for day in each.days if day.documents} == Counter(
            d["published_at"][:10] for d in now
        )
        assert {row.source: row.documents for row in each.sources} == Counter(d["source"] for d in now)
    orrin, kessock = report.watches
    assert (orrin.current.articles, orrin.current.reprints, len(orrin.days)) == (5, 1, 31)
    assert (orrin.current.share_of_voice, kessock.current.share_of_voice) == (0.75, 0.25)
    assert report.previous_period == "1 April 2024 to 30 April 2024"
    assert orrin.developments
    assert orrin.notes == ["Counting began on 10 April 2024, so the period before is incomplete."]
    assert "more than" not in as_text(report)
    assert "2 articles, 50% fewer than" in as_text(service.client.report(["orrin"], since="2024-05-10"))


def test_each_figure_opens_its_documents(service):
    found, mentions = coverage(service), service.client.mentions
    assert len(mentions("orrin", **MAY)) == found.current.documents
    assert [m.id for m in mentions("orrin", kind="reprint", **MAY)] == ["copy"]
    assert len(mentions("orrin", prominence="passing", **MAY)) == found.current.passing
    for tone in ("positive", "neutral", "negative"):
        assert len(mentions("orrin", tone=tone, **MAY)) == getattr(found.current, tone)
    for row in found.sources:
        assert len(mentions("orrin", source=row.source.upper(), **MAY)) == row.documents


def test_days_are_those_of_the_time_zone_but_a_bare_date_stays_put(service):
    def days(timezone):
        return {m.id: m.date for m in service.client.mentions("orrin", timezone=timezone, **MAY)}

    assert (days("UTC")["late"], days("Asia/Tokyo")["late"]) == ("2024-05-20", "2024-05-21")
    assert days("America/Los_Angeles")["dated"] == days("Asia/Tokyo")["dated"] == "2024-05-01"


def test_an_archive_is_reported_for_its_last_thirty_days(service):
    assert service.client.report(["orrin"]).period == "21 April 2024 to 20 May 2024"
    [whole] = service.client.report(["orrin"], since="1970-01-01").watches
    assert (whole.current.documents, whole.days[0].date) == (7, "2024-04-10")


def test_daily_counts_outlive_the_documents(service):
    small = coverage(EmbeddedService(*WATCHES, *NEWS, retain_articles=3))
    full = coverage(service)
    assert (small.current, small.previous, small.days) == (full.current, full.previous, full.days)
    assert small.expired == full.current.documents - sum(row.documents for row in small.sources) > 0


def test_a_watch_that_starts_from_the_archive_has_the_same_report(service):
    late = EmbeddedService(WATCHES[1], *NEWS, WATCHES[0] | {"archive": True})
    assert late.client.report(["orrin", "kessock"], **MAY) == service.client.report(
        ["orrin", "kessock"], **MAY
    )
    assert not late.alerts("surge")


def test_edits_forgetting_and_changed_watches():
    edit = article("late", "The pier at Varnholt was painted blue.", source="Herald", hours=470)
    forget = correction("forget", source="Courier", id="praise")
    service = check_restarts_and_batches_change_nothing([*WATCHES, *NEWS, edit, forget])
    assert {m.id for m in service.client.mentions("orrin", **MAY)} == {"dated", "attack", "copy", "passing"}
    assert "praised" not in service.stored_text()
    service.send(WATCHES[0])
    assert coverage(service).current.documents == 4
    service.send(WATCHES[0] | {"query": "Varnholt"})
    assert coverage(service).current.documents == 0
    service.send(WATCHES[0] | {"query": None})
    with pytest.raises(NotFound):
        coverage(service)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"by": ["leaning"]}, "no column 'leaning'"),
        ({"timezone": "Mars"}, "Europe/Paris"),
        ({"since": "2099-01-01", "until": None}, "in the future"),
    ],
)
def test_bad_arguments_are_explained(service, arguments, message):
    with pytest.raises(InvalidArgument, match=message):
        coverage(service, **arguments)


def test_news_stays_text_in_every_format():
    hostile = article(
        "x",
        "Orrin said so.",
        title="=1+1 <script>Orrin</script>",
        source="=cmd<b>",
        url="javascript:alert(1)",
    )
    report = EmbeddedService(WATCHES[0] | {"id": "</style><i>"}, hostile).client.report(
        ["</style><i>"], mentions=True, **MAY
    )
    page = as_html(report)
    assert not re.search(r"<script|<b><|=cmd<b>|</style><i>|javascript:", page.replace("<b><a", ""))
    assert "=cmd<b>" in as_text(report)
    for content in (as_csv(report), mentions_csv(report.watches[0].mentions)):
        cells = [cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))) for cell in row]
        assert "'=cmd<b>" in cells
        assert not [cell for cell in cells if cell.startswith("=")]


def test_the_csv_has_every_day(service):
    rows = list(
        csv.DictReader(io.StringIO(as_csv(service.client.report(["orrin"], **MAY)).decode("utf-8-sig")))
    )
    assert sum(int(row["documents"]) for row in rows if row["section"] == "day") == 6
    assert [row["documents"] for row in rows if "period" in row["section"]] == ["6", "1"]


def test_a_query_narrows_a_report_and_its_documents(service):
    query = "source:Herald OR rescu*"
    found = coverage(service, matching=query)
    listed = service.client.mentions("orrin", matching=query, **MAY)
    assert {mention.id for mention in listed} == {"attack", "praise", "late"}
    assert (found.current.documents, found.previous.documents, found.source_count) == (3, 0, 2)
    assert coverage(service, matching=f"NOT ({query})").current.documents == 3
    assert "still retained" in found.notes[-1]
    assert [each.title for each in coverage(service, matching="title:mayor").developments] == [
        NEWS[2]["title"]
    ]
    with pytest.raises(InvalidArgument, match="never closed"):
        coverage(service, matching="(ferry")
