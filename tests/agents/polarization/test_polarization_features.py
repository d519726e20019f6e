import pytest

from agents.core.identity import DocRef
from agents.core.inputs import Post
from agents.intake.parsing import parse_posts
from agents.polarization.attitudes import MAX_JUDGED
from agents.polarization.features import extract
from agents.polarization.syntax import Tree
from newsloom.settings import load_settings
from tests.support import EmbeddedService, article, plain


def features(text):
    settings = load_settings()
    post = Post(kind="article", ref=DocRef("Wire", "1"), time=0, text=text, lang="en")
    return extract(parse_posts([post], settings)[0], settings)


def attitudes(text):
    found = features(text)
    return {(found.entities[a.holder].name, found.entities[a.target].name): a.score for a in found.attitudes}


def signs(text):
    """Of the pairs that would count in the graph."""
    found = features(text)
    between = found.between([entity.name for entity in found.entities])
    return {pair: 1 if sum(o.score for o in seen) > 0 else -1 for pair, seen in between.items()}


def mentions(text):
    return {entity.name: entity.mentions for entity in features(text).entities}


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("Helen Carter criticized David Miller on Monday.", -1),
        ("Helen Carter praised David Miller on Monday.", 1),
        ("David Miller was criticized by Helen Carter on Monday.", -1),
        ("David Miller was endorsed by Helen Carter on Monday.", 1),
        ("David Miller drew criticism from Helen Carter on Monday.", -1),
        ("David Miller angered Helen Carter on Monday.", -1),
        ("Helen Carter does not support David Miller.", -1),
        ("Helen Carter refused to endorse David Miller.", -1),
        ("Helen Carter called David Miller a liar.", -1),
        ('"David Miller is a disgrace," Helen Carter said.', -1),
        ('"This has gone on too long," Helen Carter said. "David Miller is a disgrace."', -1),
        ('Helen Carter said: "I support David Miller."', 1),
        ("Helen Carter spoke on Monday. She condemned David Miller.", -1),
        ("Helen Carter imposed sanctions on David Miller.", -1),
        ("Helen Carter is suing David Miller over the contract.", -1),
        ("Helen Carter fired David Miller on Monday.", -1),
        ("Helen Carter signed a peace treaty with David Miller.", 1),
        ("Helen Carter pledged emergency aid to David Miller.", 1),
    ],
)
def test_an_attitude_has_its_holder_and_sign(text, sign):
    found = attitudes(text)
    assert list(found) == [("Helen Carter", "David Miller")]
    assert found["Helen Carter", "David Miller"] * sign >= 0.5


@pytest.mark.parametrize(
    "text",
    [
        "Helen Carter did not criticize David Miller.",
        "Helen Carter arrived an hour after David Miller.",
        "Helen Carter denied that she had insulted David Miller.",
        "If Helen Carter endorses David Miller, the race is over.",
        "Will Helen Carter back David Miller?",
        "Some Republicans criticized David Miller.",
        "Two Republican senators praised David Miller.",
        "Reporters asked whether Helen Carter had condemned David Miller.",
    ],
)
def test_no_attitude(text):
    assert attitudes(text) == {}


@pytest.mark.parametrize(
    "wish",
    [
        "demanded Wednesday that Helen Carter oust",
        "urged Helen Carter to endorse",
        "want Helen Carter to sue",
    ],
)
def test_a_deed_that_is_only_asked_for_does_not_count(wish):
    assert ("David Miller", "Helen Carter") not in signs(f"The farmers {wish} David Miller.")


def test_a_speaker_does_not_hold_the_attitude_that_she_reports():
    assert (
        signs("Helen Carter said that Susan Clark attacked David Miller.").items()
        >= {("David Miller", "Susan Clark"): -1}.items()
    )
    assert ("David Miller", "Helen Carter") not in signs(
        "Helen Carter said that Susan Clark attacked David Miller."
    )


def test_each_verb_has_its_own_target():
    found = signs("Helen Carter praised Susan Clark and attacked David Miller.")
    assert (found["Helen Carter", "Susan Clark"], found["David Miller", "Helen Carter"]) == (1, -1)


def kinds(text):
    found = features(text)
    between = found.between([entity.name for entity in found.entities])
    return {pair: observations[0].kind for pair, observations in between.items()}


