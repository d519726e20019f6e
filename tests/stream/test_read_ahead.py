"""Evictions read their rows in bulk."""

from itertools import count

from stream.memory import MemoryStore
from stream.tables import READ_AHEAD, Rows, Table

TABLE, SIZE = Table("bank.balances", int, cached=0), 2 * READ_AHEAD


def full_table(evicted):
    store = MemoryStore()
    rows = Rows(TABLE, store, 0, count(1).__next__, SIZE, evicted.__setitem__)
    rows.update({f"old{i}": i for i in range(SIZE)})
    store.apply(0, {TABLE.name: rows.flush()})
    return store, rows


def test_a_run_of_evictions_makes_few_requests(monkeypatch):
    evicted, requests = {}, []
    store, rows = full_table(evicted)
    values = store.values
    monkeypatch.setattr(store, "values", lambda *request: requests.append(request) or values(*request))
    for i in range(SIZE):
        rows[f"new{i}"] = 0
        store.apply(0, {TABLE.name: rows.flush()})
    assert evicted == {f"old{i}": i for i in range(SIZE)}
    assert len(requests) == 2


def test_a_row_that_changes_after_it_was_read_ahead_is_read_again():
    store, rows = full_table({})
    rows.read_ahead("old0")
    rows["old1"] = -1
    del rows["old2"]
    store.apply(0, {TABLE.name: rows.flush()})
    assert (rows.pop("old1"), rows.pop("old2", None), rows["old3"]) == (-1, None, 3)
