"""Private posts are dropped in any wrapping, and platforms' notices remove what they name."""

import json
from unittest.mock import patch

import pytest
from msgspec.structs import replace

from agents.core.topics import DEAD_LETTERS
from agents.intake import agent, rejections
from agents.intake.rejections import REJECTED
from newsloom.erasure import erasure
from newsloom.readers.inputs import read_inputs
from newsloom.wiring import topology
from stream.codec import encode
from stream.topics import Input
from tests.newsloom.test_shapes import BOOST, SKY_POST, TOOT, USERS, V1, V2, frame, jetstream
from tests.support import EmbeddedService

SECRET = "hush"
DIRECT = TOOT | {"uri": "https://toots.example/9", "visibility": "direct", "content": f"<p>{SECRET}</p>"}
LINE = json.dumps(DIRECT)
WRAPPED = {
    "frame": frame("update", DIRECT),
    "edit": frame("status.update", DIRECT | {"visibility": "private"}),
    "notification": frame("notification", {"type": "mention", "status": DIRECT}),
    "conversation": frame("conversation", {"last_status": {"content": SECRET}}),
    "boost": frame("update", BOOST | {"reblog": DIRECT}),
    "unknown frame": frame("something.new", DIRECT),
    "broken payload": {"event": "update", "payload": LINE[:-3]},
    "string in a string": {"value": json.dumps(frame("update", DIRECT))},
    "string as text": {"message": LINE},
    "beside a text": {"text": "A notice.", "status": DIRECT},
    "list": [frame("update", DIRECT)],
    "list of strings": {"data": [LINE]},
    "string": LINE,
    "oversized": frame("update", DIRECT | {"content": SECRET + "a" * 1_000_000}),
    "X message": {"data": [{"id": "1", "text": SECRET, "event_type": "MessageCreate"}]},
    "X event": {"direct_message_events": [{"message_create": {"message_data": {"text": SECRET}}}]},
    "X protected": {"body": json.dumps({"text": SECRET, "user": {"protected": True}})},
    "Bluesky message": {"$type": "chat.bsky.convo.defs#messageView", "id": "1", "text": SECRET},
}
VALUES = {name: json.dumps(value) for name, value in WRAPPED.items()} | {
    "cut frame": json.dumps(frame("update", DIRECT))[:-9],
    "tail": json.dumps({"content": SECRET, "account": DIRECT["account"]})[1:],
    "server-sent": f":)\n\nevent: update\ndata: {LINE}\n\n",
    "data line": f"data: {LINE}",
    "Python": repr(DIRECT),
    "indented among lines": '{"limit": {"track": 1}}\n' + json.dumps(DIRECT, indent=1),
}


def kept(service):
    return service.stored_text() + "".join(row.bytes.decode() for _, row in service.view.rows(REJECTED))


@pytest.mark.parametrize("name", VALUES)
def test_intake_keeps_nothing_of_a_private_post(name):
    service = EmbeddedService()
    service.engine.send([Input("tweets", VALUES[name].encode())])
    assert (SECRET not in kept(service), service.documents) == (True, {})


@pytest.mark.parametrize("suffix", [".jsonl", ".txt"])
@pytest.mark.parametrize("name", VALUES)
def test_publish_sends_nothing_of_a_private_post(tmp_path, name, suffix):
    (path := tmp_path / f"a{suffix}").write_text(VALUES[name])
    assert [record for record in read_inputs([str(path)]) if SECRET.encode() in record.value] == []


def test_a_private_post_that_release_0_1_0_stored_is_erased_when_a_worker_starts():
    service = EmbeddedService()
    with patch.object(rejections, "looks_private", return_value=False):
        service.engine.send([Input("tweets", b"{broken"), Input("tweets", b"{also broken")])
        (_, first), _ = service.view.rows(REJECTED)
        old = replace(first, id="old", bytes=VALUES["frame"].encode())
        service.engine.send([Input(DEAD_LETTERS.name, encode(old))])
    assert SECRET in kept(service)
    on_start = topology(service.settings).on_start
    service.engine.send(on_start(service.view))
    assert (SECRET in kept(service), kept(service).count("broken"), on_start(service.view)) == (False, 2, [])
    assert any(map(service.view.cursor, erasure(service.settings).tables))  # so Redis rewrites its files


def test_a_table_that_marks_its_private_rows(tmp_path):
    rows = "id,visibility,protected,text\n1,direct,,Hush\n2,direct,,Hush,too\n3,,TRUE,Hush\n4,,,Hi\n"
    (path := tmp_path / "a.csv").write_text(rows)
    assert [json.loads(record.value)["id"] for record in read_inputs([str(path)])] == ["4"]


def test_an_article_about_private_posts_is_news():
    assert EmbeddedService(
        {"text": 'A post sent with {"visibility": "direct"} leaked, the firm said.'}
    ).documents


def test_the_public_posts_beside_a_private_one_are_read_or_listed(monkeypatch):
    service = EmbeddedService({"statuses": [DIRECT, TOOT, TOOT | {"account": {}}]})
    assert (list(service.documents), len(service.rejected)) == ([TOOT["uri"]], 1)
    service.engine.send([Input("tweets", json.dumps([DIRECT, TOOT]).encode())])
    assert "holds a private post" in service.rejected[1]["reason"]
    monkeypatch.setattr(agent, "extract_all", None)
    service.send({"statuses": [DIRECT, TOOT]})
    assert "TypeError" in service.rejected[2]["reason"]
    assert SECRET not in kept(service)


def test_server_sent_events_are_read(tmp_path):
    events = f":)\n\nevent: update\ndata: {json.dumps(TOOT)}\n\n:thump\nevent: delete\ndata: 1093\n"
    (path := tmp_path / "stream.txt").write_text(events)
    sent = [(record.sender, json.loads(record.value)["id"]) for record in read_inputs([str(path)])]
    assert sent == [("stream.txt:4", TOOT["uri"]), ("stream.txt:8", "mastodon:1093")]


@pytest.mark.parametrize(
    ("post", "notice"),
    [
        (frame("update", TOOT | {"id": "1093"}), {"event": "delete", "payload": "1093"}),
        (V1 | {"user": {"screen_name": "pell", "id_str": "5"}}, {"user_suspend": {"id": 5}}),
        ({"data": V2, "includes": {"users": USERS}}, {"data": {"user_protect": {"user": {"id": "5"}}}}),
        (V1, {"drop": {"status": {"id_str": "11"}}}),
        (
            jetstream("create", record=SKY_POST),
            {"did": "did:plc:pell", "kind": "account", "account": {"active": False, "status": "takendown"}},
        ),
    ],
)
def test_a_notice_removes_the_post_and_its_rejected_copy(post, notice):
    service, faulty = EmbeddedService(), post | {"backfill": "perhaps"}
    service.engine.send([Input("tweets", json.dumps(record).encode()) for record in (post, faulty)])
    assert (len(service.documents), len(service.rejected)) == (1, 1)
    service.engine.send([Input("tweets", json.dumps(notice).encode())])
    assert (service.documents, service.rejected) == ({}, [])
    assert "tunnel shut" not in service.stored_text()
