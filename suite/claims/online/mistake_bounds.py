"""Winnow on streams that a disjunction labels, and the PAC learner that it gives."""

import math
from functools import partial
from typing import Any

from suite.claims import Axis, Cell, Claim, Profile, Scale, make_problem, runtime
from suite.claims.checks import EPSILON, Bound, Check, Exhibit, Formula, Rate
from suite.claims.common import HIGH_ERROR, LINEAR_IN_VARIABLES, VARIABLES, across, within_epsilon
from suite.claims.own_learner import closed_form, pins, vanishes

RELEVANT = Axis("r", "relevant variables $r$")


def stream_cell(learner: str, stream: str, trials: int, **parameters: Any) -> Cell:
    """The learner on the whole of a stream."""
    return Cell(learner, make_problem("disjunction-stream", stream=stream, **parameters), trials)


def winnow_bound(d: int, r: int) -> float:
    """Littlestone's bound on the mistakes, for r relevant bits among d."""
    return 2 + 3 * r * (1 + math.log2(d))


WINNOW_BOUND = Formula(r"$2 + 3r\,(1 + \lg n)$", winnow_bound)
LOGARITHMIC = Formula(r"$r\,\lg n$", lambda d, r: r * math.log2(d))
SIZES = [16, 64, 256, 1024, 4096]
COUNTS = [1, 2, 4, 8, 16]


def exact_count(learner: str, label: str, count: str) -> Bound:
    cells = stream_cell(learner, "unit vectors", 2, r=4).sweep(d=SIZES)
    off = Formula(f"distance from {label}", f"abs(expected_mistakes - r * {count} / log(2))")
    return vanishes(cells, VARIABLES, off, f"The mistakes of {learner} on unit vectors")


@Claim.of(
    title="Winnow pays only a logarithm for irrelevant variables",
    source="Slides 58 to 60; Littlestone (1988)",
    rate=WINNOW_BOUND.label,
    statement=(
        r"Start $n$ weights at 1 and predict 1 when $w \cdot x \geq n$. Double the active "
        "weights after a false negative, and halve them after a false positive. On a "
        r"disjunction of $r$ of the variables this makes at most $2 + 3r\,(1 + \lg n)$ mistakes. "
        r"The Perceptron, whose updates add, makes $O(r\,n)$, and can be forced to make $n$."
    ),
    assumptions=[
        "The labels are those of one fixed disjunction without negations. The order of the rows "
        "is arbitrary.",
        "The Perceptron is a counterexample: it is expected to violate Winnow's bound.",
    ],
    departures=[
        "Slides 59 and 60 swap false positives and false negatives. Read literally, their rule "
        "reinforces its errors.",
        "Winnow's rates are judged on the stream that costs it most at each point.",
    ],
)
def winnow(profile: Profile) -> list[Check]:
    trials = profile.pick(10, 20)
    streams = [
        stream_cell("winnow", "random", trials, r=4),
        stream_cell("winnow", "adversarial", trials, r=4),
        stream_cell("winnow", "unit vectors", 2, r=4),
    ]
    by_size, by_relevant = across(streams, d=SIZES), across(streams, r=COUNTS)
    perceptron = streams[0].but(learner="perceptron", signed=True)
    hadamard = stream_cell("winnow", "Hadamard", 2, r=1)
    orthogonal = hadamard.but(learner="perceptron", signed=True, settings={"fit_intercept": False})
    both = across([perceptron, orthogonal], d=SIZES)
    exact = Formula(r"$r\,\lceil \lg n \rceil$", lambda d, r: r * math.ceil(math.log2(d)))
    each: dict[str, Any] = {"quantity": "mistakes", "by": ["stream"]}
    costliest = partial(Rate, quantity="mistakes", worst_of="stream", title="The costliest stream")
    timed = streams[0].but(n=20_000).sweep(d=[512, 1024, 2048, 4096])
    side_by_side = across([streams[0], hadamard], d=SIZES) + both
    on_random = across([streams[0], perceptron], r=COUNTS)
    return [
        Bound(
            by_size,
            VARIABLES,
            WINNOW_BOUND,
            **each,
            reference=exact,
            note="The random stream has $4n + 1024$ rows, half of them positive. The adversary "
            "presents a row that Winnow gets wrong for as long as it finds one. Repeated unit "
            r"vectors cost exactly $r\,\lceil \lg n \rceil$ mistakes.",
        ),
        Bound(by_relevant, RELEVANT, WINNOW_BOUND, **each, reference=exact),
        costliest(by_size, Axis("d", r"$\ln n$", Scale.LOG), LOGARITHMIC),
        costliest(by_relevant, RELEVANT, LOGARITHMIC),
        runtime(timed, VARIABLES, LINEAR_IN_VARIABLES),
        Rate(both, VARIABLES, Formula(r"$r\,n$", lambda d, r: r * d), **each),
        Bound(
            both,
            VARIABLES,
            WINNOW_BOUND,
            **each,
            expected="violated",
            title="The Perceptron, against Winnow's bound",
            note="The Perceptron gets the bits as ±1. On the orthogonal rows of a Hadamard "
            "matrix every score is 0, so it makes exactly $n$ mistakes.",
        ),
        Exhibit(side_by_side, VARIABLES, **each, title="Both learners on the same streams"),
        Exhibit(
            on_random, RELEVANT, quantity="mistakes", title="Both learners on the random stream"
        ),
        exact_count("winnow", r"$r\,\lg n$", "log(d)"),
        *pins(across(streams[:1], d=[64, 1024], trials=[40]), VARIABLES, mistakes=[42.7, 76]),
    ]


