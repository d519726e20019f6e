"""The parts of the method, each on its own."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.core.identity import DocRef
from agents.core.inputs import Post
from agents.intake.parsing import parse_posts
from agents.novelty.adaptation import MAX_SHIFT, MAX_WORDS, Adapter
from agents.novelty.evaluation import scores, top_cosines
from agents.novelty.features import extract
from agents.novelty.memory import Memory, best_match, count_matches
from agents.novelty.model import shipped
from agents.novelty.sentence_features import NoveltyVector, RelevanceVector
from tests.support import EmbeddedService

SENTENCES = st.lists(st.sets(st.sampled_from("abcdefghij")).map(sorted), min_size=1, max_size=40)


def test_the_shipped_weights_are_those_of_the_features():
    assert tuple(shipped().novelty.weights) == NoveltyVector._fields
    assert tuple(shipped().relevance.weights) == RelevanceVector._fields


def test_the_cosine_of_the_papers_example_is_a_third():
    sentences = [["мама", "мыть", "рама"], ["папа", "мыть", "автомобиль"]]
    assert top_cosines(sentences) == pytest.approx([0, 1 / 3])


def test_precision_recall_and_f():
    result = scores([True, True, True, False, False], [True, False, False, True, False])
    assert result == pytest.approx([1 / 3, 1 / 2, 0.4])


@settings(derandomize=True, deadline=None)
@given(SENTENCES, st.sets(st.sampled_from("abcdefghijk")), st.integers(0, 40))
def test_the_index_finds_the_sentence_with_most_in_common_before_and_after_fading(sentences, query, count):
    memory, count = Memory(), min(count, len(sentences) - 1)
    for keys in sentences:
        memory.add(keys, anchor=False)
    memory.fade(count, limit=1000)
    shared, nearest = best_match(count_matches(memory.masks[key] for key in query if key in memory.masks), -1)
    best = max((len(query.intersection(keys)), i) for i, keys in enumerate(sentences[count:]))
    assert (shared, nearest) == (best if best[0] else (0, -1))
    assert all(memory.knows(key) for keys in sentences for key in keys)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("At least 31 people died and 1,200 were injured.", [(31, "dead"), (1200, "injured")]),
        ("The death toll rose to thirty-one.", [(31, "dead")]),
        ("The blast killed two dozen workers.", [(24, "dead")]),
        ("The deal is worth $1.5 billion, up 4%.", [(1.5e9, "$"), (4, "%")]),
        ("The yard will cut 500 jobs.", [(500, "job")]),
        ("Dara Voss, 52, left at 6 a.m. on May 3 in 2019.", []),
        ("A 14-year-old boy died.", []),
        ("The code is 99999999999999999999999 digits, or ²³.", []),
    ],
)
def test_figures_and_what_they_count(text, expected):
    config = EmbeddedService().settings
    [parsed] = parse_posts([Post(kind="article", ref=DocRef("s", "i"), time=0, text=text, lang="en")], config)
    assert [(f.value, f.unit) for shape in extract(parsed, config).shapes for f in shape.figures] == expected


def test_no_number_of_labels_overrules_the_model_or_grows_without_bound():
    adapter = Adapter()
    for i in range(400):
        adapter.learn(["plant", f"word{i}", f"other{i}"], 0.99, False)
    assert -MAX_SHIFT <= adapter.shift(["plant"]) < adapter.shift(["ferry"]) == 0
    assert len(adapter.words) == MAX_WORDS
