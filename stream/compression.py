"""Zstandard for the rows in Redis, which are mostly text."""

import sys

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

LEAST_BYTES = 512  # a shorter row gains too little to repay the time
MAGIC = b"\x28\xb5\x2f\xfd"  # how every Zstandard frame begins, and no JSON does


def compressed(row: bytes) -> bytes:
    return row if len(row) < LEAST_BYTES else zstd.compress(row)


def decompressed(stored: bytes) -> bytes:
    return zstd.decompress(stored) if stored.startswith(MAGIC) else stored
