"""Turns an article's scored sentences into its news and its change to the summary."""

from agents.core.events import DocumentAdded
from agents.novelty import lines
from agents.novelty.analysis import NoveltyConfig
from agents.novelty.article import Article
from agents.novelty.highlights import highlights
from agents.novelty.importance import RatedSentence, weigh
from agents.novelty.memory import Memory
from agents.novelty.records import FEATURES
from agents.novelty.scoring import ScoredSentence
from agents.novelty.summary import commonest_stems, is_stale, revise, superseded
from agents.novelty.tables import Line, Moved, NoveltyState, Update
from agents.text.cascade import Cascade

COMPANION = 0.8  # of the least importance: enough beside a sentence that has it all, or to open a story
SUMMARY_CANDIDATES = 3  # of one article, once the summary is full
RECOUNT = 10  # a story's stems are counted again whenever it has grown by about one part in this
WATCH_RIVALS = 3  # the weakest lines of a watch's summary, which a candidate may replace


def digest(
    event: DocumentAdded,
    article: Article,
    sentences: list[ScoredSentence],
    state: NoveltyState,
    memory: Memory,
    cascade: Cascade | None,
    config: NoveltyConfig,
) -> tuple[Update, Line | None]:
    """Revises `state.summary`, and credits the lines that the article confirms.

    Also gives the article's lead as a line, if it could stand in a story's summary.
    """
    document, update = event.document, Update(time=event.document.time)
    lines.corroborate(state.summary, [] if event.translation else sentences, event.voice)

    weighed = weigh(article, sentences, bool(event.topic and event.topic.terms))
    for news in _news(weighed, event.story.articles == 1, config):
        line = lines.line_of(news, document, event.voice)
        if not is_stale(line, [*state.summary, *state.revisions]):
            line.marks = highlights(news.scored, document.lang)
            update.news.append(line)

    vacancies = max(SUMMARY_CANDIDATES, config.summary_sentences - len(state.summary))
    weighed.sort(key=lambda w: (not w.scored.comparison.revises, -w.quality))
    # A sentence that needs its neighbours may only correct the summary, or start one.
    whole = [w for w in weighed if w.stands_alone or w.scored.comparison.revises]
    chosen = (
        [w for w in whole if not w.scored.redundant][:vacancies] if whole or state.summary else weighed[:1]
    )
    candidates = [lines.line_of(w, document, event.voice) for w in chosen]
    if event.edit:
        _withdraw(event, sentences, candidates, state, update)
    rivals = WATCH_RIVALS if state.query else config.summary_sentences
    revise(state, candidates, memory, config.summary_sentences, rivals, update, cascade)
    if state.query:
        return update, None
    size = event.story.articles
    if size > 1 and (not state.stem_counts or size % (1 + size // RECOUNT) == 0):
        state.stem_counts = commonest_stems(memory)
    leads = (w for w in whole if w.stands_alone and w.scored.index == FEATURES.required(document).lead)
    lead = next((lines.line_of(w, document, event.voice) for w in leads), None)
    if lead and document.lang == "en":
        # The article's own vector is that of its headline and lead, which is near enough and costs nothing.
        lead.vector = document.vector or b""
    return update, lead


def _news(weighed: list[RatedSentence], opens_story: bool, config: NoveltyConfig) -> list[RatedSentence]:
    """The article's best new sentences in their own order, or none if even the best is minor."""
    least = config.novelty_min_importance
    new = [w for w in weighed if w.scored.news and w.importance >= COMPANION * least]
    best = sorted(new, key=lambda w: -w.importance)[: config.novelty_evidence]
    if not best or (best[0].importance < least and not opens_story):
        return []
    return sorted(best, key=lambda w: w.scored.index)


def _withdraw(
    event: DocumentAdded,
    sentences: list[ScoredSentence],
    candidates: list[Line],
    state: NoveltyState,
    update: Update,
) -> None:
    """Drop the lines that an edit took out of their article. One whose terms stay takes the new wording."""
    document = event.document
    texts = {sentence.text for sentence in document.sentences}
    reworded = {" ".join(s.claim.stems): s.claim for s in sentences if s.comparison.repeat}
    for listed in (state.summary, state.revisions):
        for line in [line for line in listed if line.document == document.ref and line.text not in texts]:
            if claim := reworded.get(line.stems):
                line.text, line.figures, line.marks = claim.sentence.text, claim.shape.figures, []
            elif listed is not state.summary:
                listed.remove(line)
            # A line that a candidate supersedes is left to `revise`, which gives a better reason.
            elif not any(superseded(line, candidate) for candidate in candidates):
                listed.remove(line)
                update.removed.append(Moved(line.text, line.document, "edited out of its article"))
