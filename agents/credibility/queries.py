"""The writing style of documents, stories and chains. All of it describes style, not truth."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict

from agents.core.documents import OPINION_FROM
from agents.core.identity import UNKNOWN_SOURCE, DocRef, iso_time
from agents.core.query import build
from agents.core.state import DocumentRow, State
from agents.credibility.balance import Balance, balance_of, jumps, total
from agents.credibility.factors import CAVEAT, class_counts, factors_of, scored_sentences, tag
from agents.credibility.inference import Anova, anova, moments_of
from agents.credibility.records import CLASS_BITS, FEATURES, Style
from agents.credibility.tables import ARTICLES, SOURCES, ArticleScores

STORY_DOCUMENTS = 2_000  # a story's figures cover its latest this many
_CLASS_NAMES = [
    [name for name, bit in CLASS_BITS.items() if bits & bit] for bits in range(2 ** len(CLASS_BITS))
]


class BiasMark(Struct):
    start: int
    end: int
    classes: list[str]


class BiasCount(Struct):
    count: int
    share: float  # of all words


class SentenceStyle(Struct):
    kind: Literal["fact", "opinion"]
    positivity: float | None
    negativity: float | None
    objectivity: float | None
    tag: Literal["positive", "negative"] | None
    so_pmi: float | None
    bias_words: int
    bias_share: float
    marks: list[BiasMark]


class SentenceCounts(Struct):
    facts: int
    opinions: int
    ratio: float | None  # facts to an opinion; None if there is no opinion
    opinion_share: float


class DocumentStyle(SentenceCounts):
    separation: float | None
    positivity: float | None
    negativity: float | None
    objectivity: float | None
    tagged: float | None
    bias_share: float | None
    bias_words: float | None
    so_pmi: float | None
    bias_classes: dict[str, BiasCount]
    agency: str | None


class StyleScores(Struct):
    """All that is measured of one document."""

    sentences: list[SentenceStyle | None]
    opinion: float | None = None
    bias: float | None = None
    style: DocumentStyle | None = None


class ArticleBalance(SentenceCounts):
    source: str
    id: str
    published_at: str
    jump_from: float | None  # where the share of opinion jumps, the share before


class ChainStyle(SentenceCounts):
    steady: bool | None  # None for one article
    articles: list[ArticleBalance]
    note: str


class SourceInStory(SentenceCounts):
    source: str
    articles: int
    opinion: float
    bias: float
    usual_opinion: float | UnsetType | None = UNSET  # over all the source's articles


class StoryStyle(ChainStyle):
    sources: list[SourceInStory]  # the most opinionated first
    anova: Anova | UnsetType | None = UNSET  # of opinion, by source


def document_styles(state: State, documents: Mapping[str, DocumentRow]) -> dict[str, StyleScores]:
    articles = [key for key, row in documents.items() if row.document.kind == "article"]
    stored = state.view.many(ARTICLES, articles)
    return {key: _document(row, stored.get(key)) for key, row in documents.items()}


def story_style(state: State, story: str, *, detailed: bool) -> StoryStyle | None:
    """The style of a story's articles in event time, without duplicates. `detailed` adds an ANOVA."""
    found = state.view.many(ARTICLES, state.document_keys(story, STORY_DOCUMENTS))
    ordered = sorted(found.items(), key=lambda item: item[1].time)
    articles = [(DocRef.from_key(key), scored) for key, scored in ordered if not scored.duplicate]
    if not (balance := _chain_style([(ref, scored.time, scored.balance) for ref, scored in articles])):
        return None
    grouped: dict[str, list[ArticleScores]] = defaultdict(list)
    for ref, scored in articles:
        if not scored.wire_copy and ref.source != UNKNOWN_SOURCE:
            grouped[ref.source].append(scored)
    rows = [_source(name, its) for name, its in grouped.items()]
    style = build(StoryStyle, balance, sources=sorted(rows, key=lambda row: (-row.opinion, row.source)))
    if detailed:
        known = state.view.many(SOURCES, list(grouped))
        usual = {
            name: s.running["opinion"].moments for name, s in known.items() if s.measured >= s.min_articles
        }
        for row in rows:
            row.usual_opinion = round(usual[row.source].mean, 4) if row.source in usual else None
        opinions = {name: [s.factors["opinion"] or 0 for s in its] for name, its in grouped.items()}
        style.anova = anova({name: moments_of(values) for name, values in opinions.items()})
    return style


