"""What a watch matches, counts and alerts on."""

from functools import partial

import pytest

from agents.core.inputs import Watch
from agents.core.stories import DOCUMENTS
from agents.intake.parsing import parse_phrase
from agents.stories import rematch
from agents.stories.tables import WATCHES
from agents.text.query.fields import DocumentFields
from agents.text.query.grammar import parse_query
from agents.text.query.prominence import prominence
from agents.text.query.upgrade import compile_old_watch
from newsloom.settings import load_settings
from stream.codec import encode
from stream.errors import Rejection
from tests.support import (
    EmbeddedService,
    article,
    check_restarts_and_batches_change_nothing,
    correction,
    tweet,
)

RECALL = article(
    "recall",
    "Norvik recalled 40,000 electric ovens on Tuesday after three fires, the company said. "
    "The ovens were sold last year. Norvik will refund every buyer.",
    title="Norvik recalls 40,000 ovens after fires",
)
BRIDGE = article(
    "bridge",
    "A bridge collapsed in Dalby on Wednesday, killing four people, police said. Divers searched the river. "
    "The road will stay closed for weeks. Engineers had warned of rust. The mayor ordered an inquiry. "
    "A Norvik lorry was waiting nearby. Schools stayed open.",
    title="Four killed as Dalby bridge collapses",
    hours=20,
)
POST = tweet("post", "My Norvik oven just caught fire", hours=2)


def watch(id, query="Norvik", **options):
    return {"kind": "watch", "id": id, "query": query, **options}


def counts(service, id):
    found = service.client.watch(id)
    return found.articles, found.about, found.passing, found.reprints, found.tweets


def alerted(service, id):
    return [alert.evidence[0].document.id for alert in service.client.alerts(watch=id)]


def test_a_watch_counts_every_mention_and_alerts_on_what_is_about_its_subject():
    reprint = {**RECALL, "source": "Daily", "published_at": POST["published_at"]}
    service = check_restarts_and_batches_change_nothing(
        [watch("about"), watch("all", alert_on="Mention"), RECALL, reprint, POST, BRIDGE]
    )
    assert counts(service, "about") == counts(service, "all") == (2, 1, 1, 1, 1)
    assert (alerted(service, "about"), alerted(service, "all")) == (["recall"], ["recall", "bridge"])
    assert {hit.id for hit in service.client.search(watch="about", about=True)} == {"recall", "post"}


def test_a_watch_starts_from_the_archive_without_old_alerts(monkeypatch):
    monkeypatch.setattr(rematch, "ROUND_DOCUMENTS", 1)
    service = EmbeddedService(RECALL, POST, BRIDGE)
    before = service.alerts()
    service.send(
        watch("late", archive=True), tweet("meanwhile", "Norvik never answers", hours=10), watch("new")
    )
    assert (counts(service, "late"), counts(service, "new")) == ((2, 1, 1, 0, 2), (0, 0, 0, 0, 0))
    assert service.alerts() == before
    found = service.client.watch("late")
    assert "recalled 40,000" in " ".join(line.text for line in found.summary)
    assert not found.reading_archive
    assert [each.title for each in service.client.developments(watch="late")] == [RECALL["title"]]

    text = (
        "Norvik recalled 40,000 electric ovens on Tuesday following three kitchen fires. Shops removed them."
    )
    service.send(article("again", text, source="Daily", title="Norvik recalls ovens after fires", hours=1))
    assert (alerted(service, "late"), alerted(service, "new")) == ([], ["again"])
    service.send(watch("late", archive=True, alert_on="mention"), watch("new", archive=True))
    assert counts(service, "late") == counts(service, "new") == (3, 2, 1, 0, 2)


