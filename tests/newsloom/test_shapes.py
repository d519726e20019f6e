"""Other services' shapes, read from a file and sent straight to a topic. Every sample is fictional."""

import json

import pytest

from agents.core.corrections import DeleteAccount, DeletePost
from agents.core.identity import iso_time
from agents.core.inputs import Reference
from agents.intake.validation import validate
from newsloom.readers.inputs import read_inputs
from stream.errors import Rejection

NOW = 1_735_689_600
TIME = "2024-06-03T10:00:00Z"
TEXT = "Bridge & tunnel shut."
LINK = "https://beacon.example/bridge"
X_ID = str((1_717_408_800_000 - 1_288_834_974_657) << 22)
URLS = {"urls": [{"url": "https://t.example/x", "expanded_url": LINK + "?utm_source=x"}]}
V1 = {
    "id_str": "11",
    "created_at": "Mon Jun 03 10:00:00 +0000 2024",
    "source": '<a href="https://app.example">An app</a>',
    "text": "Bridge &amp; tun…",
    "extended_tweet": {"full_text": "Bridge &amp; tunnel shut.", "entities": URLS},
    "user": {"screen_name": "pell"},
}
V1_RETWEET = {"id_str": "12", "created_at": V1["created_at"], "text": "RT…", "user": {"screen_name": "wren"}}
V2 = {"id": X_ID, "author_id": "5", "text": "Bri…", "note_tweet": {"text": TEXT, "entities": URLS}}
V2_RETWEET = {"id": "12", "created_at": TIME, "text": "RT…", "author_id": "6"}
V2_RETWEET["referenced_tweets"] = [{"type": "retweeted", "id": X_ID}]
USERS = [{"id": "5", "username": "pell"}]
SKY_URI = "at://did:plc:pell/app.bsky.feed.post/k1"
SKY_POST = {"text": TEXT, "createdAt": "2024-06-03T12:00:00.5+02:00", "embed": {"external": {"uri": LINK}}}
TOOT = {
    "uri": "https://toots.example/1",
    "created_at": TIME,
    "visibility": "public",
    "account": {"acct": "pell"},
    "content": f'<p><a href="{LINK}"><span>Bri</span>dge</a> &amp; <a href="https://toots.example/t" '
    'class="mention hashtag">tunnel</a> shut.</p>',
}
QUOTE = '<p class="quote-inline">RE: <a href="https://toots.example/0"><span>toots.example/0</span></a></p>'
BOOST = TOOT | {"uri": "https://toots.example/2", "content": "", "account": {"acct": "wren@far.example"}}
NEWSAPI = {"source": {"name": "Beacon"}, "title": "Shut", "url": LINK, "publishedAt": TIME}
FEED_ITEM = {"id": 7, "url": LINK, "date_published": TIME, "content_html": "<p>Bridge &amp; tunnel shut.</p>"}


def jetstream(operation, collection="app.bsky.feed.post", **more):
    commit = {"operation": operation, "collection": collection, "rkey": "k1", **more}
    return {"did": "did:plc:pell", "kind": "commit", "commit": commit}


def jetstream_v2(kind, **fields):
    payload = {"$type": f"network.bsky.jetstream.subscribeEvents#{kind}", "did": "did:plc:pell", **fields}
    return {"$type": "message", "payload": payload}


def frame(event, payload):
    return {"stream": ["user"], "event": event, "payload": json.dumps(payload)}


def account(**state):
    return {"did": "did:plc:pell", "kind": "account", "account": state}


@pytest.fixture(params=["file", "topic"])
def read(request, tmp_path):
    def from_file(row):
        (tmp_path / "a.json").write_text(json.dumps(row, indent=1))
        return [r for i in read_inputs([str(tmp_path / "a.json")]) for r in validate(i.topic, i.value, NOW)]

    return (
        from_file if request.param == "file" else lambda r: validate("articles", json.dumps(r).encode(), NOW)
    )


