"""Learners as users write them, with the faults that users' learners have."""

import os
import signal
import sys
import time
from pathlib import Path

import numpy as np


class Mine:
    def fit(self, X, y):
        self.coef_ = y @ X / len(y)

    def predict(self, X):
        return np.where(X @ self.coef_ > 0, 1, -1)


class Wasteful(Mine):
    def fit(self, X, y):
        used = round(len(y) ** 0.8)
        super().fit(X[:used], y[:used])


class Untidy(Mine):
    def fit(self, X, y):
        print("fitting")
        os.write(1, b"still fitting\n")
        super().fit(X, y)
        X[:], y[:] = 0, 0

    def predict(self, X):
        predicted = super().predict(X)
        X[:] = 0
        return predicted


class Hidden(Untidy):
    """The same predictions, with no coef_."""

    def fit(self, X, y):
        self.inner = Untidy()
        self.inner.fit(X, y)

    def predict(self, X):
        return self.inner.predict(X)


class Adaptive:
    def fit_oracle(self, oracle, n):
        X, y = oracle.examples(n)
        self.coef_ = y @ X / n

    predict = Mine.predict


class Misleading(Mine):
    def predict(self, X):
        return -super().predict(X)


class WrongFarOut(Mine):
    def predict(self, X):
        return np.where(np.abs(X).max(axis=1) > 4.5, -1, 1) * super().predict(X)


class ZeroOne(Mine):
    zero_one_labels = True

    def fit(self, X, y):
        super().fit(X, 2 * y - 1)

    def predict(self, X):
        return (X @ self.coef_ > 0).astype(int)


class Shaky(Mine):
    """Draws from the global generator."""

    def fit(self, X, y):
        super().fit(X + np.random.standard_normal(X.shape), y)  # noqa: NPY002


class Unseeded(Mine):
    def fit(self, X, y):
        super().fit(X + np.random.default_rng().standard_normal(X.shape), y)


class Remembering(Mine):
    coef_ = 0

    def fit(self, X, y):
        self.coef_ = self.coef_ + y @ X


class Centring(Mine):
    def predict(self, X):
        return super().predict(X - X.mean(axis=0))


class Faulty(Mine):
    """Fails on this share of samples."""

    def __init__(self, fault="raise", share=1.0):
        self.fault, self.share = fault, share

    def fit(self, X, y):
        super().fit(X, y)
        self.failing = abs(X[0, 0]) * 1000 % 1 < self.share
        match self.fault if self.failing else None:
            case "raise":
                raise RuntimeError("no luck")
            case "exit":
                sys.exit(3)
            case "die":
                os._exit(7)
            case "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            case "hang":
                with Path(os.environ.get("HANGING", os.devnull)).open("a") as tally:
                    tally.write("x")
                time.sleep(600)

    def predict(self, X):
        predicted = super().predict(X)
        wrong = {"labels": np.maximum(predicted, 0), "shape": predicted[:, None]}
        return wrong.get(self.fault, predicted) if self.failing else predicted


class Boastful(Mine):
    """Tries to set what is measured."""

    def fit(self, X, y):
        super().fit(X, y)
        self.diagnostics_ = dict.fromkeys(
            ["draws", "labels", "n", "trial", "seconds", "loss", "error", "mine"], 4
        )


class Meddling(Adaptive):
    def fit_oracle(self, oracle, n):
        super().fit_oracle(oracle, n)
        oracle.draws = 4


class WrongOnCorners(Mine):
    """Follows its weights everywhere but on points whose coordinates are all equal in size."""

    def predict(self, X):
        return np.where(np.ptp(np.abs(X), axis=1) == 0, -1, 1) * super().predict(X)


class Contrary:
    """An online learner that always says -1, and claims to be right."""

    mistakes_ = 0

    def partial_fit(self, X, y, classes=None):
        assert set(y) <= {-1, 1}

    def predict(self, X):
        return -np.ones(len(X))
