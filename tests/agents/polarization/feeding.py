"""Feeds the polarization agent ready-made features, so that long streams need no parsing."""

from itertools import combinations, count

from agents.core.documents import Document, Sentence
from agents.core.events import DocumentAdded, StoryState
from agents.core.identity import DAY, DocRef
from agents.polarization.records import FEATURES, Attitude, PolarizationFeatures, Stance
from agents.text.mentions import Named
from stream.codec import encode
from stream.topics import Input
from tests.support import START, EmbeddedService, plain

NORTH = ["Ana Ruiz", "Bo Lind", "Cy Marsh"]
SOUTH = ["Di Okafor", "Eli Voss", "Fay Tan"]
STORY = StoryState(id="s", title="", title_from=None, subject=None, articles=1, voices=1)


def two_camps(north=NORTH, south=SOUTH, across=-0.9):
    friends = [(a, b, 0.9) for camp in (north, south) for a, b in combinations(camp, 2)]
    return friends + [(a, b, across) for a in north for b in south]


class Feed(EmbeddedService):
    def __init__(self, **settings):
        self._numbers = count()
        super().__init__(**settings)

    def added(self, attitudes=(), stances=(), *, source=None, days=0, backfill=False, **event):
        number = next(self._numbers)
        names = list(dict.fromkeys([*(n for a in attitudes for n in a[:2]), *(s[0] for s in stances)]))
        at = names.index
        features = PolarizationFeatures(
            [Named(name, "person", 1) for name in names],
            [Attitude(at(a), at(b), score, i, score) for i, (a, b, score) in enumerate(attitudes)],
            [],
            [Stance(at(a), phrase, score, i) for i, (a, phrase, score) in enumerate(stances, len(attitudes))],
        )
        document = Document(
            kind="article",
            ref=DocRef(source or f"Outlet {number % 7}", str(number)),
            time=START + round(days * DAY),
            arrived=START,
            lang="en",
            backfill=backfill,
            sentences=[Sentence(f"{a} on {b}, report {number}.") for a, b, _ in (*attitudes, *stances)],
            features=FEATURES.pack(features),
        )
        return DocumentAdded(document=document, story=STORY, voice=document.ref.source, **event)

    def take(self, events):
        self.engine.send(Input("polarization", encode(event)) for event in events)
        return self.send()

    def report(self, attitudes=(), stances=(), *, times=1, **options):
        return self.take([self.added(attitudes, stances, **options) for _ in range(times)])

    @property
    def graph(self):
        return plain(self.client.graph())

    @property
    def edges(self):
        return {(edge["a"], edge["b"]): edge for edge in self.graph["edges"]}

    @property
    def camps(self):
        return sorted(sorted(camp["names"]) for camp in self.graph["fellowships"])

    @property
    def changes(self):
        return [alert["detail"]["change"] for alert in self.alerts("polarization")]
