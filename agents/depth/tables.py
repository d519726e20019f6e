"""What the depth agent stores. In this package, a *topic* is the key of one subject in one language."""

from msgspec import Struct, field

from agents.core import labels
from agents.core.identity import DocRef, TweetIds, stable_id, subject_key
from agents.core.tables import Table

MAX_PAGES = 5_000  # of each kind in a partition; fetched ones are evicted, and a user's own never are
MAX_SHARED_PAGES = 500
MAX_FINDINGS = 2_000


class Page(Struct, kw_only=True):
    """A reference: a text that says what is already known of a subject."""

    subject: str
    lang: str
    sentences: list[str]  # each one's terms


class SharedPage(Struct):
    page: Page
    arrived: float


class Subject(Struct, kw_only=True):
    """A subject that is tweeted about, in one language."""

    name: str
    lang: str
    tweets: int = 0


class ScoredTweet(Struct, kw_only=True, omit_defaults=True):
    """A tweet's depth, which is None until its subject has a reference."""

    story: str
    terms: str
    depth: float | None = None
    post: TweetIds = TweetIds()


class Statement(Struct, kw_only=True, omit_defaults=True):
    """A tweet that may support or dispute a finding."""

    document: DocRef
    story: str
    voice: str  # a hash of its author
    time: int
    text: str
    url: str | None = None
    terms: str
    nouns_and_verbs: list[str]  # without those that name the subject
    negated: list[str] = field(default_factory=list)
    explains: bool = False
    denies: bool = False
    reply_to: str | None = None  # set only if it takes a side on that tweet: it `denies` it, or supports it
    backfill: bool = False
    depth: float | None = None
    post: TweetIds = TweetIds()


class ArticleTerms(Struct, kw_only=True, omit_defaults=True):
    """What an article says, against which findings are checked."""

    story: str
    lang: str
    sentences: list[str]  # each one's lemmas; empty for boilerplate
    negations: list[int] = field(default_factory=list)
    denials: list[int] = field(default_factory=list)
    quoted: dict[int, str] = field(default_factory=dict)  # the text of its first negations and denials


class Confirmation(Struct):
    """The sentence of an article that confirms a finding, or contradicts it."""

    document: DocRef
    sentence: int


class Finding(Struct, kw_only=True):
    """Something that several tweets say and the reference lacks."""

    id: str
    topic: str
    subject: str
    lang: str
    at: int
    members: list[Statement]  # one for each independent voice, the most typical first
    disputes: list[Statement] = field(default_factory=list)
    agreements: list[Statement] = field(default_factory=list)  # replies that support it, and add no voice
    confirmation: Confirmation | None = None
    contradiction: Confirmation | None = None
    cohesion: float = 0.0
    depth: float = 0.0
    standing: bool = False  # it has the voices, cohesion and depth that it needs
    disputed: bool = False
    alerted: bool = False

    @property
    def stories(self) -> list[str]:
        """The stories of its tweets, starting with that of the most typical tweet."""
        return list(dict.fromkeys(member.story for member in self.members))

    @property
    def key(self) -> str:
        """The row's key names the stories, so that readers find a story's findings from the keys alone."""
        return " ".join([self.id, *sorted(map(stable_id, self.stories))])


def topic_of(subject: str, lang: str) -> str:
    """Tweets are compared only with a reference in their own language."""
    return stable_id(subject_key(subject), lang)


def withdrawal_key(subject: str) -> str:
    return stable_id(subject_key(subject))


def tweet_key(topic: str, document: DocRef) -> str:
    return f"{topic} {document.key}"


def topic_and_document(key: str) -> tuple[str, DocRef]:
    topic, document = key.split(" ", 1)
    return topic, DocRef.from_key(document)


def _quoted_in(_: str, finding: Finding) -> list[str]:
    tweets = finding.members + finding.disputes + finding.agreements
    quoted = [label for tweet in tweets for label in labels.document(tweet.document, tweet.post)]
    cited = filter(None, (finding.confirmation, finding.contradiction))
    return quoted + [label for sentence in cited for label in labels.document(sentence.document)]


PAGES: Table[Page] = Table("depth.pages", Page, cached=8)  # by topic
# Pages from Wikipedia have their own table, so that however many come, they evict none of the user's.
FETCHED: Table[Page] = Table("depth.fetched", Page, cached=8, keep=lambda _: MAX_PAGES, backfill_first=False)
# The user's latest pages, in every partition, since another wording of a subject may belong to any.
SHARED: Table[SharedPage] = Table(
    "depth.shared-pages", SharedPage, cached=8, keep=MAX_SHARED_PAGES, backfill_first=False
)
ARRIVALS: Table[float] = Table("depth.page-arrivals", float)  # when each topic's page arrived
# Its keys are the languages that pages have come in, by which a subject's pages are found.
LANGUAGES: Table[bool] = Table("depth.page-languages", bool)
# When each subject's reference was withdrawn, by `withdrawal_key`. No page is fetched for it again.
WITHDRAWN: Table[float] = Table("depth.withdrawn", float, keep=100_000, backfill_first=False)
SUBJECTS: Table[Subject] = Table("depth.subjects", Subject, cached=2048, keep=2_000)  # by topic
TWEETS: Table[ScoredTweet] = Table(  # by `tweet_key`
    "depth.tweets",
    ScoredTweet,
    belongs_to=lambda key, t: [labels.story(t.story), *labels.document(topic_and_document(key)[1], t.post)],
    groups=lambda key, t: [f"{'unscored' if t.depth is None else 'scored'} {topic_and_document(key)[0]}"],
    keep=lambda config: config.retain_tweets,
)
# By `tweet_key`. The agent deletes a row together with that of `TWEETS`.
WINDOWS: Table[Statement] = Table("depth.windows", Statement, cached=0, keep=20_000)
ARTICLES: Table[ArticleTerms] = Table(  # every partition has them all
    "depth.reports", ArticleTerms, per="document", groups=lambda _, article: [article.story], keep=3_000
)
FINDINGS: Table[Finding] = Table(
    "depth.findings",
    Finding,
    cached=MAX_FINDINGS,
    quotes=_quoted_in,
    groups=lambda _, f: [f"id {f.id}", f"topic {f.topic}", *map(labels.story, f.stories)],
    keep=MAX_FINDINGS,
    backfill_first=False,
)
ALL = (PAGES, FETCHED, SHARED, ARRIVALS, LANGUAGES, WITHDRAWN, SUBJECTS, TWEETS, WINDOWS, ARTICLES, FINDINGS)
