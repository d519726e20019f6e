"""The labels that users have given to sentences, which the dashboard shows as marks."""

from msgspec import Struct

from agents.core.alerts import Alert
from agents.core.identity import DocRef
from agents.core.state import DocumentRow, State
from agents.novelty.tables import judgement_table, row_key, story_scope, watch_scope


class SentenceLabels(Struct):
    """The first three fields are those that feedback on the sentence needs."""

    document: DocRef
    sentence: int
    watch: str | None  # whose labels these are; None for its story's
    relevant: bool | None  # this and the next are None until a user has said
    novel: bool | None


def labels(state: State, source: str, id: str) -> list[SentenceLabels]:
    """List a document's sentences, each with the labels that you have given it in its story."""
    return _labels(state, state.document(DocRef(source, id)), None)


def alert_labels(state: State, alert: Alert) -> list[SentenceLabels]:
    """Those of the sentences that an alert on news quotes: in its watch, or once that has gone, its story."""
    if alert.kind not in ("story", "novelty"):
        return []
    found = []
    for key, row in state.documents({quote.document.key: None for quote in alert.evidence}).items():
        known, texts = _labels(state, row, alert.watch) or _labels(state, row, None), row.document.sentences
        for words in (quote.text.strip("… ") for quote in alert.evidence if quote.document.key == key):
            found += [each for each in known if words in texts[each.sentence].text][:1]
    return found


def _labels(state: State, row: DocumentRow, watch: str | None) -> list[SentenceLabels]:
    ref, watch = row.document.ref, None if watch == row.story else watch
    scope = watch_scope(watch) if watch else story_scope(row.story)
    if not (judgement := state.view.get(judgement_table(scope, row.document.kind), row_key(scope, ref.key))):
        return []
    given = judgement.labels
    return [
        SentenceLabels(ref, i, watch, given.get(f"relevant {i}"), given.get(f"novel {i}"))
        for i in range(len(row.document.sentences))
    ]
