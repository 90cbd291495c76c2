import math

from suite.claims import Axis, Bound, Check, Claim, Exhibit, Formula, Profile, Rate, Scale, runtime
from suite.claims.slides._winnow import RELEVANT, stream_cell, winnow_bound

BITS = Axis("d", "variables $n$")
BOUND = Formula(r"$2 + 3r\,(1 + \lg n)$", winnow_bound)
LOGARITHMIC = Formula(r"$r\,\lg n$", lambda d, r: r * math.log2(d))
SIZES = [16, 64, 256, 1024, 4096]


def checks(profile: Profile) -> list[Check]:
    trials = profile.pick(10, 20)
    streams = [
        stream_cell("winnow", "random", trials, r=4),
        stream_cell("winnow", "adversarial", trials, r=4),
        stream_cell("winnow", "unit vectors", 2, r=4),
    ]
    by_size = [cell for stream in streams for cell in stream.sweep(d=SIZES)]
    by_relevant = [cell for stream in streams for cell in stream.sweep(r=[1, 2, 4, 8, 16])]
    perceptron = streams[0].but(learner="perceptron", signed=True)
    hadamard = stream_cell("winnow", "Hadamard", 2, r=1)
    orthogonal = hadamard.but(
        learner="perceptron", signed=True, settings={"fit_intercept": False}
    ).sweep(d=SIZES)
    both = [*perceptron.sweep(d=SIZES), *orthogonal]
    exact = Formula(r"$r\,\lceil \lg n \rceil$", lambda d, r: r * math.ceil(math.log2(d)))
    return [
        Bound(
            by_size,
            BITS,
            BOUND,
            quantity="mistakes",
            by=["stream"],
            reference=exact,
            note="The random stream has $4n + 1024$ rows, half of them positive. The adversary "
            "presents a row that Winnow gets wrong for as long as it finds one. Repeated unit "
            r"vectors cost exactly $r\,\lceil \lg n \rceil$ mistakes.",
        ),
        Bound(by_relevant, RELEVANT, BOUND, quantity="mistakes", by=["stream"], reference=exact),
        Rate(
            by_size,
            Axis("d", r"$\ln n$", Scale.LOG),
            LOGARITHMIC,
            quantity="mistakes",
            worst_of="stream",
            title="The costliest stream",
        ),
        Rate(
            by_relevant,
            RELEVANT,
            LOGARITHMIC,
            quantity="mistakes",
            worst_of="stream",
            title="The costliest stream",
        ),
        runtime(
            streams[0].but(n=20_000).sweep(d=[512, 1024, 2048, 4096]),
            BITS,
            Formula("$n$", lambda d: d),
        ),
        Rate(
            both, BITS, Formula("$r\\,n$", lambda d, r: r * d), quantity="mistakes", by=["stream"]
        ),
        Bound(
            both,
            BITS,
            BOUND,
            quantity="mistakes",
            by=["stream"],
            expected="violated",
            title="The Perceptron, against Winnow's bound",
            note="The Perceptron gets the bits as ±1. On the orthogonal rows of a Hadamard "
            "matrix every score is 0, so it makes exactly $n$ mistakes.",
        ),
        Exhibit(
            [*streams[0].sweep(d=SIZES), *hadamard.sweep(d=SIZES), *both],
            BITS,
            quantity="mistakes",
            by=["stream"],
            title="Both learners on the same streams",
        ),
        Exhibit(
            [cell for one in (streams[0], perceptron) for cell in one.sweep(r=[1, 2, 4, 8, 16])],
            RELEVANT,
            quantity="mistakes",
            title="Both learners on the random stream",
        ),
    ]


CLAIM = Claim(
    name="winnow",
    order=10,
    title="Winnow pays only a logarithm for irrelevant variables",
    source="Slides 58 to 60; Littlestone (1988)",
    rate=BOUND.label,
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
    checks=checks,
)
