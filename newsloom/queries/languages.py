"""How much each language's press has written of an actor."""

from collections import Counter
from typing import Annotated

from msgspec import Struct

from agents.core.query import Arg
from agents.core.state import State
from agents.stories.tables import ENTRIES


class LanguageCoverage(Struct):
    """Counts of retained documents, without reprints and reposts."""

    lang: str
    articles: int
    tweets: int


def entity_languages(
    state: State, name: Annotated[str, Arg("A person, body or place, in any script.")]
) -> list[LanguageCoverage]:
    """Count the documents that mention an actor, by language."""
    keys = state.matching('entity:"{}"'.format(name.replace('"', " ")))
    entries = {key: entry for key, entry in state.view.many(ENTRIES, keys).items() if not entry.original}
    older = state.documents(key for key, entry in entries.items() if not entry.lang)  # of release 0.1.0
    counts = Counter(
        (older[key].document.lang if key in older else e.lang, e.kind) for key, e in entries.items()
    )
    languages = {lang for lang, _ in counts if lang}
    found = [LanguageCoverage(lang, counts[lang, "article"], counts[lang, "tweet"]) for lang in languages]
    return sorted(found, key=lambda each: (-each.articles, -each.tweets, each.lang))