def chain_style(state: State, chain: Sequence[DocRef]) -> ChainStyle | None:
    """The balance of fact and opinion along these articles, in this order. None if none is measured."""
    found, articles = state.documents(ref.key for ref in chain), []
    for row in (found[ref.key] for ref in chain if ref.key in found):
        features = FEATURES.of(row.document)
        if features and (counted := scored_sentences(features, row.boilerplate)):
            articles.append((row.document.ref, row.document.time, balance_of([s.opinion for s in counted])))
    return _chain_style(articles)


def _document(row: DocumentRow, scored: ArticleScores | None) -> StyleScores:
    result = StyleScores([None] * len(row.document.sentences))
    if not (features := FEATURES.of(row.document)):
        return result
    # The agent may not have scored the latest edit yet.
    current = scored and len(scored.orientations) == len(features.styles)
    for i, (sentence, style) in enumerate(zip(row.document.sentences, features.styles, strict=True)):
        so_pmi = scored.orientations[i] if scored and current else None
        if sentence.opinion is not None:
            result.sentences[i] = _sentence(style, sentence.opinion, so_pmi)
    if sentences := scored_sentences(features, row.boilerplate):
        factors = factors_of(sentences, scored.factors["so_pmi"] if scored else None)
        words, counts = sum(s.style.words for s in sentences), class_counts(s.style for s in sentences)
        result.opinion, result.bias = factors.pop("opinion"), factors.pop("bias")
        classes = {name: BiasCount(count, round(count / words, 4)) for name, count in counts.items()}
        balance = _counts(balance_of([sentence.opinion for sentence in sentences]))
        result.style = build(DocumentStyle, balance, bias_classes=classes, agency=features.agency, **factors)
    return result


def _sentence(style: Style, opinion: float, so_pmi: float | None) -> SentenceStyle:
    listed = sum(span.listed for span in style.bias_spans)
    return build(
        SentenceStyle,
        style,
        kind="opinion" if opinion >= OPINION_FROM else "fact",
        tag=tag(style),
        so_pmi=so_pmi,
        bias_words=listed,
        bias_share=round(min(listed / style.words, 1.0), 4),
        marks=[BiasMark(span.start, span.end, _CLASS_NAMES[span.classes]) for span in style.bias_spans],
    )


def _chain_style(articles: list[tuple[DocRef, int, Balance]]) -> ChainStyle | None:
    if not articles:
        return None
    balances = [balance for _, _, balance in articles]
    left = {at: round(share, 4) for at, share in jumps(balances)}
    rows = [
        build(ArticleBalance, _counts(b), **asdict(ref), published_at=iso_time(time), jump_from=left.get(at))
        for at, (ref, time, b) in enumerate(articles)
    ]
    steady = not left if rows[1:] else None
    return build(ChainStyle, _counts(total(balances)), steady=steady, articles=rows, note=CAVEAT)


def _source(name: str, articles: list[ArticleScores]) -> SourceInStory:
    opinion = round(sum(scored.factors["opinion"] or 0 for scored in articles) / len(articles), 4)
    bias = round(sum(scored.factors["bias"] or 0 for scored in articles) / len(articles), 4)
    counts = _counts(total(scored.balance for scored in articles))
    return build(SourceInStory, counts, source=name, articles=len(articles), opinion=opinion, bias=bias)


def _counts(balance: Balance) -> SentenceCounts:
    facts, opinions = balance
    ratio = round(facts / opinions, 2) if opinions else None
    return SentenceCounts(facts, opinions, ratio, round(balance.share, 4))
