"""The two tables that spare queries from reading all entities or the whole ledger."""

import pytest

from agents.polarization.tables import ENTITIES, PROMINENT, STANCE_INDEX
from tests.support import EmbeddedService, article, correction

SAID = "Helen Carter supports the bridge toll. David Miller opposes the bridge toll. "
OFTEN = "".join(f"Susan Clark met {n} pilots. Peter Novak visited {n} depots. " for n in range(2, 8))


@pytest.fixture
def service(monkeypatch):
    for module in ("tables", "linker"):
        monkeypatch.setattr(f"agents.polarization.{module}.PROMINENT_FROM", 4)
    texts = (SAID + OFTEN, "Ferries were late. " + OFTEN.replace("visited", "left"))
    return EmbeddedService(*(article(str(n), text, source=f"Paper {n}") for n, text in enumerate(texts)))


def test_the_first_entities_are_listed_without_reading_the_others(service, monkeypatch):
    every = service.client.graph_entities()
    assert [service.client.graph_entities(limit=n) for n in (1, 2, 3)] == [every[:1], every[:2], every[:3]]
    monkeypatch.delattr("agents.core.state.State.summaries")
    assert service.client.graph_entities(limit=2) == every[:2]
    service.send(correction("merge_entity", entity="Susan Clark", into="Helen Carter"))
    assert [entity.id for entity in service.client.graph_entities(limit=2)] == ["helen-carter", "peter-novak"]


def test_state_from_before_the_indexes_gets_them_and_forgetting_empties_them(service):
    whole = {table: sorted(service.view.keys(table)) for table in (PROMINENT, STANCE_INDEX)}
    assert list(map(len, whole.values())) == [2, 2]
    service.engine.store.apply(0, {table.name: dict.fromkeys(keys) for table, keys in whole.items()})
    service.engine.restart()
    service.send(article("later", "Rain fell on Velmouth."))
    assert {table: sorted(service.view.keys(table)) for table in whole} == whole
    service.send(*(correction("forget", source=source) for source in ("Paper 0", "Paper 1", "Wire")))
    assert not any(map(service.view.keys, (*whole, ENTITIES)))
