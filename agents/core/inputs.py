"""What users publish, once it has been validated. Times are Unix seconds."""

from typing import Literal

from msgspec import Struct, field

from agents.core.documents import Sentence
from agents.core.identity import DocRef
from agents.core.watches import AlertOn
from agents.parsed import Parsed


class GivenEntity(Struct, frozen=True):
    start: int  # character offsets into the text
    end: int
    id: str
    type: str = ""


class Post(Struct, kw_only=True):
    """An article or a tweet."""

    kind: Literal["article", "tweet"]
    ref: DocRef
    time: int
    dated: bool = True  # if not, its date was missing or wrong, and `time` is its arrival
    title: str = ""
    text: str = ""
    url: str | None = None
    lang: str | None = None
    story: str | None = None
    subject: str | None = None
    author: str | None = None  # the platform's id of the account, by which its notices name it
    alias: str | None = None  # another id, by which a delete notice may name it
    repost_of: str | None = None  # the original's id; its source may be another
    reply_to: str | None = None  # the id or alias of the tweet that it answers
    links: list[str] = field(default_factory=list)  # the pages a tweet points to
    entities: list[GivenEntity] | None = None
    backfill: bool = False
    cut_off: bool = False  # cleaning found that its text stops within a sentence


class Reference(Struct, kw_only=True):
    subject: str
    text: str
    lang: str | None = None
    fetched: bool = False  # the service got it from Wikipedia, so it never replaces a user's own


class Watch(Struct, kw_only=True):
    id: str
    query: str | None  # None removes it
    alert_on: AlertOn = "about"
    archive: bool = False  # it starts from the retained documents, which raise no alerts


class Feedback(Struct, kw_only=True):
    document: DocRef
    label: Literal["relevant", "novel", "sentiment"]
    value: bool | str | None  # a string for sentiment; None takes back one of the other two labels
    sentence: int | None = None
    watch: str | None = None


class ParsedPost(Struct, kw_only=True, dict=True):
    """What each analysis's `extract` is given. Its sentences are `body.sentences`, in order."""

    post: Post
    title: Parsed | None
    body: Parsed  # the cleaned text; the title again if there is no text
    entity_ids: list[str] | None = None  # the user's own, one for each of `body.entities`
    vector: bytes = b""  # as in `Document`, but empty unless it is a parsed English article
    reference: bool = False  # what is already known of `post.subject`, not news
    enabled: bool = True  # the user has enabled its language's models
    sentences: list[Sentence] = field(default_factory=list)  # with the scores of the analyses in `uses`
