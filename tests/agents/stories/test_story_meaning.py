"""What sentence vectors add to the grouping of English articles."""

from unittest.mock import patch

import pytest

from agents.stories.tables import PROFILES
from tests.agents.stories.story_samples import FERRY, ferry, groups, museum, news
from tests.support import EmbeddedService

ONE_TOWN = [
    (
        "Burst main floods streets in Lower Quenby",
        "LOWER QUENBY — A burst water main flooded four streets in Lower Quenby on Monday. "
        "Engineers shut off the supply and pumped out a dozen cellars.",
    ),
    (
        "Lower Quenby choir wins national prize",
        "LOWER QUENBY — A choir from Lower Quenby took first prize at a national festival on Monday. "
        "Its forty singers performed two folk songs and a motet.",
    ),
    (
        "Lower Quenby accountant jailed for fraud",
        "LOWER QUENBY — An accountant in Lower Quenby was jailed for six years on Monday. "
        "He had taken his clients' pensions and spent them on racehorses.",
    ),
    (
        "Rare orchid found near Lower Quenby",
        "LOWER QUENBY — Botanists have found a rare orchid in a meadow near Lower Quenby. "
        "The plant was last recorded in the county a century ago.",
    ),
]
SAME_FLOOD = (
    "Homes without water after Lower Quenby pipe bursts",
    "Hundreds of homes in Lower Quenby had no water after a pipe burst and flooded the town centre. "
    "Repairs should be finished by the evening.",
)
ONE_PRESIDENT = [
    (
        "Marrec vetoes fishing quota bill",
        "President Odile Marrec vetoed a bill on Tuesday that would have raised cod quotas by a third. "
        "Marrec told reporters at the Belvane Palace that the stocks could not bear it. "
        "Trawler owners threatened to blockade the ports, and marine biologists welcomed the decision. "
        "Senator Hugo Tarn, who leads the Civic Union, said that the Senate would answer Marrec soon.",
    ),
    (
        "Marrec picks appeals judge for top court",
        "President Odile Marrec nominated an appeals judge to the constitutional court on Tuesday. "
        "At the Belvane Palace, Marrec praised his rulings on privacy and free speech. "
        "Confirmation hearings begin next month, and lawyers expect questions about his past. "
        "A vote in the Senate is unlikely before summer, which leaves the bench one judge short.",
    ),
    (
        "Marrec has knee surgery",
        "President Odile Marrec had an operation on her left knee on Wednesday, the Belvane Palace said. "
        "Surgeons repaired a ligament that Marrec tore while skiing, and she will need crutches for weeks. "
        "Her doctors prescribed rest and physiotherapy, so a trade visit was postponed. "
        "Well-wishers left flowers and cards at the hospital gate.",
    ),
]


def hourly(samples):
    return [news(str(i), sample, hours=i) for i, sample in enumerate(samples)]


@pytest.mark.parametrize("earlier", [[], [*ferry(), *museum()]], ids=["empty", "running"])
def test_unrelated_events_in_one_town_are_separate_stories(earlier):
    found = groups(EmbeddedService(*earlier, *hourly([*ONE_TOWN, SAME_FLOOD])))
    assert found[:4] == [["0", "4"], ["1"], ["2"], ["3"]]


def test_a_new_service_does_not_group_articles_by_the_names_that_they_all_have():
    assert groups(EmbeddedService(*hourly(ONE_PRESIDENT))) == [["0"], ["1"], ["2"]]


def test_a_story_begun_without_vectors_goes_on_by_its_words():
    with patch("agents.intake.documents._vector", return_value=b""):
        service = EmbeddedService(*ferry(2))
    service.send(news("f2", FERRY[2], hours=2), *museum())
    assert groups(service) == [["f0", "f1", "f2"], ["m0", "m1"]]
    old, new = (service.view.get(PROFILES, service.documents[id]["story"]) for id in ("f0", "m0"))
    assert (bool(old.vector), bool(new.vector)) == (False, True)
