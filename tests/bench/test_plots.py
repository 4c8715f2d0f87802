"""What each plot draws, read back from its `Axes`."""

import io

import numpy as np
import pytest
from matplotlib.figure import Figure

import lightsbench
from bench.records import field, line, race, write
from lightsbench import load

PLOTS = [getattr(lightsbench, name) for name in lightsbench.__all__ if name.startswith("plot_")]


def drawn(plot, runs, **options):
    ax = Figure().add_subplot()
    assert plot(runs, ax, **options) is ax
    return ax


def key_of(ax, label):
    (key,) = (each for each in ax.lines if each.get_label() == label)
    return key


def curves(ax, backend):
    """The points of each line in the backend's colour."""
    colour = key_of(ax, backend).get_color()
    own = (each.get_xydata() for each in ax.lines if each.get_color() == colour)
    return [points[~np.isnan(points[:, 1])].tolist() for points in own if len(points)]


@pytest.fixture
def runs(tmp_path):
    return load(write(tmp_path, race()))


def test_runtime_shows_medians_time_outs_and_the_nullity(tmp_path):
    lines = [*race(), line("tortoise", 5, 0, 8, nullity=2)]
    ax = drawn(lightsbench.plot_runtime, load(write(tmp_path, lines)))
    assert ax.get_yscale() == "log"
    assert curves(ax, "tortoise") == [[[3, 3], [4, 7], [5, 8]]]
    median, time_outs, _ = curves(ax, "hare")
    assert median == [[3, 3]]
    assert [(n, 10 < height < ax.get_ylim()[1]) for n, height in time_outs] == [
        (3, True),
        (4, True),
    ]
    (top,) = ax.child_axes
    assert [(each.get_position()[0], each.get_text()) for each in top.get_xticklabels()] == [
        (5, "2")
    ]


def test_cactus(runs):
    ax = drawn(lightsbench.plot_cactus, runs)
    assert curves(ax, "hare") == [[[1, 1], [2, 3]]]
    assert curves(ax, "virtual best") == [[[1, 1], [2, 1], [3, 3], [4, 7]]]


def test_profile(runs):
    ax = drawn(lightsbench.plot_profile, runs)
    assert curves(ax, "hare") == [[[1, 0.25], [3, 0.5], [14, 0.5]]]
    assert curves(ax, "tortoise") == [[[1, 0.75], [7, 1], [14, 1]]]


def test_scatter_puts_the_unsolved_at_the_edge(runs):
    ax = drawn(lightsbench.plot_scatter, runs)
    assert "tortoise" in ax.get_xlabel()
    assert curves(ax, "hare") == [[[7, 1], [1, 3]], [[3, 20], [7, 20]]]
    swapped = drawn(lightsbench.plot_scatter, runs, x="hare", y="tortoise")
    assert curves(swapped, "tortoise")[0] == [[1, 7], [3, 1]]


def test_phases_and_solution_size(runs):
    assert curves(drawn(lightsbench.plot_phases, runs), "hare")[0] == [[0.25, 0.75], [0.75, 2.25]]
    assert curves(drawn(lightsbench.plot_solution_size, runs), "tortoise") == [[[3, 4], [4, 8]]]


def test_settings_share_no_line(tmp_path):
    runs = load(write(tmp_path, [line("a", 3, 0, 1), line("a", 3, 0, 5, minimal=True)]))
    ax = drawn(lightsbench.plot_runtime, runs)
    assert curves(ax, "a (any solution, 10 s)") == [[[3, 1]], [[3, 5]]]
    assert key_of(ax, "a (proven minimum, 10 s)").get_linestyle() == "--"


def test_a_backend_looks_the_same_in_every_plot_and_subset(tmp_path):
    names = [f"backend {letter}" for letter in "abcdefghijkl"]
    runs = load(write(tmp_path, field(names, sizes=[4, 5], instances=1)))

    def look(ax, name):
        return key_of(ax, name).get_color(), key_of(ax, name).get_marker()

    ax = drawn(lightsbench.plot_cactus, runs)
    colours, markers = zip(*(look(ax, name) for name in names), strict=True)
    assert len(set(colours)) == len(set(markers)) == 12
    for plot in PLOTS:
        few = runs[runs["backend"].isin(names[-2:])]
        assert look(drawn(plot, few), names[-1]) == look(ax, names[-1])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("plot", PLOTS)
def test_a_lone_backend_that_solved_nothing_is_drawn_without_complaint(tmp_path, plot):
    name = r"_odd $\nonsense{$"  # as mathematics, this would raise
    ax = drawn(plot, load(write(tmp_path, [line(name, 3, 0, None)])))
    ax.figure.savefig(io.BytesIO(), format="raw", dpi=30)
    texts = [each.get_text() for each in ax.get_legend().get_texts()]
    assert any("_odd" in text for text in [*texts, ax.get_xlabel()])
