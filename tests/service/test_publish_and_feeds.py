import json
import threading
from contextlib import contextmanager
from dataclasses import replace

from agents.intake.validation import MAX_INPUT_BYTES
from newsloom.feeds.service import poll_feeds
from tests.live import until
from tests.site import rss, serving


@contextmanager
def polling(service):
    stop, settings = threading.Event(), replace(service.settings, feed_poll_seconds=0.05)
    thread = threading.Thread(target=poll_feeds, args=(service.engine, settings, stop))
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def test_publish_accounts_for_every_line(service, tmp_path):
    lines = [json.dumps({"id": 1, "text": text}) for text in ("The bridge shut.", "a" * 2 * MAX_INPUT_BYTES)]
    (tmp_path / "a.jsonl").write_text("\n".join([*lines, "{cut"]))
    assert service.json("publish", str(tmp_path / "a.jsonl")) == [
        {"accepted": 1, "rejected": 2, "undated": 1}
    ]
    service.settle()
    assert list(service.documents) == ["1"]
    assert sorted(row["sender"] for row in service.rejected) == ["a.jsonl:2", "a.jsonl:3"]


def test_feeds_resume_after_a_restart(service, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with serving() as site:
        service.run("feeds", "add", site.put("/feed", rss("The bridge shut.")))
        with polling(service):
            until(lambda: len(site.requests) >= 3)  # the trial, and two polls
        service.restart()
        site.put("/feed", rss("The bridge shut.", "A heron nested."))
        with polling(service):
            until(lambda: len(service.documents) == 2)
    assert [row["sent"] for row in service.json("feeds", "list")] == [2]
    assert service.engine.status().accepted == 3  # the feed, and each entry once
