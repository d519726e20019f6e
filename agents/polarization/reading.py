"""The part of polarization that runs in intake, where the parse is."""

from collections.abc import Iterator
from itertools import combinations, groupby

from agents.parsed import Parsed, ParsedPost
from agents.polarization.attitudes import by_lexicon, path_score
from agents.polarization.config import PolarizationConfig
from agents.polarization.mentions import Cast, Mention
from agents.polarization.records import Attitude, PolarizationReading, Stance
from agents.polarization.speakers import Quotation, add_pronouns
from agents.polarization.stances import phrases, wording
from agents.polarization.syntax import Tree
from agents.polarization.ties import ties

MAX_MENTIONS_IN_A_SENTENCE = 16  # more is a roll call, and its pairs would grow with the square
MAX_FINDINGS = 500  # of each kind in a document
MAX_STEPS_TO_A_PHRASE = 4


def read(parsed: ParsedPost, config: PolarizationConfig) -> PolarizationReading | None:
    body = parsed.body
    if body.lang != "en":
        return None
    tree = Tree(body)
    cast = Cast(body, tree, parsed.entity_ids)
    quotations = add_pronouns(body, tree, cast) if parsed.entity_ids is None else []
    reading = PolarizationReading(cast.entities, [], [], [])
    for _, grouped in groupby(cast.mentions, lambda mention: mention.sentence):
        mentions = list(grouped)[:MAX_MENTIONS_IN_A_SENTENCE]
        if body.heads[mentions[0].head] < 0:
            continue
        reading.ties += [tie for tie in ties(tree, mentions, cast.entities) if tie.a != tie.b]
        reading.stances += _stances(body, tree, mentions)
        for a, b in combinations(mentions, 2):
            if a.entity != b.entity:
                holder, target, score = by_lexicon(tree, a, b)
                if score:
                    by_path = path_score(tree, a.head, b.head)
                    reading.attitudes.append(
                        Attitude(holder.entity, target.entity, score, a.sentence, by_path)
                    )
    _add_quoted(body, tree, cast, quotations, reading)
    strongest = {
        (a.sentence, a.holder, a.target): a for a in sorted(reading.attitudes, key=lambda a: abs(a.score))
    }
    reading.attitudes = [strongest[key] for key in sorted(strongest)[:MAX_FINDINGS]]
    reading.stances = list({(s.sentence, s.holder, s.phrase): s for s in reading.stances}.values())[
        :MAX_FINDINGS
    ]
    del reading.ties[MAX_FINDINGS:]
    return reading


def _stances(body: Parsed, tree: Tree, mentions: list[Mention]) -> Iterator[Stance]:
    holders = [mention for mention in mentions if tree.predicate(mention.head) is not None]
    sentence = mentions[0].sentence
    for noun in phrases(body, tree, body.sentences[sentence]) if holders else ():
        for holder in holders:
            frame = tree.frame(holder.head, noun)
            if frame and frame.score and frame.how != "effect" and frame.steps <= MAX_STEPS_TO_A_PHRASE:
                if phrase := wording(body, tree, noun):
                    yield Stance(holder.entity, phrase, round(frame.score, 2), sentence)


def _add_quoted(
    body: Parsed, tree: Tree, cast: Cast, quotations: list[Quotation], reading: PolarizationReading
) -> None:
    """What a quotation says of someone is its speaker's attitude, even in a sentence that omits the speaker."""
    by_head = {mention.head: mention for mention in cast.mentions}
    for start, end, speaker in quotations:
        for token in range(start, end):
            if body.deps[token] not in ("nsubj", "nsubjpass", "poss"):
                continue
            if not (score := round(tree.judgement(tree.chain(token)).score, 2)):
                continue
            sentence = cast.sentence_of(token)
            if (target := by_head.get(token)) and target.entity != speaker.entity:
                reading.attitudes.append(Attitude(speaker.entity, target.entity, score, sentence, 0.0))
            elif body.pos[token] == "NOUN" and (phrase := wording(body, tree, token)):
                reading.stances.append(Stance(speaker.entity, phrase, score, sentence))
