"""Finds a document's entities, and links the mentions of each."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from copy import copy
from itertools import pairwise, permutations

from msgspec import Struct, field

from agents.core.inputs import ParsedPost
from agents.parsed import Parsed
from agents.text import name_words
from agents.text.gazetteer import gazetteer
from agents.text.name_spans import (
    MAX_NAME_CHARACTERS,
    MAX_NAME_WORDS,
    TYPES,
    Name,
    bare,
    could_be_a_person,
    head_of,
    names_in,
)
from agents.text.name_words import ROLES, SUFFIXES
from agents.text.names import initials_of, key_of, surname_of
from agents.text.positions import positions
from agents.text.short_names import acronyms, after_the, shortened, without_country
from agents.text.surnames import stands_alone, unrecognised

MAX_COMPARED = 30  # people whose names may hold one another
_RANKS = ("vice", "deputy", "prime", "attorney")  # words that make a role another one
_ARGUMENTS = ("nsubj", "nsubjpass", "dobj", "pobj", "poss")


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
    quoted: bool = False  # the publisher never uses this name in its own voice
    short: list[str] = field(default_factory=list)  # the keys of its shorter names, in the publisher's voice
    role: str = ""  # a person's, such as "senator"


class Mention(Struct, gc=False):
    entity: int
    start: int
    end: int
    head: int
    sentence: int
    pronoun: bool = False  # or a description, such as "the senator"


class DocumentEntities:
    """The entities of one document, and their mentions in order."""

    def __init__(self, parsed: Parsed, given_ids: list[str] | None = None) -> None:
        self._parsed = parsed
        self._firsts = [sentence.start for sentence in parsed.sentences]
        self._places: dict[str, int] = {}
        self.entities: list[Named] = []
        self.mentions: list[Mention] = []
        self.genders: dict[int, str] = {}
        if given_ids is not None:
            self._take(given_ids)
        elif names := names_in(parsed):
            self._link(names)
            self._add_missed()
            self._add_descriptions()
            self.mentions.sort(key=lambda mention: mention.start)

    def copy(self) -> "DocumentEntities":
        """For a caller that adds to `mentions` and `genders`."""
        own = copy(self)
        own.mentions, own.genders = [*self.mentions], {**self.genders}
        return own

    def sentence_of(self, token: int) -> int:
        return bisect_right(self._firsts, token) - 1

    def lone_names(self) -> list[int]:
        """The tokens that name a person by themselves, as a surname does."""
        short = (m for m in self.mentions if m.end - m.start == 1 and not m.pronoun)
        return [m.start for m in short if self.entities[m.entity].type == "person"]

    def in_title(self, title: Parsed) -> list[Mention]:
        """The mentions of these entities in the headline, whose capitals mislead the recogniser."""
        words = self._parsed.words
        forms = {tuple(words[m.start : m.end]): m.entity for m in reversed(self.mentions) if not m.pronoun}
        for entity, named in enumerate(self.entities):
            if named.type == "person":
                forms.setdefault((named.name.rpartition(" ")[2],), entity)
        found, free = [], 0
        for start in positions(title.words, {form[0] for form in forms}):
            ends = range(min(start + MAX_NAME_WORDS, len(title.words)), start, -1) if start >= free else ()
            if end := next((end for end in ends if tuple(title.words[start:end]) in forms), 0):
                entity, free = forms[tuple(title.words[start:end])], end
                found.append(Mention(entity, start, end, head_of(title, start, end), 0))
        return found

    def _take(self, ids: list[str]) -> None:
        for given, span in zip(ids, self._parsed.entities, strict=True):
            name = self._parsed.quote(span)[:MAX_NAME_CHARACTERS]
            entity = self._entity(given, name, TYPES.get(span.label.upper(), span.label.lower()))
            named = self.entities[entity]
            named.quoted = False
            named.id, named.name = given.replace("\x1f", " "), max(named.name, name, key=len)
            self._mention(entity, span.start, span.end)

    def _link(self, names: list[Name]) -> None:
        full = self._link_full_names(names)
        bearers: dict[str, list[int]] = {}
        introduced: dict[int, int] = {}
        for name in names:
            if (entity := full.get(name.text)) is None or entity in introduced:
                continue
            introduced[entity] = name.start
            if self.entities[entity].type == "person":
                bearers.setdefault(surname := surname_of(name.key), []).append(entity)
                before = self._parsed.lemmas[max(0, name.start - 3) : name.start]
                self.entities[entity].relative = not name_words.KIN.isdisjoint(before) and any(
                    other.key == surname and other.start < name.start for other in names
                )
        are_all_full = all(name.is_full for name in names)
        short = {} if are_all_full else self._short_names(introduced, names, full)
        known_before = set[str]()
        for name in names:
            surname = surname_of(name.key) or name.key.partition("-")[0]
            if family := bearers.get(surname):
                family = [bearer for bearer in family if name.key in key_of(self.entities[bearer].name)]
            if name.text in full:
                entity = full[name.text]
            elif family and (name.type != "place" or introduced[family[0]] < name.start):
                # "President Ruiz" before any "Ana Ruiz" is someone whom readers are expected to know.
                if name.title and name.start < introduced[family[0]]:
                    known_before.add(surname)
                entity = self._by_surname(name, family, surname in known_before)
            elif (entity := self._by_short_name(name, short, introduced)) is None:
                entity = self._entity(name.key, name.text, name.type)
                if name.title and name.type == "person":
                    self.entities[entity].type = name.type
            named = self.entities[entity]
            if not name.quoted and name.text == named.name:
                named.quoted = False
            if name.title and (gender := _gender(name.title)):
                self.genders.setdefault(entity, gender)
            if named.type == "person" and not named.role:
                named.role = self._role_beside(name)
            self._mention(entity, name.start, name.end)

    def _link_full_names(self, names: list[Name]) -> dict[str, int]:
        """The entity of each name of several words. Of two names for one entity, the commoner is kept."""
        if not (full := [name for name in names if name.is_full]):
            return {}
        alone = {name.text for name in names if name.type == "person" and not name.is_full}
        # An "organization" whose last words are a person's name elsewhere is that person.
        persons = {n.key for n in full if n.type == "organization" and n.text.partition(" ")[2] in alone}
        persons |= {name.key for name in full if name.type == "person"} | self._mistyped(full, names)
        spoken = Counter(name.text for name in full if not name.quoted)
        distinct = {name.text: name for name in reversed(full)}
        same = _fuller_names(list(distinct.values())[::-1], persons, spoken) if len(distinct) > 1 else {}
        found: dict[str, int] = {}
        for name in sorted(distinct.values(), key=lambda name: (not spoken[name.text], name.start)):
            kept = same.get(name.text, name)
            entity = found[name.text] = self._full(kept, "person" if kept.key in persons else kept.type)
            named = self.entities[entity]
            named.quoted &= not spoken[kept.text]
            if name.key in shortened(kept.text, kept.key in persons):
                self._note_short_name(named, name)
        return found

    def _mistyped(self, full: list[Name], names: list[Name]) -> set[str]:
        """The keys of people who passed as a body or a place, and whose surname later stands for them."""
        parsed, surnames = self._parsed, {}
        for name in full:
            words = parsed.words[name.start : name.end]
            is_possible = name.type != "person" and len(words) == 2 and could_be_a_person(words)
            if (
                is_possible
                and parsed.lemmas[name.start - 1] != "the"
                and name.text not in gazetteer().countries
            ):
                surnames[words[1]] = name.key
        found = unrecognised(parsed, surnames, ((n.start, n.end) for n in names)) if surnames else ()
        return {surnames[parsed.words[i]] for i in found if stands_alone(parsed, i)}

    def _short_names(
        self, entities: Iterable[int], names: list[Name], full: dict[str, int]
    ) -> dict[str, int | None]:
        """The entity that each acronym or shorter name would mean, or None if it could mean several."""
        found: dict[str, int | None] = {}
        for entity in entities:
            name, kind = self.entities[entity].name, self.entities[entity].type
            if name in gazetteer().countries or kind in ("nationality", "religion"):
                continue
            forms = [*acronyms(name, kind == "person"), *shortened(name, kind == "person")]
            forms += [f"the {key}" for key in after_the(name)] if kind == "organization" else []
            for form in forms:
                found[form] = None if form in found else entity
        for a, b in pairwise(names):  # "the Clean Water Act, also known as Aquacare"
            is_near = 2 <= b.start - a.end < 7 and a.text in full and a.type != "person"
            if is_near and self._parsed.words[b.start - 2 : b.start] == ["known", "as"]:
                found.setdefault(b.key, full[a.text])
        return found

    def _by_short_name(
        self, name: Name, short: dict[str, int | None], introduced: dict[int, int]
    ) -> int | None:
        letters, before = name.text.replace(".", ""), self._parsed.lemmas[max(0, name.start - 1)]
        # Some publishers write an acronym that can be pronounced with one capital.
        is_acronym = letters[-1].isupper() or len(letters) > 3
        if is_acronym and (entity := short.get(letters.upper())) is not None:
            if (named := self.entities[entity]).quoted:  # a quotation cannot say what letters stand for
                named.name, named.quoted = name.text, name.quoted
                return entity
            named.acronym = letters
        elif name.text in gazetteer().countries and name.type == "place":
            return None
        elif (entity := short.get(name.key, short.get(f"{before} {name.key}"))) is None:
            return self._country_of(name) if name.type == "group" else None
        elif name.start < introduced[entity]:  # a name is shortened only once readers have met it
            return None
        named = self.entities[entity]
        if named.quoted and not name.quoted:
            return None
        self._note_short_name(named, name)
        return entity

    def _note_short_name(self, named: Named, name: Name) -> None:
        """ "The Commission" and "the Navy" mean another body in each document, so they teach nothing."""
        is_general = name.key in name_words.TYPE_OF_HEAD or name.text == without_country(named.name)[1]
        if not (name.quoted or is_general or name.key in named.short or name.text == named.name):
            named.short.append(name.key)

    def _country_of(self, name: Name) -> int | None:
        """The place in this document that an adjective such as "Veltrian" is formed from."""
        word = self._parsed.words[name.start]
        if word in gazetteer().demonyms or not word.endswith(("an", "ese", "i")):
            return None
        for span in [span for span in self._parsed.entities if span.label == "GPE"]:
            place = self._parsed.words[span.start]
            stem = place.rstrip("aeioy")
            is_formed = len(stem) > 3 and word.removeprefix(stem) in ("an", "ian", "ean", "ese", "i")
            if is_formed and span.end - span.start == 1:
                return self._entity(key_of(place), place, "place")
        return None

    def _role_beside(self, name: Name) -> str:
        """From "Senator Ruiz" or "Ruiz, the senator"."""
        parsed = self._parsed
        if name.title or parsed.words[name.end : name.end + 1] != [","]:
            return self._role_at(name.start - 1) if name.title else ""
        following = range(name.end + 1, min(name.end + 5, len(parsed.words)))
        apposed = [i for i in following if parsed.deps[i] == "appos" and parsed.heads[i] == name.end - 1]
        return self._role_at(apposed[0]) if apposed else ""

    def _role_at(self, token: int) -> str:
        role, before = ROLES.get(bare(self._parsed.words[token]), ""), self._parsed.words[token - 1].lower()
        return f"{before} {role}" if role and token and before in _RANKS else role

    def _full(self, name: Name, kind: str) -> int:
        entity = self._entity(name.key, name.text, kind)
        mine, theirs = initials_of(name.text), initials_of(self.entities[entity].name)
        is_namesake = mine and theirs not in ("", mine)
        return self._entity(f"{name.key} {mine}", name.text, kind) if is_namesake else entity

    def _by_surname(self, name: Name, family: list[int], known_before: bool) -> int:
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

    def _add_missed(self) -> None:
        """Add the surnames that the recogniser missed, of people whom the document has introduced."""
        parsed, entities = self._parsed, self.entities
        uses = Counter(
            (parsed.words[m.end - 1], m.entity) for m in self.mentions if entities[m.entity].type == "person"
        )
        surnames = {word: entity for (word, entity), _ in reversed(uses.most_common())}
        for i in (
            unrecognised(parsed, surnames, ((m.start, m.end) for m in self.mentions)) if surnames else ()
        ):
            if parsed.pos[i] == "PROPN" or stands_alone(parsed, i):
                self._mention(surnames[parsed.words[i]], i, i + 1)

    def _add_descriptions(self) -> None:
        """ "The senator" is the document's one senator, or the one whom it mentions far more than others."""
        parsed, holders = self._parsed, dict[str, list[int]]()
        for entity, named in enumerate(self.entities):
            if named.role:
                holders.setdefault(named.role, []).append(entity)
        if not (nouns := {role.rpartition(" ")[2] for role in holders}):
            return
        used = [i for i in positions(parsed.lemmas, nouns) if parsed.deps[i] in _ARGUMENTS]
        taken = {i for m in self.mentions for i in range(m.start - 1, m.end)} if used else set()
        for i in [i for i in used if i not in taken]:
            following = parsed.words[i + 1 : i + 2]
            is_definite = any(
                parsed.lemmas[j] == "the" and parsed.heads[j] == i for j in range(max(0, i - 3), i)
            )
            if not is_definite or following in (["of"], [","]):
                continue
            if parsed.tags[i] in ("NN", "NNP") and (fitting := holders.get(self._role_at(i))):
                counts = [self.entities[entity].mentions for entity in fitting]
                is_plain = parsed.lemmas[i - 1] in ("the", *_RANKS)  # "the Greek president" may be another
                if is_plain and 3 * max(counts) >= 2 * sum(counts):
                    entity = fitting[counts.index(max(counts))]
                    self.mentions.append(Mention(entity, i, i + 1, i, self.sentence_of(i), pronoun=True))

    def _entity(self, key: str, name: str, kind: str) -> int:
        if key not in self._places:
            self._places[key] = len(self.entities)
            self.entities.append(Named(name, kind, quoted=True))
        return self._places[key]

    def _mention(self, entity: int, start: int, end: int) -> None:
        self.entities[entity].mentions += 1
        head = head_of(self._parsed, start, end)
        self.mentions.append(Mention(entity, start, end, head, self.sentence_of(start)))


