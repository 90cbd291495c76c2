"""The leaderboard: its boards, its tables, its advice, and where each learner breaks down."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from suite.analysis.complexity import reaches
from suite.analysis.intervals import Estimate
from suite.analysis.standings import Choice, Place, Standing, cheapest, place, standings
from suite.analysis.verdicts import Outcome
from suite.loading.catalog import NOISES
from suite.report.grid_words import amount
from suite.report.marks import Mark, MarkRow, draw_tiles, stacked
from suite.report.style import Block, FigureBlock, TableBlock, add_legend, new_figure, number
from suite.results.cell import describe_value
from suite.results.terms import Status
from suite.wording import grouped, literal

_COLUMNS = ["panel", "mark", "series", "family", "at", "x", "y", "text", "status", "shade"]
_DEAREST = 32
_MISSED = "0.9"
_SCARCE = {"draws": "draws are", "labels": "labels are", "seconds": "time is"}
_BEST = {"draws": "best possible", "labels": "Fano's bound"}


def leaderboard(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    """Every learner on every problem: a picture of the draws to reach ε, and one of the labels."""
    entries = standings(outcomes)
    cell = outcomes[0].readings[0].cell
    dimension = Counter(one.cell["d"] for outcome in outcomes for one in outcome.readings)
    for cost in _BEST:
        marks = _marks(entries, cost)
        yield FigureBlock(
            _board(marks, cost),
            marks,
            "Bold wins its row outright, and = marks a tie for first: the 95% intervals overlap. "
            "A grey cell missed ε and gives its error at the cap: ✕ has stalled, and △ may still "
            "be falling. An empty cell was not run. Unless a row says otherwise, the marginal is "
            f"Gaussian and d = {dimension.most_common(1)[0][0]}.",
            f"leaderboard-{cost}",
            f"The {cost} that each learner needs to reach ε = {cell.epsilon:g}. The darker a cell, "
            "the nearer it is to the fewest in its row.",
        )


def _marks(entries: Sequence[Standing], cost: str) -> pd.DataFrame:
    """A tile for each learner and problem. Its shade is the cost over the row's fewest."""
    learners = [_BEST[cost], *dict.fromkeys(entry.learner for entry in entries)]
    tiles = []
    for row, (problem, entered) in enumerate(grouped(entries, lambda one: one.problem).items()):
        fewest = min((one.costs[cost].value for one in entered if one.reached), default=1)
        shared = {"mark": Mark.TILE, "family": entered[0].family, "at": problem, "y": row}
        for entry in entered:
            rank, value = place(entry, entered, cost), entry.costs[cost].value
            shown = {"text": _rounded(value), cost: value, "shade": value / fewest}
            if rank is Place.MISSES:
                mark = "✕" if entry.status == Status.STALLED else "△"
                shown = {"text": f"{mark} {entry.last_loss.value:.2g}"}
            own = {"series": entry.learner, "x": learners.index(entry.learner), "status": rank}
            tiles.append(shared | own | shown)
        if all(bests := [entry.best_possible[cost] or 0 for entry in entered]):
            best = {"series": _BEST[cost], "x": 0, "text": _rounded(bests[0]), cost: bests[0]}
            tiles.append(shared | best)
    return stacked({"main": tiles}).reindex(columns=[*_COLUMNS, cost])


def _board(marks: pd.DataFrame, cost: str) -> Figure:
    learners = {0: _BEST[cost]} | dict(zip(marks["x"], marks["series"], strict=True))
    problems = marks.drop_duplicates("y")
    figure = new_figure(3.2 + 0.52 * len(learners), 1.3 + 0.33 * len(problems))
    ax = figure.add_subplot(label="main")

    # The advice and the tables speak of families, so each row names its own.
    names = [
        one.at if one.at == one.family.lower() else f"{one.at}\n({one.family})"
        for one in problems.itertuples()
    ]
    ticks = [learners[x] for x in range(len(learners))], names
    missed = marks.assign(shade=np.where(marks["status"] == Place.MISSES, 1, np.nan))
    draw_tiles(ax, missed.drop(columns="text"), *ticks, cmap=ListedColormap([_MISSED]))
    texts = marks["text"].mask(marks["status"] == Place.TIES, "=" + marks["text"])
    shades = sns.blend_palette(["#08306b", "#3d8dc4", "#c6dbef"], as_cmap=True)
    mesh = draw_tiles(ax, marks.assign(text=texts), *ticks, cmap=shades, norm=LogNorm(1, _DEAREST))
    for text, tile in zip(ax.texts, marks.itertuples(), strict=True):
        text.set(size=7, weight="bold" if tile.status == Place.WINS else "normal")
        text.set_fontstyle("normal" if tile.x else "italic")
    bar = figure.colorbar(
        mesh, label=f"{cost} ÷ the row's fewest", extend="max", aspect=25, pad=0.02
    )
    bar.set_ticks([1, 2, 4, 8, 16, _DEAREST], labels=["1", "2", "4", "8", "16", str(_DEAREST)])
    bar.minorticks_off()
    ax.tick_params(labeltop=True, labelbottom=False)
    for name in ax.get_xticklabels():
        name.set(rotation=30, ha="left", rotation_mode="anchor")
    return figure


