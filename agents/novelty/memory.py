"""An index of all the sentences that a story or watch has seen."""

from collections.abc import Iterable

from agents.text.hashes import fingerprint32


class Memory:
    """An inverted index whose postings are bit sets: bit i of `masks[key]` says that sentence i has it.

    So a comparison with every sentence at once takes a few operations on integers. Sentences that
    have left the index are `faded`: their keys are still known, but not which went together.
    """

    def __init__(self, faded: Iterable[int] = (), freshness: float = 0.5) -> None:
        self.masks: dict[str, int] = {}
        self.sentences: list[str] = []  # each one's keys, with spaces between
        self.origins: list[str] = []  # the key of the row that holds each one, once it has been saved
        self.anchors = 0  # the bit set of those that name the topic
        self.faded = dict.fromkeys(faded)  # fingerprints of keys and sentences, the oldest first
        self.freshness = freshness  # the running mean of a sentence's share of new stems

    def add(self, keys: list[str], anchor: bool) -> None:
        bit, masks = 1 << len(self.sentences), self.masks
        for key in keys:
            masks[key] = masks.get(key, 0) | bit
        self.sentences.append(" ".join(keys))
        if anchor:
            self.anchors |= bit

    def knows(self, key: str) -> bool:
        return key in self.masks or self.has_faded(key)

    def has_faded(self, text: str) -> bool:
        return bool(self.faded) and fingerprint32(text) in self.faded

    def fade(self, count: int, limit: int) -> None:
        """Take the oldest `count` sentences out of the index, and keep `limit` fingerprints at most."""
        gone = self.sentences[:count]
        for text in dict.fromkeys((*gone, *" ".join(gone).split())):
            self.faded.pop(mark := fingerprint32(text), None)
            self.faded[mark] = None
        if len(self.faded) > limit:
            self.faded = dict.fromkeys(list(self.faded)[-limit:])
        self.masks = {key: rest for key, mask in self.masks.items() if (rest := mask >> count)}
        self.anchors >>= count
        del self.sentences[:count], self.origins[:count]


def count_matches(masks: Iterable[int]) -> list[int]:
    """Counts, for each sentence, the masks that have it. Item n holds bit n of every sentence's count."""
    planes: list[int] = []
    for carry in masks:
        place = 0
        for plane in planes:
            planes[place] = plane ^ carry
            carry &= plane
            if not carry:
                break
            place += 1  # noqa: SIM113
        else:
            planes.append(carry)
    return planes


def best_match(planes: list[int], among: int) -> tuple[int, int]:
    """The highest count of a `count_matches` in the bit set `among`, and the last sentence with it, or -1."""
    count = 0
    for plane in reversed(planes):
        count *= 2
        if best := among & plane:
            among, count = best, count + 1
    return count, among.bit_length() - 1 if count else -1
