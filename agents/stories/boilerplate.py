"""Page furniture: what a publisher, or the documents of a pinned story, repeat whatever the news is."""

from agents.core.documents import Document
from agents.stories.corpus import Corpus
from agents.stories.fingerprints import fingerprint
from agents.stories.profile import headline_terms, reading_of

# A repeated sentence is background, not furniture, if this share of its terms is in the article's own text.
FRAGMENT_TIES, PROSE_TIES = 0.6, 0.2
PROSE_SIGHTINGS = 2


def scoped_sentences(document: Document, voice: str) -> list[int]:
    """Its sentences' fingerprints, which equal only those from the same pinned story or publisher."""
    scope = fingerprint(f"story {document.story}" if document.story else f"voice {voice}")
    return [sentence ^ scope for sentence in reading_of(document).sentences]


def boilerplate_of(document: Document, scoped: list[int], corpus: Corpus) -> list[int]:
    """The indexes of the sentences that were seen before and have nothing to do with the rest."""
    sightings = corpus.sightings(scoped)
    if not any(sightings):
        return []
    own = set(headline_terms(document))
    own.update(*(s.terms for s, seen in zip(document.sentences, sightings, strict=True) if not seen))
    if not own:
        return []
    fragments = set(reading_of(document).fragments)
    if all(sightings):  # the page had no article under its headline, or else is a copy
        fragments = set(range(len(sightings)))
    found = []
    for i, seen in enumerate(sightings):
        if seen >= (1 if i in fragments else PROSE_SIGHTINGS):
            terms = set(document.sentences[i].terms)
            if len(terms & own) <= len(terms) * (FRAGMENT_TIES if i in fragments else PROSE_TIES):
                found.append(i)
    return found
