"""How much each language's press has written of an actor."""

from typing import Annotated

from msgspec import Struct

from agents.core.query import Arg
from agents.core.state import State
from newsloom.search.hits import aliased
from newsloom.search.query import Search, parsed


class LanguageCoverage(Struct):
    """Counts of retained documents, without reprints and reposts."""

    lang: str
    articles: int
    tweets: int


def entity_languages(
    state: State, name: Annotated[str, Arg("A person, body or place, in any script.")]
) -> list[LanguageCoverage]:
    """Count the documents that mention an actor, by language."""
    query = aliased(parsed('entity:"{}"'.format(name.replace('"', " ")), narrows=True), state.view)
    counts = state.search_index().counts(Search(query, ranked=False))
    languages = {lang for lang, kind in counts if lang and kind != "copy"}
    found = [LanguageCoverage(lang, counts[lang, "article"], counts[lang, "tweet"]) for lang in languages]
    return sorted(found, key=lambda each: (-each.articles, -each.tweets, each.lang))
