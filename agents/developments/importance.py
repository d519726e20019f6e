"""How much a development matters, from 0 to 1, on one scale for all stories."""

from math import log, log1p

from agents.core.identity import DAY
from agents.developments.model import Model, Signals
from agents.developments.tables import DevelopmentRow, count_voices
from agents.text.hashes import fingerprint
from agents.text.linear import sigmoid

FOLLOW_UP_WINDOW = 2 * DAY
FOLLOW_UP_SHIFT = 2.0  # an article on a development's aftermath scores about this far below a report of it
MIN_FOLLOW_UP = 0.05
TWEET_WEIGHT = 0.25  # not fitted, for want of labels: 200 accounts weigh about as much as a second publisher
SPREAD = 2  # keeps big news apart, where the chances that it is major would all be near 1
SKETCH_BITS = 1024


def follow_up(odds: float, seconds_apart: int) -> float:
    """What an article that is near a development, but does not join it, adds to its `follow_ups`."""
    share = sigmoid(odds + FOLLOW_UP_SHIFT)
    return round(share, 3) if share >= MIN_FOLLOW_UP and abs(seconds_apart) <= FOLLOW_UP_WINDOW else 0.0


def importance_signals(row: DevelopmentRow) -> Signals:
    """The publishers of comment count too."""
    voices = count_voices(row.articles)
    return {"major": row.first.major, "voices": log(voices), "follow_ups": log1p(row.follow_ups)}


def importance(row: DevelopmentRow, model: Model) -> float:
    """The average lone report has 0.5. It never falls as publishers, follow-ups or accounts are added."""
    tweets = TWEET_WEIGHT * log1p(count_accounts(row.accounts))
    odds = model.importance.logit(importance_signals(row)) - model.importance.bias + tweets
    return round(sigmoid(odds / SPREAD), 4)


def with_account(sketch: bytes, account: str) -> bytes:
    """Adds an account to a bitmap that counts accounts without naming them (linear counting)."""
    bits = int.from_bytes(sketch) | 1 << fingerprint(account) % SKETCH_BITS
    return bits.to_bytes(SKETCH_BITS // 8)


def count_accounts(sketch: bytes) -> int:
    empty = max(SKETCH_BITS - int.from_bytes(sketch).bit_count(), 1)
    return round(SKETCH_BITS * log(SKETCH_BITS / empty))
