"""Each language with its real model, and without. All the news here is fictional."""

from dataclasses import replace

import pytest
import spacy

from agents.intake.languages import language, language_code
from agents.intake.languages.detection import detect
from agents.intake.linguistics import Linguist, Text
from benchmarks.intake import agreement
from stream.errors import UserError
from tests.support import EmbeddedService, article

CONFIG = EmbeddedService(languages=("en",)).settings
NEWS = {
    "tr": [
        "Belediye Başkanı Ayşe Demir dün Ankara'da işçilerle görüştü.",
        "Grevler Irmak limanında sürüyor.",
    ],
    "ru": ["Мэр Анна Соколова встретилась с рабочими в Москве.", "Забастовки в порту продолжаются."],
    "el": ["Η δήμαρχος Μαρία Παπαδοπούλου συνάντησε τους εργάτες στην Αθήνα.", "Οι απεργίες συνεχίζονται."],
    "ja": ["山田太郎市長は東京で「もう待てない。交渉する。」と述べた。", "港のストライキが続いている。"],
}


def news(lang):
    return ("" if lang == "ja" else " ").join(NEWS[lang])


def parse(linguist, text, lang):
    return linguist.parse([Text(text, lang)])[0]


def terms(parsed):
    return [term for sentence in parsed.sentences for term in parsed.terms(sentence)]


@pytest.fixture(scope="module")
def with_models():
    return Linguist(replace(CONFIG, languages=tuple(NEWS)))


@pytest.fixture(scope="module")
def without():
    return Linguist(CONFIG)


@pytest.mark.parametrize(
    ("lang", "person", "place", "term"),
    [
        ("tr", "Ayşe Demir", "Ankara", "grev"),
        ("ru", "Анна Соколова", "Москве", "забастовка"),
        ("el", "Μαρία Παπαδοπούλου", "Αθήνα", "εργατ"),
        ("ja", "山田太郎", "東京", "続く"),
    ],
)
def test_an_enabled_language_gets_sentences_terms_and_names(with_models, lang, person, place, term):
    parsed = parse(with_models, news(lang), lang)
    assert [parsed.quote(sentence) for sentence in parsed.sentences] == NEWS[lang]
    assert term in terms(parsed)
    names = {parsed.quote(entity): entity.label for entity in parsed.entities}
    assert names[person] == "PERSON"
    assert place in names
    assert with_models.parse([Text(NEWS[lang][1], lang), Text(news(lang), lang)])[1] == parsed


@pytest.mark.parametrize(
    ("lang", "term"), [("tr", "grev"), ("ru", "забастовк"), ("el", "εργατ"), ("ja", "ストライキ")]
)
def test_a_language_that_is_not_enabled_gets_sentences_and_terms_alone(without, lang, term):
    parsed = parse(without, news(lang), lang)
    assert [parsed.quote(sentence) for sentence in parsed.sentences] == NEWS[lang]
    assert term in terms(parsed)
    assert (set(parsed.pos + parsed.tags + parsed.deps), set(parsed.heads)) == ({""}, {-1})
    assert not parsed.entities


@pytest.mark.parametrize(
    ("lang", "expected", "term"),
    [
        ("de", ["Am 3. Mai traf Dr. Weber die Arbeiter.", "Die Streiks gehen weiter!"], "streik"),
        ("zh", ["市长周一宣布辞职。", "港口罢工仍在继续。"], "罢工"),
        ("ko", ["시장이 사임했다.", "파업은 계속된다."], "파업"),
        ("hi", ["महापौर ने इस्तीफा दिया।", "हड़ताल जारी है।"], "महापौर"),
        ("qqq", ["Zorbat milu kanto.", "Felun dasi."], "zorbat"),
    ],
)
def test_any_other_language_gets_sentences_and_terms(without, lang, expected, term):
    parsed = parse(without, " ".join(expected), lang)
    assert [parsed.quote(sentence) for sentence in parsed.sentences] == expected
    assert term in terms(parsed)