@pytest.mark.parametrize(
    ("row", "source", "id", "repost_of"),
    [
        (V1, "@pell", "11", None),
        ({"statuses": [V1_RETWEET | {"retweeted_status": V1}]}, "@wren", "12", "11"),
        ({"data": V2, "includes": {"users": USERS}}, "@pell", X_ID, None),
        ({"data": [V2_RETWEET], "includes": {"tweets": [V2]}}, "x:6", "12", X_ID),
        (jetstream("create", record=SKY_POST), "did:plc:pell", SKY_URI, None),
        ({"feed": [{"post": {"uri": SKY_URI, "record": SKY_POST}}]}, "did:plc:pell", SKY_URI, None),
        (
            jetstream_v2("commit", **jetstream("create", record=SKY_POST)["commit"]),
            "did:plc:pell",
            SKY_URI,
            None,
        ),
        (
            {
                "data": [
                    {
                        "id": "12",
                        "created_at": TIME,
                        "text": "RT…",
                        "username": "wren",
                        "referenced_posts": V2_RETWEET["referenced_tweets"],
                    }
                ],
                "includes": {
                    "posts": [
                        {
                            "id": X_ID,
                            "text": "Bri…",
                            "note_post": V2["note_tweet"],
                            "edit_history_post_ids": ["9", X_ID],
                        }
                    ]
                },
            },
            "@wren",
            "12",
            "9",
        ),
        (V1 | {"edit_history": {"initial_tweet_id": "9"}}, "@pell", "9", None),
        (V2 | {"edit_history_tweet_ids": ["9", X_ID]}, "x:5", "9", None),
        (TOOT | {"content": QUOTE + TOOT["content"]}, "@pell@toots.example", TOOT["uri"], None),
        (TOOT, "@pell@toots.example", TOOT["uri"], None),
        (frame("update", TOOT), "@pell@toots.example", TOOT["uri"], None),
        (frame("status.update", TOOT), "@pell@toots.example", TOOT["uri"], None),
        (
            frame("notification", {"type": "mention", "status": TOOT}),
            "@pell@toots.example",
            TOOT["uri"],
            None,
        ),
        (
            {"data": V2 | {"withheld": {"country_codes": ["XY"]}}, "errors": [{"title": "Gone"}]},
            "x:5",
            X_ID,
            None,
        ),
        (BOOST | {"reblog": TOOT}, "@wren@far.example", BOOST["uri"], TOOT["uri"]),
    ],
)
def test_native_posts(read, row, source, id, repost_of):
    [post] = read(row)
    assert (post.kind, post.ref.source, post.ref.id, post.repost_of) == ("tweet", source, id, repost_of)
    assert (post.text, iso_time(post.time), post.links) == (TEXT, TIME, [LINK])


@pytest.mark.parametrize(
    ("row", "source", "id"),
    [
        (
            {"articles": [NEWSAPI | {"content": TEXT + " [+90 chars]"}, NEWSAPI | {"title": "[Removed]"}]},
            "Beacon",
            LINK,
        ),
        (NEWSAPI | {"content": None, "description": TEXT}, "Beacon", LINK),
        (
            {
                "articles": [
                    {"url": LINK, "title": TEXT, "seendate": "20240603T100000Z", "domain": "b.example"}
                ]
            },
            "b.example",
            LINK,
        ),
        (
            {"url": LINK, "maintext": TEXT, "description": "Shut.", "date_publish": "2024-06-03 10:00:00"},
            "beacon.example",
            LINK,
        ),
        (
            {"version": "https://jsonfeed.org/version/1.1", "title": "B", "items": [FEED_ITEM]},
            "beacon.example",
            "7",
        ),
    ],
)
def test_native_articles(read, row, source, id):
    [post] = read(row)
    assert (post.kind, post.ref.source, post.ref.id) == ("article", source, id)
    assert (post.text or post.title, iso_time(post.time)) == (TEXT, TIME)


@pytest.mark.parametrize("listed", [list, lambda pages: dict(enumerate(pages))])
def test_mediawiki_pages_are_references(read, listed):
    pages = [
        {"title": "Gone", "missing": ""},
        {"title": "Skarrow", "extract": "A town.\n\n\n== Past ==\nOld."},
    ]
    assert read({"query": {"pages": listed(pages)}}) == [Reference(subject="Skarrow", text="A town.\n\nOld.")]


