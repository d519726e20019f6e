"""Finds the names in an English parse: it mends the recogniser's spans, and corrects their types."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from agents.parsed import Parsed, Span
from agents.text import name_words
from agents.text.gazetteer import SEATS, gazetteer
from agents.text.name_words import INSTITUTIONS, PARTICLES, SUFFIXES, TITLES
from agents.text.names import is_surname, key_of, plural, usual
from agents.text.positions import positions
from agents.text.speech import QUOTATION_PATTERN
from agents.text.words import strip_accents, word_set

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
_ALSO_OF_THINGS = word_set("general king lady lord premier prime prince princess queen vice")  # as titles
_SUBJECTS = word_set("nsubj nsubjpass")
_ADDRESSING = word_set("accuse ask back blame condemn criticise criticize pressure sanction tell urge warn")
_TYPE_AFTER = name_words.pairs("during:event in:place inside:place near:place outside:place since:event")
_OF_A_CITY = word_set("be become have host lie look remain see sit")


class Name(Struct, frozen=True, gc=False):
    text: str  # in its usual form, which may not be the words in the text
    key: str
    type: str
    start: int
    end: int
    title: str  # the one before it, in lower case
    quoted: bool
    is_full: bool  # it has several words, and is more than a surname such as "van Dyk"


def names_in(parsed: Parsed) -> list[Name]:
    """In the order of the text."""
    if not (spans := sorted((*_split(parsed), *_unrecognised(parsed)), key=lambda span: span.start)):
        return []
    edges = [at for match in QUOTATION_PATTERN.finditer(parsed.text) for at in match.span()]
    found: list[Name] = []
    for span in spans:
        free = found[-1].end if found else 0
        if span.start < free or not (bounds := _bounds(parsed, span, free)):
            continue
        quoted = bisect_right(edges, parsed.starts[bounds.start]) % 2 == 1
        if name := _name(parsed, bounds, quoted):
            if found and name.start - free < 2 and (joined := _with_country(parsed, found[-1], name)):
                found[-1] = joined
            else:
                found.append(name)
    return _governments(parsed, found)


def head_of(parsed: Parsed, start: int, end: int) -> int:
    if end - start == 1:
        return start
    for i in range(end - 1, start - 1, -1):
        if not start <= parsed.heads[i] < end:
            return i
    return end - 1


@lru_cache(maxsize=20_000)
def bare(word: str) -> str:
    return word.lower().rstrip(".")


def _split(parsed: Parsed) -> Iterator[Span]:
    """The recognised spans, split where a short clause such as "Ruiz blamed Okafor" passed as a name."""
    words, pos = parsed.words, parsed.pos
    for span in parsed.entities:
        start = span.start
        if span.label not in TYPES:
            continue
        for i in range(span.start + 1, span.end - 1):
            joins = pos[i] == "VERB" or (words[i] == "and" and span.label == "PERSON")
            if joins and words[i].islower():
                yield Span(start, i, span.label)
                start = i + 1
        yield span if start == span.start else Span(start, span.end, span.label)


def _unrecognised(parsed: Parsed) -> Iterator[Span]:
    """The demonyms, and the runs of proper nouns that act in a sentence, that the recogniser passed over."""
    words, pos = parsed.words, parsed.pos
    taken = {i for span in parsed.entities for i in range(span.start, span.end)}
    for i in positions(words, gazetteer().demonyms):
        if i not in taken:
            taken.add(i)
            yield Span(i, i + 1, "NORP")
    for subject in positions(parsed.deps, _SUBJECTS):
        if subject in taken or (pos[subject] != "PROPN" and pos[subject - 1] != "PROPN"):
            continue
        start = end = subject + (pos[subject] == "PROPN")
        while start > max(0, end - 4) and words[start - 1].istitle() and pos[start - 1] in _NAME_POS:
            start -= 1
        if (
            end - start < 2
            or pos[end - 1] != "PROPN"
            or any(start < s.start <= subject for s in parsed.sentences)
        ):
            continue
        if not taken.isdisjoint(range(start, end)):
            continue
        titles = [i for i in range(start, end) if bare(words[i]) in TITLES]
        if not titles:
            yield Span(start, end, "ORG")
        elif (
            (rest := words[titles[-1] + 1 : end]) and could_be_a_person(rest) and not _is_occupation(rest[-1])
        ):
            yield Span(start, end, "PERSON")


def _bounds(parsed: Parsed, span: Span, free: int) -> Span | None:
    """The name in a recognised span, without titles or stray words, and with the words that it lacks."""
    words, start, end = parsed.words, span.start, span.end
    is_person = span.label == "PERSON" and bare(words[end - 1]) not in name_words.TYPE_OF_HEAD
    is_alone = end - start == 1 and parsed.deps[start] != "compound" and words[start].istitle()
    if is_alone and words[start - 1] not in PARTICLES and words[end : end + 1] != ["Jr."]:
        return span  # as most are
    while start < end and not (words[start][0].isalnum() and words[start] not in ("the", "The")):
        start += 1
    end = next((i for i in range(start, end) if words[i] in _NAME_ENDS and (is_person or i == end - 1)), end)
    titles = [i for i in range(start, end - 1) if _is_title(words, i, end)]
    if titles and (is_person or _is_titled_person(words, start, titles, end)):
        start, is_person = titles[-1] + 1, True
    if is_person and end - start > 2 and parsed.pos[start] in ("VERB", "DET", "ADV", "ADP", "AUX"):
        start += words[start] not in PARTICLES
    if is_person:  # a span may repeat the name, as under a photograph
        end = next((i for i in range(start + 2, end) if words[i] == words[start]), end)
    while end > start and not words[end - 1][0].isupper() and not words[end - 1].isdigit():
        end -= 1
    if start == end:
        return None
    if is_person:
        while start > free and words[start - 1] in PARTICLES:
            start -= 1
    end = _continued(parsed, start, end, is_person)
    return Span(start, end, "PERSON" if is_person else span.label) if end - start <= MAX_NAME_WORDS else None


@lru_cache(maxsize=20_000)
def without_title(name: str) -> str:
    """A person's name in full, when only its spelling is known.

    >>> without_title("Councillor Ana Ruiz"), without_title("Queen Ana Hospital")
    ('Ana Ruiz', 'Queen Ana Hospital')
    """
    words = name.split()
    while len(words) > 2 and _is_title(words, 0, len(words)) and bare(words[0]) not in _ALSO_OF_THINGS:
        del words[0]
    return " ".join(words) if could_be_a_person(words) else name


def _is_title(words: list[str], token: int, end: int) -> bool:
    """Whether a word of a name that runs to `end` only says what its bearer is."""
    if not words[token + 1][0].isupper():
        return False
    if not _is_occupation(words[token]):
        return bare(words[token]) in TITLES
    return end - token > 2 or bare(words[token - 1]) == "chief"


@lru_cache(maxsize=20_000)
def _is_occupation(word: str) -> bool:
    """Short words with these endings are often names, as "Christ" and "Quist" are."""
    word = word.lower()
    return word in name_words.OCCUPATIONS or (len(word) > 6 and word.endswith(name_words.OCCUPATION_ENDINGS))


def _is_titled_person(words: list[str], start: int, titles: list[int], end: int) -> bool:
    """Whether what passed as another kind of name is "Chef Ana Ruiz", and not "the Pilot Training Fund"."""
    rest = words[titles[-1] + 1 : end]
    if bare(words[titles[-1]]) not in TITLES and (words[start - 1].lower() == "the" or len(rest) > 2):
        return False
    return titles[0] == start and could_be_a_person(rest)


def could_be_a_person(words: list[str]) -> bool:
    """As "Ruiz" does after "President", where "Motors" after "General" does not."""
    return len(words) <= 3 and all(w.istitle() and bare(w) not in name_words.TYPE_OF_HEAD for w in words)


def _continued(parsed: Parsed, start: int, end: int, is_person: bool) -> int:
    """Where a name really ends, since the recogniser often stops a word short."""
    words, following = parsed.words, [*parsed.words[end : end + 2], "", ""]
    if not following[0] or "\n" in parsed.text[parsed.starts[end - 1] : parsed.starts[end]]:
        return end
    if is_person and bare(following[0]) in SUFFIXES:
        return end + 1
    if (
        is_person
        and following[0] == "-"
        and end - start > 1
        and parsed.starts[end] == _end_of(parsed, end - 1)
    ):
        is_syllable = following[1].isalpha() and following[1].islower() and len(following[1]) <= 4
        return end + 2 if is_syllable and parsed.pos[end + 1] not in ("VERB", "ADJ") else end
    is_compound = parsed.deps[end - 1] == "compound" and parsed.heads[end - 1] == end
    if not (is_compound and following[0].istitle()) or bare(following[0]) in TITLES:
        return end
    is_head = bare(following[0]) in name_words.TYPE_OF_HEAD and words[end - 1] not in gazetteer().countries
    return end + 1 if is_head or (is_person and end - start == 2 and len(following[0]) <= 3) else end


def _end_of(parsed: Parsed, token: int) -> int:
    return parsed.starts[token] + len(parsed.words[token])


def _name(parsed: Parsed, span: Span, quoted: bool) -> Name | None:
    words, start, end = parsed.words, span.start, span.end
    written = parsed.quote(span)
    if not (found := _by_spelling(written, TYPES[span.label])) or _is_an_office(words, start, end):
        return None
    text, kind = found
    title = before if start and (before := bare(words[start - 1])) in TITLES else ""
    if title and words[start - 1][0].isupper() and could_be_a_person(words[start:end]):
        text, kind = " ".join(written.split()), "person"
    elif kind == "group":
        text, kind = _group(parsed, span, text)
    elif kind == "person" and end - start == 1 and parsed.deps[start] == "pobj":
        kind = _TYPE_AFTER.get(parsed.lemmas[parsed.heads[start]], kind)
    is_full = " " in text and not (kind == "person" and is_surname(text))
    return Name(text, key_of(text), kind, start, end, title, quoted, is_full)


@lru_cache(maxsize=20_000)
def _by_spelling(written: str, kind: str) -> tuple[str, str] | None:
    """A name's usual form and its type, as far as its own words tell them. None if it is no name."""
    text, places = " ".join(written.split()), gazetteer()
    rest, _, last = text.rpartition(" ")
    if _SEAT.fullmatch(text) or len(text) > MAX_NAME_CHARACTERS or bare(text) in TITLES:
        return None
    if text.lower().startswith(("pro-", "anti-")) or (kind == "person" and _RUN_TOGETHER.search(text)):
        return None
    if country := places.countries.get(strip_accents(usual(text))):
        # One that the recogniser took for a person's name is left to the rest of the document.
        return country, "person" if kind == "person" and not rest else "place"
    if kind == "group" or text in places.demonyms:
        return text, "group"
    if (rest or kind != "person") and (text in places.provinces or text in places.capitals):
        return text, "place"
    if rest in ("Cyclone", "Hurricane", "Storm", "Tropical Storm", "Typhoon"):
        return text, "event"
    if seat := next(filter(strip_accents(text).endswith, SEATS), None):
        return seat, "organization"
    if rest.strip(", &") and bare(last) in name_words.COMPANY_FORMS:
        return rest.rstrip(", &"), "organization"
    if kind == "person" and not rest and (text.isupper() or any(map(str.isdigit, text))):
        return text, "organization"
    return usual(text), _type_by_head(usual(text)) or kind


