from itertools import combinations
from random import Random

import pytest

from agents.core.corrections import Forget
from agents.core.events import Forgotten
from agents.core.identity import DocRef, TweetIds
from agents.polarization.queries import find_entity
from agents.polarization.records import OWN_MEASURE
from agents.polarization.tables import CLOCK, ENTITIES, KEPT_TWEETS, ONLY, PAIRS
from tests.agents.polarization.feeding import NORTH, SOUTH, Feed, two_camps
from tests.support import correction, plain

ATTACK = [("Ana Ruiz", "Di Okafor", -0.9)]
EDGE = ("ana-ruiz", "di-okafor")


def people(count):
    return [f"Person N{number}" for number in range(count)]


def tolls(north, south):
    return [(name, "bridge toll", north) for name in NORTH] + [
        (name, "bridge tolls", south) for name in SOUTH
    ]


def test_one_source_or_a_reprint_cannot_make_an_edge():
    feed = Feed().report(ATTACK, times=20, source="Loud")
    feed.report(ATTACK, times=5, duplicate_of=DocRef("Loud", "0"))
    assert not feed.edges
    assert feed.report(ATTACK, source="Other").edges[EDGE]["observations"] == 21


def test_a_prolific_source_does_not_outshout_several_others():
    feed = Feed().report([("Ana Ruiz", "Di Okafor", 0.9)], times=16, source="Loud").report(ATTACK, times=6)
    assert feed.edges[EDGE]["weight"] < 0


def test_edges_decay_in_event_time_and_are_pruned(monkeypatch):
    monkeypatch.setattr("agents.polarization.agent.PRUNE_EVERY", 10)
    feed = Feed().report(ATTACK, times=4).report([("Bo Lind", "Fay Tan", 0.9)])
    assert feed.report(times=25, days=30).edges[EDGE]["evidence"] == 2
    assert not feed.report(times=25, days=400).edges
    assert feed.view.count(PAIRS) == feed.view.count(ENTITIES) == 0


@pytest.mark.parametrize("days", [300, 600, 40_000])
def test_a_pair_may_be_heard_of_again_after_its_old_voices_have_faded_to_nothing(days):
    feed = Feed().report(ATTACK, times=2).report(ATTACK, times=30, days=days, source="Late")
    assert feed.report(ATTACK, days=days, source="Later").edges[EDGE]["weight"] < 0


def test_one_record_from_far_ahead_does_not_age_the_graph():
    feed = Feed().report(ATTACK, times=6).report(ATTACK, days=2000)
    assert feed.edges[EDGE]["evidence"] >= 4


@pytest.mark.parametrize("seed", range(3))
def test_planted_camps_with_a_tenth_of_the_signs_flipped_are_recovered(seed):
    random, names, feed = Random(seed), people(40), Feed()
    pairs = [(a, b, s if random.random() > 0.1 else -s) for a, b, s in two_camps(names[:20], names[20:])]
    pairs = random.sample(pairs, 300)
    feed.take(feed.added(pairs[at : at + 10]) for _ in range(3) for at in range(0, 300, 10))
    assert feed.camps == sorted([sorted(names[:20]), sorted(names[20:])])
    [dipole] = feed.graph["dipoles"]
    assert dipole["negative_share"] > 0.9 and not dipole["exact"]
    assert "formed" in feed.changes and "dissolved" not in feed.changes


@pytest.mark.parametrize(("size", "seed"), [(8, 0), (12, 1), (20, 2), (40, 3)])
@pytest.mark.parametrize("steady", [False, True])
def test_a_stream_with_no_camps_raises_no_alert(size, seed, steady):
    """Signs are random: anew in each report, or once for each pair."""
    random, feed = Random(seed), Feed()
    signs = {pair: random.choice((0.9, -0.9)) for pair in combinations(people(size), 2)}
    reports = (
        [(*p, signs[p] if steady else random.choice((0.9, -0.9))) for p in random.sample(list(signs), 5)]
        for _ in range(120)
    )
    feed.take(feed.added(attitudes) for attitudes in reports)
    assert len(feed.edges) > 20
    assert feed.changes == []


