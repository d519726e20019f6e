"""What tweets say that their subject's reference lacks."""

from collections.abc import Mapping
from itertools import chain
from typing import Literal

from msgspec import Struct

from agents.core.identity import DocRef, iso_time, stable_id
from agents.core.query import build
from agents.core.state import DocumentRow, State
from agents.depth import tables
from agents.depth.tables import FETCHED, FINDINGS, LANGUAGES, PAGES, TWEETS, topic_of, tweet_key


class QuotedTweet(Struct):
    text: str
    document: DocRef
    url: str | None


class Confirmation(Struct):
    document: DocRef
    text: str | None


class Finding(Struct):
    id: str
    subject: str
    stories: list[str]
    at: str
    text: str  # the most typical tweet
    status: Literal["confirmed", "unverified", "disputed"]
    voices: int
    cohesion: float
    depth: float
    alerted: bool
    tweets: list[QuotedTweet]
    disputes: list[QuotedTweet]  # the tweets and replies that deny it
    agreements: list[QuotedTweet]  # the replies that support it, which add no voice
    confirmed_by: Confirmation | None
    contradicted_by: Confirmation | None


def findings(state: State, *, story: str | None = None) -> list[Finding]:
    """List what several tweets say about a subject that its reference lacks, the most voices first."""
    wanted = story and stable_id(state.story(story).id)
    keys = [key for key in state.view.keys(FINDINGS) if not wanted or wanted in key.split()[1:]]
    standing = [finding for finding in state.view.many(FINDINGS, keys).values() if finding.standing]
    rows, shown = [], set[str]()
    for finding in sorted(standing, key=lambda finding: (-len(finding.members), -finding.at, finding.id)):
        members = {member.document.key for member in finding.members}
        # When a merge changes their subject, the same tweets can form a finding under each.
        if not members <= shown:
            rows.append(_finding(state, finding))
        shown |= members
    return rows


def depths(state: State, tweets: Mapping[str, DocumentRow]) -> dict[str, float | None]:
    """The depth of each of these tweets that has been compared with a reference."""
    keys = {
        tweet_key(topic_of(row.subject, row.document.lang), row.document.ref): key
        for key, row in tweets.items()
        if row.subject
    }
    return {keys[key]: tweet.depth for key, tweet in state.view.many(TWEETS, list(keys)).items()}


def count_references(state: State, subject: str | None = None) -> int:
    """Count the references, given or fetched and in any language, of one subject or of all."""
    view = state.view
    held = {*view.keys(PAGES), *view.keys(FETCHED)}
    if subject is None:
        return len(held)
    # Release 0.1.0 stored pages without listing their languages.
    languages = view.keys(LANGUAGES) or {page.lang for _, page in chain(*map(view.rows, (PAGES, FETCHED)))}
    return len(held & {topic_of(subject, lang) for lang in languages})


def _sentence(state: State, cited: tables.Confirmation | None) -> Confirmation | None:
    if not cited:
        return None
    rows = state.documents([cited.document.key]).values()
    quoted = (s.text for row in rows for s in row.document.sentences[cited.sentence :])
    return Confirmation(cited.document, next(quoted, None))


def _finding(state: State, finding: tables.Finding) -> Finding:
    confirmation = _sentence(state, finding.confirmation)
    return build(
        Finding,
        finding,
        at=iso_time(finding.at),
        text=finding.members[0].text,
        status="disputed" if finding.disputed else "confirmed" if confirmation else "unverified",
        voices=len(finding.members),
        tweets=[build(QuotedTweet, member) for member in finding.members],
        disputes=[build(QuotedTweet, dispute) for dispute in finding.disputes],
        agreements=[build(QuotedTweet, reply) for reply in finding.agreements],
        confirmed_by=confirmation,
        contradicted_by=_sentence(state, finding.contradiction),
    )
