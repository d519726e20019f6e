"""What is the article, and what only stands beside it or in its place."""

from xml.sax.saxutils import escape

import pytest

from agents.intake.languages.detection import corrected
from newsloom.feeds.walls import before_wall, is_wall
from newsloom.readers.pages import read_page
from newsloom.readers.syndication import read_feed

TITLE = "Orrin ferry sails again"
TEXT = "The ferry to Orrin Island sailed again on Monday, after three weeks of repairs to its rudder."
MORE = "Fares stay as they were, and the winter timetable starts in November, the operator said."
BODY = f"<p>{TEXT}</p><p>{MORE}</p>"
OTHER = '<a href="/2">Mayor quits over the harbour plan</a>'


def entry_text(markup, extra=""):
    item = f"<item><title>{TITLE}</title>{extra}<description>{escape(markup)}</description></item>"
    feed = f'<rss version="2.0" xmlns:media="http://search.yahoo.com/mrss/"><channel>{item}</channel></rss>'
    return read_feed(feed.encode(), "it")[1][0]["text"]


def page_text(markup):
    return read_page(f"<html><body><article><h1>{TITLE}</h1>{markup}</article></body></html>".encode())[
        "text"
    ]


@pytest.mark.parametrize("read", [entry_text, page_text])
@pytest.mark.parametrize(
    "markup",
    [
        f'<div class="wp-caption"><img src="a.jpg"><p class="wp-caption-text">The pier.</p></div>{BODY}',
        f'<p class="imageCaption">The pier at dawn.</p><p class="photo-credit">Ida Brandt</p>{BODY}',
        f"{BODY}<h2>Elsewhere</h2>\n<ul>{f'<li>{OTHER} <i>1 hour ago</i><p>She left.</p></li>' * 2}</ul>",
        f"{BODY}<section><h2>Elsewhere</h2>{f'<div><h3>{OTHER}</h3><p>She left.</p></div>' * 3}</section>",
    ],
    ids=range(4),
)
def test_captions_credits_and_other_headlines_are_not_the_article(read, markup):
    assert read(markup) == f"{TEXT}\n\n{MORE}"


@pytest.mark.parametrize(
    "markup",
    [
        f'<div class="has-caption">{BODY * 5}<p>It is kept.</p></div>',
        '<p class="credit-rating">It is kept.</p>',
        "<ul>" + '<li><a href="/2">The harbour board of Orrin</a> said so. It is kept.</li>' * 2 + "</ul>",
        "<ul><li>It is kept.</li>" + f"<li>{OTHER}</li></ul>",
    ],
    ids=range(4),
)
def test_prose_that_resembles_them_stays(markup):
    assert "It is kept." in entry_text(markup)


def test_a_photos_description_and_an_aggregators_links_are_no_text():
    caption = "<media:description><![CDATA[The <b>pier</b> at dawn.]]></media:description>"
    assert entry_text(TEXT, caption) == TEXT
    link = f'<a href="https://news.google.com/1">{TITLE}</a>&nbsp;<font>Island Post</font>'
    assert entry_text(link) == entry_text(f"<ol><li>{link}</li><li>{link}</li></ol>") == ""


@pytest.mark.parametrize(
    "page",
    [
        "We and our 90 partners store cookies on your device.\n\nYou may withdraw your consent at any time.",
        "Wir und unsere Partner speichern Daten auf Ihrem Gerät, um Werbung auszuwählen und zu messen.",
        f"{TEXT}\n\nSubscribe now to keep reading.\n\nOne pound a week. Cancel whenever you like.",
    ],
)
def test_a_consent_page_or_paywall_is_no_article(page):
    assert is_wall(page, TITLE, TEXT)


def test_an_article_is_kept_up_to_its_paywall():
    page = f"{TEXT}\n\n{MORE}\n\nAlready a subscriber? Sign in.\n\nOne pound a week."
    assert not is_wall(page, TITLE, TEXT)
    assert not is_wall(page, "Back at last", TEXT)
    assert before_wall(page) == f"{TEXT}\n\n{MORE}"


@pytest.mark.parametrize(
    ("text", "declared", "language"),
    [
        (
            "Die Fähre nach Orrin fährt seit Montag wieder, nachdem das Ruder repariert worden ist.",
            "en",
            "de",
        ),
        ("Паром на остров Оррин снова ходит после трёх недель ремонта.", "en", "ru"),
        (TEXT, "tr", "en"),
        ("Hasta la vista, Orrin!", "en", "en"),
        ("Ferja til Orrin går igjen fra mandag, etter tre uker med reparasjoner av roret.", "da", "da"),
        (
            "Orrin ki ferry aaj phir se chal rahi hai, teen hafte ki marammat ke baad sab log khush hain",
            "hi",
            "hi",
        ),
    ],
)
def test_a_declared_language_yields_only_to_a_text_that_is_plainly_in_another(text, declared, language):
    assert corrected(text, declared) == language
