"""The fast path gives spaCy's answers, in any batch, and well-formed ones for any text."""

import json
import subprocess
import sys
import weakref
from itertools import pairwise

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.intake import linguistics
from agents.intake.fast.batch import Batch, tokenized
from agents.intake.languages import language
from agents.intake.linguistics import Linguist, Text, linguist
from agents.intake.sentences import MAX_SENTENCE_TOKENS
from benchmarks.intake import agreement
from newsloom.sample import SAMPLE
from newsloom.wiring import topology
from stream.embedded import EmbeddedEngine
from tests.support import EmbeddedService, Results, inputs

CONFIG = EmbeddedService().settings
RECORDS = [json.loads(line) for line in SAMPLE.read_text("utf-8").splitlines()]
TEXTS = [Text(row[field], "en") for row in RECORDS for field in ("title", "text") if row.get(field)]


def parse(text, entities=None):
    return linguist(CONFIG).parse([Text(text, "en", entities)])[0]


def sentences(text):
    parsed = parse(text)
    return [parsed.quote(span) for span in parsed.sentences]


def entities(text, *given):
    parsed = parse(text, given)
    return [(parsed.quote(span), span.label) for span in parsed.entities]


@pytest.fixture(scope="module")
def stock():
    return spacy.load(language("en").download(CONFIG.cache))


def test_the_sample_gets_the_answers_of_stock_spacy(stock):
    docs = stock.pipe(text.text for text in TEXTS)
    shares = agreement(zip(linguist(CONFIG).parse(TEXTS), docs, strict=True))
    assert min(shares["tags"], shares["parts of speech"], shares["lemmas"]) >= 0.999
    assert min(shares["entities"], shares["heads"], shares["dependency labels"]) >= 0.99


@pytest.mark.parametrize(
    "text",
    [
        "There is no way we're gonna lose, so let's vote, since it ain't over",  # rules over two tokens
        "What did the mayor of Velmouth say that the dockers were striking for?",
        "A hearing is scheduled on the issue today",  # crossing arcs
        "Which plan do you think the council will want to approve?",
    ],
)
def test_rare_constructions_get_exactly_the_answers_of_stock_spacy(stock, text):
    parsed = parse(text)
    expected = [(t.text, t.pos_, t.lemma_.lower(), t.head.i, t.dep_) for t in stock(text)]
    columns = (parsed.words, parsed.pos, parsed.lemmas, parsed.heads, parsed.deps)
    assert list(zip(*columns, strict=True)) == expected


def test_a_result_depends_neither_on_its_batch_nor_on_earlier_texts():
    together = linguist(CONFIG).parse(TEXTS)
    fresh = Linguist(CONFIG)
    assert [fresh.parse([text])[0] for text in reversed(TEXTS)] == together[::-1]


def test_not_even_the_rounding_of_a_text_s_vectors_depends_on_its_neighbours():
    parse(" ".join(text.text for text in TEXTS[:12]))
    pipeline = linguist(CONFIG)._pipelines["en"]
    encoder = pipeline._encoders["names"]

    def vectors(texts, at):
        batch = Batch([tokenized(text, pipeline._lexicon, for_parser=True) for text in texts], encoder.reach)
        [found] = encoder.encode(batch.words, batch.spaced)
        return found[batch.rows[batch.offsets[at] : batch.offsets[at + 1]]].tobytes()

    words = " ".join(text.text for text in TEXTS[:12]).split()
    for length in range(1, 9):
        text = " ".join(words[20 : 20 + length])
        for others in (*range(1, 9), len(words)):
            other = " ".join(words[:others])
            assert vectors([other, text, other], 1) == vectors([text], 0)


def test_caches_are_bounded_and_forgetting_changes_nothing(monkeypatch):
    monkeypatch.setattr(linguistics, "MAX_REMEMBERED", 1000)
    forgetful = Linguist(CONFIG)
    forgetful.parse(TEXTS)
    assert forgetful._pipelines["en"].remembered > 1000
    assert forgetful.parse(TEXTS[:1]) == linguist(CONFIG).parse(TEXTS[:1])
    assert forgetful._pipelines["en"].remembered < 100


def test_a_forgotten_vocabulary_is_freed_without_a_full_collection(monkeypatch):
    monkeypatch.setattr(linguistics, "MAX_REMEMBERED", 0)
    forgetful = Linguist(CONFIG)
    forgetful.parse(TEXTS[:1])
    lookups = weakref.ref(forgetful._pipelines["en"]._lexicon._vocab.lookups)
    forgetful.parse(TEXTS[:1])
    assert lookups() is None


@pytest.mark.slow
def test_two_workers_give_the_output_of_one():
    engine = EmbeddedEngine(topology(CONFIG), workers=2, batch_size=4)
    engine.send(inputs(RECORDS[:24]))
    one, two = EmbeddedService(*RECORDS[:24], batch_size=4), Results(engine)
    assert len(one.documents) > 10
    assert (two.documents, two.stories, two.alerts()) == (one.documents, one.stories, one.alerts())


