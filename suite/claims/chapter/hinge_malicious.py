from suite.claims import Check, Claim, D, Limit, Profile
from suite.claims.chapter._adversaries import EPSILON_PER_OPT
from suite.claims.chapter._malicious import ADVERSARY, PICTURED, PLANTED, attacked, over_dimension
from suite.claims.chapter._pictures import defeats, narrowing


def checks(profile: Profile) -> list[Check]:
    search = attacked("localization", 100, 0.01, 10).but(n=None, min_n=2**9, max_n=2**15)
    # At d = 100 sampling error fades only past some thousands of points, so showing a stall takes
    # long.
    stall: list[Check] = [
        Limit([search], D, expected="violated", title="More examples do not help")
    ]
    return [
        *over_dimension("localization", profile, "violated"),
        *profile.pick([], stall),
        defeats(
            ["averaging", "localization", "localization-outlier"],
            [
                PICTURED | {"noise": "malicious-spike"},
                PICTURED | {"noise": "malicious-subtle", "radius": None},
                PICTURED,
            ],
            epsilon=0.01,
            note="A fixed spike turns the mean, and soon falls out of the band. The third "
            f"follows the band: it is drawn where it starts. {PLANTED}",
        ),
        narrowing(
            "localization",
            PICTURED,
            rounds=4,
            note="The planted point lies on the current boundary, labelled +1. Any step towards "
            "the target would put it on the wrong side, at a hinge loss in proportion to its "
            f"norm. {PLANTED}",
        ),
    ]


CLAIM = Claim(
    name="hinge-malicious",
    order=10,
    title="Without outlier removal, malicious noise defeats localization",
    source="Section 4.2, before Theorem 11",
    rate=r"Error grows with $d$",
    statement=(
        "An adversary who can move points puts them all in the learner's band. A share $s$ of "
        r"the band at norm $\sqrt{d}$, no further out than a clean point, pulls on the hinge "
        r"loss with force $s\,\sqrt{d}$. That bars the way to the target once the band's mass is "
        r"about $\mathrm{opt}\,\sqrt{d}$, so the error is not $O(\mathrm{opt})$."
    ),
    assumptions=[
        "The clean data are realizable and Gaussian.",
        ADVERSARY,
        "This is a counterexample: it leaves out the outlier removal of Theorem 11, so the "
        "checks are expected to be violated. The learner is otherwise the same, and is asked "
        rf"for $\epsilon = {EPSILON_PER_OPT}\,"
        r"\mathrm{opt}$ as there.",
    ],
    departures=[
        "The chapter says only that hinge minimisation may not suffice. The attacks are this "
        "project's own."
    ],
    checks=checks,
    timed_n=lambda d: 30 * d,
)
