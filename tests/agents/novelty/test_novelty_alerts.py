"""What a reader is told, and when."""

import pytest

from agents.novelty.queries import story_changes
from tests.agents.novelty.fire import (
    ARREST,
    DENIAL,
    FACTS,
    FIRE,
    PARAPHRASE,
    TOLL,
    announced,
    marked,
    quoted,
    report,
    summary,
    told,
)
from tests.support import START, EmbeddedService, plain, tweet


def test_a_paraphrase_is_not_news():
    service = EmbeddedService(report("a", FIRE), report("a2", PARAPHRASE, source="Paper a"))
    service.send(report("b", "A chemical plant fire killed 12 people in Port Elvin.", 1))
    assert [quoted(alert) for alert in told(service)] == [[FIRE]]
    assert [service.documents[id]["sentences"][0]["novel"] for id in ("a", "a2", "b")] == [True, False, False]
    assert [(line["text"], line["sources"]) for line in service.stories["fire"]["summary"]] == [(FIRE, 2)]


def test_a_changed_toll_replaces_the_old_one():
    service = announced(report("c", TOLL, 2, url="https://c.example/toll", title="Toll rises to 31"))
    assert summary(service) == [TOLL]


@pytest.mark.parametrize("hours", [1, 3])
def test_a_slow_or_late_report_does_not_bring_the_old_toll_back(hours):
    slow = "Rescuers searching the gutted Port Elvin laboratory wing said 12 people had died."
    service = announced(report("c", TOLL, 2), report("d", slow, hours))
    assert summary(service) == [TOLL]
    assert quoted(told(service)[-1]) == [TOLL]


@pytest.mark.parametrize(
    ("first", "second", "replaces"),
    [
        (FIRE, "Officials lowered the death toll in the Port Elvin fire to nine.", True),
        (
            "The shipyard will cut 500 jobs in Port Elvin.",
            "The shipyard will cut 800 jobs in Port Elvin.",
            True,
        ),
        (ARREST, DENIAL, True),
        (DENIAL, ARREST, True),
        (
            "Chlorine leaked into the harbour.",
            "The ministry denied that chlorine leaked into the harbour.",
            True,
        ),
        (FIRE, "A separate fire in Tarn Hill killed 20 people on Friday.", False),
        ("Hackers demanded a ransom of $4 million.", "The regulator fined the hospital $17 million.", False),
        (ARREST, "The officer who did not arrest Dara Voss last year was promoted by the police.", False),
        (
            "Police identified the owner of the plant.",
            "Many victims at the plant have not yet been identified.",
            False,
        ),
    ],
)
def test_only_a_revision_of_the_same_fact_replaces_it(first, second, replaces):
    service = EmbeddedService(report("a", first), report("b", second, 1))
    assert (first not in summary(service)) == replaces
    assert service.documents["b"]["sentences"][0]["novel"] or not replaces


def test_a_turning_point_is_new_though_all_its_words_are_old():
    before = "Talks to end the dockworkers strike at the Port of Velmouth collapsed on Friday."
    after = "The dockworkers strike at the Port of Velmouth ended on Friday."
    again = "On Friday the Velmouth dockworkers ended their strike."
    service = EmbeddedService(report("a", before), report("b", after, 1), report("c", again, 2))
    assert service.documents["b"]["sentences"][0]["novel"]
    assert not service.documents["c"]["sentences"][0]["novel"]


def test_duplicates_repeats_tweets_and_backfills_raise_nothing():
    service = announced(report("c", f"{FACTS[0]} {FACTS[1]}", 1))
    before = told(service)
    service.send(
        report("reprint", f"{FACTS[0]} {FACTS[1]}", 2),
        report("repeat", f"{FIRE} {FACTS[0]}", 3),
        tweet("post", FACTS[2], story="fire", hours=4),
        report("old", FACTS[3], -900, backfill=True),
    )
    assert told(service) == before
    documents = service.documents
    assert documents["reprint"]["duplicate_of"]
    assert {s["novelty"] for id in ("reprint", "repeat") for s in documents[id]["sentences"]} == {0}
    assert documents["post"]["sentences"][0]["novel"]
    assert quoted(told(service.send(report("confirms", FACTS[2], 9)))[-1]) == [FACTS[2]]


