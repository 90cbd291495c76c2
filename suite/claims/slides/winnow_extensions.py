import math

from suite.claims import Axis, Bound, Check, Claim, Formula, Profile
from suite.claims.slides._winnow import RELEVANT, stream_cell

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


def checks(profile: Profile) -> list[Check]:
    trials = profile.pick(10, 25)
    noisy = stream_cell("winnow", "random", trials, r=4, flipped=0).sweep(
        flipped=[1, 4, 16, 64, 256]
    )
    randomized = [cell.but(learner="randomized-winnow", settings={"alpha": 2.0}) for cell in noisy]
    additions = [8, 24, 64, 160, 400]
    drifting = stream_cell("drifting-winnow", "drifting", trials // 2, r=3, additions=8).sweep(
        additions=additions
    )
    burial = stream_cell("drifting-winnow", "burial", 1, additions=8).sweep(additions=additions)
    unbounded = stream_cell("unbounded-winnow", "unbounded", trials // 2, d=32, r=4)
    return [
        Bound(noisy, FLIPPED, NOISY, quantity="mistakes", title="A noisy target"),
        Bound(
            [*drifting, *burial],
            ADDITIONS,
            DRIFTING,
            quantity="mistakes",
            by=["stream"],
            title="A drifting target",
        ),
        Bound(
            [cell.but(learner="winnow") for cell in burial],
            ADDITIONS,
            DRIFTING,
            quantity="mistakes",
            expected="violated",
            title="A drifting target, without the floor",
            note="The burial stream drags $c/2$ weights down $c/2$ times, and then adds those "
            "variables one by one.",
        ),
        Bound(
            unbounded.sweep(d=[4, 16, 64, 256]),
            Axis("d", "active attributes $n$"),
            UNBOUNDED,
            quantity="mistakes",
            title="Unboundedly many attributes",
            note="Rows are $2^{62}$ wide, and half of each row's attributes have never been "
            "seen before.",
        ),
        Bound(unbounded.sweep(r=[1, 2, 4, 8, 16]), RELEVANT, UNBOUNDED, quantity="mistakes"),
        Bound(
            randomized,
            FLIPPED,
            RANDOMIZED,
            quantity="expected_mistakes",
            title="Randomized, computed",
        ),
        Bound(
            randomized,
            FLIPPED,
            RANDOMIZED,
            quantity="mistakes",
            sense="expectation",
            title="With the coins tossed",
        ),
    ]


CLAIM = Claim(
    name="winnow-extensions",
    order=11,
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
    checks=checks,
)
