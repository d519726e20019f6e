"""The query language."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.text.query.grammar import parse_query
from stream.errors import Rejection
from tests.support import EmbeddedService, article, tweet

NEWS = [
    article("strike", "Dockworkers are striking. The U.S. envoy paid them a visit.", title="Port strike"),
    article("wine", "Lightning struck a café in the port. Strikes cost us the wine.", source="Harbour Times"),
    article(
        "who", "The WHO praised the state of the union's COVID-19 clinic.", url="https://www.wire.example/1"
    ),
    article("ru", "Докеры объявили забастовку в порту.", lang="ru"),
    article("tr", "İzmir limanında işçiler greve çıktı.", lang="tr"),
    article("ja", "港の労働者がストライキを始めた。", lang="ja"),
    article(
        "apple",
        "Investigators questioned Apple on Monday. The women who organised the inquiry left early.",
        title="Apple under investigation",
    ),
    article("fruit", "Apples fell. We paid for one apple, and then investigated the orchard at length."),
    tweet("post", "No ferries today because of the #dockers"),
]


@pytest.fixture(scope="module")
def service():
    return EmbeddedService(*NEWS)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("port strike", {"strike", "wine"}),
        ("STRIKES AND ports", {"strike", "wine"}),
        ("a strike at some port", {"strike", "wine"}),
        ('"port strike"', {"strike"}),
        ("“port strikes”", {"strike"}),
        ("port NOT wine", {"strike"}),
        ("port -wine", {"strike"}),
        ("port –wine", {"strike"}),
        ("'port strike'", {"strike"}),
        ("clinic OR port wine", {"who", "wine"}),
        ("(clinic OR port) wine", {"wine"}),
        ("port AND NOT (wine OR envoy)", set()),
        ('port source:"harbour times"', {"wine"}),
        ("port NOT source:Wire", {"wine"}),
        ("source:wire.example", {"who"}),
        ("source:ire.example", set()),
        ("pay", {"strike", "fruit"}),
        ("struck", {"strike", "wine"}),
        ("cafe", {"wine"}),
        ("US", {"strike"}),
        ("U.S. envoy", {"strike"}),
        ("WHO", {"who"}),
        ('"state of the union"', {"who"}),
        ("covid-19", {"who"}),
        ("забастовка", {"ru"}),
        ("izmir grev", {"tr"}),
        ("ストライキ 労働者", {"ja"}),
        ("ストライキ NEAR/3 労働者", {"ja"}),
        ("investigat*", {"apple", "fruit"}),
        ("wom?n organi*ed", {"apple"}),
        ('"investigat* the orch*"', {"fruit"}),
        ("apple", {"apple", "fruit"}),
        ("=Apple", {"apple"}),
        ("{apple}", {"fruit"}),
        ('="Port strike"', {"strike"}),
        ("=Invest*", {"apple"}),
        ("apple NOT =Apple", {"fruit"}),
        ("title:port", {"strike"}),
        ("title:(apple OR wine) -title:port", {"apple"}),
        ("lang:RU OR lang:tr", {"ru", "tr"}),
        ("kind:tweet #dockers", {"post"}),
        ("ferry kind:article", set()),
        ("apple NEAR/1 investigat*", {"apple"}),
        ("apple NEAR/2 investigat*", {"apple", "fruit"}),
        ("investigat* ONEAR/2 apple", {"apple"}),
        ("investigation NEAR/0 investigators", set()),
        ("(envoy OR lightning) NEAR/3 (café OR visit)", {"strike", "wine"}),
        ('"wine strikes"~3', {"wine"}),
        ("„port strike“ or ‘the wine’", {"strike", "wine"}),
        ("(+port && !wine) || site:wire.example", {"strike", "who"}),
        ("<<< docks >>>\nport and not (wine)", {"strike"}),
        pytest.param(" OR ".join(f"“zebra {n}”" for n in range(900)) + " OR wine", {"wine"}, id="long"),
        pytest.param("(zebra OR (port AND " * 15 + "-wine" + "))" * 15, {"strike"}, id="deep"),
    ],
)
def test_what_a_query_matches(service, query, expected):
    assert {row.id for row in service.client.preview_watch(query)} == expected
    assert {hit.id for hit in service.client.search(query)} == expected


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ("?!", "no words"),
        ('"port strike', "never closed"),
        ("(port strike", "never closed"),
        ("port) strike", "without a \\("),
        ("port OR", "should follow"),
        ("AND port", "before AND"),
        ("verdict not guilty", "NOT in capitals"),
        ("ferry AND (port OR ) wine", "before \\), at character 20: “ferry AND \\(port OR ▶\\) wine”"),
        ("port NEAR/x wine", "needs a distance"),
        ("(port strike) NEAR/3 wine", "beside NEAR"),
        ("kind:video", "article or tweet"),
        ("lang:english", "a code such as en"),
        ("NOT port", "nearly everything"),
        ("port OR NOT wine", "nearly everything"),
        ("author:port", "no field author"),
        ("source:", "needs a name"),
        ("*strike", "a letter before"),
        ('port ""', "no words in it"),
        ("(" * 33 + "port" + ")" * 33, "more than 32 deep"),
        ("NOT " * 200 + "port", "more than 32 deep"),
        pytest.param("port " * 1001, "more than 1,000", id="terms"),
        pytest.param("p" * 20_001, "limit is 20,000", id="characters"),
    ],
)
def test_a_bad_query_is_refused_with_advice(query, advice):
    with pytest.raises(Rejection, match=advice):
        parse_query(query)


def test_a_bad_query_on_the_topic_is_rejected():
    [rejected] = EmbeddedService({"kind": "watch", "id": "w", "query": "port OR"}).rejected
    assert "should follow" in rejected["reason"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(
        st.sampled_from(
            [
                "(",
                ")",
                '"',
                "-",
                "AND",
                "OR",
                "NOT",
                "source:",
                "port",
                " ",
                "é",
                "&",
                "港",
                "=",
                "*",
                "{",
                " NEAR/2 ",
                "~3",
            ]
        )
    )
)
def test_any_query_is_read_or_refused(pieces):
    with contextlib.suppress(Rejection):
        tree = parse_query("".join(pieces))
        assert tree.words or tree.parts


def test_a_preview_with_a_limit_counts_every_match_but_reads_only_the_latest(monkeypatch):
    monkeypatch.setattr("newsloom.queries.watches.LEAST_JUDGED", 2)
    texts = ("The ferry sank.", "A new ferry came.", "Rain fell.", "Fares rose on the ferry.")
    client = EmbeddedService(*(article(str(n), text) for n, text in enumerate(texts))).client
    found = client.preview_watch("ferry", limit=1)
    assert [hit.id for hit in found] == ["3"]
    assert found.counts == {"total": 3, "read": 4, "judged": 2, "about": 2}
    assert [hit.id for hit in client.preview_watch("ferry", offset=1)] == ["1", "0"]
