import math
import random
from functools import reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from river.drift import PageHinkley
from scipy import stats

from agents.credibility import running
from agents.credibility.balance import Balance, jumps
from agents.credibility.drift import LEAST_VALUES, THRESHOLD, TOLERANCE, alarms, find_shift
from agents.credibility.factors import FACTORS
from agents.credibility.inference import anova, critical_t, f_tail, interval, moments_of, scheffe
from agents.credibility.quantiles import quartiles, unit_of
from agents.credibility.tables import JointMoments, Moments, RunningStats
from stream.codec import decode, encode

seeded = settings(derandomize=True, max_examples=60, deadline=None)
scores = st.integers(0, 10_000).map(lambda n: n / 10_000)
sums = st.integers(-500_000, 500_000).map(lambda n: n / 1000)
varied = st.lists(scores, min_size=2, max_size=40).filter(lambda values: np.ptp(values) > 0.01)


def restored(state):
    return decode(encode(state), type(state))


def streamed(values, factor="opinion"):
    """Saved and restored after every value."""
    state = RunningStats()
    for value in values:
        running.add(state, value, factor)
        state = restored(state)
    return state


@seeded
@given(varied)
def test_running_moments_and_interval_equal_scipys(values):
    moments, batch = streamed(values).moments, stats.describe(values)
    assert (moments.count, moments.mean, moments.variance) == pytest.approx(
        (batch.nobs, batch.mean, batch.variance)
    )
    assert interval(moments) == pytest.approx(tuple(stats.ttest_1samp(values, 0).confidence_interval()))


@seeded
@given(
    st.tuples(st.just("opinion"), st.lists(scores, min_size=1, max_size=100))
    | st.tuples(st.just("so_pmi"), st.lists(sums, min_size=1, max_size=100))
)
def test_quartiles_are_within_the_stated_error(case):
    factor, values = case
    for share, found in zip((25, 50, 75), quartiles(streamed(values, factor).buckets, factor), strict=True):
        largest = max(abs(np.percentile(values, share, method=side)) for side in ("lower", "higher"))
        assert abs(found - stats.scoreatpercentile(values, share)) <= 0.0101 * math.hypot(
            largest, unit_of(factor)
        )


def test_buckets_do_not_grow_with_the_stream():
    state, draw = RunningStats(), random.Random(0)
    for _ in range(5_000):
        running.add(state, draw.random(), "opinion")
    assert len(state.buckets) <= 151


@seeded
@given(st.lists(st.lists(scores, max_size=10), max_size=5), varied)
def test_pooled_sources_equal_one_stream(parts, more):
    pooled = running.pooled(streamed(part).moments for part in [*parts, more])
    values = [value for part in [*parts, more] for value in part]
    assert (pooled.count, pooled.mean, pooled.variance) == pytest.approx(
        (len(values), np.mean(values), np.var(values, ddof=1))
    )


@seeded
@given(st.lists(varied, min_size=2, max_size=5))
def test_anova_equals_scipys(groups):
    found = anova({str(i): streamed(values).moments for i, values in enumerate(groups)})
    batch, values = stats.f_oneway(*groups), np.concatenate(groups)
    p = batch.pvalue if batch.statistic > 0 else 1  # scipy gives NaN where rounding makes F negative
    assert (found.f, found.p) == pytest.approx((batch.statistic, p), rel=1e-6, abs=1e-6)
    within = sum(len(group) * np.var(group) for group in groups)
    assert found.eta_squared == pytest.approx(1 - within / (len(values) * values.var()), abs=1e-9)
    assert 0 <= found.omega_squared <= found.eta_squared


@seeded
@given(varied, varied)
def test_scheffe_for_two_groups_is_students_t_test(a, b):
    [found] = scheffe({"a": streamed(a).moments, "b": streamed(b).moments})
    batch = stats.ttest_ind(a, b)
    assert (found.p, found.low, found.high) == pytest.approx(
        (batch.pvalue, *batch.confidence_interval()), abs=1e-7
    )
    assert found.d == pytest.approx(batch.statistic * math.sqrt(1 / len(a) + 1 / len(b)), abs=1e-7)


