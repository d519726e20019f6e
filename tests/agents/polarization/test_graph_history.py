import pytest

from agents.core.corrections import Forget
from agents.core.errors import InvalidArgument
from agents.core.events import Forgotten
from agents.core.identity import DAY, iso_time
from agents.polarization.tables import EDGE_HISTORY
from tests.agents.polarization.feeding import NORTH, SOUTH, Feed, two_camps
from tests.support import START, EmbeddedService, article, correction, plain


def day(number):
    return iso_time(START + number * DAY)[:10]


def tolls():
    return [(name, "bridge toll", 0.8 if name in NORTH else -0.8) for name in NORTH + SOUTH]


def defection():
    """Cy Marsh is with the north on day 0, and with the south on day 30, when a toll divides the two."""
    feed = Feed().report(two_camps(), times=4)
    then = feed.graph
    return feed.report(
        two_camps(NORTH[:2], [*SOUTH, "Cy Marsh"]), tolls()[:2] + tolls()[3:], times=60, days=30
    ), then


def test_the_graph_is_given_as_it_stood_on_a_day():
    feed, then = defection()
    past = plain(feed.client.graph(on=day(0)))
    for field in ("a", "b", "relation", "weight", "observations"):
        assert [edge[field] for edge in past["edges"]] == [edge[field] for edge in then["edges"]]
    assert past["dipoles"] == then["dipoles"] != feed.graph["dipoles"]
    assert sorted(sorted(camp["names"]) for camp in past["fellowships"]) == [NORTH, SOUTH] != feed.camps
    assert feed.client.graph_edges(on=day(20))[0].evidence == pytest.approx(4 * 0.5 ** (20.5 / 30), abs=0.05)
    assert not feed.client.graph_core(on=day(-1)).entities
    assert plain(feed.client.graph(on=day(400))) == feed.graph
    core = feed.client.graph_core(on=day(0))
    assert (core.first_day, core.last_day) == (day(0), day(30))


def test_an_edge_that_has_faded_is_still_there_on_its_day():
    feed = Feed().report(two_camps(), times=3).report(times=25, days=200)
    assert not feed.edges and not feed.client.graph_edges(on=day(190))
    assert len(feed.client.graph_edges(on=day(5))) == 15


def test_two_days_are_compared():
    feed, _ = defection()
    changes = feed.client.graph_changes(day(0))
    assert [(move.name, move.before.id != move.after.id) for move in changes.moved] == [("Cy Marsh", True)]
    turned = {(*change.names, change.before.relation, change.after.relation) for change in changes.turned}
    assert ("Ana Ruiz", "Cy Marsh", "for", "against") in turned and len(turned) == 5
    [dipole] = changes.dipoles
    assert dipole.new_topics == ["bridge toll"] and dipole.after > dipole.before
    assert len(feed.client.graph_changes(day(-1), day(0)).appeared) == 15
    with pytest.raises(InvalidArgument, match="not after"):
        feed.client.graph_changes(day(5), day(0))


def test_a_dipole_has_a_history():
    days = defection()[0].client.graph_history().days
    assert [(each.day, each.topics) for each in days] == [(day(0), []), (day(30), ["bridge toll"])]


def test_corrections_apply_to_the_past():
    feed = Feed().report([("Iron Mayor", "Di Okafor", -0.9), ("Bo Lind", "Fay Tan", 0.9)], times=2)
    feed.report(times=25, days=10).send(
        correction("merge_entity", entity="Iron Mayor", into="Ana Ruiz"),
        correction("hide_entity", entity="Fay Tan"),
    )
    past = str(plain(feed.client.graph(on=day(1))))
    assert (
        "ana-ruiz" in past and "fay-tan" not in past and "iron-mayor" not in feed.view.keys(EDGE_HISTORY)[0]
    )


def test_a_long_history_is_thinned_and_keeps_its_first_day():
    feed = Feed()
    feed.take(feed.added([("Ana Ruiz", "Di Okafor", -0.9)], days=max(0, n - 1)) for n in range(150))
    [(_, points)] = feed.view.rows(EDGE_HISTORY)
    assert len(points) == 120 and feed.client.graph_edges(on=day(0))


def test_a_past_topic_is_quoted_from_its_own_time():
    quarrel = (
        "Helen Carter attacked David Miller. Susan Clark criticized Peter Novak. "
        "Susan Clark praised Helen Carter. Peter Novak endorsed David Miller. "
    )
    said = "Helen Carter supports the {0} toll. David Miller opposes the {0} toll."
    texts = [quarrel + said.format("bridge"), *["Helen Carter welcomed the bridge toll."] * 4]
    service = EmbeddedService(
        *(
            article(str(i), text + " ." * i, source=f"Paper {i}", hours=72 * min(i, 1))
            for i, text in enumerate(texts)
        ),
        graph_min_voices=1,
        graph_min_observations=1,
    )
    [topic] = service.client.graph_dipole(on=day(0)).topics
    assert {quote.text for side in topic.quotes for quote in side} == {
        "Helen Carter supports the bridge toll.",
        "David Miller opposes the bridge toll.",
    }


def test_the_history_of_an_edge_that_ended_is_stored_as_it_would_be_after_a_restart():
    feed = Feed().report([("Ana Ruiz", "Di Okafor", -0.9)], times=2)
    feed.take([Forgotten(Forget("Outlet 1"))])
    [(_, stored)] = feed.engine.store.dump()[EDGE_HISTORY.name, 0]
    points = EDGE_HISTORY.decode(stored)
    assert points[-1].evidence == 0
    assert EDGE_HISTORY.encode(points) == stored