def _is_an_office(words: list[str], start: int, end: int) -> bool:
    """Whether it is only the portfolio in "Secretary of State" or "Defense Minister"."""
    if end - start > 1 or words[start] not in name_words.PORTFOLIOS:
        return False
    around = (*words[max(0, start - 2) : start], *words[end : end + 1])
    return any(word.lower() in ("secretary", "minister", "secretaries", "ministers") for word in around)


def _type_by_head(name: str) -> str | None:
    """The type that its head word gives a name: "Act" in "Clean Water Act", "Bank" in "Bank of Orrin"."""
    words = name.lower().split()
    head = next((words[i - 1] for i in range(1, len(words)) if words[i] in ("of", "for", "on")), words[-1])
    return name_words.TYPE_OF_HEAD.get(head) if len(words) > 1 else None


def _group(parsed: Parsed, span: Span, name: str) -> tuple[str, str]:
    """ "Greek" stands for Greece, and "Greeks" for its people."""
    demonyms = gazetteer().demonyms
    if name in demonyms:
        return demonyms[name], "place"
    last, before = span.end - 1, parsed.lemmas[span.start - 1] if span.start else ""
    is_collective = before == "the" and parsed.tags[last] == "NNP" and parsed.heads[last] != span.end
    members = usual(name) if is_collective else plural(name)
    if members.removesuffix("s") in demonyms:
        return members, "nationality"
    return members, "religion" if members.lower() in name_words.RELIGIONS else "group"


