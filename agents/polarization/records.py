"""What intake extracts from one document. An entity is referred to by its index in `entities`."""

from typing import NamedTuple

from msgspec import Struct

from agents.core.documents import FeatureKey
from agents.text.mentions import Named

CLEAR_ATTITUDE = 0.5  # a weaker one is reported with its document, but makes no edge


class Attitude(Struct, array_like=True):
    holder: int
    target: int
    score: float
    sentence: int
    path_score: float  # POLAR's: the mean polarity of the lexicon's words on the dependency path


class Tie(Struct, array_like=True):
    """Two entities named in one list, or a person named as one of a group."""

    a: int
    b: int
    score: float
    sentence: int


class Stance(Struct, array_like=True):
    """An entity's attitude to a noun phrase."""

    holder: int
    phrase: str
    score: float
    sentence: int


class Observation(NamedTuple):
    score: float
    sentence: int
    holder: str | None  # a name; None for a tie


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
        held = (
            (a.holder, a.target, Observation(a.score, a.sentence, self.entities[a.holder].name))
            for a in self.attitudes
            if abs(a.score) >= CLEAR_ATTITUDE
        )
        tied = ((tie.a, tie.b, Observation(tie.score, tie.sentence, None)) for tie in self.ties)
        found: dict[tuple[str, str], dict[int, Observation]] = {}
        for i, j, observation in (*held, *tied):
            if (a := ids[i]) != (b := ids[j]):
                by_sentence = found.setdefault((a, b) if a < b else (b, a), {})
                by_sentence.setdefault(observation.sentence, observation)
        return {pair: list(observations.values()) for pair, observations in found.items()}


FEATURES = FeatureKey("polarization", PolarizationFeatures)
