"""The part of stories that runs in intake, where the parse is."""

import re
from collections import Counter

from agents.core.documents import Sentence
from agents.core.inputs import ParsedPost
from agents.core.settings import CommonConfig
from agents.parsed import Parsed, Span
from agents.stories.bloom_filter import bloom_filter_of
from agents.stories.names import in_full
from agents.stories.records import StoriesFeatures
from agents.stories.subject import subject_of
from agents.stories.vectors import vector_of
from agents.text.dates import TIME_LABELS
from agents.text.figures import numbers_in
from agents.text.hashes import fingerprint, letters_of, wording
from agents.text.speech import QUOTATION_MARKS
from agents.text.urls import canonical_url

MAIN_NAMES = 8
MAX_LINKS = 10
LEAD_SENTENCES = 3
OPENING_LETTERS = 50
MAX_NAME_CHARACTERS = 60
MIN_PROSE_TOKENS = 6

_NOT_NAMES = TIME_LABELS | {"CARDINAL", "MONEY", "ORDINAL", "PERCENT", "QUANTITY"}
_RETWEET = re.compile(r"(RT @\w+:?\s*)+")
_HANDLES_AND_LINKS = re.compile(r"@\w+|https?:\S*")
_LINK = re.compile(r"https?://\S+")
_NAME_EDGES = re.compile(r"^(the|The|#)\s*|\s*['’]s?$")
_ADDRESSING = frozenset(("you", "your", "we", "our", "us", "please", "click"))
_NOT_FINITE = frozenset(("VB", "VBG", "VBN"))


def extract(parsed: ParsedPost, config: CommonConfig) -> StoriesFeatures:
    body, title = parsed.body, parsed.title
    name_terms = _name_terms(body)
    features = StoriesFeatures(
        vector=_vector(parsed, name_terms),
        subject=subject_of(title, body),
        names=_main_names(body),
        name_terms=name_terms,
        wording=0,
        opening=0,
    )
    if parsed.post.kind == "tweet":
        letters = letters_of(_HANDLES_AND_LINKS.sub("", _RETWEET.sub("", body.text)))
        features.wording, features.opening = fingerprint(letters), fingerprint(letters[:OPENING_LETTERS])
        written = (
            canonical_url(url.rstrip(".,;:!?)\"'”")) for url in _LINK.findall(body.text) if "…" not in url
        )
        features.links = list(dict.fromkeys([*parsed.post.links, *filter(None, written)]))[:MAX_LINKS]
        features.retweet = bool(_RETWEET.match(body.text))
        return features
    texts = [sentence.text for sentence in parsed.sentences]
    headline = [Sentence("", title.terms(Span(0, len(title.words))))] if title else []
    features.bloom_filter = bloom_filter_of([*headline, *parsed.sentences])
    features.wording = wording(title.text if title else "")
    features.opening = wording(texts[0][-OPENING_LETTERS:] if texts else "")
    features.sentences = [wording(text) for text in texts]
    features.fragments = [i for i, span in enumerate(body.sentences) if not _is_prose(body, span)]
    features.figures = numbers_in(body, _lead_end(body))
    features.title_figures = numbers_in(title, _lead_end(title)) if title else []
    return features


def _vector(parsed: ParsedPost, names: list[str]) -> bytes:
    body, title = parsed.body, parsed.title
    text = [] if body is title else [term for sentence in parsed.sentences for term in sentence.terms]
    if parsed.post.kind == "tweet":
        text = [term.lstrip("#") for term in text if term != "rt" and not term.startswith(("@", "http"))]
    return vector_of(title.terms(Span(0, len(title.words))) if title else [], text, names, body.lang)


def _main_names(body: Parsed) -> list[str]:
    lead_end = _lead_end(body)
    counts: Counter[str] = Counter()
    for span in body.entities:
        if span.label not in _NOT_NAMES:
            name = _NAME_EDGES.sub("", " ".join(body.quote(span).split()))
            if (
                1 < len(name) <= MAX_NAME_CHARACTERS
                and name[0].isalpha()
                and "/" not in name
                and name != "RT"
            ):
                counts[name] += 2 if span.start < lead_end else 1
    return in_full(counts)[:MAIN_NAMES]


def _name_terms(body: Parsed) -> list[str]:
    """The terms of names. With no tagger, those are the capitalised words inside a sentence."""
    if any(body.pos):
        named = [i for i, pos in enumerate(body.pos) if pos == "PROPN"]
    else:
        named = [i for s in body.sentences for i in range(s.start + 1, s.end) if body.words[i][0].isupper()]
    named += [
        i for span in body.entities if span.label not in _NOT_NAMES for i in range(span.start, span.end)
    ]
    return list(dict.fromkeys(body.lemmas[i] for i in named if not body.stop[i]))


def _lead_end(parsed: Parsed) -> int:
    return max((span.end for span in parsed.sentences[:LEAD_SENTENCES]), default=0)


def _is_prose(body: Parsed, span: Span) -> bool:
    """Whether a sentence states or quotes something, and is not a label or an appeal to the reader."""
    tokens = range(span.start, span.end)
    words = body.words[span.start : span.end]
    if not QUOTATION_MARKS.isdisjoint(words):
        return True
    if len(words) < MIN_PROSE_TOKENS:
        return False
    if not body.pos[span.start]:
        return not words[-1][-1].isalnum()
    if "VBD" not in body.tags[span.start : span.end] and any(word.lower() in _ADDRESSING for word in words):
        return False
    return any(body.pos[i] in ("VERB", "AUX") and body.tags[i] not in _NOT_FINITE for i in tokens)
