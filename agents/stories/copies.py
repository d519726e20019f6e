"""Finds reprints and reposts.

Each retained document is indexed by a few signatures: hashes of its URL, its headline and some of its
sentences. A new document looks up its own signatures, and is compared in full with the documents found.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice, pairwise

from agents.core.documents import Document, Sentence
from agents.core.identity import DAY, DocRef
from agents.core.stories import DocumentRow
from agents.stories.addresses import page_of
from agents.stories.archive import Archive
from agents.stories.bloom_filter import bits_of, surely_absent
from agents.stories.hashtags import hashtag_signatures
from agents.stories.profile import headline_terms, without
from agents.stories.records import features_of
from agents.text.hashes import fingerprint

COPIED_SHARE = 0.88  # of a reprint's pairs of terms are in the original
SAME_PAGE_SHARE = 0.5
HEADLINE_SHARE = 0.3
INDEXED_SENTENCES = 4  # the first few, which a shortened reprint keeps, and as many with the lowest hashes
COMPARED = 3  # candidates that an article is compared with in full
MAX_PER_SIGNATURE = 8  # documents that one signature may put forward
MIN_TWEET_TERMS = 3  # people write shorter things alike without copying
# "Markets close higher" on another day is other news.
SHORT_TEXT_SENTENCES, SHORT_TEXT_SECONDS = 1, 2 * DAY
_AWAITED = frozenset(("expect", "due", "likely", "plan", "poise", "prepare", "schedule", "set"))


def post_signature(post_id: str) -> int:
    """The signature that a tweet shares with its reposts."""
    return fingerprint(f"post {post_id}")


def copy_signature(original: DocRef) -> int:
    return fingerprint(f"copy {original.key}")


def page_signatures(urls: Sequence[str | None], role: str) -> list[int]:
    """The role is "page" for an article's own address, and "link" for those that a tweet points to."""
    return [fingerprint(f"{role} {page}") for url in urls if url and (page := page_of(url))]


def text_signatures(document: Document, boilerplate: Sequence[int] = ()) -> list[int]:
    """A signature for each sentence of an article, or one for a tweet. A pinned story has its own."""
    features, scope = features_of(document), _scope(document)
    if document.kind == "tweet":
        long_enough = sum(len(sentence.terms) for sentence in document.sentences) >= MIN_TWEET_TERMS
        return [features.wording ^ scope] if long_enough else []
    return [sentence ^ scope for sentence in without(features.sentences, boilerplate)]


def signatures_of(row: DocumentRow) -> list[int]:
    document = row.document
    if document.kind == "tweet":
        names = (document.ref.id, document.repost_of, document.alias)
        signatures = [post_signature(name) for name in names if name]
        signatures += page_signatures(features_of(document).links, "link")
    else:
        signatures = page_signatures([document.url], "page")
    if row.duplicate_of:
        return [*signatures, copy_signature(row.duplicate_of)]
    text = text_signatures(document, row.boilerplate)
    chosen = text[:INDEXED_SENTENCES] + sorted(text)[:INDEXED_SENTENCES]
    hashtags = [*hashtag_signatures(document).values()] if document.kind == "tweet" else []
    return signatures + _leading_signatures(document) + chosen + hashtags


def original_of(
    document: Document, boilerplate: Sequence[int], alike: dict[str, bool], archive: Archive
) -> DocumentRow | None:
    """The retained document that this one repeats, or a copy of that."""
    if document.kind == "tweet":
        return _reposted(document, archive)
    return _reprinted(document, boilerplate, alike, archive) if alike else None


def early_reprints(article: Document, alike: dict[str, bool], archive: Archive) -> list[DocumentRow]:
    """The retained articles that count as originals, though they repeat this one and are dated after it."""
    entries = ((key, archive.entries[key]) for key, same_page in alike.items() if not same_page)
    later = (
        archive[key]
        for key, entry in entries
        if not entry.original
        and entry.backfill == article.backfill
        and entry.dated
        and predates(article, entry.time)
    )
    return [row for row in later if _repeats(row.document, row.boilerplate, article, same_page=False)]


def predates(document: Document, time: int) -> bool:
    """Whether it is surely older than `time`. Midnight stands for a date alone, so for any hour that day."""
    return document.dated and (document.time if document.time % DAY else document.time + DAY - 1) < time


def reposts_of(tweet: Document, archive: Archive) -> list[str]:
    """The retained tweets that name this one as their original, the oldest first."""
    keys = archive.find(post_signature(tweet.ref.id))[::-1] if tweet.kind == "tweet" else []
    return [key for key in keys if DocRef.from_key(key).id != tweet.ref.id]


def _reposted(tweet: Document, archive: Archive) -> DocumentRow | None:
    # Where the original has not come, its first repost stands in for it.
    for row in _tweets_with(post_signature(tweet.repost_of), tweet, archive) if tweet.repost_of else ():
        if tweet.story in (None, row.document.story):
            return row
    # A retweet in the old style is cut short to make room for the name.
    opening = _leading_signatures(tweet) if features_of(tweet).retweet else []
    for signature in text_signatures(tweet) + opening:
        for row in _tweets_with(signature, tweet, archive):
            if row.document.repost_of == tweet.ref.id:
                return None
            if features_of(tweet).retweet or _close_in_time(tweet, row.document):
                return row
    return None


