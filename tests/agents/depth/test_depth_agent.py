import pytest

from agents.depth.tables import WINDOWS
from newsloom.cli.depth import story_sections
from newsloom.cli.terminal import show
from tests.agents.depth.lighthouse import DENIAL, KNOWN, PAGE, SUBJECT, TUNNEL, said
from tests.support import (
    EmbeddedService,
    article,
    check_restarts_and_batches_change_nothing,
    correction,
    plain,
    tweet,
)

CONFIRMING = "Repairs began at Orlen Light. Workers found a smugglers' tunnel from the cellar to the beach."
GULLS = [f"Gull colony {n} nests on ledge {n + 100} near rock {n + 200}." for n in range(12)]


def statuses(service, story="light"):
    return [(finding["status"], finding["voices"]) for finding in service.story(story)["findings"]]


def test_depth_tells_the_new_from_the_known():
    documents = EmbeddedService(
        PAGE, *said(KNOWN, "known"), *said(TUNNEL), *said(["Orlen Light!"], "bare")
    ).documents
    assert max(documents[f"known{n}"]["depth"] for n in range(3)) < 0.2
    assert min(documents[f"t{n}"]["depth"] for n in range(4)) > 0.7
    assert documents["bare0"]["depth"] == 0


def test_an_excerpt_of_a_long_sentence_is_not_deep():
    text = (
        "After the storm of 1903 wrecked two schooners, a barge and the mail steamer on the outer reef, the "
        "harbour board, urged by shipowners, insurers and the county council, installed a steam foghorn."
    )
    service = EmbeddedService({**PAGE, "text": text}, *said(["The board installed a foghorn."]))
    assert service.documents["t0"]["depth"] < 0.5


def test_depth_is_null_without_a_reference_in_the_tweets_language():
    german = said(["Der Turm hat einen Tunnel."], "de", lang="de")
    documents = EmbeddedService(PAGE, *german, *said(TUNNEL[:1], subject="Elsewhere")).documents
    assert [(row["depth"], row["explanatory"] is None) for row in documents.values()] == [
        (None, True),
        (None, False),
    ]


def test_the_learned_filter_tells_news_from_chat():
    texts = ["Officials say 40 homes were flooded in Varn on Monday", "omg i love you guys so much lol"]
    news, chat = EmbeddedService(*said(texts)).documents.values()
    assert news["explanatory"] > 0.8
    assert chat["explanatory"] < 0.2
    assert (news["broken_rules"], chat["broken_rules"]) == ([], [1, 4, 5, 7])


def test_a_group_that_the_page_lacks_alerts_once(capsys):
    service = EmbeddedService(PAGE, *said(KNOWN, "known"), *said(TUNNEL[:2]))
    assert service.alerts("depth") == []
    [alert] = service.send(*said(TUNNEL)[2:], {**PAGE, "text": PAGE["text"] + " It is white."}).alerts(
        "depth"
    )
    assert (alert["story"], alert["detail"]["status"], alert["detail"]["voices"]) == (
        "light",
        "unverified",
        3,
    )
    assert "unverified" in alert["title"]
    assert {evidence["text"] for evidence in alert["evidence"]} == set(TUNNEL[:3])
    assert statuses(service) == [("unverified", 4)]
    show(*story_sections(service.client.story("light")))
    assert "tunnel" in capsys.readouterr().out


def test_tweets_before_their_reference_are_scored_when_it_arrives():
    service = EmbeddedService(*said(TUNNEL, subject="ORLEN  light"), *said(GULLS, "gull"), depth_window=20)
    assert {row["depth"] for row in service.documents.values()} == {None}
    assert None not in {row["depth"] for row in service.send(PAGE).documents.values()}
    assert any("tunnel" in alert["evidence"][0]["text"] for alert in service.alerts("depth"))


def test_a_tweet_takes_its_storys_subject():
    news = article(
        "a", "Orlen Light closed on Monday for repairs.", title="Orlen Light is closed", story="light"
    )
    service = EmbeddedService(PAGE, news, *said(TUNNEL, subject=None))
    assert service.documents["t0"]["subject"] == SUBJECT
    assert len(service.alerts("depth")) == 1


@pytest.mark.parametrize(
    "tweets",
    [
        said(TUNNEL, source="@one"),
        said([TUNNEL[0]] * 4),
        said([f"{TUNNEL[0]} Source: {paper}." for paper in ("Courier", "Herald", "Gazette")]),
        said([f"omg!!! i wonder: {text[:-1]}??? lol" for text in TUNNEL]),
    ],
    ids=["one author", "reposts", "one headline", "chat"],
)
def test_a_finding_needs_independent_explanatory_voices(tweets):
    service = EmbeddedService(PAGE, *tweets)
    assert (service.alerts("depth"), statuses(service)) == ([], [])