def test_lists_and_membership_are_ties_but_a_contest_is_not():
    assert kinds("Helen Carter and Susan Clark visited the town.") == {
        ("Helen Carter", "Susan Clark"): "listed"
    }
    assert kinds("Republican Senator Helen Carter visited the town.") == {
        ("Helen Carter", "Republicans"): "member"
    }
    assert "listed" not in kinds("It was a debate between Helen Carter and Susan Clark.").values()


def test_a_name_in_a_title_is_a_bystander():
    found = attitudes("Ohio Governor Helen Carter criticized Senate leader David Miller.")
    assert list(found) == [("Helen Carter", "David Miller")]


def test_a_place_that_is_only_the_setting_is_a_bystander():
    assert list(attitudes("KABUL (Wire) - Helen Carter attacked David Miller in France.")) == [
        ("Helen Carter", "David Miller")
    ]


def test_two_who_are_named_together_can_act_on_each_other():
    assert [
        score >= 0.5 for score in attitudes("Peru and Chile signed a peace treaty on Monday.").values()
    ] == [True]
    assert attitudes("Peru and Chile export copper.") == {}


def test_a_headline_counts_and_is_quoted():
    text = "Helen Carter spoke on Monday. David Miller was abroad."
    service = EmbeddedService(
        article("1", text, title="Carter Slams Miller Over Bridge Toll"),
        graph_min_voices=1,
        graph_min_observations=1,
    )
    [held] = service.documents["1"]["attitudes"]
    assert (held["holder"], held["target"], held["sentence"]) == ("helen-carter", "david-miller", None)
    edge = service.client.graph_edge("Carter", "Miller")
    assert (edge.relation, edge.examples[0].text) == ("against", "Carter Slams Miller Over Bridge Toll")


def test_only_a_few_pairs_are_judged_and_other_actors_come_before_a_repeat():
    found = features("Oda Brenwick attacked Tomo Kessel. " * 20 + "Helen Carter praised David Miller.")
    assert len(found.attitudes) < MAX_JUDGED and found.attitudes[-1].score > 0


def test_the_main_actors_are_judged_before_those_named_once():
    surnames = "Brenwick Kessel Lind Ruiz Okafor Voss Moreau Novak Tanaka Haddad Brandt Castillo Reyes"
    passing = " ".join(f"Thomas {name} attacked Susan Clark." for name in surnames.split())
    main = "Helen Carter spoke. David Miller listened. " * 2 + "Helen Carter praised David Miller."
    found = attitudes(f"{passing} {main}")
    assert len(found) == MAX_JUDGED and ("Helen Carter", "David Miller") in found


def test_surnames_titles_possessives_and_acronyms_are_linked():
    found = mentions(
        "Mayor Helen Carter met the National Farmers Union on Monday. Carter's office said that "
        "the NFU was pleased. Ms. Carter left early."
    )
    assert found == {"Helen Carter": 3, "National Farmers Union": 2}


def test_relatives_stay_apart():
    text = "President Miller spoke on Monday. His daughter, Susan Miller, listened. Miller then left."
    service = EmbeddedService(
        article("1", text), article("2", "Crowds cheered as President Miller opened the fair.")
    )
    found = {entity["name"]: entity["mentions"] for entity in plain(service.client.graph())["entities"]}
    assert found == {"Miller": 3, "Susan Miller": 1}


def test_a_clause_taken_for_one_name_is_two_names():
    found = mentions(
        "Amira Haddad met Daniel Okafor at noon. Haddad blamed Okafor for the breakdown of talks."
    )
    assert found == {"Amira Haddad": 2, "Daniel Okafor": 2}


