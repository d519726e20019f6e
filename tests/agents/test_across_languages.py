"""One story in several languages, with the real multilingual model."""

import pytest

import newsloom
from agents.text.multilingual import multilingual_encoder
from agents.text.sounds import sounds_like
from newsloom.client import Client
from newsloom.digest.formats import blocks_of
from newsloom.sample import SAMPLE


def article(id, lang, title, text, hour=9):
    when = f"2024-03-05T{hour:02}:00:00Z"
    return {"id": id, "source": id, "published_at": when, "lang": lang, "title": title, "text": text}


ENGLISH = article(
    "en",
    "en",
    "Ferry sinks off Skarvik",
    "A ferry sank in a storm off the town of Skarvik on Tuesday, and 40 people died, the police said. "
    "The ship, the Nordlys, was built in Bremen and had 212 passengers on board. "
    "Prime Minister Martin Brunhall flew to the town and promised an inquiry.",
)
TRANSLATED = article(
    "el",
    "el",
    "Πλοίο βυθίστηκε ανοιχτά του Σκάρβικ",
    "Ένα πλοίο βυθίστηκε την Τρίτη σε καταιγίδα ανοιχτά της πόλης Σκάρβικ και 40 άνθρωποι πέθαναν, "
    "είπε η αστυνομία. "
    "Το πλοίο, το Νόρντλις, ναυπηγήθηκε στη Βρέμη και είχε 212 επιβάτες. "
    "Ο πρωθυπουργός Μάρτιν Μπράνχολ πέταξε στην πόλη και υποσχέθηκε έρευνα.",
    10,
)
RUSSIAN = article(
    "ru",
    "ru",
    "У Скарвика затонул паром",
    "Во вторник у города Скарвик в шторм затонул паром, погибли 25 человек. "
    "Премьер-министр Мартин Бранхолл прилетел в город и пообещал расследование. "
    "Страховая компания уже отказалась платить владельцу. Оппозиция раскритиковала Бранхолла.",
    11,
)
TURKISH = article(
    "tr",
    "tr",
    "Skarvik açıklarında feribot battı",
    "Polis, salı günü bir feribotun fırtınada battığını ve 1.200 kişinin öldüğünü açıkladı. "
    "Başbakan Martin Brunhall'ın sözcüsü açıklama yaptı.",
    20,
)
OTHER = article(
    "bank", "ru", "Банк повысил ставку", "Центральный банк повысил ключевую ставку из-за инфляции.", 12
)


@pytest.fixture(scope="module")
def ferry():
    watch = {"kind": "watch", "id": "pm", "query": 'entity:"Martin Brunhall"'}
    with newsloom.analyze([watch, ENGLISH, TRANSLATED, RUSSIAN, OTHER, TURKISH]) as client:
        yield client


def story_of(client, id):
    return client.story(client.document(id, id).story)


def told(client):
    return [alert for alert in client.alerts() if alert.kind in ("story", "novelty")]


def test_reports_in_four_languages_share_a_story_and_a_development(ferry):
    story = story_of(ferry, "en")
    assert (story.languages, story.articles) == (["el", "en", "ru", "tr"], 4)
    assert story_of(ferry, "bank").languages == ["ru"]
    assert [each.languages for each in story.developments] == [story.languages]


def test_a_translation_is_no_voice_and_none_of_its_sentences_is_novel(ferry):
    translated, story = ferry.document("el", "el"), story_of(ferry, "en")
    assert translated.translation
    assert not any(sentence.novel for sentence in translated.sentences)
    assert story.voices == story.developments[0].voices == 3


def test_what_only_one_language_says_is_novel(ferry):
    assert [sentence.novel for sentence in ferry.document("ru", "ru").sentences[:3]] == [True, False, True]


def test_only_a_higher_toll_alerts_again_and_is_marked(ferry):
    first, second = (alert for alert in told(ferry) if alert.story == story_of(ferry, "en").id)
    assert (first.source, first.detail["only_in"]) == ("en", None)
    assert (second.detail["change"], second.detail["only_in"]) == ("dead: 40 → 1,200", "tr")


