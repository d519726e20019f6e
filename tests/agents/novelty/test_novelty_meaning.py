"""Restatements and contradictions, as the real entailment model judges them."""

import pytest

from agents.novelty import agent, meaning, repeats
from agents.text.entailment import EntailmentModel
from tests.agents.novelty.fire import (
    ARREST,
    DENIAL,
    FACTS,
    FIRE,
    PARAPHRASE,
    SPREAD,
    STRIKE,
    report,
    summary,
    watch,
)
from tests.support import EmbeddedService, check_restarts_and_batches_change_nothing, correction, tweet

SAFE = "Inspectors found that the drinking water in Port Elvin is safe."
UNSAFE = "Inspectors found that the drinking water in Port Elvin is dangerous."
TOLL = "The Port Elvin chemical plant fire killed {} workers."


def last(*records):
    return EmbeddedService(*records).documents[records[-1]["id"]]["sentences"][-1]


@pytest.fixture
def calls(monkeypatch):
    made, judge = [], EntailmentModel.judge
    monkeypatch.setattr(EntailmentModel, "judge", lambda self, *pair: made.append(pair) or judge(self, *pair))
    return made


def test_a_restatement_in_other_words_is_not_novel(monkeypatch):
    known = report(
        "a", "The mayor quit on Monday after auditors discovered that she had stolen public money."
    )
    restated = report("b", "The mayor left office over the theft of funds.", 1)
    assert not last(known, restated)["novel"]
    assert last(known, report("b", "The mayor fled abroad aboard a private yacht.", 1))["novel"]
    monkeypatch.setattr(agent, "MAX_VERDICTS", 0)
    assert last(known, restated)["novel"]


@pytest.mark.parametrize(
    ("first", "second"), [(SAFE, UNSAFE), (ARREST, DENIAL), (TOLL.format(31), TOLL.format(12))]
)
def test_a_contradiction_quotes_the_earlier_sentence_and_is_novel(first, second):
    found = last(report("a", f"{FACTS[0]} {first}"), report("b", f"{FACTS[1]} {second}", 1))
    assert found["contradiction"] >= 0.5
    assert found["contradicts"] == {"text": first, "document": {"source": "Paper a", "id": "a"}}
    assert found["novel"]


@pytest.mark.parametrize(
    ("first", "second", "hours"),
    [
        (TOLL.format(12), TOLL.format(31), 3),
        (TOLL.format(31), TOLL.format(12), 1),  # the older report arrives late
        (SAFE, UNSAFE.replace("Port Elvin", "Velmouth"), 3),
        (
            "The coast guard recorded a wave of 69 centimetres off Port Elvin.",
            "The coast guard recorded a wave of 27 inches off Port Elvin.",
            3,
        ),
        (FIRE, "A flood struck a school in Port Elvin on Friday.", 3),
        (
            "A tremor shook the Port Elvin harbour at 10:40.",
            "A tremor shook the Port Elvin harbour at 8:15.",
            3,
        ),
        ("Dockers protest in Velmouth - Page 1 of the Herald", "Dockers protest in Velmouth - Page 2", 3),
    ],
)
def test_an_update_or_another_matter_is_no_contradiction(first, second, hours):
    found = last(report("a", first, 2), report("b", second, hours))
    assert (found["contradiction"] or 0) < 0.5
    assert found["contradicts"] is None


def test_the_calls_are_bounded_and_made_for_the_story_alone(calls):
    changed = [fact.replace(".", " after the Port Elvin fire.") for fact in FACTS]
    service = EmbeddedService(
        watch("elvin", "Elvin"), report("a", " ".join([FIRE, *FACTS])), tweet("t", changed[0], story="fire")
    )
    assert not calls
    service.send(report("b", " ".join([SAFE, *changed, ARREST]), 1))
    judged = [s["text"] for s in service.documents["b"]["sentences"] if s["contradiction"] is not None]
    assert len(calls) == len(judged) == agent.MAX_VERDICTS
    assert {hypothesis for _, hypothesis in calls} == set(judged)


def test_a_long_article_spends_no_call_on_a_sentence_that_is_old_by_its_words(calls):
    known = report("a", "The mayor of Velmouth resigned on Monday over stolen harbour money.")
    old = "On Monday the mayor of Velmouth resigned over stolen money."
    filler = " ".join(f"Ferry route {n} carries {n + 40} cars." for n in range(100, 101 + meaning.SHORT))
    assert last(known, report("b", old, 1))["contradiction"] is not None
    calls.clear()
    assert not last(known, report("b", f"{filler} {old}", 1))["novel"]
    assert not calls


