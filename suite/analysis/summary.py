"""What a run found, counted in claims."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any

from suite.results.terms import Verdict


class ClaimStatus(StrEnum):
    """A whole claim, by the worst of its rows. Timings have no say in it."""

    AGAINST = "against expectation"
    UNINFORMATIVE = "uninformative"
    UNDECIDED = "partly undecided"
    AS_EXPECTED = "as expected"


def claims_by_status(verdicts: Iterable[Mapping[str, Any]]) -> dict[ClaimStatus, list[str]]:
    """The names of the claims with each status. One that has only exhibits has none."""
    claims: dict[str, set[ClaimStatus]] = {}
    for row in verdicts:
        if row["verdict"] != Verdict.EXHIBIT and not row["timing"]:
            claims.setdefault(row["claim"], set()).add(_status(row))
    worst = {
        name: next(one for one in ClaimStatus if one in found) for name, found in claims.items()
    }
    return {one: [name for name in worst if worst[name] is one] for one in ClaimStatus}


def summary(verdicts: Iterable[Mapping[str, Any]]) -> str:
    """One sentence, which names every claim that is not as expected."""
    found = claims_by_status(verdicts)
    total = sum(map(len, found.values()))
    parts = [
        f"{len(names)} {status}"
        + ("" if status is ClaimStatus.AS_EXPECTED else f" ({', '.join(names)})")
        for status, names in reversed(found.items())
        if names or status is ClaimStatus.AGAINST
    ]
    return (
        f"{total} claim{'s' * (total != 1)} judged: {'; '.join(parts).removesuffix(' ()')}."
        if total
        else ""
    )


def _status(row: Mapping[str, Any]) -> ClaimStatus:
    if row["against_expectation"]:
        return ClaimStatus.AGAINST
    if row["verdict"] == Verdict.UNINFORMATIVE:
        return ClaimStatus.UNINFORMATIVE
    return (
        ClaimStatus.UNDECIDED if row["verdict"] == Verdict.INCONCLUSIVE else ClaimStatus.AS_EXPECTED
    )
