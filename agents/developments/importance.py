"""How much a development matters, from 0 to 1, on one scale for all stories."""

from math import log, log1p
from zlib import crc32

from msgspec import Struct

from agents.core.identity import DAY
from agents.developments.model import Model, Signals
from agents.text.linear import sigmoid

FOLLOW_UP_WINDOW = 2 * DAY
FOLLOW_UP_SHIFT = 2.0  # an article on a development's aftermath scores about this far below a report of it
MIN_FOLLOW_UP = 0.05
TWEET_WEIGHT = 0.25  # not fitted, for want of labels: 200 accounts weigh about as much as a second publisher
SKETCH_BITS = 1024


class Attention(Struct, kw_only=True, omit_defaults=True):
    """Importance never falls as a count rises."""

    major: float  # how major its first report sounds
    voices: int = 1  # independent publishers of its articles, comment included
    follow_ups: float = 0.0  # the sum of `follow_up` over articles that are not its own
    accounts: int = 0  # that tweeted about it


def follow_up(odds: float, seconds_apart: int) -> float:
    """What an article that is near a development, but does not join it, adds to its `follow_ups`."""
    share = sigmoid(odds + FOLLOW_UP_SHIFT)
    return round(share, 3) if share >= MIN_FOLLOW_UP and abs(seconds_apart) <= FOLLOW_UP_WINDOW else 0.0


def importance_signals(attention: Attention) -> Signals:
    return {
        "major": attention.major,
        "voices": log(max(attention.voices, 1)),
        "follow_ups": log1p(attention.follow_ups),
    }


def importance(attention: Attention, model: Model) -> float:
    tweets = TWEET_WEIGHT * log1p(attention.accounts)
    return sigmoid(model.importance.logit(importance_signals(attention)) + tweets)


def with_account(sketch: bytes, account: str) -> bytes:
    """Adds an account to a bitmap that counts accounts without naming them (linear counting)."""
    bits = int.from_bytes(sketch) | 1 << crc32(account.encode()) % SKETCH_BITS
    return bits.to_bytes(SKETCH_BITS // 8)


def count_accounts(sketch: bytes) -> int:
    empty = max(SKETCH_BITS - int.from_bytes(sketch).bit_count(), 1)
    return round(SKETCH_BITS * log(SKETCH_BITS / empty))
