"""Error ν + ε under bounded noise, whatever the marginal."""

from functools import partial
from typing import Any

from suite.claims import EPSILON, Axis, Cell, Claim, Profile, Scale, problem, runtime
from suite.claims.checks import NU_LINEAR, Bound, Check, D, Exhibit, Formula, Limit, N, Rate
from suite.claims.common import LINEAR_IN_N, MARGINAL, NO_LOGARITHMS, NU_PLUS_EPSILON, across
from suite.claims.own_learner import pins

# The settings of github.com/secanth/massart, experiment.py.
DESCENT = {"steps": 2000, "first_step": 0.05, "last_step": 0.05, "spread": False, "keep": "last"}
LOGISTIC: dict[str, Any] = {
    "learner": "sklearn.linear_model:LogisticRegression",
    "settings": {"C": 0.05, "solver": "liblinear", "tol": 0.1},
    "label": "logistic regression",
}
bounded = partial(Bound, stated=NU_PLUS_EPSILON, quantity="error", sense="probability")


@Claim.of(
    title="Under bounded noise, any marginal allows error near the noise bound",
    source="Balcan and Haghtalab, Section 6; Diakonikolas, Gouleakis and Tzamos (2019); "
    "Chen, Koehler, Moitra and Yau (2020)",
    rate=r"Error $\nu + \epsilon$, not $\mathrm{opt} + \epsilon$",
    statement=(
        r"If no label is flipped with probability above $\nu$, then error $\nu + \epsilon$ takes "
        "polynomial time on every marginal. A leaky hinge loss finds a region where a halfspace "
        "errs that little, and a list of such rules covers the space. FilterTron gets the same "
        r"error from one halfspace. Where few points are noisy, opt is far below $\nu$, and "
        r"neither promises $\mathrm{opt} + \epsilon$."
    ),
    assumptions=[
        "The marginal is arbitrary. Here half its mass is a thin needle that almost lies in the "
        "target's boundary, except where a figure names another.",
        r"The noise is bounded, and the learner knows $\nu$.",
    ],
    departures=[
        "Both learners get their margin from a Forster transform, and reuse one sample for "
        "every step.",
        "FilterTron searches ten slabs, as its authors' code does. Our defaults add the "
        "transform, a shrinking step and the choice of the best iterate; the published settings "
        "have none of these.",
        "Every method's error is against noisy labels, on fresh points, as the values in the "
        "authors' figure are.",
        r"As published, FilterTron stays above $\mathrm{opt} + \epsilon$ on their instance. That "
        "comes from its settings, and does not show that the instance is hard.",
    ],
)
def massart_any_marginal(profile: Profile) -> list[Check]:
    base = Cell("leaky-list", problem(5, "needle-mixture", "rcn", 0.1), 40, epsilon=0.03, n=8000)
    both = base.sweep(learner=["leaky-list", "filtertron"])
    guarantee = across(both, nu=[0.05, 0.2, 0.4], noise=["rcn", "massart-one-sided"])
    irregular = base.but(nu=0.2).sweep(marginal=["skewed", "heavy-tailed", "tiny-margin"])
    irregular.append(base.but(nu=0.2, d=2, marginal="long-servedio"))
    elsewhere = irregular + across(irregular, learner=["filtertron"])

    needle = problem(2, "needle-mixture", "massart-one-sided", 0.4)
    experiment = Cell("filtertron", needle, profile.pick(30, 50), epsilon=0.05, n=1000)
    published = experiment.but(settings=DESCENT, label="FilterTron as published")
    unfiltered = experiment.but(settings=DESCENT | {"slabs": 1}, trials=profile.pick(15, 50))
    methods = [
        published,
        unfiltered.but(label="leaky loss without the filter"),
        experiment.but(**LOGISTIC),
        experiment.but(label="filtertron, our defaults"),
        experiment.but(learner="leaky-list"),
    ]
    rates = profile.pick([0.05, 0.2, 0.4], [0.05, 0.1, 0.2, 0.3, 0.4])
    promise = bounded(elsewhere, MARGINAL)
    timed = base.but(marginal="gaussian").sweep(d=[3, 6, 12, 24])
    restless = both[1].but(nu=0.2, trials=120, settings={"first_step": 0.5, "last_step": 0.5})
    return [
        bounded(guarantee, NU_LINEAR, worst_of="noise"),
        promise,
        promise.foil("a convex loss", cells=irregular, learner="logistic"),
        bounded([restless], NU_LINEAR, own_learner=True, title="A constant step's best iterate"),
        runtime(timed, D, n=lambda: 100_000),
        runtime(across(timed, learner=["filtertron"]), D, n=lambda: 400_000),
        Exhibit(
            across(methods, nu=rates),
            NU_LINEAR,
            quantity="error",
            reference=Formula("opt", "opt"),
            title="The experiment of Chen, Koehler, Moitra and Yau",
            note=r"Their figure shows errors near 0.15 (FilterTron), 0.25 (logistic) and 0.34 "
            r"(no filter) at $\nu = 0.4$.",
        ),
        Bound(
            published.sweep(nu=rates),
            NU_LINEAR,
            Formula("logistic regression", "control.error"),
            control=lambda cell: cell.but(**LOGISTIC),
            quantity="error",
            sense="expectation",
            title="FilterTron beats logistic regression",
        ),
        *pins(across(both, nu=[0.2], n=[500], trials=[400]), N, disagreement=[0.0296, 0.0295]),
    ]