def test_turkish_lower_case_and_endings_of_names(with_models, without):
    text = "IŞIK İZMİR ve İzmir’den"
    assert terms(parse(without, text, "tr")) == terms(parse(without, "ışık izmir izmir", "tr"))
    assert terms(parse(with_models, text, "tr")) == terms(parse(without, text, "tr"))


def test_an_ordinary_turkish_word_is_no_name_for_starting_a_sentence(with_models):
    assert not parse(with_models, "Seçmenler pazar günü oy kullanacak.", "tr").entities


def test_japanese_has_fine_tags_and_no_limit_on_length(with_models):
    parsed = parse(
        with_models, "港が閉鎖されたため、船は待っている。" * 1000 + "あ" * 20_000 + "ﷺ" * 2000, "ja"
    )
    assert parsed.tags[:2] == ["名詞-普通名詞-一般", "助詞-格助詞"]
    assert len(parsed.sentences) > 1000


def test_the_fast_path_serves_greek_with_its_vectors_and_trained_lemmatizer(with_models):
    greek = language("el")
    doc = spacy.load(greek.download(CONFIG.cache))(news("el"))
    parsed = parse(with_models, news("el"), "el")
    assert parsed.lemmas == [greek.term(token.text, token.lemma_) for token in doc]
    shares = agreement([(parsed, doc)])
    assert shares["parts of speech"] == shares["heads"] == shares["entities"] == 1


def test_a_pipeline_of_another_architecture_runs_as_spacy_runs_it_with_a_warning(tmp_path, caplog):
    nlp = spacy.blank("de")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "PER", "pattern": "Jonas Weber"}])
    nlp.to_disk(tmp_path)
    linguist = Linguist(replace(CONFIG, pipelines=(f"de={tmp_path}",)))
    parsed = parse(linguist, "Streik\n\nJonas Weber geht. Alle bleiben.", "de")
    assert [parsed.quote(s) for s in parsed.sentences] == ["Streik", "Jonas Weber geht.", "Alle bleiben."]
    assert [(parsed.quote(e), e.label) for e in parsed.entities] == [("Jonas Weber", "PERSON")]
    parse(linguist, "Le port reste fermé.", "fr")
    [warning] = [record for record in caplog.records if "stock spaCy" in record.message]
    assert warning.levelname == "WARNING" and "'de'" in warning.message


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ({"pipelines": ("de=no_such_pipeline",)}, "NEWSLOOM_PIPELINES"),
        ({"pipelines": ("de_core_news_sm",)}, "NEWSLOOM_PIPELINES"),
        ({"languages": ("fr",)}, "NEWSLOOM_LANGUAGES"),
        ({"default_language": "12"}, "NEWSLOOM_DEFAULT_LANGUAGE"),
    ],
)
def test_a_wrong_setting_is_named_and_rejects_no_record(setting, named):
    with pytest.raises(UserError, match=named):
        EmbeddedService(article("a", "Der Hafen bleibt geschlossen.", lang="de"), **setting)


@pytest.mark.parametrize("lang", NEWS)
def test_a_language_is_detected_from_one_sentence(lang):
    assert detect(NEWS[lang][0], "en") == lang


@pytest.mark.parametrize(
    "text",
    ["lol", "so sad", "Voss vs Reyes", "RT @la_voz: no deal #huelga https://example.org/de/der", "😀", ""],
)
def test_a_short_english_tweet_stays_english(text):
    assert detect(text, "en") == "en"


@pytest.mark.parametrize(
    ("given", "code"),
    [("en-US", "en"), ("EN_gb", "en"), ("Turkish", "tr"), ("jpn", "ja"), ("und", None), ("../x", None)],
)
def test_a_language_may_be_named_in_the_usual_ways(given, code):
    assert language_code(given) == code


def test_documents_carry_the_language_given_or_detected():
    service = EmbeddedService(
        article("a", "The port of Velmouth closed on Monday.", lang="en-GB"),
        article("b", news("ru"), lang=None),
        languages=("en",),
    )
    assert {name: row["lang"] for name, row in service.documents.items()} == {"a": "en", "b": "ru"}