@pytest.mark.parametrize("length", [5, 7])
def test_a_column_raises_no_alert(length):
    column = [
        "The governor signed a safety bill in March.",
        "It was a shameful, cowardly fraud, and we should all be furious.",
        "I cannot imagine a more pathetic excuse for leadership.",
        "Surely we deserve better than these smug, useless hypocrites.",
        "Frankly, their greed is disgusting and their lies are absurd.",
        "We must never forgive such breathtaking arrogance.",
        "Perhaps you think that is harsh, but I think it is far too kind.",
    ]
    assert len(told(announced(report("c", column[0], 1)))) == 2
    assert len(told(announced(report("c", " ".join(column[:length]), 1)))) == 1


def test_an_edit_makes_only_what_changed_new():
    service = announced(report("c", f"{FACTS[0]} {FACTS[1]}", 1))
    service.send(report("c", f"{FACTS[0]} {FACTS[2]}", 1))
    assert [sentence["novel"] for sentence in service.documents["c"]["sentences"]] == [False, True]
    assert set(summary(service)) == {FIRE, FACTS[0], FACTS[2]}
    reworded = FACTS[0].replace("from the", "from a")
    count = len(told(service))
    service.send(report("c", f"{reworded} {FACTS[2]}", 1))
    assert (len(told(service)), set(summary(service))) == (count, {FIRE, reworded, FACTS[2]})


def test_the_summary_keeps_its_size_and_only_lines_that_stand_alone():
    unfit = ["He said it was the worst night of his life.", "Dara Voss, left, stands at the plant's gate."]
    service = EmbeddedService(
        report("a", " ".join([FIRE, *unfit])),
        *(report(f"n{i}", fact, i) for i, fact in enumerate(FACTS)),
        summary_sentences=3,
    )
    assert len(summary(service)) == 3
    assert summary(service)[0] == FIRE
    assert not set(unfit) & set(summary(EmbeddedService(report("a", " ".join([FIRE, *unfit])))))


def test_changes_since_gives_the_net_change():
    service = announced(report("c", ARREST, 2), report("d", TOLL, 3), report("e", DENIAL, 4))
    changes = plain(story_changes(service.state, "fire", START + 3600))
    assert [line["text"] for line in changes["news"]] == [ARREST, TOLL, DENIAL]
    assert [line["text"] for line in changes["added"]] == [TOLL, DENIAL]
    assert [line["text"] for line in changes["removed"]] == [FIRE]
    assert changes["complete"]
    assert plain(story_changes(service.state, "fire", START + 5 * 3600))["news"] == []


@pytest.mark.parametrize(
    ("lang", "first", "same", "new"),
    [
        (
            "ru",
            "Пожар на заводе в Эльвине унёс жизни рабочих.",
            "Жизни рабочих унёс пожар на заводе в Эльвине.",
            "Водолазы нашли треснувший клапан на дне гавани.",
        ),
        (
            "sw",
            "Moto mkubwa uliteketeza kiwanda cha Elvin jana.",
            "Jana moto mkubwa uliteketeza kiwanda cha Elvin.",
            "Wapiga mbizi wamepata vali iliyopasuka bandarini.",
        ),
    ],
)
def test_any_language_works_from_its_terms(lang, first, same, new):
    service = EmbeddedService(report("a", first, lang=lang), report("b", f"{same} {new}", 1, lang=lang))
    assert [sentence["novel"] for sentence in service.documents["b"]["sentences"]] == [False, True]
    assert marked(told(service)[0]["evidence"][0])


def test_headlines_alone_make_a_story_and_its_alerts():
    titles = ["Fire kills 12 at Port Elvin chemical plant", "Divers find cracked chlorine valve in harbour"]
    service = EmbeddedService(*(report(str(i), "", i, title=title) for i, title in enumerate(titles)))
    assert quoted(told(service)[0]) == titles[:1]
    assert set(summary(service)) == set(titles)
