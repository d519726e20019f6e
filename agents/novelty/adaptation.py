"""What one story or watch learns from its user's labels. The shipped weights never change."""

from collections.abc import Hashable

from msgspec import Struct, field

from agents.text.hashes import fingerprint32
from agents.text.linear import logit

MAX_SHIFT = 4.0  # in log odds: however many labels there are, the shipped model still counts
MAX_WORDS = 500
_LEARNING_RATE = 1.0


class Adapter(Struct):
    """A logistic regression on a sentence's words, which corrects the shipped model's log odds.

    It has no intercept: a story's first sentences are nearly all new, and would teach that all are.
    """

    words: dict[int, float] = field(default_factory=dict)  # by fingerprint, the last taught last

    def shift(self, stems: list[str]) -> float:
        learned = sum(self.words.get(word, 0.0) * value for word, value in _vector(stems).items())
        return min(max(learned, -MAX_SHIFT), MAX_SHIFT)

    def learn(self, stems: list[str], unadapted: float, label: bool) -> float:
        """`unadapted` is the shipped model's score for the sentence. Only its mistakes teach anything.

        Gives the step that each word's weight took, which is the same for all.
        """
        from river import linear_model, optim

        offset, vector = logit(unadapted) + self.shift(stems), _vector(stems)
        if (offset >= 0) == label:
            return 0.0
        # River learns the step to take, on top of the present score as a fixed intercept.
        model = linear_model.LogisticRegression(
            optim.SGD(_LEARNING_RATE), intercept_init=offset, intercept_lr=0
        )
        model.learn_one(dict[Hashable, float](vector.items()), label)
        steps = model.weights
        for word in vector:
            self.words[word] = round(self.words.pop(word, 0.0) + steps[word], 4)
        self.words = dict(list(self.words.items())[-MAX_WORDS:])
        return round(float(next(iter(steps.values()), 0.0)), 4)

    def unlearn(self, stems: list[str], step: float) -> None:
        for word in _vector(stems).keys() & self.words.keys():
            self.words[word] = round(self.words[word] - step, 4)


def _vector(stems: list[str]) -> dict[int, float]:
    return dict.fromkeys(map(fingerprint32, stems), (len(stems) or 1) ** -0.5)


class Adapters(Struct):
    relevant: Adapter = field(default_factory=Adapter)
    novel: Adapter = field(default_factory=Adapter)
    labels: int = 0

    def teach(self, label: str, stems: list[str], unadapted: float, value: bool) -> float:
        self.labels += 1
        return self.of(label).learn(stems, unadapted, value)

    def of(self, label: str) -> Adapter:
        return self.novel if label == "novel" else self.relevant