def test_a_dipole_forms_once_with_its_sides_topic_and_evidence():
    feed = Feed().report(two_camps(), tolls(0.8, -0.8), times=8)
    [alert] = [a for a in feed.alerts("polarization") if a["detail"]["change"] == "formed"]
    assert sorted(alert["entities"]) == NORTH + SOUTH
    assert alert["detail"]["topic"].startswith("bridge toll") and len(alert["evidence"]) == 4
    [topic] = feed.graph["dipoles"][0]["topics"]
    assert topic["kind"] == "polarization" and all(topic["quotes"])


def test_ids_and_names_hold_as_fellowships_grow():
    feed = Feed().report(two_camps(), times=3)
    before = {camp["id"]: camp["name"] for camp in feed.graph["fellowships"]}
    feed.report(two_camps([*NORTH, "Abe Cole"], [*SOUTH, "Zed Hart"]), times=3)
    assert {camp["id"]: camp["name"] for camp in feed.graph["fellowships"]} == before
    assert [len(camp) for camp in feed.camps] == [4, 4]


def test_a_wavering_dipole_does_not_flap_and_a_reconciled_one_dissolves():
    feed = Feed().report(two_camps(), times=7)
    for _ in range(3):
        feed.send(correction("hide_entity", entity="Ana Ruiz"), correction("hide_entity", entity="Bo Lind"))
        assert not feed.graph["dipoles"]
        feed.send(*(correction("hide_entity", entity=name, hidden=False) for name in NORTH)).report(
            two_camps()
        )
    assert feed.changes == ["formed"]
    feed.report(two_camps(across=0.9), times=45, days=60)
    assert feed.changes == ["formed", "dissolved"] and len(feed.camps) == 1


def test_a_topic_turns_polarized_then_jumps_and_has_a_history():
    feed = Feed().report(two_camps(), times=3).report(stances=tolls(0.5, -0.5), times=3)
    assert feed.changes == ["formed", "polarized"]
    feed.report(stances=tolls(1, -1), times=40, days=20)
    assert feed.changes[2] == "jumped" and set(feed.changes[2:]) == {"jumped"}
    first, *_, last = plain(feed.client.graph_topic("toll"))["dipoles"][0]["history"]
    assert first["at"] < last["at"] and first["mu"] < last["mu"]


def test_two_sides_with_a_plan_each_are_not_said_to_agree():
    plans = [(name, "housing plan", OWN_MEASURE) for name in (NORTH[0], SOUTH[0])]
    topics = Feed().report(two_camps(), [*plans, *tolls(0.8, 0.8)], times=3).graph["dipoles"][0]["topics"]
    assert {t["label"][:6]: t["kind"] for t in topics} == {"housin": "balance", "bridge": "consensus"}


def test_a_topic_is_found_whatever_its_capitals():
    feed = Feed().report(stances=[("Ana Ruiz", "Harbour Safety Act", 0.9)])
    assert feed.client.graph_topic("Harbour Safety").label == "Harbour Safety Act"


def test_a_measure_against_a_thing_is_another_topic():
    feed = Feed().report(stances=[("Ana Ruiz", p, 0.9) for p in ("abortion", "abortions", "abortion ban")])
    assert sorted(s.label for s in feed.client.graph_entity("Ruiz").stances) == ["abortion", "abortion ban"]


def test_backfill_builds_the_graph_in_silence():
    feed = Feed().report(two_camps(), tolls(0.8, -0.8), times=5, backfill=True).report(ATTACK, times=3)
    assert feed.graph["dipoles"] and feed.changes == []


