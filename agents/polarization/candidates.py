"""Finds the pairs of mentions that may hold an attitude, and ranks them by a cheap linear model."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, repeat
from math import exp
from pathlib import Path as FilePath
from statistics import fmean
from typing import NamedTuple

from agents.parsed import Parsed
from agents.polarization.english import MUTUAL
from agents.polarization.pair_features import Bundle, PairFeatures, spelled_out
from agents.polarization.records import HEADLINE
from agents.polarization.speakers import Quotation
from agents.polarization.syntax import Path, Tree
from agents.text.mentions import DocumentEntities, Mention, Named

MODEL_FILE = FilePath(__file__).with_name("candidates.npz")
PARTS = ("words", "path", "holder", "target", "pair")
MAX_PATH = 9  # steps; attitudes further apart are rare, and the model cannot tell which they are
# Log odds under which a pair's costliest features are skipped.
LEAST_LOG_ODDS = -1.7
MAX_HEADLINE_MENTIONS = 3
MAX_BUNDLES = 30_000  # whose weights each part of the model remembers
UNRANKED_CHANCE = 0.5  # of an attitude in a headline or a quotation, which the linear model cannot read
_PLACING, _AFTER_DATELINE = ("in", "across", "near", "outside"), (["("], ["—"], ["–"])
_MODIFIERS = ("compound", "amod", "nmod")

# A weight is a complex number: its real part speaks for a positive attitude, its imaginary part for a
# negative one. That sums both at the cost of one.
Model = dict[str, dict[str, complex]]


class Weights(dict[Bundle, complex]):
    """One part of the model. It remembers the weight of each bundle of features that it has met."""

    def __init__(self, by_feature: dict[str, complex]) -> None:
        self._by_feature = by_feature

    def __missing__(self, bundle: Bundle) -> complex:
        if len(self) >= MAX_BUNDLES:
            self.clear()
        weight = self[bundle] = self.of_features(spelled_out(bundle))
        return weight

    def of_features(self, features: list[str]) -> complex:
        return sum(map(self._by_feature.get, features, repeat(0j)), 0j)

    def of_bundles(self, bundles: list[Bundle]) -> complex:
        return sum(map(self.__getitem__, bundles), 0j)


class Candidate(NamedTuple):
    first: Mention  # in the order of the text, or else the speaker of a quotation
    second: Mention
    sentence: int
    # The linear model's, against no attitude: the first is for the second, against it, and the reverse.
    log_odds: tuple[float, float, float, float] | None = None
    path_score: float = 0.0
    wished: bool = False  # whether the sentence only says what others want the first to do

    @property
    def chance(self) -> float:
        """That there is any attitude."""
        return 1 - 1 / (1 + sum(map(exp, self.log_odds))) if self.log_odds else UNRANKED_CHANCE

    @property
    def is_quotation(self) -> bool:
        return self.first.sentence != self.second.sentence


@cache
def shipped_model() -> dict[str, Weights]:
    import numpy as np

    with np.load(MODEL_FILE) as stored:
        features = {part: stored[f"{part}_features"].tobytes().decode().split("\n") for part in PARTS}
        weights = {part: (stored[f"{part}_weights"] @ np.array([1, 1j])).tolist() for part in PARTS}
    return {part: Weights(dict(zip(features[part], weights[part], strict=True))) for part in PARTS}


def without_bystanders(tree: Tree, mentions: list[Mention], entities: list[Named]) -> list[Mention]:
    """Norland does nothing in "Norland senator Ana Ruiz", in "a strike in Norland", or in a dateline.

    Nor do the Greens in "some Greens".
    """
    people = {mention.head for mention in mentions if entities[mention.entity].type == "person"}
    return [m for m in mentions if not _stands_by(tree, m, entities[m.entity].type, people)]


def _stands_by(tree: Tree, mention: Mention, kind: str, people: set[int]) -> bool:
    deps, heads, token = tree.deps, tree.heads, mention.head
    if kind == "group" and tree.is_part(mention.start, token):
        return True
    if kind == "place" or (kind != "person" and mention.start == 0):  # it may be a dateline
        is_dateline = tree.lemmas[mention.end : mention.end + 1] in _AFTER_DATELINE
        if is_dateline or (deps[token] == "pobj" and tree.lemmas[heads[token]] in _PLACING):
            return True
    while deps[token] in _MODIFIERS and heads[token] > token:
        if (token := heads[token]) in people:
            return True
    return False


def in_sentence(parsed: Parsed, tree: Tree, mentions: list[Mention]) -> Iterator[Candidate]:
    if len(mentions) < 2 or not (pairs := list(joined_pairs(tree, mentions))):
        return
    model, span = shipped_model(), parsed.sentences[mentions[0].sentence]
    features, has_cues = PairFeatures(parsed, tree, span), bool(tree.cues_in(span))
    sentence = model["words"].of_features(features.words())
    holding, targeted = {}, {}
    for start, mention in {m.start: m for a, b, _ in pairs for m in (a, b)}.items():
        found = features.mention(mention)
        holding[start], targeted[start] = model["holder"].of_bundles(found), model["target"].of_bundles(found)
    for a, b, path in pairs:
        shared = sentence + model["path"].of_features(features.path_words(path))
        shared += model["pair"].of_bundles(features.pair(a, b, path))
        forward = shared + holding[a.start] + targeted[b.start]
        backward = shared + holding[b.start] + targeted[a.start]
        unlikely = max(forward.real, forward.imag, backward.real, backward.imag) < LEAST_LOG_ODDS
        if unlikely and not has_cues:
            continue
        there, back = tree.frame(a.head, b.head), tree.frame(b.head, a.head)
        if unlikely and not (there and there.cue is not None) and not (back and back.cue is not None):
            continue
        forward += model["pair"].of_bundles(features.directed(a, b, path, there))
        backward += model["pair"].of_bundles(features.directed(b, a, path.reversed(), back))
        log_odds = forward.real, forward.imag, backward.real, backward.imag
        yield Candidate(a, b, a.sentence, log_odds, path_score(tree, path), tree.is_wished(a.head))


def in_headline(mentions: list[Mention]) -> Iterator[Candidate]:
    """The first name with each of the next ones. The parser is lost in a headline's capitals."""
    for other in mentions[1:MAX_HEADLINE_MENTIONS]:
        if other.entity != mentions[0].entity and other.start > mentions[0].end:
            yield Candidate(mentions[0], other, HEADLINE)


