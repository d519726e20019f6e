"""Scores each article, keeps each source's running statistics, and says when its writing shifts."""

from agents.core.agent import AnalysisAgent
from agents.core.alerts import Alert, Evidence
from agents.core.documents import OPINION_FROM
from agents.core.events import DocumentAdded
from agents.core.identity import UNKNOWN_SOURCE, iso_time, stable_id
from agents.credibility import orientation, running
from agents.credibility.analysis import CredibilityConfig
from agents.credibility.balance import balance_of
from agents.credibility.drift import Shift, find_shift
from agents.credibility.factors import CAVEAT, FACTORS, Factor, ScoredSentence, factors_of, scored_sentences
from agents.credibility.records import FEATURES, CredibilityFeatures
from agents.credibility.tables import ARTICLES, PHRASES, SOURCES, ArticleScores, Source
from agents.credibility.wires import is_reprint
from stream.agent import Context

WATCHED: dict[Factor, str] = {"opinion": "opinionated", "bias": "loaded"}
CHECK_EVERY = 3  # articles


class CredibilityAgent(AnalysisAgent):
    def __init__(self, context: Context, config: CredibilityConfig) -> None:
        super().__init__(context, config)
        self._config = config
        self._articles, self._sources = self.table(ARTICLES), self.table(SOURCES)
        self._phrases = self.table(PHRASES, on_delete=self._drop_phrase)
        self._counts = {int(key): hits for key, hits in self._phrases.scan()}

    def on_document(self, event: DocumentAdded) -> None:
        document, features = event.document, FEATURES.of(event.document)
        if event.only_moved:
            if (key := document.ref.key) in self._articles:
                self._articles[key] = self._articles[key]  # renewed, so that it lasts as long as the document
            return
        sentences = scored_sentences(features, event.boilerplate) if features else []
        original = not event.edit and event.duplicate_of is None
        if original and not event.moved:  # the phrases of a former reprint were counted with its original
            self._count_phrases(sentences)
        scored = self._score(event, features, sentences) if features and sentences else None
        if scored:
            self._articles[document.ref.key] = scored
        else:
            self._articles.discard(document.ref.key)
        if event.edit:
            return

        source = self._sources.get(document.ref.source) or Source(first=document.time, last=document.time)
        source.first, source.last = min(source.first, document.time), max(source.last, document.time)
        source.min_articles = self._config.credibility_min_articles
        source.articles += original
        source.duplicates += not original
        if event.copy_changed:  # its earlier count, as a duplicate or an original, is taken back
            source.articles = max(source.articles - (not original), 0)
            source.duplicates = max(source.duplicates - original, 0)
        if original and scored and scored.wire_copy:
            source.wire_copy += 1
        elif original and scored:
            running.add_article(source, scored, sentences, self._config.credibility_window)
            if source.measured % CHECK_EVERY == 0 and document.ref.source != UNKNOWN_SOURCE:
                self._check_for_shift(source, event)
        self._sources[document.ref.source] = source

    def _count_phrases(self, sentences: list[ScoredSentence]) -> None:
        found = [phrase for sentence in sentences for phrase in sentence.style.phrases]
        for key, hits in orientation.updated_counts(self._counts, found).items():
            self._counts[key] = self._phrases[str(key)] = hits

    def _drop_phrase(self, key: str, *_: object) -> None:
        del self._counts[int(key)]

    def _score(
        self, event: DocumentAdded, features: CredibilityFeatures, sentences: list[ScoredSentence]
    ) -> ArticleScores:
        if event.moved and (earlier := self._articles.get(event.document.ref.key)):
            orientations = earlier.orientations  # it comes from the archive, which keeps no phrases
        else:
            orientations = [orientation.orientation(self._counts, each.phrases) for each in features.styles]
        skipped = set(event.boilerplate)
        known = [value for i, value in enumerate(orientations) if value is not None and i not in skipped]
        return ArticleScores(
            time=event.document.time,
            factors=factors_of(sentences, round(sum(known), 3) if known else None),
            balance=balance_of([sentence.opinion for sentence in sentences]),
            orientations=orientations,
            duplicate=event.duplicate_of is not None,
            wire_copy=is_reprint(features.agency, event.document.ref.source),
        )

    def _check_for_shift(self, source: Source, event: DocumentAdded) -> None:
        entries = [entry for entry in source.recent if (entry.time, entry.number) >= source.steady_since]
        for factor in WATCHED:
            column = FACTORS.index(factor)
            shift = find_shift([e.values[column] or 0.0 for e in entries], self._config.credibility_min_shift)
            # Only an article from after a shift may announce it.
            if shift and any(entry.number == source.measured for entry in entries[shift.at :]):
                # The next shift is measured from here, where the writing has surely changed.
                source.steady_since = entries[-1].time, entries[-1].number
                if not event.quiet:
                    self.alert(_alert(event, factor, shift, entries[shift.at].time))
                return


def _alert(event: DocumentAdded, factor: Factor, shift: Shift, since: int) -> Alert:
    """The alert quotes the article's most opinionated sentence for a rise, and its least for a fall."""
    document, before, after = event.document, shift.before, shift.after
    rising = after.mean > before.mean
    quoted = document.sentences[-1 if rising else 0]
    return Alert(
        id=stable_id("credibility", document.ref.key, factor),
        kind="credibility",
        at=iso_time(document.time),
        score=round(min(0.4 + 1.5 * abs(after.mean - before.mean), 1.0), 4),
        title=(
            f"{document.ref.source}'s writing has become {'more' if rising else 'less'} {WATCHED[factor]}: "
            f"{before.mean:.2f} to {after.mean:.2f} (style, not truth)"
        ),
        source=document.ref.source,
        evidence=[
            Evidence(
                text=quoted.text,
                document=document.ref,
                url=document.url,
                style="opinion" if (quoted.opinion or 0) >= OPINION_FROM else "fact",
            )
        ],
        detail={
            "factor": factor,
            "since": iso_time(since),
            "before": {"articles": before.count, "mean": round(before.mean, 4)},
            "after": {"articles": after.count, "mean": round(after.mean, 4)},
            "note": CAVEAT,
        },
    )
