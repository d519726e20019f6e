import pytest

from tests.support import EmbeddedService, article, tweet

WHOLE = "The pier reopened in May."
CUT = f"{WHOLE} Dr. Oda Brenwick said that the fares would n"
NEWSAPI = {"source": {"name": "Beacon"}, "title": "Pier reopens", "publishedAt": "2024-06-03T10:00:00Z"}


def sentences(record):
    [document] = EmbeddedService(record).documents.values()
    return [sentence["text"] for sentence in document["sentences"]]


@pytest.mark.parametrize(
    "mark",
    ["… [+2345 chars]", "... [2345 chars]", " [+12 chars]", " [&#8230;]", " [...]", "… Read more »", "…"],
)
def test_the_sentence_in_which_a_text_was_cut_is_left_out(mark):
    assert sentences(article("a", CUT + mark)) == [WHOLE]
    assert sentences(NEWSAPI | {"content": CUT + mark}) == [WHOLE]


@pytest.mark.parametrize("mark", ["… [+2345 chars]", "... [2345 chars]", " … [+9 chars]", " […]"])
def test_a_cut_between_sentences_costs_nothing(mark):
    assert sentences(NEWSAPI | {"content": f"{WHOLE} Fares fell.{mark}"}) == [WHOLE, "Fares fell."]


def test_a_cut_in_the_first_sentence_leaves_the_description_or_the_title():
    cut = NEWSAPI | {"content": "The fares will n… [+900 chars]"}
    assert sentences(cut | {"description": WHOLE}) == [WHOLE]
    assert sentences(cut) == ["Pier reopens"]
    assert sentences(article("a", cut["content"])) == ["The fares will n…"]


def test_given_entities_and_other_languages():
    entities = [{"start": 4, "end": 8, "id": "pier"}, {"start": 30, "end": 42, "id": "oda"}]
    assert sentences(article("a", CUT + "… [+9 chars]", entities=entities)) == [WHOLE]
    assert sentences(article("a", "港が再開した。運賃は上がら… [+9 chars]", lang="ja")) == ["港が再開した。"]


def test_an_ellipsis_that_the_writer_meant_stays():
    assert sentences(tweet("t", f"{WHOLE} And so it goes…"))[-1] == "And so it goes…"
    long = " ".join(f"Boat {i} left the pier on time." for i in range(60))
    assert sentences(article("a", f"{long} And so it goes…"))[-1] == "And so it goes…"
