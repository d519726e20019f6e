"""A copy's text is read once, and no output shows whether it was."""

import pytest

from agents.core.identity import DAY, DocRef
from agents.core.inputs import GivenEntity, Post
from agents.intake import copies
from agents.intake.documents import document_of, extract_all
from agents.intake.linguistics import Linguist
from agents.intake.parsing import parse_posts
from agents.polarization import features
from agents.registry import EXTRACTORS
from tests.support import EmbeddedService, article, sample, tweet

CONFIG = EmbeddedService().settings
TEXT = "Oda Brenwick attacked Tomo Kessel on Monday. Three people were injured when the ferry sank. It was"


@pytest.fixture(autouse=True)
def nothing_remembered():
    copies._recent.cache_clear()
    yield
    copies._recent.cache_clear()  # a test may have made it smaller


def post(number, **fields):
    usual = {"kind": "article", "text": TEXT, "title": "Ferry sinks off Varnholt", "lang": "en"}
    ref, time = DocRef(f"source {number}", str(number)), 1_700_000_000 + 3 * number * DAY
    return Post(ref=ref, time=time, links=[f"https://example.org/{number}"], **usual | fields)


def documents(posts):
    group = copies.parse_once(posts, CONFIG)
    extract_all(group, CONFIG, EXTRACTORS)
    return [each.result() for each in group]


def test_a_copy_gets_the_document_that_it_would_get_alone():
    variants = [
        {},
        {"kind": "tweet"},
        {"title": ""},
        {"cut_off": True},
        {"entities": []},
        {"entities": [GivenEntity(0, 12, "q1", "PERSON")]},
        {"entities": [GivenEntity(0, 12, "q2", "ORG")]},
        {"text": "Varnholt", "title": "", "lang": "de"},
        {"text": "Varnholt", "title": ""},
        *({"kind": row["kind"], "text": row["text"]} for row in sample()[::8] if row["kind"] == "article"),
    ]
    posts = [post(number, **fields) for number, fields in enumerate(variants * 3)]
    alone = [document_of(parsed, 0, CONFIG, EXTRACTORS) for parsed in parse_posts(posts, CONFIG)]
    assert documents(posts[: 2 * len(variants)]) + documents(posts[2 * len(variants) :]) == alone


def test_reprints_and_retweets_are_parsed_and_read_once(monkeypatch):
    parsed, read, parse, extract = [], [], Linguist.parse, features.extract
    monkeypatch.setattr(Linguist, "parse", lambda self, texts: parsed.extend(texts) or parse(self, texts))
    monkeypatch.setattr(features, "extract", lambda *args: read.append(args) or extract(*args))
    reprints = [article(f"a{i}", TEXT, source=f"Paper {i}") for i in range(3)]
    retweets = [tweet(f"t{i}", "RT @harbour: The ferry has sunk.") for i in range(3)]
    service = EmbeddedService(*reprints, *retweets, batch_size=2)
    assert service.engine.status().accepted == 6
    assert (len(parsed), len(read)) == (2, 2)


def test_only_so_much_is_remembered(monkeypatch):
    monkeypatch.setattr(copies, "MAX_BYTES", 20_000)
    monkeypatch.setattr(copies, "LARGEST_KEPT", 10_000)
    posts = [post(i, text=f"Ferry {i} is late.") for i in range(20)] + [post(20, text=TEXT * 30)]
    assert len(documents(posts)) == 21
    assert 0 < len(copies._recent(CONFIG)) < 7
