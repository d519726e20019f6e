"""Derives the word table in agents/credibility/data/ from SentiWordNet 3.0.

python -m training.sentiwordnet
"""

import json
from bisect import bisect_right
from collections import defaultdict
from pathlib import Path

from agents.core.downloads import conda_data
from agents.core.settings import CommonConfig
from agents.credibility.sentiwordnet import TABLE

CREDIT = (
    "Derived from SentiWordNet 3.0 by Stefano Baccianella, Andrea Esuli and Fabrizio Sebastiani "
    "(ISTI-CNR), https://github.com/aesuli/SentiWordNet. Senses were averaged and ranked. "
    "This table is under CC BY-SA 4.0, https://creativecommons.org/licenses/by-sa/4.0/."
)
POS = {"a": "ADJ", "n": "NOUN", "r": "ADV", "v": "VERB"}


def word_scores(source: Path) -> dict[tuple[str, str], tuple[float, float]]:
    """Each word's positive and negative score: the mean over its senses, weighted by 1/rank."""
    senses = defaultdict(list)
    for line in source.read_text(encoding="utf-8").splitlines():
        if line[:1] in POS:
            pos, _, positive, negative, terms, _ = line.split("\t")
            for lemma, rank in (term.rsplit("#", 1) for term in terms.split()):
                senses[POS[pos], lemma].append((1 / int(rank), float(positive), float(negative)))
    scores = {}
    for word, rows in senses.items():
        total = sum(weight for weight, _, _ in rows)
        scores[word] = (
            round(sum(weight * positive for weight, positive, _ in rows) / total, 3),
            round(sum(weight * negative for weight, _, negative in rows) / total, 3),
        )
    return scores


def main() -> None:
    corpora = conda_data(CommonConfig.cache, "nltk_data", "2022.05.27") / "lib/nltk_data/corpora"
    scores = word_scores(corpora / "sentiwordnet/SentiWordNet_3.0.0.txt")
    triples = {word: (p, n, round(1 - p - n, 3)) for word, (p, n) in scores.items()}
    columns = [sorted(column) for column in zip(*triples.values(), strict=True)]
    alike: dict[tuple[float, float, float], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for (pos, lemma), triple in sorted(triples.items()):
        if lemma.isalpha():  # the tokenizer splits the others
            alike[triple][pos].append(lemma)
    rows = []
    for triple, words in sorted(alike.items()):
        ranks = [
            round(bisect_right(column, score) / len(column), 4) if score > 0 else 0.0
            for column, score in zip(columns, triple, strict=True)
        ]
        rows.append([[*triple[:2], *ranks], {pos: " ".join(lemmas) for pos, lemmas in words.items()}])
    TABLE.write_text(json.dumps({"credit": CREDIT, "rows": rows}, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