def _tweets_with(signature: int, tweet: Document, archive: Archive) -> list[DocumentRow]:
    found = archive.with_signature(signature)
    keys = (key for key in found if key != tweet.ref.key and archive.entries[key].kind == "tweet")
    return [archive[key] for key in islice(keys, 2)]


def _reprinted(
    article: Document, boilerplate: Sequence[int], alike: dict[str, bool], archive: Archive
) -> DocumentRow | None:
    content = without(article.sentences, boilerplate)
    places, allowed = bits_of(content), _new_pairs_allowed(content, COPIED_SHARE)
    for key, same_page in alike.items():
        if same_page or surely_absent(places, archive.entries[key].bloom_filter) <= allowed:
            row = archive[key]
            if _repeats(article, boilerplate, row.document, same_page):
                return row
    return None


def alike_articles(article: Document, boilerplate: Sequence[int], archive: Archive) -> dict[str, bool]:
    """The articles that share most signatures with this one, by key, and whether each is the same page."""
    if article.kind != "article":
        return {}
    text = text_signatures(article, boilerplate)
    same_page = archive.find(*page_signatures([article.url], "page"), limit=2)
    found = archive.find(*_leading_signatures(article), *dict.fromkeys(text), limit=MAX_PER_SIGNATURE)
    if not (same_page or found):
        return {}
    hits = Counter(same_page * 3 + found)
    del hits[article.ref.key]
    needed = 1 if len(text) <= INDEXED_SENTENCES else 2
    return {
        key: key in same_page
        for key, count in hits.most_common(COMPARED)
        if count >= needed and archive.entries[key].kind == "article"
    }


def _repeats(article: Document, boilerplate: Sequence[int], original: Document, same_page: bool) -> bool:
    if article.story != original.story:
        return False
    content, sentences = without(article.sentences, boilerplate), original.with_title
    vocabulary = set[str]().union(*(sentence.terms for sentence in sentences))
    headline = set(headline_terms(article))
    same_headline = bool(headline) and features_of(article).wording == features_of(original).wording
    if len(content) <= SHORT_TEXT_SENTENCES and not _close_in_time(article, original):
        return False
    if same_page and same_headline and _close_in_time(article, original):
        return True
    # Two pages with nothing but a paywall's notice differ in their headlines alone.
    if len(headline & vocabulary) < HEADLINE_SHARE * len(headline) and not _is_retitled(
        article, content, original
    ):
        return False
    # Wire copy sent again with a higher toll is news.
    ours, theirs = features_of(article), features_of(original)
    figures = {*ours.figures, *ours.title_figures}.difference(
        theirs.figures, theirs.title_figures, vocabulary
    )
    if figures and not same_page:
        return False
    if not content:
        return same_headline
    if _has_now_happened(original.sentences[0], content[0]):
        return False
    known = set(theirs.sentences)
    signatures = without(ours.sentences, boilerplate)
    changed = _pairs(
        [sentence for sentence, signature in zip(content, signatures, strict=True) if signature not in known]
    )
    if not changed:
        return known.issuperset(signatures)
    new = len(changed - _pairs(sentences))
    return new <= _new_pairs_allowed(content, SAME_PAGE_SHARE if same_page else COPIED_SHARE)


def _is_retitled(article: Document, content: Sequence[Sentence], original: Document) -> bool:
    """Whether the text tells what another outlet's headline does, which a paywall's notice would not."""
    headline, terms = set(headline_terms(original)), set[str]().union(*(s.terms for s in content))
    told = len(headline & terms) >= max(2, HEADLINE_SHARE * len(headline))
    return told and article.ref.source != original.ref.source


def _new_pairs_allowed(content: Sequence[Sentence], copied_share: float) -> float:
    return (1 - copied_share) * sum(len(sentence.terms) for sentence in content)


def _has_now_happened(before: Sentence, now: Sentence) -> bool:
    """Whether a lead is an earlier one without its "is expected to", so that the event has now happened."""
    dropped = set(before.terms).difference(now.terms)
    return not _AWAITED.isdisjoint(dropped) and len(dropped) <= len(before.terms) / 2


def _pairs(sentences: Sequence[Sentence]) -> set[tuple[str, str]]:
    return set[tuple[str, str]]().union(*(pairwise(["", *sentence.terms]) for sentence in sentences))


def _leading_signatures(document: Document) -> list[int]:
    features, scope = features_of(document), _scope(document)
    if document.kind == "tweet":
        return [features.opening ^ scope] if text_signatures(document) else []
    return [features.opening ^ scope, *([features.wording ^ scope] if document.title else [])]


def _scope(document: Document) -> int:
    return _scope_of(document.kind, document.story)


@lru_cache(256)
def _scope_of(kind: str, story: str | None) -> int:
    return fingerprint(f"{kind} {story or ''}")


def _close_in_time(a: Document, b: Document) -> bool:
    return a.dated != b.dated or abs(a.time - b.time) <= SHORT_TEXT_SECONDS
