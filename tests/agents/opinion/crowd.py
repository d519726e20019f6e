"""A fictional crowd's tweets about a ferry."""

from tests.support import tweet

GLAD = "I love the wonderful new ferry, great trip number {}, so happy!"
ANGRY = "I hate the awful new ferry, terrible trip number {}, so angry."
PLAIN = "The ferry leaves from pier {} on Tuesday at noon."


def crowd(wording, numbers, *, story="ferry", hours=0, **fields):
    return [
        tweet(
            f"t{n}", wording.format(n), story=story, hours=hours + n / 60, **{"source": f"@user{n}", **fields}
        )
        for n in numbers
    ]
