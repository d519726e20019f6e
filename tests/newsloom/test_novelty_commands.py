"""`watch`, `feedback`, `evaluate novelty`, and the summary in `story`."""

import json
from contextlib import nullcontext

import pytest
from typer.testing import CliRunner

from agents.intake.size import MAX_SENTENCES
from newsloom import connection
from newsloom.cli import app
from stream.errors import UserError
from tests.support import EmbeddedService, article, at

STRIKE = "Dockworkers began a strike at the port of Velmouth on Monday."
SHIPS = "The port strike stranded 40 [bold]banana[/bold] freighters offshore."
FACTS = [
    "Divers recovered a cracked valve at the port during the strike.",
    "Teachers joined the port strike and closed seven schools.",
    "Insurers estimated the cost of the port strike at $40 million.",
    "Fishermen blockaded the southern breakwater to back the port strike.",
    "The governor promised grants for families hit by the port strike.",
]


@pytest.fixture
def service(monkeypatch):
    service = EmbeddedService(article("a", STRIKE, story="docks"))
    monkeypatch.setattr(connection, "connect", lambda *_: nullcontext(service.engine))
    return service


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def rows(*arguments):
    return [json.loads(line) for line in run(*arguments, "--json").stdout.splitlines()]


def test_a_watch_is_previewed_added_shown_and_removed(service, tmp_path):
    assert [row["id"] for row in rows("watch", "add", "port strike", "--preview")] == ["a"]
    assert rows("watch", "list") == []
    added = {"id": "port-strike", "query": "port strike", "alert_on": "about", "archive": False}
    assert rows("watch", "add", "port", "strike") == [added]
    service.send(article("b", SHIPS, hours=2))
    [listed] = rows("watch", "list")
    assert listed.items() >= (added | {"articles": 1, "about": 1, "last_at": at(2)}).items()
    run("watch", "save", tmp_path / "watches.xlsx")
    assert "Changed: 0" in run("watch", "load", tmp_path / "watches.xlsx").output
    assert run("watch", "show", "port-strike", "--since", at(1)).stdout.count(SHIPS) == 2
    with pytest.raises(UserError, match="--id"):
        run("watch", "add", '"port strike"')
    run("watch", "remove", "port-strike")
    with pytest.raises(UserError, match="no watch"):
        run("watch", "remove", "port-strike")
    stored = service.engine.store.dump()
    assert {table for (table, _), rows in stored.items() if "port-strike" in str(rows)} <= {
        "alerts.alerts",
        "alerts.told",
    }


def test_a_bad_query_is_wrong_usage_and_is_not_sent(service):
    result = run("watch", "add", "port OR")
    assert (result.exit_code, service.rejected) == (2, [])
    assert "should follow" in result.stderr


def test_story_since_tells_what_happened(service):
    service.send(article("b", SHIPS, hours=2, story="docks"))
    since, summary = run("story", "docks", "--since", at(1)).stdout.split("Since ")[1].split("Summary")
    assert (SHIPS in since, STRIKE in since, STRIKE in summary) == (True, False, True)


def test_feedback_lists_and_marks_sentences(service):
    document = ("feedback", "--source", "Wire", "--id", "a")
    assert [(row["index"], row["novel"]) for row in rows(*document)] == [(0, True)]
    assert [row["novel"] for row in rows(*document, "--sentence", 0, "--not-novel")] == [False]
    with pytest.raises(UserError, match="0 to 0"):
        run(*document, "--sentence", 1, "--novel")
    with pytest.raises(UserError, match="by that watch"):
        run(*document, "--novel", "--watch", "none")
    assert service.rejected == []


def test_feedback_shows_what_a_sentence_contradicts(service):
    harbour = "The harbour of Velmouth is {} to container ships."
    service.send(
        article("b", harbour.format("closed"), source="Herald", hours=1, story="docks"),
        article("c", harbour.format("open"), hours=2, story="docks"),
    )
    conflicts = run("feedback", "--source", "Wire", "--id", "c").stdout.split("Contradiction")[1]
    assert "Herald" in conflicts
    assert harbour.format("closed") in conflicts


def test_evaluate_scores_four_tasks_beside_the_baselines(tmp_path):
    lines = ["Topic,Document,Text,Relevant,Novel,Query", f"docks,0,{STRIKE},yes,yes,port strike"]
    for i, fact in enumerate(FACTS, 1):
        lines += [
            f"docks,{i},{STRIKE},TRUE,FALSE,",
            f"docks,{i},{fact},1,1,",
            f"docks,{i},I love my cat.,no,,",
        ]
    path = tmp_path / "labels.csv"
    path.write_text("\n".join(lines))
    results = rows("evaluate", "novelty", path)
    f = {(r["task"], r["method"]): r["f"] for r in results if (r["topic"], r["finding"]) == ("docks", "new")}
    assert [f[task, "everything"] for task in (1, 2, 3, 4)] == pytest.approx([12 / 22, 12 / 17, 2 / 4, 2 / 3])
    assert {f[task, method] for task in (1, 2, 3, 4) for method in ("newsloom", "cosine")} == {1}
    assert "Task 2" in run("evaluate", "novelty", path, "--task", 2).stdout


@pytest.mark.parametrize(
    ("row", "advice"),
    [
        ({"topic": "t", "document": 1, "text": STRIKE}, "labels.jsonl:1: the row has no novel"),
        ({"topic": "t", "document": 1, "text": STRIKE, "novel": "maybe"}, "write true or false"),
        ({"topic": "t", "document": 1, "text": STRIKE, "novel": False}, "nothing to find"),
    ],
)
def test_evaluate_names_what_is_wrong_with_a_file(tmp_path, row, advice):
    (path := tmp_path / "labels.jsonl").write_text(json.dumps(row))
    with pytest.raises(UserError, match=advice):
        run("evaluate", "novelty", path)


def test_evaluate_leaves_out_a_document_that_the_service_would_reject(tmp_path):
    texts = [STRIKE, " ".join(["It rained."] * (MAX_SENTENCES + 1))]
    labels = [
        {"topic": topic, "document": i, "text": text, "novel": True, "lang": "sw"}
        for topic, first in (("docks", 0), ("rain", 1))
        for i, text in enumerate(texts[first:], first)
    ]
    (path := tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, labels)))
    result = run("evaluate", "novelty", path, "--task", 2, "--json")
    assert "Document 1 is left out" in result.stderr
    scored = {(row["topic"], row["recall"]) for row in map(json.loads, result.stdout.splitlines())}
    assert scored == {("docks", 1), ("(mean)", 1)}


def test_a_mark_is_cleared(service):
    marking = ("feedback", "--source", "Wire", "--id", "a")
    assert [rows(*marking, option)[0]["novel"] for option in ("--not-novel", "--clear")] == [False, True]
