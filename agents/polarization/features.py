"""Extracts a document's entities, attitudes, ties and stances. It runs in intake, on the parse."""

from itertools import groupby
from math import comb

from agents.core.inputs import ParsedPost
from agents.parsed import Parsed
from agents.polarization.attitudes import by_model, by_path, shipped_model
from agents.polarization.config import PolarizationConfig
from agents.polarization.records import Attitude, PolarizationFeatures, Stance
from agents.polarization.speakers import Quotation, add_pronouns
from agents.polarization.stances import stances, wording
from agents.polarization.syntax import Tree
from agents.polarization.ties import ties
from agents.text.mentions import DocumentEntities, entities_of

MAX_MENTIONS_IN_A_SENTENCE = 16  # more is only a list of names, with very many pairs
MAX_PAIRS = 20_000  # of mentions in a document, which is several times what the longest news has
MAX_FINDINGS = 500  # of each kind in a document


def extract(parsed: ParsedPost, config: PolarizationConfig) -> PolarizationFeatures | None:
    body = parsed.body
    if body.lang != "en":
        return None
    tree = Tree(body)
    linked = entities_of(parsed)
    quotations = add_pronouns(body, tree, linked) if parsed.entity_ids is None else []
    features = PolarizationFeatures(linked.entities, [], [], [])
    pairs = 0
    for _, grouped in groupby(linked.mentions, lambda mention: mention.sentence):
        mentions = list(grouped)[:MAX_MENTIONS_IN_A_SENTENCE]
        if (pairs := pairs + comb(len(mentions), 2)) > MAX_PAIRS:
            break
        if body.heads[mentions[0].head] < 0:
            continue
        features.ties += [tie for tie in ties(tree, mentions, linked.entities) if tie.a != tie.b]
        features.stances += stances(body, tree, linked, mentions)
        if config.graph_path_score:
            features.attitudes += by_path(tree, mentions)
        else:
            features.attitudes += by_model(body, tree, mentions, shipped_model())
    _add_quoted(body, tree, linked, quotations, features)
    strongest_last = sorted(features.attitudes, key=lambda a: abs(a.score))
    strongest = {(a.sentence, a.holder, a.target): a for a in strongest_last}
    distinct = {(s.sentence, s.holder, s.phrase): s for s in features.stances}
    features.attitudes = [strongest[key] for key in sorted(strongest)[:MAX_FINDINGS]]
    features.stances = list(distinct.values())[:MAX_FINDINGS]
    features.ties = list({(t.sentence, t.a, t.b): t for t in features.ties}.values())[:MAX_FINDINGS]
    return features


def _add_quoted(
    body: Parsed,
    tree: Tree,
    linked: DocumentEntities,
    quotations: list[Quotation],
    features: PolarizationFeatures,
) -> None:
    """What a quotation says is its speaker's attitude, even in a sentence that omits the speaker."""
    by_head = {mention.head: mention for mention in linked.mentions}
    for start, end, speaker in quotations:
        for token in range(start, end):
            if body.deps[token] not in ("nsubj", "nsubjpass", "poss"):
                continue
            if not (score := round(tree.judgement(tree.chain(token)).score, 2)):
                continue
            sentence = linked.sentence_of(token)
            if (target := by_head.get(token)) and target.entity != speaker.entity:
                features.attitudes.append(Attitude(speaker.entity, target.entity, score, sentence, 0.0))
            elif body.pos[token] == "NOUN" and (phrase := wording(body, tree, token)):
                features.stances.append(Stance(speaker.entity, phrase, score, sentence))
