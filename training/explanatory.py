"""Builds the filter for explanatory tweets: python -m training.explanatory DATA"""

import sys
from pathlib import Path

from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold

from agents.config import Config
from agents.depth.explanatory import EXPLANATORY, MODEL, OTHER, form_features
from agents.depth.rules import broken_rules
from agents.intake.cleaning import clean
from agents.intake.parsing import parse_posts
from agents.opinion.fitting import fit
from agents.opinion.model import Classifier, Model
from agents.opinion.sentiment import SHIPPED
from agents.records.identity import DocRef
from agents.records.inputs import Post
from benchmarks.common import read_rows

FIRST_YEAR = "2013"  # earlier events are kept for scoring
COST = 1.5


def main(data: Path) -> None:
    labels = {row["id"]: row for row in read_rows(data / "crisislex/labels.jsonl.gz")}
    distinct = {
        "".join(filter(str.isalnum, row["text"].lower())): row
        for row in read_rows(data / "crisislex/tweets.jsonl.gz")
        if row["lang"] == "en" and labels[row["id"]]["event"] >= FIRST_YEAR
    }
    rows = list(distinct.values())
    posts = [Post(kind="tweet", ref=DocRef("", r["id"]), time=0, text=r["text"], lang="en") for r in rows]
    parses = [parsed.body for parsed in parse_posts([clean(post) for post in posts], Config())]
    extras = [form_features(parsed, broken_rules(parsed) or []) for parsed in parses]
    truth = [EXPLANATORY if labels[row["id"]]["label"] == "informative" else OTHER for row in rows]
    valences = Model.load(SHIPPED["en"]).valences

    def fitted(numbers: list[int]) -> Model:
        texts, own = [parses[i].text for i in numbers], [extras[i] for i in numbers]
        return fit(texts, [truth[i] for i in numbers], "en", valences=valences, extras=own, cost=COST)

    for train, test in GroupKFold(3).split(rows, groups=[labels[row["id"]]["event"] for row in rows]):
        classifier = Classifier(fitted(train.tolist()))
        scores = [classifier.probabilities(parses[i].text, extras[i])[EXPLANATORY] for i in test]
        print(f"AUC on held-out events: {roc_auc_score([truth[i] == EXPLANATORY for i in test], scores):.3f}")
    fitted(list(range(len(rows)))).save(MODEL)
    print(f"{len(rows):,} tweets")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
