"""Keeps findings up to date: who supports them, who disputes them, and whether an article confirms them."""

from collections.abc import Callable, Container, Iterable, Sequence
from statistics import fmean

from agents.core import labels
from agents.core.identity import DocRef, stable_id
from agents.core.storage import Storage
from agents.depth.bisection import cohesion
from agents.depth.claims import Claim, independent, is_same_voice
from agents.depth.grouping import MIN_SIMILARITY, is_candidate, similarity
from agents.depth.records import DepthConfig
from agents.depth.reference_index import DEEP, ReferenceIndex
from agents.depth.stance import Contradicts, calls_false
from agents.depth.tables import ARTICLES, FINDINGS, ArticleTerms, Confirmation, Finding, Statement
from agents.text.vectors import cosines

MAX_FINDINGS_OF_TOPIC = 100
MAX_MEMBERS = 20
CHECKED_ARTICLES = 30  # a finding is checked against this many of each story's latest articles
VOICES_PER_DISPUTE = 5  # one objection holds back a finding of up to this many voices


class Findings:
    def __init__(
        self,
        storage: Storage,
        config: DepthConfig,
        known: Callable[[str], Container[str]],
        contradicts: Contradicts,
    ) -> None:
        """`known` gives the terms of a topic's reference."""
        self._config, self._known, self._contradicts = config, known, contradicts
        self._claims: dict[str, Claim] = {}  # a cache, by the finding's id
        # Articles are opened first, so that a forgotten one is gone before a finding looks for another.
        self._articles = storage.table(ARTICLES)
        self._rows = storage.table(FINDINGS, lambda _, finding, cause: self._delete(finding), self._redact)

    def of(self, label: str) -> list[Finding]:
        """The findings of a topic or a story, the least recently changed first."""
        return [self._rows[key] for key in self._rows.group(label)]

    def add_tweet(self, topic: str, tweet: Statement) -> Finding | None:
        """Count a tweet against the findings it disputes. Gives the finding that it repeats, if any."""
        repeated = None
        for finding in self.of(f"topic {topic}"):
            claim = self._claim(finding)
            answers = _answers(tweet, finding.members)
            if tweet.denies if answers else claim.is_disputed_by(tweet):
                self._add(finding, finding.disputes, tweet)
            elif not repeated and is_candidate(tweet) and self._supports(tweet, finding, claim):
                repeated = finding
                self._add(finding, finding.members, tweet)
            elif answers:
                self._add(finding, finding.agreements, tweet)
        return repeated

    def create(self, finding: Finding, window: Sequence[Statement]) -> list[Statement]:
        """Store a new finding if it meets the thresholds, and give the tweets that it takes up."""
        group = finding.members
        claim = Claim(independent(group, MAX_MEMBERS), finding.lang, self._known(finding.topic))
        agreeing = [tweet for tweet in group if claim.agrees_with(tweet)]
        finding.members = independent(agreeing, MAX_MEMBERS)
        if len(finding.members) < self._config.depth_min_voices or not self._assess(finding).standing:
            return []
        claim = Claim(finding.members, finding.lang, self._known(finding.topic))
        if not any(claim.share_in(member.nouns_and_verbs) for member in finding.members):
            return []  # the tweets are alike in pairs, but no claim is common to most of them
        finding.id = stable_id("depth", finding.topic, *sorted(m.document.key for m in finding.members))
        others = [*window, *(tweet for rival in self.of(f"topic {finding.topic}") for tweet in rival.members)]
        finding.disputes = _one_per_voice(
            tweet
            for tweet in others
            if (tweet.denies if _answers(tweet, agreeing) else claim.is_disputed_by(tweet))
        )
        finding.agreements = _one_per_voice(
            tweet
            for tweet in window
            if _answers(tweet, agreeing) and not tweet.denies and tweet not in agreeing
        )
        self.save(finding, check=True)
        for oldest in self.of(f"topic {finding.topic}")[:-MAX_FINDINGS_OF_TOPIC]:
            self._delete(oldest)
        return agreeing

    def add_article(self, document: DocRef, article: ArticleTerms) -> None:
        self._articles[document.key] = article
        for finding in self.of(labels.story(article.story)):
            if _drop_cited(finding, document.__eq__):
                self.save(finding, check=True)
            elif self._check(finding, document, article):
                self.save(finding)

    def drop(self, topic: str) -> None:
        for finding in self.of(f"topic {topic}"):
            self._delete(finding)

    def rename_story(self, story: str, into: str) -> None:
        for finding in self.of(labels.story(story)):
            for member in finding.members:
                member.story = into if member.story == story else member.story
            self.save(finding, check=True)

    def rescore(self, topic: str, reference: ReferenceIndex) -> None:
        for finding in self.of(f"topic {topic}"):
            for member in finding.members:
                member.depth = reference.depth(member.terms.split())
            self.save(finding)

    def save(self, finding: Finding, *, check: bool = False) -> None:
        """Assess a finding and store it. With `check`, also compare it with its stories' articles."""
        self._delete(finding)
        self._assess(finding)
        for story in finding.stories if check else ():
            for key in self._articles.group(story)[-CHECKED_ARTICLES:]:
                self._check(finding, DocRef.from_key(key), self._articles[key])
        outvoted = VOICES_PER_DISPUTE * len(finding.disputes) >= len(finding.members)
        finding.disputed = outvoted or finding.contradiction is not None
        self._rows[finding.key] = finding

    def _redact(self, _: str, finding: Finding, what: labels.Removal) -> None:
        """Take documents out. A finding left with too few voices is kept, so that it cannot alert twice."""
        for side in (finding.members, finding.disputes, finding.agreements):
            side[:] = [tweet for tweet in side if not labels.covers(what, tweet.document, tweet.post)]
        _drop_cited(finding, lambda document: labels.covers(what, document))
        if finding.members:
            self.save(finding, check=True)
        else:
            self._delete(finding)

    def _add(self, finding: Finding, side: list[Statement], tweet: Statement) -> None:
        supporting = side is finding.members
        known = any(is_same_voice(tweet, t) if supporting else tweet.voice == t.voice for t in side)
        if len(side) < MAX_MEMBERS and not known:
            check = supporting and tweet.story not in finding.stories
            side.append(tweet)
            self.save(finding, check=check)

    def _supports(self, tweet: Statement, finding: Finding, claim: Claim) -> bool:
        if not (claim.share_in(tweet.terms.split()) and claim.agrees_with(tweet)):
            return False
        alike = fmean(similarity(tweet.nouns_and_verbs, member.nouns_and_verbs) for member in finding.members)
        return alike >= MIN_SIMILARITY or claim.is_repeated_by(tweet)

    def _assess(self, finding: Finding) -> Finding:
        similar = cosines([member.nouns_and_verbs for member in finding.members], {})
        typical = dict(zip((m.document for m in finding.members), similar.sum(axis=1).round(6), strict=True))
        finding.members.sort(key=lambda member: (-typical[member.document], member.document))
        finding.cohesion = round(cohesion(similar), 3)
        finding.depth = round(fmean(member.depth or 0 for member in finding.members), 3)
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

    def _check(self, finding: Finding, document: DocRef, article: ArticleTerms) -> bool:
        """Cite the article if it is the first to confirm or contradict the finding, and say if it was."""
        claim, before = self._claim(finding), (finding.confirmation, finding.contradiction)
        if not finding.confirmation and (at := claim.sentence_in(article)) is not None:
            finding.confirmation = Confirmation(document, at)
        for at, says_all in () if finding.contradiction else claim.opposing_sentences(article):
            text = article.quoted.get(at, "")
            if finding.lang != "en" or at not in article.negations + article.denials:
                opposed = says_all
            elif says_all and calls_false(text):
                opposed = True
            else:
                # "The tunnel is not open" negates something else, and the model would miss that.
                on_it = at in article.denials or claim.is_negated_in(text)
                opposed = bool(text) and on_it and self._contradicts(text, finding.members[0].text)
            if opposed:
                finding.contradiction = Confirmation(document, at)
                break
        return before != (finding.confirmation, finding.contradiction)

    def _delete(self, finding: Finding) -> None:
        self._claims.pop(finding.id, None)
        for key in self._rows.group(f"id {finding.id}"):  # its key changes with its stories
            del self._rows[key]


def _answers(reply: Statement, tweets: Iterable[Statement]) -> bool:
    return reply.reply_to is not None and any(tweet.document.id == reply.reply_to for tweet in tweets)


def _drop_cited(finding: Finding, has_gone: Callable[[DocRef], bool]) -> bool:
    """Take out the sentences of articles that have changed or gone, and say whether there were any."""
    before = finding.confirmation, finding.contradiction
    finding.confirmation, finding.contradiction = (None if s and has_gone(s.document) else s for s in before)
    return before != (finding.confirmation, finding.contradiction)


def _one_per_voice(tweets: Iterable[Statement]) -> list[Statement]:
    return list({tweet.voice: tweet for tweet in tweets}.values())[:MAX_MEMBERS]
