"""Reprints and reposts.

A retained document bears a few marks: fingerprints of its address, its headline and some of its
sentences. A new document looks up its own, and is then compared in full with what they lead to.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import islice, pairwise

from agents.core.documents import Document, Sentence
from agents.core.identity import DAY, DocRef
from agents.core.stories import DocumentRow
from agents.stories.addresses import page_of
from agents.stories.archive import Archive
from agents.stories.fingerprints import fingerprint
from agents.stories.profile import headline_terms, reading_of, without
from agents.stories.sieves import places_of, surely_absent

COPIED_SHARE = 0.88  # of a reprint's pairs of terms are in the original
SAME_PAGE_SHARE = 0.5
HEADLINE_SHARE = 0.3
MARKED_SENTENCES = 4  # from the top, where a shortened reprint has them, and as many from anywhere
COMPARED = 3
BEARERS = 8
MIN_TWEET_TERMS = 3  # people write shorter things alike without copying
# "Markets close higher" on another day is other news.
SHORT_TEXT_SENTENCES, SHORT_TEXT_SECONDS = 1, 2 * DAY
_AWAITED = frozenset(("expect", "due", "likely", "plan", "poise", "prepare", "schedule", "set"))


def post_mark(post_id: str) -> int:
    """Borne by the tweet of that id, and by its reposts."""
    return fingerprint(f"post {post_id}")


def copy_mark(original: DocRef) -> int:
    return fingerprint(f"copy {original.key}")


def page_marks(urls: Sequence[str | None], role: str) -> list[int]:
    """The role is "page" for an article's own address, and "link" for those that a tweet points to."""
    return [fingerprint(f"{role} {page}") for url in urls if url and (page := page_of(url))]


def text_marks(document: Document, boilerplate: Sequence[int] = ()) -> list[int]:
    """Of each sentence of an article; of a tweet's whole text. Those of a pinned story are its own."""
    reading, scope = reading_of(document), _scope(document)
    if document.kind == "tweet":
        telling = sum(len(sentence.terms) for sentence in document.sentences) >= MIN_TWEET_TERMS
        return [reading.wording ^ scope] if telling else []
    return [sentence ^ scope for sentence in without(reading.sentences, boilerplate)]


def marks_of(row: DocumentRow) -> list[int]:
    document = row.document
    if document.kind == "tweet":
        marks = [post_mark(name) for name in (document.ref.id, document.repost_of) if name]
        marks += page_marks(reading_of(document).links, "link")
    else:
        marks = page_marks([document.url], "page")
    if row.duplicate_of:
        return [*marks, copy_mark(row.duplicate_of)]
    text = text_marks(document, row.boilerplate)
    return [*marks, *_leading_marks(document), *text[:MARKED_SENTENCES], *sorted(text)[:MARKED_SENTENCES]]


def original_of(document: Document, boilerplate: Sequence[int], archive: Archive) -> DocumentRow | None:
    """The retained document that this one repeats, or a copy of that."""
    if document.kind == "tweet":
        return _reposted(document, archive)
    return _reprinted(document, boilerplate, archive)


def early_reprints(article: Document, boilerplate: Sequence[int], archive: Archive) -> list[DocumentRow]:
    """The retained articles that count as originals, though they repeat this one and are dated after it."""
    alike = _alike(article, boilerplate, archive) if article.kind == "article" else {}
    cards = ((key, archive.cards[key]) for key, same_page in alike.items() if not same_page)
    later = (
        archive[key]
        for key, card in cards
        if not card.original
        and card.backfill == article.backfill
        and card.dated
        and predates(article, card.time)
    )
    return [row for row in later if _repeats(row.document, row.boilerplate, article, same_page=False)]


def predates(document: Document, time: int) -> bool:
    """Midnight stands for a date without a time, which may mean any hour of that day."""
    return document.dated and (document.time if document.time % DAY else document.time + DAY - 1) < time


def reposts_of(tweet: Document, archive: Archive) -> list[str]:
    """The retained tweets that name it as their original, in the order filed."""
    keys = list(archive.marked(post_mark(tweet.ref.id)))[::-1] if tweet.kind == "tweet" else []
    return [key for key in keys if DocRef.from_key(key).id != tweet.ref.id]


def _reposted(tweet: Document, archive: Archive) -> DocumentRow | None:
    # Where the original has not come, its first repost stands in for it.
    for row in _bearers(post_mark(tweet.repost_of), tweet, archive) if tweet.repost_of else ():
        if tweet.story in (None, row.document.story):
            return row
    # A retweet in the old style is cut short to make room for the name.
    for mark in text_marks(tweet) + (_leading_marks(tweet) if reading_of(tweet).retweet else []):
        for row in _bearers(mark, tweet, archive):
            if row.document.repost_of == tweet.ref.id:
                return None
            if reading_of(tweet).retweet or _close_in_time(tweet, row.document):
                return row
    return None


