"""The first part of asv's report: the learners under each noise, side by side."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from suite.analysis.grids import COSTS, Ranking, split
from suite.analysis.laws import Law
from suite.loading.catalog import NOISES
from suite.problems.noises.base import Family
from suite.report import grid_words as words
from suite.report import plane
from suite.report.grid_figures import middle, winners_figure
from suite.report.grid_page import LAW_CAPTION, GridPage, curves
from suite.report.style import Block, TableBlock, number
from suite.results.terms import Status
from suite.wording import counted, grouped, listed, literal

_AXES = ["d", "epsilon", "nu"]
_LABELS = {"draws": "draws", "labels": "labels", "seconds": "fit time (s)"}
_HOW_IT_WORKS = {
    Family.RANDOM: "Every label is flipped with the same probability, so the flips pull no learner "
    "to one side.",
    Family.BOUNDED: "No label is flipped with a probability above ν, but some regions are spared. "
    "Those pull harder on a mean, or on a convex loss such as the hinge, and turn its boundary. "
    "Localization minimises the same loss in an ever narrower band, where that pull is small.",
    Family.ADVERSARIAL: "An adversary flips any share ν of the labels. If they then fit another "
    "halfspace, no learner can tell which is the true one.",
    Family.MALICIOUS: "An adversary replaces a share ν of the examples by any that it likes. A far "
    "point has great leverage, unless a band leaves it out or a filter removes it.",
}
_SMALL_RATES = (
    " An adversary's ν has to stay below ε, where 1/(1−2ν) hardly moves, so its exponent is "
    "large and uncertain. Its sign says whether more noise costs more."
)


@dataclass(frozen=True)
class Contest:
    """The learners that were measured under one noise, on the same grid of d, ε and ν."""

    noise: str
    pages: list[GridPage]

    @property
    def family(self) -> Family:
        return NOISES.load(self.noise).family

    @property
    def table(self) -> pd.DataFrame:
        return pd.concat([page.table for page in self.pages], ignore_index=True)

    @property
    def laws(self) -> list[Law]:
        return [law for page in self.pages for law in page.laws]


def contests(pages: Sequence[GridPage]) -> list[Contest]:
    """From the mildest noise to the worst. A learner on another grid has only its own page."""
    alike = (one for one in pages if [a.name for a in one.grid.axes] == _AXES and one.grid.searches)
    found = []
    for noise, some in grouped(alike, lambda page: page.table["noise"].iloc[0]).items():
        by_places = grouped(some, lambda page: str([point.at for point in page.grid.points]))
        found.append(Contest(noise, max(by_places.values(), key=len)))
    return sorted(found, key=lambda contest: list(Family).index(contest.family))


def blocks(found: Sequence[Contest], pictures: pd.DataFrame | None) -> Iterator[Block]:
    """The curves under each noise, its picture, the exponents, and who is cheapest where."""
    everyone = list(
        dict.fromkeys(page.grid.points[0].series for one in found for page in one.pages)
    )
    for contest in found:
        grids, table = [page.grid for page in contest.pages], contest.table
        if block := curves(table, grids[0].axes, _LABELS, grids, everyone=everyone):
            caption = f"{NOISES.entries[contest.noise].summary} {block.caption}"
            block = replace(block, heading=contest.family, finding=" ".join(_under(contest)[:2]))
            yield replace(block, name=f"learners-{contest.noise}", caption=caption)
    for index, picture in enumerate(() if pictures is None else _pictures(pictures)):
        yield replace(picture, heading="" if index else "What each noise does")
    fitted = [contest for contest in found if contest.laws]
    for contest in fitted:
        table = words.exponents_table(contest.laws, contest.pages[0].grid.axes)
        first = contest is fitted[0]
        note = _SMALL_RATES if NOISES.load(contest.noise).adversarial else ""
        yield TableBlock(
            table.drop(columns="noise"),
            f"{contest.family} ({contest.noise}).{note}",
            f"exponents-{contest.noise}",
            LAW_CAPTION if first else "",
            heading="Exponents, measured against stated" if first else "",
            latex=True,
        )
    for contest in found:
        block = winners_figure(contest.table, "nu", ["d", "epsilon"], _LABELS, everyone)
        first = contest is found[0]
        yield replace(
            block,
            name=f"cheapest-{contest.noise}",
            heading="Who is cheapest where" if first else "",
            finding=block.caption if first else "",
            caption=f"{contest.family} ({contest.noise}). {words.sizes_timed(contest.table)}",
        )


def _pictures(rows: pd.DataFrame) -> Iterator[Block]:
    rounds = []
    for title, own in rows.groupby("title", sort=False):
        noise, block = str(title).partition(",")[0], plane.boundaries(own)
        family = NOISES.load(noise).family
        finding = f"{family}. {_HOW_IT_WORKS[family]} {block.finding}"
        yield replace(block, name=f"picture-{noise}", finding=finding)
        if family is Family.BOUNDED and (
            steps := plane.rounds(own[own["series"] == "localization"])
        ):
            rounds.append(replace(steps, name=f"rounds-{noise}"))
    yield from rounds


class Headline(NamedTuple):
    """A finding in a few words, the measurements behind it, and the blocks that show them."""

    lead: str
    detail: str
    evidence: list[str]


def headlines(found: Sequence[Contest]) -> list[Headline]:
    """What the contests show. A part of the tree may show fewer than five things."""
    if not found:
        return []
    # The mildest noises, and the worst of the adversaries.
    noises = found if len(found) < 4 else [*found[:2], found[-1]]
    return list(filter(None, [*map(_under, noises), _accuracy(found[0]), _cheapest(found)]))


def _under(contest: Contest) -> Headline:
    """Who misses ε at the most noise, and what that noise costs, in the figure's last column."""
    held = middle(contest.table, contest.pages[0].grid.axes[:2])
    table = contest.table[contest.table["quantity"] == "draws"]
    table = table[(table["d"] == held["d"]) & (table["epsilon"] == held["epsilon"])]
    least, most = (table[table["nu"] == end] for end in (table["nu"].min(), table["nu"].max()))
    stalled, reached = most[most["status"] == Status.STALLED], Ranking(most).rows
    outcome = f"{len(reached)} of {counted(len(most), 'learner')} reach the target"
    said = []
    if len(stalled):
        outcome, one = f"more data does not help {listed(stalled['learner'])}", stalled.iloc[0]
        loss = "a disagreement" if NOISES.load(contest.noise).adversarial else "an excess error"
        said.append(
            f"after {words.amount(one['measured'], 'draws')}, {one['learner']} still has {loss} of "
            f"{one['loss_at_cap']:.2g} in {one['delta']:.0%} of its trials"
        )
    # The cheapest, and unless one stalls also the dearest.
    for one in reached.iloc[:: max(len(reached) - 1, 1)][: 1 if said else 2].itertuples():
        before = least[(least["learner"] == one.learner) & least["counts"]].itertuples()
        then = "".join(f" ({number(round(row.measured))} at ν = {row.nu:g})" for row in before)
        said.append(f"{one.learner} needs {words.amount(one.measured, 'draws')}{then}")
    lead = f"{contest.family} at ν = {most['nu'].iloc[0]:g}: {outcome}."
    detail = f"At {words.place_name(held)}, {'; '.join(said) or 'no cost is known'}."
    evidence = [f"learners-{contest.noise}", f"picture-{contest.noise}"]
    return Headline(literal(lead), literal(detail), evidence)


