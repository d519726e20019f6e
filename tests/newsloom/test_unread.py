"""What has been read, from Python and the command line."""

from contextlib import nullcontext

from typer.testing import CliRunner

from newsloom import connection
from newsloom.cli import app
from tests.support import EmbeddedService, article
from tests.web import BRIDGE, FERRY


def test_the_commands_list_what_is_unread_and_mark_it(monkeypatch):
    service = EmbeddedService(article("f", **FERRY), article("b", **BRIDGE))
    monkeypatch.setattr(connection, "connect", lambda *_: nullcontext(service.engine))
    first, second = service.client.unread()
    assert "marked: 1" in CliRunner().invoke(app, ["mark-read", first.id, "no-such-id"]).output
    listed = CliRunner().invoke(app, ["unread"]).output
    assert second.title in listed and first.title not in listed
    service.client.mark_read([first.id], undo=True)
    assert service.client.unread() == [first, second]


def test_marks_of_developments_that_have_gone_are_dropped_in_time():
    service = EmbeddedService(article("f", **FERRY), retain_articles=100)
    service.engine.notes("read").update({f"gone-{n}": "1" for n in range(200)})
    service.client.mark_read(ids := service.client.front_page().unread)
    assert list(service.engine.notes("read")) == ids


def test_a_read_report_that_is_moved_to_a_story_of_its_own_stays_read():
    again = "A ferry sank off Orrin Island on Monday after hitting rocks, and its crew was rescued."
    later = article("g", again, title="Orrin Island ferry sinks", source="Herald", hours=1)
    client = EmbeddedService(article("f", **FERRY), later).client
    assert client.mark_read(client.front_page().unread) == 1
    client.move(source="Herald", id="g")
    page = client.front_page()
    assert (len(page.read), page.unread) == (2, [])
    client.mark_read(page.read, undo=True)
    assert client.front_page().unread == page.read
