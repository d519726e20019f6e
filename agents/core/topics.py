"""The topics that more than one agent knows. Each `Analysis` has one of its own besides."""

import re

from agents.core.alerts import Alert, AlertRaised, AudiencesMerged
from agents.core.events import Accepted, DeleteNotice, Event, Forgotten, Reparse, RoundEnd
from stream.topics import Rejected, Topic

_DELETE_NOTICE = re.compile(rb'"action"\s*:\s*"(?:delete_post|delete_account|edit_post)"')


def _is_delete_notice(value: bytes) -> bool:
    """These come in floods among the posts, and have the same effect before their post as after it."""
    return bool(_DELETE_NOTICE.search(value))


ARTICLES: Topic[bytes] = Topic("articles", bytes, public=True, weight=40)
TWEETS: Topic[bytes] = Topic("tweets", bytes, public=True, weight=2)
# One partition each, so that a later instruction overrules an earlier one, and each keeps its place
# among the documents.
REFERENCES: Topic[bytes] = Topic("references", bytes, partitioned=False, public=True, permanent=True)
WATCHES: Topic[bytes] = Topic("watches", bytes, partitioned=False, public=True, permanent=True)
FEEDBACK: Topic[bytes] = Topic("feedback", bytes, partitioned=False, public=True, permanent=True)
CORRECTIONS: Topic[bytes] = Topic(
    "corrections", bytes, partitioned=False, public=True, permanent=True, any_order=_is_delete_notice
)
INPUTS = (ARTICLES, TWEETS, REFERENCES, WATCHES, FEEDBACK, CORRECTIONS)

ACCEPTED: Topic[Accepted] = Topic("accepted", Accepted, partitioned=False, weight=10)
REPARSE: Topic[Reparse | RoundEnd] = Topic("reparse", Reparse | RoundEnd)
ForAlerts = AlertRaised | AudiencesMerged | Event
RAISED: Topic[ForAlerts] = Topic("raised", ForAlerts, partitioned=False)
DEAD_LETTERS: Topic[Rejected | Forgotten | DeleteNotice] = Topic(
    "dead-letters", Rejected | Forgotten | DeleteNotice, partitioned=False
)

ALERTS: Topic[Alert] = Topic("alerts", Alert, partitioned=False, public=True)
REJECTED: Topic[Rejected] = Topic("rejected", Rejected, partitioned=False, public=True)
