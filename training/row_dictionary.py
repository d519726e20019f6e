"""Builds the Zstandard dictionary with which rows are compressed in Redis.

python -m training.row_dictionary DATA/allsides/articles.jsonl.gz OUT

Zstandard's own trainer would copy passages of the articles, so the content is chosen here.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from backports import zstd  # `zstandard` cannot finalize a dictionary

import newsloom
from benchmarks.common import read_rows

ARTICLES, ANALYSED = 2_000, 400  # from the end of the file, which the benchmarks do not read
PHRASES = 6_000
ROWS_A_TABLE, LEAST_ROWS = 100, 20
# What stands between two values of a row: field names, brackets and constants.
_SYNTAX = re.compile(rb'[\]}"]*(?:[,{]"[a-z_$]+":(?:true|false|null|"en"|[\[{"\]}]*))+')


def common_phrases(texts: Iterable[str]) -> str:
    """Of one to three lower-case words. The commonest come last, where they are cheapest to refer to."""
    counts = Counter[str]()
    for text in texts:
        words = re.findall(r"[\w’]+|[^\w\s]", text)
        runs = (words[at : at + length] for length in (1, 2, 3) for at in range(len(words)))
        counts.update(list(dict.fromkeys(" ".join(run) for run in runs if all(map(str.islower, run)))))
    common = [phrase for phrase, _ in counts.most_common(PHRASES) if len(phrase) > 3]
    inside = {part for each in common for part in (each.partition(" ")[2], each.rpartition(" ")[0])}
    return " ".join(phrase for phrase in reversed(common) if phrase not in inside)


def common_syntax(rows: Iterable[bytes]) -> bytes:
    counts = Counter(piece for row in rows for piece in dict.fromkeys(_SYNTAX.findall(row)))
    return b"".join(piece for piece, count in reversed(counts.most_common()) if count >= LEAST_ROWS)


articles = read_rows(Path(sys.argv[1]))[-ARTICLES:]
tables: dict[str, list[bytes]] = {}
client = newsloom.analyze([{"kind": "watch", "id": "senate", "query": "Senate"}, *articles[-ANALYSED:]])
for (table, _), stored in client.engine.store.dump().items():
    tables.setdefault(table, []).extend(bytes(row) for _, row in stored if len(row) > 64)
samples = [row for rows in tables.values() for row in rows[-ROWS_A_TABLE:]]
content = common_phrases(article["text"] for article in articles).encode() + common_syntax(samples)
# This adds the tables of how often each byte and each length occurs.
dictionary = zstd.finalize_dict(zstd.ZstdDict(content, is_raw=True), samples, len(content) + 500, 3)
Path(sys.argv[2]).write_bytes(dictionary.dict_content)
