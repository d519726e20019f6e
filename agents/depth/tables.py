from msgspec import Struct, field

from agents.core.identity import DocRef, TweetIds, stable_id
from agents.core.tables import Table


class Page(Struct, kw_only=True):
    """A reference."""

    subject: str
    lang: str
    sentences: list[str]  # each one's terms


class Subject(Struct, kw_only=True):
    """A subject that is tweeted about, in one language."""

    name: str
    lang: str
    tweets: int = 0


class Judged(Struct, kw_only=True, omit_defaults=True):
    story: str
    terms: str
    depth: float | None = None
    post: TweetIds = TweetIds()


class Witness(Struct, kw_only=True, omit_defaults=True):
    """A tweet that may support or dispute a finding."""

    document: DocRef
    story: str
    voice: str  # a digest
    time: int
    text: str
    url: str | None = None
    terms: str
    nouns_and_verbs: list[str]  # less those that name the subject
    negated: list[str] = field(default_factory=list)
    explains: bool = False
    denies: bool = False
    backfill: bool = False
    depth: float | None = None
    post: TweetIds = TweetIds()


class Report(Struct, kw_only=True, omit_defaults=True):
    """What an article says, against which findings are checked."""

    story: str
    lang: str
    sentences: list[str]  # each one's lemmas; empty for boilerplate and denials
    negations: list[int] = field(default_factory=list)


class Confirmation(Struct):
    document: DocRef
    sentence: int


class Finding(Struct, kw_only=True):
    """Something that several tweets say and the reference lacks."""

    id: str
    topic: str
    subject: str
    lang: str
    at: int
    members: list[Witness]  # one for each independent voice, the most typical first
    disputes: list[Witness] = field(default_factory=list)
    confirmation: Confirmation | None = None
    cohesion: float = 0.0
    depth: float = 0.0
    standing: bool = False  # it has the voices, cohesion and depth that it needs
    disputed: bool = False
    alerted: bool = False

    @property
    def stories(self) -> list[str]:
        """The most typical tweet's first."""
        return list(dict.fromkeys(member.story for member in self.members))

    @property
    def key(self) -> str:
        """It names the stories, so that readers find a story's findings from the keys alone."""
        return " ".join([self.id, *sorted(map(stable_id, self.stories))])


def subject_key(subject: str) -> str:
    """Subjects match without regard to case or spacing."""
    return " ".join(subject.replace("_", " ").casefold().replace("i̇", "i").replace("ı", "i").split())


def topic_of(subject: str, lang: str) -> str:
    """Tweets are compared only with a reference in their own language."""
    return stable_id(subject_key(subject), lang)


def tweet_key(topic: str, document: DocRef) -> str:
    return f"{topic} {document.key}"


def topic_and_document(key: str) -> tuple[str, DocRef]:
    topic, document = key.split(" ", 1)
    return topic, DocRef.from_key(document)


PAGES: Table[Page] = Table("depth.pages", Page, cached=8)  # by topic
# Those from Wikipedia are apart, so that however many come, they displace none of the user's own.
FETCHED: Table[Page] = Table("depth.fetched", Page, cached=8)
SUBJECTS: Table[Subject] = Table("depth.subjects", Subject, cached=2048)  # by topic
TWEETS: Table[Judged] = Table("depth.tweets", Judged)  # by `tweet_key`
WINDOWS: Table[Witness] = Table("depth.windows", Witness, cached=0)  # by `tweet_key`
REPORTS: Table[Report] = Table("depth.reports", Report)  # by document; every partition has them all
FINDINGS: Table[Finding] = Table("depth.findings", Finding, cached=0)
