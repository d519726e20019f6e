"""Finds boilerplate: sentences that a publisher, or a pinned story, repeats whatever the news is."""

from agents.core.documents import Document
from agents.stories.corpus import Corpus
from agents.stories.profile import headline_terms
from agents.stories.records import features_of
from agents.text.hashes import fingerprint

# A repeated sentence is background, not boilerplate, if this share of its terms is in the article's own text.
FRAGMENT_TIES, PROSE_TIES = 0.6, 0.2
PROSE_REPEATS = 2


def scoped_sentences(document: Document, voice: str) -> list[int]:
    """Hashes of a document's sentences, which match only within one pinned story or one publisher."""
    scope = fingerprint(f"story {document.story}" if document.story else f"voice {voice}")
    return [sentence ^ scope for sentence in features_of(document).sentences]


def boilerplate_of(document: Document, scoped: list[int], corpus: Corpus) -> list[int]:
    """The indexes of the sentences that were seen before and have nothing to do with the rest."""
    repeats = corpus.repeats(scoped)
    if not any(repeats):
        return []
    own = set(headline_terms(document))
    own.update(*(s.terms for s, seen in zip(document.sentences, repeats, strict=True) if not seen))
    if not own:
        return []
    fragments = set(features_of(document).fragments)
    if all(repeats):  # the page had no article under its headline, or else is a copy
        fragments = set(range(len(repeats)))
    found = []
    for i, seen in enumerate(repeats):
        if seen >= (1 if i in fragments else PROSE_REPEATS):
            terms = set(document.sentences[i].terms)
            if len(terms & own) <= len(terms) * (FRAGMENT_TIES if i in fragments else PROSE_TIES):
                found.append(i)
    return found
