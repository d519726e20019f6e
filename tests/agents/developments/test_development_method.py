"""Which articles are reports, which of them belong together, and how much that matters."""

import pytest

from agents.developments.importance import count_accounts, with_account
from newsloom import Error
from tests.agents.developments.town import COLUMN, FIRE, QUIT, QUIT_AGAIN, alerted, groups, news, ref
from tests.support import EmbeddedService, at, plain, sample, tweet


def only(*records):
    [found] = EmbeddedService(*records).client.developments()
    return found


def test_a_development_has_its_first_report_and_all_the_others():
    service = EmbeddedService(
        news("a", QUIT, url="https://a.example/1"), news("f", FIRE, 1), news("b", QUIT_AGAIN, 2)
    )
    assert groups(service) == [["a", "b"], ["f"]]
    found = plain(service.client.development(service.documents["b"]["development"]))
    assert (found["title"], found["text"]) == (QUIT[0], QUIT[1].removesuffix(" Her deputy took over."))
    assert (found["document"], found["documents"], found["at"]) == (ref("a"), [ref("a"), ref("b")], at(0))
    assert (found["voices"], found["stands_alone"], found["happened_on"]) == (2, False, "2024-05-01")
    assert [(r["url"], r["at"]) for r in found["reports"]] == [("https://a.example/1", at(0)), (None, at(2))]


@pytest.mark.parametrize("parts", [("", QUIT[1]), (QUIT[0], "")])
def test_a_report_is_one_whichever_part_it_lacks(parts):
    assert only(news("a", parts)).stands_alone


def test_comment_starts_nothing_but_joins_before_or_after():
    alone = EmbeddedService(news("c", COLUMN)).documents["c"]
    assert (alone["development"], alone["role"]) == (None, "comment")
    for records in ([news("a", QUIT), news("c", COLUMN, 1)], [news("c", COLUMN), news("a", QUIT, 1)]):
        service = EmbeddedService(*records)
        [found] = plain(service.client.developments())
        assert (found["documents"], found["comments"], found["voices"]) == ([ref("a")], [ref("c")], 1)
        assert [service.documents[id]["role"] for id in "ac"] == ["report", "comment"]
        assert alerted(service) == ["a"]


def test_a_flood_of_updates_is_one_development_of_bounded_size(monkeypatch):
    monkeypatch.setattr("agents.developments.store.MAX_ARTICLES", 10)
    crews = [f"Crew {n} of station {n * 7} sent {n + 2} engines from depot {n * 3}." for n in range(25)]
    service = EmbeddedService(
        *(news(str(n), (FIRE[0], f"{FIRE[1]} {crew}"), n / 10) for n, crew in enumerate(crews))
    )
    [reports] = groups(service)
    assert (len(reports), reports[0], reports[-1], alerted(service)) == (10, "0", "24", ["0"])
    assert len({document["development"] for document in service.documents.values()}) == 1


def test_other_languages_go_by_words():
    first = "Grève au port de Velmouth", "Les dockers du port de Velmouth sont en grève contre les robots."
    again = (
        "Velmouth : le port en grève",
        "La grève des dockers contre les robots bloque le port de Velmouth.",
    )
    other = "Une comète découverte", "Une enseignante a découvert une comète depuis son jardin."
    service = EmbeddedService(
        *(news(str(n), parts, n, lang="fr") for n, parts in enumerate([first, other, again]))
    )
    assert (groups(service), alerted(service)) == ([["0", "2"], ["1"]], ["0", "1"])


@pytest.mark.parametrize(
    "before",
    [
        "FILE PHOTO: The Velmouth mayor resigns over a harbour contract.\n\nIt rained.",
        "Velmouth mayor Oda Brenwick speaks about the harbour contract in Velmouth, Wednesday, May 1, 2024.",
    ],
)
def test_the_lead_is_the_statement_of_the_news(before):
    assert only(news("a", (QUIT[0], f"{before}\n\n{QUIT[1]}"))).text.startswith("Mayor Oda Brenwick")


@pytest.mark.parametrize("title", ["", "Morning briefing: five big stories"])
def test_the_lead_is_the_title_if_the_headline_does_not_tell_the_news(title):
    found = only(news("a", (title, QUIT[1])))
    assert found.title == found.text


def test_an_acronym_is_no_question():
    title = "WHO halts trial in Arden"
    assert only(news("a", (title, "The WHO halted a drug trial in Arden on Monday."))).title == title


def test_a_day_to_come_is_not_when_it_happened():
    parts = "Velmouth council sets vote on harbour contract", "The council will vote on Friday, it said."
    assert only(news("a", parts)).happened_on is None


def test_importance_starts_from_the_news_and_rises_with_attention():
    slight = (
        "Actor mocks rival's hat at film premiere",
        "The actor Tomo Kessel mocked a rival's hat on Monday.",
    )
    first = only(news("a", QUIT)).importance
    assert 0 < only(news("a", slight)).importance < first
    tweets = [
        tweet(
            str(n),
            f"So the Velmouth mayor resigns over that harbour contract{'!' * n}",
            source=f"@{n}",
            story="s",
        )
        for n in range(3)
    ]
    for more in ([news("b", QUIT_AGAIN, 1, story="s")], [news("c", COLUMN, 1, story="s")], tweets):
        assert first < only(news("a", QUIT, story="s"), *more).importance < 1
    assert only(news("a", QUIT), news("b", QUIT_AGAIN, 1, source="Paper a")).importance == first


def test_accounts_are_counted_once_each():
    sketch = b""
    for number in [*range(300), *range(300)]:
        sketch = with_account(sketch, f"@reader{number}")
    assert count_accounts(sketch) == pytest.approx(300, rel=0.1)


def test_each_turn_of_the_samples_stories_is_a_development():
    found = groups(EmbeddedService(*(record for record in sample() if record["kind"] == "article")))
    assert all(each in found for each in (["a01", "a02", "a03"], ["a11", "a12"], ["a16"], ["a21"], ["a27"]))


def test_a_file_that_holds_no_weights_is_refused(tmp_path):
    with pytest.raises(Error, match="NEWSLOOM_DEVELOPMENTS_MODEL"):
        EmbeddedService(news("a", QUIT), developments_model=tmp_path / "missing.json")


def test_a_plain_report_under_a_question_alerts_with_its_lead_as_the_title():
    question = "Why did the mayor of Velmouth have to go?"
    service = EmbeddedService(
        news("a", (question, f"{QUIT[1]} Police said on Wednesday that they had seized files."))
    )
    [found] = service.client.developments()
    assert (found.title, alerted(service)) == (found.text, ["a"])
    [found] = service.send(news("b", QUIT_AGAIN, 1)).client.developments()
    assert (found.document.id, found.title) == ("a", QUIT_AGAIN[0])
