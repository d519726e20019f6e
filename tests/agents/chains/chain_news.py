"""Fictional articles on set subjects, alike within a subject but never copies."""

import random

from tests.support import article

SUBJECTS = {
    "ferry": "ferry harbour captain passenger lifeboat hull reef coastguard anchor cabin tide wreck",
    "inquiry": "inquiry judge witness testimony lawyer verdict hearing jury subpoena appeal affidavit gavel",
    "budget": "budget treasury deficit tax minister bond levy pension audit surplus tariff subsidy",
    "orchard": "orchard apple beekeeper blossom frost harvest cider pollen hive farmer sapling nectar",
}


def news(id, *subjects, hours=0, lead="", **fields):
    rng = random.Random(id)
    words = [word for subject in subjects for word in rng.sample(SUBJECTS[subject].split(), 8)]
    rng.shuffle(words)
    sentences = [
        f"The {a} and the {b} were by the {c} with some {d} at {rng.randrange(100, 999)}."
        for a, b, c, d in zip(*[iter(words)] * 4, strict=True)
    ]
    fields = {"title": f"The {words[0]} {id}", "source": f"Outlet {id}", **fields}
    return article(id, " ".join([lead, *sentences]).strip(), hours=hours, **fields)


def run_of(subject, count, start=0, **fields):
    """Hourly articles, pinned to the story "s" unless told otherwise."""
    fields = {"story": "s", **fields}
    return [news(f"{subject}{n}", subject, hours=n, **fields) for n in range(start, start + count)]


def saga():
    """From a wreck through its inquiry to the budget, a day at a time, with orchards in between."""
    steps = [("ferry",), ("ferry", "inquiry"), ("inquiry",), ("inquiry", "budget"), ("budget",)]
    return [
        *(news(f"step{n}", *subjects, hours=24 * n, story=f"part{n}") for n, subjects in enumerate(steps)),
        *(news(f"orchard{n}", "orchard", hours=20 * n + 1, story="orchards") for n in range(6)),
    ]
