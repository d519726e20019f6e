"""The archive leaves out the features that only an article's arrival needs."""

import numpy as np

from agents.core.stories import DOCUMENTS
from agents.credibility.records import FEATURES as CREDIBILITY
from agents.credibility.tables import ARTICLES
from agents.stories.archive import Archive
from agents.stories.bloom_filter import bloom_filter_of
from agents.stories.profile import profile_of
from agents.stories.records import features_of
from tests.support import EmbeddedService, article, correction

TEXT = (
    "The excellent new ferry reached Velmouth on Monday after a very long and difficult voyage. "
    "Harbour officials said the old pier had poor lighting and a badly damaged ramp. "
    "The council promised good repairs before the busy summer season begins in June."
)
ORIGINAL = article("a", TEXT, title="Ferry reaches Velmouth")


def test_a_stored_article_gives_the_profile_that_it_arrived_with(monkeypatch):
    stored = EmbeddedService(ORIGINAL).view.get(DOCUMENTS, "Wire\ta").document
    monkeypatch.setattr(Archive, "_trimmed", lambda _, row: row)
    whole = EmbeddedService(ORIGINAL).view.get(DOCUMENTS, "Wire\ta").document
    for document, kept in ((whole, True), (stored, False)):
        assert bool(features_of(document).vector) == kept
        assert any(style.phrases for style in CREDIBILITY.required(document).styles) == kept
    assert features_of(whole).bloom_filter == bloom_filter_of(stored.with_title)
    assert not features_of(stored).bloom_filter
    assert np.array_equal(profile_of(stored, []).terms, profile_of(whole, []).terms)
    assert np.array_equal(profile_of(stored, []).weights, profile_of(whole, []).weights)


def test_a_stored_headline_gives_the_profile_that_it_arrived_with(monkeypatch):
    headline = article(
        "a", "", title="Flood after flood: Kessock flood kills twelve as river bursts its banks"
    )
    stored = EmbeddedService(headline).view.get(DOCUMENTS, "Wire\ta").document
    monkeypatch.setattr(Archive, "_trimmed", lambda _, row: row)
    whole = EmbeddedService(headline).view.get(DOCUMENTS, "Wire\ta").document
    assert np.array_equal(profile_of(stored, []).weights, profile_of(whole, []).weights)


def test_an_article_is_stored_whole_if_an_analysis_fails_to_trim_it(monkeypatch, caplog):
    monkeypatch.setattr("agents.credibility.records.StoredStyle", int)  # its styles do not decode as that
    service = EmbeddedService(ORIGINAL)
    stored = service.view.get(DOCUMENTS, "Wire\ta").document
    assert any(style.phrases for style in CREDIBILITY.required(stored).styles)
    assert "credibility could not trim" in caplog.text
    assert not service.rejected


def test_a_reprint_that_becomes_an_original_keeps_its_sentences_orientations():
    service = EmbeddedService(ORIGINAL, ORIGINAL | {"id": "b", "source": "Post"})
    before = service.view.get(ARTICLES, "Post\tb")
    service.send(correction("move", document={"source": "Post", "id": "b"}))
    after = service.view.get(ARTICLES, "Post\tb")
    assert (before.duplicate, after.duplicate) == (True, False)
    assert after.orientations == before.orientations != [None] * 3
