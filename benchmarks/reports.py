"""A report on three watches over a whole corpus, beside stock spaCy and a direct count of the export."""

import argparse
import re
import statistics
import tempfile
from collections import Counter
from pathlib import Path

import newsloom
from agents.core.identity import DocRef
from agents.core.stories import DOCUMENTS
from benchmarks.common import cpu_seconds, read_rows, stock_spacy_seconds
from newsloom.report.formats import as_html

NAMES = ("Trump", "Biden", "Pelosi")
WATCHES = [{"kind": "watch", "id": name, "query": name} for name in NAMES]
WHOLE = {"since": "1970-01-02", "top": 100}


def compare_counts(client):
    """Finds each name in the exported text by a regular expression, and counts by day, kind and source."""
    with tempfile.TemporaryDirectory() as folder:
        client.export(folder)
        documents = read_rows(Path(folder) / "documents.jsonl")
    # No query matches boilerplate, such as an author's biography, and the export does not mark it.
    skipped = {key: row.boilerplate for key, row in client.state.view.rows(DOCUMENTS)}
    texts = []
    for row in documents:
        own = skipped[DocRef(row["source"], row["id"]).key]
        sentences = (sentence["text"] for i, sentence in enumerate(row["sentences"]) if i not in own)
        texts.append(" ".join([row["title"] or "", *sentences]))
    for found in client.report(list(NAMES), **WHOLE).watches:
        name = re.compile(rf"\b{found.watch}(?:s|ed|ing)?\b", re.IGNORECASE)
        direct = [row for row, text in zip(documents, texts, strict=True) if name.search(text)]
        sources = Counter(row["source"] for row in direct)
        equal = {
            "reprints": found.current.reprints == sum(bool(row["duplicate_of"]) for row in direct),
            "days": {day.date: day.documents for day in found.days if day.documents}
            == Counter(row["published_at"][:10] for row in direct),
            "sources": all(sources[row.source] == row.documents for row in found.sources),
        }
        print(f"{found.watch}: {found.current.documents} reported, {len(direct)} counted; equal: {equal}")


def compare_times(client, texts):
    stock = stock_spacy_seconds(texts)
    print(f"stock spaCy reads an article in {stock * 1000:.0f} ms")
    since = WHOLE["since"]
    for name, work in {
        "the report": lambda: client.report(list(NAMES), since=since),
        "its page, with every document": lambda: as_html(
            client.report(list(NAMES), since=since, mentions=True)
        ),
    }.items():
        seconds = statistics.median(cpu_seconds(work) for _ in range(5))
        print(f"{name}: {seconds * 1000:.0f} ms, which is {seconds / stock:.1f} articles")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    articles = read_rows(parser.parse_args().articles)
    client = newsloom.analyze([*WATCHES, *articles])
    compare_counts(client)
    compare_times(client, [row["text"] for row in articles[::100]])