def _with_country(parsed: Parsed, country: Name, name: Name) -> Name | None:
    """Joins "Greek" or "Greece's" to "Foreign Ministry", since many countries have one."""
    if name.type != "organization":
        return None
    gap = parsed.words[country.end : name.start]
    if gap not in ([], ["'s"], ["’s"]) or country.text not in gazetteer().countries:
        return None
    if INSTITUTIONS.isdisjoint(name.text.lower().split()):
        return None
    text = " ".join(parsed.quote(Span(country.start, name.end)).split())
    return replace(name, text=text, key=key_of(text), start=country.start, is_full=True)


def _governments(parsed: Parsed, names: list[Name]) -> list[Name]:
    """A capital that acts stands for its country. So does a seat of government that deals with another."""
    places, stated = gazetteer(), _stated_capitals(parsed, names)
    capitals = places.capitals | stated if stated else places.capitals
    people = {name.text.rpartition(" ")[2] for name in names if name.is_full and name.type == "person"}
    firsts = [sentence.start for sentence in parsed.sentences]
    for i, name in enumerate(names):
        text = name.text if name.text.isascii() else strip_accents(name.text)
        country = capitals.get(text) or SEATS.get(text)
        if (
            not country
            or name.title
            or text in people
            or not _acts(parsed, head_of(parsed, name.start, name.end))
        ):
            continue
        if text in SEATS:
            sentence = bisect_right(firsts, name.start)
            near = (n.text for n in names[max(0, i - 4) : i + 5] if bisect_right(firsts, n.start) == sentence)
            if {places.countries.get(other) or capitals.get(other) for other in near} <= {None, country}:
                continue
        names[i] = replace(name, text=country, key=key_of(country), type="place", is_full=" " in country)
    return names


def _stated_capitals(parsed: Parsed, names: list[Name]) -> dict[str, str]:
    """From "Orsk, the capital of Veltria" and "Veltria's capital, Orsk"."""
    found = {}
    for a, b in pairwise(names):
        if b.start - a.end <= 4 and "capital" in (gap := parsed.lemmas[a.end : b.start]):
            if gap == [",", "the", "capital", "of"]:
                found[a.text] = b.text
            elif gap[0] in ("'s", "’s") and gap[1:] in (["capital"], ["capital", ","]):
                found[b.text] = a.text
    return found


def _acts(parsed: Parsed, token: int) -> bool:
    """Whether a place is a party to something, and not where it happens."""
    if parsed.deps[token] == "conj":
        token = parsed.heads[token]
    dep, head = parsed.deps[token], parsed.lemmas[parsed.heads[token]]
    if dep == "pobj":
        return head in ("against", "between", "by", "with")
    return (dep == "nsubj" and head not in _OF_A_CITY) or (dep == "dobj" and head in _ADDRESSING)
