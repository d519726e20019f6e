from hypothesis import given, settings
from hypothesis import strategies as st

from agents.records.documents import Sentence
from agents.stories.sieves import places_of, sieve_of, surely_absent

TERMS = st.lists(st.text("abcé", max_size=4), max_size=60)


@settings(derandomize=True)
@given(TERMS, TERMS)
def test_a_sieve_never_lacks_a_term_of_its_article(ours, theirs):
    absent = surely_absent(places_of([Sentence("", terms=ours)]), sieve_of([Sentence("", terms=theirs)]))
    assert absent <= len(set(ours) - set(theirs))


def test_the_sieve_of_a_long_article_still_lacks_most_other_terms():
    ours, theirs = ([Sentence("", terms=[f"{stem}{n}" for n in range(500)])] for stem in ("dock", "ferry"))
    assert surely_absent(places_of(ours), sieve_of(theirs)) > 400