def entities_of(parsed: ParsedPost) -> DocumentEntities:
    """The entities of an English post, found once. Callers share them."""
    kept = vars(parsed)
    if "entities" not in kept:
        kept["entities"] = DocumentEntities(parsed.body, parsed.entity_ids)
    found: DocumentEntities = kept["entities"]
    return found


def _fuller_names(names: list[Name], persons: set[str], spoken: Counter[str]) -> dict[str, Name]:
    """For each name that is a variant of another in the document, the one that is kept."""
    by_key = {name.key: name for name in reversed(names)}
    parts = {key: set(key.split("-")) for key in by_key if key in persons}
    longest = [words for words in parts.values() if len(words) > 2][:MAX_COMPARED]
    people = [by_key[key] for key, words in parts.items() if any(words <= other for other in longest)]
    longer: dict[str, list[Name]] = {}
    for name in by_key.values():
        if spoken[name.text] and name.text not in gazetteer().countries:
            for key in shortened(name.text, name.key in persons) & by_key.keys():
                longer.setdefault(key, []).append(name)
    same = {by_key[key].text: found[0] for key, found in longer.items() if len(found) == 1}
    for a, b in permutations(people[:MAX_COMPARED], 2):
        if parts[a.key] < parts[b.key] and (parts[b.key] - parts[a.key]).isdisjoint(SUFFIXES):
            same.pop(a.text, None)
            # A word after a name is more often its own than a word before it is.
            is_kept = spoken[a.text] >= spoken[b.text] + b.key.startswith(a.key)
            same[b.text if is_kept else a.text] = a if is_kept else b
    return {text: same.get(kept.text, kept) for text, kept in same.items()}


def _gender(title: str) -> str:
    return (
        "male" if title in name_words.MALE_TITLES else "female" if title in name_words.FEMALE_TITLES else ""
    )
