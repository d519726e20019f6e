"""Each correction is listed, and undoing it brings back what there was."""

from contextlib import nullcontext

import pytest
from typer.testing import CliRunner

from agents.core.errors import NotFound
from newsloom import connection
from newsloom.cli import app
from newsloom.readers.files import Upload
from stream.errors import UserError
from tests.agents.polarization.feeding import Feed
from tests.support import (
    EmbeddedService,
    article,
    check_restarts_and_batches_change_nothing,
    correction,
    plain,
)
from tests.workbooks import xlsx

ATTACK = [("Ana Ruiz", "Di Okafor", -0.9)]
LIST = b"name,type,aliases\nAna Ruiz,Mayor,Iron Mayor; La Jefa\nNew Party,group,\n"


def feed():
    return Feed().report(ATTACK, times=3).report([("Iron Mayor", "Bo Lind", 0.9)], times=4)


def shown(service):
    graph = service.graph
    edges = [service.client.graph_edge(edge["a"], edge["b"]) for edge in graph["edges"]]
    quotes = {(edge.a, edge.b): (edge.observations, sorted(q.text for q in edge.examples)) for edge in edges}
    return {(e["name"], e["type"], e["mentions"]) for e in graph["entities"]}, quotes


CORRECTIONS = {
    "merge": lambda client: client.merge_entity("Iron Mayor", "Ana Ruiz"),
    "merge the ends of an edge": lambda client: client.merge_entity("Di Okafor", "Ana Ruiz"),
    "hide": lambda client: client.hide_entity("Ruiz"),
    "rename": lambda client: client.rename_entity("Ruiz", "Anita Ruiz"),
    "type": lambda client: client.set_entity_type("Iron Mayor", "Product"),
    "edge": lambda client: client.reject_edge("Ruiz", "Okafor"),
    "evidence": lambda client: client.reject_evidence(
        "Ruiz", "Okafor", source="Outlet 1", id="1", sentence=0
    ),
    "list": lambda client: client.load_actors(Upload("actors.csv", LIST)),
}


@pytest.mark.parametrize("name", CORRECTIONS)
def test_undoing_restores_the_graph(name):
    service = feed()
    before, client = shown(service), service.client
    CORRECTIONS[name](client)
    [listed] = client.corrections()
    assert shown(service) != before and listed.status == "in force"
    client.undo(listed.id)
    assert shown(service.send()) == before
    assert [(each.id, each.status) for each in client.corrections()] == [(listed.id, "undone")]
    with pytest.raises(UserError, match="already undone"):
        client.undo(listed.id)


def test_undoing_a_merge_parts_later_documents_and_corrections_too():
    service = feed()
    service.client.reject_edge("Iron Mayor", "Bo Lind")
    service.client.merge_entity("Iron Mayor", "Ana Ruiz")
    service.report([("Iron Mayor", "Di Okafor", -0.9), ("Ana Ruiz", "Bo Lind", 0.9)], times=2)
    assert {edge: row["observations"] for edge, row in service.edges.items()} == {
        ("ana-ruiz", "di-okafor"): 5
    }
    service.client.merge_entity("Iron Mayor", "Ana Ruiz", undo=True)
    assert {edge: row["observations"] for edge, row in service.edges.items()} == {
        ("ana-ruiz", "di-okafor"): 3,
        ("di-okafor", "iron-mayor"): 2,
        ("ana-ruiz", "bo-lind"): 2,
    }


def test_undoing_a_split():
    service = Feed().report([("Joe Lind", "Di Okafor", -0.9), ("Joseph Lind", "Bo Voss", -0.9)], times=2)
    before = shown(service)
    service.client.split_entity("Joe Lind", "Joseph Lind")
    assert shown(service) != before
    service.client.undo(service.client.corrections()[0].id)
    assert shown(service) == before


def test_undoing_a_second_name_brings_back_the_first():
    client = feed().client
    client.rename_entity("Ana Ruiz", "Anita")
    client.rename_entity("Anita", "La Jefa")
    assert [each.status for each in client.corrections()] == ["in force", "replaced"]
    client.undo(client.corrections()[0].id)
    assert client.graph_entity("Ruiz").name == "Anita"
    assert [each.status for each in client.corrections()] == ["undone", "in force"]


