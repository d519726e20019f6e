"""Parses posts in batches, each in its language, within the limits on tokens, sentences and entities."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import structs

from agents.core.inputs import ParsedPost, Post
from agents.intake.config import IntakeConfig
from agents.intake.languages import language_code
from agents.intake.languages.detection import corrected, detect
from agents.intake.linguistics import Text, linguist
from agents.intake.size import check_sentences, check_size
from agents.intake.truncation import without_last_sentence
from agents.parsed import Parsed, Span
from stream.errors import Rejection, Unavailable

MAX_ENTITIES_IN_A_SENTENCE = 300


def parse_each(posts: Sequence[Post], config: IntakeConfig) -> list[ParsedPost | Rejection]:
    """Parse cleaned posts. One that is over a limit gets a `Rejection`, and does not affect the others."""
    refusals = [_too_large(post) for post in posts]
    wanted = [post for post, refusal in zip(posts, refusals, strict=True) if not refusal]
    parses = iter(linguist(config).parse([text for post in wanted for text in _texts(post, config)]))
    return [refusal or _assembled(post, parses) for post, refusal in zip(posts, refusals, strict=True)]


def parse_posts(posts: Sequence[Post], config: IntakeConfig) -> list[ParsedPost]:
    """As `parse_each`, but raises the first `Rejection`."""
    results = []
    for result in parse_each(posts, config):
        if isinstance(result, Rejection):
            raise result
        results.append(result)
    return results


def parse_phrase(text: str, config: IntakeConfig) -> Parsed:
    """Parse a phrase of a watch's query, whose language is not given."""
    check_size(text)
    return linguist(config).parse([Text(text, language_of(text, None, config))])[0]


def language_of(text: str, given: str | None, config: IntakeConfig) -> str:
    if not (default := language_code(config.default_language)):
        raise Unavailable(f"NEWSLOOM_DEFAULT_LANGUAGE is {config.default_language!r}, not a code such as en.")
    declared = language_code(given)
    return corrected(text, declared) if declared else detect(text, default)


def _texts(post: Post, config: IntakeConfig) -> Iterator[Text]:
    lang = language_of(f"{post.title}\n{post.text}", post.lang, config)
    if post.title:
        yield Text(post.title, lang)
    if post.text or not post.title:
        # Each given entity is labelled with its index, to find its id and type again.
        given = tuple((e.start, e.end, str(i)) for i, e in enumerate(post.entities or ()))
        yield Text(post.text, lang, None if post.entities is None else given)


def _assembled(post: Post, parses: Iterator[Parsed]) -> ParsedPost | Rejection:
    title = next(parses) if post.title else None
    body = next(parses) if post.text or not title else title
    try:
        check_sentences(len(body.sentences))
        _check_entities(body)
    except Rejection as rejection:
        return rejection
    if post.cut_off:
        body = without_last_sentence(body) if len(body.sentences) > 1 else title or body
        post = structs.replace(post, text="" if body is title else body.text)
    ids = None
    if post.entities is not None and post.text:
        named = [post.entities[int(span.label)] for span in body.entities]
        ids = [entity.id for entity in named]
        body.entities = [Span(s.start, s.end, e.type) for s, e in zip(body.entities, named, strict=True)]
    return ParsedPost(post=post, title=title, body=body, entity_ids=ids)


def _too_large(post: Post) -> Rejection | None:
    try:
        check_size(post.title, post.text)
    except Rejection as rejection:
        return rejection
    return None


def _check_entities(body: Parsed) -> None:
    if len(body.entities) <= MAX_ENTITIES_IN_A_SENTENCE:
        return
    firsts = [sentence.start for sentence in body.sentences]
    [(number, count)] = Counter(bisect_right(firsts, e.start) for e in body.entities).most_common(1)
    if count > MAX_ENTITIES_IN_A_SENTENCE:
        raise Rejection(
            f"its sentence {number} has {count:,} entities, and the limit is {MAX_ENTITIES_IN_A_SENTENCE}; "
            "put a long list of names on separate lines"
        )