def test_a_toll_that_differs_between_languages_is_a_dispute():
    with newsloom.analyze([ENGLISH, RUSSIAN]) as client:
        [dispute] = story_of(client, "en").disputes
    assert [side.document.id for side in dispute.claims] == ["en", "ru"]


@pytest.mark.parametrize("name", ["Martin Brunhall", "Brunhall", "Бранхолл", "Μπράνχολ"])
def test_a_name_is_one_actor_in_every_script(ferry, name):
    assert [row.lang for row in ferry.entity_languages(name)] == ["el", "en", "ru", "tr"]


def test_a_watch_follows_a_name_across_scripts(ferry):
    assert all(ferry.sentences(id, id, watch="pm") for id in ("en", "el", "ru", "tr"))


def test_a_transliterated_name_needs_no_shared_story():
    texts = {
        "tr": "Dün Erdoğan'ın uçağı indi.",
        "ru": "Цены обсудили с Эрдоганом.",
        "el": "Ο Ερντογάν είδε ποδόσφαιρο.",
    }
    with newsloom.analyze([article(lang, lang, "", text) for lang, text in texts.items()]) as client:
        assert {hit.id for hit in client.search("entity:Erdogan")} == set(texts)


@pytest.mark.parametrize(
    ("name", "english", "same"), [("トランプ", "Trump", True), ("Байден", "Putin", False)]
)
def test_names_are_compared_by_sound_and_spelling(name, english, same):
    assert sounds_like(name, english) is same


@pytest.mark.parametrize(
    ("lang", "text", "shown"),
    [
        ("ru", "При крушении 12 мая погибли не менее 1 200 человек.", ["at least 1,200"]),
        ("de", "Bei dem Unglück wurden 1.200 Menschen getötet und 40 verletzt.", ["1,200", "40"]),
        ("ja", "地震で1万2000人が死亡した。", ["12,000"]),
        ("ar", "مقتل ١٢ شخصا في انفجار", ["12"]),
        ("de", "Die Polizei rettete 40 Menschen.", []),
        ("ru", "В 1994 году погибли 852 человека.", []),
    ],
)
def test_tolls_are_read_however_their_digits_are_grouped(lang, text, shown):
    with newsloom.analyze([article("a", lang, "", text)]) as client:
        assert [fact.shown for fact in story_of(client, "a").facts] == shown


def test_the_readers_language_wins_though_it_came_later():
    with newsloom.analyze([TRANSLATED, ENGLISH | {"published_at": "2024-03-05T12:00:00Z"}]) as client:
        story = story_of(client, "en")
        assert len(told(client)) == 1
    assert (story.title, story.developments[0].title) == (ENGLISH["title"],) * 2
    assert story.developments[0].document.id == "el"
    assert {line.lang for line in story.summary} == {"en"}


def test_a_reader_of_other_languages_gets_those_and_is_told_which(ferry):
    reader = Client(engine=ferry.engine, reader_languages=("ja", "ru", "en"))
    story = story_of(reader, "en")
    assert (story.title, story.lang, story.developments[0].lang) == (RUSSIAN["title"], "ru", "ru")
    assert any("In Russian" in block.text for block in blocks_of(reader.digest(since="2024-03-05")))


def test_the_samples_event_in_three_languages_raises_one_alert():
    with newsloom.analyze(SAMPLE) as client:
        [story] = [each for each in client.stories() if len(each.languages) == 3]
        assert len(client.alerts(story=story.id)) == 1


def test_english_alone_never_needs_the_model():
    before = multilingual_encoder.cache_info()
    with newsloom.analyze([ENGLISH, ENGLISH | {"id": "2", "text": "A ferry sank off Skarvik, killing 52."}]):
        assert multilingual_encoder.cache_info() == before