def test_a_worker_starts_no_thread_pool():
    program = """
import os, psutil
from agents.intake.linguistics import Text, linguist
from newsloom.settings import load_settings
import spacy
before = psutil.Process().num_threads()
linguist(load_settings()).parse([Text("The mayor of Velmouth resigned. " * 200, "en")])
print(psutil.Process().num_threads() - before)
"""
    added = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert added.stdout.strip() == "0"


PIECES = ["Helena Voss", "said", "the", "port", "in Velmouth", ".", "!", '"', "“", "(", "1.", "-", "語", "😀"]
GAPS = ["", " ", " ", " ", "  ", "\n", "\n\n", "\r\n \r\n", "\t", "\xa0", "\u2028"]
MESSY = st.lists(st.tuples(st.sampled_from(PIECES) | st.text(max_size=3), st.sampled_from(GAPS)), max_size=30)
OFFSETS = st.lists(st.tuples(st.integers(-5, 120), st.integers(-5, 120), st.just("X")), max_size=6)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(MESSY, st.none() | OFFSETS.map(tuple), st.sampled_from(["en", "en", "de"]))
def test_any_text_gives_a_well_formed_parse(pieces, marked, lang):
    text = "".join(piece + gap for piece, gap in pieces)
    [parsed] = linguist(CONFIG).parse([Text(text, lang, marked)])
    assert "".join(parsed.words) == "".join(text.split())
    assert all(text.startswith(word, start) for word, start in zip(parsed.words, parsed.starts, strict=True))
    assert all(parsed.lemmas)
    assert [i for s in parsed.sentences for i in range(s.start, s.end)] == list(range(len(parsed.words)))
    for sentence in parsed.sentences:
        assert all(line.strip() for line in parsed.quote(sentence).splitlines())
        tokens = range(sentence.start, sentence.end)
        if lang == "en":
            [root] = [i for i in tokens if parsed.heads[i] == i]
            assert [i for i in tokens if parsed.deps[i] == "ROOT"] == [root]
            assert all(parsed.heads[i] in tokens for i in tokens)
    assert all(a.end <= b.start for a, b in pairwise(parsed.entities))
    for entity in parsed.entities:
        assert any(s.start <= entity.start < entity.end <= s.end for s in parsed.sentences)


@pytest.mark.parametrize(
    "expected",
    [
        ["Mayor Resigns After Vote", "The mayor of Velmouth resigned on Monday."],
        ["Three demands:", "- higher pay", "- shorter shifts", "1. No new cranes", "2. No layoffs"],
        ["Voss left the hall", "Reyes stayed behind"],
    ],
)
def test_a_headline_or_list_item_ends_at_its_line(expected):
    assert sentences("\n".join(expected)) == expected


def test_wrapped_prose_is_read_as_if_it_were_not_wrapped():
    wrapped = (
        "The dockworkers of Velmouth walked out on Monday\n"
        "after talks with the port's director and Mayor\n"
        "Helena Voss broke down over a plan to automate\n"
        "the terminal. Nobody expects a quick end."
    )
    assert len(sentences(wrapped)) == 2
    assert parse(wrapped).heads == parse(wrapped.replace("\n", " ")).heads


def test_line_ends_and_spacing_change_no_answer():
    text = TEXTS[1].text
    clean, saved = parse(text), parse(" " + text.replace("\n", " \r\n").replace(". ", ".\xa0 ") + "\r\n")
    assert "\n\n" in text
    for column in ("words", "lemmas", "tags", "heads", "deps", "sentences", "entities"):
        assert getattr(saved, column) == getattr(clean, column)


def test_quotes_and_reporting_clauses_stay_with_their_sentences():
    expected = ["Voss met Reyes.", '"We will not move," he said.', "“Never!” she wrote."]
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Beatrix Oyelaran, 71, first saw the comet from her roof.",
        "Talks resumed after first debate The mayor is betting on a deal.",
    ],
)
def test_a_sentence_does_not_end_on_a_bare_word(text):
    assert sentences(f"It was a clear night. {text}")[1:] == [text]


def test_text_with_no_punctuation_or_no_spaces_is_cut():
    assert max(s.end - s.start for s in parse("and the " * 1000).sentences) <= MAX_SENTENCE_TOKENS
    assert max(map(len, parse("!" * 20_000 + "a" * 20_000).words)) <= 80


def test_given_entities_replace_recognition_and_grow_to_whole_tokens():
    assert entities("Helena Voss met Tomas Reyes in Paris.", (2, 9, "a")) == [("Helena Voss", "a")]
    assert entities("Helena Voss met Tomas Reyes in Paris.") == []


def test_overlapping_given_entities_both_survive():
    text = "The Velmouth Port Authority met."
    found = entities(text, (4, 27, "authority"), (4, 12, "town"))
    assert found == [("Velmouth", "town"), ("Port Authority", "authority")]


def test_a_given_entity_joins_sentences_but_stops_at_a_blank_line():
    text = "They played Stand Together. Win Together at the rally.\n\nVoss left."
    assert len(sentences(text)) == 3
    assert entities(text, (12, 40, "song")) == [("Stand Together. Win Together", "song")]
    assert entities(text, (48, 60, "x")) == [("rally.", "x")]