def _bearers(mark: int, tweet: Document, archive: Archive) -> list[DocumentRow]:
    keys = (
        key for key in archive.marked(mark) if key != tweet.ref.key and archive.cards[key].kind == "tweet"
    )
    return [archive[key] for key in islice(keys, 2)]


def _reprinted(article: Document, boilerplate: Sequence[int], archive: Archive) -> DocumentRow | None:
    alike = _alike(article, boilerplate, archive)
    content = without(article.sentences, boilerplate) if alike else []
    places, allowed = places_of(content), _new_pairs_allowed(content, COPIED_SHARE)
    for key, same_page in alike.items():
        if same_page or surely_absent(places, archive.cards[key].sieve) <= allowed:
            row = archive[key]
            if _repeats(article, boilerplate, row.document, same_page):
                return row
    return None


def _alike(article: Document, boilerplate: Sequence[int], archive: Archive) -> dict[str, bool]:
    """The keys of the articles that share most marks with it, and whether each is the same page."""
    text = text_marks(article, boilerplate)
    same_page = [key for mark in page_marks([article.url], "page") for key in islice(archive.marked(mark), 2)]
    hits = Counter(same_page * 3)
    for mark in archive.borne([*_leading_marks(article), *dict.fromkeys(text)]):
        hits.update(islice(archive.marked(mark), BEARERS))
    del hits[article.ref.key]
    needed = 1 if len(text) <= MARKED_SENTENCES else 2
    return {
        key: key in same_page
        for key, count in hits.most_common(COMPARED)
        if count >= needed and archive.cards[key].kind == "article"
    }


def _repeats(article: Document, boilerplate: Sequence[int], original: Document, same_page: bool) -> bool:
    if article.story != original.story:
        return False
    content, sentences = without(article.sentences, boilerplate), original.with_title
    vocabulary = set[str]().union(*(sentence.terms for sentence in sentences))
    headline = set(headline_terms(article))
    same_headline = bool(headline) and reading_of(article).wording == reading_of(original).wording
    if len(content) <= SHORT_TEXT_SENTENCES and not _close_in_time(article, original):
        return False
    if same_page and same_headline and _close_in_time(article, original):
        return True
    # Two pages with nothing but a paywall's notice differ in their headlines alone.
    if len(headline & vocabulary) < HEADLINE_SHARE * len(headline):
        return False
    # Wire copy sent again with a higher toll is news.
    ours, theirs = reading_of(article), reading_of(original)
    figures = {*ours.figures, *ours.title_figures}.difference(
        theirs.figures, theirs.title_figures, vocabulary
    )
    if figures and not same_page:
        return False
    if not content:
        return same_headline
    if _has_come_to_pass(original.sentences[0], content[0]):
        return False
    known = set(theirs.sentences)
    marks = without(ours.sentences, boilerplate)
    changed = _pairs([sentence for sentence, mark in zip(content, marks, strict=True) if mark not in known])
    if not changed:
        return known.issuperset(marks)
    new = len(changed - _pairs(sentences))
    return new <= _new_pairs_allowed(content, SAME_PAGE_SHARE if same_page else COPIED_SHARE)


def _new_pairs_allowed(content: Sequence[Sentence], copied_share: float) -> float:
    return (1 - copied_share) * sum(len(sentence.terms) for sentence in content)


def _has_come_to_pass(before: Sentence, now: Sentence) -> bool:
    """The same lead, less its "was expected to"."""
    dropped = set(before.terms).difference(now.terms)
    return not _AWAITED.isdisjoint(dropped) and len(dropped) <= len(before.terms) / 2


def _pairs(sentences: Sequence[Sentence]) -> set[tuple[str, str]]:
    return set[tuple[str, str]]().union(*(pairwise(["", *sentence.terms]) for sentence in sentences))


def _leading_marks(document: Document) -> list[int]:
    reading, scope = reading_of(document), _scope(document)
    if document.kind == "tweet":
        return [reading.opening ^ scope] if text_marks(document) else []
    return [reading.opening ^ scope, *([reading.wording ^ scope] if document.title else [])]


def _scope(document: Document) -> int:
    return fingerprint(f"{document.kind} {document.story or ''}")


def _close_in_time(a: Document, b: Document) -> bool:
    return a.dated != b.dated or abs(a.time - b.time) <= SHORT_TEXT_SECONDS
