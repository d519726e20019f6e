"""Reads a user's labelled sentences for `evaluate novelty`."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

import msgspec

from agents.core.documents import Document
from agents.core.identity import DocRef
from agents.core.inputs import Post
from agents.core.watches import Node, StandingQuery
from agents.intake.documents import document_of
from agents.intake.fields import TRUTHS
from agents.intake.parsing import parse_each, parse_phrase
from agents.novelty.labelled import Label, Topic
from agents.parsed import Span
from agents.registry import EXTRACTORS, Config
from newsloom.readers.rows import read_rows
from stream.errors import Rejection, UserError

COLUMNS = ("topic", "document", "text", "novel")
_BATCH = 64


def read_labels(path: Path) -> Iterator[Label]:
    for place, row in read_rows(path, COLUMNS):
        cells = {name: " ".join(str(value).split()) for name, value in row.items() if value is not None}
        given: dict[str, str | bool] = {name: cell for name, cell in cells.items() if cell}
        for name in ("relevant", "novel"):
            if name in given:
                if (truth := TRUTHS.get(cells[name].lower())) is None:
                    raise UserError(f"{place}: {name} is {cells[name]!r}; write true or false.")
                given[name] = truth
        if given.get("relevant") is False:
            given.setdefault("novel", False)
        if missing := [name for name in COLUMNS if name not in given]:
            raise UserError(f"{place}: the row has no {missing[0]}. Each needs {', '.join(COLUMNS)}.")
        yield msgspec.convert(given, Label)


def topics_of(labels: Iterable[Label], config: Config, warn: Callable[[str], None]) -> list[Topic]:
    """A document that the service would reject is left out, with a warning."""
    grouped: dict[str, dict[str, list[Label]]] = {}
    for label in labels:
        grouped.setdefault(label.topic, {}).setdefault(label.document, []).append(label)
    return [
        Topic(name, _query(name, documents.values(), config), read)
        for name, documents in grouped.items()
        if (read := list(_documents(documents.values(), config, warn)))
    ]


def _query(name: str, documents: Iterable[list[Label]], config: Config) -> StandingQuery | None:
    """A topic's description is prose, not the query language, and it filters nothing."""
    text = next((label.query for labels in documents for label in labels if label.query), None)
    if text is None:
        return None
    parsed = parse_phrase(text, config)
    terms = list(dict.fromkeys(parsed.terms(Span(0, len(parsed.words)))))
    return StandingQuery(id=name, query=text, terms=terms, needed=len(terms), tree=Node("word", terms))


def _documents(
    documents: Iterable[list[Label]], config: Config, warn: Callable[[str], None]
) -> Iterator[tuple[Document, list[Label]]]:
    remaining = iter(documents)
    while batch := list(islice(remaining, _BATCH)):
        posts = [
            Post(
                kind="article",
                ref=DocRef(labels[0].topic, labels[0].document),
                time=0,
                text="\n\n".join(label.text for label in labels),
                lang=labels[0].lang,
            )
            for labels in batch
        ]
        for parsed, labels in zip(parse_each(posts, config), batch, strict=True):
            if isinstance(parsed, Rejection):
                warn(f"Document {labels[0].document} is left out: {parsed}.")
            else:
                yield document_of(parsed, 0, config, EXTRACTORS), labels
