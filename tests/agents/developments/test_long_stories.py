"""A story that has used nearly every word must still tell its news. All of this text is fictional."""

from itertools import product

import pytest

from tests.agents.novelty.fire import FACTS, FIRE, PARAPHRASE, quoted, report, told
from tests.support import EmbeddedService

# Between them they hold every word of the developments below.
BACKGROUND = [
    FIRE,
    *FACTS,
    "A ferry carried firefighters to the Port Elvin plant.",
    "The plant's manager feared that a barge could sink at its mooring.",
    "A tanker waited outside Port Elvin while the fire burned.",
    "Burning debris struck a roof beside the plant.",
    "The council was expected to approve a ban on chlorine storage in Port Elvin.",
    "The mayor approved overtime for nurses after the fire.",
]
PLACES = ("plant", "warehouses", "breakwater", "schools", "chemical plant", "roof", "mooring", "harbour")
HEADLINE = "Ferry sinks after tanker strikes it"
SINKING = "A ferry sank outside the Port Elvin harbour after a tanker struck it."


def long_story():
    """Its second article says little, at great length."""
    ways = product(("The fire", "The blaze", "Smoke"), ("damaged", "reached", "closed"), PLACES)
    retold = " ".join(f"{cause} {did} the {place} at Port Elvin." for cause, did, place in ways)
    return [report("a", " ".join(BACKGROUND)), report("b", retold, 1, title="Port Elvin plant fire")]


@pytest.fixture
def service():
    return EmbeddedService(*long_story())


@pytest.mark.parametrize(
    ("title", "lead"),
    [
        (HEADLINE, SINKING),
        ("Dara Voss takes over Port Elvin plant", "Dara Voss took over the Port Elvin plant on Thursday."),
        (
            "Council approves chlorine ban",
            "Port Elvin's council has approved the chlorine storage ban.",
        ),
    ],
    ids=["old words newly combined", "a new name", "a second turning point of its kind"],
)
def test_a_development_in_a_long_story_alerts(service, title, lead):
    service.send(report("new", f"{lead} {PARAPHRASE}", 24, title=title))
    assert quoted(told(service)[-1]) == [lead]


@pytest.mark.parametrize(
    ("title", "lead"),
    [
        (
            "Ferry sinks in Port Elvin harbour as tanker strikes",
            "Fishermen, teachers, nurses, divers, insurers, firefighters, the mayor and the governor saw "
            "a tanker strike and sink a ferry in Port Elvin harbour.",
        ),
        (
            "Tanker sinks Port Elvin ferry",
            "A tanker struck a ferry near Port Elvin, sinking it within minutes.",
        ),
        (
            "Twelve die in Port Elvin blaze",
            "Twelve people died when a blaze swept a Port Elvin chemical plant.",
        ),
        (
            "Divers find chlorine valve",
            "A cracked chlorine valve has been pulled from the harbour by divers.",
        ),
    ],
)
def test_a_retelling_in_a_long_story_stays_old(service, title, lead):
    before = told(service.send(report("new", SINKING, 24, title=HEADLINE)))
    service.send(report("again", lead, 48, title=title))
    assert told(service) == before
