from newsloom.cli.queries import _as_table


def test_a_nested_field_of_an_added_query_gets_its_own_column():
    table = _as_table([{"deaths": 31, "document": {"source": "Wire", "id": "a15"}}])
    assert [str(column.header) for column in table.columns] == ["deaths", "document.source", "document.id"]
