"""What `pacbench gate` measures when no claim is named: small problems that suit any classifier.

It states no rate, and only sets a learner against itself. Where a learner cannot reach the target,
its error at the cap is compared.
"""

from suite.claims import Axis, Cell, Check, Claim, Exhibit, Profile, problem
from suite.results.terms import Scale

_PROBLEMS = (
    problem(d=10),
    problem(d=10, noise="rcn", nu=0.1),
    problem(d=10, marginal="cube", noise="massart-near", nu=0.2),
    problem(d=10, noise="adversarial-wedge", nu=0.02),
    problem(d=5, noise="class-conditional", rho_plus=0.1, rho_minus=0.05, offset=0.5),
)


def checks(profile: Profile) -> list[Check]:
    trials = profile.pick(100, 400)
    cells = [Cell("averaging", one, trials, epsilon=0.08, max_n=2048) for one in _PROBLEMS]
    return [Exhibit(cells, Axis("noise", "noise", Scale.CATEGORY))]


DEFAULT_SET = Claim(name="default", title="The gate's default set", checks=checks, timed_n=4000)
