"""Finds a document's entities, and links the mentions of each."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

from msgspec import Struct, field

from agents.core.inputs import ParsedPost
from agents.parsed import Parsed, Span
from agents.text import name_words
from agents.text.name_words import TITLES
from agents.text.names import initials_of, key_of, plural, surname_of, usual

MAX_NAME_WORDS = 8
MAX_NAME_CHARACTERS = 100
TYPES = {
    "PERSON": "person",
    "NORP": "group",
    "ORG": "organization",
    "GPE": "place",
    "LOC": "place",
    "FAC": "place",
    "PRODUCT": "product",
    "EVENT": "event",
    "LAW": "law",
}
_NAME_ENDS = frozenset(("'s", "’s", "'", "’", "(", ")", '"', "“", "”", "—", "–", "--", ":", "|", "/"))
_NAME_POS = ("PROPN", "ADJ", "NOUN")
_RUN_TOGETHER = re.compile("[a-z]{4}[A-Z]")  # a name and what followed it on the page
_SEAT = re.compile(r"[A-Z](-[A-Z].*|\.|[a-z]{1,4}\.)?")  # "D-Calif." and what is left of it


class Named(Struct, omit_defaults=True):
    """An entity, with all its mentions in the document linked."""

    name: str
    type: str
    mentions: int = 0
    id: str | None = None  # an id that the user gave
    acronym: str = ""  # what the document also calls it
    bearers: list[int] = field(default_factory=list)  # for a bare surname: the document's people who have it
    famous: bool = False  # a titled surname that comes before any name in full, as if readers know it
    relative: bool = False  # introduced as someone's kin, after that surname was used


@dataclass(slots=True)
class Mention:
    entity: int
    start: int
    end: int
    head: int
    sentence: int
    pronoun: bool = False


class _Name(NamedTuple):
    text: str
    key: str
    type: str
    start: int
    end: int
    title: str


class DocumentEntities:
    """The entities of one document, and their mentions in order."""

    def __init__(self, parsed: Parsed, given_ids: list[str] | None = None) -> None:
        self._parsed = parsed
        self._firsts = [sentence.start for sentence in parsed.sentences]
        self._places: dict[str, int] = {}
        self.entities: list[Named] = []
        self.mentions: list[Mention] = []
        self.genders: dict[int, str] = {}
        self._surnames = {
            parsed.words[s.end - 1] for s in parsed.entities if s.label == "PERSON" and s.end - s.start > 1
        }
        if given_ids is None:
            spans = sorted((*self._spans(), *self._unrecognised()), key=lambda span: span.start)
            self._link([name for span in spans if (name := self._name(span))])
        else:
            self._take(given_ids)

    def sentence_of(self, token: int) -> int:
        return bisect_right(self._firsts, token) - 1

    def in_title(self, title: Parsed) -> list[Mention]:
        """The mentions of these entities in the headline, whose capitals mislead the recogniser."""
        words = self._parsed.words
        forms = {tuple(words[m.start : m.end]): m.entity for m in reversed(self.mentions) if not m.pronoun}
        for entity, named in enumerate(self.entities):
            if named.type == "person":
                forms.setdefault((named.name.rpartition(" ")[2],), entity)
        found, start = [], 0
        while start < len(title.words):
            ends = range(min(start + MAX_NAME_WORDS, len(title.words)), start, -1)
            if end := next((end for end in ends if tuple(title.words[start:end]) in forms), 0):
                entity = forms[tuple(title.words[start:end])]
                found.append(Mention(entity, start, end, _head(title, start, end), 0))
            start = end or start + 1
        return found

    def _take(self, ids: list[str]) -> None:
        for given, span in zip(ids, self._parsed.entities, strict=True):
            name = self._parsed.quote(span)[:MAX_NAME_CHARACTERS]
            entity = self._entity(given, name, TYPES.get(span.label.upper(), span.label.lower()))
            named = self.entities[entity]
            named.id, named.name = given.replace("\x1f", " "), max(named.name, name, key=len)
            self._mention(entity, span.start, span.end)

    def _spans(self) -> Iterator[Span]:
        """The recognised spans, split where a short clause such as "Ruiz blamed Okafor" passed as a name."""
        words, pos = self._parsed.words, self._parsed.pos
        for span in self._parsed.entities:
            start = span.start
            for i in range(span.start + 1, span.end - 1):
                joins = pos[i] == "VERB" or (words[i] == "and" and span.label == "PERSON")
                if joins and words[i].islower():
                    yield Span(start, i, span.label)
                    start = i + 1
            yield span if start == span.start else Span(start, span.end, span.label)

    def _unrecognised(self) -> Iterator[Span]:
        """Runs of proper nouns that act in a sentence, but that the recogniser passed over."""
        words, pos = self._parsed.words, self._parsed.pos
        taken = {i for span in self._parsed.entities for i in range(span.start, span.end)}
        for subject in [i for i, dep in enumerate(self._parsed.deps) if dep in ("nsubj", "nsubjpass")]:
            start = end = subject + (pos[subject] == "PROPN")
            while start > max(0, end - 4) and words[start - 1].istitle() and pos[start - 1] in _NAME_POS:
                start -= 1
            if end - start > 1 and pos[end - 1] == "PROPN":
                is_plain = all(i not in taken and _bare(words[i]) not in TITLES for i in range(start, end))
                if is_plain and self.sentence_of(start) == self.sentence_of(subject):
                    yield Span(start, end, "ORG")

    def _name(self, span: Span) -> _Name | None:
        """The name in a recognised span, without titles or stray words."""
        words, start, end = self._parsed.words, span.start, span.end
        if not (kind := TYPES.get(span.label)):
            return None
        while start < end and not (words[start][0].isalnum() and words[start] not in ("the", "The")):
            start += 1
        stops = (i for i in range(start, end) if words[i] in _NAME_ENDS)
        end = next((i for i in stops if kind == "person" or i == end - 1), end)
        if kind == "person":
            titles = [i for i in range(start, end - 1) if _bare(words[i]) in TITLES]
            start = titles[-1] + 1 if titles else start
            # A span may repeat the name, as under a photograph.
            end = next((i for i in range(start + 2, end) if words[i] == words[start]), end)
        while end > start and not words[end - 1][0].isupper() and not words[end - 1].isdigit():
            end -= 1
        if not 0 < end - start <= MAX_NAME_WORDS:
            return None
        if kind == "person" and end < len(words) and _bare(words[end]) in name_words.SUFFIXES:
            end += 1
        text = " ".join(self._parsed.quote(Span(start, end)).split())
        if _SEAT.fullmatch(text) or len(text) > MAX_NAME_CHARACTERS or _bare(text) in TITLES:
            return None
        if kind == "person" and _RUN_TOGETHER.search(text):
            return None
        title = _bare(words[start - 1]) if start else ""
        if title not in TITLES:
            title = ""
        elif kind == "organization" and end - start <= 2 and words[start - 1][0].isupper():
            kind = "person"
        if kind == "group" and text in self._surnames:
            kind = "person"
        text, kind = _group(text) if kind == "group" else (usual(text), kind)
        return _Name(text, key_of(text), kind, start, end, title)

    def _link(self, names: list[_Name]) -> None:
        alone = {name.text for name in names if name.type == "person"}
        full = [name for name in names if " " in name.text]
        # An "organization" whose last words are a person's name elsewhere is that person.
        persons = {n.key for n in full if n.type == "organization" and n.text.partition(" ")[2] in alone}
        persons |= {name.key for name in full if name.type == "person"}
        bearers: dict[str, list[int]] = {}
        introduced: dict[int, int] = {}
        spelled_out: dict[str, int] = {}
        for name in full:
            entity = self._full(name, "person" if name.key in persons else name.type)
            if name.key not in persons:
                spelled_out.setdefault(_acronym(name.text), entity)
            elif entity not in introduced:
                introduced[entity] = name.start
                bearers.setdefault(surname := surname_of(name.key), []).append(entity)
                before = self._parsed.lemmas[max(0, name.start - 3) : name.start]
                self.entities[entity].relative = not name_words.KIN.isdisjoint(before) and any(
                    other.key == surname and other.start < name.start for other in names
                )
        first_names = {self.entities[entity].name.split()[0]: entity for entity in introduced}
        known_before: set[str] = set()
        for name in names:
            surname, letters = name.key.rpartition("-")[2], name.text.replace(".", "")
            if " " in name.text:
                entity = self._full(name, name.type)
            elif (family := bearers.get(surname)) and (
                name.type != "place" or introduced[family[0]] < name.start
            ):
                # "President Ruiz" before any "Ana Ruiz" is someone whom readers are expected to know.
                if name.title and name.start < introduced[family[0]]:
                    known_before.add(surname)
                entity = self._by_surname(name, family, surname in known_before)
            elif name.type == "person" and name.text in first_names:
                entity = first_names[name.text]
            elif len(letters) > 2 and letters in spelled_out:
                entity = spelled_out[letters]
                self.entities[entity].acronym = letters
            else:
                entity = self._entity(name.key, name.text, name.type)
                if name.title:
                    self.entities[entity].type = name.type
            if gender := _gender(name.title):
                self.genders.setdefault(entity, gender)
            self._mention(entity, name.start, name.end)
        self._add_missed_surnames()

    def _full(self, name: _Name, kind: str) -> int:
        entity = self._entity(name.key, name.text, kind)
        mine, theirs = initials_of(name.text), initials_of(self.entities[entity].name)
        is_namesake = mine and theirs not in ("", mine)
        return self._entity(f"{name.key} {mine}", name.text, kind) if is_namesake else entity

    def _by_surname(self, name: _Name, family: list[int], known_before: bool) -> int:
        if gender := _gender(name.title):
            fitting = [entity for entity in family if self.genders.get(entity, gender) == gender]
            if len(fitting) == 1 and not known_before:
                return fitting[0]
            if not fitting:
                return self._entity(f"{name.key} {gender}", f"{name.title.title()} {name.text}", "person")
        if len(family) == 1 and not known_before and not self.entities[family[0]].relative:
            return family[0]
        entity = self._entity(name.key, name.text, "person")
        self.entities[entity].bearers = [bearer for bearer in family if not self.entities[bearer].relative]
        self.entities[entity].famous = known_before
        return entity

    def _add_missed_surnames(self) -> None:
        """Add the surnames that the recogniser missed, of people whom the document has introduced."""
        words = self._parsed.words
        uses = Counter(
            (words[m.end - 1], m.entity) for m in self.mentions if self.entities[m.entity].type == "person"
        )
        surnames = {word: entity for (word, entity), _ in reversed(uses.most_common())}
        named = (span for span in self._parsed.entities if span.label in TYPES)
        taken = {i for span in named for i in range(span.start, span.end)}
        taken.update(i for mention in self.mentions for i in range(mention.start, mention.end))
        for i in [i for i, word in enumerate(words) if word in surnames and i not in taken]:
            if self._parsed.pos[i] == "PROPN" and _bare(words[i]) not in name_words.SUFFIXES:
                self._mention(surnames[words[i]], i, i + 1)
        self.mentions.sort(key=lambda mention: mention.start)

    def _entity(self, key: str, name: str, kind: str) -> int:
        if key not in self._places:
            self._places[key] = len(self.entities)
            self.entities.append(Named(name, kind))
        return self._places[key]

    def _mention(self, entity: int, start: int, end: int) -> None:
        self.entities[entity].mentions += 1
        head = _head(self._parsed, start, end)
        self.mentions.append(Mention(entity, start, end, head, self.sentence_of(start)))


def entities_of(parsed: ParsedPost) -> DocumentEntities:
    """The entities of an English post, found once. The caller may add to `mentions` and `genders`."""
    kept = vars(parsed)
    if "entities" not in kept:
        kept["entities"] = DocumentEntities(parsed.body, parsed.entity_ids)
    own: DocumentEntities = copy(kept["entities"])
    own.mentions, own.genders = [*own.mentions], {**own.genders}
    return own


def _head(parsed: Parsed, start: int, end: int) -> int:
    return next((i for i in range(end - 1, start - 1, -1) if not start <= parsed.heads[i] < end), end - 1)


def _bare(word: str) -> str:
    return word.lower().rstrip(".")


def _gender(title: str) -> str:
    return (
        "male" if title in name_words.MALE_TITLES else "female" if title in name_words.FEMALE_TITLES else ""
    )


def _acronym(name: str) -> str:
    return "".join(word[0] for word in name.split() if word.lower() not in name_words.MINOR_WORDS)


def _group(name: str) -> tuple[str, str]:
    """ "Greek" stands for Greece, and "Greeks" for its people."""
    if name in name_words.COUNTRIES:
        return name_words.COUNTRIES[name], "place"
    members = plural(name) if " " not in name and "-" not in name else name
    if members.removesuffix("s") in name_words.COUNTRIES:
        return members, "nationality"
    return members, "religion" if members.lower() in name_words.RELIGIONS else "group"