def test_evidence_may_be_rejected_before_it_arrives_as_on_a_rebuild():
    document = {"source": "Outlet 1", "id": "1"}
    service = Feed().send(
        correction("reject_evidence", a="Ana Ruiz", b="Di Okafor", document=document, sentence=0)
    )
    edge = service.report(ATTACK, times=3).client.graph_edge("Ruiz", "Okafor")
    assert edge.observations == 2 and "report 1" not in str(edge)
    with pytest.raises(NotFound, match="sentence 4"):
        service.client.reject_evidence("Ruiz", "Okafor", **document, sentence=4)


def test_stories_mutes_and_forgetting_share_the_history():
    service = EmbeddedService(
        article("1", "Helen Carter criticized David Miller on Monday.", source="Leak", story="tolls"),
        article("2", "The harbour toll will rise in June.", source="B", story="tolls"),
    )
    client, story = service.client, service.client.document("Leak", "1").story
    client.rename(story, "Tolls")
    client.move(source="Leak", id="1")
    assert client.document("Leak", "1").story != story
    client.publisher("Harbour Press", ["B"])
    client.mute("entity", "Helen Carter")
    for listed in client.corrections():
        client.undo(listed.id)
    assert client.document("Leak", "1").story == story and client.story(story).title != "Tolls"
    assert client.mutes() == []
    client.forget("Leak", "1")
    latest, *others = client.corrections()
    assert (latest.summary, latest.undo, len(others)) == ("Forgot a document", [], 3)
    assert "Leak" not in str(plain(client.corrections()))


def test_restarts_change_no_correction():
    texts = ["Helen Carter criticized David Miller.", "On Monday, Helen Carter condemned Peter Novak."]
    check_restarts_and_batches_change_nothing(
        [
            *(article(str(i), text, source=f"Paper {i}") for i, text in enumerate(texts)),
            correction("merge_entity", entity="Peter Novak", into="David Miller"),
            correction("list_actors", actors=[{"name": "Helen Carter", "aliases": ["The Mayor"]}]),
            correction("merge_entity", entity="Peter Novak", into="David Miller", merged=False),
        ]
    )


@pytest.mark.parametrize(
    "content",
    [
        b"Actor;Kind;Alias\nAna Ruiz;mayor;Iron Mayor\n\nAna Ruiz;;La Jefa\n",
        xlsx(
            Sheet=[
                ["Our actors"],
                ["Name", "Type", "Alias 1", "Alias 2"],
                ["Ana Ruiz", "MAYOR", "La Jefa", "Iron Mayor"],
            ]
        ),
    ],
    ids=["csv", "xlsx"],
)
def test_a_list_of_actors_holds_for_earlier_and_later_news(content):
    service = feed()
    assert service.client.load_actors(Upload("actors", content)) == 1
    found = service.report([("La Jefa", "Bo Lind", 0.9)]).client.graph_entity("La Jefa")
    assert (found.name, found.type, found.mentions) == ("Ana Ruiz", "mayor", 8)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"who,type\nAna Ruiz,person\n", "no column `name`"),
        (
            b"name,aliases\nAna Ruiz,Jefa\nBo Lind,Jefa\n",
            "actors.csv:3: 'Jefa' is already a name of Ana Ruiz",
        ),
        (b"name,aliases\nAna Ruiz,Jefa\n,Boss\n", "actors.csv:3: `name` must have"),
    ],
)
def test_a_faulty_list_changes_nothing(content, message):
    client = Feed().client
    with pytest.raises(UserError, match=message):
        client.load_actors(Upload("actors.csv", content))
    assert client.corrections() == []


def test_the_commands_load_list_and_undo(monkeypatch, tmp_path):
    service = feed()
    monkeypatch.setattr(connection, "connect", lambda *_: nullcontext(service.engine))
    (tmp_path / "actors.csv").write_bytes(LIST)

    def run(*words):
        return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).output

    assert run("correct", "load-actors", tmp_path / "actors.csv") == "Actors loaded: 2.\n"
    [listed] = service.client.corrections()
    assert listed.id in run("corrections")
    assert run("correct", "undo", listed.id) == "Undone: Loaded a list of actors: 2.\n"
    run("correct", "rename-entity", "Ruiz", "Anita")
    run("correct", "rename-entity", "Anita", "")
    assert service.client.graph_entity("Ruiz").name == "Ana Ruiz"
