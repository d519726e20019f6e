import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.core.corrections import DeletePost, Forget, Move, Mute
from agents.core.identity import DocRef, iso_time
from agents.core.inputs import Feedback, GivenEntity, Post, Reference, Watch
from agents.core.topics import INPUTS
from agents.intake.cleaning import clean
from agents.intake.validation import MAX_INPUT_BYTES, MAX_NESTING, validate
from stream.codec import encode
from stream.errors import Rejection

ARRIVED = 1_735_689_600  # 2025-01-01


def check(row, topic="articles"):
    [record] = validate(topic, row if isinstance(row, bytes) else json.dumps(row).encode(), ARRIVED)
    return record


def test_usual_field_names_are_understood():
    post = check(
        {
            "Headline": "Pier opens",
            "body": "It opened.",
            "summary": "Opened.",
            "text": None,
            "publishedAt": "2024-05-01",
            "source": {"id": None, "name": " Courier "},
            "guid": 7,
            "language": "en-GB",
            "backfill": "TRUE",
        }
    )
    assert post == Post(
        kind="article",
        ref=DocRef("Courier", "7"),
        time=1_714_521_600,
        title="Pier opens",
        text="It opened.",
        lang="en",
        backfill=True,
    )


def test_a_missing_id_and_source_come_from_the_url_without_tracking():
    plain = check({"text": "One.", "url": "https://www.news.example/a?p=7"})
    tracked = check({"text": "Two.", "url": "HTTPS://me:pw@WWW.news.example:443/a?utm_id=x&p=7&fbclid=y#top"})
    assert plain.ref == tracked.ref == DocRef("news.example", "https://www.news.example/a?p=7")
    assert check({"text": "One.", "url": "https://www.news.example/a?p=8"}).ref != plain.ref
    assert check({"text": "One.", "url": "https://www.news.example/a?p=7#post-2"}).ref != plain.ref


def test_without_a_url_the_id_comes_from_the_words():
    one, again, other = (
        check({"title": t, "url": "javascript:alert(1)"}) for t in ("Le café", "Le\xa0cafe\u0301 ", "B")
    )
    assert one.ref == again.ref != other.ref
    assert (one.ref.source, one.url) == ("unknown", None)


@pytest.mark.parametrize(
    "date",
    [
        "2024-05-13T08:30:00Z",
        "2024-05-13 08:30:00.999",
        "2024-05-13T14:00:00+0530",
        "20240513T083000Z",
        "20240513083000",
        "Mon, 13 May 2024 04:30:00 EDT",
        "Mon May 13 08:30:00 +0000 2024",
        "Mon May 13 2024 11:30:00 GMT+0300 (Eastern European Summer Time)",
        "May 13, 2024 at 4:30 a.m. ET",
        "13/05/2024 08:30",
        "5/13/24 8:30 AM",
        "13.05.2024 08:30",
        "2024/05/13 08:30",
        "2024年5月13日 17:30 JST",
        1_715_589_000,
        1_715_589_000_123,
        "1715589000.5",
    ],
)
def test_date_spellings(date):
    post = check({"text": "A.", "date": date})
    assert (iso_time(post.time), post.dated) == ("2024-05-13T08:30:00Z", True)


@pytest.mark.parametrize(
    "date",
    [
        None,
        "",
        0,
        "1970-01-01",
        "0001-01-01",
        "9999-12-31T23:59:59Z",
        "2025-02-01",
        "soon",
        "May 2024",
        "08:30",
        4542,
        [1],
    ],
)
def test_a_wrong_date_gives_the_time_of_arrival(date):
    post = check({"text": "A.", "published_at": date})
    assert (post.time, post.dated) == (ARRIVED, False)


def test_an_ambiguous_date_needs_its_order():
    row = {"text": "A.", "date": "01/02/2024"}
    with pytest.raises(Rejection, match="01/02/2024 may be day first or month first"):
        check(row)
    assert iso_time(check(row | {"date_order": "dmy"}).time).startswith("2024-02-01")
    assert iso_time(check(row | {"date_order": "mdy"}).time).startswith("2024-01-02")


@pytest.mark.parametrize(
    ("lang", "code"),
    [("EN_us", "en"), ("Greek", "el"), ("jpn", "ja"), ("iw", "he"), ("und", None), ("qme", None)],
)
def test_languages(lang, code):
    assert check({"text": "A.", "lang": lang}).lang == code


def test_what_json_writers_let_through_is_made_safe():
    post = check(b'\xef\xbb\xbf{"text": "Cut \\ud83d Oda", "id": 12.0, "title": NaN, "story": 3}')
    assert (post.text, post.ref.id, post.title, post.story) == ("Cut \ufffd Oda", "12", "", "3")


def test_entities_are_sorted_and_an_empty_list_is_not_none():
    entities = [{"start": 8, "end": 12, "id": 2}, {"start": 0, "end": 3, "id": "oda", "type": "PERSON"}]
    assert check({"text": "Oda met Tomo", "entities": entities}).entities == [
        GivenEntity(0, 3, "oda", "PERSON"),
        GivenEntity(8, 12, "2"),
    ]
    assert check({"text": "A.", "entities": []}).entities == []


def nested(levels):
    return b'{"text": "A.", "x": ' + b"[" * (levels - 1) + b"]" * (levels - 1) + b"}"


