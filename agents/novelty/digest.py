"""Turns an article's verdicts into its news and its change to the summary."""

from agents.novelty import lines
from agents.novelty.config import NoveltyConfig
from agents.novelty.judge import Verdict, headline_of
from agents.novelty.memory import Memory
from agents.novelty.summary import revise
from agents.novelty.tables import Moved, Thread, Update
from agents.records.events import Filed

SUMMARY_CANDIDATES = 3  # of one article, once the summary is full


def digest(
    event: Filed, verdicts: list[Verdict], thread: Thread, memory: Memory, config: NoveltyConfig
) -> Update:
    """Revises `thread.summary`, and credits the lines that the article confirms."""
    document, update = event.document, Update(time=event.document.time)
    held = [line for pace in thread.paces.values() for line in pace.held]
    lines.corroborate([*thread.summary, *held], verdicts, event.voice)

    headline = frozenset(headline_of(document))
    usable = [(place, v) for place, v in enumerate(verdicts) if v.relevant and v.claim.quotable and v.novelty]
    weights = {v.index: lines.importance(v, place, headline) for place, v in usable}
    news = sorted(
        (v for _, v in usable if v.news and weights[v.index] >= config.novelty_min_importance),
        key=lambda v: -weights[v.index],
    )[: config.novelty_evidence]
    for verdict in sorted(news, key=lambda v: v.index):
        line = lines.line_of(verdict, document, event.voice, weights[verdict.index])
        line.marks = lines.marks(verdict, document.lang)
        update.news.append(line)

    room = max(SUMMARY_CANDIDATES, config.summary_sentences - len(thread.summary))
    ranked = sorted((v for _, v in usable), key=lambda v: (not v.comparison.change, -lines.quality(v)))[:room]
    candidates = [lines.line_of(v, document, event.voice, weights[v.index]) for v in ranked]
    revise(thread.summary, candidates, memory, config.summary_sentences, update)
    if event.edit:
        _withdraw(event, thread, update)
    return update


def _withdraw(event: Filed, thread: Thread, update: Update) -> None:
    """Drop the lines that an edit took out of their article."""
    document = event.document
    texts = {sentence.text for sentence in document.sentences}
    for listed in (thread.summary, *(pace.held for pace in thread.paces.values())):
        for line in [line for line in listed if line.document == document.ref and line.text not in texts]:
            listed.remove(line)
            if listed is thread.summary:
                update.removed.append(Moved(line.text, line.document, "edited out of its article"))
