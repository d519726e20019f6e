"""Which items are one document, and whose they are. Every sample is fictional."""

import base64
import json
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.core.corrections import AddFeed
from agents.intake.cleaning import clean
from agents.intake.validation import validate
from agents.text.urls import canonical_url, source_of
from newsloom.feeds.config import FeedsConfig
from newsloom.feeds.polling import poll
from newsloom.feeds.state import FeedStates
from newsloom.readers.inputs import read_inputs
from newsloom.readers.records import Defaults
from tests.site import serving
from tests.support import EmbeddedService, article

PAGE = "https://beacon.example/news/pier-to-shut-in-june"
PIER = "Skarrow pier to shut", "The Skarrow pier will shut in June while divers replace its rotten piles."
PIER_LATER = (
    "Pier closure put off",
    "The Skarrow pier will shut in August, since the divers are busy in June.",
)
OWLS = "Barn owls breed again", "Three pairs of barn owls have nested on Orrin Island, wardens said."
QUAY = "Skarrow quay to shut", "The Skarrow quay will shut in June while divers replace its rotten piles."


def feed(*items):
    entries = (
        f"<item><title>{title}</title><description>{text}</description><link>{link}</link>"
        + (f'<guid isPermaLink="false">{guid}</guid></item>' if guid else "</item>")
        for (title, text), link, guid in items
    )
    return f'<rss version="2.0"><channel><title>Beacon</title>{"".join(entries)}</channel></rss>'.encode()


def posts(path, content):
    path.write_bytes(content)
    return [post for record in read_inputs([str(path)]) for post in validate(record.topic, record.value, 0)]


def post(**fields):
    return validate("articles", json.dumps(fields).encode(), 0)[0]


@pytest.mark.parametrize(("links", "guid"), [("abc", "news"), ("aaa", ""), ("aaa", "news")])
def test_entries_that_share_a_guid_or_link_stay_apart_in_any_order(tmp_path, links, guid):
    items = [(news, f"{PAGE}/{link}", guid) for news, link in zip((PIER, OWLS, QUAY), links, strict=True)]
    ids = [p.ref.id for p in posts(tmp_path / "a.xml", feed(*items, items[0]))]
    assert len(set(ids)) == 3 and ids[0] == ids[3]
    assert [p.ref.id for p in posts(tmp_path / "a.xml", feed(*items[::-1]))] == ids[2::-1]


@pytest.mark.parametrize(("field", "distinct"), [("url", 2), ("guid", 2), ("id", 1)])
def test_rows_with_one_link_are_edits_only_if_they_tell_the_same_news(tmp_path, field, distinct):
    rows = [{field: PAGE, "title": title, "text": text} for title, text in (PIER, PIER_LATER, OWLS)]
    ids = [p.ref.id for p in posts(tmp_path / "a.json", json.dumps(rows).encode())]
    assert (ids[:2], len(set(ids))) == ([PAGE, PAGE], distinct)


def polled_ids(monkeypatch, polls):
    monkeypatch.setenv("no_proxy", "*")
    states, ids = FeedStates({}, {}), []
    with serving() as site:
        for items in polls:
            followed = AddFeed(site.put("/feed", feed(*items)))
            result = poll(followed, states.position(followed), FeedsConfig(), Defaults())
            states.save(followed, states.health(followed), result.position)
            ids += [record.valid[0].ref.id for record in result.records]
    return ids


def test_a_feed_that_reuses_a_guid_from_poll_to_poll(monkeypatch):
    ids = polled_ids(monkeypatch, [[(news, PAGE, "latest")] for news in (OWLS, PIER, PIER_LATER)])
    assert ids[0] == "latest" != ids[1] == ids[2]


PIER_ITEM, EDITED_ITEM = (PIER, PAGE, "news"), (PIER_LATER, PAGE, "news")
OWLS_ITEM = OWLS, f"{PAGE}/owls", "news"


@pytest.mark.parametrize(
    "polls",
    [
        [[PIER_ITEM], [OWLS_ITEM, PIER_ITEM], [OWLS_ITEM, EDITED_ITEM]],
        [[PIER_ITEM, OWLS_ITEM], [EDITED_ITEM]],
    ],
)
def test_an_entry_keeps_its_id_while_others_with_its_guid_come_and_go(monkeypatch, polls):
    ids = polled_ids(monkeypatch, polls)
    assert ids[0] == ids[2] != ids[1]


