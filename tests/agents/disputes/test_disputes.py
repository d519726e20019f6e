"""Disputes, corrections and updates, through the whole service."""

import pytest

from agents.alerts.tables import GISTS
from agents.disputes.matching import MAX_CALLS
from agents.text.attribution import speaker_in
from agents.text.entailment import EntailmentModel
from tests.support import EmbeddedService, article, at, correction, sample

CLAIM = "Union leader Tomas Reyes said the port hired strike-breakers from Port Sallow."
DENIAL = "Port director Daniel Okafor denied that the port hired strike-breakers."
POLICE, UNION = (
    "The blast killed 12 people, police said.",
    "The union said 40 people were killed in the blast.",
)


def reports(*texts, hours=1, **fields):
    """Articles of one story, each from a publisher of its own."""
    return [
        article(f"a{n}", text, **{"source": f"Paper {n}", "hours": n * hours, "story": "s"} | fields)
        for n, text in enumerate(texts)
    ]


def cases(service):
    return [
        case for case in ("dispute", "correction", "update") for _ in service.client.disputes("s", case=case)
    ]


def quoted(service):
    return [[each["text"] for each in alert["evidence"]] for alert in service.alerts("contradiction")]


@pytest.mark.parametrize(
    ("texts", "speakers"),
    [
        ([CLAIM, DENIAL], ["Union leader Tomas Reyes", "Port director Daniel Okafor"]),
        ([DENIAL, CLAIM], ["Union leader Tomas Reyes", "Port director Daniel Okafor"]),
        (
            [CLAIM, "Okafor said the port did not hire strike-breakers."],
            ["Union leader Tomas Reyes", "Okafor"],
        ),
        (["Mayor Voss took a bribe from the builder.", "Voss denied taking a bribe."], [None, "Voss"]),
        (
            ["The dam burst on Monday.", "The ministry rejected reports that the dam burst."],
            [None, "The ministry"],
        ),
        (["The Kessock dam burst on Monday.", "The Kessock dam did not burst."], [None, None]),
        (["Reyes accused Voss of hiding the plan. Voss denied the accusation."], ["Reyes", "Voss"]),
        (["Reyes accused Voss of hiding the plan. Voss called the claim false."], ["Reyes", "Voss"]),
        (
            ["Reyes accused the port of spying on its workers, a charge that Okafor denies."],
            ["Reyes", "Okafor"],
        ),
        ([POLICE, UNION], ["police", "The union"]),
        ([f"{POLICE} {UNION}"], ["police", "The union"]),
        (["Police said 12 people were killed, but the union said 40 people died."], ["Police", "the union"]),
        (["The blast at the mill killed 40 people.", "Twelve people died in the mill blast."], [None, None]),
    ],
)
def test_a_dispute_raises_one_alert_that_quotes_both_sides(texts, speakers):
    service = EmbeddedService(*reports(*texts))
    [dispute] = service.client.disputes("s")
    assert [claim.speaker for claim in dispute.claims] == speakers
    assert quoted(service) == [[claim.text for claim in dispute.claims]]
    assert all(claim.text in " ".join(texts) for claim in dispute.claims)


@pytest.mark.parametrize(
    ("texts", "options", "expected"),
    [
        ([POLICE, "The death toll from the blast rose to 40, the union said."], {}, ["update"]),
        ([POLICE, "The blast killed 40 people, police said."], {}, ["update"]),
        ([POLICE, UNION], {"hours": 24}, ["update"]),
        (["Mayor Voss has not resigned.", "Mayor Voss resigned on Friday."], {}, ["update"]),
        (["The blast killed 40 people.", "The blast killed 12 people."], {"source": "Wire"}, ["correction"]),
        (
            ["The Kessock dam burst on Monday.", "The Kessock dam did not burst."],
            {"source": "Wire"},
            ["correction"],
        ),
        (
            ["The blast killed 40 people.", "The blast killed 12 people."],
            {"source": "Wire", "id": "a"},
            ["correction"],
        ),
        ([CLAIM, DENIAL], {"source": "Wire"}, ["dispute"]),
        ([CLAIM, DENIAL], {"source": "Wire", "id": "a"}, ["correction"]),
        ([POLICE, "About a dozen people died in the blast, the union said."], {}, []),
        (["The crash injured 7 people.", "Two people were hurt critically in the crash."], {}, []),
        ([CLAIM, "Okafor denied that the port hired a new accountant."], {}, []),
        ([CLAIM, "Okafor did not say whether the port hired strike-breakers."], {}, []),
        (["An inquiry will ask whether the port hired strike-breakers.", DENIAL], {}, []),
        (["Reyes said the union sought a hearing on the plan with the mayor, but was denied."], {}, []),
        (["The flood claimed 12 lives in Kessock. The dam's owner denied any wrongdoing."], {}, []),
        (["Reyes said the strike was lawful. The court denied the port's request."], {}, []),
    ],
)
def test_the_three_cases(texts, options, expected):
    id = options.get("id")
    records = reports(*texts, **{name: value for name, value in options.items() if name != "id"})
    service = EmbeddedService(*(record | {"id": id or record["id"]} for record in records))
    assert cases(service) == expected
    assert len(quoted(service)) == len(service.stories["s"]["disputes"]) == expected.count("dispute")