def test_records_at_the_limits_are_accepted():
    assert check(nested(MAX_NESTING)).text == "A."
    assert len(check(b'{"text":"' + b"a" * (MAX_INPUT_BYTES - 11) + b'"}').text) == MAX_INPUT_BYTES - 11


DOCUMENT = {"source": "Wire", "id": 1}
FAULTS = [
    ("articles", b"", "neither a JSON object"),
    ("articles", b'{"text": "cut', "not valid JSON"),
    ("articles", b'{"text": "caf\xe9"}', "not UTF-8"),
    ("articles", b"[]", "one JSON object"),
    ("articles", b" " * (MAX_INPUT_BYTES + 1), "over the limit"),
    ("articles", nested(MAX_NESTING + 1), "nested"),
    ("articles", nested(100_000), "nested"),
    ("articles", {"text": " "}, "no `text`"),
    ("articles", {"text": ["A."]}, "`text` must be a string"),
    ("articles", {"text": "A.", "source": "a\tb"}, "`source` has a tab"),
    ("articles", {"text": "A.", "story": "a\x1b[2Jb"}, "`story` has a tab"),
    ("articles", {"text": "A.", "id": 1.7649426857952666e18}, "lost digits"),
    ("articles", {"text": "A.", "id": "1.76494E+18"}, "lost digits"),
    ("articles", {"text": "A.", "kind": "twet"}, "`kind` is 'twet'"),
    ("articles", {"kind": "correction", "action": "forget", "source": "Wire"}, "corrections topic"),
    ("articles", {"text": "Oda", "entities": [{"start": 0, "end": 4, "id": "oda"}]}, "runs from 0 to 4"),
    ("articles", {"text": "Oda", "entities": [{"start": 0}]}, "`start`, `end` and `id`"),
    ("tweets", {"title": "A"}, "no `text`"),
    ("tweets", {"did": "did:plc:a", "kind": "commit"}, "Bluesky, but lacks 'commit'"),
    ("references", {"text": "A."}, "needs a `subject`"),
    ("watches", {"id": "w"}, "needs an `id` and a `query`"),
    ("watches", {"id": "a\nb", "query": "ferry"}, "`id` has a tab"),
    ("feedback", {"document": DOCUMENT, "label": "novel", "value": "positive"}, "true or false"),
    ("feedback", {"document": DOCUMENT, "label": "sentiment", "value": True}, "positive, neutral"),
    ("feedback", {"document": DOCUMENT, "label": "novel", "value": True, "sentence": -1}, "from 0"),
    ("corrections", {"action": "erase"}, "must be one of forget"),
    ("corrections", {"action": "forget", "source": "Wire", "ID": "7"}, "but not 'ID'"),
    ("corrections", {"action": "forget", "source": "Wire", "id": ""}, "`id` must have"),
    ("corrections", {"action": "add_feed", "url": "file:///feed.xml"}, "must start with http"),
    ("corrections", {"action": "mute", "what": "story", "name": "s", "hours": -1}, "from 0 to"),
]


@pytest.mark.parametrize(("topic", "row", "reason"), FAULTS, ids=[reason for *_, reason in FAULTS])
def test_a_bad_record_is_rejected_with_its_reason(topic, row, reason):
    with pytest.raises(Rejection, match=reason):
        check(row, topic)


@pytest.mark.parametrize(
    ("topic", "row", "expected"),
    [
        ("references", {"subject": "Ferry", "body": "A."}, Reference(subject="Ferry", text="A.")),
        ("watches", {"id": 1, "query": None}, Watch(id="1", query=None)),
        (
            "feedback",
            {"document": DOCUMENT, "label": "novel", "value": "false", "sentence": "2"},
            Feedback(document=DocRef("Wire", "1"), label="novel", value=False, sentence=2),
        ),
        ("corrections", {"action": "forget", **DOCUMENT}, Forget("Wire", "1")),
        ("corrections", {"action": "move", "document": DOCUMENT, "story": None}, Move(DocRef("Wire", "1"))),
        ("corrections", {"action": "mute", "what": "story", "name": 5, "hours": 0}, Mute("story", "5", 0)),
        ("tweets", {"delete": {"status": {"id": 5, "id_str": "5"}}}, DeletePost("5")),
    ],
)
def test_the_other_records(topic, row, expected):
    assert check(row, topic) == expected


KEYS = """text title id id_str source date url lang entities links start end kind action document label value
query data meta includes tweet delete status did commit uri account content record post items version pages
subject user author_id referenced_tweets publishedAt articles sources name what hours""".split()
WORDS = [
    "forget",
    "mute",
    "publisher",
    "commit",
    "novel",
    "jsonfeed.org",
    "at://a",
    "\ud800",
    "http://[",
    "1 May",
]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=5,
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=6), st.booleans())
def test_any_object_is_rejected_or_gives_records_that_can_be_sent_on(row, with_text):
    value = json.dumps({"text": "A."} | row if with_text else row).encode()
    for topic in INPUTS:
        try:
            records = [clean(r) if isinstance(r, Post) else r for r in validate(topic.name, value, ARRIVED)]
        except Rejection as rejection:
            assert str(rejection)
        else:
            assert len(json.loads(encode(records))) == len(records)
