import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from newsloom.digest import formats
from newsloom.digest.briefing import Briefing, Item, Line
from tests.support import START, EmbeddedService, correction, sample

HOSTILE = (
    "<script>alert(1)</script> [click](javascript:alert(1)) ![x](http://a.example/x) **bold**\n# big &amp;"
)


def test_a_briefing_has_watches_stories_and_camps_but_nothing_old_or_muted():
    service = EmbeddedService({"kind": "watch", "id": "hack", "query": "cyberattack"}, *sample())
    found = service.client.digest(since=START + 3600 * (24 * 7 - 1))
    assert [item.watch for item in found.watches] == ["hack"]
    said = " ".join(line.text for item in found.stories for line in item.lines)
    assert "31" in said
    assert "rose to 12" not in said
    assert service.client.digest(since=START).polarization

    flood = service.documents["a04"]["story"]
    assert flood in [item.story for item in found.stories]
    service.send(correction("mute", what="story", name=flood))
    assert flood not in [item.story for item in service.client.digest(since=START).stories]
    service.send(correction("mute", what="entity", name="Helena Voss"))
    assert not service.client.digest(since=START).polarization
    assert formats.as_text(service.client.digest(since=START * 2)).endswith(formats.NOTHING)


@pytest.mark.parametrize("to_html", [formats.as_html, lambda b: MarkdownIt().render(formats.as_markdown(b))])
def test_words_from_the_news_stay_words(to_html):
    lines = [
        Line(HOSTILE, HOSTILE, "javascript:alert(1)"),
        Line("Safe.", "Wire", 'https://a.example/a) "b<c'),
    ]
    page = LexborHTMLParser(to_html(Briefing("now", [], [Item(HOSTILE, HOSTILE, lines)], [])))
    assert not page.css("script, img, strong")
    assert [link.attributes["href"] for link in page.css("a")] == ["https://a.example/a%29%20%22b%3Cc"]
    assert page.css_first("h3").text().split() == HOSTILE.split()
