"""Parses posts in batches, each in its language, within the limits on sentences and entities."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence

from agents.intake.config import IntakeConfig
from agents.intake.languages import language_code
from agents.intake.languages.detection import detect
from agents.intake.linguistics import Text, linguist
from agents.parsed import Parsed, ParsedPost, Span
from agents.records.inputs import Post
from stream.errors import Rejection, Unavailable

MAX_SENTENCES = 10_000
MAX_ENTITIES_IN_A_SENTENCE = 300
# Each of these ends a sentence, so counting them refuses most texts over the limit before any parsing.
_SURE_END = re.compile(r"\w[^\w\n]{0,9}\n[ \r]*\n|[a-z]{4}\. [A-Z]|\w。\w")


def parse_each(posts: Sequence[Post], config: IntakeConfig) -> list[ParsedPost | Rejection]:
    """The posts are clean. One that is over a limit gets a `Rejection`, and does not affect the others."""
    refusals = [_too_many_sentences(len(_SURE_END.findall(post.text))) for post in posts]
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
    """For a watch's query, whose language is not given."""
    return linguist(config).parse([Text(text, language_of(text, None, config))])[0]


def language_of(text: str, given: str | None, config: IntakeConfig) -> str:
    if not (default := language_code(config.default_language)):
        raise Unavailable(f"NEWSLOOM_DEFAULT_LANGUAGE is {config.default_language!r}, not a code such as en.")
    return language_code(given) or detect(text, default)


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
    if refusal := _too_many_sentences(len(body.sentences)) or _too_many_entities(body):
        return refusal
    ids = None
    if post.entities is not None and post.text:
        named = [post.entities[int(span.label)] for span in body.entities]
        ids = [entity.id for entity in named]
        body.entities = [Span(s.start, s.end, e.type) for s, e in zip(body.entities, named, strict=True)]
    return ParsedPost(post=post, title=title, body=body, entity_ids=ids)


def _too_many_sentences(count: int) -> Rejection | None:
    if count <= MAX_SENTENCES:
        return None
    return Rejection(f"its text has more than {MAX_SENTENCES:,} sentences; send it as several documents")


def _too_many_entities(body: Parsed) -> Rejection | None:
    if len(body.entities) <= MAX_ENTITIES_IN_A_SENTENCE:
        return None
    firsts = [sentence.start for sentence in body.sentences]
    [(number, count)] = Counter(bisect_right(firsts, e.start) for e in body.entities).most_common(1)
    if count <= MAX_ENTITIES_IN_A_SENTENCE:
        return None
    return Rejection(
        f"its sentence {number} has {count:,} entities, and the limit is {MAX_ENTITIES_IN_A_SENTENCE}; "
        "put a long list of names on separate lines"
    )
