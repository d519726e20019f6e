from xml.etree import ElementTree

import pytest
from prometheus_client.parser import text_string_to_metric_families

from agents.credibility.factors import CAVEAT
from tests.support import EmbeddedService, article, plain
from tests.web import read, serving


def every_page(client, path, **parameters):
    items, offset = [], 0
    while offset is not None:
        page = read(client, path, limit=2, offset=offset, **parameters)
        assert len(page["items"]) == 2 or page["next"] is None
        items, offset = items + page["items"], page["next"]
    return items


def test_pages_add_up_to_the_output_files(service, client):
    assert every_page(client, "stories") == list(service.stories.values())
    assert {row["id"]: row for row in every_page(client, "documents")} == service.documents
    assert every_page(client, "sources") == plain(service.client.sources())
    graph = plain(service.client.graph())
    assert read(client, "graph") == graph
    assert every_page(client, "graph/dipoles") == graph["dipoles"]
    assert every_page(client, "graph/fellowships") == graph["fellowships"]
    assert len(every_page(client, "graph/edges")) == len(graph["edges"]) > 2
    assert [row["id"] for row in every_page(client, "graph/entities")] == [e["id"] for e in graph["entities"]]


def test_a_story_has_its_analyses_changes_and_documents(service, client):
    story = service.documents["a01"]["story"]
    assert read(client, "story", id=story) == service.story(story)
    news = read(client, "story", id=story, brief=True, since="2024-05-10")["since"]["news"]
    assert news and all(line["at"] >= "2024-05-10" for line in news)
    articles = every_page(client, "documents", story=story, kind="article")
    wanted = [row for row in service.documents.values() if (row["story"], row["kind"]) == (story, "article")]
    assert articles == sorted(wanted, key=lambda row: row["published_at"], reverse=True)
    document = read(client, "document", source="Meridian Wire", id="a01")
    assert document.pop("names")["helena-voss"] == "Helena Voss" and document == service.documents["a01"]


def test_search_is_paged_and_filtered(client):
    found = every_page(client, "search", q="flood", kind="article", until="2024-05-06")
    assert sorted(hit["id"] for hit in found) == ["a04", "a05", "a06"]
    assert all(hit["text"][slice(*hit["marks"][0])].lower().startswith("flood") for hit in found)


def test_watches_and_their_preview(client):
    [watch] = read(client, "watches")["items"]
    assert read(client, "watch", id="flood")["summary"]
    assert (
        read(client, "watches/preview", query="flood kind:article")["total"]
        == watch["articles"] + watch["reprints"]
        > 2
    )
    assert read(client, "search", watch="flood", kind="tweet")["items"] and watch["tweets"]
    assert read(client, "watches/preview", query="flood", latest=2)["read"] == 2


def test_chains_are_connected_scored_and_suggested(service, client):
    [chain] = read(client, "chains/connect", a="a28", b="Meridian Wire:a01", min_length=3)["items"]
    ids = [row["id"] for row in chain["articles"]]
    assert (ids[0], ids[-1]) == ("a01", "a28") and len(ids) >= 3 and chain["style"]["note"] == CAVEAT
    [scored] = read(client, "chains/score", article=[*ids, "nothing"])["items"]
    assert (scored["coherence"], scored["missing"]) == (chain["coherence"], ["nothing"])
    assert read(client, "chains/suggest", story=service.documents["a01"]["story"], method="cliques")["items"]


def test_sources_are_compared_in_groups_and_labelled_as_style(client):
    group = ["News=Meridian Wire", "News=northern radio"]
    [row] = read(client, "sources/compare", source="The Lantern", group=group, factor="opinion")["items"]
    assert {side["name"]: side["sources"] for side in row["groups"]} == {
        "The Lantern": ["The Lantern"],
        "News": ["Meridian Wire", "Northern Radio"],
    }
    assert row["anova"]["p"] < 0.01
    assert (
        row["note"] == read(client, "sources")["note"] == read(client, "source", name="the lantern")["note"]
    )
    novelty = read(client, "alerts", kind="novelty")["items"]
    assert novelty and all(alert["source_style"]["note"] == CAVEAT for alert in novelty)


def test_the_graph_answers_by_name_and_is_cut_to_size(client):
    edge = read(client, "graph/edge", a="Voss", b="Tomas Reyes")
    assert edge["weight"] < 0 and edge["examples"]
    assert "Helena Voss" in [row["name"] for row in read(client, "graph/entity", name="Reyes")["opponents"]]
    core = read(client, "graph/core", around="Haddad", limit=2)
    ids = {entity["id"] for entity in core["entities"]}
    assert len(ids) == 2 and core["around"] in ids and core["connected"] > 2
    assert [{edge["a"], edge["b"]} for edge in core["edges"]] == [ids]
    assert ElementTree.fromstring(client.get("/api/graph?format=gexf").content).tag.endswith("gexf")


def test_the_briefing_comes_as_data_or_as_a_file(client):
    title = read(client, "digest", since="2024-05-01")["stories"][0]["title"]
    response = client.get("/api/digest", params={"since": "2024-05-01", "format": "markdown"})
    assert title in response.text and "attachment" in response.headers["content-disposition"]


@pytest.mark.parametrize(
    ("path", "status", "advice"),
    [
        ("story?id=nothing", 404, "no story “nothing”"),
        ("document?source=Wire&id=1", 404, "no document “1” from “Wire”"),
        ("stories?since=soon", 422, "such as 24h"),
        ("stories?limit=501", 422, "`limit`"),
        ("alerts?kind=gossip", 422, "'novelty'"),
        ("alerts/stream?after=yesterday", 422, "not an event's id"),
        ("search?q=(flood", 400, "never closed"),
        ("source?name=Meridian+Wyre", 400, "Did you mean “Meridian Wire”"),
        ("watches/preview?query=NOT+flood", 422, "nearly everything"),
        ("chains/connect?a=a01&b=a02&min_length=5&max_length=3", 422, "`max_length`"),
    ],
)
def test_a_bad_request_is_told_what_is_wrong(client, path, status, advice):
    response = client.get(f"/api/{path}")
    assert response.status_code == status and advice in response.json()["detail"]


def test_any_text_can_be_an_id():
    name = "../a/b?c#d é"
    with serving(
        EmbeddedService(article(name, "The ferry to Orrin Island sailed again.", story=name))
    ) as client:
        assert read(client, "story", id=name)["articles"] == 1
        assert read(client, "document", source="Wire", id=name)["story"] == name


def test_metrics_and_probes_follow_the_status(service, client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    values = {(s.name, s.labels.get("agent")): s.value for family in families for s in family.samples}
    intake = service.engine.status().agents[0]
    assert (
        values["newsloom_records_total", "intake"] == intake.processed == read(client, "status")["accepted"]
    )
    assert values["newsloom_cpu_seconds_total", "intake"] == intake.cpu_seconds
    assert values["newsloom_ready", None] == values["newsloom_workers", None] == 1
    assert client.get("/livez").text == client.get("/readyz").text == "ok\n"