def _accuracy(contest: Contest) -> Headline | None:
    """The factor for half the error, from the laws that fit."""
    factors: dict[str, list[tuple[float, str]]] = {cost: [] for cost in COSTS}
    for law in contest.laws:
        if "epsilon" in law.terms and law.fits is not False:
            factor = 2 ** law.terms["epsilon"].value
            factors[law.subject["quantity"]].append((factor, literal(law.subject["learner"])))
    if not (draws := factors["draws"]):
        return None
    ends = dict.fromkeys([min(draws), max(draws)])
    lead = f"Half the error takes {' to '.join(f'{one:.1f}' for one, _ in ends)} times the draws."
    detail = f"{contest.family}: {listed(f'{one:.1f} for {who}' for one, who in ends)}."
    if (labels := min(factors["labels"], default=min(draws))) < min(draws):
        detail += f" By choosing what to label, {labels[1]} takes {labels[0]:.1f} times the labels."
    return Headline(lead, detail, [f"exponents-{contest.noise}"])


def _cheapest(found: Sequence[Contest]) -> Headline | None:
    """Who most often leads by more than chance, wherever learners compete."""
    wins: dict[str, Counter[str]] = {cost: Counter() for cost in COSTS}
    points = 0
    for contest in (one for one in found if len(one.pages) > 1):
        for place, point in split(contest.table, ["quantity", *_AXES]):
            points += place["quantity"] == "draws"
            if not (ranking := Ranking(point)).is_tie:
                wins[place["quantity"]].update(ranking.rows["learner"][:1])
    if not wins["draws"]:
        return None
    (learner, count), *_ = wins["draws"].most_common()
    others = (
        f"{who} leads in {words.noun(cost)} at {often}"
        for cost in COSTS[1:]
        for who, often in wins[cost].most_common(1)
    )
    detail = f"It clearly leads at {count} of {points} settings; {listed(others)}."
    lead = f"The learner that most often needs the fewest draws is {learner}."
    return Headline(literal(lead), literal(detail), [f"cheapest-{one.noise}" for one in found])
