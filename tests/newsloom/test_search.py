import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsloom.search.index import SearchIndex
from newsloom.search.query import Search, parsed
from stream.errors import UserError
from tests.support import EmbeddedService, article, at, correction, plain, tweet

NEWS = [
    article("strike", "Dockworkers are striking at the port. Helena Voss visited them.", title="Port strike"),
    article("wine", "A strike of lightning hit a cellar of port wine at the café.", source="Daily", hours=30),
    article("ru", "Докеры объявили забастовку в порту Вельмута.", lang="ru", hours=2),
    article("tr", "ILIK sularda liman işçileri grev yaptı.", lang="tr", hours=3),
    article("ja", "港の労働者がストライキを始めた。", lang="ja", hours=4),
    tweet("post", "No ferries today because of the port strike", hours=5),
]


@pytest.fixture(scope="module")
def find():
    client = EmbeddedService(*NEWS).client
    return lambda words="", **rest: plain(client.search(words, **rest))


@pytest.mark.parametrize(
    ("words", "filters", "expected"),
    [
        ("strikes PORT", {}, {"strike", "wine", "post"}),
        ("“port strike”", {}, {"strike", "post"}),
        ("port NOT wine", {}, {"strike", "post"}),
        ("port -wine -ferries", {}, {"strike"}),
        ("port AND -wine", {}, {"strike", "post"}),
        ("port (wine OR ferries)", {}, {"wine", "post"}),
        ("dockw*", {}, {"strike"}),
        ("cafe", {}, {"wine"}),
        ("забастовку", {}, {"ru"}),
        ("забастовка", {}, {"ru"}),
        ("ılık iscileri", {}, {"tr"}),
        ("ストライキ", {}, {"ja"}),
        ("title: wine", {}, set()),
        ("-wine port", {}, {"strike", "post"}),
        ("", {"entity": "helena voss"}, {"strike"}),
        ("", {"entity": "wine"}, set()),
        ("port", {"source": "daily"}, {"wine"}),
        ("port", {"kind": "tweet"}, {"post"}),
        ("", {"lang": "RU"}, {"ru"}),
        ("port", {"since": at(1), "until": at(24)}, {"post"}),
    ],
)
def test_documents_are_found(find, words, filters, expected):
    assert {hit["id"] for hit in find(words, **filters)} == expected


def test_a_hit_shows_the_sentence_that_matched(find):
    [hit] = find("visiting voss")
    assert [hit["text"][start:end] for start, end in hit["marks"]] == ["Voss", "visited"]


@pytest.mark.parametrize("words", ["(port", "port)", "OR port", "port NOT", "NOT port", "?!", "(" * 50 + "a"])
def test_a_malformed_query_says_what_is_wrong(find, words):
    with pytest.raises(UserError, match="The query "):
        find(words)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    st.lists(
        st.sampled_from([*"\"'()*:^-+{}_,; \0", "port", " AND ", " OR ", " NOT ", "NEAR", "é"]), max_size=9
    )
)
def test_nothing_typed_reaches_sqlite_as_syntax(find, parts):
    try:
        found = find("".join(parts))
    except UserError as error:
        assert "The query " in str(error)
    else:
        assert {hit["id"] for hit in found} <= {record["id"] for record in NEWS}


def test_the_index_follows_edits_and_takedowns_and_can_be_rebuilt(tmp_path):
    service, path = EmbeddedService(*NEWS), tmp_path / "index.sqlite"
    index = SearchIndex(service.engine, path)

    def found(words):
        index.refresh()
        return index.keys(Search(parsed(words)))

    assert found("lightning") == ["Daily\twine"]
    service.send({**NEWS[0], "text": "Dockworkers have gone back to their cranes."})
    service.send(correction("forget", source="Daily"))
    assert (found("cranes"), found("visited"), found("lightning")) == (["Wire\tstrike"], [], [])
    assert not any(b"lightn" in file.read_bytes() for file in tmp_path.iterdir())
    index.close()
    path.unlink()
    index = SearchIndex(service.engine, path)
    assert found("cranes") == ["Wire\tstrike"]


@pytest.mark.parametrize(
    "query", ["senate NEAR/2 investigat*", '("the senate" OR court) ONEAR/2 =investigators']
)
def test_near_reads_only_the_documents_that_have_its_words_together(query):
    apart = "Investigators, investigators and more investigators came on day {} to see and hear the senate."
    together = (
        "After a long, wet and dreary week of talks about the budget, the senate sent investigators away."
    )
    service = EmbeddedService(
        *(article(str(n), apart.format(n)) for n in range(3)), article("near", together)
    )
    index = SearchIndex(service.engine)
    index.refresh()
    assert index.keys(Search(parsed(query))) == ["Wire\tnear"]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("pay NEAR/1 crew", "They will pay nobody else on any of the docks. The owner paid the crew."),
        ("dying* NEAR/1 crew", "We found the dying crew."),
        ("ferry NEAR/2 crew", "We saw the ferry. Yes. No. Crew members left."),
    ],
)
def test_near_finds_words_that_their_stems_hide_or_that_sentences_part(query, text):
    assert [hit.id for hit in EmbeddedService(article("a", text)).client.search(query)] == ["a"]
