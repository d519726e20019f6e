import json
import random

import numpy as np
import pytest
from scipy import stats
from typer.testing import CliRunner

from agents.core.identity import DocRef
from agents.credibility.queries import chain_style
from agents.credibility.source_queries import find_source
from agents.credibility.tables import PHRASES
from newsloom.cli import app
from stream.errors import UserError
from tests.support import (
    EmbeddedService,
    article,
    check_restarts_and_batches_change_nothing,
    correction,
    plain,
    tweet,
)

THINGS = "bridge school harbour library tunnel market clinic museum stadium ferry depot canal tower".split()
TOWNS = "Velmouth Kessock Arden Brannock Tarnby Oxlow Marrick Selby Dunmore Harlan Corby Elston".split()
FACTS = (
    "The {town} council approved {n} repairs to the old {a} near the {b} on Monday.",
    "Officials in {town} said the new {a} and the {b} had a successful opening with {n} guests.",
    "A {a} in {town} was closed for {n} days after a bad fire at the {b}, police said.",
)
OPINIONS = (
    "We should be ashamed of this absurd {a}, a pathetic waste worse than {town}'s {n} {b} blunders.",
    "Frankly, I think the {a} in {town} is a stupid disgrace, and {n} more for the {b} is simply insane.",
    "Why must we tolerate {n} reckless, idiotic lies about the {a} and the {b} in {town}?",
)


def piece(id, templates, source, hours=0, lead="", **fields):
    draw = random.Random(id)
    sentences = (
        t.format(
            town=draw.choice(TOWNS), n=draw.randrange(3, 999), a=draw.choice(THINGS), b=draw.choice(THINGS)
        )
        for t in draw.sample(templates, len(templates))
    )
    return article(id, lead + " ".join(sentences), source=source, hours=hours, **fields)


def run(source, templates, count, start=0, **fields):
    return [piece(f"{source}{n}", templates, source, n, **fields) for n in range(start, start + count)]


PRESS = [*run("Wire", FACTS, 6), *run("Herald", FACTS[:2] + OPINIONS[:1], 6), *run("Blog", OPINIONS, 2)]


@pytest.fixture(scope="module")
def press():
    unsourced = run("unknown", OPINIONS, 6)
    greek = article("el", "Η απεργία στο λιμάνι συνεχίζεται για τρίτη ημέρα.", source="Nea", lang="el")
    return EmbeddedService(
        *PRESS, *unsourced, greek, tweet("t", "What a shameful, idiotic plan!"), credibility_min_articles=5
    )


def values(service, source, factor="opinion"):
    return [(d | d["style"])[factor] for d in service.documents.values() if d["source"] == source]


def test_a_sources_statistics_are_those_of_its_articles(press):
    row = plain(find_source(press.state, "Herald"))
    for factor in ("opinion", "positivity", "bias_share", "so_pmi"):
        its = values(press, "Herald", factor)
        for summary in (row[factor], row["recent"][factor]):
            assert (summary["count"], summary["mean"], summary["sd"]) == pytest.approx(
                (6, np.mean(its), stats.tstd(its))
            )
        recent = row["recent"][factor]
        assert (recent["median"], recent["iqr"]) == pytest.approx((np.median(its), stats.iqr(its)), abs=1e-4)
    assert row["opinion"]["low"] < row["opinion"]["mean"] < row["opinion"]["high"]
    assert row["opinion_share"] == pytest.approx(1 / 3)
    assert row["tagged_share"] == pytest.approx(row["tagged"]["mean"], abs=1e-3)


@pytest.mark.parametrize(
    ("lowest_first", "ranked"), [(False, ["Herald", "Wire"]), (True, ["Wire", "Herald"])]
)
def test_few_articles_and_unknown_never_top_a_ranking(press, lowest_first, ranked):
    rows = plain(press.client.sources(lowest_first=lowest_first))
    assert [row["source"] for row in rows] == [*ranked, "Blog", "Nea", "unknown"]
    assert [(row["rank"], row["uncertain"]) for row in rows] == [(1, False), (2, False), *[(None, True)] * 3]