@seeded
@given(st.lists(varied, min_size=3, max_size=5))
def test_scheffe_equals_the_test_of_merging_the_pair(groups):
    def residual(parts):
        return sum(len(part) * np.var(part) for part in parts)

    first = scheffe({str(i): streamed(values).moments for i, values in enumerate(groups)})[0]
    degrees = len(groups) - 1, sum(map(len, groups)) - len(groups)
    gain = residual([groups[0] + groups[1], *groups[2:]]) - residual(groups)
    f = gain / degrees[0] / (residual(groups) / degrees[1])
    assert (first.f, first.p) == pytest.approx((f, stats.f.sf(f, *degrees)), abs=1e-6)
    assert (first.p < 0.05) == (first.low > 0 or first.high < 0)


@seeded
@given(st.integers(0, 10**6), st.lists(st.integers(0, 6), max_size=4))
def test_correlations_of_pooled_sources_equal_scipys(seed, sizes):
    draw = np.random.default_rng(seed)
    parts = [draw.random((size, len(FACTORS))) for size in [*sizes, 3]]
    joints = [
        reduce(lambda j, row: restored(running.with_article(j, row)), p.tolist(), JointMoments())
        for p in parts
    ]
    found, rows = running.correlations(running.pooled_joint(joints)), np.vstack(parts)
    for i, j in ((0, 1), (2, 9), (8, 3)):
        assert found[FACTORS[i]][FACTORS[j]] == pytest.approx(
            stats.pearsonr(rows[:, i], rows[:, j]).statistic
        )


def test_what_cannot_be_computed_is_none():
    same = streamed([0.1] * 7).moments
    assert anova({"a": same, "b": moments_of([0.7] * 3)}) is None
    assert anova({"a": moments_of([0.1, 0.2]), "b": Moments()}) is None
    assert scheffe({"a": moments_of([0.1]), "b": moments_of([0.2])}) == []
    assert interval(moments_of([0.3])) is None
    joint = reduce(running.with_article, ([0.1, *[n] * 9] for n in range(5)), JointMoments())
    assert running.correlations(joint)["opinion"]["bias"] is None
    assert running.with_article(joint, [None] * len(FACTORS)) == joint


@pytest.mark.parametrize("shape", [(1, 12), (0.3, 0.3), (4, 5)])
def test_a_steady_source_never_shifts(shape):
    draw = random.Random(1)
    values = [draw.betavariate(*shape) for _ in range(3_000)]
    assert not any(find_shift(values[n : n + 100], 0.1) for n in range(0, 2_900, 10))


def test_a_shift_is_found_where_it_happened_in_either_direction():
    draw = random.Random(2)
    low, high = ([draw.betavariate(*shape) for _ in range(80)] for shape in ((2, 20), (8, 10)))
    for values in (low + high[:20], high + low[:20]):
        assert find_shift(values, 0.1).at == pytest.approx(80, abs=1)
        assert find_shift(values, 0.6) is None
    assert find_shift([*low, 1.0, 1.0, 1.0, 1.0], 0.1) is None


def test_a_lasting_change_and_a_lone_column_are_one_jump_each():
    report, column = Balance(28, 2), Balance(10, 20)
    assert [at for at, _ in jumps([report] * 3 + [column] * 4)] == [3]
    assert [at for at, _ in jumps([report, column, report, report])] == [1]
    assert not list(jumps([Balance(2, 0), Balance(1, 1), Balance(2, 0)]))


@pytest.mark.parametrize("degrees", [(1, 1), (1, 40), (3, 7), (150, 30), (2, 30_000), (400, 30_000)])
def test_the_tail_of_f_equals_scipys(degrees):
    values = [0, 1e-6, 0.5, 1, 1.2, 3, 40, 1e6]
    assert [f_tail(*degrees, f) for f in values] == pytest.approx(stats.f.sf(values, *degrees), rel=1e-7)


def test_the_critical_t_equals_scipys():
    degrees = [1, 2, 5, 30, 999, 100_000]
    assert list(map(critical_t, degrees)) == pytest.approx(stats.t.ppf(0.975, degrees), rel=1e-8)


def test_the_page_hinkley_test_alarms_when_river_s_does():
    rng, verdicts = random.Random(4), set()
    for _ in range(200):
        values = [rng.gauss(mean, 1) for mean in (0, rng.uniform(-2, 2)) for _ in range(rng.randint(5, 60))]
        reference = PageHinkley(LEAST_VALUES, TOLERANCE, THRESHOLD, alpha=1)
        expected = any(reference.update(value) or reference.drift_detected for value in values)
        assert alarms(values) == expected
        verdicts.add(expected)
    assert verdicts == {True, False}
