"""The measurements made with outlier removal and without, so that the two claims compare."""

from suite.claims import Bound, Cell, Check, D, Exhibit, Formula, Profile, Rate, problem
from suite.claims.chapter._adversaries import (
    CONSTANT,
    EPSILON_PER_OPT,
    MALICIOUS_ADVERSARIES,
    RATIO,
    against,
)

_POINTS_PER_DIMENSION = 30
# At d = 2 the usual norm, √2, is harmless.
PICTURED = problem(2, noise="malicious-band", nu=0.04, radius=6.0)
PLANTED = r"The point of norm $\sqrt{d}$ is put at 6, as it would be at $d = 36$."

ADVERSARY = (
    r"The adversary is arbitrary; here the costliest of four counts, and $\nu$ is its share. "
    r"Each plants one point: at norm $\sqrt{d}$, or at the norm that only doubles a variance; on "
    "the true boundary, or in the learner's band."
)


def attacked(learner: str, d: int, opt: float, trials: int) -> Cell:
    noisy = problem(d, noise="malicious-band", nu=opt)
    return Cell(learner, noisy, trials, EPSILON_PER_OPT * opt, n=_POINTS_PER_DIMENSION * d)


def over_dimension(learner: str, profile: Profile, expected: str) -> list[Check]:
    # The error varies less from trial to trial as d grows, and each trial costs more.
    trials = {10: 100, 20: 60, 50: 40, 100: 10}
    cells = [
        attacked(learner, d, 0.01, count * profile.pick(2, 3) // 2) for d, count in trials.items()
    ]
    cells = against(MALICIOUS_ADVERSARIES, cells)
    return [
        Rate(
            cells,
            D,
            CONSTANT,
            quantity=RATIO,
            worst_of="noise",
            expected=expected,
            title="The worst attack",
            note=f"Each round takes {_POINTS_PER_DIMENSION} points for each dimension.",
        ),
        Exhibit(cells, D, quantity=RATIO, by=["noise"], title="Each attack"),
        Bound(
            # Ten trials can refute a promise, and cannot confirm one.
            [cell for cell in cells if expected == "violated" or cell["d"] < 100],
            D,
            Formula(rf"$\epsilon = {EPSILON_PER_OPT}\,\mathrm{{opt}}$", lambda epsilon: epsilon),
            quantity="error",
            quantity_label="90% quantile of the error",
            statistic="quantile",
            sense="probability",
            worst_of="noise",
            expected=expected,
            title="The promise",
        ),
    ]