FLIPPED = Axis("flipped", "flipped labels")
ADDITIONS = Axis("additions", "variables added $c$")
NOISY = Formula(
    r"$2 + 3r\,(1 + \lg n) + 3A$",
    "2 + 3 * r * (1 + log(d) / log(2)) + 3 * attribute_errors",
    name="noisy_bound",
)
DRIFTING = Formula(
    r"$5c\,(\lceil \lg n \rceil + 1) + 4$",
    lambda d, additions: 5 * additions * (math.ceil(math.log2(d)) + 1) + 4,
)
UNBOUNDED = Formula(r"$5r\,\lceil \lg 2n \rceil$", lambda d, r: 5 * r * math.ceil(math.log2(2 * d)))
RANDOMIZED = Formula(
    r"$\alpha\,(A + r\,\ln(n/r)/\ln\alpha)$",
    "alpha * (attribute_errors + r * log(d / r) / log(alpha))",
    name="randomized_bound",
)


@Claim.of(
    title="Winnow survives noise, drift and unboundedly many attributes",
    source="Slides 61 and 62",
    rate=r"$O(A + r\,\lg n)$, and $O(c\,\lg n)$",
    statement=(
        "If $A$ bits must be flipped for a disjunction of $r$ variables to fit the stream, "
        r"Winnow makes at most $2 + 3r\,(1 + \lg n) + 3A$ mistakes; a flipped label adds at most "
        "$r$ to $A$. If variables join the target $c$ times in all, and no weight falls below "
        r"$1/2$, it makes at most $5c\,(\lceil \lg n \rceil + 1) + 4$. With any number of "
        "attributes, at most $n$ of them active in a row, the threshold $2n$ gives at most "
        r"$5r\,\lceil \lg 2n \rceil$. With random predictions and updates by a factor $\alpha$, "
        r"it expects at most $\alpha\,(A + r\,\ln(n/r)/\ln\alpha)$."
    ),
    assumptions=[
        r"The target is a disjunction without negations. The randomized version is told $r$.",
        "Plain Winnow on a drifting target is a counterexample: without the floor it is "
        "expected to violate the bound.",
    ],
    departures=[
        "The slides give orders of growth. The constants are reconstructed from the usual "
        "arguments, and the randomized algorithm in the manner of Auer and Warmuth (1998).",
        "Slide 61 does not mention the floor on the weights.",
        "Slide 62 speaks of continuous features, but the model that it names has Boolean ones "
        "without number.",
    ],
)
def winnow_extensions(profile: Profile) -> list[Check]:
    trials = profile.pick(10, 25)
    noisy = stream_cell("winnow", "random", trials, r=4, flipped=0).sweep(
        flipped=[1, 4, 16, 64, 256]
    )
    randomized = [cell.but(learner="randomized-winnow", settings={"alpha": 2.0}) for cell in noisy]
    additions = [8, 24, 64, 160, 400]
    drifting = stream_cell("drifting-winnow", "drifting", trials // 2, r=3, additions=8)
    burial = stream_cell("drifting-winnow", "burial", 1, additions=8)
    both = across([drifting, burial], additions=additions)
    unbounded = stream_cell("unbounded-winnow", "unbounded", trials // 2, d=32, r=4)
    pinned = across([drifting, unbounded, randomized[2]], trials=[40])
    mistakes = partial(Bound, quantity="mistakes")
    at_random = partial(Bound, randomized, FLIPPED, RANDOMIZED)
    return [
        mistakes(noisy, FLIPPED, NOISY, title="A noisy target"),
        mistakes(both, ADDITIONS, DRIFTING, by=["stream"], title="A drifting target"),
        mistakes(
            burial.but(learner="winnow").sweep(additions=additions),
            ADDITIONS,
            DRIFTING,
            expected="violated",
            title="A drifting target, without the floor",
            note="The burial stream drags $c/2$ weights down $c/2$ times, and then adds those "
            "variables one by one.",
        ),
        mistakes(
            unbounded.sweep(d=[4, 16, 64, 256]),
            Axis("d", "active attributes $n$"),
            UNBOUNDED,
            title="Unboundedly many attributes",
            note="Rows are $2^{62}$ wide, and half of each row's attributes have never been "
            "seen before.",
        ),
        mistakes(unbounded.sweep(r=COUNTS), RELEVANT, UNBOUNDED),
        at_random(quantity="expected_mistakes", title="Randomized, computed"),
        at_random(quantity="mistakes", sense="expectation", title="With the coins tossed"),
        *pins(pinned, RELEVANT, mistakes=[136, 36.6, 48]),
        *pins([burial.but(additions=64, trials=2)], ADDITIONS, mistakes=[359]),
        exact_count("unbounded-winnow", r"$r\,\lg 2n$", "log(2 * d)"),
        exact_count(
            "randomized-winnow", r"$r\,\lg(n/r) - r\,(1 - r/n)/\ln 2$", "(log(d / r) - 1 + r / d)"
        ),
    ]


BITS = 64
MISTAKE_BOUND = Axis("mistake_bound", "mistake bound $M$")
CONVERTED = Formula(
    r"$(M/\epsilon)\,\ln(M/\delta)$",
    lambda mistake_bound, epsilon, delta: mistake_bound / epsilon * math.log(mistake_bound / delta),
)
MOST_DRAWS = Formula(
    r"$1 + (M+1)\,L$",
    lambda mistake_bound, epsilon, delta: (
        1 + (mistake_bound + 1) * math.ceil(math.log((mistake_bound + 1) / delta) / epsilon)
    ),
)
# With one relevant bit it waits for lg n positive examples, and then survives a whole run.
ONE_BIT = Formula(
    r"$\lg n/(2\epsilon) + L$", "(log(d) / log(4) + log((mistake_bound + 1) / delta)) / epsilon"
)


def conversion(r: int, trials: int) -> Cell:
    settings = {"estimator": "winnow", "mistake_bound": int(winnow_bound(BITS, r))}
    problem = make_problem("disjunction", d=BITS, r=r)
    # Far more examples than the bound, which the learner must meet by stopping of its own accord.
    return Cell("online-to-pac", problem, trials, 0.05, n=10**7, settings=settings)


@Claim.of(
    title="A mistake bound gives a PAC learner",
    source="Slide 63",
    rate=CONVERTED.label,
    statement=(
        "Run a learner that makes at most $M$ mistakes on random examples, and update it on its "
        "mistakes alone. Output the first hypothesis to survive "
        r"$L = \lceil \ln((M+1)/\delta)/\epsilon \rceil$ examples in a row. It has error at most "
        r"$\epsilon$ with probability $1-\delta$, and is found within $(M+1)\,L$ examples."
    ),
    assumptions=[
        "The mistake bound holds for every order of the examples, which are drawn independently."
    ],
    departures=[
        "The slide gives no construction, and this is the usual one. One more example starts "
        "the learner.",
        "The learner is Winnow on a disjunction of $r$ among $n$ variables, with "
        r"$M = 2 + 3r\,(1 + \lg n)$. The positive points have mass $2\epsilon$ in all, and one "
        "relevant bit each, so that every mistake is slow to come. Error is summed exactly.",
    ],
)
def mistake_bound_to_pac(profile: Profile) -> list[Check]:
    trials = profile.pick(60, 100)
    epsilons = [0.1, 0.05, 0.025, 0.0125, profile.pick(0.00625, 0.001)]
    over_epsilon = conversion(4, trials).sweep(epsilon=epsilons)
    over_bound = [conversion(r, trials) for r in COUNTS]
    found: list[Check] = []
    for cells, axis in [(over_epsilon, EPSILON), (over_bound, MISTAKE_BOUND)]:
        found += [
            Rate(cells, axis, CONVERTED),
            Bound(cells, axis, MOST_DRAWS, title="With its constant"),
            within_epsilon(cells, axis, HIGH_ERROR),
        ]
    hasty = [cell.but(settings=cell.settings | {"epsilon": 0.5}) for cell in over_epsilon]
    foil = found[2].foil(r"a run that is only long enough for $\epsilon = 1/2$", cells=hasty)
    law = closed_form([conversion(1, 800)], MISTAKE_BOUND, ONE_BIT, "draws", tolerance=0.025)
    return [*found, foil, law, *pins(over_bound[::2], MISTAKE_BOUND, draws=[171, 468, 1590])]
