"""Every interval that can be printed holds its true value at least 90% of the time, by simulation.

Where an interval is printed only for some samples, the share is of those.
"""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

from bench.records import line
from lightsbench import compare, growth, medians, plot_measure, plot_runtime, summary
from lightsbench.report.statistics.intervals import (
    bounded_mean_interval,
    mean_difference_interval,
    median_interval,
)

LIMIT = 10.0
COUNTS = (3, 5, 6, 10, 20, 50)
SAMPLES = 500


def log_normal(median, sigma):
    return lambda rng, shape: median * np.exp(sigma * rng.normal(size=shape))


LAWS = {
    "narrow": log_normal(0.1, 0.5),
    "log-normal": log_normal(0.5, 1),
    "heavy tail": log_normal(0.5, 2),
    "mostly time-outs": log_normal(20, 1),
    "rare time-outs": lambda rng, shape: np.where(rng.random(shape) < 0.03, 99, rng.random(shape)),
}


def assert_covers(intervals, truth):
    low, high = np.array(intervals).T
    printed = ~np.isnan(low)
    if printed.sum() >= 100:  # fewer tell nothing of a share
        assert ((low <= truth) & (truth <= high))[printed].mean() >= 0.9
    return printed.mean()


def check_each_count(draw, statistic, interval, printed_from):
    rng = np.random.default_rng(0)
    truth = statistic(draw(rng, 200_000))
    for count in COUNTS:
        printed = assert_covers([interval(row) for row in draw(rng, (SAMPLES, count))], truth)
        assert printed > 0.9 or count < printed_from


@pytest.mark.parametrize("law", LAWS.values(), ids=LAWS)
@pytest.mark.parametrize(
    ("score", "unsolved", "statistic"),
    [("median", np.inf, np.median), ("par2", 2 * LIMIT, np.mean), ("sgm", LIMIT, np.mean)],
)
@pytest.mark.slow
def test_the_intervals_of_one_backend(law, score, unsolved, statistic):
    scale = np.log1p if score == "sgm" else np.asarray

    def draw(rng, shape):
        times = law(rng, shape)
        return scale(np.where(times < LIMIT, times, unsolved))

    def interval(values):
        if score == "median":
            return median_interval(values)
        return bounded_mean_interval(values, float(scale(unsolved)))

    check_each_count(draw, statistic, interval, printed_from=5)


@pytest.mark.parametrize("first", LAWS.values(), ids=LAWS)
@pytest.mark.parametrize("second", ["log-normal", "mostly time-outs"])
def test_the_interval_of_a_ratio(first, second):
    def draw(rng, shape):
        a, b = (np.minimum(law(rng, shape), LIMIT) for law in (first, LAWS[second]))
        return np.log(a / b)

    check_each_count(draw, np.mean, mean_difference_interval, printed_from=50)


@pytest.mark.parametrize(
    ("instances", "last_median", "noise_grows"),
    [
        (2, 1e-3, False),
        pytest.param(5, 1e-3, True, marks=pytest.mark.slow),
        pytest.param(3, 30, False, marks=pytest.mark.slow),
        pytest.param(10, 200, False, marks=pytest.mark.slow),
        pytest.param(20, 70, True, marks=pytest.mark.slow),
    ],
)
@pytest.mark.parametrize("model", ["exponential", pytest.param("power", marks=pytest.mark.slow)])
def test_the_interval_of_a_fitted_rate(loaded, instances, last_median, noise_grows, model):
    runs = loaded([line("a", n, place, 1) for n in (3, 5, 7, 9) for place in range(instances)])
    n, rng = runs["n"].to_numpy(), np.random.default_rng(0)
    rate, law = (2, 2.0 ** (n - 9)) if model == "exponential" else (4, (n / 9) ** 4)
    noise = rng.normal(size=(150, len(n))) * (n / 6 if noise_grows else 1)
    # Each sample passes for a backend, so that one call fits them all.
    samples = pd.concat([runs] * len(noise), ignore_index=True)
    seconds = (last_median * law * np.exp(noise)).ravel()
    samples = samples.assign(
        backend=samples.index // len(n),
        seconds=seconds,
        verdict=np.where(seconds < LIMIT, "correct", "unfinished"),
        limit=np.where(seconds < LIMIT, None, "time"),
    )
    assert assert_covers(growth(samples, model)[["rate_low", "rate_high"]].values, rate) > 0.7


def test_two_values_give_the_interval_of_clopper_and_pearson():
    exact = stats.binomtest(3, 20).proportion_ci()
    assert bounded_mean_interval([1] * 3 + [0] * 17, 1) == pytest.approx((exact.low, exact.high))
    assert bounded_mean_interval([0] * 20, 1) == pytest.approx((0, 1 - 0.025 ** (1 / 20)))


@pytest.mark.parametrize("count", [4, 12])
def test_tables_and_bands_print_these_intervals_and_no_others(loaded, count):
    times = np.linspace(1, 3, count)
    runs = loaded(
        line(name, n, place, factor * time, minimal=n == 9)
        for name, factor in (("a", 1), ("b", 2))
        for n in (3, 4, 9)
        for place, time in enumerate(times if name == "a" else times[::-1])
    )
    one_size, own = runs[runs["n"] == 9], runs.query("backend == 'a' and n < 9")
    ratios = np.exp(mean_difference_interval(np.log(times / times[::-1] / 2)))
    sgm = np.expm1(bounded_mean_interval(np.log1p(times), np.log1p(LIMIT)))
    for table, ends, wanted in [
        (medians(one_size), ["low", "high"], median_interval(times)),
        (summary(one_size), ["par2_low", "par2_high"], bounded_mean_interval(times, 2 * LIMIT)),
        (summary(one_size), ["sgm_low", "sgm_high"], sgm),
        (compare(one_size), ["ratio_low", "ratio_high"], ratios),
    ]:
        assert table[ends].values[0] == pytest.approx(wanted, nan_ok=True)
        assert np.isnan(wanted[0]) == (count == 4)
    for plot, options in ((plot_runtime, {}), (plot_measure, {"y": "seconds"})):
        bands = plot(own, Figure().add_subplot(), **options).collections
        edges = sorted({y for band in bands for _, y in band.get_paths()[0].vertices})
        assert edges == pytest.approx([] if count == 4 else [times[2], times[9]])
