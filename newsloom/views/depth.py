"""What tweets explain, and what they say that their subject's reference lacks."""

from typing import Any

from agents.depth.tables import FETCHED, FINDINGS, PAGES, TWEETS, Finding, Witness, topic_of, tweet_key
from agents.records.identity import iso_time, stable_id
from agents.stories.tables import DOCUMENTS
from stream.view import View


def add_to_documents(view: View, documents: dict[str, dict[str, Any]]) -> None:
    """Give each tweet `explanatory`, `broken_rules` (numbers from 1 to 9) and `depth`."""
    judged = {}
    for row in documents.values():
        if row["kind"] == "tweet":
            document = row["retained"].document
            reading = document.readings.depth
            row["explanatory"] = reading and reading.explanatory
            row["broken_rules"] = reading and reading.broken_rules
            if row["subject"]:
                judged[tweet_key(topic_of(row["subject"], document.lang), document.ref)] = row
    for key, tweet in view.many(TWEETS, list(judged)).items():
        judged[key]["depth"] = tweet.depth


def add_to_stories(view: View, stories: dict[str, dict[str, Any]], *, detailed: bool) -> None:
    """Give a `detailed` story its `findings`."""
    if detailed:
        for story_id, row in stories.items():
            row["findings"] = findings(view, story_id)


def count_references(view: View, subject: str | None = None) -> int:
    """Those given or fetched, in any language: for one subject, or for all."""
    held = (row for table in (PAGES, FETCHED) for row in view.rows(table))
    return len({topic for topic, page in held if subject is None or topic == topic_of(subject, page.lang)})


def findings(view: View, story: str | None = None) -> list[dict[str, Any]]:
    """What several tweets say and the reference lacks, in one story or in all; the most voices first.

    Fields: `id`, `subject`, `stories`, `at`, `text` (the most typical tweet), `status` (confirmed,
    unverified or disputed), `voices`, `cohesion`, `depth`, `alerted`, `tweets` and `disputes` (each
    `text`, `document`, `url`), and `confirmed_by` (`document`, `text`) or null.
    """
    wanted = story and stable_id(story)
    keys = [key for key in view.keys(FINDINGS) if not wanted or wanted in key.split()[1:]]
    standing = [finding for finding in view.many(FINDINGS, keys).values() if finding.standing]
    rows, shown = [], set[str]()
    for finding in sorted(standing, key=lambda finding: (-len(finding.members), -finding.at, finding.id)):
        members = {member.document.key for member in finding.members}
        # When a merge changes their subject, the same tweets can form a finding under each.
        if not members <= shown:
            rows.append(_finding(view, finding))
        shown |= members
    return rows


def _finding(view: View, finding: Finding) -> dict[str, Any]:
    return {
        "id": finding.id,
        "subject": finding.subject,
        "stories": finding.stories,
        "at": iso_time(finding.at),
        "text": finding.members[0].text,
        "status": "disputed" if finding.disputed else "confirmed" if finding.confirmation else "unverified",
        "voices": len(finding.members),
        "cohesion": finding.cohesion,
        "depth": finding.depth,
        "alerted": finding.alerted,
        "tweets": [_tweet(member) for member in finding.members],
        "disputes": [_tweet(dispute) for dispute in finding.disputes],
        "confirmed_by": _confirmation(view, finding),
    }


def _tweet(witness: Witness) -> dict[str, Any]:
    return {"text": witness.text, "document": witness.document, "url": witness.url}


def _confirmation(view: View, finding: Finding) -> dict[str, Any] | None:
    if not (found := finding.confirmation):
        return None
    row = view.get(DOCUMENTS, found.document.key)
    quoted = row.document.sentences[found.sentence : found.sentence + 1] if row else []
    return {"document": found.document, "text": quoted[0].text if quoted else None}
