import highspy
import numpy as np
import pytest

from suite.learners import ConsistentLP, ExactERM, L1PolynomialRegression


def users_own_run(threads):
    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("threads", threads)
    highs.minimize(highs.addVariable(lb=1))
    return highs.getModelStatus()


@pytest.mark.parametrize(
    "learner",
    [
        ConsistentLP(on_inconsistent="best-effort"),
        ExactERM(solver="reference"),
        L1PolynomialRegression(degree=1, solver="reference"),
    ],
)
def test_highs_runs_on_one_thread_between_a_users_own_runs(learner, monkeypatch):
    X = np.random.default_rng(0).standard_normal((30, 2))
    y = (X[:, 0] > 0) ^ (np.arange(30) == np.abs(X[:, 0]).argmax())
    counts, status = [], highspy.Highs.getModelStatus

    def recording(highs):
        counts.append(highs.getOptions().threads)
        return status(highs)

    highspy.Highs.resetGlobalScheduler(True)
    assert users_own_run(2) == highspy.HighsModelStatus.kOptimal
    with monkeypatch.context() as patch:
        patch.setattr(highspy.Highs, "getModelStatus", recording)
        assert learner.fit(X, y).score(X, y) > 0.8
    assert set(counts) == {1}
    assert users_own_run(3) == highspy.HighsModelStatus.kOptimal
    highspy.Highs.resetGlobalScheduler(True)
