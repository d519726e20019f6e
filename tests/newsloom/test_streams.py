"""Social streams, followed from local servers that speak their protocols."""

import time
from contextlib import closing, contextmanager

import httpx
import pytest

from agents.core.corrections import AddFeed
from agents.core.errors import InvalidArgument
from newsloom.feeds.config import FeedsConfig
from newsloom.feeds.download import Downloader, DownloadFailed
from newsloom.feeds.service import Follower
from newsloom.feeds.state import FeedStates
from newsloom.feeds.streams import sockets
from stream.errors import Unavailable
from tests.live import until
from tests.streams import TOKEN, V1, V2, streaming
from tests.support import EmbeddedService, tweet

CONFIG = FeedsConfig(feed_poll_seconds=0.02)
LATE, BACK, FULL = "The ferry is late.", "Both ferries are back in service.", "Every ferry is full today."


@pytest.fixture
def platform(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with streaming() as server:
        yield server


@pytest.fixture
def service():
    return EmbeddedService(feed_poll_seconds=0.02)


class Following:
    def __init__(self, service, url, **options):
        self.service, self.feed, self.sent, self.broken = service, AddFeed(url, **options), [], False
        self.states = FeedStates.of(service.engine)
        self.follower = Follower(CONFIG, self.states, self.send, lambda _: None)

    def send(self, records):
        if self.broken:
            raise Unavailable("Kafka is down.")
        self.sent += [record.valid[0] for record in records]
        self.service.engine.send(record.input for record in records)

    def until(self, condition):
        for _ in range(500):
            self.follower.step([self.feed])
            if condition():
                return
        pytest.fail("it never happened")

    def close(self):
        self.follower.close()

    @property
    def health(self):
        return self.states.health(self.feed)


def texts(service):
    return sorted(row["sentences"][0]["text"] for row in service.documents.values())


@pytest.mark.parametrize(("path", "parameter"), [(V1, "wantedCollections"), (V2, "collections")])
def test_jetstream_is_filtered_and_resumes_after_a_restart(platform, service, path, parameter):
    url = f"ws://{platform.address}{path}?compress=true"
    with closing(Following(service, url, match="ferry lang:en NOT full")) as first:
        first.until(lambda: platform.live)
        for key, text in enumerate(("Owls nested.", FULL, LATE)):
            platform.commit(str(key), text)
        first.until(lambda: first.sent)
    assert (texts(service), platform.requests[0]) == ([LATE], (path, {parameter: "app.bsky.feed.post"}))

    platform.commit("0")
    platform.commit("2")
    platform.commit("3", BACK)
    with closing(Following(service, url, match="ferry")) as second:
        second.until(lambda: texts(service) == [BACK])
    assert platform.requests[-1][1]["cursor"] == str(platform.events[2][0])
    assert [sent.id[-1] for sent in second.sent if not hasattr(sent, "text")] == ["2"]


def test_a_batch_that_the_broker_did_not_take_is_read_again(platform, service):
    with closing(Following(service, f"ws://{platform.address}{V1}")) as following:
        following.until(lambda: platform.live and following.health.state == "ok")
        following.broken = True
        platform.commit("1", LATE)
        with pytest.raises(Unavailable):
            following.until(lambda: False)
        following.broken = False
        following.until(lambda: texts(service) == [LATE])


def test_mastodon_is_caught_up_from_its_timeline_and_obeys_edits_and_deletes(platform, service):
    url = f"http://{platform.address}/api/v1/streaming/hashtag/local?tag=ferry&access_token={TOKEN}"
    with closing(Following(service, url)) as first:
        first.until(lambda: platform.live)
        late = platform.toot("The ferry is lat.")
        platform.toot(LATE, late)
        first.until(lambda: texts(service) == [LATE])
    assert ("/api/v1/streaming", {"stream": "hashtag:local", "tag": "ferry"}) in platform.requests

    missed = [BACK, FULL, "Owls nested on the ferry."]
    for text in missed:
        platform.toot(text)
    with closing(Following(service, url)) as second:
        second.until(lambda: len(second.sent) == 3 and platform.live)
        platform.frame("delete", late)
        second.until(lambda: texts(service) == missed)
    assert (
        "/api/v1/timelines/tag/ferry",
        {"local": "true", "min_id": late, "limit": "40"},
    ) in platform.requests


def test_a_stream_backs_off_while_it_is_dropped_or_refused(platform, service):
    with closing(Following(service, f"ws://{platform.address}{V2}")) as following:
        for failures in (1, 2):
            following.until(lambda: platform.live and following.health.state == "ok")
            platform.drop()
            following.until(lambda n=failures: following.health.failures == n)
        assert following.health.last_error == "the connection was closed"
        platform.refusal = 429
        following.until(lambda: following.health.failures == 3)
    assert following.health.next_poll > time.time() + 60


def test_a_removed_stream_is_disconnected(platform, service):
    following = Following(service, f"ws://{platform.address}{V1}")
    following.until(lambda: platform.live)
    following.feed = AddFeed(f"ws://{platform.address}{V2}")
    with closing(following):
        following.until(lambda: list(platform.live.values()) == [V2])


def test_adding_a_stream_tries_it(platform, service):
    url = f"http://{platform.address}/api/v1/streaming/public"
    refused, taken = service.client.add_feeds([url, f"{url}?access_token={TOKEN}"], match="ferry")
    assert (refused.error, taken.error, taken.title) == ("HTTP 401 Unauthorized", None, "Mastodon public")
    assert TOKEN not in str([taken, service.client.feeds()])
    assert [feed.match for feed in service.client.feeds()] == ["ferry", "ferry"]
    with pytest.raises(InvalidArgument, match="cannot use entity"):
        service.client.add_feeds([url], match="ferry NOT entity:Orrin")


def test_a_server_cannot_send_its_stream_to_another_private_one(platform, service):
    with streaming() as other:
        platform.streaming_url = other.streaming_url
        [tried] = service.client.add_feeds([f"http://{platform.address}/api/v1/streaming/public"])
    assert "private address" in tried.error and other.requests == []


def test_a_stream_is_not_redirected_when_a_proxy_is_set(platform, service, monkeypatch):
    with streaming() as other:
        monkeypatch.setenv("http_proxy", f"http://{other.address}")
        monkeypatch.setenv("no_proxy", f"{platform.address},{other.address}")
        platform.moved_to = f"ws://{other.address}{V1}"
        [tried] = service.client.add_feeds([f"ws://{platform.address}{V1}"])
    assert (tried.error, other.requests) == ("HTTP 302 Found", [])


@contextmanager
def connected(platform):
    url = httpx.URL(f"ws://{platform.address}{V1}")
    with closing(sockets.Socket(Downloader(CONFIG), url)) as socket:
        until(lambda: platform.live)
        yield socket


def test_a_server_s_error_after_some_posts_is_the_stream_s_failure(platform):
    with connected(platform) as socket:
        platform.commit("1", LATE)
        platform.error("too slow")
        assert [frame.get("kind") for frame in socket.receive(1)] == ["commit"]
        with pytest.raises(DownloadFailed, match="the server says: too slow"):
            socket.receive(1)


def test_a_batch_of_long_frames_ends_early(platform, monkeypatch):
    monkeypatch.setattr(sockets, "MAX_BATCH_CHARACTERS", 1_500, raising=False)
    with connected(platform) as socket:
        for key in "1234":
            platform.commit(key, "a" * 1_000)
        assert [len(socket.receive(1)) for _ in range(2)] == [2, 2]


def version(id, text, *earlier):
    history = {"edit_history_tweet_ids": [*earlier, id], "created_at": f"2024-06-03T10:0{id}:00Z"}
    return {"data": {"id": id, "text": text, "author_id": "5", **history}}


EDIT = {"data": {"tweet_edit": {"tweet": {"id": "2"}, "initial_tweet_id": "1", "edit_tweet_ids": ["1", "2"]}}}
OLD, NEW = version("1", LATE), version("2", BACK, "1")


@pytest.mark.parametrize(
    "records",
    [
        (OLD, NEW),
        (NEW, OLD),
        (OLD, EDIT, NEW),
        (OLD, NEW, EDIT),
        (EDIT, NEW, OLD),
        (tweet("1", LATE), tweet("2", BACK), EDIT),
        (tweet("1", BACK), tweet("2", BACK), EDIT),
    ],
)
def test_an_edited_post_is_one_post_with_its_latest_text(records):
    service = EmbeddedService()
    for record in records:
        service.send(record)
    assert (texts(service), service.rejected) == ([BACK], [])
    assert not service.send({"delete": {"status": {"id_str": "2"}}}).documents
