"""Keeps findings up to date: who supports them, who disputes them, and whether an article confirms them."""

from collections.abc import Callable, Container, Iterable, Sequence
from statistics import fmean
from typing import Literal

from agents.core.grouped import Grouped
from agents.core.identity import DocRef, stable_id
from agents.core.index import Index
from agents.core.mentions import Mentions, Removal, by_key, mentions_of, target_of
from agents.depth.bisection import cohesion, cosines
from agents.depth.claims import Claim, echoes, independent
from agents.depth.config import DepthConfig
from agents.depth.grouping import TIGHTNESS, is_candidate, likeness
from agents.depth.knowledge import DEEP, Knowledge
from agents.depth.tables import FINDINGS, REPORTS, Confirmation, Finding, Report, Witness
from stream.agent import Context

MAX_FINDINGS, MAX_FINDINGS_OF_SUBJECT = 2_000, 100
MAX_MEMBERS = 20
MAX_REPORTS, CHECKED_REPORTS = 3_000, 30  # in all; of each story, the latest
VOICES_PER_DISPUTE = 5  # one objection holds back a finding of up to this many voices


class Findings:
    def __init__(self, context: Context, config: DepthConfig, known: Callable[[str], Container[str]]) -> None:
        """`known` gives the terms of a topic's reference."""
        self._config, self._known = config, known
        self._rows = context.table(FINDINGS, MAX_FINDINGS, lambda _, finding: self._release(finding))
        self.reports = Grouped(
            context, REPORTS, MAX_REPORTS, lambda _, report: [report.story], mentions=by_key
        )
        self._saved: dict[str, Finding] = {}
        self._places: dict[str, tuple[str, list[str]]] = {}  # each finding's key and groups, as last saved
        self._index, self._claims = Index(), dict[str, Claim]()
        self._mentions = Mentions()
        for _, finding in self._rows.scan():
            self._remember(finding)

    def of(self, kind: Literal["topic", "story"], name: str) -> list[Finding]:
        """The least recently changed first."""
        return [self._saved[finding] for finding in self._index.members(f"{kind} {name}")]

    def hear(self, topic: str, tweet: Witness) -> Finding | None:
        """Count a tweet against the findings it disputes. Gives the finding that it repeats, if any."""
        repeated = None
        for finding in self.of("topic", topic):
            claim = self._claim(finding)
            if claim.is_disputed_by(tweet):
                self._add(finding, finding.disputes, tweet)
            elif not repeated and is_candidate(tweet) and self._supports(tweet, finding, claim):
                repeated = finding
                self._add(finding, finding.members, tweet)
        return repeated

    def found(self, finding: Finding, window: Sequence[Witness]) -> list[Witness]:
        """Keep a new finding if it stands, and give the tweets that it takes from the window."""
        group = finding.members
        claim = Claim(independent(group, MAX_MEMBERS), finding.lang, self._known(finding.topic))
        agreeing = [tweet for tweet in group if claim.agrees_with(tweet)]
        finding.members = independent(agreeing, MAX_MEMBERS)
        if len(finding.members) < self._config.depth_min_voices or not self._assess(finding).standing:
            return []
        claim = Claim(finding.members, finding.lang, self._known(finding.topic))
        if not any(claim.share_in(member.nouns_and_verbs) for member in finding.members):
            return []  # alike in pairs, but with nothing that most of them say
        finding.id = stable_id("depth", finding.topic, *sorted(m.document.key for m in finding.members))
        others = [*window, *(tweet for rival in self.of("topic", finding.topic) for tweet in rival.members)]
        finding.disputes = _one_each(tweet for tweet in others if claim.is_disputed_by(tweet))
        self.save(finding, check=True)
        for oldest in self.of("topic", finding.topic)[:-MAX_FINDINGS_OF_SUBJECT]:
            self._delete(oldest)
        return agreeing

    def report(self, document: DocRef, report: Report, backfill: bool) -> None:
        self.reports.put(document.key, report, backfill)
        for finding in self.of("story", report.story):
            if finding.confirmation and finding.confirmation.document == document:
                finding.confirmation = None
                self.save(finding, check=True)
            elif not finding.confirmation and (found := self._claim(finding).sentence_in(report)) is not None:
                finding.confirmation = Confirmation(document, found)
                self.save(finding)

    def withdraw(self, what: Removal) -> None:
        """Take documents out. A finding left with too few voices is kept, so that it is not told twice."""
        for key in self.reports.rows.mentioning(what):
            self.reports.pop(key)
        target = target_of(what)
        for finding in [self._saved[name] for name in self._mentions.keys(what)]:
            members, disputes = (
                [tweet for tweet in side if target not in mentions_of(tweet.document, tweet.post)]
                for side in (finding.members, finding.disputes)
            )
            if not members:
                self._delete(finding)
                continue
            finding.members, finding.disputes = members, disputes
            if finding.confirmation and target in mentions_of(finding.confirmation.document):
                finding.confirmation = None
            self.save(finding, check=True)

    def drop(self, topic: str) -> None:
        for finding in self.of("topic", topic):
            self._delete(finding)

    def rename_story(self, story: str, into: str) -> None:
        for finding in self.of("story", story):
            for member in finding.members:
                member.story = into if member.story == story else member.story
            self.save(finding, check=True)

    def rejudge(self, topic: str, knowledge: Knowledge) -> None:
        for finding in self.of("topic", topic):
            for member in finding.members:
                member.depth = knowledge.depth(member.terms.split())
            self.save(finding)

    def save(self, finding: Finding, *, check: bool = False) -> None:
        """With `check`, look for an article that confirms it."""
        if finding.id in self._saved:
            self._delete(finding)
        self._assess(finding)
        if check and not finding.confirmation:
            finding.confirmation = self._confirmation(finding)
        self._remember(finding)
        self._rows[finding.key] = finding

    def _add(self, finding: Finding, side: list[Witness], tweet: Witness) -> None:
        supporting = side is finding.members
        known = any(echoes(tweet, other) if supporting else tweet.voice == other.voice for other in side)
        if len(side) < MAX_MEMBERS and not known:
            check = supporting and tweet.story not in finding.stories
            side.append(tweet)
            self.save(finding, check=check)

    def _supports(self, tweet: Witness, finding: Finding, claim: Claim) -> bool:
        if not (claim.share_in(tweet.terms.split()) and claim.agrees_with(tweet)):
            return False
        alike = fmean(likeness(tweet.nouns_and_verbs, member.nouns_and_verbs) for member in finding.members)
        return alike >= TIGHTNESS or claim.is_repeated_by(tweet)

    def _assess(self, finding: Finding) -> Finding:
        similar = cosines([member.nouns_and_verbs for member in finding.members], {})
        typical = dict(zip((m.document for m in finding.members), similar.sum(axis=1).round(6), strict=True))
        finding.members.sort(key=lambda member: (-typical[member.document], member.document))
        finding.cohesion = round(cohesion(similar), 3)
        finding.depth = round(fmean(member.depth or 0 for member in finding.members), 3)
        finding.disputed = VOICES_PER_DISPUTE * len(finding.disputes) >= len(finding.members)
        finding.standing = (
            len(finding.members) >= self._config.depth_min_voices
            and finding.cohesion >= self._config.depth_min_cohesion
            and finding.depth >= DEEP
        )
        return finding

    def _claim(self, finding: Finding) -> Claim:
        if finding.id not in self._claims:
            self._claims[finding.id] = Claim(finding.members, finding.lang, self._known(finding.topic))
        return self._claims[finding.id]

    def _confirmation(self, finding: Finding) -> Confirmation | None:
        for story in finding.stories:
            for key in self.reports.index.members(story)[-CHECKED_REPORTS:]:
                if (sentence := self._claim(finding).sentence_in(self.reports.rows[key])) is not None:
                    return Confirmation(DocRef.from_key(key), sentence)
        return None

    def _delete(self, finding: Finding) -> None:
        del self._rows[self._places[finding.id][0]]
        self._release(finding)

    def _remember(self, finding: Finding) -> None:
        cited = [
            name for t in (*finding.members, *finding.disputes) for name in mentions_of(t.document, t.post)
        ]
        cited += mentions_of(finding.confirmation.document) if finding.confirmation else []
        self._mentions.put(finding.id, cited)
        groups = [f"topic {finding.topic}", *(f"story {story}" for story in finding.stories)]
        self._saved[finding.id], self._places[finding.id] = finding, (finding.key, groups)
        self._index.add(finding.id, groups)

    def _release(self, finding: Finding) -> None:
        del self._saved[finding.id]
        self._mentions.discard(finding.id)
        self._claims.pop(finding.id, None)
        self._index.remove(finding.id, self._places.pop(finding.id)[1])


def _one_each(tweets: Iterable[Witness]) -> list[Witness]:
    return list({tweet.voice: tweet for tweet in tweets}.values())[:MAX_MEMBERS]
