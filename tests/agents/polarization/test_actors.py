"""One node for each actor, under its usual name. Every name here is fictional, apart from countries."""

from itertools import count

import pytest

from agents.core.corrections import Forget
from agents.core.events import Forgotten
from agents.core.identity import DocRef
from agents.core.inputs import Post
from agents.intake.parsing import parse_posts
from agents.polarization.features import extract
from agents.polarization.records import FEATURES, PolarizationFeatures
from agents.polarization.tables import ENTITIES
from agents.text.mentions import Named, entities_of
from newsloom.settings import load_settings
from tests.agents.polarization.feeding import Feed


def parsed(text, title=""):
    post = Post(kind="article", ref=DocRef("Wire", "1"), time=0, title=title, text=text, lang="en")
    return parse_posts([post], load_settings())[0]


def names(text):
    return {named.name: named.mentions for named in entities_of(parsed(text)).entities}


class News(Feed):
    def __init__(self):
        super().__init__()
        self._sources = count()

    def name(self, *entities, times=1, source=None):
        for _ in range(times):
            event = self.added(source=source or f"Paper {next(self._sources)}")
            event.document.features = FEATURES.pack(PolarizationFeatures(list(entities), [], [], []))
            self.take([event])
        return self

    def say(self, text, **options):
        return self.name(*entities_of(parsed(text)).entities, **options)

    @property
    def nodes(self):
        return {entity.name: entity.mentions for entity in self.client.graph_entities()}


def person(name, **fields):
    return Named(name, "person", 1, **fields)


def body(name, **fields):
    return Named(name, "organization", 1, **fields)


COMPANY = [body("Harbour Board"), Named("Veltria", "place", 1)]


def test_each_sentence_names_its_actors_in_full():
    text = "Senator Helen Carter spoke on Monday. Carter attacked the plan. The senator then left the hall."
    post = parsed(text, "Carter Attacks Plan")
    linked = entities_of(post)
    found = [*linked.in_title(post.title), *linked.mentions]
    assert [(m.sentence, linked.entities[m.entity].name) for m in found] == [
        (i, "Helen Carter") for i in (0, 0, 1, 2)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Nairobi accused Kampala of delay. Talks go on in Nairobi.",
            {"Kenya": 1, "Uganda": 1, "Nairobi": 1},
        ),
        ("The Kremlin warned Finland on Monday.", {"Russia": 1, "Finland": 1}),
        ("The Kremlin dismissed the report.", {"Kremlin": 1}),
        ("Ghanaian troops left Ghana.", {"Ghana": 2}),
        ("Orsk, the capital of Veltria, is calm. Orsk accused Ghana.", {"Orsk": 1, "Veltria": 2, "Ghana": 1}),
        ("The Kenyan Foreign Ministry issued a statement.", {"Kenyan Foreign Ministry": 1}),
        ("The Water Department met. The DOW then issued a notice.", {"Water Department": 2}),
        ("Mayor Anna de Wit resigned. Later de Wit left town.", {"Anna de Wit": 2}),
        ("Secretary of State Helen Carter resigned.", {"Helen Carter": 1}),
    ],
)
def test_mentions_are_linked_by_their_context(text, expected):
    assert names(text) == expected


@pytest.mark.parametrize("is_first", [False, True])
@pytest.mark.parametrize(
    "insult",
    ['"The Very Biased Channel (VBC) lies," he said.', "The Very Biased Channel (VBC) ran the story again."],
)
def test_an_insult_does_not_rename_a_broadcaster(insult, is_first):
    news = News().say(insult, times=2 * is_first, source="Blog").name(body("VBC"), times=3)
    news.say(insult, times=5, source="Blog")
    assert news.client.graph_entity("VBC").name == "VBC"


def test_many_publishers_who_quote_an_insult_do_not_either():
    news = News().name(body("VBC")).say('"The Very Biased Channel (VBC) lies," he said.', times=4)
    assert list(news.nodes) == ["VBC"]


def test_an_acronym_joins_the_name_that_independent_publishers_give_it():
    news = (
        News().name(body("VBC"), times=3).name(body("Veltrian Broadcasting Company", short=["vbc"]), times=2)
    )
    assert news.name(body("VBC")).nodes == {"Veltrian Broadcasting Company": 6}


@pytest.mark.parametrize(
    ("usual", "other", "is_same"),
    [
        (person("Yusuf Qadiry"), person("Yousuf Kadiri"), True),
        (person("Helen Carter"), person("Helen Ames Carter"), True),
        (person("Gerald Lind"), person("Gerry Lind"), True),
        (body("Ministry of Water"), body("Water Ministry"), True),
        (person("Daniel Okafor"), person("Daniela Okafor"), False),
        (person("Jon Lind"), person("Jan Lind"), False),
        (person("Peter Novak"), person("Peter Novak Jr."), False),
        (body("University of Orsk"), body("Orsk University"), False),
    ],
)
def test_spellings_of_one_name_are_joined(usual, other, is_same):
    nodes = News().name(usual, *COMPANY, times=4).name(other, *COMPANY, times=3).nodes
    assert (nodes[usual.name], other.name in nodes) == ((7, False) if is_same else (4, True))


