"""Looking things up and overruling the service, through real Kafka and Redis, and across restarts."""

import base64
import json
import re

import pytest

from newsloom.search.hits import index_path
from stream.topics import Input
from tests.live import Service
from tests.support import article, plain, sample

BROKEN = b'{"source": "Northern Radio", "id": "x", "text": "A rumour.", "entities": 1}'


@pytest.fixture(scope="module")
def running(environment):
    with Service(environment) as service:
        service.start()
        service.run("watch", "add", "cyberattack")
        service.send(*sorted(sample(), key=lambda record: record["kind"]))
        yield service


def story_of(service, document):
    return service.documents[document]["story"]


def test_search_and_digest(running):
    [hit] = running.json("search", '"leaked memo"', "published", "--kind", "article")
    assert (hit["id"], hit["text"].startswith("A leaked memo")) == ("a21", True)
    assert "Comet Oyelaran" in running.run("search", "--entity", "Tarn Hill Observatory").stdout
    briefing = running.run("digest", "--since", "2024-05-09", "--format", "markdown").stdout
    assert briefing.index("## Watches") < briefing.index("## Top stories")
    assert "(https://velmouthcourier.example/police-arrest-two-over-st)" in briefing


def test_corrections_survive_a_restart_and_a_rebuild(running):
    strike, flood, hospital, comet = (story_of(running, name) for name in ("a01", "a04", "a11", "a19"))
    running.run("correct", "rename", strike, "The port dispute")
    running.run("correct", "merge", comet, hospital)
    running.run("correct", "move", "--source", "The Lantern", "--id", "a22")
    running.run("correct", "move", "--source", "The Lantern", "--id", "a07", "--to", flood)
    running.run("correct", "publisher", "Velmouth Media", "Velmouth Courier", "Harbour Herald")
    running.run("correct", "reject-edge", "Helena Voss", "Tomas Reyes")
    running.run("correct", "hide-entity", "Amira Haddad")
    running.run("correct", "merge-entity", "The Iron Mayor", "Helena Voss")
    running.run("correct", "merge-entity", "The Harbour Master", "Helena Voss")
    running.run("correct", "split-entity", "Helena Voss", "The Harbour Master")
    running.run("mute", "story", flood)
    running.run("mute", "source", "Northern Radio", "--for", "2h")
    assert "no story “nonesuch”" in running.run("correct", "merge", "nonesuch", flood, check=False).stderr

    def check():
        assert running.story(story_of(running, "a01"))["title"] == "The port dispute"
        assert story_of(running, "a19") == story_of(running, "a11") == running.story(comet)["id"]
        assert running.story(story_of(running, "a22"))["articles"] == 1
        assert story_of(running, "a07") == story_of(running, "a04")
        dispute = running.story(story_of(running, "a01"))
        assert dispute["voices"] == len(dispute["sources"]) - 1
        graph = plain(running.client.graph())
        names = {entity["id"]: entity["name"] for entity in graph["entities"]}
        pairs = [{names[edge["a"]], names[edge["b"]]} for edge in graph["edges"]]
        assert {"Helena Voss", "Daniel Okafor"} in pairs
        assert {"Helena Voss", "Tomas Reyes"} not in pairs
        assert plain(running.client.graph_entity("Iron Mayor"))["name"] == "Helena Voss"
        assert plain(running.client.graph_entity("Harbour Master"))["name"] == "The Harbour Master"
        assert not any("Amira Haddad" in pair for pair in pairs)
        assert {(m["what"], bool(m["until"])) for m in running.json("mutes")} == {
            ("story", False),
            ("source", True),
        }

    check()
    running.restart()
    alerts, articles = len(running.alerts()), running.story(flood)["articles"]
    text = "The Kessock flood death toll rose to 44 on Sunday after rescue crews searched the Arden River."
    running.send(article("late", text, hours=260, story=flood))
    assert (len(running.alerts()), running.story(flood)["articles"]) == (alerts, articles + 1)
    check()
    rebuild(running)
    check()


def rebuild(service):
    service.stop()
    service.wipe_redis()
    service.start()
    service.settle()


def test_forgotten_text_is_nowhere_and_a_rebuild_does_not_bring_it_back(running, tmp_path):
    words = (
        "leaked memo shows that",
        "sabotaging",
        "solberg",
        "lovely story",
        base64.b64encode(BROKEN).decode().lower(),
    )

    def traces():
        running.run("search", "flood")
        running.run("export", "--out", tmp_path)
        index = index_path(running.settings)
        files = [*tmp_path.iterdir(), *index.parent.glob(f"{index.name}*")]
        places = [running.stored_text(), *(file.read_bytes().decode("latin-1") for file in files)]
        return {word for word in words for place in places if word in place.lower()}

    running.engine.send([Input("articles", BROKEN)])
    running.settle()
    assert traces() == set(words)
    assert "Did you mean The Lantern" in running.run("forget", "--source", "the lantern", check=False).stderr
    assert running.run("forget", "--source", "Wire", "--id", "", check=False).returncode == 1
    running.run("forget", "--source", "Velmouth Courier", "--id", "a21")
    running.run("forget", "--source", "Northern Radio")
    assert traces() == {"lovely story"}
    running.send({"kind": "tweet", "delete": {"status": {"id_str": "t13", "user_id_str": "1"}}})
    assert traces() == set()
    assert "a01" in running.documents
    rebuild(running)
    assert traces() == set()
    assert "a01" in running.documents


def five_years_before(record):
    """A like event: the same people and verbs, with the other long words spelt backwards."""

    def changed(text):
        return re.sub(
            r"\b[a-z]{4,}(?<!ed)\b|Velmouth|Kessock|Arden|Brannock|Oyelaran", lambda w: w[0][::-1], text
        )

    older = {"id": f"old-{record['id']}", "published_at": record["published_at"].replace("2024", "2019")}
    return {
        **record,
        **older,
        "url": None,
        "title": changed(record["title"]),
        "text": changed(record["text"]),
    }


def test_a_backfill_raises_no_alert_and_leaves_live_state_alone(service, tmp_path):
    live = [record for record in sample() if record["kind"] == "article"]
    service.send(*live)
    before = service.alerts(), service.stories, plain(service.client.graph_dipoles())
    archive = tmp_path / "archive.jsonl"
    archive.write_text("".join(json.dumps(five_years_before(record)) + "\n" for record in live))
    service.restart()
    service.run("publish", "--backfill", archive)
    service.settle()
    assert len(service.documents) == 2 * len(live)
    assert service.alerts() == before[0]
    assert {name: service.stories[name] for name in before[1]} == before[1]
    assert plain(service.client.graph_dipoles()) == before[2]