def _rounded(cost: float, digits: int = 3) -> str:
    return number(float(f"{cost:.{digits}g}"))


def leaderboard_tables(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    """For each family of noise, every learner's draws, labels and time, or its final error."""
    entries = standings(outcomes)
    target = describe_value("epsilon", outcomes[0].readings[0].cell.epsilon)
    for family, own in grouped(entries, lambda one: one.family).items():
        table = _table(own)
        known = (
            " The best possible draws are an estimate. For labels it is Fano's lower bound, which "
            "no learner need attain."
        )
        yield TableBlock(
            table,
            f"Brackets are 95% intervals.{known if 'draws ÷ best possible' in table else ''}",
            finding=f"{family}: the cost of reaching {target}, fewest draws first.",
            folded=True,
        )


def _table(entries: Sequence[Standing]) -> pd.DataFrame:
    problems = list(dict.fromkeys(entry.problem for entry in entries))

    def order(entry: Standing) -> tuple[float, ...]:
        measure = entry.costs["draws"] if entry.reached else entry.last_loss
        return problems.index(entry.problem), not entry.reached, measure.value

    lines = []
    for entry in sorted(entries, key=order):
        line = {"problem": entry.problem, "learner": entry.learner}
        for name in _BEST:
            cost, best = entry.costs[name], entry.best_possible[name]
            rank = place(entry, entries, name)
            line[name] = _interval(cost, 3) if entry.reached else f"cap {number(cost.value)}"
            line[name] += f", {rank}" if rank in (Place.WINS, Place.TIES) else ""
            multiple = _rounded(cost.value / best, 2) if best and entry.reached else ""
            line[f"{name} ÷ best possible"] = multiple
        time = _interval(entry.costs["seconds"].scaled(1000), 2)
        error = _interval(entry.last_loss, 2)
        line["time (ms)"] = time if entry.reached else ""
        line["error at the cap"] = "" if entry.reached else f"{error}, {entry.status}"
        lines.append(line)
    table = pd.DataFrame(lines)
    return table.loc[:, (table != "").any()]


def _interval(one: Estimate, digits: int) -> str:
    return "{} [{}–{}]".format(*(_rounded(end, digits) for end in (one.value, one.low, one.high)))


def which_learner(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    """For each situation, the learner that spends least of each thing."""
    entries = standings(outcomes)
    situations = grouped(entries, lambda one: one.family) | {"Nothing is known": entries}
    yield TableBlock(
        pd.DataFrame(_advice(name, some) for name, some in situations.items()),
        "Of the learners that reach ε on the most of a situation's problems, each column names the "
        "one with the least geometric mean of that cost, after “or” those that the trials cannot "
        "tell from it at 95%, and then that mean. In brackets is a learner that is surely cheaper, "
        "but reaches only some of the problems, at least half. This is computed from the board, "
        "and holds for its problems and its ε. Massart noise is also called bounded noise.",
        "leaderboard-advice",
        finding=_conclusion(entries, outcomes[0].readings[0].cell.epsilon),
        heading="Our advice",
    )
    yield TableBlock(
        _scores(entries),
        "A win needs a 95% interval that is clear of every other learner's. Intervals that "
        "overlap the cheapest one are ties.",
        "leaderboard-scores",
        "On how many problems each learner wins, ties and loses, and on how many it misses ε.",
    )


def _conclusion(entries: Sequence[Standing], epsilon: float | None) -> str:
    choice, problems = cheapest(entries, "draws"), len({entry.problem for entry in entries})
    if choice is None:
        return f"No learner reaches ε = {epsilon:g} on any problem."
    reached = Counter(entry.learner for entry in entries if entry.reached)
    most = max((count for name, count in reached.items() if name != choice.learner), default=0)
    others = f"No other learner reaches it on more than {most}."
    if most == choice.reached:
        others = "Of the learners that reach as many, none needs clearly fewer draws."
    return literal(
        f"If you know nothing of the noise, use {' or '.join([choice.learner, *choice.tied])}, "
        f"which reaches ε = {epsilon:g} on {choice.reached} of the {problems} problems, "
        f"typically on {amount(choice.cost, 'draws')}. {others} "
        "Where the kind of noise is known, another can be cheaper."
    )


def _scores(entries: Sequence[Standing]) -> pd.DataFrame:
    rows = []
    for learner, own in grouped(entries, lambda one: one.learner).items():
        row: dict[str, str | int] = {"Learner": learner, "Problems": len(own)}
        for cost in ("draws", "labels"):
            places = Counter(place(entry, entries, cost) for entry in own)
            ranked = (Place.WINS, Place.TIES, Place.LOSES)
            row |= {f"{cost.capitalize()}: {one}": places[one] for one in ranked}
        rows.append(row | {"Misses": places[Place.MISSES]})
    return pd.DataFrame(sorted(rows, key=lambda row: int(row["Misses"]) - int(row["Problems"])))


def _advice(situation: str, entries: Sequence[Standing]) -> dict[str, str]:
    choices = {cost: cheapest(entries, cost) for cost in _SCARCE}
    reached = max((choice.reached for choice in choices.values() if choice), default=0)
    return {
        "Situation": situation,
        "Problems reached": f"{reached} of {len({entry.problem for entry in entries})}",
        **{f"If {_SCARCE[cost]} scarce": _named(choice, cost) for cost, choice in choices.items()},
    }


def _named(choice: Choice | None, cost: str) -> str:
    if choice is None:
        return "no learner"
    said = f"{' or '.join([choice.learner, *choice.tied])}: {amount(choice.cost, cost)}"
    if rival := choice.specialist:
        ratio = f"{rival.ratio.value:.2g} times as much"
        said += f" ({rival.learner} needs {ratio}, on the {rival.reached} it reaches)"
    return said


_TARGETS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1)
_SHADES = {"not reached": "0.9", "ε is inside the 95% interval": "#9ecae1", "reached": "#08519c"}
_MAPS_IN_A_ROW = 8
_EASIER = "A given angle costs less excess error as ν grows, so a higher ν can be easier. "


def breakdown_map(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    """For each learner and noise, which ε a fixed sample reaches at which noise rates."""
    by_noise = grouped(outcomes, lambda one: one.readings[0].cell["noise"])
    return (_map(noise, series) for noise, series in by_noise.items())


def _map(noise: str, outcomes: Sequence[Outcome]) -> FigureBlock:
    rows = -(-len(outcomes) // _MAPS_IN_A_ROW)
    columns = -(-len(outcomes) // rows)
    figure = new_figure(0.7 + 1.3 * columns, 0.3 + 1.9 * rows)
    tables = {outcome.series: _map_marks(outcome) for outcome in outcomes}
    for index, outcome in enumerate(outcomes):
        ax = figure.add_subplot(rows, columns, index + 1, label=outcome.series)
        rates = [f"{one.value:g}".removeprefix("0") for one in outcome.readings]
        targets = [] if index % columns else map(number, _TARGETS)
        colours = {"cmap": ListedColormap(list(_SHADES.values())), "vmin": 0, "vmax": 2}
        draw_tiles(ax, pd.DataFrame(tables[outcome.series]), rates, targets, **colours)
        ax.set(xlabel=r"$\nu$", ylabel="" if index % columns else r"$\epsilon$")
        ax.invert_yaxis()
        cell = outcome.readings[0].cell
        labels = max(one.rows["labels"].mean() for one in outcome.readings)
        ax.set_title(f"{literal(cell.label or cell.learner)}\n{labels:,.0f} labels", fontsize=7.5)
    figure.suptitle(literal(noise), fontsize=10)
    add_legend(figure, {label: Patch(color=shade) for label, shade in reversed(_SHADES.items())})
    cell, statistic = outcomes[0].readings[0].cell, str(outcomes[0].check.statistic)
    statistic = statistic.replace("quantile", f"{1 - cell.delta:.0%} quantile")
    is_bounded = noise in NOISES.entries and not NOISES.load(noise).adversarial
    return FigureBlock(
        figure,
        stacked(tables),
        f"A target is reached when the {statistic} of the error is at most ε, with the labels "
        "given under the learner's name; an active learner draws many more. "
        f"{_EASIER if is_bounded else ''}Learners that ask for ε are "
        f"told {cell.epsilon:g}. Fixed: d = {cell['d']}, marginal {cell['marginal']}. "
        f"{cell.trials} trials at each ν.",
        finding=f"Where each learner breaks down under {literal(noise)}. The further down and to "
        "the right the dark squares go, the smaller the error that it reaches under more noise.",
    )


def _map_marks(outcome: Outcome) -> list[MarkRow]:
    """A tile for each noise rate and target. Its shade counts the interval's ends that reach it."""
    return [
        {"mark": Mark.TILE, "x": x, "y": y, "nu": one.value, "epsilon": target}
        | {"shade": shade, "status": list(_SHADES)[shade]}
        for x, one in enumerate(outcome.readings)
        for y, target in enumerate(_TARGETS)
        for shade in [int(reaches(np.array([one.estimate.low, one.estimate.high]), target).sum())]
    ]
