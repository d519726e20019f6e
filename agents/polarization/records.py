"""What intake extracts from one document. An entity is referred to by its index in `entities`."""

from typing import Literal, NamedTuple

from msgspec import Struct

from agents.core.documents import Document, FeatureKey
from agents.text.mentions import Named

CLEAR_ATTITUDE = 0.5  # a weaker one is reported with its document, but makes no edge
SURE_ATTITUDE = 0.62  # an edge needs one sentence as strong as this
HEADLINE = -1  # in place of the index of a sentence
LISTED = 0.4  # the score of a tie between two names in a list
OWN_MEASURE = 0.5  # the score of the stance in "Ruiz's toll plan"
# What a sentence says of a pair. The first three are attitudes; format 1 did not store their direction.
Kind = Literal["forward", "backward", "undirected", "member", "listed"]


class Attitude(Struct, array_like=True):
    holder: int
    target: int
    score: float
    sentence: int
    path_score: float  # POLAR's: the mean polarity of the lexicon's words on the dependency path
    named: bool = True  # whether the sentence names both, so that a reader can check it alone


class Tie(Struct, array_like=True):
    """Two entities named in one list, or a person named as one of a group."""

    a: int
    b: int
    score: float
    sentence: int
    member: bool = False

    @property
    def kind(self) -> Kind:
        """Format 1 stored only the score."""
        return "member" if self.member or self.score > LISTED else "listed"


class Stance(Struct, array_like=True):
    """An entity's attitude to a noun phrase."""

    holder: int
    phrase: str
    score: float
    sentence: int
    vector: bytes = b""  # the phrase's, from `phrase_vector`; the ledger and format 1 have none


class Observation(NamedTuple):
    score: float
    sentence: int
    holder: str | None  # a name; None for a tie
    kind: Kind = "forward"
    named: bool = True


class PolarizationFeatures(Struct):
    entities: list[Named]
    attitudes: list[Attitude]
    ties: list[Tie]
    stances: list[Stance]

    def sentences(self) -> set[int]:
        """The indexes of the sentences in which anything was found."""
        found: list[Attitude | Tie | Stance] = [*self.attitudes, *self.ties, *self.stances]
        return {item.sentence for item in found}

    def without(self, sentences: set[int]) -> "PolarizationFeatures":
        return PolarizationFeatures(
            self.entities,
            [found for found in self.attitudes if found.sentence not in sentences],
            [found for found in self.ties if found.sentence not in sentences],
            [found for found in self.stances if found.sentence not in sentences],
        )

    def between(self, ids: list[str]) -> dict[tuple[str, str], list[Observation]]:
        """For each pair of ids, one observation from each sentence: an attitude, or else a tie."""
        found: dict[tuple[str, str], dict[int, Observation]] = {}

        def add(a: str, b: str, observation: Observation) -> None:
            if a != b:
                found.setdefault((min(a, b), max(a, b)), {}).setdefault(observation.sentence, observation)

        for held in self.attitudes:
            if abs(held.score) >= CLEAR_ATTITUDE:
                a, b, name = ids[held.holder], ids[held.target], self.entities[held.holder].name
                add(
                    a,
                    b,
                    Observation(
                        held.score, held.sentence, name, "forward" if a < b else "backward", held.named
                    ),
                )
        for tie in self.ties:
            add(ids[tie.a], ids[tie.b], Observation(tie.score, tie.sentence, None, tie.kind))
        return {pair: list(observations.values()) for pair, observations in found.items()}


def sentence_texts(document: Document) -> dict[int, str]:
    """By the index that a finding gives."""
    headline = {HEADLINE: document.title.text} if document.title else {}
    return headline | {i: sentence.text for i, sentence in enumerate(document.sentences) if sentence.text}


FEATURES = FeatureKey("polarization", PolarizationFeatures)
