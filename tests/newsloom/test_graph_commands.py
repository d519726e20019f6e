import json
from contextlib import nullcontext
from xml.etree import ElementTree

import igraph
import pytest
from typer.testing import CliRunner

from agents.polarization.results import Edge, GraphNode, Subgraph
from newsloom import connection
from newsloom.cli import app
from newsloom.graph_files import gexf, graphml
from stream.errors import UserError
from tests.support import EmbeddedService, article, check_restarts_and_batches_change_nothing, correction

REPORTS = [
    "Helen Carter criticized David Miller on Monday. Susan Clark praised Helen Carter. "
    "Helen Carter supports the bridge toll.",
    "David Miller condemned Susan Clark at a rally. Peter Novak endorsed David Miller. "
    "David Miller opposes the bridge toll.",
    "Peter Novak attacked Helen Carter in a speech. Susan Clark blamed Peter Novak for the delay. "
    "Peter Novak rejected the toll.",
    "Susan Clark denounced David Miller yesterday. Helen Carter thanked Susan Clark. "
    "Susan Clark welcomed the bridge toll.",
    "Helen Carter accused Peter Novak of lying. David Miller praised Peter Novak warmly. "
    "Peter Novak slammed Susan Clark.",
    "David Miller mocked Helen Carter on the radio. Peter Novak defended David Miller. "
    "Quentin Zabel opposes kelp quotas.",
]
DISPUTE = [
    article(str(i), text, source=f"Paper {i}", hours=i, story="toll") for i, text in enumerate(REPORTS)
]


@pytest.fixture(scope="module")
def service():
    return EmbeddedService(*DISPUTE)


@pytest.fixture
def run(service, monkeypatch):
    monkeypatch.setattr(connection, "connect", lambda *_: nullcontext(service.engine))
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def test_restarts_change_nothing_and_forgetting_leaves_no_text():
    later = [
        correction("merge_entity", entity="Peter Novak", into="David Miller"),
        correction("split_entity", entity="David Miller", name="Peter Novak"),
        correction("reject_edge", a="Carter", b="Novak"),
        correction("forget", source="Paper 5", id="5"),
    ]
    service = check_restarts_and_batches_change_nothing(DISPUTE + later)
    assert not [word for word in ("zabel", "kelp", "mocked") if word in service.stored_text().lower()]


@pytest.mark.parametrize(
    ("words", "shown", "field"),
    [
        ((), "bridge toll", "dipoles"),
        (("dipole", 1), "toll. (Paper ", "topics"),
        (("entities", "cart"), "helen-carter", "mentions"),
        (("entity", "Mayor Carter"), "Opponents", "allies"),
        (("edge", "carter", "david-miller"), "Helen Carter criticized David Miller", "examples"),
        (("topic", "Toll"), "2024-05-01", "dipoles"),
        (("history", 1), "bridge toll", "days"),
        (("changes", "2024-04-01"), "New edges", "appeared"),
        (("story", "toll"), "Dipoles", "fellowships"),
        (("sources", "-a", "Paper 0", "-a", "Paper 3", "-b", "Paper 1"), "bridge toll", "difference"),
    ],
)
def test_each_query_prints_a_page_or_json(run, words, shown, field):
    assert shown in run("graph", *words).stdout
    assert json.loads(run("graph", *words, "--json").stdout.splitlines()[0])[field]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("entity", "Helen Cartr"), "Did you mean Helen Carter"),
        (("topic", "llamas"), "No topic"),
        (("dipole", 4), "the graph has 1"),
        (("history", "x-y"), "No dipole"),
        (("story", "nope"), "no story"),
        (("sources", "-a", "Papr 0", "-b", "Paper 1"), "Did you mean 'Paper 0'"),
        (("sources", "-a", "Paper 1", "-b", "paper 1"), "in both"),
    ],
)
def test_what_is_not_there_is_explained(run, words, message):
    with pytest.raises(UserError, match=message):
        run("graph", *words)


def test_the_graph_on_a_day(run):
    assert "no edges yet" in run("graph", "--on", "2024-04-01").stdout
    assert "is not a time" in run("graph", "--on", "someday").output


def test_export(run, tmp_path):
    run("graph", "export", tmp_path / "live.graphml")
    read = igraph.Graph.Read_GraphML(str(tmp_path / "live.graphml"))
    assert sorted(weight > 0 for weight in read.es["weight"]) == [False] * 4 + [True] * 2
    (saved := tmp_path / "graph.json").write_text(run("graph", "--json").stdout)
    run("graph", "export", tmp_path / "saved.gexf", "--from", saved)
    labels = {node.get("label") for node in ElementTree.parse(tmp_path / "saved.gexf").iterfind(".//{*}node")}
    assert labels == set(read.vs["name"]) == {"Helen Carter", "Susan Clark", "David Miller", "Peter Novak"}
    assert run("graph", "export", tmp_path / "graph.png").exit_code == 2
    saved.write_text('{"edges": 3}')
    with pytest.raises(UserError, match="is not a graph"):
        run("graph", "export", tmp_path / "saved.gexf", "--from", saved)


@pytest.mark.parametrize("write", [graphml, gexf])
def test_names_stay_text_in_xml(write):
    entities = [GraphNode("a", "<b>&\x01", None, 1, None)]
    graph = Subgraph(None, entities, [Edge("against", -1.0, -1.0, 2.0, 2, 2, "a", '"')], [])
    assert "&lt;b&gt;&amp;" in ElementTree.tostring(ElementTree.fromstring(write(graph)), "unicode")


def test_evaluate_ranking(run, tmp_path):
    truth, ranking = tmp_path / "truth.csv", tmp_path / "ranking.jsonl"
    truth.write_bytes(b"\xef\xbb\xbfTopic,Score\r\nwages,0.1\r\nTolls,0.9\r\nparks,0.5\r\n")
    ranking.write_text("".join(json.dumps({"label": label}) + "\n" for label in ("tolls", "wages", "parks")))
    figures = json.loads(run("evaluate", "ranking", truth, ranking, "-k", 2, "--json").stdout)
    assert (figures["recall"], figures["rank_correlation"], figures["rbo"]) == (0.5, 0.5, 0.955)
    assert "Recall@3" in run("evaluate", "ranking", truth, ranking).stdout
    for text, message in (
        ("a,1\na,2", "ranked twice"),
        ("a,high", "must be a number"),
        ("a,1\nb,", "only some"),
    ):
        truth.write_text(f"topic,score\n{text}\n")
        with pytest.raises(UserError, match=message):
            run("evaluate", "ranking", truth, ranking)


@pytest.mark.parametrize(
    "words", [("hide-entity",), ("reject-edge", "Miller"), ("merge-entity", "The Mayor")], ids=lambda w: w[0]
)
def test_a_correction_says_when_the_graph_lacks_a_name(monkeypatch, words):
    service = EmbeddedService(*DISPUTE)
    monkeypatch.setattr(connection, "connect", lambda *_: nullcontext(service.engine))
    known, mistyped = (CliRunner().invoke(app, ["correct", *words, n]) for n in ("Carter", "Susan Clarkk"))
    assert known.stderr == "Done.\n"
    assert mistyped.exit_code == 0
    assert "Did you mean Susan Clark?" in mistyped.stderr
