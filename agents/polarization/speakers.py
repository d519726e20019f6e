"""Whom pronouns stand for, and who is speaking in each quotation."""

from bisect import bisect_left
from typing import NamedTuple

from agents.parsed import Parsed
from agents.polarization.english import FIRST_PERSON, PRONOUNS
from agents.polarization.syntax import Tree
from agents.text.mentions import DocumentEntities, Mention
from agents.text.positions import positions
from agents.text.speech import SPEECH_VERBS, quoted_spans

PRONOUN_REACH = 3  # sentences
ATTRIBUTION_REACH = 25  # tokens on either side of a quotation


class Quotation(NamedTuple):
    start: int
    end: int
    speaker: Mention


def add_pronouns(parsed: Parsed, tree: Tree, linked: DocumentEntities) -> list[Quotation]:
    """Add the pronouns that can be resolved to the mentions. Returns the attributed quotations."""
    spans = quoted_spans(parsed, tree.quotation_marks)
    quoted = {i for start, end in spans for i in range(start, end)}
    _resolve_third_person(parsed, tree, linked, quoted)
    by_head = {mention.head: mention for mention in linked.mentions} if spans else {}
    quotations: list[Quotation] = []
    for start, end in spans:
        verb = _speech_verb(parsed, linked, start, end, quoted)
        if verb is not None:
            speaker = _subject(tree, verb, by_head)
        else:  # a quotation that follows straight on another goes on in the same voice
            continues = quotations and _continues(parsed, linked, quotations[-1], start)
            speaker = quotations[-1].speaker if continues else None
        if speaker:
            quotations.append(Quotation(start, end, speaker))
            linked.mentions += [
                Mention(speaker.entity, i, i + 1, i, linked.sentence_of(i), pronoun=True)
                for i in range(start, end)
                if tree.deps[i] == "nsubj" and parsed.lemmas[i] in FIRST_PERSON
            ]
    linked.mentions.sort(key=lambda mention: mention.start)
    return quotations


def _resolve_third_person(parsed: Parsed, tree: Tree, linked: DocumentEntities, quoted: set[int]) -> None:
    """A pronoun stands for the nearest fitting person, and sooner for the subject of a clause."""
    people = [
        m for m in linked.mentions if linked.entities[m.entity].type == "person" and m.start not in quoted
    ]
    if not people:
        return
    starts = [mention.start for mention in people]
    latest: list[Mention] = []
    for i in positions(parsed.pos, {"PRON"}):
        if i in quoted or not (gender := PRONOUNS.get(parsed.words[i].lower())):
            continue
        sentence, before = linked.sentence_of(i), bisect_left(starts, i)
        # "Ruiz blamed him" is not about Ruiz.
        other = tree.subjects.get(tree.heads[i]) if tree.deps[i] == "dobj" else None
        fitting = [
            mention
            for mention in (*people[max(0, before - 5) : before], *latest)
            if sentence - mention.sentence <= PRONOUN_REACH
            and linked.genders.get(mention.entity, gender) == gender
            and mention.head != other
        ]
        if fitting:
            best = max(fitting, key=lambda mention: _salience(tree, mention))
            linked.genders[best.entity] = gender
            latest = [Mention(best.entity, i, i + 1, i, sentence, pronoun=True)]
            linked.mentions += latest


def _salience(tree: Tree, mention: Mention) -> tuple[float, int]:
    is_subject = tree.deps[mention.head] in ("nsubj", "nsubjpass", "")
    is_main = is_subject and len(tree.chain(mention.head)) <= 2
    return mention.sentence + 1.2 * is_subject + 0.5 * is_main, mention.start


def _speech_verb(
    parsed: Parsed, linked: DocumentEntities, start: int, end: int, quoted: set[int]
) -> int | None:
    first = max(parsed.sentences[linked.sentence_of(start - 1)].start, start - ATTRIBUTION_REACH)
    last = min(parsed.sentences[linked.sentence_of(end)].end, end + ATTRIBUTION_REACH)
    nearby = (*range(end, last), *range(start - 1, first - 1, -1))
    return next((i for i in nearby if parsed.lemmas[i] in SPEECH_VERBS and i not in quoted), None)


def _subject(tree: Tree, verb: int, by_head: dict[int, Mention]) -> Mention | None:
    for governor in tree.chain(verb)[:2]:
        if (subject := tree.subjects.get(governor)) is not None:
            for i in range(subject, subject + 8):
                if i in by_head and (i == subject or (tree.deps[i], tree.heads[i]) == ("appos", subject)):
                    return by_head[i]
            return None
    return by_head.get(verb - 1)


def _continues(parsed: Parsed, linked: DocumentEntities, previous: Quotation, start: int) -> bool:
    opens_sentence = parsed.sentences[linked.sentence_of(start)].start >= start - 1
    follows = linked.sentence_of(start) - linked.sentence_of(previous.end - 1) <= 1
    same_paragraph = follows and "\n" not in parsed.text[parsed.starts[previous.end] : parsed.starts[start]]
    return opens_sentence and (same_paragraph or previous.end == start - 1)