def test_other_publishers_join_a_side_and_raise_no_alert():
    again = "Dockers marched at noon. Okafor denied on Tuesday that the port had hired any strike-breakers."
    echo = "The port hired strike-breakers last week, according to Reyes. Talks have stalled."
    service = EmbeddedService(*reports(CLAIM, DENIAL, again, echo, CLAIM))
    [dispute] = service.client.disputes("s")
    assert [[(r.document.source, r.at) for r in claim.reports] for claim in dispute.claims] == [
        [(f"Paper {n}", at(n)) for n in side] for side in ((0, 3, 4), (1, 2))
    ]
    assert (len(quoted(service)), dispute.settled) == (1, False)


@pytest.mark.parametrize(
    "texts",
    [
        [CLAIM, DENIAL, "Okafor admitted on Friday that the port had hired strike-breakers."],
        [CLAIM, DENIAL, "Reyes said on Friday that the port did not hire strike-breakers after all."],
        [POLICE, UNION, "The death toll from the blast rose to 40, police said."],
    ],
)
def test_a_side_that_gives_way_settles_it(texts):
    service = EmbeddedService(*reports(*texts))
    [dispute] = service.client.disputes("s")
    assert (dispute.settled, dispute.settled_by.text) == (True, texts[-1])
    [dispute] = service.send(correction("forget", source="Paper 2", id="a2")).client.disputes("s")
    assert not dispute.settled


def test_a_minor_claim_is_listed_without_an_alert():
    opening = "The strike went on. Ships waited at anchor. Cranes stood idle. Talks were put off. Rain fell."
    service = EmbeddedService(*reports(f"{opening} {CLAIM} {DENIAL}"))
    assert (cases(service), quoted(service)) == (["dispute"], [])


def test_a_backfill_is_listed_without_an_alert():
    service = EmbeddedService(*reports(CLAIM, DENIAL, POLICE, UNION, backfill=True))
    assert (cases(service), quoted(service)) == (["dispute"] * 2, [])


def test_a_watch_gets_the_alert():
    service = EmbeddedService({"kind": "watch", "id": "w", "query": "Okafor"}, *reports(CLAIM, DENIAL))
    assert [alert["watches"] for alert in service.alerts("contradiction")] == [["w"]]


@pytest.mark.parametrize(("texts", "word"), [([CLAIM, DENIAL], "Sallow"), ([POLICE, UNION], "police said")])
def test_forgetting_or_editing_a_side_ends_the_dispute(texts, word):
    first, second = reports(*texts)
    assert cases(EmbeddedService(first, second, second | {"text": "Talks resume on Friday."})) == []
    service = EmbeddedService(first, second, correction("forget", source="Paper 0", id="a0"))
    assert (cases(service), quoted(service)) == ([], [])
    assert word not in service.stored_text()


def test_an_article_has_a_budget_of_calls(monkeypatch):
    judged, judge = [], EntailmentModel.judge
    goods = "cranes trucks barges boats fences cameras".split()
    service = EmbeddedService(*reports(*(f"Okafor denied that the port sold the {good}." for good in goods)))
    monkeypatch.setattr(EntailmentModel, "judge", lambda *pair: judged.append(pair[2]) or judge(*pair))
    service.send(article("new", "The port sold a tug.", story="s", hours=9))
    assert sum(text.startswith("the port sold") for text in judged) == MAX_CALLS


@pytest.mark.parametrize(
    ("sentence", "speaker"),
    [
        ("“It is over,” said Gov. Ana Ruiz, who left.", "Gov. Ana Ruiz"),
        ("Ana Ruiz, the mayor, said it was over.", "Ana Ruiz"),
        ("It is over, according to the union.", "the union"),
        ("But police on Monday also said it was over.", "police"),
        ("She said it was over.", None),
        ("Twelve people were reported dead.", None),
    ],
)
def test_whom_a_sentence_cites(sentence, speaker):
    assert speaker_in(sentence) == speaker


