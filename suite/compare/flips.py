"""Where a table's labels differ from its gold ones, and which noise model that resembles."""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from suite.arrays import Array, Floats
from suite.compare.scores import LEVEL, Flips, effective_units, wilson
from suite.problems.base import Row
from suite.problems.table import Data, boundary_distances, fifths

# The title of the stored check whose one cell holds these rows.
FLIPS = "flips"
CLASSES = ["negative class", "positive class"]
FIFTHS = [f"fifth {number}" for number in range(1, 6)]
# The classes are compared within runs of so many rows at neighbouring distances.
_STRATUM_ROWS = 20


def flips_trial(trial: Any) -> list[Row]:
    """The trial of the cell that describes a table's noise, so that the run stores it."""
    return flip_rows(trial.problem.data)


def flip_rows(data: Data) -> list[Row]:
    """A row for each place that has gold rows. The first is for them all, and holds the tests."""
    known = data.truth != 0
    wrong, positive = (data.y != data.truth)[known], data.truth[known] > 0
    groups, distances = data.groups[known], boundary_distances(data)[known]
    fifth = fifths(distances)
    places = {"all": np.ones(len(wrong), bool), CLASSES[0]: ~positive, CLASSES[1]: positive}
    places |= {name: fifth == number for number, name in enumerate(FIFTHS)}
    rows = [_rate(name, wrong[at], groups[at]) for name, at in places.items() if at.any()]

    # Each test holds the other cause fixed. A rare class lies nearer the boundary, so noise of one
    # kind alone would otherwise look like both.
    ranks = stats.rankdata(distances)
    by_class = _trend(wrong, positive.astype(float), ranks // _STRATUM_ROWS, groups)
    by_distance = _trend(wrong, ranks, positive, groups)
    # Bonferroni's correction, not Holm's. The boundary is only estimated, so that a steep trend
    # with distance leaks a little into the class, and the second finding needs the room.
    for cause, z in {"class": by_class, "distance": by_distance}.items():
        rows[0] |= {f"z_{cause}": z, f"p_{cause}": min(2 * _two_sided(z), 1)}
    rows[0] |= {
        "class_ratio_limit": _ratio_limit(wrong, positive, groups),
        "distance_ratio_limit": _ratio_limit(wrong, ranks <= np.median(ranks), groups),
        # Whether the two labels were checked equally often.
        "p_sample": _two_sided(_trend(known, data.y.astype(float), 0 * known, data.groups)),
    }
    return rows


def _rate(place: str, wrong: Array, groups: Array) -> Row:
    low, high = wilson(wrong.mean(), effective_units(groups))
    counts = {"place": place, "rows": len(wrong), "flips": wrong.sum()}
    return counts | {"rate": wrong.mean(), "low": low, "high": high}


def _trend(events: Array, x: Floats, strata: Array, groups: Array) -> float:
    """Mantel's z for events that grow more frequent with x within the strata.

    The rows of a group may share their events, so the variance is at least that between groups.
    """
    values = pd.DataFrame({"event": events.astype(float), "x": x})
    by_stratum = values.groupby(strata)
    centred = values - by_stratum.transform("mean")
    products = (centred["event"] * centred["x"]).to_numpy()
    squares = (centred**2).groupby(strata).sum()
    shuffled = (squares["event"] * squares["x"] / (by_stratum.size() - 1).clip(lower=1)).sum()
    variance = max(shuffled, np.square(np.bincount(groups, products)).sum())
    return float(products.sum() / math.sqrt(variance)) if variance else 0.0


def _ratio_limit(wrong: Array, side: Array, groups: Array) -> float:
    """The largest factor between the flip rates of two sides that a 95% interval allows."""
    if side.all() or not side.any():
        return math.inf
    logs, variance = [], 0.0
    for rows in (side, ~side):
        units = effective_units(groups[rows])
        # Half a flip more, so that a side without any has a logarithm.
        flips = wrong[rows].mean() * units + 0.5
        logs.append(math.log(flips / (units + 0.5)))
        variance += 1 / flips - 1 / (units + 0.5)
    return math.exp(abs(logs[0] - logs[1]) + special.ndtri(1 - LEVEL / 2) * math.sqrt(variance))


def _two_sided(z: float) -> float:
    return float(2 * special.ndtr(-abs(z)))


# With fewer flips the tests' normal approximation is not to be trusted.
_FEWEST_FLIPS = 10
# Finding nothing is evidence only if it rules out such a rate, or such a factor between two rates.
_NEGLIGIBLE_RATE, _NOTABLE_FACTOR = 0.05, 3
_SAMPLE_LEVEL = 0.001
_FIFTH_NAMES = ["nearest fifth", "second fifth", "third fifth", "fourth fifth", "farthest fifth"]
_BOUNDARY = "noise that grows towards the boundary, as Tsybakov or Massart noise can"
_SENTENCES = {
    "none": "That resembles no noise at all.",
    "random": "That resembles random classification noise.",
    "class-conditional": "That resembles class-conditional noise.",
    "boundary": f"That resembles {_BOUNDARY}.",
    "both": f"That resembles both class-conditional noise and {_BOUNDARY}.",
    "far from the boundary": "That resembles none of the usual models, since flips grow more "
    "frequent away from the boundary.",
    "too few to tell": "There are too few gold rows to tell which noise model that resembles.",
}


def noise_model(flips: Flips) -> str:
    """The simplest model that the tests leave standing, if the gold rows suffice to say."""
    overall = flips.overall
    if not overall["flips"] and overall["high"] <= _NEGLIGIBLE_RATE:
        return "none"
    if not _is_testable(overall):
        return "too few to tell"
    by_class = overall["p_class"] < LEVEL
    if overall["p_distance"] < LEVEL:
        if overall["z_distance"] > 0:
            return "far from the boundary"
        return "both" if by_class else "boundary"
    if by_class:
        return "class-conditional"
    limit = max(overall["class_ratio_limit"], overall["distance_ratio_limit"])
    return "random" if limit < _NOTABLE_FACTOR else "too few to tell"


def description(flips: Flips, classes: tuple[str, str]) -> list[str]:
    """The rate and the model, and then the evidence of each test."""
    overall = flips.overall
    said = [
        f"The label differs from gold in {overall['flips']:,.0f} of {overall['rows']:,.0f} rows, "
        f"{_with_interval(overall, '%')}. {_SENTENCES[noise_model(flips)]}"
    ]
    if not _is_testable(overall):
        return said
    worse = classes[int(overall["z_class"] > 0)]
    way = "away from" if overall["z_distance"] > 0 else "towards"
    findings = {
        "class": f"At a like distance, the gold class {worse!r} is mislabelled more often",
        "distance": f"Within a class, flips grow more frequent {way} the boundary",
    }
    for cause, finding in findings.items():
        p, is_open = overall[f"p_{cause}"], overall[f"{cause}_ratio_limit"] >= _NOTABLE_FACTOR
        test = "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
        doubt = ", though a threefold one is not ruled out" if is_open else ""
        nothing = f"No effect of the {cause} itself shows ({test}){doubt}."
        findings[cause] = f"{finding} ({test})." if p < LEVEL else nothing
    return [*said, " ".join(findings.values())]


def warnings_about(flips: Flips) -> list[str]:
    """Signs that the gold column is not what it is taken for."""
    said = []
    if flips.overall["low"] > 0.5:
        said.append("Most labels differ from gold. Check that both columns code the classes alike.")
    if flips.overall["p_sample"] < _SAMPLE_LEVEL:
        said.append(
            "The gold rows are no random sample: rows of one label were checked more often than "
            "those of the other. The errors and flip rates below describe the checked rows alone."
        )
    return said


def flip_grid(flips: Flips, classes: tuple[str, str]) -> list[list[str]]:
    """The rates in per cent: a header, and a line for each place that has gold rows."""
    names = ["all", *(f"gold class {name!r}" for name in classes), *_FIFTH_NAMES]
    named = dict(zip(["all", *CLASSES, *FIFTHS], names, strict=True))
    return [["where", "gold rows", "flips", "rate"]] + [
        [named[str(place)], f"{row['rows']:,.0f}", f"{row['flips']:,.0f}", _with_interval(row)]
        for place, row in flips.rates.iterrows()
    ]


def _is_testable(overall: pd.Series) -> bool:
    return bool(min(overall["flips"], overall["rows"] - overall["flips"]) >= _FEWEST_FLIPS)


def _with_interval(row: pd.Series, unit: str = "") -> str:
    return f"{100 * row['rate']:.1f}{unit} [{100 * row['low']:.1f}, {100 * row['high']:.1f}]"