@pytest.mark.parametrize(
    "link",
    [
        f"{PAGE}?mibextid=a1&traffic_source=rss",
        f"{PAGE}?ref=front&newsletter_campaign=7",
        f"https://www.google.co.uk/url?rct=j&q=&url={quote(PAGE + '?utm_source=a')}&ct=ga",
        f"http://www.bing.com/news/apiclick.aspx?ref=FexRss&url={quote(PAGE, safe='')}&c=1",
        f"https://r.search.yahoo.com/_ylt=A0/RV=2/RU={quote(PAGE, safe='')}/RK=2/RS=a-",
        f"https://l.facebook.com/l.php?u={quote('https://archive.ph/2024.05.01-101500/' + PAGE)}&h=A",
        f"https://web.archive.org/web/20240501101500id_/{PAGE.replace('//', '/')}",
        f"https://beacon-example.cdn.ampproject.org/c/s/{PAGE.removeprefix('https://')}?amp_js_v=0.1",
        "https://news.google.com/rss/articles/"
        + base64.urlsafe_b64encode(b'\x08\x13"%c%b\xd2\x01\0' % (len(PAGE), PAGE.encode()))
        .decode()
        .strip("="),
    ],
)
def test_a_link_leads_to_the_outlets_own_page(link):
    found = post(title="Shut", url=link)
    assert (found.url, found.ref.id, found.ref.source) == (PAGE, PAGE, "beacon.example")


@pytest.mark.parametrize(
    "link",
    [
        "https://beacon.example/story.php?cid=4&uid=7",
        f"{PAGE}?page=2",
        f"https://beacon.example/share?url={PAGE}",
        "https://archive.ph/AbCd1",
        "https://archive.org/details/harbour.charts",
        "https://news.google.com/rss/articles/CBMiA",
    ],
)
def test_other_links_stay_as_they_are(link):
    assert canonical_url(link) == link


@settings(derandomize=True, deadline=None)
@given(
    st.sampled_from(["google.com/url?q=http://", "web.archive.org/web/1/", "news.google.com/articles/CBMi"]),
    st.text(),
)
def test_any_wrapped_link_gives_a_web_address_or_none(wrapper, rest):
    assert (canonical_url(f"https://{wrapper}{rest}") or "http").startswith("http")


def test_a_link_to_x_names_its_author():
    link = "https://mobile.twitter.com/pell/status/11?s=20&t=abc"
    assert {post(text="Shut.", url=link, source=host).ref.source for host in ("", "twitter.com")} == {"@pell"}
    assert post(text="Shut.", url=link, source="Beacon").ref.source == "Beacon"
    assert source_of("https://x.com/i/web/status/11") == "x.com"


@pytest.mark.parametrize("encoding", ["latin-1", "cp1252", "cp1251", "mac-roman"])
def test_garbled_text_is_repaired(encoding):
    text = "“The café won’t reopen,” Renée said — for now."
    assert clean(post(text=text.encode().decode(encoding, "ignore"))).text == text


def test_entities_follow_a_repair_and_sound_text_is_left_alone():
    found = clean(post(text="The cafÃ© of Pellâ€™s", entities=[{"start": 13, "end": 17, "id": "p"}]))
    assert [found.text[e.start : e.end] for e in found.entities] == ["Pell"]
    for text in ("«Паром вернулся», — сказал он.", "“AÇÃO”, disse. Ça a été l’été…"):
        assert clean(post(text=text)).text == text


def test_a_retitled_copy_is_a_reprint_but_a_shared_notice_is_not():
    text = f"{PIER[1]} Anglers must use the north beach. The council will pay for the work."
    notice = "This article is for paying readers. Plans start at one pound. Cancel whenever you like."
    service = EmbeddedService(
        article("a", text, title=PIER[0], source="Beacon"),
        article("b", text, title="Summer misery looms for families", source="Post"),
        article("c", notice, title=OWLS[0], source="Beacon"),
        article("d", notice, title="Mayor resigns over parking", source="Post"),
    )
    assert [id for id, row in service.documents.items() if row["duplicate_of"]] == ["b"]
