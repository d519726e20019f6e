"""A story's current facts, through the whole service."""

import pytest

from agents.facts.records import MAX_ALIKE, REPORTS
from tests.support import EmbeddedService, article, at, correction, sample


def reports(*texts, hours=1):
    """Articles of one story, each from a publisher of its own."""
    return [
        article(f"a{n}", text, source=f"Paper {n}", hours=n * hours, story="s")
        for n, text in enumerate(texts)
    ]


def current(service, story="s"):
    return {fact.label: fact.shown for fact in service.client.facts(story)}


def facts_of(*texts, **options):
    return current(EmbeddedService(*reports(*texts, **options)))


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("The blast killed at least 12 people and wounded 40.", {"Dead": "at least 12", "Injured": "40"}),
        ("Twenty-one people have been confirmed dead after the flood.", {"Dead": "21"}),
        ("Two hundred and ten people were arrested at the march.", {"Arrested": "210"}),
        ("A dozen people are still missing after the landslide.", {"Missing": "12"}),
        ("Between 30 and 40 people were injured in the crash.", {"Injured": "30 to 40"}),
        ("The death toll from the quake rose from 384 to 832, officials said.", {"Dead": "832"}),
        ("The number of injured stood at more than 1,200.", {"Injured": "more than 1,200"}),
        ("The fire killed 12 people, including three firefighters.", {"Dead": "12"}),
        ("Five soldiers were killed in the ambush.", {"Dead (soldiers)": "5"}),
        ("The Senate voted 52-48 to pass the harbour bill.", {"Vote (Senate)": "52–48"}),
        ("Brent crude rose 3% to $68.91 a barrel.", {"Price (Brent crude)": "$68.91"}),
        ("Police closed the Kessock bridge after the flood.", {"State (Kessock bridge)": "closed"}),
        ("Twelve people lost their lives in the flood.", {"Dead": "12"}),
        ("The storm killed 24 in Haiti and 5 in Cuba.", {"Dead (Haiti)": "24", "Dead (Cuba)": "5"}),
        ("Two men were arrested over the attack.", {"Arrested (men)": "2"}),
        ("Three Americans died in the crash.", {"Dead (Americans)": "3"}),
        ("The county has recorded 90 flood deaths.", {"Dead": "90"}),
        ("The motion passed by 312 votes to 290.", {"Vote": "312–290"}),
        ("Shares in Acme fell 12% to $31.50.", {"Price (Shares in Acme)": "$31.50"}),
        ("The price of bread has risen to 40 pesos.", {"Price (price of bread)": "40 pesos"}),
        ("Gold hit $2,100 an ounce.", {"Price (Gold)": "$2,100"}),
        ("The airport remains open despite the storm.", {"State (airport)": "open"}),
        ("The school is open to ideas.", {}),
        ("Police arrested 90 more students.", {}),
        ("A quake in the same valley killed 2,000 people in 1976.", {}),
        ("Floods killed 90 people there last year.", {}),
        ("The death toll could rise to 500, officials said.", {}),
        ("Up to 300 people are feared dead.", {}),
        ("Police denied that 50 people were killed.", {}),
        ("No one was injured in the fire.", {}),
        ("Nobody is missing after the fire.", {}),
        ("The best scenario is between 100,000 and 240,000 deaths.", {}),
        ("The death toll grew again as cases topped 9,000.", {}),
        ("The flood killed 300 cattle.", {}),
        ("Another 9 people died overnight.", {}),
        ("At one hospital, 14 people died.", {}),
        ("Eight children were killed, doctors said.", {}),
        ("The board voted to repeal Policy 604-1.", {}),
        ("The airport will be closed if the river rises.", {}),
    ],
)
def test_what_a_sentence_states(text, facts):
    assert facts_of(text) == facts


FIRST, RISEN = "The quake killed 384 people, police said.", "The death toll from the quake rose to 832."
SLOW = [
    "Rescuers dug on after 384 people died.",
    "At least 384 people are dead, the agency says.",
    "Aid came to a town where 384 were killed.",
]


def test_slow_reports_of_an_old_toll_change_nothing():
    [fact] = EmbeddedService(*reports(FIRST, RISEN, *SLOW, hours=12)).client.facts("s")
    assert [(r.value, r.document.id, r.at) for r in fact.history] == [(384, "a0", at(0)), (832, "a1", at(12))]
    assert [fact.text[slice(*mark)] for mark in fact.marks] == ["832"]


def test_the_order_of_arrival_does_not_matter():
    assert current(EmbeddedService(*reversed(reports(FIRST, RISEN)))) == {"Dead": "832"}


