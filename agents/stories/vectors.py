"""A document's terms, weighted in three views: the whole text, the title and lead, and the names."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain, islice

import numpy as np

from agents.text.vectors import term_ids

LEAD_TERMS = 40
SCALE = 1000  # weights are whole numbers, so that a stored profile is exactly the one in memory
# A term's id, and its weights in the whole text, in the title and lead, and as a name.
ENTRY = np.dtype([("term", "<u4"), ("weights", "<u2", 3)])


def vector_of(title: Sequence[str], text: Sequence[str], names: Collection[str], lang: str) -> bytes:
    """Entries by ascending id. They are packed because the stories agent, which is serial, reads them."""
    counts = Counter(chain(title, text))
    lead = Counter(chain(title, title, islice(text, LEAD_TERMS)))  # its terms are the first of `counts`
    weights = np.zeros((3, len(counts)))
    weights[0] = 1 + np.log(np.fromiter(counts.values(), np.float64, len(counts)))
    weights[1, : len(lead)] = 1 + np.log(np.fromiter(lead.values(), np.float64, len(lead)))
    weights[2] = weights[0] * np.fromiter(map(set(names).__contains__, counts), np.bool_, len(counts))
    weights = np.rint(weights * (SCALE / np.sqrt((weights * weights).sum(axis=1, keepdims=True) + 1e-9)))
    terms, places = np.unique(term_ids(counts, lang), return_index=True)
    entries = np.empty(len(terms), ENTRY)
    entries["term"], entries["weights"] = terms, weights[:, places].T
    return entries.tobytes()
