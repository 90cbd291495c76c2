from suite.claims import Check, Claim, D, Limit, Profile, Rate, runtime
from suite.claims.chapter._adversaries import (
    CONSTANT,
    EPSILON_PER_OPT,
    LOG_OPT,
    MALICIOUS_ADVERSARIES,
    RATIO,
    against,
)
from suite.claims.chapter._malicious import ADVERSARY, PICTURED, PLANTED, attacked, over_dimension
from suite.claims.chapter._pictures import narrowing
from suite.claims.found import against_found

LEARNER = "localization-outlier"


def checks(profile: Profile) -> list[Check]:
    # Powers of 2, so that every opt stands at the same place in the halving of the band.
    over_opt = [attacked(LEARNER, 10, 2.0**-k, profile.pick(80, 200)) for k in [6, 10, 14, 18]]
    searches = [attacked(LEARNER, d, 0.01, 40).but(n=None, max_n=2**12) for d in [5, 10, 20, 40]]
    in_d, each, promise = over_dimension(LEARNER, profile, "holds")
    return [
        in_d,
        in_d.foil("without outlier removal", learner="localization"),
        each,
        promise,
        against_found(promise, "localization-malicious", trials=150),
        runtime([attacked(LEARNER, d, 0.01, 1) for d in [5, 10, 20, 40]], D, n=lambda: 32_000),
        Rate(
            against(MALICIOUS_ADVERSARIES, over_opt),
            LOG_OPT,
            CONSTANT,
            quantity=RATIO,
            worst_of="noise",
        ),
        Limit(against(MALICIOUS_ADVERSARIES, searches), D, worst_of="noise"),
        narrowing(
            LEARNER,
            PICTURED,
            rounds=4,
            note="The planted point gives the band too much variance in its direction, and "
            f"loses all its weight. {PLANTED}",
        ),
    ]


CLAIM = Claim(
    name="localization-malicious",
    order=9,
    title="With outlier removal, localization tolerates malicious noise",
    source="Theorem 11",
    rate=r"Error $O(\mathrm{opt})$, whatever $d$",
    statement=(
        r"Let an adversary replace a share $\mathrm{opt}$ of the examples, points as well as "
        "labels. If outliers are softly removed from each band before the hinge loss is "
        r"minimised, then for any $\epsilon \geq c\,\mathrm{opt}$ localization has error at most "
        r"$\epsilon$ on clean data, with probability $1-\delta$, after "
        r"$\mathrm{poly}(d, 1/\epsilon)$ draws. The constant $c$ does not depend on $d$."
    ),
    assumptions=[
        "The clean data are realizable, and isotropic and log-concave; here they are Gaussian.",
        ADVERSARY,
    ],
    departures=[
        rf"The constant $c$ is not given. Here it is {EPSILON_PER_OPT}.",
        "The source finds the weights by a linear program with a constraint for each direction "
        "near the current one. Here a spectral filter caps the variance of $n$ band points at "
        r"$2(1+\sqrt{d/n})^2$ in every direction.",
        "The first vector is Averaging behind the same filter. A band that loses over half its "
        "weight is skipped.",
    ],
    checks=checks,
    timed_n=lambda d: 30 * d,
)
