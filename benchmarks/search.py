"""Searches over a whole corpus, beside the time that stock spaCy takes to read one of its articles."""

import argparse
import statistics
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.common import cpu_seconds, read_rows, stock_spacy_seconds
from newsloom.readers.inputs import read_inputs
from newsloom.search.hits import hits
from newsloom.search.index import SearchIndex
from newsloom.search.query import Search, parsed
from newsloom.settings import load_settings
from newsloom.wiring import topology
from stream.embedded import EmbeddedEngine

SEARCHES = (
    "the",
    "president said",
    '"white house" AND (ukraine OR china) NOT tariffs',
    "impeach* source:Reuters",
    "title:(ventilator OR mask)",
    'entity:"Nancy Pelosi"',
    "lang:en",
    "=Apple",
    "senate NEAR/5 investigat*",
)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("articles", type=Path)
options = parser.parse_args()

engine = EmbeddedEngine(topology(load_settings()))
engine.send(read_inputs([str(options.articles)]))
stock = stock_spacy_seconds([row["text"] for row in read_rows(options.articles)[::100]])
with tempfile.TemporaryDirectory() as folder:
    index = SearchIndex(engine, Path(folder) / "index.sqlite")
    print(f"{engine.status().accepted} documents, indexed in {cpu_seconds(index.refresh):.1f} s")
    print(f"stock spaCy reads one in {stock * 1000:.0f} ms")

    def search(wanted):
        index.refresh()
        assert hits(index, engine.view, Search(parsed(wanted)))

    for wanted in SEARCHES:
        seconds = statistics.median(cpu_seconds(partial(search, wanted)) for _ in range(5))
        print(f"{seconds * 1000:6.1f} ms, {seconds / stock:.2f} of that: {wanted}")
