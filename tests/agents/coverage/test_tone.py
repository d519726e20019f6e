"""Tone towards a watch's subject, the sentences for and against it, and surges of hostile documents."""

from agents.coverage.tables import MATCHED
from agents.coverage.tone import BUDGET
from agents.text.attitude_model import AttitudeModel
from newsloom.report.formats import as_html, as_text
from tests.agents.coverage.test_surges import WATCH, WORDS, news
from tests.coverage_news import MAY, NEWS, WATCHES
from tests.support import EmbeddedService, article, tweet


def tones(service, watch):
    return {mention.id: mention.tone for mention in service.client.mentions(watch, **MAY)}


def test_tone_is_towards_the_subject_and_not_of_the_whole_text():
    both = (
        "Orrin Ferries is a reckless and incompetent firm. "
        "Islanders praised Kessock Rail for its excellent and generous help."
    )
    service = EmbeddedService(
        *WATCHES,
        article("both", both),
        tweet("angry", "I can't stand Orrin, they lied to us again"),
        article("place", "Three workers were badly hurt in a terrible fire at Orrin."),
        article("german", "Die Reederei Orrin ist eine Schande für die ganze Insel.", lang="de"),
    )
    assert tones(service, "orrin") == {
        "both": "negative",
        "angry": "negative",
        "place": "neutral",
        "german": None,
    }
    assert tones(service, "kessock") == {"both": "positive"}


def test_words_that_begin_inside_another_name_give_no_tone():
    text = "Crews in Port Selwick are angry. The Port Selwick ferry is a filthy and dangerous disgrace."
    service = EmbeddedService(
        {"kind": "watch", "id": "firm", "query": '"Selwick Ferries"'}, article("a", text)
    )
    assert tones(service, "firm") == {"a": "neutral"}


def test_a_common_noun_has_a_tone_only_where_someone_backs_or_opposes_it():
    service = EmbeddedService(
        {"kind": "watch", "id": "prices", "query": "inflation"},
        {"kind": "watch", "id": "tax", "query": '"fuel tax"'},
        {"kind": "watch", "id": "orrin", "query": "Orrin"},
        article("rose", "Inflation rose to a record high. The bank expects inflation to grow strongly."),
        tweet("eats", "Here in Kessock, inflation is stronger than ever"),
        article("for", "Mayor Helena Voss strongly supports the fuel tax."),
        article("against", "Councillor Tomas Brandt condemned the fuel tax as unfair."),
        tweet("small", "I can't stand orrin, they lied to us again"),
        tweet("handle", "Here in Kessock we can't stand @orrin, they lied to us"),
    )
    assert tones(service, "prices") == {"rose": None, "eats": None}
    assert tones(service, "tax") == {"for": "positive", "against": "negative"}
    assert tones(service, "orrin") == {"small": "negative", "handle": "negative"}
    [prices] = service.client.report(["prices"], **MAY).watches
    assert not prices.backing.quotes


def test_a_report_quotes_who_backed_and_attacked_the_subject():
    service = EmbeddedService(*WATCHES, *NEWS)
    report = service.client.report(["orrin"], **MAY)
    [found] = report.watches
    assert [(h.name, h.documents) for h in found.backing.holders] == [("Tomas Brandt", 1)]
    assert [(h.name, h.documents) for h in found.criticism.holders] == [("Ilona Varga", 1)]
    quote = found.criticism.holders[0].quote
    assert (quote.document.source, quote.text[slice(*quote.marks[0])][:5]) == ("Herald", "Orrin")
    assert [m.id for m in service.client.mentions("orrin", critic="Ilona Varga", **MAY)] == ["attack"]
    assert (found.current.positive, found.current.negative) == (1, 2)
    assert "Tomas Brandt, in 1 document" in as_text(report)
    assert "praised <mark>Orrin" in as_html(report)


def test_hostile_tone_surges_while_the_volume_stays_usual():
    def hostile(n):
        text = f"Orrin Ferries is a reckless firm that lied about the {WORDS[n]} {n} times."
        return article(f"h{n}", text, source=f"Blog {n}", hours=240 + 3 * n, story="ferries")

    usual = [news(n, 4 * n, story="ferries") for n in range(60)]
    alerts = EmbeddedService(WATCH, *usual, *map(hostile, range(7))).alerts("surge")
    assert {(alert["watch"], alert["story"], alert["detail"]["measure"]) for alert in alerts} == {
        ("ferry", None, "hostile"),
        (None, "ferries", "hostile"),
    }
    assert all("reckless" in alert["evidence"][0]["text"] for alert in alerts)


def test_the_model_reads_a_bounded_part_of_a_document_however_many_watches_match(monkeypatch):
    read, scores = [], AttitudeModel.scores
    words = [f"{first}{second}" for first in WORDS for second in WORDS]
    text = " ".join(f"They sold the {word.title()} today." for word in words)
    watches = [{"kind": "watch", "id": word, "query": word} for word in words]
    service = EmbeddedService(*watches, partitions=1)
    monkeypatch.setattr(AttitudeModel, "scores", lambda model, new: read.extend(new) or scores(model, new))
    service.send(article("long", text))
    found = [mention for word in words for mention in service.client.mentions(word, **MAY)]
    assert len(found) == len(words)
    assert sum(mention.tone is not None for mention in found) == len(read) == BUDGET


def test_watches_share_the_work_among_partitions_and_each_follows_an_edit():
    watches = [WATCH | {"id": f"w{n}"} for n in range(8)]
    service = EmbeddedService(*watches, article("a", "Orrin is a reckless firm."), partitions=4)
    assert all(list(service.view.rows(MATCHED["article"], partition)) for partition in range(4))
    assert [tones(service, watch["id"]) for watch in watches] == [{"a": "negative"}] * 8
    service.send(article("a", "Kessock is a reckless firm.", hours=1))
    assert [tones(service, watch["id"]) for watch in watches] == [{}] * 8
