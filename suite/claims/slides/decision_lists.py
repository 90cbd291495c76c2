import math

from suite.claims import (
    EPSILON,
    Axis,
    Bound,
    Cell,
    Check,
    Claim,
    Formula,
    Limit,
    Profile,
    Rate,
    Scale,
    make_problem,
    runtime,
)
from suite.claims.slides._boolean import (
    EPSILONS,
    HARD_DISTRIBUTION,
    VARIABLES,
    boolean_cell,
    over_variables,
    term_count,
)
from suite.claims.slides._data import only_with
from suite.claims.slides._listings import MUSHROOM, mushroom_list


def occam_sample(d: int, k: int, epsilon: float, delta: float) -> float:
    terms = term_count(d, k)
    return (terms * math.log(3) + math.lgamma(terms + 1) + math.log(1 / delta)) / epsilon


OCCAM = Formula(r"$(\ln(3^N N!) + \ln(1/\delta))/\epsilon$", occam_sample)
# The time on a fixed sample: every term is tried for every rule.
GREEDY = Formula("$n^{2k}$", lambda d, k: d ** (2 * k))
STATED = Formula(r"$n^k\,\ln n/\epsilon$", lambda d, k, epsilon: d**k * math.log(d) / epsilon)


def lists(k: int, d: int, trials: int) -> Cell:
    return boolean_cell(
        "decision-list", "decision-list", k, d, trials, settings={"k": k}, label=f"k = {k}"
    )


def checks(profile: Profile) -> list[Check]:
    trials, epsilons = profile.pick(150, 300), profile.pick(*EPSILONS)
    by_size = [
        *over_variables(lists(1, 8, trials), [16, 32, 64, 128]),
        *over_variables(lists(2, 8, trials), profile.pick([4, 8, 16, 32], [4, 8, 16, 32, 48])),
    ]
    by_epsilon = [
        *lists(1, 16, trials).sweep(epsilon=epsilons),
        *lists(2, 8, trials).sweep(epsilon=epsilons),
    ]
    uniform = lists(2, 8, trials // 3).but(marginal="uniform", label="k = 2, uniform bits")
    parity = Cell("decision-list", make_problem("parity", d=6), 100, 0.1, max_n=2**12)
    short, long = (
        parity.but(settings={"k": k, "on_inconsistent": "best-effort"}, label=f"k = {k}")
        for k in (1, 2)
    )
    length = Axis("label", "longest term", Scale.CATEGORY)
    found: list[Check] = [
        Rate(by_size, VARIABLES, STATED),
        Bound(by_size, VARIABLES, OCCAM, title="Occam's bound"),
        Rate(by_epsilon, EPSILON, STATED),
        Bound(by_epsilon, EPSILON, OCCAM, title="Occam's bound"),
        Bound(
            uniform.sweep(epsilon=epsilons),
            EPSILON,
            OCCAM,
            note=r"Under uniform bits, where nothing is rebuilt for each $\epsilon$.",
        ),
        runtime(lists(2, 8, trials).sweep(d=[4, 8, 16, 32]), VARIABLES, GREEDY, n=lambda: 60_000),
        Limit(
            [short],
            length,
            title="Parity",
            expected="violated",
            control=lambda cell: long,
            note="No 1-decision list computes the parity of two bits, so the learner does its "
            "best.",
        ),
        Limit([long], length, title="Parity", note="Rules of two literals do compute it."),
    ]
    return [*found, *mushroom_list()]


CLAIM = Claim(
    name="decision-lists",
    order=1,
    title="Decision lists are learnt greedily",
    source="Slides 10 to 18; Rivest (1987)",
    rate=STATED.label,
    statement=(
        r"A $k$-decision list over $n$ bits uses some of the $N = \sum_{j \leq k} \binom{n}{j} "
        "2^j$ terms, so there are at most $3^N N!$ lists. A greedy algorithm finds one that "
        r"fits the sample. By Occam's bound it has error at most $\epsilon$, with probability "
        r"$1-\delta$, after $(\ln(3^N N!) + \ln(1/\delta))/\epsilon$ examples."
    ),
    assumptions=[
        r"The labels are those of a $k$-decision list. The distribution is arbitrary.",
        "Parity with $k = 1$ is a counterexample: the target is outside the class, and the "
        "error must stall.",
    ],
    departures=[
        "A rule must cover at least one remaining example, or the algorithm of slide 11 can "
        "loop for ever. Of the terms that qualify, the one that covers the most is taken.",
        HARD_DISTRIBUTION + " The target gives those points independent random labels.",
        only_with(MUSHROOM, "The list for the mushroom data"),
    ],
    checks=checks,
    timed_n=lambda d, k, epsilon: term_count(d, k) / (4 * epsilon),
)
