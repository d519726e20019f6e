import orjson
import pytest

from agents.core.corrections import Forget
from agents.core.events import Forgotten
from agents.core.identity import DAY
from agents.polarization.records import FEATURES, LISTED, Observation, Tie
from agents.polarization.tables import EDGES
from tests.agents.polarization.feeding import Feed, two_camps
from tests.support import correction

ATTACK, PRAISE = [("Ana Ruiz", "Di Okafor", -0.9)], [("Di Okafor", "Ana Ruiz", 0.8)]
EDGE = ("ana-ruiz", "di-okafor")


def tied(feed, times, score=LISTED, member=False):
    """Reports that name the two together, with no attitude."""
    events = [feed.added(ATTACK) for _ in range(times)]
    for event in events:
        features = FEATURES.of(event.document)
        features.attitudes, features.ties = [], [Tie(0, 1, score, 0, member)]
        event.document.features = FEATURES.pack(features)
    return feed.take(events)


def shown(feed):
    return feed.edges[EDGE]["relation"], feed.edges[EDGE]["attitude"]


def test_being_listed_together_is_never_support():
    feed = tied(Feed(), 6)
    assert shown(feed) == ("listed", 0) and feed.camps == []
    assert feed.edges[EDGE]["weight"] < 0.2
    entity = feed.client.graph_entity("Ana Ruiz")
    assert not entity.allies and [other.name for other in entity.listed] == ["Di Okafor"]
    assert shown(feed.report(ATTACK, times=2)) == ("against", -0.9)
    assert all(example.holder for example in feed.client.graph_edge("Ruiz", "Okafor").examples)


@pytest.mark.parametrize(
    ("others", "together"),
    [({"Bo Lind": -0.9}, False), ({"Bo Lind": -0.9, "Cy Marsh": -0.9}, True), ({"Bo Lind": 0.9}, True)],
)
def test_a_list_helps_to_find_a_camp_only_with_a_shared_ally_or_opponents(others, together):
    views = [(name, other, score) for name in ATTACK[0][:2] for other, score in others.items()]
    camps = tied(Feed().report(views, times=2), 6).graph["fellowships"]
    assert any(set(EDGE) <= set(camp["members"]) for camp in camps) == together
    assert not any("Ruiz" in camp["name"] and "Okafor" in camp["name"] for camp in camps)


def test_agreeing_about_others_does_not_turn_an_edge():
    common = [(name, f"Person N{other}", -0.9) for name in ("Ana Ruiz", "Di Okafor") for other in range(8)]
    feed = Feed().report(common, times=6).report(ATTACK, times=2)
    assert shown(feed) == ("against", -0.9) and feed.edges[EDGE]["weight"] == -0.25


def test_an_edge_needs_one_sure_sentence():
    feed = Feed().report([("Ana Ruiz", "Di Okafor", -0.6)], times=4)
    assert not feed.edges and feed.report(ATTACK).edges[EDGE]["observations"] == 5


def test_membership_lasts_until_hostility_outweighs_it():
    feed = tied(Feed(), 7, 0.8, member=True)
    assert shown(feed) == ("member", 0.8)
    assert shown(feed.report(ATTACK, times=2))[0] == "member"
    assert shown(feed.report(ATTACK, times=12)) == ("against", -0.9)


def test_a_member_who_is_both_praised_and_attacked_is_still_a_member():
    feed = tied(Feed(), 2, 0.8, member=True).report(ATTACK, times=7).report(PRAISE, times=6)
    assert shown(feed) == ("member", 0.25)


def test_publishers_that_disagree_make_no_edge_until_one_sign_has_two():
    assert not Feed().report(ATTACK).report(PRAISE).edges


def test_an_edge_shows_both_directions_and_its_weeks():
    feed = Feed().report(ATTACK, times=3).report(PRAISE, times=3, days=7)
    edge = feed.client.graph_edge("Okafor", "Ruiz")
    assert edge.relation == "mixed" and {example.score for example in edge.examples[:2]} == {-0.9, 0.8}
    ways = [(way.holder, way.attitude, way.observations) for way in edge.directions]
    assert ways == [("Di Okafor", 0.8, 3), ("Ana Ruiz", -0.9, 3)]
    assert [(week.positive, week.negative) for week in edge.history] == [(0, 3), (3, 0)]
    for number in (3, 4, 5):
        feed.take([Forgotten(Forget(source=f"Outlet {number}"))])
    assert feed.client.graph_edge("Okafor", "Ruiz").history == edge.history[:1]


def test_the_clearest_sentences_of_its_own_sign_come_first_from_different_publishers():
    feed = Feed().report([("Ana Ruiz", "Di Okafor", 0.99)], source="Odd")
    for source, score in (("A", -0.6), ("B", -0.95), ("B", -0.94), ("C", -0.8), ("D", -0.55)):
        feed.report([("Ana Ruiz", "Di Okafor", score)], source=source)
    examples = feed.client.graph_edge("Ruiz", "Okafor").examples
    assert [example.document.source for example in examples] == ["B", "C", "A", "Odd"]


def test_a_merge_that_changes_the_order_of_ids_keeps_the_direction():
    feed = (
        Feed().report([("Zed Hart", "Di Okafor", -0.9)], times=2).report(two_camps(["Ana Ruiz"], ["Bo Lind"]))
    )
    feed.send(correction("merge_entity", entity="Zed Hart", into="Ana Ruiz"))
    assert [way.attitude for way in feed.client.graph_edge("Ruiz", "Okafor").directions] == [-0.9, None]


@pytest.mark.parametrize(
    ("score", "holder", "relation"),
    [(-0.8, "Ana Ruiz", "against"), (0.8, "Ana Ruiz", "for"), (0.8, None, "member"), (0.4, None, "listed")],
)
def test_an_edge_of_the_first_release_gets_its_relation_and_can_be_taken_back(score, holder, relation):
    example = [{"source": "A", "id": "1"}, 0, "A sentence.", None, 0, score, holder]
    row = {
        "time": 0,
        "observations": 3,
        "voices": {"a": [2, 2 * score], "b": [1, score]},
        "examples": [example],
    }
    pair = EDGES.decode(orjson.dumps(row))
    assert pair.standing(DAY).relation == relation and pair.evidence(DAY)[0].text == "A sentence."
    pair.count("b", pair.as_first_counted("b", [Observation(score, 0, holder)]), -1, 0, DAY)
    left = pair.standing(DAY).tally
    assert (left.observations, list(left.voices), pair.weeks) == (2, ["a"], {})
