"""Extracts the bias word lists of Recasens et al. from the `nela-features` package.

python -m training.bias_words
"""

import ast
import json
from importlib.metadata import distribution
from pathlib import Path

from agents.credibility.bias_words import LISTS

CREDIT = (
    "The lists of Marta Recasens, Cristian Danescu-Niculescu-Mizil and Dan Jurafsky, 'Linguistic Models for "
    "Analyzing and Detecting Biased Language' (ACL 2013), as shipped in nela-features 3.0.1 by Benjamin D. "
    "Horne, under the licence below."
)
CLASSES = {
    "lemma": "bias_words",
    "hedge": "hedges",
    "factive": "factives",
    "implicative": "implicatives",
    "report": "report_verbs",
}


def main() -> None:
    # The source is read and not imported, since importing it needs NLTK's corpora.
    package = distribution("nela-features")
    source = Path(str(package.locate_file("nela_features/nela_features.py"))).read_text(encoding="utf-8")
    lists = next(
        ast.literal_eval(node.value)
        for node in ast.parse(source).body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "ACL13_DICT"
    )
    classes = {
        name: sorted(entry for entry in lists[theirs] if entry[:1].isalpha())
        for name, theirs in CLASSES.items()
    }
    table = {"credit": CREDIT, "licence": package.read_text("LICENSE"), "classes": classes}
    LISTS.write_text(json.dumps(table) + "\n")


if __name__ == "__main__":
    main()
