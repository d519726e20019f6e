import json
from contextlib import nullcontext

import pytest
from rich.console import Console
from typer.testing import CliRunner

from newsloom.cli import app, chain_inputs
from newsloom.cli.chains import story_sections
from stream.errors import UserError
from tests.agents.chains.chain_news import news, run_of, saga
from tests.support import EmbeddedService


@pytest.fixture
def corpus(tmp_path):
    path = tmp_path / "corpus.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in saga()))
    return "--corpus", path


def chain(*arguments):
    return CliRunner().invoke(app, ["chain", *map(str, arguments)], catch_exceptions=False)


def rows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def written(folder, text, name="chains.jsonl"):
    (folder / name).write_text(text)
    return folder / name


def test_score_gives_every_chain_a_number_in_the_order_given(corpus, tmp_path):
    given = {
        "real": ["step0", "step1", "step2"],
        "intruder": ["step0", "orchard1", "step2"],
        "copies": ["step0"] * 3,
        "one": ["step0"],
        "none": [],
        "gap": ["step0", "nowhere", "step1"],
    }
    path = written(tmp_path, "\n".join(json.dumps({"id": id, "articles": ids}) for id, ids in given.items()))
    result = chain("score", path, *corpus, "--json")
    found = {row["id"]: row for row in rows(result)}
    assert list(found) == list(given)
    assert found["real"]["coherence"] > 0.8 > 0.3 > found["intruder"]["coherence"] > 0
    assert [found[id]["coherence"] for id in ("copies", "one", "none")] == [0, 0, 0]
    assert [article["id"] for article in found["real"]["style"]["articles"]] == given["real"]
    assert found["gap"]["missing"] == ["nowhere"]
    assert "nowhere" in result.stderr

    swept = rows(chain("score", path, *corpus, "--json", "--k-total", 1, "--k-trans", 0.5, "--theta", 0))
    assert 0 < swept[0]["minedge"] < found["real"]["minedge"]
    assert swept[2]["dispersion"] == 1 > found["copies"]["dispersion"]
    assert "no shared word" in chain("score", path, *corpus).stdout


def test_chains_may_come_from_a_spreadsheet(tmp_path):
    path = written(tmp_path, '\ufeffID,Articles\r\na,"x, y"\r\nb,x y\r\nc,"[""x"", ""y""]"\r\n', "chains.csv")
    assert chain_inputs.read_chains(str(path)) == [(id, ["x", "y"]) for id in "abc"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"id": "a"}', "chains.jsonl:1: a chain needs a list"),
        ('{"articles": [["x"]]}', "a chain needs a list"),
        (json.dumps({"articles": ["x"] * 201}), "may have 200 articles"),
        ("", "holds no chains"),
        ('{"articles": ["x", "y"]}', "None of the chains' articles is known"),
    ],
)
def test_bad_chains_are_explained(corpus, tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        chain("score", written(tmp_path, text), *corpus)


def test_connect_prints_a_chain_or_says_that_there_is_none(corpus):
    assert "step1" in chain("connect", "step0", "step2", *corpus).stdout
    none = chain("connect", "step0", "orchard5", *corpus, "--json")
    assert (none.exit_code, none.stdout) == (0, "")
    assert "No chain" in none.stderr
    assert chain("connect", "a", "b", "--min-link", "nan").exit_code == 2
    assert chain("connect", "a", "b", "--min-length", 9).exit_code == 2


def test_without_a_corpus_the_service_is_asked(monkeypatch):
    engine = EmbeddedService(*run_of("ferry", 9)).engine
    monkeypatch.setattr("newsloom.connection.connect", lambda _: nullcontext(engine))
    assert rows(chain("connect", "ferry0", "ferry8", "--json"))[0]["coherence"] > 0.8
    for method in (["--step", "documents", "--pick", "nearest", "--from", "ferry2"], ["--method", "cliques"]):
        assert len(rows(chain("suggest", "--story", "s", "--limit", 1, "--json", *method))) == 1
    with pytest.raises(UserError, match="no story"):
        chain("suggest", "--story", "other")


def test_a_storys_page_shows_headlines_as_plain_text():
    service = EmbeddedService(
        *run_of("ferry", 3), news("x", "ferry", hours=30, story="s", title="[red]Aground[/red]")
    )
    console = Console(width=120)
    with console.capture() as capture:
        console.print(*story_sections(service.client.story("s")))
    assert all(part in capture.get() for part in ("2024-05-02", "[red]Aground", "Coherence history"))


def test_a_corpus_takes_the_order_of_its_dates(tmp_path):
    table = written(tmp_path, "id,text,date\na,The ferry sank.,01/02/2024\n", "corpus.csv")
    [row] = rows(
        chain(
            "score", written(tmp_path, '{"articles": ["a"]}'), "--corpus", table, "--dates", "dmy", "--json"
        )
    )
    assert row["articles"][0]["published_at"] == "2024-02-01T00:00:00Z"