PEOPLE = [
    article(
        "helena",
        "Senator Helena Voss opened the hearing on Monday. Ms. Voss questioned the port's owners. "
        "Voss said that the fees were unfair. The senator promised a bill.",
    ),
    article("surname", "Senator Voss visited Dalby on Friday, her office said.", hours=1),
    article("karl", "The painter Karl Voss has died at 90. Voss lived in Orrin.", hours=2),
    article("nickname", "Farmers cheered Nell Harbord at the fair on Sunday.", hours=3),
]


def test_entity_finds_an_actor_by_any_name_and_skips_a_namesake():
    service = EmbeddedService(watch("voss", 'entity:"Helena Voss"'), *PEOPLE[:3])

    def found(query='entity:"Senator Helena Voss"'):
        return {hit.id for hit in service.client.search(query)}

    assert found() == found("entity:helena-voss") == found("entity:Voss") == {"helena", "surname"}
    assert found('entity:"Helena Voss" NEAR/1 promised') == {"helena"}
    service.send(correction("merge_entity", entity="Nell Harbord", into="Helena Voss"), PEOPLE[3])
    assert (found(), counts(service, "voss")[0]) == ({"helena", "surname", "nickname"}, 3)
    service.send(correction("split_entity", entity="Helena Voss", name="Nell Harbord"))
    assert found() == {"helena", "surname"}


@pytest.mark.parametrize(
    "query", ['"Helena Voss" AND (fees OR tolls)', "Helena Voss", 'entity:"Helena Voss"']
)
def test_the_mentions_are_those_of_the_subject(query):
    document = EmbeddedService(PEOPLE[0]).view.get(DOCUMENTS, "Wire\thelena").document
    score, mentions = prominence(parse_query(query), DocumentFields(document))
    said = [document.sentences[m.sentence].text[m.start : m.end] for m in mentions]
    assert (score, said[:3], said[3].endswith("senator")) == (1, ["Helena Voss", "Voss", "Voss"], True)


def word(*forms):
    return {"kind": "word", "words": list(forms)}


@pytest.mark.parametrize(
    ("text", "tree", "now"),
    [
        ("the ports  paid", {"kind": "and", "parts": [word("ports", "port"), word("paid", "pay")]}, None),
        ("WHO", {"kind": "acronym", "words": ["WHO"]}, None),
        ("top ferry", {"kind": "and", "parts": [word("ferry")]}, "ferry"),
        ("=Apple", word("Apple", "apple"), "Apple"),
        ("люди", word("люди", "человек"), "люди OR человек"),
        (
            "port NEAR/5 x",
            {"kind": "and", "parts": [word("port"), {"kind": "phrase", "words": ["NEAR", "5"]}]},
            'port AND "NEAR 5"',
        ),
    ],
)
def test_a_watch_of_the_first_release_keeps_its_meaning(text, tree, now):
    stored = WATCHES.decode(encode({"id": "w", "query": text, "terms": [], "needed": 0, "tree": tree}))
    assert (stored.query, stored.alert_on) == (now or text, "mention")


@pytest.mark.parametrize(
    ("text", "now"),
    [
        ("the ports paid -wine", "the ports paid -wine"),
        ("=Apple OR top ferry", "Apple OR ferry"),
        ("port NEAR/5 wom?n", 'port AND "NEAR 5" AND "wom n"'),
        ('WHO source:"Q*News"', '=WHO AND source:"Q*News"'),
        ("investigat*", None),
        ("title:ferry", None),
        ("port or wine", None),
    ],
)
def test_a_record_of_the_first_release_is_read_as_it_was_then(text, now):
    read = partial(
        compile_old_watch, Watch(id="w", query=text), partial(parse_phrase, config=load_settings())
    )
    if now:
        assert (read().query, read().alert_on) == (now, "mention")
    else:
        with pytest.raises(Rejection):
            read()


def test_a_query_filters_developments_stories_and_documents():
    client = EmbeddedService(RECALL, BRIDGE).client
    for listed in (client.developments, client.stories, client.documents):
        assert [each.title for each in listed(matching="=Norvik NEAR/0 lorr*")] == [BRIDGE["title"]]
