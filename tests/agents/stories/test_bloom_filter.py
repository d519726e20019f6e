from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from agents.core.documents import Sentence
from agents.stories.bloom_filter import bits_of, bloom_filter_of, surely_absent

TEXTS = st.lists(st.lists(st.text("abé", min_size=1, max_size=2), max_size=20), max_size=5)


def absent(ours, theirs):
    ours, theirs = ([Sentence("", terms=terms) for terms in text] for text in (ours, theirs))
    return surely_absent(bits_of(ours), bloom_filter_of(theirs))


def pairs(text):
    return {pair for terms in text for pair in pairwise(["", *terms])}


@settings(derandomize=True)
@given(TEXTS, TEXTS)
def test_a_bloom_filter_never_lacks_a_pair_of_its_article(ours, theirs):
    assert absent(ours, theirs) <= len(pairs(ours) - pairs(theirs))


def test_the_bloom_filter_of_a_long_article_lacks_most_other_pairs_of_the_same_terms():
    terms = [f"dock{n}" for n in range(500)]
    assert absent([terms[::-1]], [terms]) > 400