def test_a_language_without_a_model_is_counted_and_not_scored(press):
    row, document = plain(find_source(press.state, "Nea")), press.documents["el"]
    assert (row["articles"], row["opinion"], row["tagged_share"]) == (1, None, None)
    assert document["opinion"] is document["style"] is document["sentences"][0]["bias"] is None


def test_a_tweet_is_scored_but_is_no_source(press):
    assert press.documents["t"]["opinion"] > 0.5
    assert plain(find_source(press.state, "@someone")) is None


def test_groups_are_compared_by_their_articles(press):
    [row] = plain(
        press.client.compare_sources({"Papers": ["herald", " Blog"], "Wires": ["Wire"]}, factors=["opinion"])
    )
    batch = stats.f_oneway(values(press, "Herald") + values(press, "Blog"), values(press, "Wire"))
    assert (row["anova"]["f"], row["anova"]["p"]) == pytest.approx((batch.statistic, batch.pvalue))
    assert [(pair["a"], pair["b"]) for pair in row["pairs"]] == [("Papers", "Wires")]
    columns = [
        [v for s in ("Herald", "Blog", "Wire") for v in values(press, s, f)] for f in ("opinion", "bias")
    ]
    assert row["correlations"]["bias"] == pytest.approx(stats.pearsonr(*columns).statistic)
    [recent] = plain(
        press.client.compare_sources(
            {"Papers": ["Herald", "Blog"], "Wires": ["Wire"]}, factors=["opinion"], recent=True
        )
    )
    assert recent["anova"] == pytest.approx(row["anova"])
    assert recent["correlations"] == pytest.approx(row["correlations"])
    assert [group["name"] for group in plain(press.client.compare_sources({}))[0]["groups"]] == [
        "Herald",
        "Wire",
    ]


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ({"a": ["Wire"]}, "from 2 to 100"),
        ({"a": ["Wire"], "b": ["Herold"]}, "Did you mean “Herald”"),
        ({"a": ["Wire"], "b": ["wire", "Blog"]}, "more than one side"),
        ({"a": ["Wire"], "b": ["unknown"]}, "not one publisher"),
        ({"a": ["Wire"], "b": []}, "has no sources"),
    ],
)
def test_a_comparison_that_cannot_be_made_says_why(press, groups, message):
    with pytest.raises(UserError, match=message):
        plain(press.client.compare_sources(groups))


def test_reprints_edits_and_moves_do_not_count():
    wire, own = piece("w", FACTS, "Wire"), piece("own", OPINIONS, "Herald")
    service = EmbeddedService(wire, own)
    before = plain(find_source(service.state, "Herald"))
    service.send(
        wire | {"id": "copy", "source": "Herald"},
        piece("agency", FACTS, "Herald", lead="OSLO (AP) — "),
        own | {"text": piece("rewritten", FACTS, "Herald")["text"]},
        correction("move", document={"source": "Herald", "id": "own"}),
    )
    row = plain(find_source(service.state, "Herald"))
    assert (row["articles"], row["duplicates"], row["wire_copy"], row["measured"]) == (2, 1, 1, 1)
    assert row["opinion"] == before["opinion"]
    assert service.documents["own"]["opinion"] < 0.5 < row["opinion"]["mean"]
    assert service.documents["copy"]["opinion"] == service.documents["w"]["opinion"]


def test_a_shift_raises_one_alert_and_a_steady_source_none():
    shifting = run("Herald", FACTS, 30) + run("Herald", OPINIONS, 45, start=30)
    service = EmbeddedService(*shifting, *run("Wire", FACTS, 60))
    [alert] = service.alerts("credibility")
    assert alert["title"].startswith("Herald's writing has become more opinionated")
    assert alert["detail"]["since"] == shifting[30]["published_at"]
    assert alert["detail"]["before"]["mean"] < 0.2 < 0.8 < alert["detail"]["after"]["mean"]
    assert alert["evidence"][0]["style"] == "opinion"

    service.send(correction("forget", **alert["evidence"][0]["document"]))
    assert not service.alerts("credibility")
    assert alert["evidence"][0]["text"] not in service.stored_text()


