from agents.chains.tables import ARTICLES, CALENDARS, HISTORIES, KEY_SENTENCES, DayCounts
from agents.chains.timeline import MAX_DAYS, surplus_days
from agents.core.identity import DAY, iso_date
from tests.agents.chains.chain_news import news, run_of
from tests.support import (
    EmbeddedService,
    article,
    check_restarts_and_batches_change_nothing,
    correction,
    tweet,
)


def window(service, story="s"):
    return [row["id"] for row in service.story(story)["chain"]["articles"]]


def days(service, story="s"):
    return {iso_date(day * DAY): counts for day, counts in service.view.get(CALENDARS, story).items()}


def test_the_window_holds_the_latest_originals_in_event_time():
    first = run_of("ferry", 6)
    reprint = {**first[5], "id": "reprint", "source": "Copier"}
    late, old = news("late", "ferry", hours=3.5, story="s"), news("old", "orchard", hours=-900, story="s")
    chatter = tweet("t", "The ferry is on the reef", story="s", hours=9)
    service = EmbeddedService(*first, reprint, late, chatter, chain_window=4, chain_history=3)
    before = service.story("s")
    assert window(service) == ["ferry3", "late", "ferry4", "ferry5"]
    assert before["coherence"] > 0.9
    assert len(before["coherence_history"]) == 3
    assert before["coherence_history"][-1]["weakest"]["from"]["title"]

    after = service.send(old).story("s")
    assert (after["chain"], after["coherence_history"]) == (before["chain"], before["coherence_history"])
    assert len(days(service)) == 2
    assert not service.alerts("coherence")


def test_one_article_has_no_coherence():
    story = EmbeddedService(*run_of("ferry", 1)).story("s")
    assert (story["coherence"], story["chain"]) == (None, None)


def test_a_break_raises_one_alert_that_names_the_link():
    service = EmbeddedService(*run_of("ferry", 4), *run_of("orchard", 5, start=4))
    [alert] = service.alerts("coherence")
    link = alert["detail"]["link"]
    assert (alert["detail"]["cause"], link["from"]["id"], link["to"]["id"]) == ("break", "ferry3", "orchard4")
    assert [evidence["document"]["id"] for evidence in alert["evidence"]] == ["ferry3", "orchard4"]
    assert service.stories["s"]["coherence"] < 0.5


def test_a_drift_with_no_broken_link_raises_an_alert():
    mixed = [news(f"both{n}", "ferry", "inquiry", hours=n, story="s") for n in range(3, 7)]
    service = EmbeddedService(*run_of("ferry", 3), *mixed, *run_of("inquiry", 5, start=7))
    [alert] = service.alerts("coherence")
    assert alert["detail"]["cause"] == "drift"
    assert min(point["weakest"]["strength"] for point in service.story("s")["coherence_history"]) > 0.5
    assert set(alert["detail"]["was_about"]).isdisjoint(alert["detail"]["now_about"])


def test_backfill_and_a_zero_limit_raise_no_alert():
    assert not EmbeddedService(*run_of("ferry", 4), *run_of("orchard", 1, start=4, backfill=True)).alerts(
        "coherence"
    )
    assert not EmbeddedService(*run_of("ferry", 4), *run_of("orchard", 1, start=4), chain_break=0).alerts(
        "coherence"
    )


def test_terms_alone_serve_a_language_without_date_rules():
    texts = [
        "Feribot limanda kayalıklara çarptı, kaptan yolcuları tahliye etti.",
        "Kaptan, feribot kayalıklara çarptıktan sonra limanda ifade verdi.",
        "Limanda bekleyen yolcular feribot ve kaptan hakkında konuştu.",
    ]
    service = EmbeddedService(
        *(article(str(n), text, lang="tr", story="s", hours=24 * n) for n, text in enumerate(texts))
    )
    assert service.stories["s"]["coherence"] > 0.8
    assert service.stories["s"]["timeline"][0]["text"] == texts[0]


def test_an_edit_replaces_the_words_and_counts_once():
    service = EmbeddedService(
        *run_of("ferry", 2), news("x", "ferry", story="s", hours=2, lead="It sank on April 3.")
    )
    service.send(news("x", "orchard", story="s", hours=2))
    story = service.story("s")
    assert days(service) == {"2024-05-01": DayCounts(published=3)}
    assert story["coherence"] < 0.5
    assert len(story["coherence_history"]) == 2


def test_moves_and_merges_carry_articles_along():
    service = EmbeddedService(
        *run_of("ferry", 3), *run_of("orchard", 1, start=3), *run_of("ferry", 2, start=30, story="t")
    )
    service.send(correction("move", document={"source": "Outlet orchard3", "id": "orchard3"}, story="o"))
    assert service.stories["s"]["coherence"] > 0.9
    assert days(service)["2024-05-01"].published == 3

    service.send(correction("merge", story="t", into="s"))
    assert window(service) == ["ferry0", "ferry1", "ferry2", "ferry30", "ferry31"]
    assert sorted(service.view.keys(CALENDARS)) == ["o", "s"]
    # Its first story's count of it once outlived the merge.
    service.send(correction("forget", source="Outlet ferry30", id="ferry30"))
    assert not [
        name
        for name, rows in service.engine.store.dump().items()
        if "chains." in str(name) and "ferry30" in str(rows)
    ]


def test_forgetting_leaves_no_word_of_an_article():
    secret = news(
        "x", "orchard", story="s", hours=4, lead="The zeppelin landed on April 3.", title="Zeppelin down"
    )
    for which in ({"id": "x"}, {}):
        service = EmbeddedService(*run_of("ferry", 4), secret)
        assert service.alerts("coherence")
        service.send(correction("forget", source="Outlet x", **which))
        assert "zeppelin" not in service.stored_text().lower()
        assert list(days(service)) == ["2024-05-01"]
        assert service.stories["s"]["coherence"] > 0.9
        assert all(point["coherence"] > 0.9 for point in service.story("s")["coherence_history"])


def test_state_is_bounded():
    records = [row for n in range(5) for row in run_of("ferry", 9, start=9 * n, story=f"s{n}")]
    view = EmbeddedService(*records, retain_stories=2, retain_articles=18, chain_window=4).view
    assert view.count(HISTORIES) == view.count(CALENDARS) == 2
    assert view.count(ARTICLES) == 2 * (4 + 3)
    assert view.count(KEY_SENTENCES) <= 4


def test_a_full_calendar_gives_up_a_slight_old_day():
    calendar = {day: DayCounts(published=1 if day in (40, MAX_DAYS) else 2) for day in range(MAX_DAYS + 1)}
    assert surplus_days(calendar) == [40]


def test_restarts_and_batches_change_nothing():
    records = [
        *run_of("ferry", 4),
        news("dated", "ferry", story="s", hours=2.5, lead="The ferry sank on Monday."),
        *run_of("orchard", 4, start=4),
        correction("forget", source="Outlet ferry0", id="ferry0"),
        *run_of("budget", 2, start=30, story="t"),
        correction("merge", story="t", into="s"),
    ]
    assert check_restarts_and_batches_change_nothing(records).story("s")["coherence_history"]
