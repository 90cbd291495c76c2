"""A sweep's numbers."""

from collections.abc import Sequence

import pandas as pd

from suite.analysis.verdicts import Outcome


def sweep_table(outcomes: Sequence[Outcome]) -> pd.DataFrame:
    """A row for each learner and value.

    Where a target was missed, `measured` is the cost at the cap.
    """
    return pd.DataFrame(
        {
            "learner": outcome.series,
            "axis": outcome.check.axis.name,
            "value": reading.value,
            "quantity": outcome.check.quantity,
            "measured": reading.estimate.value,
            "low": reading.estimate.low,
            "high": reading.estimate.high,
            "status": reading.estimate.status.value,
            "exponent": outcome.exponent and outcome.exponent.value,
            "exponent_low": outcome.exponent and outcome.exponent.low,
            "exponent_high": outcome.exponent and outcome.exponent.high,
            "best_possible": reading.best_possible,
            "multiple_of_best": reading.multiple,
            "failed_trials": reading.failures,
            "cell": reading.cell.key,
        }
        for outcome in outcomes
        for reading in outcome.readings
    )