def test_delete_notices_become_corrections(read):
    assert read({"delete": {"status": {"id_str": "11"}}}) == [DeletePost("11")]
    assert read({"data": {"delete": {"tweet": {"id": "11"}}}}) == [DeletePost("11")]
    assert read(jetstream("delete")) == [DeletePost(SKY_URI)]
    assert read(jetstream_v2("commit", **jetstream("delete")["commit"])) == [DeletePost(SKY_URI)]
    assert read(jetstream_v2("account", account={"active": False})) == [DeleteAccount("did:plc:pell")]


@pytest.mark.parametrize(
    "row",
    [
        TOOT | {"visibility": "direct"},
        BOOST | {"reblog": TOOT | {"visibility": "private"}},
        V1 | {"user": {"screen_name": "pell", "protected": True}},
        {"data": V2, "includes": {"users": [USERS[0] | {"protected": True}]}},
        frame("notification", {"type": "follow", "account": {"acct": "wren"}}),
        {"event": "filters_changed"},
        {"event": "announcement.delete", "payload": "1"},
        account(active=True),
        jetstream_v2("info", name="OutdatedCursor", message="Resumed from 7"),
        account(active=False, status="throttled"),
        {"data": {"scrub_geo": {"user": {"id": "5"}, "up_to_tweet_id": "11"}}},
        {"user_unsuspend": {"id": 5}},
        {"delete": {"favorite": {"tweet_id": 11, "user_id": 5}}},
        {"limit": {"track": 3}},
        {"meta": {"result_count": 0}},
        jetstream("create", "app.bsky.feed.like", record={}),
        {"did": "did:plc:pell", "kind": "identity"},
    ],
)
def test_private_posts_and_other_events_give_nothing(read, row):
    assert read(row) == []


def test_a_broken_private_post_is_not_kept_as_a_rejected_record(tmp_path):
    broken = json.dumps(TOOT | {"visibility": "private"})[:-9]
    (tmp_path / "a.jsonl").write_text(broken)
    assert list(read_inputs([str(tmp_path / "a.jsonl")])) == []
    assert validate("tweets", broken.encode(), NOW) == []


def test_a_native_post_may_be_pinned_to_a_story(read):
    assert read(V1 | {"story": "bridge"})[0].story == "bridge"


def test_compliance_events_become_corrections(read):
    for name in ("delete", "drop", "withheld"):
        assert read({"data": {name: {"tweet": {"id": "11", "author_id": "5"}}}}) == [DeletePost("11")]
    for about in ({"id": 11}, {"status": {"id": 10, "id_str": "11"}}):
        assert read({"status_withheld": about}) == [DeletePost("11")]
    for name in ("user_delete", "user_protect", "user_suspend", "user_withheld"):
        assert (
            read({name: {"id": 5}}) == read({"data": {name: {"user": {"id": "5"}}}}) == [DeleteAccount("x:5")]
        )
    for status in ("deleted", "takendown", "suspended", "deactivated", None):
        assert read(account(active=False, status=status)) == [DeleteAccount("did:plc:pell")]


@pytest.mark.parametrize(
    "reply",
    [
        {"status": "error", "message": "Slow down"},
        {"status": "error", "code": "rateLimited", "message": "Slow down"},
        {"status": "error", "results": {"message": "Slow down", "code": "RateLimitExceeded"}},
        {"errors": ["Slow down"]},
        {"errors": [{"code": 88, "message": "Slow down"}]},
        {"title": "Too Many Requests", "type": "about:blank", "status": 429, "detail": "Slow down"},
        {"title": "ConnectionException", "detail": "Slow down", "type": "https://api.example/2/problems/a"},
        {"error": "RateLimitExceeded", "message": "Slow down"},
        {"error": "Slow down"},
        {"response": {"status": "error", "message": "Slow down"}},
        {"error": {"code": "ratelimited", "info": "Slow down"}, "servedby": "mw1"},
        {"fault": {"faultstring": "Slow down"}},
        {"message": "API rate limit exceeded"},
    ],
)
def test_an_error_reply_is_rejected_with_its_message(read, reply):
    with pytest.raises(Rejection, match=r"error reply, not news: (Slow down|API rate limit exceeded)$"):
        read(reply)


@pytest.mark.parametrize(
    "row",
    [{"message": TEXT}, {"text": TEXT, "status": "error"}, {"title": TEXT, "error": None, "status": 200}],
)
def test_news_with_a_status_of_its_own_is_no_error_reply(read, row):
    [post] = read(row)
    assert TEXT in (post.text, post.title)
