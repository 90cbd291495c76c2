import numpy as np
import pytest
from scipy import stats

from suite.errors import InputError
from suite.problems.halfspace import HalfspaceProblem
from suite.problems.streams import Streams


def make(marginal, d, **rest):
    return HalfspaceProblem(Streams(0), d, marginal, **rest)


def points(problem, n=20_000):
    return problem.oracle().draw(n).X


def test_shattered_points_have_their_masses():
    assert points(make("shattered", 5, rest=0.2)).mean(axis=0) == pytest.approx(
        [0.8, *[0.05] * 4], abs=0.007
    )


def test_the_heavy_tails_are_cauchy():
    assert (
        stats.kstest(points(make("heavy-tailed", 3)) @ np.array([0.6, 0, 0.8]), "cauchy").pvalue
        > 1e-3
    )


def test_tiny_margins_are_log_uniform():
    problem = make("tiny-margin", 3, margin=1e-8, offset=0.5)
    along = problem.frame.along(points(problem))
    assert stats.kstest(np.sign(along) * np.log10(np.abs(along)), "uniform", (-8, 16)).pvalue > 1e-3


def test_the_skewed_marginal_is_centred_and_stretched():
    X = points(make("skewed", 4))
    spread = np.linalg.svd(X, compute_uv=False)
    assert spread[0] / spread[1:] == pytest.approx(30, rel=0.2)
    assert np.abs(X.mean(axis=0) / X.std(axis=0)).max() < 0.03


def test_the_four_points_have_the_published_mean():
    problem = make("long-servedio", 3, margin=0.1)
    X, y = problem.oracle().examples(100_000)
    assert np.array([problem.frame.target, problem.frame.side]) @ (y @ X) / len(X) == pytest.approx(
        [1.3 / 4, 0.3 / 4], abs=0.004
    )


def test_the_votes_have_the_published_majorities():
    problem = make("long-servedio-21", 21)
    majorities, counts = np.unique(
        np.abs(points(problem) @ problem.frame.target * 21**0.5).round(9), return_counts=True
    )
    assert majorities.tolist() == [1, 21]
    assert counts / counts.sum() == pytest.approx([0.75, 0.25], abs=0.01)


@pytest.mark.parametrize(
    "marginal", ["shattered", "long-servedio", "skewed", "heavy-tailed", "long-servedio-21"]
)
def test_a_sample_is_the_start_of_a_larger_one(marginal):
    assert points(make(marginal, 21), 10) == pytest.approx(points(make(marginal, 21), 30)[:10])


@pytest.mark.parametrize(
    ("marginal", "d", "options"),
    [
        ("shattered", 3, {"rest": 1.5}),
        ("shattered", 1, {"rest": 0.5}),
        ("long-servedio", 1, {}),
        ("long-servedio-21", 20, {}),
        ("tiny-margin", 3, {"margin": 0}),
        ("tiny-margin", 3, {"margin": "small"}),
    ],
)
def test_bad_options_are_refused(marginal, d, options):
    with pytest.raises(InputError, match=marginal):
        make(marginal, d, **options)