def test_a_revision_downwards_holds_against_slow_reports():
    revised = "Officials lowered the death toll to 790 from 832."
    assert facts_of(FIRST, RISEN, revised, "The toll has climbed to 832, radio reported.") == {"Dead": "790"}


def test_a_rounder_figure_does_not_replace_an_exact_one():
    assert facts_of(RISEN, "Nearly 850 people died.", "More than 800 people were killed.") == {"Dead": "832"}


def test_a_leap_is_withheld_until_others_report_it():
    leap = "The quake has killed 5,000 people."
    assert facts_of(FIRST, SLOW[0], leap) == {}
    assert facts_of(FIRST, SLOW[0], leap, "Aid is slow to come, and 5,000 are dead.") == {"Dead": "5,000"}


def test_a_figure_that_nobody_bears_out_is_dropped():
    assert facts_of(FIRST, "Some say that 450 people died.", *SLOW, hours=12) == {"Dead": "384"}


def test_a_lower_figure_that_outnumbers_the_first_holds_against_its_echo():
    starts = ("Rescuers said 14", "Police say 12", "A medic said 12", "Radio reports 12", "A blog says 14")
    assert facts_of(*(f"{start} people died." for start in starts), hours=12) == {"Dead": "12"}


@pytest.mark.parametrize("title", ["Mill Blast Kills at Least 9", "At least 9 dead in mill blast"])
def test_a_headline_leads_with_a_toll_that_the_text_gives_late(title):
    text = "Smoke rose. Crews came. Police waved cars on. Families waited. At least 9 people died."
    assert current(EmbeddedService(article("a", text, title=title, story="s"))) == {"Dead": "at least 9"}


def test_the_missing_may_fall():
    assert facts_of("Forty people are missing at sea.", "Divers say 16 people remain missing.") == {
        "Missing": "16"
    }


def test_places_stay_apart():
    both = "The storm killed 24 people in Haiti and killed 5 people in Cuba."
    assert facts_of(both, "The death toll in Cuba rose to 7.") == {"Dead (Cuba)": "7", "Dead (Haiti)": "24"}


def test_two_names_that_may_be_one_place_give_one_count():
    assert facts_of("A gunman killed 2 people in Glasgow.", "The shooting killed 3 people in Scotland.") == {
        "Dead": "3"
    }


def test_a_town_and_its_country_are_one_place():
    first = "A quake struck Chile on Monday. It killed 12 people in Santiago."
    assert facts_of(first, "The death toll in Chile rose to 30.") == {"Dead": "30"}


def test_a_place_has_one_state_however_its_name_is_put():
    texts = (
        "The port was closed by the storm.",
        "Kessock port remains closed.",
        "The Port of Kessock reopened.",
    )
    assert facts_of(*texts) == {"State (Port of Kessock)": "open"}


def test_what_was_closed_reopens_under_a_shorter_name():
    facts = facts_of("Kessock Airport was closed by the flood.", "The airport reopened this morning.")
    assert facts == {"State (Kessock Airport)": "open"}


def test_an_edit_or_forgetting_takes_a_figure_back():
    first, risen = reports(FIRST, RISEN)
    service = EmbeddedService(first, risen, risen | {"text": "Rescuers are still digging in the town."})
    assert current(service) == {"Dead": "384"}
    assert current(service.send(correction("forget", source="Paper 0", id="a0"))) == {}


def test_a_story_keeps_few_reports_of_one_figure():
    texts = [
        f"Crew {n} reached street {n + 50} in zone {n + 90}, where the quake killed 384 people."
        for n in range(12)
    ]
    assert len(EmbeddedService(*reports(*texts)).view.get(REPORTS, "s")) == MAX_ALIKE


def test_the_sample_has_a_changing_toll():
    service = EmbeddedService(*sample())
    facts = service.stories[service.documents["a04"]["story"]]["facts"]
    assert {fact["label"]: [report["shown"] for report in fact["history"]] for fact in facts} == {
        "Dead": ["at least 3", "12", "31"],
        "Missing": ["14", "none"],
        "Evacuated": ["about 800", "about 2,500"],
    }


@pytest.mark.parametrize("of", ["story", "watch"])
def test_a_summary_gives_no_overtaken_figure(of):
    old = "A strong quake and tsunami killed 384 people in Palu on Monday, and flattened beach hotels."
    new = (
        "Rescue teams reached the coast near Palu by road on Tuesday. The quake toll in Indonesia is now 832."
    )
    service = EmbeddedService({"kind": "watch", "id": "w", "query": "quake"}, *reports(old, new))
    lines = (service.client.story("s") if of == "story" else service.client.watch("w")).summary
    text = " ".join(line.text for line in lines)
    assert "832" in text and "384" not in text
