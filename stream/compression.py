"""Zstandard for the rows in Redis, with a dictionary of their field names and of common English."""

import threading
from functools import cached_property
from pathlib import Path

import zstandard

# Stored rows cannot be read without this very file, so it must never change.
DICTIONARY = Path(__file__).with_name("rows.zstd-dictionary")
LEAST_BYTES = 96  # a shorter row gains too little to repay the time
MAGIC = zstandard.FRAME_HEADER  # how every Zstandard frame begins, and no JSON does


class _Contexts(threading.local):
    """Making a context takes far longer than a small row does, and threads cannot share one."""

    @cached_property
    def compressor(self) -> zstandard.ZstdCompressor:
        return zstandard.ZstdCompressor(dict_data=_dictionary(), write_dict_id=False)

    @cached_property
    def decompressor(self) -> zstandard.ZstdDecompressor:
        return zstandard.ZstdDecompressor(_dictionary())


def _dictionary() -> zstandard.ZstdCompressionDict:
    return zstandard.ZstdCompressionDict(DICTIONARY.read_bytes())


_contexts = _Contexts()


def compressed(row: bytes) -> bytes:
    return row if len(row) < LEAST_BYTES else min(row, _contexts.compressor.compress(row), key=len)


def decompressed(stored: bytes) -> bytes:
    return _contexts.decompressor.decompress(stored) if stored.startswith(MAGIC) else stored
