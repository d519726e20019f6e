"""Which posts and accounts a stream has sent, so that it passes on only the notices that concern them.

It is a Bloom filter: it holds no id, never forgets one, and as it fills only lets more notices through.
"""

import struct
import zlib
from base64 import b64decode, b64encode
from hashlib import blake2b

_BYTES = 2**17  # after 50,000 posts, about one in 60 of the other notices passes


class SentIds:
    def __init__(self, saved: str = "") -> None:
        self._bits, self._saved = bytearray(zlib.decompress(b64decode(saved)) if saved else _BYTES), saved

    def add(self, id: str) -> None:
        self._saved = ""
        for byte, bit in _places(id):
            self._bits[byte] |= 1 << bit

    def __contains__(self, id: str) -> bool:
        return all(self._bits[byte] >> bit & 1 for byte, bit in _places(id))

    def saved(self) -> str:
        self._saved = self._saved or b64encode(zlib.compress(self._bits, 1)).decode()
        return self._saved


def _places(id: str) -> list[tuple[int, int]]:
    hashes = struct.unpack("<3I", blake2b(id.encode(), digest_size=12).digest())
    return [divmod(number % (8 * _BYTES), 8) for number in hashes]
