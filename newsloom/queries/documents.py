"""Documents with every analysis's fields."""

from collections.abc import Iterator, Mapping

from msgspec import UNSET, Struct, UnsetType

from agents.core.identity import DocRef, iso_time
from agents.core.query import Offset, OptionalLimit, Results, build
from agents.core.state import DOCUMENTS, DocumentRow, Matching, State
from agents.core.stories import Kind
from agents.credibility import queries as credibility
from agents.credibility.source_queries import resolve_names
from agents.depth import queries as depth
from agents.depth.records import FEATURES
from agents.developments.queries import placements
from agents.developments.tables import Role
from agents.novelty import queries as novelty
from agents.novelty.tables import EarlierSentence
from agents.opinion import queries as opinion
from agents.polarization import queries as polarization
from agents.polarization.results import Attitude
from agents.stories.queries import newest_keys
from stream.tables import READ_CHUNK


class Sentence(Struct):
    text: str
    paragraph: int
    opinion: float | None
    bias: float | None
    style: credibility.SentenceStyle | None
    relevance: float | None = None
    relevant: bool | None = None
    novelty: float | None = None
    novel: bool | None = None
    contradiction: float | None = None
    contradicts: EarlierSentence | None = None
    index: int | UnsetType = UNSET  # only with a watch's scores


class Document(Struct):
    """An article or a tweet. Only a tweet has the fields from `sentiment` to `depth`."""

    kind: Kind
    id: str
    source: str
    published_at: str
    lang: str
    title: str | None
    url: str | None
    story: str
    development: str | None  # the one that an article reports or comments on
    role: Role | None
    duplicate_of: DocRef | None
    translation: bool  # its story already had the same text in another language
    subject: str | None
    opinion: float | None
    bias: float | None
    attitudes: list[Attitude] | None
    sentences: list[Sentence]
    style: credibility.DocumentStyle | None
    sentiment: str | UnsetType | None = UNSET
    sentiment_score: float | UnsetType | None = UNSET
    explanatory: float | UnsetType | None = UNSET
    broken_rules: list[int] | UnsetType | None = UNSET
    depth: float | UnsetType | None = UNSET
    names: dict[str, str] | UnsetType = UNSET  # of the entities in `attitudes`; only `document` gives them


def documents(
    state: State,
    *,
    story: str | None = None,
    kind: Kind | None = None,
    matching: Matching = None,
    limit: OptionalLimit = None,
    offset: Offset = 0,
) -> list[Document]:
    """List a story's documents, the latest published first, or all, the last written first."""
    keys = newest_keys(state, story and state.story(story).id, kind)
    if matching:
        keys = state.matching(matching, keys)
    return Results(joined(state, keys[offset:][:limit]), total=len(keys))


def document(state: State, source: str, id: str, *, watch: str | None = None) -> Document:
    """Show one article or tweet. With `watch`, its sentences have that watch's scores, not the story's."""
    found = _one(state, DocRef(source, id))
    scores = novelty.sentences(state, source, id, watch=watch) if watch else []
    for sentence, score in zip(found.sentences, scores, strict=False):
        _set_scores(sentence, score)
        sentence.index = score.index
    named = [entity for attitude in found.attitudes or () for entity in (attitude.holder, attitude.target)]
    found.names = polarization.entity_names(state, named)
    return found


def source_article(state: State, source: str, id: str) -> Document:
    """Show one article sentence by sentence, with its bias words marked."""
    return _one(state, DocRef(resolve_names(state, [source])[0], id))


def joined(state: State, keys: list[str] | None = None) -> Iterator[Document]:
    """These documents, or all in the order written. It reads a few at a time."""
    keys = state.view.keys(DOCUMENTS) if keys is None else keys
    for at in range(0, len(keys), READ_CHUNK):
        yield from _join(state, state.documents(keys[at : at + READ_CHUNK]))


def _one(state: State, ref: DocRef) -> Document:
    return next(_join(state, {ref.key: state.document(ref)}))


def _join(state: State, rows: Mapping[str, DocumentRow]) -> Iterator[Document]:
    tweets = {key: row for key, row in rows.items() if row.document.kind == "tweet"}
    scores, styles = novelty.sentence_scores(state, rows), credibility.document_styles(state, rows)
    attitudes = polarization.attitudes(state, rows)
    sentiments, depths = opinion.sentiments(state, tweets), depth.depths(state, tweets)
    placed = placements(state, rows)
    for key, row in rows.items():
        development, role = placed.get(key, (None, None))
        stored, styled = row.document, zip(row.document.sentences, styles[key].sentences, strict=True)
        found = build(
            Document,
            styles[key],
            kind=stored.kind,
            id=stored.ref.id,
            source=stored.ref.source,
            published_at=iso_time(stored.time),
            lang=stored.lang,
            title=stored.title and stored.title.text,
            url=stored.url,
            story=row.story,
            development=development,
            role=role,
            translation=row.translation,
            duplicate_of=row.duplicate_of,
            subject=row.subject,
            attitudes=attitudes.get(key),
            sentences=[Sentence(s.text, s.paragraph, s.opinion, s.bias, style) for s, style in styled],
        )
        for sentence, score in zip(found.sentences, scores.get(key, ()), strict=False):
            _set_scores(sentence, score)
        if key in tweets:
            found.explanatory = rules.explanatory if (rules := FEATURES.of(stored)) else None
            found.broken_rules, found.depth = rules.broken_rules if rules else None, depths.get(key)
            found.sentiment, found.sentiment_score = sentiments.get(key, (None, None))
        yield found


def _set_scores(sentence: Sentence, score: novelty.SentenceScore) -> None:
    sentence.relevance, sentence.relevant = score.relevance, score.relevant
    sentence.novelty, sentence.novel = score.novelty, score.novel
    sentence.contradiction, sentence.contradicts = score.contradiction, score.contradicts
