"""A post over a limit is refused by itself."""

import pytest

from agents.core.identity import DocRef
from agents.core.inputs import GivenEntity, Post
from agents.intake import parsing, size
from agents.intake.parsing import MAX_ENTITIES_IN_A_SENTENCE, parse_each, parse_phrase, parse_posts
from agents.intake.size import MAX_SENTENCES, MAX_TOKENS
from stream.errors import Rejection
from tests.support import EmbeddedService

CONFIG = EmbeddedService().settings


def post(text, **fields):
    return Post(kind="article", ref=DocRef("Wire", "a"), time=0, text=text, lang="en", **fields)


def names(count):
    marked = [GivenEntity(3 * i, 3 * i + 2, f"person{i}", "PERSON") for i in range(count)]
    return post("Al " * count, entities=marked)


def test_too_many_sentences_are_refused_without_being_parsed(monkeypatch):
    linguist, seen = parsing.linguist(CONFIG), []
    parse = linguist.parse
    monkeypatch.setattr(linguist, "parse", lambda texts: seen.extend(texts) or parse(texts))
    refused, accepted = parse_each(
        [post("The port closed. " * (MAX_SENTENCES + 2)), post("Voss left.")], CONFIG
    )
    assert "more than 10,000 sentences" in str(refused)
    assert [text.text for text in seen] == [accepted.body.text] == ["Voss left."]


def test_sentences_that_only_parsing_finds_count_too(monkeypatch):
    monkeypatch.setattr(size, "MAX_SENTENCES", 3)
    assert len(parse_posts([post("Go\n" * 3)], CONFIG)[0].body.sentences) == 3
    with pytest.raises(Rejection, match="more than 3 sentences"):
        parse_posts([post("Go\n" * 4)], CONFIG)


def test_the_limit_on_entities_in_a_sentence():
    at, over = parse_each([names(MAX_ENTITIES_IN_A_SENTENCE), names(MAX_ENTITIES_IN_A_SENTENCE + 1)], CONFIG)
    assert at.entity_ids == [f"person{i}" for i in range(MAX_ENTITIES_IN_A_SENTENCE)]
    assert "sentence 1 has 301 entities" in str(over)


@pytest.mark.parametrize(
    ("unit", "lang"), [("1,", "en"), ("a ", "de"), ("港", "ja"), ("の", "ja"), ("ก", "th"), ("😀", "en")]
)
def test_too_many_tokens_are_refused_without_being_parsed(monkeypatch, unit, lang):
    seen, text = [], unit * (MAX_TOKENS + 1)
    monkeypatch.setattr(parsing.linguist(CONFIG), "parse", lambda texts: seen.extend(texts) or [])
    service = EmbeddedService(
        {"text": text, "lang": lang},
        {"kind": "tweet", "text": text, "lang": lang},
        {"kind": "reference", "subject": "Port", "text": text, "lang": lang},
        {"articles": [{"id": i, "text": text[: len(text) // 2 + 9], "lang": lang} for i in "ab"]},
    )
    assert ["more than 200,000 tokens" in row["reason"] for row in service.rejected] == [True] * 4
    with pytest.raises(Rejection, match="tokens"):
        parse_phrase(text, CONFIG)
    assert seen == []


def test_too_many_different_words_or_short_lines_are_refused():
    with pytest.raises(Rejection, match="50,000 different words"):
        size.check_size(" ".join(map(str, range(size.MAX_DIFFERENT_TOKENS + 1))))
    with pytest.raises(Rejection, match="10,000 sentences"):
        size.check_size("Stop!\n" * (MAX_SENTENCES + 2))


def test_the_title_counts_and_long_prose_is_within_the_limit():
    size.check_size("the harbour " * (MAX_TOKENS // 2))
    [refused] = parse_each([post("1," * (MAX_TOKENS // 2), title="Port")], CONFIG)
    assert "tokens" in str(refused)