def test_backfill_raises_no_alert_and_old_news_leaves_the_recent_window_alone():
    history = run("Herald", FACTS, 25, backfill=True) + run("Herald", OPINIONS, 35, start=25, backfill=True)
    service = EmbeddedService(*history, credibility_window=50)
    before = plain(find_source(service.state, "Herald"))
    service.send(*run("Herald", FACTS, 12, start=-500))
    after = plain(find_source(service.state, "Herald"))
    assert not service.alerts("credibility")
    assert after["recent"] == before["recent"]
    assert (after["recent"]["articles"], after["measured"]) == (50, before["measured"] + 12)


def test_restarts_change_nothing_even_as_phrases_are_evicted():
    records = run("Herald", FACTS, 24) + run("Herald", OPINIONS, 24, start=24)
    whole = check_restarts_and_batches_change_nothing(records, credibility_phrases=12)
    assert whole.alerts("credibility")
    assert whole.view.count(PHRASES) == 12


def test_forgetting_a_source_removes_its_row_and_every_mention():
    service = EmbeddedService(*PRESS).send(correction("forget", source="Blog"))
    assert {row["source"] for row in plain(service.client.sources())} == {"Wire", "Herald"}
    assert "Blog0" not in service.stored_text()
    assert "idiotic" not in service.stored_text()


def test_a_story_and_a_chain_show_where_opinion_jumps():
    service = EmbeddedService(
        *(piece(f"w{n}", FACTS * 3, "Wire", n, story="s") for n in (0, 1, 3)),
        piece("column", OPINIONS * 3, "Blog", 2, story="s"),
    )
    style = service.story("s")["style"]
    assert (style["facts"], style["opinions"], style["ratio"], style["steady"]) == (27, 9, 3, False)
    assert [(a["id"], a["jump_from"]) for a in style["articles"] if a["jump_from"] is not None] == [
        ("column", 0)
    ]
    assert [(row["source"], row["opinion_share"]) for row in style["sources"]] == [("Blog", 1), ("Wire", 0)]
    assert style["anova"]["p"] < 0.01
    chain = plain(
        chain_style(service.state, [DocRef("Wire", "w3"), DocRef("Wire", "gone"), DocRef("Wire", "w0")])
    )
    assert (chain["ratio"], chain["steady"], [a["id"] for a in chain["articles"]]) == (
        None,
        True,
        ["w3", "w0"],
    )


@pytest.fixture
def sources(tmp_path, monkeypatch):
    corpus = tmp_path / "press.jsonl"
    records = [*PRESS, *run("[red]Times", FACTS, 2)]
    corpus.write_text("".join(json.dumps(record) + "\n" for record in records))
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    return lambda *words: CliRunner().invoke(app, ["sources", *words, "--corpus", str(corpus)])


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ((), "[red]Times"),
        (("--by", "so_pmi", "--recent"), "uncertain"),
        (("show", "herald"), "The latest 6 articles"),
        (("article", "Blog", "Blog0"), "pathetic waste"),
        (("compare", "Wire", "--group", "Papers=Herald, Blog"), "Scheffé tests of opinion"),
    ],
)
def test_commands_print_tables_labelled_as_style(sources, words, expected):
    printed = " ".join(sources(*words).stdout.split())
    assert expected in printed
    assert "style, not truth" in printed


def test_commands_print_json_and_refuse_a_malformed_group(sources):
    rows = [json.loads(line) for line in sources("compare", "Wire", "Herald", "--json").stdout.splitlines()]
    assert (rows[0]["factor"], rows[0]["anova"]["df_within"]) == ("opinion", 10)
    assert sources("compare", "Wire", "--group", "Herald,Blog").exit_code == 2
    assert sources("--json", "compare").exit_code == 2
