"""Partitions are read side by side, so an original may come after its reprint."""

import random
import re

import pytest

from agents.polarization.tables import PAIRS, pair_key
from tests.agents.stories.story_samples import FERRY, arriving_at, groups, news, originals, story_of
from tests.support import (
    EmbeddedService,
    check_restarts_and_batches_change_nothing,
    correction,
    plain,
    sample,
)

TEXT = FERRY[0][1]
SHORT = TEXT[: TEXT.index("Lifeboats")]
ATTACK = "Helena Voss criticized Tomas Reyes for ignoring the fog."
ORIGINAL, REPRINT = news("wire", FERRY[0], hours=1), news("reprint", FERRY[0], hours=2)


def with_reprints_first(records):
    places = {record.get("id"): i for i, record in enumerate(records)}
    swapped = list(records)
    for original, reprint in (("a04", "a05"), ("a28", "a29")):
        swapped[places[original]], swapped[places[reprint]] = (
            records[places[id]] for id in (reprint, original)
        )
    return swapped


def test_the_sample_reads_the_same_with_its_reprints_first():
    def seen(service):
        return {
            "originals": originals(service),
            "groups": groups(service),
            "novelty": {
                id: [s["novelty"] for s in row["sentences"]] for id, row in service.documents.items()
            },
            "stories": sorted(
                [
                    re.sub(r"'development': '\w+'", "", repr(row[name]))  # its id is from the first to come
                    for name in ("title", "articles", "reprints", "voices", "summary", "timeline")
                ]
                for row in service.stories.values()
            ),
            "sources": {
                row["source"]: (row["articles"], row["duplicates"]) for row in plain(service.client.sources())
            },
            "told": sorted(line["text"] for alert in service.alerts() for line in alert["evidence"]),
        }

    expected = seen(EmbeddedService(*sample()))
    assert expected["originals"].items() >= {("a05", "a04"), ("a29", "a28")}
    assert seen(check_restarts_and_batches_change_nothing(with_reprints_first(sample()))) == expected


@pytest.mark.parametrize(
    "texts", [(TEXT, TEXT), (SHORT, SHORT), (SHORT, TEXT)], ids=["whole", "short", "both"]
)
def test_an_original_takes_over_from_its_reprints(texts):
    early = [REPRINT | {"text": texts[0]}, news("third", FERRY[0], hours=3, text=texts[1])]
    service = EmbeddedService(*early, ORIGINAL)
    assert originals(service) == {"reprint": "wire", "third": "wire"}
    story = story_of(service, "wire")
    assert (story["articles"], story["reprints"], story["voices"]) == (1, 2, 1)
    assert {line["document"]["id"] for line in story["summary"]} == {"wire"}
    assert service.alerts() == EmbeddedService(*early).alerts()


@pytest.mark.parametrize(
    "fields",
    [{"published_at": "2024-05-01"}, {"published_at": None}, {"backfill": True}, {"hours": 2}],
    ids=["no time of day", "no date", "backfill", "the same time"],
)
def test_the_first_to_come_stays_the_original_where_that_is_in_doubt(fields):
    assert originals(EmbeddedService(REPRINT, news("wire", FERRY[0], **{"hours": 1} | fields))) == {
        "wire": "reprint"
    }


@pytest.mark.parametrize("rebuilt", [False, True])
@pytest.mark.parametrize("records", [(ORIGINAL, REPRINT), (REPRINT, ORIGINAL)], ids=["timely", "late"])
@pytest.mark.parametrize(
    ("forgotten", "left"), [(REPRINT, ["wire"]), (ORIGINAL, [])], ids=["copy", "original"]
)
def test_only_the_original_takes_the_other_along_when_forgotten(forgotten, left, records, rebuilt):
    service, forget = EmbeddedService(), correction("forget", source=forgotten["source"], id=forgotten["id"])
    steps = [(1, records[0]), (2, records[1]), (3, forget)]
    for second, record in steps[-1:] + steps[:-1] if rebuilt else steps:
        with arriving_at(second):
            service.send(record)
    assert list(service.documents) == left


def test_the_graph_counts_the_original_in_place_of_its_reprint():
    def examples(*records):
        tallies = EmbeddedService(*(record | {"text": f"{TEXT} {ATTACK}"} for record in records)).view.rows(
            PAIRS
        )
        return {
            pair: (tally.observations, [list(t.voices) for t in tally.tallies.values()], tally.examples)
            for pair, tally in tallies
        }

    assert pair_key("helena-voss", "tomas-reyes") in (timely := examples(ORIGINAL, REPRINT))
    assert examples(REPRINT, ORIGINAL) == timely


@pytest.mark.parametrize("seed", range(3))
def test_the_originals_and_the_counts_of_sources_do_not_depend_on_the_order(seed):
    def seen(records):
        service = EmbeddedService(*records)
        counts = {
            row["source"]: (row["articles"], row["duplicates"]) for row in plain(service.client.sources())
        }
        return originals(service), counts, sum(story["articles"] for story in service.stories.values())

    articles = [record for record in sample() if record["kind"] == "article"]
    articles += [news(f"copy {hours}", FERRY[0], hours=hours) for hours in range(1, 6)]
    assert seen(random.Random(seed).sample(articles, len(articles))) == seen(articles)
