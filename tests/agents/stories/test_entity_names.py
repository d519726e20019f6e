"""`entity:` finds the same articles as the graph counts for an actor, in searches and in watches."""

import pytest

from agents.polarization.queries import resolver
from agents.polarization.tables import LEDGER
from tests.support import EmbeddedService, article, check_restarts_and_batches_change_nothing, correction

NAMES = {"helena": "Helena Voss", "nell": "Nell Harbord", "ida": "Ida Lund", "karl": "Karl Dahl"}
NEWS = [
    article(id, f"Farmers cheered {name} at the fair. {name} sold {n + 2} goats.", hours=n)
    for n, (id, name) in enumerate(NAMES.items())
]


def merge(name, into, merged=True):
    return correction("merge_entity", entity=NAMES.get(name, name), into=NAMES[into], merged=merged)


def listing(listed=True):
    return correction("list_actors", actors=[{"name": "Helena Voss", "aliases": ["Ida Lund"]}], listed=listed)


def rename(name):
    return correction("rename_entity", entity="Helena Voss", name=name)


def split(name, entity="Helena Voss", split=True):
    return correction("split_entity", entity=entity, name=name, split=split)


def found(service, name):
    return {hit.id for hit in service.client.search(f'entity:"{name}"')}


def in_graph(service, name):
    names = resolver(service.state)
    rows = ((key.split("\t")[1], row.counted_ids) for key, row in service.view.rows(LEDGER))
    return {id for id, entities in rows if names.typed(name) in map(names.current, entities)}


@pytest.mark.parametrize(
    "corrections",
    [
        [merge("nell", "ida"), merge("ida", "helena")],
        [merge("nell", "ida"), merge("ida", "helena"), merge("ida", "helena", False)],
        [merge("nell", "helena"), merge("nell", "karl", False)],
        [merge("nell", "helena"), split("Nell Harbord"), split("Nell Harbord", split=False)],
        [merge("nell", "ida"), listing()],
        [merge("nell", "ida"), listing(), listing(False)],
        [rename("Helena Brandt")],
        [rename("Helena Brandt"), rename("")],
        [merge("Voss", "karl")],
    ],
)
def test_corrections_and_their_undoing_have_the_effect_that_they_have_in_the_graph(corrections):
    service = EmbeddedService(*NEWS, *corrections)
    names = [*NAMES.values(), "Helena Brandt"]
    assert not service.rejected
    assert {name: found(service, name) for name in names} == {name: in_graph(service, name) for name in names}


def talks(id, name, body, others="Ida Lund and Karl Dahl"):
    text = f"President {name} met {others} on day {len(id)}. The {body} arranged the {id} meeting."
    return article(id, text, source=id, hours=len(id))


def test_the_spellings_that_the_graph_joins_are_one_actor():
    watch = {"kind": "watch", "id": "w", "query": 'entity:"Oleh Varnesky"'}
    news = [
        talks("one", "Oleh Varnesky", "Ministry of Defence"),
        talks("other", "Oleh Varneskyy", "Defense Ministry"),
        talks("namesake", "Oleh Varnesski", "Harbour Board", "Tomas Reyes and Amira Haddad"),
    ]
    service = check_restarts_and_batches_change_nothing([watch, *news])
    for name in ("Oleh Varnesky", "Oleh Varneskyy", "Ministry of Defence"):
        assert found(service, name) == in_graph(service, name) == {"one", "other"}
    assert service.client.watch("w").articles == 2
    service.send(split("Oleh Varnesky", "Oleh Varneskyy"))
    assert found(service, "Oleh Varnesky") == {"one"}
    service.send(correction("forget", source="namesake"))
    assert "Varnesski" not in service.stored_text()