def test_a_surname_goes_to_the_bearer_who_fits_the_context():
    sport = [body("Orsk Rovers"), body("Veltrian League")]
    news = News().name(person("Helen Carter"), *COMPANY, times=8).name(person("Tom Carter"), *sport, times=3)
    nodes = news.name(person("Carter"), *sport).name(person("Carter"), *COMPANY, times=2).nodes
    assert (nodes["Helen Carter"], nodes["Tom Carter"], "Carter" in nodes) == (10, 4, False)


def test_only_the_country_that_the_news_is_about_owns_a_plain_name():
    news = News().name(body("Senate"), Named("Kenya", "place", 5), times=3)
    nodes = news.name(body("Kenyan Senate")).name(body("Italian Senate"), Named("Italy", "place", 1)).nodes
    assert (nodes["Senate"], nodes["Italian Senate"]) == (4, 1)


def test_the_type_is_not_that_of_the_first_guess():
    news = News().name(Named("Oda Brenwick", "place", 1)).name(person("Oda Brenwick"), times=2)
    assert news.client.graph_entity("Oda Brenwick").type == "person"


def test_a_spelling_goes_with_the_only_document_that_had_it():
    news = News().name(person("Helen Carter"), *COMPANY, times=2)
    news.name(person("Helen Zabel Carter", short=["hzc"]), *COMPANY, source="Leak")
    assert news.nodes["Helen Carter"] == 3
    stored = news.take([Forgotten(Forget(source="Leak"))]).stored_text().lower()
    assert "zabel" not in stored and "hzc" not in stored


def test_an_actor_that_the_first_release_misnamed_gets_its_name_back():
    row = b'{"type":"organization","time":0,"mentions":90,"forms":{"VBC":40,"Very Biased Channel":1}}'
    entity = ENTITIES.decode(row)
    assert entity.name == "VBC"
    entity.count(Named("VBC", "person", 1), "voice", [], 1)
    assert (entity.name, entity.type, entity.mentions) == ("VBC", "organization", 91)


def test_a_first_name_means_the_documents_person_and_not_a_stranger_with_that_surname():
    news = News().name(person("Ida Morgan")).name(person("Morgan Voss"), times=3)
    assert news.name(person("Morgan Voss"), person("Morgan")).nodes == {"Morgan Voss": 5, "Ida Morgan": 1}


def attitudes(text):
    found = extract(parsed(text), load_settings())
    return [
        (found.entities[a.holder].name, found.entities[a.target].name, a.score > 0) for a in found.attitudes
    ]


@pytest.mark.parametrize("surname", ["Voss", "Price", "Banks", "Strong", "Long"])
@pytest.mark.parametrize(("words", "is_for"), [("backs Okafor", True), ("strongly criticised Okafor", False)])
def test_a_surname_that_passes_as_a_common_word_keeps_its_attitudes(surname, words, is_for):
    text = f"Helena {surname} is the mayor of the town. Daniel Okafor leads the union. {surname} {words}."
    assert attitudes(text) == [(f"Helena {surname}", "Daniel Okafor", is_for)]


def test_a_clause_that_passes_as_a_noun_phrase_keeps_its_attitude():
    text = "Mayor Helena Sharp spoke on Monday. Daniel Okafor leads the union. Sharp backed Okafor."
    assert attitudes(text) == [("Helena Sharp", "Daniel Okafor", True)]


@pytest.mark.parametrize(
    ("surname", "later"),
    [
        ("Banks", "Banks are closed until Friday."),
        ("Price", "Price rises have hurt the town."),
        ("Price", "Price is what matters, and the price is too high."),
    ],
)
def test_a_common_word_is_not_taken_for_a_surname(surname, later):
    assert names(f"Mayor Helena {surname} spoke on Monday. {later}") == {f"Helena {surname}": 1}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Librarian Owen Tarr welcomed the first readers with a display of old maps.", "Owen Tarr"),
        ("Archaeologist Helena Dorman said that the wreck was Roman.", "Helena Dorman"),
        ("Harbourmaster Ines Calder closed the port.", "Ines Calder"),
        ("Chef Marco Bellini opened a cafe.", "Marco Bellini"),
        ("Witness Ana Ruiz saw the crash.", "Ana Ruiz"),
        ("Archbishop Leo Varga spoke.", "Leo Varga"),
        ("Constable Reyl arrested him.", "Reyl"),
        ("Mary Anne Tarr spoke.", "Mary Anne Tarr"),
        ("Helena Baker spoke.", "Helena Baker"),
    ],
)
def test_a_name_has_no_title_or_occupation(text, name):
    first = entities_of(parsed(text)).entities[0]
    assert (first.name, first.type) == (name, "person")


def test_a_body_keeps_the_occupation_in_its_name():
    assert names("They gave the money to the Pilot Training Fund.") == {"Pilot Training Fund": 1}