def test_an_article_in_the_story_confirms_it():
    service = EmbeddedService(
        PAGE, article("a", CONFIRMING, title="Repairs begin", story="light"), *said(TUNNEL)
    )
    [alert] = service.alerts("depth")
    assert alert["detail"]["confirmed_by"] == {"source": "Wire", "id": "a"}
    assert service.story("light")["findings"][0]["confirmed_by"]["text"].startswith("Workers found")


def test_a_later_article_confirms_it_until_it_is_corrected():
    service = EmbeddedService(PAGE, *said(TUNNEL), article("a", CONFIRMING, story="light"))
    assert statuses(service) == [("confirmed", 4)]
    assert statuses(service.send(article("a", "Repairs began at Orlen Light.", story="light"))) == [
        ("unverified", 4)
    ]


@pytest.mark.parametrize(
    ("text", "story", "status"),
    [
        (CONFIRMING, "another", "unverified"),
        ("There is no smugglers' tunnel from the cellar to the beach.", "light", "disputed"),
        ("The council denied that a smugglers' tunnel joins the cellar and the beach.", "light", "disputed"),
        ("The cellar is above the beach.", "light", "unverified"),
    ],
)
def test_other_articles_do_not(text, story, status):
    assert statuses(EmbeddedService(PAGE, article("a", text, story=story), *said(TUNNEL))) == [(status, 4)]


@pytest.mark.parametrize("objection", [DENIAL, "There is no tunnel in the cellar, whatever smugglers did."])
def test_a_disputed_finding_is_held_back(objection):
    service = EmbeddedService(PAGE, *said([objection], "doubt"), *said(TUNNEL))
    assert (service.alerts("depth"), statuses(service)) == ([], [("disputed", 4)])
    assert service.story("light")["findings"][0]["disputes"][0]["text"] == objection


def test_an_unrelated_denial_holds_nothing_back():
    assert (
        len(
            EmbeddedService(
                PAGE, *said(["The ghost at Orlen Light is a hoax."], "doubt"), *said(TUNNEL)
            ).alerts("depth")
        )
        == 1
    )


def test_one_objection_does_not_outweigh_many_voices():
    more = [
        "Old maps mark the smugglers' tunnel from beach to cellar.",
        "The tunnel in the cellar was a smugglers' route up from the beach.",
    ]
    service = EmbeddedService(PAGE, *said([DENIAL], "doubt"), *said(TUNNEL + more))
    assert (len(service.alerts("depth")), statuses(service)) == (1, [("unverified", 6)])


def test_a_contrary_group_disputes_a_finding_and_raises_no_alert_itself():
    contrary = [
        "The cellar has no tunnel, and the smugglers landed on another beach.",
        "No tunnel joins the beach to the cellar, so the smugglers climbed.",
        "Smugglers had no tunnel, since the cellar is far above the beach.",
    ]
    service = EmbeddedService(PAGE, *said(TUNNEL), *said(contrary, "doubt"))
    assert (len(service.alerts("depth")), statuses(service)) == (1, [("disputed", 4), ("disputed", 3)])


def test_a_finding_goes_once_the_page_has_it():
    service = EmbeddedService(PAGE, *said(TUNNEL), {**PAGE, "text": f"{PAGE['text']} {TUNNEL[0]}"})
    assert statuses(service) == []


def test_a_fetched_page_never_replaces_a_users_own():
    service = EmbeddedService(PAGE, {**PAGE, "text": TUNNEL[0], "fetched": True}, *said(TUNNEL[:1]))
    assert service.documents["t0"]["depth"] > 0.7


def test_backfill_is_shown_but_raises_no_alert_and_displaces_nothing():
    old = said(TUNNEL, backfill=True)
    for service in (EmbeddedService(PAGE, *old), EmbeddedService(*old, PAGE)):
        assert (service.alerts("depth"), statuses(service)) == ([], [("unverified", 4)])
    live, gulls = said(TUNNEL[:3]), said(GULLS, "gull", source="@birds", hours=-50, backfill=True)
    service = EmbeddedService(PAGE, *live[:2], *gulls, live[2], depth_window=4)
    assert len(service.alerts("depth")) == 1
    assert service.view.count(WINDOWS) <= 4


