import math

from suite.claims import Axis, Bound, Check, Claim, Exhibit, Formula, Profile, Rate, Scale
from suite.claims.slides._winnow import RELEVANT, stream_cell, winnow_bound

BITS = Axis("d", "variables $n$")
BOUND = Formula(r"$2 + 3r\,(1 + \lg n)$", winnow_bound)
LOGARITHMIC = Formula(r"$r\,\lg n$", lambda d, r: r * math.log2(d))
SIZES = [16, 64, 256, 1024, 4096]


def checks(profile: Profile) -> list[Check]:
    trials = profile.pick(5, 12)
    streams = [
        stream_cell("winnow", "random", trials, r=4),
        stream_cell("winnow", "adversarial", trials, r=4),
        stream_cell("winnow", "unit vectors", 1, r=4),
    ]
    by_size = [cell for stream in streams for cell in stream.sweep(d=SIZES)]
    by_relevant = [cell for stream in streams for cell in stream.sweep(r=[1, 2, 4, 8, 16])]
    perceptron = streams[0].but(learner="perceptron", signed=True)
    hadamard = stream_cell("winnow", "Hadamard", 2, r=1)
    orthogonal = hadamard.but(learner="perceptron", signed=True, settings={"fit_intercept": False}).sweep(d=SIZES)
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
            note=r"The random stream has $4n + 1024$ rows, half of them positive. The adversary presents a row that "
            r"Winnow gets wrong for as long as it finds one. Repeated unit vectors cost exactly "
            r"$r\,\lceil \lg n \rceil$ mistakes.",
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
        Rate(by_relevant, RELEVANT, LOGARITHMIC, quantity="mistakes", worst_of="stream", title="The costliest stream"),
        Rate(both, BITS, Formula("$r\\,n$", lambda d, r: r * d), quantity="mistakes", by=["stream"]),
        Bound(
            both,
            BITS,
            BOUND,
            quantity="mistakes",
            by=["stream"],
            expected="violated",
            title="The Perceptron, against Winnow's bound",
            note=r"The Perceptron gets the bits as ±1. On the orthogonal rows of a Hadamard matrix every score is 0, "
            r"so it makes exactly $n$ mistakes.",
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
        r"Start $n$ weights at 1 and predict 1 when $w \cdot x \geq n$. Double the active weights after a false "
        r"negative, and halve them after a false positive. On a disjunction of $r$ of the variables this makes at "
        r"most $2 + 3r\,(1 + \lg n)$ mistakes. The Perceptron, whose updates add, makes $O(r\,n)$, and can be forced "
        r"to make $n$."
    ),
    assumptions=[
        "The labels are those of one fixed disjunction without negations. The order of the rows is arbitrary.",
        "The Perceptron is a counterexample: it is expected to violate Winnow's bound.",
    ],
    departures=[
        "Slides 59 and 60 swap false positives and false negatives. Read literally, their rule reinforces its errors.",
        "Winnow's rates are judged on the stream that costs it most at each point.",
    ],
    checks=checks,
)
