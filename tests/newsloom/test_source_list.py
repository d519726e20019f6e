"""The source list: loading it, owners as one voice, breakdowns and blind spots."""

import json
import random
from contextlib import nullcontext

import pytest
from typer.testing import CliRunner

from agents.core.sources import SourceAttributes, owner_of, row_of, source_key
from newsloom import connection
from newsloom.cli import app
from newsloom.readers.files import Upload
from newsloom.report.groups import number_of
from newsloom.report.source_list import read_source_list, write_source_list
from stream.errors import UserError
from tests.agents.developments.town import QUIT, QUIT_AGAIN, news
from tests.coverage_news import MAY, NEWS, SOURCE_LIST, WATCHES
from tests.support import EmbeddedService, article, check_restarts_and_batches_change_nothing, correction
from tests.workbooks import xlsx


def upload(text):
    return Upload("sources.csv", text.encode())


def runner(service, monkeypatch):
    monkeypatch.setattr(connection, "connect", lambda *_: nullcontext(service.engine))
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_a_file_as_users_save_it_reads_as_a_clean_one():
    clean = read_source_list(upload("source,owner\nHerald,North Sound\n"))
    untidy = "Our media list;\n\n OUTLET ;Owner;Notes\n Herald ;North  Sound;\n;;\nherald;north sound;\n"
    assert read_source_list(upload(untidy)) == clean
    assert (
        read_source_list(Upload("a.xlsx", xlsx(List=[["Name", "Owner"], ["Herald", "North Sound"]]))) == clean
    )
    assert read_source_list(Upload("a.xlsx", write_source_list(clean, "xlsx"))) == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("paper,owner\nHerald,A\n", "no column is named `source`. It has paper, owner"),
        ("source,owner\nHerald,A\nherald,B\n", "sources.csv:3: an earlier row gives herald the owner 'A'"),
        ("source,reach\nHerald,huge\n", "sources.csv:2: `reach` is 'huge'"),
        ("source,owner\n,A\n", "sources.csv:2: `source` must have"),
        ("source,owner\nHerald,\n", "says nothing of any source"),
    ],
)
def test_a_faulty_file_is_explained(text, message):
    with pytest.raises(UserError, match=message):
        read_source_list(upload(text))


def test_a_row_covers_its_outlets_sections_unless_they_have_their_own():
    names = ("The Daily Post", "Daily Post - Opinion", "https://www.courier.example/", "unknown")
    rows = {source_key(name): SourceAttributes(name, {}) for name in names}
    sources = ("DAILY POST (Web)", "daily post - opinion", "sport.courier.example", "unknown", "Post")
    assert [(row := row_of(rows, source)) and row.source for source in sources] == [*names[:3], None, None]


def test_placeholders_name_no_owner_and_reach_is_read_however_it_is_written():
    text = "source;owner;reach\nA;n/a;1.200.000\nB;Independent;1,2 M\nC;Sound;1.20E+06\nD;?;-\n"
    rows = {source_key(row.source): row for row in read_source_list(upload(text))}
    assert [owner_of(rows, name) for name in "ABCD"] == [None, None, "sound", None]
    assert [number_of(row.attributes.get("reach", "")) for row in rows.values()] == [1_200_000] * 3 + [None]


def test_the_sources_of_one_owner_are_one_voice_before_and_after_they_publish():
    def voices(service):
        [story], [development] = service.client.stories(), service.client.developments()
        return story.voices, development.voices, service.client.report(["town"]).watches[0].voices

    watch = {"kind": "watch", "id": "town", "query": "Velmouth"}
    reports = news("a", QUIT), news("b", QUIT_AGAIN, 1)
    owned = correction(
        "describe_sources", sources={"paper A": {"Owner": "Sound"}, "Paper b": {"owner": "SOUND"}}
    )
    assert voices(EmbeddedService(watch, *reports)) == (2, 2, 2)
    assert voices(EmbeddedService(owned, watch, *reports)) == (1, 1, 1)
    assert voices(service := check_restarts_and_batches_change_nothing([watch, *reports, owned])) == (1, 1, 1)
    assert service.client.load_sources(upload("source,country\nPaper a,NO"), replace=True).removed == 1
    assert voices(service) == (2, 2, 2)


def test_reports_break_down_by_any_column(monkeypatch, tmp_path):
    service = EmbeddedService(*WATCHES, *NEWS)
    run = runner(service, monkeypatch)
    (tmp_path / "in.csv").write_text(SOURCE_LIST)
    assert "under these names so far: Bugle." in run("sources", "load", tmp_path / "in.csv").stderr
    [found] = service.client.report(["orrin"], **MAY).watches
    assert {by.column: {row.group: row.documents for row in by.groups} for by in found.breakdowns} == {
        "owner": {"North Sound": 3, None: 3},
        "leaning": {"left": 2, "right": 1, None: 3},
        "reach": {"100,000 to 999,999": 2, "1,000,000 to 9,999,999": 1, None: 3},
    }
    assert (found.reach, found.source_count, found.voices) == (1_440_000, 4, 2)
    listed = run("mentions", "orrin", "--group", "Leaning=RIGHT", "--json").stdout
    assert [json.loads(line)["id"] for line in listed.splitlines()] == ["praise"]
    text = run("report", "orrin", "kessock", "--by", "leaning").stdout
    assert "Leaning" in text
    assert "North Sound" not in text
    assert "left 1" in run("story", service.documents["attack"]["story"]).stdout
    run("sources", "list", "--out", tmp_path / "out.xlsx")
    assert read_source_list(tmp_path / "out.xlsx") == service.client.source_list()


def test_blind_spots_allow_for_size_and_for_owners(monkeypatch):
    rng = random.Random(1)
    groups = {
        f"{side}{n}": side for side, size in (("left", 8), ("right", 8), ("green", 1)) for n in range(size)
    }
    stories = {f"mixed{n}": rng.sample(sorted(groups), 8) for n in range(6)}
    stories |= {"small": ["left0", "left1"], "ignored": [f"left{n}" for n in range(8)]}
    stories["late"] = [f"right{n}" for n in range(3, 8)]
    service = EmbeddedService(
        correction("describe_sources", sources={name: {"leaning": side} for name, side in groups.items()}),
        *(
            article(story, f"Notice {rng.random()} of {story} by {source}.", source=source, story=story)
            for story, sources in stories.items()
            for source in sources
        ),
    )
    [spot] = service.client.blind_spots("leaning")
    assert (spot.id, spot.ignored_by, spot.covered_by, spot.voices) == ("ignored", "right", "left", 0)
    assert 3 < spot.expected < 4
    run = runner(service, monkeypatch)
    assert json.loads(run("stories", "--blind-spots", "Leaning", "--json").stdout)["id"] == "ignored"
    assert "left 8" in run("stories", "--blind-spots", "leaning").stdout
    chain = {f"left{n}": {"leaning": "left", "owner": "Chain"} for n in range(8)}
    assert not service.send(correction("describe_sources", sources=chain)).client.blind_spots("leaning")
