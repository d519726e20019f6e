import pytest

from newsloom.readers.files import Upload
from stream.errors import UserError
from tests.support import EmbeddedService, article, plain
from tests.workbooks import ods

QUERIES = {"=sum": '=Apple OR "Apple, Inc."', "007": "-wine port", "порт": "@dockers\nOR “grève”"}


@pytest.mark.parametrize("name", ["watches.csv", "watches.XLSX"])
def test_a_saved_list_loads_again_unchanged(tmp_path, name):
    client, other = EmbeddedService().client, EmbeddedService().client
    for id, query in QUERIES.items():
        client.add_watch(query, id=id, archive=id == "007", alert_on="mention" if id == "порт" else "about")
    client.save_watches(tmp_path / name)
    assert other.load_watches(tmp_path / name).added == client.load_watches(tmp_path / name).unchanged == 3
    assert other.watches() == client.watches()
    assert b'"=' not in client.watch_list()


def test_a_list_loads_as_a_user_keeps_it():
    client = EmbeddedService(article("a", "The ferry is late.")).client
    sheet = [
        ["Our clients"],
        [],
        ["Name", "Boolean query", "Notes"],
        ["Boats", "ferr*", "call"],
        [],
        ["", "port"],
    ]
    assert plain(client.load_watches(Upload("list.ods", ods(Clients=sheet)), archive=True))["added"] == 2
    assert [(watch.id, watch.articles) for watch in client.watches()] == [("Boats", 1), ("port", 0)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id;query\na;port\nb;(ferry\n", "list.csv:3: the query has a \\( that is never closed"),
        ("id,query\na,port\na,ferry\n", "list.csv:2 has the id a too"),
        ("id,query\na,port\nb,\n", "list.csv:3: the query has no words"),
        ("id,query,alert_on\na,port,always\n", "about or mention"),
        ("id,words\na,port\n", "no column named query"),
        ("id,query\n", "has no watches"),
    ],
)
def test_a_list_with_a_fault_changes_nothing(content, cause):
    client = EmbeddedService().client
    with pytest.raises(UserError, match=cause):
        client.load_watches(Upload("list.csv", content.encode()))
    assert client.watches() == []
