"""Runs a claim's checks on a mutant, the cheapest first, until one of them objects."""

from dataclasses import replace
from functools import cache
from statistics import fmean

from suite.analysis.readings import estimate
from suite.analysis.verdicts import Outcome, judge
from suite.claims import Check, Claim, Profile
from suite.claims.own_learner import Pin
from suite.claims.registry import claim_files, find_claims
from suite.measure.cells import measure_cell, with_formulas
from tests.mutants import adversarial, blind, discrete, halfspaces
from tests.mutants.mutant import Mutant

MUTANTS = sorted(
    [*halfspaces.MUTANTS, *adversarial.MUTANTS, *discrete.MUTANTS, *blind.MUTANTS],
    key=lambda mutant: list(claim_files()).index(mutant.claim),
)
# A search runs its trials at about this many sizes.
SIZES_IN_A_SEARCH = 5
PINNING_SEEDS = (1000, 1001, 1002)


def checks_of(claim: Claim, learner: str) -> list[Check]:
    """Those that can object to the learner, on its cells alone, and the cheapest first."""
    checks = [
        replace(check, cells=cells)
        for check in claim.checks(Profile.QUICK)
        if check.expected and not check.is_foil and not check.records()[0].is_timing
        if (cells := [cell for cell in check.cells if cell.learner == learner])
    ]

    def numbers_drawn(cell):
        sizes = SIZES_IN_A_SEARCH if cell.searches else 1
        n = min(claim.size_to_time(cell) or 1000, cell.max_n)
        # A small fit costs its overhead, which is about that of 10,000 numbers.
        return sizes * cell.trials * (n * cell.parameters.get("d", 1) + 10_000)

    return sorted(checks, key=lambda check: sum(map(numbers_drawn, check.cells)))


def objection(mutant: Mutant, seed: int = 0) -> Outcome | None:
    """The first outcome that is against expectation. An undecided check catches nothing."""
    (claim,) = find_claims([mutant.claim])
    cells = claim.record(Profile.QUICK).cells
    measured = cache(lambda key: measure_cell(cells[key], seed))
    with mutant.applied():
        for check in checks_of(claim, mutant.learner):
            record = claim.record(Profile.QUICK, [check])
            rows = {key: with_formulas(measured(key), cells[key], [record]) for key in record.cells}
            for outcome in judge(record, rows.get):
                if outcome.against_expectation:
                    return outcome
    return None


def measured_pins(claim: Claim) -> list[tuple[Pin, list[float]]]:
    """Each pin of the claim, with the values that it would have now."""
    rows = cache(lambda key, seed: measure_cell(cells[key], seed))
    pins = [check for check in claim.checks(Profile.QUICK) if isinstance(check, Pin)]
    cells = {cell.key: cell for pin in pins for cell in pin.cells}

    def value(pin, cell):
        found = (
            estimate(cell, rows(cell.key, seed), pin.quantity, pin.statistic)
            for seed in PINNING_SEEDS
        )
        return float(f"{fmean(one.value for one in found):.3g}")

    return [(pin, [value(pin, cell) for cell in pin.cells]) for pin in pins]
