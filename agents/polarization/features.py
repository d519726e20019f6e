"""Extracts a document's entities, attitudes, ties and stances. It runs in intake, on the parse."""

from collections.abc import Iterator
from itertools import groupby
from math import comb

from msgspec.structs import replace

from agents.core.inputs import ParsedPost
from agents.parsed import Span
from agents.polarization import candidates
from agents.polarization.attitudes import by_path, judged, shortlist
from agents.polarization.candidates import Candidate
from agents.polarization.config import PolarizationConfig
from agents.polarization.issues import may_name_an_issue
from agents.polarization.records import HEADLINE, Attitude, PolarizationFeatures, Stance
from agents.polarization.speakers import add_pronouns
from agents.polarization.stances import StanceFinder, stance
from agents.polarization.syntax import Tree
from agents.polarization.ties import ties
from agents.polarization.topics import phrase_vector
from agents.text.attitude_model import attitude_model
from agents.text.clauses import Clause, clause, quoted_by
from agents.text.mentions import Mention, entities_of
from agents.text.surnames import mended

MAX_MENTIONS_IN_A_SENTENCE = 16  # more is only a list of names, with very many pairs
MAX_PAIRS = 20_000  # of mentions in a document, which is several times what the longest news has
MAX_FINDINGS = 500  # of each kind in a document


class Reading:
    """One English document, with its mentions resolved."""

    def __init__(self, parsed: ParsedPost) -> None:
        self.linked = entities_of(parsed).copy()
        self.body = (
            mended(parsed.body, self.linked.lone_names()) if parsed.entity_ids is None else parsed.body
        )
        self.tree = Tree(self.body)
        self.quotations = add_pronouns(self.body, self.tree, self.linked) if parsed.entity_ids is None else []
        self._title = parsed.title if parsed.title and parsed.title.text != self.body.text else None
        self._in_title = self.linked.in_title(self._title) if self._title else []
        self.headline_names = {i for mention in self._in_title for i in range(mention.start, mention.end)}
        self.sentences = list(self._by_sentence())  # the mentions of each that has several

    def candidates(self) -> Iterator[Candidate]:
        for mentions in self.sentences:
            acting = candidates.without_bystanders(self.tree, mentions, self.linked.entities)
            yield from candidates.in_sentence(self.body, self.tree, acting)
        yield from candidates.in_quotations(self.tree, self.linked, self.quotations)
        yield from candidates.in_headline(self._in_title)

    def clause(self, candidate: Candidate) -> Clause:
        first, second = (Span(mention.start, mention.end) for mention in (candidate.first, candidate.second))
        if self._title and candidate.sentence == HEADLINE:
            return clause(self._title, Span(0, len(self._title.words)), first, second, self.headline_names)
        sentence = self.body.sentences[candidate.sentence]
        if candidate.is_quotation:
            return quoted_by(clause(self.body, sentence, None, second))
        return clause(self.body, sentence, first, second)

    def _by_sentence(self) -> Iterator[list[Mention]]:
        pairs = 0
        for _, grouped in groupby(self.linked.mentions, lambda mention: mention.sentence):
            mentions = list(grouped)[:MAX_MENTIONS_IN_A_SENTENCE]
            if (pairs := pairs + comb(len(mentions), 2)) > MAX_PAIRS:
                break
            if len(mentions) > 1 and self.body.heads[mentions[0].head] >= 0:
                yield mentions


def extract(parsed: ParsedPost, config: PolarizationConfig) -> PolarizationFeatures | None:
    if parsed.body.lang != "en":
        return None
    entities = entities_of(parsed).entities
    if not entities or (len(entities) == 1 and not may_name_an_issue(parsed.body)):
        return PolarizationFeatures(entities, [], [], [])  # as for most tweets
    reading = Reading(parsed)
    tree, linked = reading.tree, reading.linked
    strongest_last = sorted(_attitudes(reading, config), key=lambda a: abs(a.score))
    strongest = {(a.sentence, a.holder, a.target): a for a in strongest_last}
    tied = (tie for mentions in reading.sentences for tie in ties(tree, mentions, linked.entities))
    return PolarizationFeatures(
        linked.entities,
        [strongest[key] for key in sorted(strongest)[:MAX_FINDINGS]],
        list({(t.sentence, t.a, t.b): t for t in tied if t.a != t.b}.values())[:MAX_FINDINGS],
        _stances(reading, config),
    )


def _attitudes(reading: Reading, config: PolarizationConfig) -> list[Attitude]:
    if config.graph_path_score:
        return [found for mentions in reading.sentences for found in by_path(reading.tree, mentions)]
    chosen = shortlist(reading.candidates(), reading.linked.entities)
    log_odds = _log_odds([reading.clause(candidate) for candidate in chosen], config)
    return [found for found in map(judged, chosen, log_odds) if found]


def _stances(reading: Reading, config: PolarizationConfig) -> list[Stance]:
    if not may_name_an_issue(reading.body):
        return []
    finder = StanceFinder(reading.body, reading.tree, reading.linked, reading.quotations)
    claims = finder.claims()
    log_odds = _log_odds([finder.clause(claim) for claim in claims], config)
    found = (*finder.owned(), *filter(None, map(stance, claims, log_odds)))
    distinct = {(s.sentence, s.holder, s.phrase): s for s in sorted(found, key=lambda s: s.sentence)}
    return [replace(s, vector=phrase_vector(s.phrase, config.cache)) for s in distinct.values()]


def _log_odds(clauses: list[Clause], config: PolarizationConfig) -> list[list[float]]:
    """The model is not loaded until there is a clause for it to read."""
    return attitude_model(config.cache).log_odds(clauses).tolist() if clauses else []