def test_the_sample_has_a_dispute_that_is_settled():
    service = EmbeddedService(*sample())
    [dispute] = [dispute for story in service.stories.values() for dispute in story["disputes"]]
    assert [report["document"]["id"] for report in (*dispute["claims"], dispute["settled_by"])] == [
        "a12",
        "a11",
        "a18",
    ]
    assert len(quoted(service)) == 1


@pytest.mark.parametrize(
    "texts",
    [
        [CLAIM, DENIAL, "Officials said on Friday that the port had hired strike-breakers."],
        [CLAIM, DENIAL, "A spokesman said on Friday that the port did not hire strike-breakers."],
        [CLAIM, DENIAL, "The port hired strike-breakers, and one of them was admitted to hospital."],
        [POLICE, UNION, "The death toll from the blast rose to 40, officials said."],
        ["Officials said the port hired strike-breakers from Port Sallow.", DENIAL],
    ],
)
def test_a_dispute_stays_open_unless_a_side_itself_gives_way(texts):
    [dispute] = EmbeddedService(*reports(*texts)).client.disputes("s")
    assert not dispute.settled


def test_a_passing_alleged_is_not_the_claim_that_is_denied():
    text = "This story contains descriptions of an alleged violent assault. Voss denied the allegation."
    assert cases(EmbeddedService(*reports(text))) == []


def test_a_document_that_contradicts_a_claim_is_not_its_speaker():
    text = "Voss claimed that the dam was safe. Reyes said the survey contradicts Voss's claim."
    [dispute] = EmbeddedService(*reports(text)).client.disputes("s")
    assert [claim.speaker for claim in dispute.claims] == ["Voss", "Reyes"]


def test_a_word_of_change_makes_an_update_at_the_start_of_a_sentence_too():
    service = EmbeddedService(
        *reports(
            "The Kessock harbour bridge is open to lorries.",
            "Now the Kessock harbour bridge is closed to lorries.",
        )
    )
    assert cases(service) and set(cases(service)) == {"update"}


@pytest.mark.parametrize(
    "texts",
    [
        ["The blast at the mill killed 40 people.", "Twelve people died in the mill blast."],
        [
            "The Kessock harbour bridge is open to lorries.",
            "The Kessock harbour bridge is closed to lorries.",
        ],
    ],
)
def test_reports_with_only_a_date_may_be_a_day_apart_and_so_are_in_no_dispute(texts):
    assert "dispute" in cases(EmbeddedService(*reports(*texts)))
    assert "dispute" not in cases(EmbeddedService(*reports(*texts, published_at="2024-05-01")))


def test_a_denial_that_other_stories_recall_alerts_each_subscriber_once():
    bribe = (
        "Prosecutors accuse Mayor Voss of taking a bribe from a harbour builder. Voss denied the accusation."
    )
    recalled = (
        "Voss is accused of accepting a builder's bribe for a harbour contract. Voss denies the allegations."
    )
    other = "A former aide accused Voss of bullying junior staff at meetings. Voss denied the accusation."
    texts = {"bribe": (bribe, 0), "budget": (recalled, 48), "staff": (other, 50), "trial": (bribe, 24 * 60)}
    service = EmbeddedService(
        *(
            article(story, f"The {story} is on the council's agenda. {text}", story=story, hours=hours)
            for story, (text, hours) in texts.items()
        )
    )
    assert [alert.story for alert in service.client.alerts(kind="contradiction")] == [
        "bribe",
        "staff",
        "trial",
    ]
    assert service.client.disputes("budget")
    assert "contradiction" in [alert.kind for alert in service.client.alerts(story="budget")]


@pytest.mark.parametrize("side", [0, 1])
def test_forgetting_either_side_of_a_dispute_removes_the_fingerprints_of_its_words(side):
    service = EmbeddedService(*reports(CLAIM, DENIAL))
    assert service.view.count(GISTS) == 1
    service.client.forget(f"Paper {side}", f"a{side}")
    assert service.view.count(GISTS) == 0


@pytest.mark.parametrize(
    "texts",
    [
        ["Director Okafor said he met with Reyes on Monday.", "Reyes did not meet them."],
        ["A guard who drove Okafor said the night was quiet. Okafor denies a charge of smuggling."],
    ],
)
def test_a_sentence_that_does_not_make_the_denied_claim_is_no_side(texts):
    assert not cases(EmbeddedService(*reports(*texts)))


def test_a_quoted_word_of_a_denial_stays_a_word(monkeypatch):
    asked, judge = [], EntailmentModel.judge
    monkeypatch.setattr(
        EntailmentModel, "judge", lambda self, *pair: asked.append(pair[1]) or judge(self, *pair)
    )
    EmbeddedService(*reports("The Kessock dam was sabotaged.", "Okafor denied that the dam was “sabotaged”."))
    assert "the dam was sabotaged." in asked
