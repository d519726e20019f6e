"""The query language."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.text.query.matching import check_query
from stream.errors import Rejection
from tests.support import EmbeddedService, article

NEWS = [
    article("strike", "Dockworkers are striking. The U.S. envoy paid them a visit.", title="Port strike"),
    article("wine", "Lightning struck a café in the port. Strikes cost us the wine.", source="Harbour Times"),
    article(
        "who", "The WHO praised the state of the union's COVID-19 clinic.", url="https://www.wire.example/1"
    ),
    article("ru", "Докеры объявили забастовку в порту.", lang="ru"),
    article("tr", "İzmir limanında işçiler greve çıktı.", lang="tr"),
    article("ja", "港の労働者がストライキを始めた。", lang="ja"),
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
        ("clinic OR port wine", {"who", "wine"}),
        ("(clinic OR port) wine", {"wine"}),
        ("port AND NOT (wine OR envoy)", set()),
        ('port source:"harbour times"', {"wine"}),
        ("port NOT source:Wire", {"wine"}),
        ("source:wire.example", {"who"}),
        ("source:ire.example", set()),
        ("pay", {"strike"}),
        ("cafe", {"wine"}),
        ("US", {"strike"}),
        ("U.S. envoy", {"strike"}),
        ("WHO", {"who"}),
        ('"state of the union"', {"who"}),
        ("covid-19", {"who"}),
        ("забастовка", {"ru"}),
        ("izmir grev", {"tr"}),
        ("ストライキ 労働者", {"ja"}),
    ],
)
def test_what_a_query_matches(service, query, expected):
    assert {row.id for row in service.client.preview_watch(query)} == expected


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ("?!", "no words"),
        ('"port strike', "never closed"),
        ("(port strike", "never closed"),
        ("port) strike", "without a \\("),
        ("port OR", "should follow"),
        ("AND port", "before AND"),
        ("port or harbour", "write OR"),
        ("port | harbour", "write OR"),
        ("NOT port", "nearly everything"),
        ("port OR NOT wine", "nearly everything"),
        ("title:port", "no field title"),
        ("source:", "needs a name"),
        ("strik*", "inflected"),
        ('port ""', "no words in it"),
        ("(" * 9 + "port" + ")" * 9, "more than 8 deep"),
        ("NOT " * 200 + "port", "more than 8 deep"),
        ("port " * 65, "more than 64"),
        ("p" * 1001, "limit is 1,000"),
    ],
)
def test_a_bad_query_is_refused_with_advice(query, advice):
    with pytest.raises(Rejection, match=advice):
        check_query(query)


def test_a_bad_query_on_the_topic_is_rejected():
    [rejected] = EmbeddedService({"kind": "watch", "id": "w", "query": "port OR"}).rejected
    assert "should follow" in rejected["reason"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(
        st.sampled_from(["(", ")", '"', "-", "AND", "OR", "NOT", "source:", "port", " ", "é", "&", "港"])
    )
)
def test_any_query_is_read_or_refused(pieces):
    with contextlib.suppress(Rejection):
        tree = check_query("".join(pieces))
        assert tree.words or tree.parts
