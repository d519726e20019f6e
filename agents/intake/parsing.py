"""Parses posts in batches."""

from collections.abc import Sequence

from agents.intake.config import IntakeConfig
from agents.intake.linguistics import Text, linguist
from agents.parsed import Parsed, ParsedPost, Span
from agents.records.inputs import Post


def parse_posts(posts: Sequence[Post], config: IntakeConfig) -> list[ParsedPost]:
    """The posts are clean. Raises `Rejection` if any is over a limit on sentences or entities."""
    texts = []
    for post in posts:
        lang = post.lang or "en"
        if post.title:
            texts.append(Text(post.title, lang))
        if post.text:
            # Each given entity is labelled with its index, to find its id and type again.
            given = tuple((e.start, e.end, str(i)) for i, e in enumerate(post.entities or ()))
            texts.append(Text(post.text, lang, None if post.entities is None else given))
    parses = iter(linguist(config).parse(texts))
    results = []
    for post in posts:
        title = next(parses) if post.title else None
        body = next(parses) if post.text or not title else title
        ids = None
        if post.entities is not None and post.text:
            named = [post.entities[int(span.label)] for span in body.entities]
            ids = [entity.id for entity in named]
            body.entities = [Span(s.start, s.end, e.type) for s, e in zip(body.entities, named, strict=True)]
        results.append(ParsedPost(post=post, title=title, body=body, entity_ids=ids))
    return results


def parse_phrase(text: str, config: IntakeConfig) -> Parsed:
    """For a watch's query, whose language is not given."""
    return linguist(config).parse([Text(text, "en")])[0]
