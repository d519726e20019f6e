import math

import pytest

from agents.core.identity import DocRef
from agents.core.inputs import Post
from agents.credibility.factors import ScoredSentence, class_counts, factors_of, scored_sentences, separation
from agents.credibility.features import extract
from agents.credibility.orientation import ALL, orientation, updated_counts
from agents.credibility.records import CLASS_BITS, Phrase, Style
from agents.credibility.sentiwordnet import lexicon
from agents.credibility.wires import credited_agency, is_reprint
from agents.intake.parsing import parse_posts
from tests.support import EmbeddedService

RANT = "This idiotic plan is a shameful betrayal, and we should all be disgusted by it"
REPORT = "The council approved the budget on Tuesday by seven votes to two."


@pytest.fixture(scope="module")
def features():
    settings = EmbeddedService().settings

    def of(text, kind="article"):
        post = Post(kind=kind, ref=DocRef("Wire", "1"), time=0, text=text, lang="en")
        return extract(parse_posts([post], settings)[0], settings)

    return of


def marked(features, text):
    [style] = features(text).styles
    return {
        text[m.start : m.end]: {n for n, bit in CLASS_BITS.items() if m.classes & bit}
        for m in style.bias_spans
    }


def test_the_lexicon_is_ranked_much_as_in_the_report():
    words = [word for listed in lexicon().values() for word in listed.values()]
    for score, positivity, negativity in ((0.05, 0.823, 0.711), (0.25, 0.914, 0.896), (0.75, 0.9985, 0.9967)):
        assert next(w.positivity for w in words if w.positive == score) == pytest.approx(positivity, abs=0.04)
        assert next(w.negativity for w in words if w.negative == score) >= negativity
    assert lexicon()["NOUN"]["table"] == (0, 0, 0, 0, 1)


def test_a_sentence_averages_the_relativistic_scores_of_its_content_words(features):
    [style] = features("It is an excellent table.").styles
    assert (style.positivity, style.negativity, style.objectivity) == (0.5, 0, 0.5)
    assert features("It is.").styles[0].positivity is None


def test_opinion_and_bias_tell_a_rant_from_a_report(features):
    found = features(f"{RANT}. {REPORT} I think we should wait until spring.")
    assert [score > 0.5 for score in found.opinions] == [True, False, True]
    assert [score > 0.5 for score in found.biases] == [True, False, False]


def test_a_first_person_view_in_mild_words_is_opinion(features):
    assert features("I think Reyes is right to attack Okafor.").opinions[0] > 0.5


@pytest.mark.parametrize("marks", ["“”", '""', "‘’", "''"])
def test_a_reporter_who_quotes_an_opinion_is_not_opinionated(features, marks):
    found = features(f"{marks[0]}{RANT}. It's an utter disgrace,{marks[1]} the mayor said.")
    assert max(found.opinions + found.biases) < 0.5
    assert class_counts(found.styles)["loaded"] == 0


def test_reported_speech_is_not_the_reporters_opinion(features):
    assert (
        features("The mayor said the plan was a shameful mistake that should be dropped.").opinions[0] < 0.5
    )
    assert features("I say the plan was a shameful mistake that should be dropped.").opinions[0] > 0.5


def test_a_quotation_ends_with_its_paragraph_and_an_apostrophe_opens_none(features):
    found = features(
        f"She said: “{RANT}.\n\n{RANT}.\n\nThe '90s are over and the voters' 6\" rule too. {RANT}."
    )
    assert found.opinions[0] < 0.5 < min(found.opinions[1], found.opinions[-1])


@pytest.mark.parametrize("dateline", ["OSLO (Reuters) - ", "AKRON, Ohio (AP) — ", "(CNN) ", "NEW YORK -- "])
def test_a_dateline_does_not_count(features, dateline):
    assert features(dateline + REPORT).opinions[-1] == pytest.approx(features(REPORT).opinions[0], abs=0.002)
    assert len(scored_sentences(features(dateline + REPORT), [])) == 1


