import pytest
from msgspec import Struct

from stream.errors import UserError
from stream.memory import MemoryStore
from stream.tables import Rows, Table
from stream.view import View


class Balance(Struct):
    cents: int
    currency: str


FIRST = Table("bank.balances", int)
SECOND = Table("bank.balances", dict, migrations=(lambda euros: {"cents": euros * 100},))
THIRD = Table(
    "bank.balances", Balance, migrations=(*SECOND.migrations, lambda row: row | {"currency": "EUR"})
)


def writer(table, store):
    return Rows(table, store, 0, lambda: 1, None, None)


def write(table, store, commit=True, **values):
    rows = writer(table, store)
    rows.update(values)
    if commit:
        store.apply(0, {table.name: rows.flush()})


def test_rows_of_every_earlier_version_are_read_side_by_side():
    store = MemoryStore()
    write(FIRST, store, ann=1)
    write(SECOND, store, bob={"cents": 250})
    write(THIRD, store, cy=Balance(5, "TRY"))
    expected = {"ann": Balance(100, "EUR"), "bob": Balance(250, "EUR"), "cy": Balance(5, "TRY")}
    assert dict(View(store, 1).rows(THIRD)) == expected
    assert dict(writer(THIRD, store)) == dict(writer(THIRD, store).scan()) == expected


def test_a_row_is_migrated_once_wherever_the_writer_is_killed():
    store = MemoryStore()
    write(FIRST, store, ann=1, bob=2, cy=3)
    write(THIRD, store, ann=writer(THIRD, store)["ann"])
    write(THIRD, store, commit=False, bob=writer(THIRD, store)["bob"])
    assert [row.startswith(b'{"$version":3') for row in store.values(THIRD.name, 0, ["ann", "bob"])] == [
        True,
        False,
    ]
    write(THIRD, store, **writer(THIRD, store))
    assert {key: row.cents for key, row in View(store, 1).rows(THIRD)} == {"ann": 100, "bob": 200, "cy": 300}


def test_reading_an_old_row_does_not_count_as_changing_it():
    store = MemoryStore()
    write(FIRST, store, ann=1)
    rows = writer(THIRD, store)
    assert rows["ann"].cents == 100
    assert not rows.record_changed_rows()
    rows["ann"].cents += 1
    assert rows.record_changed_rows()


def test_a_table_without_migrations_stores_the_bare_row():
    assert FIRST.encode(7) == b"7"


@pytest.mark.parametrize("table", [FIRST, SECOND])
def test_a_row_from_a_later_release_is_refused(table):
    with pytest.raises(UserError, match="later release"):
        table.decode(THIRD.encode(Balance(1, "EUR")))


@pytest.mark.parametrize("row", [{"$version": 7, "row": 1}, {"$version": "text"}])
@pytest.mark.parametrize("migrations", [(), (lambda row: row,)])
def test_a_row_may_itself_have_a_key_named_version(row, migrations):
    table = Table("bank.notes", dict, migrations=migrations)
    assert table.decode(table.encode(row)) == row