def test_findings_follow_merges_moves_and_edits():
    service = EmbeddedService(PAGE, *said(TUNNEL), *said(KNOWN, "known", story="tower"))
    service.send(correction("merge", story="light", into="tower"))
    assert statuses(service, "tower") == [("unverified", 4)]
    service.send(correction("move", document={"source": "@t0", "id": "t0"}, story="beach"))
    assert statuses(service, "tower") == statuses(service, "beach") == [("unverified", 4)]
    service.send(tweet("t1", KNOWN[0] + " Sorry.", source="@t1", subject=SUBJECT, story="tower"))
    assert statuses(service, "tower") == [("unverified", 3)]
    assert service.documents["t1"]["depth"] < 0.5
    assert len(service.alerts("depth")) == len(plain(service.client.findings())) == 1


@pytest.mark.parametrize("whole_source", [False, True])
@pytest.mark.parametrize(
    "secret",
    [
        *said(["Quillfeather smugglers had a cellar with a tunnel to the beach."], "secret"),
        *said([f"Quillfeather says so: {DENIAL}"], "secret", story="another"),
        *said(["Quillfeather keeps bees in the garden."], "secret", subject="Quillfeather"),
        article("secret0", f"{CONFIRMING} Quillfeather led them.", source="@secret0", story="light"),
    ],
    ids=["member", "dispute", "subject", "article"],
)
def test_forgetting_leaves_no_trace(secret, whole_source):
    service = EmbeddedService(PAGE, *said(TUNNEL[:2]), secret, *said(TUNNEL)[2:])
    assert "quillf" in service.stored_text().lower()
    service.send(correction("forget", source="@secret0", **({} if whole_source else {"id": "secret0"})))
    assert "quillf" not in service.stored_text().lower()
    assert statuses(service) == [("unverified", 4)]


def test_a_reference_can_be_forgotten():
    service = EmbeddedService(
        PAGE, *said(TUNNEL[:3]), correction("forget", source="reference", id="orlen light")
    )
    assert "granit" not in service.stored_text()
    assert service.send(said(TUNNEL)[3]).documents["t3"]["depth"] is None


def test_japanese_tweets_form_a_finding_unless_called_a_rumour():
    page = {
        **PAGE,
        "subject": "緒練灯台",
        "lang": "ja",
        "text": "緒練灯台は北の岬に立つ灯台である。1871年に石で建てられた。",
    }
    texts = [
        "緒練灯台の地下には密輸に使われたトンネルがある。",
        "緒練灯台のトンネルは密輸のために地下へ掘られた。",
        "密輸業者は緒練灯台の地下のトンネルを使った。",
    ]
    fields = {"subject": "緒練灯台", "lang": "ja"}
    service = EmbeddedService(
        page, *said([*texts, "緒練灯台は1871年に石で建てられた！"], **fields), languages=("ja",)
    )
    assert [(row["explanatory"], row["depth"] > 0.5) for row in service.documents.values()] == [
        (1, True)
    ] * 3 + [(0, False)]
    assert len(service.alerts("depth")) == 1
    assert statuses(service.send(*said(["地下の密輸トンネルの話はデマです！"], "doubt", **fields))) == [
        ("disputed", 3)
    ]


@pytest.mark.parametrize("retained", [1000, 4])
def test_restarts_and_batches_change_nothing(retained):
    records = [
        *said(GULLS[:3], "gull", story="gulls"),
        *said(TUNNEL[:2]),
        PAGE,
        *said(TUNNEL)[2:],
        article("a", CONFIRMING, story="gulls"),
        correction("merge", story="gulls", into="light"),
        *said([DENIAL, *KNOWN], "other"),
        correction("forget", source="@t3", id="t3"),
    ]
    whole = check_restarts_and_batches_change_nothing(records, retain_tweets=retained, depth_window=6)
    crashing = EmbeddedService(retain_tweets=retained, depth_window=6)
    for record in records:
        crashing.send(record).engine.restart()
    assert plain(crashing.client.findings()) == plain(whole.client.findings()) != []


def test_fetched_pages_displace_none_of_the_users_own(monkeypatch):
    monkeypatch.setattr("agents.depth.tables.MAX_PAGES", 1)
    fetched = [{**PAGE, "subject": f"Rock {n}", "fetched": True} for n in range(3)]
    service = EmbeddedService(
        PAGE, *fetched, *said(TUNNEL[:1]), *said(KNOWN[:1], "rock", subject="Rock 0"), partitions=1
    )
    assert [row["depth"] is None for row in service.documents.values()] == [False, True]
