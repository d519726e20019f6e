import hashlib
from concurrent.futures import ThreadPoolExecutor

from stream.compression import DICTIONARY, compressed, decompressed

ROW = (
    b'{"text":"The council said on Monday that the ferry would sail again by the end of the year.","time":%d}'
)


def test_the_dictionary_that_stored_rows_need_has_not_changed():
    assert hashlib.sha256(DICTIONARY.read_bytes()).hexdigest().startswith("0bf6db21d6dde868")


def test_even_a_short_row_shrinks_and_an_uncompressed_one_is_read_as_it_is():
    assert len(compressed(ROW % 1)) < 0.8 * len(ROW)
    assert decompressed(ROW % 1) == ROW % 1
    assert compressed(b"true") == b"true"


def test_threads_may_compress_and_decompress_at_once():
    rows = [(ROW % number) * 50 for number in range(2000)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda row: decompressed(compressed(row)), rows)) == rows