def test_stances_are_on_the_object_and_not_on_the_setting():
    found = features(
        "Helen Carter opposed the bridge toll in the council chamber. David Miller supports tolls."
    )
    assert [(s.holder, s.phrase, s.score > 0) for s in found.stances] == [
        (0, "bridge toll", False),
        (1, "tolls", True),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Helen Carter rejected the idea, and praised the timing.", []),
        ("Helen Carter denounced the impeachment inquiry.", [("impeachment", False)]),
        ("Helen Carter backed a ban on abortion.", [("ban on abortion", True)]),
        ("Helen Carter does not support the tariffs.", [("tariffs", False)]),
        ("Helen Carter opposes the Harbour Safety Act.", [("Harbour Safety Act", False)]),
        ("Voters have yet to read Helen Carter's housing plan.", [("housing plan", True)]),
        ("Helen Carter's impeachment trial opens on Monday.", []),
        ("Helen Carter imposed a quarantine on travellers.", [("quarantine", True)]),
        ("Helen Carter has not imposed tariffs.", []),
        ("Helen Carter could impose tariffs.", []),
        ("Helen Carter condemned the death toll.", []),
        ("Helen Carter criticized the foreign policy.", []),
        ("Some Republicans support the tariffs.", []),
        ("Helen Carter noted public support for the tariffs.", []),
    ],
)
def test_a_stance_is_the_holders_own_and_on_an_issue(text, expected):
    assert [(s.phrase, s.score > 0) for s in features(text).stances] == expected


def test_the_worked_example_of_the_slides():
    text = (
        "Derek Chauvin, an officer of the Minneapolis Police Department, is accused of the murder of Floyd. "
        "The Black Lives Matter movement demanded justice for George Floyd from President Trump. "
        "George Floyd was killed by Derek Chauvin. "
        "Donald Trump offered the National Guard to governors as riots spread beyond Minneapolis."
    )
    graph = plain(
        EmbeddedService(article("1", text), graph_min_voices=1, graph_min_observations=1).client.graph()
    )
    counts = {entity["name"]: entity["mentions"] for entity in graph["entities"]}
    assert counts.items() >= {"George Floyd": 3, "Donald Trump": 2, "Derek Chauvin": 2}.items()
    weights = {(edge["a"], edge["b"]): edge["weight"] for edge in graph["edges"]}
    assert weights["derek-chauvin", "george-floyd"] < 0
    assert weights["derek-chauvin", "minneapolis-police-department"] > 0
    assert weights["black-lives-matter", "george-floyd"] > 0


def test_names_are_linked_across_articles():
    service = EmbeddedService(
        article("1", "President Carter opened the new bridge on Monday."),
        article("2", "Helen J. Carter visited a school in the afternoon."),
        article("3", "A speech on housing was given by Helen Carter."),
        article("4", "The novelist Helen M. Carter has won a prize."),
        article("5", "Voters will hear from President Carter again in June."),
    )
    people = {
        e["id"]: e["mentions"] for e in plain(service.client.graph())["entities"] if e["type"] == "person"
    }
    assert people == {"helen-carter": 4, "helen-carter-m": 1}


def test_given_entities_replace_linking_and_other_languages_have_no_attitudes():
    given = [{"start": 0, "end": 9, "id": "Q1"}, {"start": 20, "end": 29, "id": "Q2"}]
    documents = EmbeddedService(
        article("1", "The mayor condemned the union.", entities=given),
        article("2", "Belediye başkanı sendikayı eleştirdi.", lang="tr"),
    ).documents
    assert [(a["holder"], a["target"], a["score"] < 0) for a in documents["1"]["attitudes"]] == [
        ("Q1", "Q2", True)
    ]
    assert documents["2"]["attitudes"] is None


def test_a_modifier_that_is_its_own_head_is_read():
    post = Post(kind="article", ref=DocRef("Wire", "1"), time=0, text="Corrupt", lang="en")
    parsed = parse_posts([post], load_settings())[0].body
    parsed.lemmas, parsed.pos, parsed.heads, parsed.deps = ["corrupt"], ["ADJ"], [0], ["amod"]
    assert Tree(parsed).polarity(0) < 0


def test_the_papers_method_can_be_chosen():
    text = "David Miller was criticized by Helen Carter."
    [found] = EmbeddedService(article("1", text), graph_path_score=True).documents["1"]["attitudes"]
    assert (found["holder"], found["score"], found["path_score"]) == ("helen-carter", -0.9, -0.9)


def test_only_so_many_pairs_of_mentions_are_read(monkeypatch):
    text = "Oda Brenwick attacked Tomo Kessel. " * 3
    assert {attitude.sentence for attitude in features(text).attitudes} == {0, 1, 2}
    monkeypatch.setattr("agents.polarization.features.MAX_PAIRS", 2)
    assert {attitude.sentence for attitude in features(text).attitudes} == {0, 1}
