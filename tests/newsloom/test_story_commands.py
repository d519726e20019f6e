import json
from contextlib import nullcontext
from unittest.mock import call, patch

import pytest
from typer.testing import CliRunner

from agents.core.state import DOCUMENTS
from newsloom import connection
from newsloom.cli import app
from stream.errors import UserError
from tests.agents.stories.story_samples import FERRY, VINEYARD, ferry, museum, news, story_of
from tests.support import EmbeddedService, article, at, correction, tweet
from tests.web import raise_alerts


@pytest.fixture
def service(monkeypatch):
    hostile = ("[bold]Frost[/bold] ruins harvest", VINEYARD[1])
    service = EmbeddedService(
        news("v", hostile, hours=50),
        *ferry(),
        *museum(),
        news("copy", FERRY[0], hours=3),
        tweet("t", "The Nordlys ferry is aground off Skarvik"),
    )
    monkeypatch.setattr(connection, "connect", lambda *_: nullcontext(service.engine))
    return service


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def sizes(*arguments):
    return [json.loads(line)["articles"] for line in run("stories", "--json", *arguments).stdout.splitlines()]


def test_stories_are_ordered_filtered_and_limited(service):
    assert sizes() == [1, 3, 2]
    assert sizes("--order", "size", "--limit", "2") == [3, 2]
    assert sizes("--since", at(2)) == [1, 3]
    assert sizes("--min-articles", "2") == [3, 2]
    assert [row.articles for row in service.client.stories(limit=1, order="size", offset=1)] == [2]


def test_the_list_shows_a_title_as_text(service):
    assert story_of(service, "v")["title"] in run("stories").stdout
    assert "No story matches" in run("stories", "--since", "1h").stderr


def test_a_story_shows_its_header_and_articles(service):
    story = story_of(service, "f0")
    shown = run("story", story["id"]).stdout
    assert shown.startswith(story["title"])
    assert "3 articles from 3 voices, 1 reprint, 1 tweet" in shown
    assert f"(reprint) {FERRY[0][0]}" in shown
    assert "The latest 2 of 4." in run("story", story["id"], "--articles", "2").stdout


def test_a_story_shows_its_current_facts(service):
    service.send(
        article("q0", "The quake killed at least 12 people.", story="quake"),
        article("q1", "The death toll has risen to 31, police said.", source="Post", hours=1, story="quake"),
    )
    assert "Dead 31 at least 12 The death toll" in " ".join(run("story", "quake").stdout.split())


def test_a_story_shows_its_disputes(service):
    service.send(
        article("d0", "The dam burst, Reyes said.", story="dam"),
        article("d1", "Voss denied that the dam had burst.", source="Post", hours=1, story="dam"),
    )
    _, shown = " ".join(run("story", "dam").stdout.split()).split("Disputes")
    assert all(part in shown for part in ("Settled later", "Reyes: The dam burst", "Voss: Voss denied"))


def test_a_story_since_a_time(service):
    row = json.loads(run("story", story_of(service, "f0")["id"], "--since", at(1.5), "--json").stdout)
    assert [article["id"] for article in row["latest_articles"]] == ["f0", "f1", "f2", "copy"]
    assert {line["document"]["id"] for line in row["since"]["news"]} == {"f2"}
    assert run("story", row["id"], "--since", "soon").exit_code == 2


def test_an_old_id_leads_to_the_story_and_a_wrong_one_says_what_to_do(service):
    old, new = story_of(service, "m0")["id"], story_of(service, "f0")["id"]
    service.send(correction("merge", story=old, into=new))
    result = run("story", old, "--json")
    assert (json.loads(result.stdout)["id"], result.stderr) == (new, f"Story {old} was merged into {new}.\n")
    with pytest.raises(UserError, match="newsloom stories"):
        run("story", "nothing")


def test_alerts_say_when_their_story_or_watch_is_not_known(service):
    service.send({"kind": "watch", "id": "ferry", "query": "ferry"})
    for option, known in (("story", story_of(service, "f0")["id"]), ("watch", "ferry")):
        assert "There is no" not in run("alerts", f"--{option}", known).stderr
        mistyped = run("alerts", f"--{option}", "nope", "--json")
        assert (mistyped.exit_code, mistyped.stdout) == (0, "")
        assert f"There is no {option} 'nope'" in mistyped.stderr


def test_forgetting_one_thing_lists_no_documents_and_reads_no_pages(service, monkeypatch, tmp_path):
    monkeypatch.setenv("NEWSLOOM_HOME", str(tmp_path))
    service.send({"kind": "reference", "subject": "Skarvik", "text": "It is a town."})
    with (
        patch.object(service.view, "keys", wraps=service.view.keys) as keys,
        patch.object(service.view, "rows", wraps=service.view.rows) as rows,
    ):
        assert "forgotten: 1." in run("forget", "--source", "@someone", "--id", "t").stderr
        assert "forgotten: 1." in run("forget", "--source", "reference", "--id", "skarvik").stderr
    assert call(DOCUMENTS) not in keys.mock_calls and not rows.called


def test_forgetting_a_mistyped_id_says_that_it_matched_nothing(service, monkeypatch, tmp_path):
    monkeypatch.setenv("NEWSLOOM_HOME", str(tmp_path))
    said = [run("forget", "--source", "@someone", "--id", id).stderr for id in ("typo", "t")]
    assert ["No retained document has" in each for each in said] == [True, False]


def test_forgetting_a_reference_counts_it(service, monkeypatch, tmp_path):
    monkeypatch.setenv("NEWSLOOM_HOME", str(tmp_path))
    service.send(
        *({"kind": "reference", "subject": name, "text": "It is a town."} for name in ("Skarvik", "Tarn"))
    )
    said = [run("forget", "--source", "reference", "--id", "skarvik").stderr for _ in range(2)]
    assert said == ["References forgotten: 1.\n", "References forgotten: 0.\n"]


def test_alerts_prints_the_latest_unless_all_are_asked_for(service):
    raise_alerts(service.engine, range(120), kind="depth")
    as_json = [run("alerts", "--kind", "depth", "--json", *more).stdout for more in ((), ("--limit", "2"))]
    every, latest = ([json.loads(line)["id"] for line in lines.splitlines()] for lines in as_json)
    assert (len(every), latest) == (120, ["n118", "n119"])
    shown = run("alerts", "--kind", "depth")
    assert shown.stdout.count("DEPTH") == 100 and "see --limit" in shown.stderr
    assert run("alerts", "--kind", "depth", "--limit", "500").stdout.count("DEPTH") == 120


def test_a_watch_that_never_was_is_not_said_to_have_expired(service):
    for ask in (service.client.watch, service.client.mentions, lambda id: service.client.digest(watch=id)):
        with pytest.raises(UserError) as refusal:
            ask("nope")
        assert str(refusal.value) == "There is no watch “nope”."
