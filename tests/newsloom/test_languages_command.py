import json

import pytest
from typer.testing import CliRunner

from agents.intake.languages import language
from agents.intake.linguistics import Linguist, Text
from newsloom.cli import app
from newsloom.settings import load_settings
from stream.errors import UserError


@pytest.fixture
def run(tmp_path, monkeypatch):
    """The command on a cache of its own, which borrows the downloaded Turkish model."""
    shared = load_settings().cache
    download = language("tr").download(shared).relative_to(shared).parts[0]
    (tmp_path / download).symlink_to(shared / download)
    monkeypatch.setenv("NEWSLOOM_CACHE", str(tmp_path))
    monkeypatch.delenv("NEWSLOOM_LANGUAGES", raising=False)
    return lambda *words: CliRunner().invoke(app, ["languages", *words], catch_exceptions=False)


def enabled(run):
    rows = map(json.loads, run("list", "--json").stdout.splitlines())
    return [row["lang"] for row in rows if row["enabled"]]


def finds_names():
    [parsed] = Linguist(load_settings()).parse([Text("Dün Ayşe Demir Ankara'da konuştu.", "tr")])
    return bool(parsed.entities)


def test_enabling_and_disabling_change_how_text_is_read(run):
    assert (enabled(run), finds_names()) == (["en"], False)
    run("enable", "Turkish")
    assert (enabled(run), finds_names()) == (["en", "tr"], True)
    run("disable", "tr")
    assert (enabled(run), finds_names()) == (["en"], False)


def test_the_bare_command_lists_languages_with_their_licences(run):
    assert "CC BY-NC-SA" in run().stdout


def test_what_cannot_be_done_is_explained(run, monkeypatch):
    with pytest.raises(UserError, match="no model for 'fr'"):
        run("enable", "fr")
    with pytest.raises(UserError, match="built in"):
        run("disable", "en")
    monkeypatch.setenv("NEWSLOOM_LANGUAGES", "tr")
    with pytest.raises(UserError, match="setting still enables Turkish"):
        run("disable", "tr")
