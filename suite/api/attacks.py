"""The noise that hurts one learner most."""

import warnings
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from tqdm import tqdm

from suite.analysis.attacks import FOUND, LARGER, LARGER_BY, PROBLEM_FILE, Findings
from suite.api.execution import engine
from suite.api.problems import chosen_problem
from suite.api.runs import Results
from suite.attack.judge import Judge, loss_trial
from suite.attack.search import DEFAULT_FITS, FEWEST_FITS, MOST_FITS, search
from suite.attack.spaces import ANY_MARGINAL, Space
from suite.claims import Cell
from suite.errors import InputError
from suite.loading.catalog import display_name, reference
from suite.loading.plain import plain
from suite.measure.picture import attack_trial
from suite.problems.base import Problem, require_choice, require_count
from suite.results.store import Run, new_manifest
from suite.results.study import PICTURE, Grid, Study, StudyKind

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FEWEST_TRIALS = 10
_PICTURED_TRIALS = 11
_FRESH = "attack: fresh"


class Attack(Results):
    """A stored attack. `attack` returns one, and `Attack.open(folder)` reads an earlier one."""

    @cached_property
    def findings(self) -> Findings:
        """The losses on fresh seeds. `findings.sentences()` says in words what they show."""
        return Findings(self)

    @property
    def problem(self) -> Path:
        """The file of the found problem, which `trial`, `measure` and `sweep` take."""
        return self.folder / PROBLEM_FILE

    @property
    def summary(self) -> dict[str, Any]:
        """What `pacbench attack --json` prints.

        `found` is the mean loss under the noise that was found, and `low` and `high` are the ends
        of its 95% interval. `built_in` is the mean loss under the worst built-in noise, which
        `built_in_noise` names. `stalls` says whether the loss stays on a larger sample.
        """
        return self.findings.describe() | {"problem": str(self.problem)}

    def figure(self) -> "Figure":
        """Draw the noise that was found, with the learner's boundary."""
        return self.figures()[0]

    def _summary(self) -> pd.DataFrame:
        return pd.DataFrame([self.findings.describe()])

    def _figures(self, most: int | None = None) -> list["Figure"]:
        from suite.report.attack import picture
        from suite.report.style import figures_of

        return figures_of(picture(self.findings.picture))


def attack(
    learner: Any,
    *,
    d: int,
    n: int,
    noise: str,
    nu: float,
    marginal: Any = None,
    options: dict[str, Any] | None = None,
    epsilon: float | None = None,
    loss: str | None = None,
    fits: int = DEFAULT_FITS,
    trials: int = 100,
    settings: dict[str, Any] | None = None,
    out: str | Path | None = None,
    seed: int = 0,
    jobs: int | None = None,
    time_limit: float | None = None,
    scheduler: str | None = None,
    update: bool = False,
    fresh: bool = False,
) -> Attack:
    """Search for the noise that hurts a learner most, and write its file, its picture and a page.

    The other parameters are those of `trial` and `run`.

    Args:
        d: The dimension, at least 2.
        n: The examples for each fit. A learner that works in rounds gets so many in each.
        noise: What the adversary may do. With "massart" it flips each label with a probability of
            at most `nu`. With "adversarial" it flips a share `nu` of the labels, and with
            "malicious" it replaces a share `nu` of the examples.
        marginal: With "any", the search also chooses a distribution on a few points.
        loss: What the search makes large: "excess_error", the default under Massart noise, or
            "disagreement", the default otherwise.
        fits: The most fits that the search may make.
        trials: The winner and each built-in noise are then scored on this many fresh trials.
    """
    d, n, nu, fits, trials, seed = map(plain, (d, n, nu, fits, trials, seed))
    loss = loss or ("excess_error" if noise == "massart" else "disagreement")
    require_choice("loss", loss, ("excess_error", "disagreement"))
    space = _space(d, noise, nu, marginal, options or {}, loss)
    require_count("fits", fits, FEWEST_FITS, MOST_FITS)
    require_count("trials", trials, _FEWEST_TRIALS)
    cell = Cell(
        learner,
        space.base,
        trials,
        epsilon,
        n=n,
        settings=settings or {},
        loss=loss,
        pairing=_FRESH,
    )

    request = {"learner": cell.learner, "d": d, "n": n, "noise": noise, "nu": nu}
    request |= {"marginal": marginal and reference(marginal), "epsilon": epsilon, "loss": loss}
    request |= {"fits": fits, "trials": trials, "seed": seed, "time-limit": time_limit}
    study = Study(StudyKind.ATTACK, request | {"with": options, "set": settings})

    with engine(jobs, time_limit, scheduler, fresh) as measuring:
        built_in = [replace(cell, problem=problem) for problem in space.built_in()]
        user_code = measuring.workers.check(built_in)
        if out:
            Run.require_room(Path(out), new_manifest(study, seed, user_code), update)
        with tqdm(total=fits, unit=" fits", leave=False, disable=None) as progress:
            judge = Judge(cell, partial(measuring.measure_cells, seed=seed), progress.update)
            found = replace(cell, problem=search(space, judge, fits, seed))
        if judge.gave_up:
            warnings.warn(_effort(judge), stacklevel=2)
            # Any of the fresh trials may take the whole time limit too.
            found, *built_in = (replace(one, trials=_FEWEST_TRIALS) for one in (found, *built_in))
        study = replace(study, grids=[_grid(found, built_in, judge)])
        folder = measuring.measure(study, user_code, seed=seed, out=out, update=update)
    result = Attack(folder)
    result.report()
    return result


def _space(
    d: int, noise: str, nu: float, marginal: Any, options: dict[str, Any], loss: str
) -> Space:
    require_count("d", d, 2)
    any_marginal = marginal == ANY_MARGINAL
    if any_marginal and options:
        raise InputError("--marginal any chooses the whole problem, so it takes no --with")
    given = {"marginal": None if any_marginal else marginal, "noise": "rcn"}
    base: Problem = chosen_problem(None, options, d=d, nu=nu, **given)
    if not nu:
        raise InputError("an attack needs some noise to place: give a nu above 0")
    # An excess error is over the noisy labels, so they have to be the same wherever one looks.
    return Space(base, noise, any_marginal, fixed=loss == "excess_error")


def _effort(judge: Judge) -> str:
    if not judge.gave_up:
        return f"The search made {judge.fits:,} fits."
    return (
        f"The search gave up after {judge.fits:,} fits, of which {judge.timeouts} passed the time "
        "limit. It kept the worst noise that it had found."
    )


def _grid(found: Cell, built_in: list[Cell], judge: Judge) -> Grid:
    """The cells that are measured on fresh seeds: seeds which the search has not seen."""
    several = len({cell["marginal"] for cell in built_in}) > 1
    scored = [found.but(label=FOUND)] + [
        cell.but(label=cell["noise"] + (f" on {cell['marginal']}" if several else ""))
        for cell in built_in
    ]
    assert found.n is not None
    if not judge.gave_up and LARGER_BY * found.n <= (found.problem.largest_n or 0):
        trials = max(found.trials // LARGER_BY, _FEWEST_TRIALS)
        scored.append(
            found.but(n=LARGER_BY * found.n, trials=trials, trial=loss_trial, label=LARGER)
        )
    scored.append(found.but(trial=attack_trial, trials=_PICTURED_TRIALS, label=PICTURE))
    title = f"The worst noise found against {display_name(found.learner)}"
    return Grid.of_cells("attack", scored, "loss", title=title, remarks=[_effort(judge)])
