"""A story's summary and timeline show its developments."""

import json

from agents.chains.tables import CALENDARS
from agents.developments.queries import developments
from agents.novelty.queries import watch_state
from agents.novelty.tables import STORIES
from newsloom.queries.stories import story
from newsloom.queries.watches import watch
from tests.support import (
    START,
    EmbeddedService,
    article,
    check_restarts_and_batches_change_nothing,
    correction,
)

FIRE = "A fire at a chemical plant in Port Elvin killed 12 people on Wednesday, police said."
SMOKE = "Smoke from the Port Elvin plant fire closed seven schools."
TOLL = "The death toll from the Port Elvin plant fire rose to 31 on Thursday, officials said."
ARREST = "Police arrested Dara Voss, the owner of the Port Elvin plant, on Friday on suspicion of negligence."
FINE = "A court fined the Port Elvin plant's insurer $2 million on Monday for delaying payments."
ASIDE = "The plant opened on March 3, 1998, and employed 400 workers."
RECALLED = [
    "Inspectors declared the Port Elvin plant safe on April 9.",
    "The chemical plant passed its last inspection on April 9, records show.",
    "A safety certificate was issued to the plant on April 9 by the county.",
]


def report(id, title, text, hours, **fields):
    return article(id, text, title=title, hours=hours, **{"source": f"Paper {id}", "story": "fire"} | fields)


def news():
    """From Wednesday 1 May. The arrest is reported a day after it happened."""
    return [
        report("fire", "Port Elvin plant fire kills 12", f"{FIRE} {SMOKE} {ASIDE}", 0),
        report("arrest", "Police arrest owner of Port Elvin plant", ARREST, 72),
        report("fine", "Court fines Port Elvin plant's insurer", FINE, 120),
    ]


def toll():
    return report("toll", "Port Elvin fire toll rises to 31", TOLL, 24)


def days(service, id="fire"):
    return [(day["date"], day["text"]) for day in service.story(id)["timeline"]]


def summary(service):
    return [line["text"] for line in service.story("fire")["summary"]]


DAYS = [("2024-05-01", FIRE), ("2024-05-03", ARREST), ("2024-05-06", FINE)]


def test_each_entry_is_a_development_on_the_day_it_happened():
    service = EmbeddedService(*news())
    assert days(service) == DAYS
    found = {each.text: (each.id, each.importance) for each in developments(service.state)}
    timeline = service.story("fire")["timeline"]
    assert {day["text"]: (day["development"], day["importance"]) for day in timeline} == found


def test_a_day_shows_its_most_important_development():
    text = "Teachers in Port Elvin said on Wednesday that they were worried about their pupils' exams."
    service = EmbeddedService(report("minor", "Teachers say they worry about exams", text, -1), *news())
    assert len(developments(service.state)) == 4
    assert days(service) == DAYS


def test_a_day_with_no_development_needs_three_articles_that_cite_it():
    citing = [row | {"text": f"{row['text']} {text}"} for row, text in zip(news(), RECALLED, strict=True)]
    service = EmbeddedService(*citing[:2])
    assert days(service) == DAYS[:2]
    recalled, *rest = service.send(citing[2]).story("fire")["timeline"]
    assert (recalled["date"], recalled["mentions"], recalled["development"]) == ("2024-04-09", 3, None)
    assert (recalled["text"] in RECALLED, len(rest)) == (True, 3)


def test_a_timeline_outlasts_its_articles_through_a_merge_and_can_still_be_forgotten():
    other = report(
        "other", "Ferry runs aground", "A ferry ran aground off Skarvik on Tuesday.", 144, story="b"
    )
    service = check_restarts_and_batches_change_nothing(news(), retain_articles=2)
    assert (len(developments(service.state)), "fire" in service.documents) == (2, False)
    assert days(service) == DAYS
    service.send(other, correction("merge", story="fire", into="b"))
    assert days(service, "b")[:3] == DAYS
    service.send(correction("forget", source="Paper fire", id="fire"))
    assert days(service, "b")[:2] == DAYS[1:]
    assert "killed 12" not in service.stored_text()


def test_days_that_the_first_release_stored_keep_their_importance():
    calendar = CALENDARS.decode(b'{"10": [0, 0, 1], "11": [2, 3, 0], "12": [0, 1, 0]}')
    assert {day: counts.carried for day, counts in calendar.items()} == {10: 0.5, 11: 1, 12: 0}


def test_sentences_that_the_first_release_held_back_can_still_be_forgotten():
    held = {"text": SMOKE, "document": {"source": "Wire", "id": "a"}}
    row = STORIES.decode(json.dumps({"paces": {"fire": {"held": [held]}}}).encode())
    assert "source Wire" in STORIES.quotes("story:fire", row)
    assert b"Smoke" not in STORIES.encode(row)


def test_a_summary_opens_with_the_main_developments_in_order_of_importance():
    service = EmbeddedService({"kind": "watch", "id": "fire", "query": "Elvin"}, *news())
    lines = service.story("fire")["summary"]
    assert [(x["development"], x["text"]) for x in lines[:3]] == [
        (each.id, each.text) for each in developments(service.state)
    ]
    assert (SMOKE, None) in [(line["text"], line["development"]) for line in lines[3:]]
    assert watch_state(service.state, "fire")[0] == "story:fire"
    assert [line.text for line in watch(service.state, "fire").summary] == summary(service)


def test_an_overtaken_toll_is_never_shown_even_if_it_is_reported_again_later():
    again = report(
        "late", "Twelve dead in blaze", "A blaze at the Port Elvin works left 12 people dead.", 130
    )
    first, *later = news()
    for size in (10, 1):
        service = EmbeddedService(first, toll(), *later, again, summary_sentences=size)
        assert summary(service)[0] == TOLL
        assert len(summary(service)) <= size
        assert not [text for text in summary(service) if "12" in text]


def test_the_changes_to_a_summary_are_those_of_the_one_shown():
    service = EmbeddedService(*news(), summary_sentences=2)
    shown = story(service.state, "fire", since=START - 1)
    assert {line.text for line in shown.since.added} == {line.text for line in shown.summary}


def test_a_lead_that_is_marked_irrelevant_leaves_the_summary_and_the_timeline():
    document = {"source": "Paper arrest", "id": "arrest"}
    service = EmbeddedService(*news())
    assert ARREST in summary(service)
    service.send({"kind": "feedback", "document": document, "label": "relevant", "value": False})
    assert ARREST not in summary(service)
    assert days(service) == [DAYS[0], DAYS[2]]
