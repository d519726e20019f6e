"""Builds the alert for a finding."""

from agents.core.alerts import Alert, Evidence
from agents.core.identity import iso_time
from agents.depth.tables import Finding

QUOTED_TWEETS = 5


def alert_of(finding: Finding, at: int) -> Alert:
    members, confirmation = finding.members, finding.confirmation
    status = "confirmed" if confirmation else "unverified"
    return Alert(
        id=finding.id,
        kind="depth",
        at=iso_time(at),
        score=round(finding.depth * (1 - 0.5 ** (len(members) - 1)), 3),
        title=f"{len(members)} voices add to what is known of {finding.subject} ({status})",
        story=finding.stories[0],
        entities=[finding.subject],
        evidence=[Evidence(text=m.text, document=m.document, url=m.url) for m in members[:QUOTED_TWEETS]],
        cites=[confirmation.document] if confirmation else [],
        detail={
            "subject": finding.subject,
            "status": status,
            "confirmed_by": confirmation and confirmation.document,
            "voices": len(members),
            "cohesion": finding.cohesion,
            "depth": finding.depth,
        },
    )