def test_old_news_after_new_leaves_the_live_graph_alone():
    feed = Feed().report(two_camps(), times=4)
    before = feed.graph
    assert feed.report(two_camps(across=0.9), times=40, days=-400, backfill=True).graph == before
    assert feed.changes == ["formed"]


def test_an_edit_is_not_counted_again():
    feed = Feed().report(ATTACK, times=2)
    event = feed.added(ATTACK)
    feed.take([event])
    event.edit = True
    assert feed.take([event]).edges[EDGE]["observations"] == 3


def test_a_large_graph_is_refreshed_rarely():
    names, feed = people(60), Feed()
    feed.report([(a, b, 0.9) for a, b in combinations(names, 2)][:1200], times=2)
    refreshes = {feed.report(ATTACK).view.get(CLOCK, ONLY).refreshed for _ in range(40)}
    assert len(refreshes) == 2


def test_a_fast_stream_waits_longer_for_a_refresh_but_not_for_many_hours(monkeypatch):
    monkeypatch.setattr("agents.polarization.agent.FAST_RECORDS", 10)
    feed = Feed().report([(a, b, 0.9) for a, b in combinations(people(30), 2)][:300], times=2)
    before = feed.view.get(CLOCK, ONLY).refreshed
    assert feed.report(ATTACK, times=12).view.get(CLOCK, ONLY).refreshed == before
    assert feed.report(ATTACK, times=14, days=1).view.get(CLOCK, ONLY).refreshed > before


@pytest.mark.parametrize("before_it_is_seen", [False, True])
def test_merging_and_splitting(before_it_is_seen):
    feed, merge = Feed(), correction("merge_entity", entity="The Iron Mayor", into="Mayor Ana Ruiz")
    feed.send(*[merge] * before_it_is_seen)
    feed.report(ATTACK, times=2).report([("Iron Mayor", "Di Okafor", -0.9)], times=3).send(merge)
    assert {edge: row["observations"] for edge, row in feed.edges.items()} == {EDGE: 5}
    assert plain(feed.client.graph_entity("Iron Mayor"))["name"] == "Ana Ruiz"
    feed.send(correction("split_entity", entity="ana-ruiz", name="Iron Mayor"))
    feed.report([("Iron Mayor", "Di Okafor", -0.9)])
    assert {edge: row["observations"] for edge, row in feed.edges.items()} == {
        EDGE: 2,
        ("di-okafor", "iron-mayor"): 4,
    }


def test_splitting_spellings_that_share_a_key():
    feed = Feed().report([("Joe Lind", "Di Okafor", -0.9), ("Joseph Lind", "Di Okafor", -0.9)], times=2)
    assert len(feed.edges) == 1
    feed.send(correction("split_entity", entity="Joe Lind", name="Joseph Lind"))
    assert find_entity(feed.state, "Joe Lind") != find_entity(feed.state, "Joseph Lind")
    assert [row["observations"] for row in feed.edges.values()] == [2, 2]


def test_hiding_and_rejecting_hold_even_if_they_come_first_and_can_be_undone():
    feed = Feed().send(
        correction("hide_entity", entity="Tan"), correction("reject_edge", a="Di Okafor", b="ana-ruiz")
    )
    feed.report(two_camps(), times=3)
    assert "Tan" not in str(feed.graph) + str(feed.alerts()) and EDGE not in feed.edges
    assert plain(feed.client.graph_edge("Ruiz", "Okafor"))["status"] == "rejected"
    feed.send(
        correction("hide_entity", entity="Fay Tan", hidden=False),
        correction("reject_edge", a="Ana Ruiz", b="Di Okafor", rejected=False),
    )
    assert len(feed.edges) == 15


