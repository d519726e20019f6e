"""Builds agents/stories/tweet_model.json, and scores each event left out (see cards/tweet_stories.md).

python -m training.tweet_stories DATA
"""

import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import msgspec
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logsumexp, softmax
from sklearn.linear_model import LogisticRegression

from agents.core.documents import Document
from agents.core.identity import DocRef
from agents.core.settings import CommonConfig
from agents.stories import tweet_matching
from agents.stories.profile import Profile
from agents.stories.tweet_matching import MODEL, Features, TweetMatcher, TweetModel, best_of
from agents.stories.tweet_wording import wording_of
from agents.text.linear import Linear
from agents.text.vectors import Floats
from agents.text.word_vectors import word_vectors
from benchmarks.stories_harness import cluster, rows_of
from benchmarks.tweet_stories import Stream, crises, report_all, shootings

ON_TOPIC = ["informative", "prose", "words"]
SAME_EVENT = "words meaning hashtag main_name other_name other_country days".split()
RIDGE = 0.05
# A tweet in a wrong story draws the later ones with its hashtags after it. The fit sees each tweet alone
# and misses that cost, so wrong joins count for more, and the weights that prevent them have bounds.
WRONG_COST = 1.5
BOUNDS = {"words": (0.5, None), "other_country": (None, -5.0)}
SHARPNESS = 4.0  # of the smooth maximum over a tweet's candidates
UNRELATED = 0.05  # the share of the unrelated tweets that may join; links and reposts add a few
# The hashtag features depend on where earlier tweets went, so examples are gathered under these weights.
FIRST_GUESS = (
    Linear(-3.6, {"informative": 1.0, "prose": 3.0, "words": 0.1}),
    Linear(-1.0, dict(zip(SAME_EVENT, (0.4, 5.0, 4.0, 2.0, -0.5, -5.0, -1.0), strict=True))),
)


@dataclass
class Choice:
    part: str
    group: str
    candidates: list[Features]
    right: list[bool]


def wording_weights(data: Path, three: Stream) -> list[float]:
    """Informative tweets against the rest, on the crises that have no articles."""
    labels = {row["id"]: row for row in rows_of(data, "crisislex/labels")}
    scored = set(three.parts.values())
    rows = [
        row
        for row in rows_of(data, "crisislex/tweets")
        if row["lang"] == "en" and labels[row["id"]]["event"] not in scored and row["id"] not in three.groups
    ]
    x = [wording_of(row["text"], word_vectors(CommonConfig.cache)) for row in rows]
    y = [labels[row["id"]]["label"] == "informative" for row in rows]
    weights: Floats = LogisticRegression(class_weight="balanced", max_iter=300).fit(x, y).coef_[0]
    return [round(float(weight), 3) for weight in weights]


@contextmanager
def using(models: Mapping[str, TweetModel], parts: Mapping[str, str]) -> Iterator[None]:
    """Match each tweet by the model that is given for its part."""
    ranked = TweetMatcher.ranked

    def switching(matcher: TweetMatcher, tweet: Document, query: Profile) -> list[tuple[float, str]]:
        with patch.object(tweet_matching, "tweet_model", lambda: models[parts[tweet.ref.id]]):
            return ranked(matcher, tweet, query)

    with patch.object(TweetMatcher, "ranked", switching):
        yield


def choices(stream: Stream) -> list[Choice]:
    """What the agent compares each tweet with. That depends on the model, by way of the hashtags."""
    found, compare = [], TweetMatcher.compare

    def recording(matcher: TweetMatcher, tweet: Document, query: Profile) -> dict[str, Features]:
        rows, key = compare(matcher, tweet, query), tweet.ref.id
        usable = {story: row for story, row in rows.items() if "meaning" in row}
        if usable and tweet.ref.key not in matcher.store.archive.entries:  # only as it arrives
            articles = (matcher.store.archive.originals(story, "article") for story in usable)
            events = ({stream.events.get(DocRef.from_key(k).id, "") for k in keys} for keys in articles)
            right = [stream.events.get(key) in each for each in events]
            found.append(Choice(stream.parts[key], stream.groups[key], list(usable.values()), right))
        return rows

    with patch.object(TweetMatcher, "compare", recording):
        cluster(stream.documents)
    return found


def fit_same_event(examples: Sequence[Choice]) -> Linear:
    """Logistic regression on the best right candidate of each tweet, and on its best wrong one."""
    width = max(len(choice.right) for choice in examples)
    x, side = np.zeros((len(examples), width, len(SAME_EVENT) + 1)), np.zeros((len(examples), width))
    for i, choice in enumerate(examples):
        x[i, : len(choice.right)] = [[*(row[name] for name in SAME_EVENT), 1] for row in choice.candidates]
        side[i, : len(choice.right)] = np.where(choice.right, 1, -1)

    def loss(weights: Floats) -> tuple[float, Floats]:
        total, gradient = RIDGE * weights @ weights, 2 * RIDGE * weights
        for sign, cost in ((1, 1), (-1, WRONG_COST)):
            has = (side == sign).any(axis=1)
            logits = SHARPNESS * np.where(side[has] == sign, x[has] @ weights, -1e9)
            best = logsumexp(logits, axis=1) / SHARPNESS
            total += cost * np.logaddexp(0, -sign * best).sum()
            slope = -cost * sign * expit(-sign * best)
            gradient += np.einsum("i,ij,ijk->k", slope, softmax(logits, axis=1), x[has])
        return total, gradient

    bounds = [BOUNDS.get(name, (None, None)) for name in (*SAME_EVENT, "bias")]
    *weights, bias = minimize(loss, np.zeros(x.shape[2]), jac=True, bounds=bounds).x.round(2).tolist()
    return Linear(bias, dict(zip(SAME_EVENT, weights, strict=True)))


def fit(examples: Sequence[Choice], wording: list[float]) -> TweetModel:
    same = fit_same_event([c for c in examples if c.group in ("informative", "headline", "other_crisis")])
    judged = [choice for choice in examples if choice.group in ("informative", "not_related")]
    x = np.array([best_of(choice.candidates, ON_TOPIC) for choice in judged])
    y = np.array([choice.group == "informative" for choice in judged])
    weights = LogisticRegression(C=10, class_weight="balanced").fit(x, y).coef_[0].round(2)
    matched = [max(same.logit(row[n] for n in SAME_EVENT) for row in c.candidates) > 0 for c in judged]
    threshold = np.quantile(np.where(matched, x @ weights, -10)[~y], 1 - UNRELATED, method="higher")
    on_topic = Linear(-math.ceil(threshold * 100) / 100, dict(zip(ON_TOPIC, weights.tolist(), strict=True)))
    return TweetModel(on_topic, same, wording)


def train(three: Stream, alike: Stream, wording: list[float]) -> TweetModel:
    parts = three.parts | alike.parts
    with using(dict.fromkeys(parts.values(), TweetModel(*FIRST_GUESS, wording)), parts):
        examples = choices(three) + choices(alike)
    models = {part: fit([c for c in examples if c.part != part], wording) for part in set(parts.values())}
    print("Each event by a model that was fitted without it:")
    with using(models, parts):
        report_all(three, alike)
    return fit(examples, wording)


def main(data: Path) -> None:
    three = crises(data)
    MODEL.write_bytes(
        msgspec.json.encode(train(three, shootings(data), wording_weights(data, three))) + b"\n"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
