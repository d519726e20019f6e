"""What one story or watch learns from its user's labels. The shipped weights never change."""

from collections.abc import Hashable

from msgspec import Struct, field

from agents.novelty.memory import fingerprint
from agents.novelty.model import logit

MAX_SHIFT = 4.0  # in log odds: however many labels there are, the shipped model keeps a say
MAX_WORDS = 500
_LEARNING_RATE = 0.6
_STEPS = 3


class Adapter(Struct):
    """A logistic regression on a sentence's words, which corrects the shipped model's log odds."""

    bias: float = 0.0
    words: dict[int, float] = field(default_factory=dict)  # by fingerprint, the last taught last

    def shift(self, stems: list[str]) -> float:
        learned = sum(self.words.get(word, 0.0) * value for word, value in _vector(stems).items())
        return min(max(self.bias + learned, -MAX_SHIFT), MAX_SHIFT)

    def learn(self, stems: list[str], unadapted: float, label: bool) -> None:
        """`unadapted` is the shipped model's score for the sentence."""
        from river import linear_model, optim

        vector = _vector(stems)
        model = linear_model.LogisticRegression(
            optim.SGD(_LEARNING_RATE * 2),
            # The shipped score enters as an offset, which is to say with a weight that stays 1.
            intercept_init=logit(unadapted) + self.shift(stems),
            intercept_lr=_LEARNING_RATE / 8,
        )
        start = model.intercept
        for _ in range(_STEPS):
            model.learn_one(dict[Hashable, float](vector.items()), label)
        self.bias = round(min(max(self.bias + model.intercept - start, -MAX_SHIFT / 2), MAX_SHIFT / 2), 4)
        steps = model.weights
        for word in vector:
            self.words[word] = round(self.words.pop(word, 0.0) + steps[word], 4)
        self.words = dict(list(self.words.items())[-MAX_WORDS:])


def _vector(stems: list[str]) -> dict[int, float]:
    return dict.fromkeys(map(fingerprint, stems), (len(stems) or 1) ** -0.5)


class Adapters(Struct):
    relevant: Adapter = field(default_factory=Adapter)
    novel: Adapter = field(default_factory=Adapter)
    labels: int = 0

    def teach(self, label: str, stems: list[str], unadapted: float, value: bool) -> None:
        (self.novel if label == "novel" else self.relevant).learn(stems, unadapted, value)
        self.labels += 1