def in_quotations(tree: Tree, linked: DocumentEntities, quotations: list[Quotation]) -> Iterator[Candidate]:
    """Those whom a speaker describes, in a sentence that does not name the speaker."""
    by_head = {mention.head: mention for mention in linked.mentions} if quotations else {}
    for start, end, speaker in quotations:
        for target in filter(None, map(by_head.get, range(start, end))):
            apart = target.sentence != speaker.sentence and target.entity != speaker.entity
            if apart and tree.judgement(tree.chain(target.head)).score:
                yield Candidate(speaker, target, target.sentence)


def joined_pairs(tree: Tree, mentions: list[Mention]) -> Iterator[tuple[Mention, Mention, Path]]:
    for a, b in combinations(mentions, 2):
        path = tree.path(a.head, b.head) if a.entity != b.entity and a.end <= b.start else None
        if (
            path
            and len(path.up) + len(path.down) <= MAX_PATH
            and (not tree.one_party(path) or _mutual(tree, path))
        ):
            yield a, b, path


def _mutual(tree: Tree, path: Path) -> bool:
    """As in "Norland and Estovia signed a treaty". Any other list holds no attitude."""
    if path.up or [tree.deps[i] for i in (path.top, *path.down)] != ["nsubj", "conj"]:
        return False
    verb = tree.heads[path.top]
    return not MUTUAL.isdisjoint(tree.lemmas[max(0, verb - 1) : verb + 5])


def path_score(tree: Tree, path: Path) -> float:
    """POLAR's score: the mean polarity of the lexicon's words on the dependency path."""
    values = [tree.polarity(token) for token in path.inner if token in tree.cues]
    return round(fmean(values), 2) if values else 0.0
