"""Our own learner against the information-theoretic bound, on all its axes at once."""

from typing import Any

from scipy.special import ndtr

from suite.claims import NU, Axis, Cell, Claim, Profile, Scale, problem
from suite.claims.checks import Bound, Check, D, Exhibit, Formula, Rate
from suite.claims.common import CONSTANT, across
from suite.claims.found import found

MARGINALS = ["gaussian", "laplace", "simplex"]
OFFSET = Axis("offset", "offset of the target", Scale.LINEAR)
MULTIPLE = Formula("scaled excess error", "excess_error * n * (1 - 2 * nu) / d", name="multiple")
ALLOWED = Formula("3", lambda: 3.0)


def sized(d: int, nu: float, size: float, trials: int, strip: int = 0, **more: Any) -> Cell:
    """On size·d/(1 - 2ν)² examples. Labels within `strip` bounds of the boundary are clean."""
    bound, n = round((1 - 2 * nu) / size, 9), round(size * d / (1 - 2 * nu) ** 2)
    noisy = [{"noise": 1, "distance": [strip * bound, None]}]
    noise = {"noise": "massart-regions", "regions": noisy} if strip else {"noise": "rcn"}
    return Cell("robust", problem(d, nu=nu, **noise | more), trials, bound, n=n)


def within(cells: list[Cell], axis: Axis, title: str, **more: Any) -> Bound:
    more |= {"quantity": MULTIPLE, "sense": "expectation", "worst_of": "noise"}
    return Bound(cells, axis, ALLOWED, title=title, **more)


@Claim.of(
    title="Where an efficient learner meets the best possible rate, and where it breaks",
    source="The open question that ends Section 5.2 of Balcan and Haghtalab",
    rate=r"Excess error $d/((1-2\nu)\,n)$, conjectured",
    statement=(
        r"Under bounded noise, exact ERM on $n$ examples has excess error about $d/((1-2\nu)\,n)$, "
        "whatever the target. The chapter asks whether an efficient learner matches that on "
        "log-concave marginals. Ours is measured by its scaled excess error: a multiple of that."
    ),
    assumptions=["The marginal is Gaussian, Laplace or a simplex, and the noise is bounded."],
    departures=[
        "No theorem backs this learner. The factor 3 and the three breaks were fixed on other "
        "seeds. The breaks are this learner's, and do not settle the question.",
        "The noise is random, or what pacbench attack found at $d = 4$. On two marginals that "
        "was a clean strip along the boundary, which elsewhere is scaled with the bound.",
        r"Through the origin, $n$ is 20 to 400 times $d/(1-2\nu)^2$. Only the full profile joins "
        r"$d = 256$ with $\nu = 0.45$. The quick one has $(256, 0.25)$ and $(32, 0.45)$.",
        r"The chapter's halfspaces have no offset. With one, $n$ is such that always giving the "
        "commoner label scores 8 on a Gaussian. Diakonikolas, Diakonikolas, Kane, Wang and "
        "Zarifis (2023) show that a rare class costs statistical queries more than the bound.",
    ],
)
def open_question(profile: Profile) -> list[Check]:
    more = profile.pick(1, 2)
    sizes = [(4, 0.45, 400, 8), (4, 0.25, 25, 40), (32, 0.25, 25, 10), (32, 0.45, 25, 4)]
    plain = [sized(d, nu, size, more * t, strip) for d, nu, size, t in sizes for strip in (0, 2)]
    wide = [sized(256, 0.25, 25, 3, strip) for strip in (0, 2)]
    corner = [sized(256, 0.45, 20, 2, strip) for strip in (0, 2)]
    attacked = sized(4, 0.45, 50, 40 * more)
    origin = across([*plain, *wide, *profile.pick([], corner)], marginal=MARGINALS)
    origin += [attacked.but(problem=found("open-question", name)) for name in MARGINALS]
    trials = {0.25: 200, 0.4: 200, 0.47: 100, 0.495: 60}
    strips = [sized(2, nu, 10, more * t, strip) for nu, t in trials.items() for strip in (2, 4)]
    offsets = [sized(8, 0.25, 8 / ndtr(-t), 8 * more, offset=t) for t in (0.5, 1.0, 1.5, 3.0)]
    mild, rare = across(offsets[:-1], marginal=MARGINALS), offsets[-1:]
    biased = [attacked.but(problem=found("open-question", "biased"), trials=200)]
    groups = {
        "through the origin": origin,
        "at offsets up to 1.5": mild,
        "with a clean strip in the plane": strips,
        "at offset 1 under attack": biased,
        "at offset 3": rare,
    }
    every = [cell.but(label=name) for name, cells in groups.items() for cell in cells]
    kept = within(origin, D, "Through the origin", by=["marginal"])
    drift: dict[str, Any] = {"expected": "violated", "title": r"A clean strip, as $\nu$ nears 1/2"}
    return [
        kept,
        kept.foil("Averaging", cells=across(plain[:2], marginal=MARGINALS), learner="averaging"),
        within(mild, OFFSET, "Biased targets", by=["marginal"]),
        within(rare, OFFSET, "A rare class", expected="violated"),
        within(biased, OFFSET, "A biased target, under attack", expected="violated"),
        Rate(strips, NU, CONSTANT, quantity=MULTIPLE, worst_of="regions", **drift),
        within(across(strips, learner=["erm"], trials=[30]), NU, "Exact ERM, on the same strips"),
        Exhibit(every, NU, quantity=MULTIPLE, view="multiples"),
    ]