def test_forgetting_a_source_takes_back_its_names_phrases_and_sentences():
    feed = Feed().report(two_camps(), times=3)
    before = feed.edges
    feed.report(
        [*ATTACK, ("Quentin Zabel", "Bo Lind", 0.9)], [("Ana Ruiz", "kelp quota", 0.8)], source="Leak"
    )
    assert all(word in feed.stored_text() for word in ("Zabel", "kelp", "Leak", "report 3"))
    feed.take([Forgotten(Forget(source="Leak"))])
    assert not [word for word in ("zabel", "kelp", "leak", "report 3") if word in feed.stored_text().lower()]
    assert feed.edges == before


def test_examples_do_not_outlive_the_retention():
    feed = Feed(retain_articles=2, retain_tweets=1).report(ATTACK, times=2)
    feed.report([("Bo Lind", "Fay Tan", 0.9)], times=3)
    assert EDGE in feed.edges and "report 0" not in feed.stored_text()


def test_names_and_phrases_that_only_an_expired_document_had_go_with_it():
    feed = Feed(retain_articles=1)
    feed.report([("Ana Ruiz", "Ode Zabel", -0.9)], stances=[("Ana Ruiz", "kelp farms", -0.8)], times=1)
    assert all(word in feed.stored_text() for word in ("Zabel", "kelp"))
    feed.report(ATTACK, times=1)
    assert [word for word in ("zabel", "kelp", "ruiz") if word in feed.stored_text().lower()] == ["ruiz"]


def test_topics_are_ranked_by_how_groups_of_sources_differ():
    feed = Feed()
    for source, score in (("Left", 0.8), ("Right", -0.8)):
        feed.report(
            stances=[("Ana Ruiz", "bridge toll", score), ("Bo Lind", "vaccines", 0.8)], times=5, source=source
        )
    ranked = plain(feed.client.graph_sources(["left"], ["Right"]))
    assert [(row["label"], row["kind"]) for row in ranked] == [
        ("bridge toll", "polarization"),
        ("vaccines", "consensus"),
    ]


def test_dipoles_that_run_together_and_part_again_are_not_announced_twice():
    west = ["Gus Bell", "Hal Diaz", "Ida Park"]
    quarrels = two_camps() + two_camps(south=west)
    feed = Feed().report(quarrels, times=4)
    assert feed.changes == ["formed", "formed"]
    bonds = [(a, b, 0.9) for a in SOUTH for b in west]
    assert len(feed.report(quarrels + bonds, times=4).camps) == 2
    for a, b, _ in bonds:
        feed.send(correction("reject_edge", a=a, b=b)).report(quarrels)
    assert len(feed.camps) == 3 and feed.changes == ["formed", "formed"]


def test_a_new_leader_who_towers_over_the_namesakes_enters_the_name():
    feed = Feed().report(two_camps(), times=2)
    feed.report([("Abe Cole", name, 0.9) for name in (NORTH[0], *people(9))], times=4)
    assert "Abe Cole" in feed.graph["fellowships"][0]["name"]


def test_a_fellowship_is_not_named_after_two_rivals_who_share_their_allies():
    backed = [(ally, leader, 0.9) for ally in people(5) for leader in ("Ana Ruiz", "Di Okafor")]
    [camp] = Feed().report([*backed, *ATTACK], times=4).graph["fellowships"]
    assert {"ana-ruiz", "di-okafor"} <= set(camp["members"])
    assert camp["name"] in ("Ana Ruiz", "Di Okafor")


def test_a_sentence_that_two_members_share_is_quoted_once():
    feed = Feed().report(two_camps(), times=2)
    event = feed.added(stances=tolls(0.8, -0.8))
    for sentence in event.document.sentences:
        sentence.text = "They all spoke of the toll."
    [topic] = feed.take([event]).graph["dipoles"][0]["topics"]
    assert [len(quotes) for quotes in topic["quotes"]] == [1, 1]


def test_a_tweet_that_the_first_release_kept_without_its_ids_is_still_read():
    assert KEPT_TWEETS.decode(b"true") == TweetIds()
    assert KEPT_TWEETS.decode(b'["7",null,null]') == TweetIds(author="7")
