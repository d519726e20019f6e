import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

from agents.core.settings import CommonConfig
from agents.opinion.sentiment import shipped_classifier
from agents.opinion.shifts import g_test


def test_negation_turns_the_shipped_model():
    model = shipped_classifier("en", CommonConfig.cache)
    assert model.probabilities("This ferry is good")["positive"] > 0.5
    assert model.probabilities("This ferry is not good")["negative"] > 0.5


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_any_text_gets_probabilities(text):
    assert sum(shipped_classifier("en", CommonConfig.cache).probabilities(text).values()) == pytest.approx(1)


def test_the_shift_test_agrees_with_scipy():
    before, after = (
        {"negative": 9, "neutral": 40, "positive": 31},
        {"negative": 14, "neutral": 12, "positive": 4},
    )
    expected = chi2_contingency([[*before.values()], [*after.values()]], lambda_="log-likelihood").pvalue
    assert g_test(before, after) == pytest.approx(expected)
