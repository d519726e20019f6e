"""What a group of tweets claims, and who else says it or disputes it."""

from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from agents.depth.tables import ArticleTerms, Statement
from agents.depth.terms import terms_of
from agents.text.negation import LEMMA_REACH, negated_tokens
from agents.text.tokens import tokenize

COPIED_SHARE = 0.7  # a tweet that shares more of its pairs of terms with another is a copy of it
KNOWN_WORD = 0.4  # the weight in a claim of a word that the reference has
MENTIONS, SAYS = 0.4, 0.7  # the shares of a claim's weight that a text needs to mention it, and to say it


@lru_cache(4_096)
def _pairs(terms: str) -> frozenset[tuple[str, str]]:
    return frozenset(pairwise(terms.split()))


def is_same_voice(tweet: Statement, other: Statement) -> bool:
    """Whether two tweets have the same author, or pass on the same wording, such as a headline."""
    ours, theirs = _pairs(tweet.terms), _pairs(other.terms)
    return tweet.voice == other.voice or len(ours & theirs) > COPIED_SHARE * min(len(ours), len(theirs))


def independent(tweets: Iterable[Statement], limit: int) -> list[Statement]:
    kept: list[Statement] = []
    for tweet in tweets:
        if len(kept) < limit and not any(is_same_voice(tweet, other) for other in kept):
            kept.append(tweet)
    return kept


class Claim:
    """The nouns and verbs that most of a group's tweets share, and whether they negate them."""

    def __init__(self, members: Sequence[Statement], lang: str, known: Container[str]) -> None:
        counts = Counter(term for member in members for term in member.nouns_and_verbs)
        self._lang = lang
        self._weights = {
            term: (count / len(members)) ** 2 * (KNOWN_WORD if term in known else 1.0)
            for term, count in counts.items()
            if 2 * count > len(members)
        }
        self._negative = 2 * sum(map(self._is_negated_by, members)) > len(members)

    def share_in(self, terms: Collection[str]) -> float:
        """The share of the claim's weight that `terms` hold. One shared term counts for nothing."""
        held = [weight for term, weight in self._weights.items() if term in terms]
        return sum(held) / sum(self._weights.values()) if len(held) > 1 else 0.0

    def agrees_with(self, tweet: Statement) -> bool:
        return not tweet.denies and self._is_negated_by(tweet) == self._negative

    def is_repeated_by(self, tweet: Statement) -> bool:
        return self.agrees_with(tweet) and self.share_in(tweet.terms.split()) >= SAYS

    def is_disputed_by(self, tweet: Statement) -> bool:
        # A tweet that only lacks the claim's negation disputes it if it says nearly all the rest.
        needed = SAYS if self._negative and not tweet.denies else MENTIONS
        return not self.agrees_with(tweet) and self.share_in(tweet.terms.split()) >= needed

    def sentence_in(self, article: ArticleTerms) -> int | None:
        """The first of an article's sentences that says the same, figures included."""
        figures = {term for term in self._weights if term[0].isdigit()}
        for number, lemmas in enumerate(article.sentences if article.lang == self._lang else ()):
            if (number in article.negations) == self._negative and number not in article.denials:
                terms = set(terms_of(lemmas.split(), self._lang))
                if figures <= terms and self.share_in(terms) >= SAYS:
                    return number
        return None

    def opposing_sentences(self, article: ArticleTerms) -> Iterator[tuple[int, bool]]:
        """The sentences that speak of the claim and deny it by their form, and whether each says it all."""
        for number, lemmas in enumerate(article.sentences if article.lang == self._lang else ()):
            if (number in article.negations or number in article.denials) != self._negative:
                share = self.share_in(set(terms_of(lemmas.split(), self._lang)))
                if share >= MENTIONS:
                    yield number, share >= SAYS

    def is_negated_in(self, english: str) -> bool:
        """Whether one of the first words after a negation is the claim's."""
        tokens = tokenize(english, "en")
        negated = [
            t for t, flag in zip(tokens, negated_tokens(tokens, "en"), strict=True) if flag and len(t) > 3
        ]
        return any(term in self._weights for term in terms_of(negated[:LEMMA_REACH], "en"))

    def _is_negated_by(self, tweet: Statement) -> bool:
        return any(term in self._weights for term in tweet.negated)
