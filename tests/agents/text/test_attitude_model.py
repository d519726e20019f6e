import pytest

from agents.intake.linguistics import Text, linguist
from agents.parsed import Parsed, Span
from agents.text.attitude_model import AttitudeModel, attitude_model
from agents.text.clauses import MAX_WORDS, Clause, clause
from newsloom.settings import load_settings


def clause_of(text, first, second):
    [parsed] = linguist(load_settings()).parse([Text(text, "en")])
    spans = [word and Span(at := parsed.words.index(word), at + 1) for word in (first, second)]
    return clause(parsed, parsed.sentences[0], *spans)


def test_a_clause_has_no_names_and_keeps_the_words_that_join_the_two():
    aside = "who had spent most of the long wet winter touring the small farms of the northern valleys"
    found = clause_of(
        f"Ruiz, {aside} with Voss, did not on Monday praise Okafor for the toll.", "Ruiz", "Okafor"
    )
    assert len(found.words) == MAX_WORDS and not {"ruiz", "okafor", "voss"} & set(found.words)
    assert {"not", "praise"} <= set(found.words[found.first : found.second])


@pytest.mark.parametrize(
    ("text", "first", "second", "sign"),
    [
        ("Okafor has been a corrupt and incompetent mayor.", None, "Okafor", -1),
        ("Okafor is a brave and widely admired mayor.", None, "Okafor", 1),
        ("Ruiz fiercely opposes the tolls.", "Ruiz", "tolls", -1),
        ("Ruiz strongly supports the tolls.", "Ruiz", "tolls", 1),
    ],
)
def test_the_tone_towards_a_target_and_a_stance_on_a_phrase(text, first, second, sign):
    [[score, _]] = attitude_model(load_settings().cache).scores([clause_of(text, first, second)])
    assert score * sign > 0.5


@pytest.mark.parametrize("deed", ["attacked Voss over the job cuts", "criticized Voss for the strike"])
def test_an_attack_is_no_tone_towards_the_attacker(deed):
    clauses = [clause_of(f"Ruiz {deed}.", None, name) for name in ("Ruiz", "Voss")]
    attacker, attacked = attitude_model(load_settings().cache).scores(clauses)[:, 0]
    assert abs(attacker) < 0.35 and attacked < -0.7


def test_a_clause_is_read_once_and_its_result_does_not_depend_on_the_others(monkeypatch):
    praise, blame = (Clause(["smith", verb, "jones"], 0, 2) for verb in ("praised", "furiously denounced"))
    alone = attitude_model(load_settings().cache).log_odds([praise]).tolist()
    runs, run = [], AttitudeModel._run
    monkeypatch.setattr(AttitudeModel, "_run", lambda *arguments: runs.append(1) or run(*arguments))
    together = AttitudeModel(load_settings().cache).log_odds([praise, blame, praise]).tolist()
    assert together[::2] == alone * 2 and len(runs) == 2


@pytest.mark.parametrize("sentence", [Span(1, 5), Span(0, 3), Span(2, 3)])
def test_a_clause_has_both_mentions_even_if_they_reach_outside_the_sentence(sentence):
    words, blank = ["Air", "strikes", "weakened", "Ana", "Ruiz"], [""] * 5
    parsed = Parsed(text="", lang="en", words=words, pos=blank, deps=blank, heads=[-1] * 5)
    assert clause(parsed, sentence, Span(0, 2), Span(3, 5)) == (["smith", "weakened", "jones"], 0, 2)
