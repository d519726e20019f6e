"""Finds two developments that matching kept apart, although one's report says what the other's does."""

from agents.core.identity import DAY
from agents.developments.records import Profile
from agents.developments.tables import Article, retelling
from agents.text.cascade import Cascade
from agents.text.likeness import cosine

ALIKE = 0.65  # the least cosine of the two articles
ENTAILED = 0.9
VERDICTS = 4  # for one new development


def retellings(a: tuple[Article, Profile], b: tuple[Article, Profile], cascade: Cascade) -> list[int]:
    """The `retelling` for each of the two first reports whose headline or lead the other entails."""
    (first, ours), (second, theirs) = a, b
    if {first.lang, second.lang} != {"en"} or abs(first.time - second.time) > DAY:
        return []
    if cosine(ours.vector, theirs.vector) < ALIKE:
        return []
    return [
        retelling(told.lead, by.lead)
        for told, by in ((first, second), (second, first))
        if any(_says(by, text, cascade) for text in (told.title, told.lead) if text)
    ]


def _says(report: Article, text: str, cascade: Cascade) -> bool:
    verdict = cascade.judge([f"{report.title}.", report.lead] if report.title else [report.lead], text)
    return verdict is not None and verdict.entailed >= ENTAILED