def test_the_model_does_not_overrule_a_risen_toll():
    known = (
        "More than 70 people died at the Velmouth stadium on Wednesday. "
        "At least 73 people were killed when fans invaded the pitch in Velmouth."
    )
    later = "At least 75 people were killed on Wednesday after a pitch invasion in Velmouth."
    assert last(report("a", known), report("b", later, 1))["novel"]


def test_an_agreed_subject_is_needed_even_for_a_denial():
    other = "Police have not arrested the ferry's captain, Emil Rook, a spokesman said."
    assert last(report("a", ARREST), report("b", other, 1))["contradicts"] is None
    assert last(report("a", ARREST), report("b", DENIAL, 24 * 10))["contradicts"] is None


def test_a_denial_is_found_at_the_end_of_an_article():
    first, second = [FIRE, *FACTS[:2], ARREST, SAFE], [PARAPHRASE, STRIKE, SPREAD, *FACTS[2:], DENIAL]
    found = last(report("a", " ".join(first)), report("b", " ".join(second), 1))
    assert found["contradicts"]["text"] == ARREST


def test_a_contradiction_is_among_the_story_s_disputes():
    service = EmbeddedService(report("a", SAFE), report("b", UNSAFE, 1))
    (alert,) = [alert for alert in service.alerts() if alert["kind"] == "contradiction"]
    assert [evidence["text"] for evidence in alert["evidence"]] == [SAFE, UNSAFE]


@pytest.mark.parametrize("watched", [False, True])
def test_a_summary_does_not_say_one_thing_twice(monkeypatch, watched):
    first = (
        "Velmouth's mayor, Ines Karr, resigned on Monday after auditors found that public money was stolen."
    )
    second = "Ines Karr stepped down as mayor of Velmouth amid a scandal over embezzled municipal funds."

    def lines():
        service = EmbeddedService(watch("karr", "Karr"), report("a", first), report("b", second, 1))
        return service.client.watch("karr").summary if watched else summary(service)

    assert len(lines()) == 1
    monkeypatch.setattr(repeats, "SAME_MEANING", 2)
    assert len(lines()) == 2


@pytest.mark.parametrize("watched", [False, True])
def test_the_end_of_a_strike_is_no_repeat_of_its_start(watched):
    began = "Dockworkers began a strike at the Port of Velmouth over the automation plan."
    ended = "Dockworkers ended their strike at the Port of Velmouth over the automation plan."
    service = EmbeddedService(watch("port", "Velmouth"), report("a", began), report("b", ended, 30))
    lines = [line.text for line in service.client.watch("port").summary] if watched else summary(service)
    assert sorted(lines) == [began, ended]


def test_other_languages_are_not_judged(calls):
    greek = "Οι επιθεωρητές βρήκαν ότι το νερό στο Port Elvin είναι επικίνδυνο."
    assert last(report("a", greek, lang="el"), report("b", SAFE, 1))["contradiction"] is None
    assert last(report("a", SAFE), report("b", greek, 1, lang="el"))["contradiction"] is None
    assert not calls


@pytest.mark.parametrize("action", ["forget", "move"])
def test_the_quotation_goes_with_its_article(action):
    service = EmbeddedService(report("a", SAFE), report("b", UNSAFE, 1))
    assert service.documents["b"]["sentences"][0]["contradicts"]
    earlier = {"source": "Paper a", "id": "a"}
    service.send(correction(action, **(earlier if action == "forget" else {"document": earlier})))
    assert service.documents["b"]["sentences"][0]["contradicts"] is None
    assert (SAFE in service.stored_text()) == (action == "move")


def test_an_edit_keeps_the_conflicts_of_the_sentences_that_stay():
    service = EmbeddedService(
        report("a", SAFE), report("b", UNSAFE, 1), report("b", f"{FACTS[0]} {UNSAFE}", 2)
    )
    assert service.client.sentences("Paper b", "b")[1].contradicts.text == SAFE
    service.send(report("b", FACTS[0], 3))
    assert not any(sentence.contradicts for sentence in service.client.sentences("Paper b", "b"))


def test_restarts_and_batches_change_nothing():
    check_restarts_and_batches_change_nothing(
        [report("a", f"{FIRE} {SAFE}"), report("b", ARREST, 1), report("c", f"{UNSAFE} {DENIAL}", 2)]
    )


def test_a_sentence_that_has_lost_its_start_ranks_low_in_a_summary():
    cut = "analysts wrote that the Port Elvin chemical plant fire destroyed tanks, pipes and warehouses."
    lines = (
        EmbeddedService(watch("elvin", "Elvin"), report("a", f"{cut}\n\n{FIRE}"))
        .client.watch("elvin")
        .summary
    )
    assert [line.text for line in lines] == [FIRE, cut]
