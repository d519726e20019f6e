"""Feeds and lists of feeds, as servers and editors really write them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.intake.validation import validate
from newsloom.readers.inputs import read_inputs
from newsloom.readers.opml import read_opml
from newsloom.readers.syndication import read_feed
from newsloom.readers.xml_documents import root_element
from stream.errors import UserError

TEXT = "Паром вернулся."
FEED = (
    '<?xml version="1.0" encoding="{}"?>\n<rss version="2.0" xmlns:media="http://search.yahoo.com/mrss/">'
    "<channel><item><media:description>A gull.</media:description>"
    f"<description>{TEXT}</description></item></channel></rss>"
)


@pytest.mark.parametrize(
    ("declared", "used"),
    [
        *((name, name) for name in ("utf-16", "utf-16-be", "utf-32", "koi8-r", "shift_jis")),
        ("utf-8", "utf-16"),
        ("utf-16", "utf-8-sig"),
    ],
)
def test_a_feed_in_any_encoding(tmp_path, declared, used):
    (tmp_path / "a.xml").write_bytes(FEED.format(declared).encode(used))
    [record] = read_inputs([str(tmp_path / "a.xml")])
    assert validate(record.topic, record.value, 0)[0].text == TEXT


@pytest.mark.parametrize(
    "stray",
    ["\n \n", "<br />\n<b>Notice</b>: no index<br />", "Deprecated: a, b in feed.php\n", "<!-- <rss> -->"],
)
def test_stray_output_around_a_feed(tmp_path, stray):
    (tmp_path / "feed").write_bytes((stray + FEED.format("windows-1251") + stray).encode("cp1251"))
    [record] = read_inputs([str(tmp_path / "feed")])
    assert validate(record.topic, record.value, 0)[0].text == TEXT


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.text(st.characters(codec="utf-8", exclude_characters="<\0")))
def test_no_stray_text_changes_a_feed(stray):
    assert read_feed((stray + FEED.format("utf-8")).encode(), "it")[1][0]["text"] == TEXT


def test_a_page_that_quotes_a_feed_is_a_page():
    assert root_element(f"<html><body><pre>{FEED}</pre></body></html>".encode()) == "html"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_an_untidy_list_of_feeds(tmp_path, encoding):
    opml = (
        '\n<opml><head><title/></head><body><outline text="News & café">'
        '<outline text="Post &amp; café" xmlUrl="feed:https://post.example/rss?a=1&copy=2"/>'
        '<!-- <outline xmlUrl="https://old.example/"/> --><outline xmlurl="query:unread"/>'
        "</outline></body></opml>"
    )
    path, notes = tmp_path / "a.opml", []
    path.write_bytes(opml.encode(encoding))
    [feed] = read_opml(path, notes.append)
    assert (feed.title, feed.url) == ("Post & café", "https://post.example/rss?a=1&copy=2")
    assert notes == ["Passed over, being no feed's URL: query:unread"]
    path.write_bytes(opml[:-20].encode(encoding))
    with pytest.raises(UserError, match="cut short"):
        read_opml(path)
