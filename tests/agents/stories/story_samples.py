"""Fictional news for the tests of stories."""

import random
from contextlib import contextmanager
from unittest.mock import patch

import agents.core.routing
from agents.core.events import DocumentAdded
from tests.support import article

FERRY = [
    (
        "Ferry runs aground off Skarvik",
        "The ferry Nordlys ran aground off Skarvik on Monday with 212 passengers aboard. "
        "Captain Ingrid Halvorsen told the coastguard that the rudder had jammed in thick fog. "
        "Lifeboats from Skarvik harbour took the passengers ashore within two hours. "
        "The owner, Boreal Lines, cancelled all crossings to Tindholm until further notice. "
        "Divers found a long gash in the hull below the car deck.",
    ),
    (
        "Passengers rescued from grounded Skarvik ferry",
        "Lifeboats rescued every passenger from the Nordlys after the ferry grounded in fog near Skarvik. "
        "Boreal Lines said a jammed rudder was the likely cause and praised Captain Ingrid Halvorsen. "
        "The coastguard laid booms around the hull in case diesel leaked into the harbour. "
        "Islanders on Tindholm were left without crossings, and shops there rationed bread.",
    ),
    (
        "Tugs free the ferry Nordlys from Skarvik reef",
        "Tugs pulled the grounded ferry Nordlys off a reef near Skarvik at high tide, the coastguard said. "
        "Inspectors questioned Captain Ingrid Halvorsen about the fog and examined the rudder. "
        "Boreal Lines promised refunds to the passengers and chartered a catamaran for Tindholm crossings. "
        "Welders will patch the hull in a dry dock.",
    ),
]
MUSEUM = [
    (
        "Thieves steal Orsolo portrait from Calder Museum",
        "Thieves stole a portrait by Benedetta Orsolo from the Calder Museum in Wexcombe overnight. "
        "Curator Amos Whitlock said the gang cut the canvas from its frame after disabling an alarm. "
        "Detectives recovered a ladder and a glove from the gallery roof. "
        "Insurers valued the painting at several million pounds and offered a reward.",
    ),
    (
        "Detectives hunt gang behind Calder Museum theft",
        "Wexcombe detectives hunted the gang that stole the Orsolo portrait from the Calder Museum. "
        "The thieves climbed a ladder to the gallery roof, and the alarm never rang. "
        "Amos Whitlock, the curator, begged them to keep the fragile canvas dry. "
        "Auction houses were warned that the painting might be offered for sale.",
    ),
]
VINEYARD = (
    "Frost ruins Almeda grape harvest",
    "A late frost destroyed the buds in vineyards across the Almeda valley, growers reported. "
    "Rosa Quintana of the wine cooperative feared the smallest vintage in decades. "
    "Farmers burned straw bales between the vines to warm the air. "
    "The agriculture ministry pledged cheap loans.",
)
CHESS = (
    "Teenager wins Drenmark chess title",
    "Pavel Ilyin, a schoolboy from Drenmark, won the national chess championship with a queen sacrifice. "
    "He beat grandmaster Olga Brandt in a tense endgame that lasted past midnight. "
    "His coach credited daily puzzles and long swims.",
)


def news(id, sample, **fields):
    title, text = sample
    return article(id, **{"text": text, "title": title, "source": f"Paper {id}", **fields})


def ferry(count=3, **fields):
    return [news(f"f{i}", sample, hours=i, **fields) for i, sample in enumerate(FERRY[:count])]


def museum(**fields):
    return [news(f"m{i}", sample, hours=i, **fields) for i, sample in enumerate(MUSEUM)]


def invented(id, *vocabularies, lang="sw", **fields):
    """An article in no real language, drawn from word lists, for streams of an exact make-up."""
    chance = random.Random(id)
    words = [
        word for vocabulary in vocabularies for word in chance.sample(vocabulary, len(vocabulary) * 4 // 5)
    ]
    chance.shuffle(words)
    sentences = [f"Na {' '.join(words[at : at + 9])}." for at in range(0, len(words), 9)]
    return article(id, " ".join(sentences), **{"source": f"Paper {id}", "lang": lang, **fields})


def vocabulary(seed, words=30, names=10):
    chance = random.Random(seed)
    made = [
        "".join(chance.choice("bdgklmprstvz") + chance.choice("aeiou") for _ in range(4))
        for _ in range(words + names)
    ]
    return made[:words] + [word.capitalize() for word in made[words:]]


def groups(service):
    """The documents' ids, story by story."""
    found = {}
    for id, document in service.documents.items():
        found.setdefault(document["story"], []).append(id)
    return sorted(sorted(ids) for ids in found.values())


def story_of(service, id):
    return service.story(service.documents[id]["story"])


def originals(service):
    return {id: row["duplicate_of"]["id"] for id, row in service.documents.items() if row["duplicate_of"]}


@contextmanager
def told():
    """The events that the analyses are sent meanwhile."""
    events = []

    def forward(context, analyses, event):
        events.append(event)
        agents.core.routing.forward(context, analyses, event)

    with patch("agents.stories.store.forward", forward):
        yield events


def added_by_id(events):
    return {event.document.ref.id: event for event in events if isinstance(event, DocumentAdded)}


def arriving_at(seconds):
    return patch("time.time", return_value=1_790_000_000 + seconds)
