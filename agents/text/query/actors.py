"""Whom a document mentions, and where. `entity:` matches these."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain, groupby, pairwise

from msgspec import Struct, field
from msgspec.structs import replace

from agents.core.documents import Document, FeatureKey, Sentence
from agents.core.inputs import ParsedPost
from agents.core.watches import TITLE, Mention, Node
from agents.parsed import Parsed
from agents.text.gazetteer import gazetteer
from agents.text.hashes import fingerprint
from agents.text.mentions import Named, entities_of
from agents.text.names import key_of, surname_of, untitled
from agents.text.sounds import in_latin, uninflected
from agents.text.variants import context_of, signature

_WORD = re.compile(r"[ァ-ヺー]+|[^\W\d_ぁ-ヿ一-鿿]+|[^\s・]")
_TURKISH_ENDING = re.compile(r"(?<=\w\w)['’][a-zçğıöşü]+$")


class Spelling(Struct, array_like=True, frozen=True, gc=False):
    """A document's name for an actor, with what is needed to tell whether another is a variant of it."""

    name: str
    id: int  # its `name_id`
    signature: int
    is_person: bool
    context: str  # the words of `context_of`


class Actor(Struct, array_like=True):
    """Names are kept as `name_id`s, since the stories agent adds some that other documents gave."""

    ids: list[int]  # of its name, and then of the others that it goes by
    mentions: list[Mention]
    short: int = 0  # the id of its surname or acronym; or of its whole name, if that is one word
    type: str = ""  # as in `Named`, or "acronym"
    bearers: list[int] = field(default_factory=list)  # for a bare surname: the document's people who have it
    spelling: Spelling | None = None  # only on its way to the stories agent


ACTORS = FeatureKey("actors", list[Actor])


@lru_cache(maxsize=50_000)
def name_id(name: str) -> int:
    return fingerprint(_in_latin(key_of(name)))


def short_id(id: int) -> int:
    """Marks the usual bearer of a short name. It is not that name's id, which a user may give to another."""
    return fingerprint(f"short for {id}")


def _in_latin(key: str) -> str:
    return key if key.isascii() else "-".join(in_latin(word) or word for word in key.split("-"))


def extract(parsed: ParsedPost, config: object) -> list[Actor] | None:
    body, title = parsed.body, parsed.title
    if body.lang != "en":
        return None
    linked, actors = entities_of(parsed), []
    for named, context in zip(linked.entities, context_of(linked.entities), strict=True):
        surname = surname_of(key_of(named.name)) if named.type == "person" and not named.relative else ""
        short = named.acronym or surname or (named.name if " " not in named.name else "")
        ids = [name_id(name) for name in (named.name, named.id, named.acronym) if name]
        bearers = [] if named.famous else [name_id(linked.entities[i].name) for i in named.bearers]
        kind = "acronym" if named.name.isupper() else named.type
        actors.append(
            Actor(ids, [], name_id(short) if short else 0, kind, bearers, _spelling(named, ids[0], context))
        )
    if title and title.words:
        in_title = linked.in_title(title)
        for found in in_title:
            actors[found.entity].mentions.append(_mention(title, TITLE, 0, found.start, found.end))
        for span in title.entities:
            if all(span.end <= found.start or found.end <= span.start for found in in_title):
                place = _mention(title, TITLE, 0, span.start, span.end)
                actors.append(Actor([name_id(title.quote(span))], [place]))
    for found in linked.mentions:
        first = body.sentences[found.sentence].start
        actors[found.entity].mentions.append(_mention(body, found.sentence, first, found.start, found.end))
    return actors


def _spelling(named: Named, id: int, context: list[str]) -> Spelling | None:
    like, is_person = signature(key_of(named.name), named.type), named.type == "person"
    if not like or named.id is not None or named.name in gazetteer().countries:
        return None
    return Spelling(named.name, id, fingerprint(like), is_person, " ".join(context) * is_person)


def _mention(parsed: Parsed, sentence: int, first: int, start: int, end: int) -> Mention:
    starts, last = parsed.starts, end - 1
    return Mention(
        sentence, starts[start] - starts[first], starts[last] + len(parsed.words[last]) - starts[first]
    )


def actors_of(document: Document) -> list[Actor]:
    """Where mentions were not resolved, as in other languages, each name stands for itself and its end."""
    if (actors := ACTORS.of(document)) is not None:
        return actors
    numbered = enumerate(document.with_title, TITLE if document.title else 0)
    if document.lang == "en":
        return [
            actor for index, sentence in numbered for actor in _as_written(index, sentence, sentence.entities)
        ]
    recognized = any(sentence.entities for sentence in document.sentences)
    return [
        actor
        for index, sentence in numbered
        for actor in _as_written(
            index, sentence, sentence.entities if recognized else _capitalized(sentence), True
        )
    ]


def _capitalized(sentence: Sentence) -> list[str]:
    """What may be names, in a language with no model to find them: single words, and runs of them."""
    runs = [list(words) for is_name, words in groupby(_WORD.findall(sentence.text), _may_be_name) if is_name]
    pairs = (joint.join(pair) for run in runs for pair in pairwise(run) for joint in " ・")
    return list(dict.fromkeys((*pairs, *(" ".join(run) for run in runs), *chain(*runs))))


def _may_be_name(word: str) -> bool:
    return len(word) > 1 and (word[0].isupper() or "ァ" <= word[0] <= "ヺ")


def _as_written(index: int, sentence: Sentence, names: list[str], inflected: bool = False) -> Iterator[Actor]:
    for name in names:
        if (start := sentence.text.find(name)) >= 0:
            bare = _TURKISH_ENDING.sub("", name).replace("・", " ") if inflected else name
            keys = [_in_latin(key_of(each)) for each in (untitled(bare), bare.rpartition(" ")[2])]
            keys += [stem for key in keys if inflected for stem in uninflected(key)]
            ids = list(dict.fromkeys(map(fingerprint, keys)))
            yield Actor(ids, [Mention(index, start, start + len(name))])


def entity_ids(leaf: Node) -> list[int]:
    bare = name_id(name := untitled(leaf.words[0]))
    return list(
        dict.fromkeys((name_id(leaf.words[0]), bare, *[short_id(bare)] * (" " not in name), *leaf.aliases))
    )


def with_aliases(node: Node, aliases: Callable[[str], list[int] | None]) -> Node:
    """Give each `entity:` the other names of its actor. `aliases` has them under each id."""
    if node.kind == "entity":
        return replace(node, aliases=[same for id in entity_ids(node) for same in aliases(str(id)) or ()])
    return replace(node, parts=[with_aliases(part, aliases) for part in node.parts]) if node.parts else node