def test_an_outlets_name_does_not_count(features):
    names = ("Reuters", "Breitbart News", "Radical Propaganda Weekly")
    assert len({features(f"The figures were obtained by {name} in May.").opinions[0] for name in names}) == 1


def test_bias_words_are_marked_by_class(features):
    found = marked(
        features, "In my view she probably realized that the so-called deputy managed a ludicrous feat."
    )
    assert found["In my view"] == found["probably"] == {"hedge"}
    assert found["realized"] == {"factive", "report"}
    assert found["so-called"] == {"lemma", "loaded"}
    assert (found["managed"], found["ludicrous"]) == ({"implicative"}, {"loaded"})
    assert marked(features, "The forecast reached China.") == {"reached": {"lemma"}}


def test_the_count_and_share_cover_the_published_lists_and_leave_out_boilerplate(features):
    found = features(f"Perhaps the ludicrous cat slept. {RANT}.")
    factors = factors_of(scored_sentences(found, [1]))
    assert (factors["bias_words"], factors["bias_share"]) == (1, 0.2)
    assert factors["opinion"] == found.opinions[0]


def test_text_without_words_has_no_scores(features):
    assert set(factors_of(scored_sentences(features("... !!"), [])).values()) == {None}


@pytest.mark.parametrize(
    ("opinions", "paragraphs", "expected"),
    [
        ("00000", "00000", 1),
        ("00011", "00011", 0.875),
        ("00011", "00000", 0.75),
        ("01010", "01234", 0.5),
        ("01010", "00000", 0),
        ("01", "00", None),
    ],
)
def test_separation(opinions, paragraphs, expected):
    pairs = zip(map(int, opinions), map(int, paragraphs), strict=True)
    assert separation([ScoredSentence(o, 0, Style(5, p, 0, 0, 1, [], [])) for o, p in pairs]) == expected


def test_facts_in_loaded_words_are_not_kept_apart():
    assert separation([ScoredSentence(0.2, 0.9, Style(5, 0, 0, 0, 1, [], []))] * 3) == 0


def test_so_pmi_nears_turneys_formula_as_counts_grow():
    counts = {1: (8_000, 1_000), 2: (9_000, 3_000), ALL: (200_000, 100_000)}
    expected = math.log2(8_000 * 100_000 / (1_000 * 200_000))
    assert orientation(counts, [Phrase(1, 2, 0, 0)] * 2) == pytest.approx(2 * expected, abs=0.01)
    assert orientation(counts, [Phrase(3, 4, 0, 0)]) is None


def test_phrases_take_the_orientation_of_the_anchors_they_were_seen_near(features):
    def found(text):
        return [phrase for style in features(text).styles for phrase in style.phrases]

    counts = updated_counts({}, found("The quiet engine was an excellent success."))
    counts |= updated_counts(counts, found("The rusty engine was a terrible failure."))
    assert orientation(counts, found("They bought a quiet boat.")) > 0
    assert orientation(counts, found("They bought a rusty engine.")) < 0


@pytest.mark.parametrize(
    ("text", "source", "reprint"),
    [
        ("OSLO (AP) — A ship sank.", "Velmouth Herald", True),
        ("By The Associated Press\n\nA ship sank.", "Velmouth Herald", True),
        ("OSLO (AP) — A ship sank.", "Associated Press", False),
        ("OSLO (AP) — A ship sank.", "apnews.com", False),
        ("OSLO, May 3 (Reuters) - A ship sank.", "uk.reuters.com", False),
        ("OSLO (Herald) - A ship sank.", "Velmouth Herald", False),
        ("A ship sank, the Associated Press (AP) reported.", "Velmouth Herald", False),
    ],
)
def test_wire_copy_is_known_by_its_credit(text, source, reprint):
    assert is_reprint(credited_agency(text), source) == reprint
