"""The main names of a text or a story."""

from collections import Counter

from agents.core.stories import Story

CONSIDERED = 40
KEY_ENTITIES = 6


def in_full(counts: Counter[str]) -> list[str]:
    """The names, the commonest first, with "Varga" counted as the "Ilona Varga" that is also there."""
    common = counts.most_common(CONSIDERED)
    full: dict[str, str] = {}
    for name, _ in common:
        if " " in name:
            full.setdefault(name.casefold(), name)
            full.setdefault(name.rpartition(" ")[2].casefold(), name)
    folded: dict[str, int] = {}
    for name, count in common:
        known = full.setdefault(name.casefold(), name)
        folded[known] = folded.get(known, 0) + count
    return sorted(folded, key=folded.__getitem__, reverse=True)


def key_entities(story: Story) -> list[str]:
    counts: Counter[str] = Counter()
    for headline in (each for each in story.headlines if each.lang == story.headlines[0].lang):
        counts.update({name: 12 - rank for rank, name in enumerate(headline.names)})
    return in_full(counts)[:KEY_ENTITIES]
