"""Finds the sentence that asserts what a denial denies. Words narrow the field, and the model confirms."""

from collections.abc import Sequence

from agents.disputes.records import Assertion, Denial
from agents.text.attribution import same_speaker
from agents.text.cascade import Cascade

MAX_CALLS = 3  # of the model, for one article
SHARED_EXPLICIT, SHARED_NEGATED = 0.5, 0.75  # of a denied clause's terms
LIKELY, SURE = 0.5, 0.8  # the entailment needed: less where the denial is explicit and the verb is the same


def asserted_by(
    denial: Denial, assertions: Sequence[Assertion], cascade: Cascade
) -> tuple[Assertion, float] | None:
    """The assertion with most of the denied words, if it entails the denied clause."""
    if not (denial.denied and assertions):
        return None
    terms = set(denial.terms)
    best = max(assertions, key=lambda each: len(terms.intersection(each.terms)) + (denial.verb in each.terms))
    shared = len(terms.intersection(best.terms))
    if shared < max(2, len(terms) * (SHARED_EXPLICIT if denial.explicit else SHARED_NEGATED)):
        return None
    same_verb = denial.verb in best.terms
    if not (denial.explicit or same_verb):
        return None
    verdict = cascade.judge([best.statement.text], denial.denied)
    entailed = verdict.entailed if verdict else 0
    return (best, entailed) if entailed >= (LIKELY if denial.explicit and same_verb else SURE) else None


def is_same_denial(a: Denial, b: Denial) -> bool:
    """One speaker who denies things twice in a story is nearly always denying one thing."""
    shared = len({*a.terms} & {*b.terms})
    if a.explicit and b.explicit and a.speaker and b.speaker and same_speaker(a.speaker, b.speaker):
        return shared > 1 or not (a.terms and b.terms)
    return shared >= max(2, 0.6 * max(len(a.terms), len(b.terms)))