WITH_MARGIN = Formula(r"$1/(\gamma\,\epsilon)^2$", lambda d, epsilon: d / epsilon**2)
MARGIN = Axis("margin", r"$1/\gamma$", Scale.INVERSE)
SLACK = 0.01


def margin(d: int) -> float:
    return d**-0.5


def with_weights(cell: Cell) -> Cell:
    return cell.but(learner="perspectron", settings={})


@Claim.of(
    title="With a margin, bounded noise is no harder than random noise",
    source="Chandrasekaran, Kontonis, Stavropoulos and Tian (2024)",
    rate=WITH_MARGIN.label,
    statement=(
        r"Let the points lie in the unit ball, at least $\gamma$ from the true boundary, and let "
        r"no label be flipped with probability above $\nu$. A perceptron whose steps are divided "
        r"by $|w \cdot x| + \gamma$ finds a halfspace of error $\nu + \epsilon$ from about "
        r"$1/(\gamma\,\epsilon)^2$ examples, whatever the marginal."
    ),
    assumptions=[
        r"The rates are measured on $1/\gamma^2$ equally likely unit vectors under random "
        r"classification noise, where $\mathrm{opt} = \nu$.",
        rf"On two marginals in the plane with $\gamma = 1/24$, only reaching an error of "
        rf"$\nu + {SLACK}$ is judged. The first defeats convex losses, and the second defeats "
        "the same steps without their weights.",
        r"The learner is told $\nu$ and $\gamma$.",
    ],
    departures=[
        NO_LOGARITHMS,
        "It makes one run on half of the sample, and compares 32 iterates on the other half. So "
        r"it has no step that lowers $\delta$.",
        "The rates are measured only under random flips, and under no other bounded noise.",
    ],
    timed_n=lambda d: max(32 * d, 4000),
)
def perspectron(profile: Profile) -> list[Check]:
    vectors = problem(128, "shattered", "rcn", 0.2)
    base = Cell("perspectron", vectors, profile.pick(60, 100), 0.15, max_n=2**16)
    dimensions = [4, 16, 64, 256, *profile.pick([], [1024])]
    over_margin = base.but(trials=profile.pick(80, 100)).sweep(d=dimensions)
    over_epsilon = base.but(d=profile.pick(128, 512)).sweep(epsilon=[0.24, 0.12, 0.06, 0.03])

    def reaches(marginal: str, noise: str, title: str) -> Limit:
        plane = base.but(problem=problem(2, marginal, noise, 0.2), loss="error")
        plane = plane.but(trials=profile.pick(40, 200), max_n=profile.pick(2**13, 2**16))
        cells = [plane.but(nu=nu, epsilon=round(nu + SLACK, 12)) for nu in (0.2, 0.3)]
        note = rf"The target is an error of $\nu + {SLACK}$."
        return Limit(cells, NU_LINEAR, control=with_weights, title=title, note=note)

    in_margin = Rate(over_margin, MARGIN, WITH_MARGIN, axis_value=margin)
    four_points = reaches("long-servedio", "rcn", "Long and Servedio's points")
    uneven = reaches("lopsided", "massart-quadrant", "Uneven noise")
    short = uneven.cells[0].but(n=500, epsilon=SLACK, trials=400)
    return [
        in_margin,
        in_margin.foil("the next faster rate", Formula(r"$1/\gamma$", lambda d: 1 / margin(d))),
        Rate(over_epsilon, EPSILON, WITH_MARGIN),
        four_points,
        four_points.foil("the logistic loss", learner="logistic"),
        uneven,
        uneven.foil("without the weights", settings={"reweight": False}, label="unweighted steps"),
        bounded([short], N, own_learner=True, title="A short run, which needs validation"),
        runtime(base.but(d=32).sweep(n=[20_000, 40_000, 80_000, 160_000]), N, LINEAR_IN_N),
        *pins(base.but(d=64, trials=100).sweep(n=[400, 800]), N, loss=[0.0971, 0.0527]),
    ]
