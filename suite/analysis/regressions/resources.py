"""When time or memory has grown.

A machine's noise is not in the trials, so these go by fixed factors.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from suite.analysis.regressions.findings import WORSE, Finding, Pair
from suite.results.store import MEMORY, TIME
from suite.wording import grouped

# The factor, and the least difference that counts.
_LIMITS = {TIME: (1.5, 5e-6), MEMORY: (1.1, 10.0)}
# A machine's own swings can hide much of a slowdown, so a smaller one already earns a second look.
_SUSPICIOUS_TIME = 1.2
# Each in new processes: among hundreds of timings, one can be unlucky in where its arrays lie.
CONFIRMATIONS = 2


def has_grown(pair: Pair) -> bool:
    factor, least = _LIMITS[pair.metric]
    return pair.head >= factor * pair.base > 0 and pair.head - pair.base >= least


def may_have_grown(pair: Pair) -> bool:
    return has_grown(pair) or (pair.metric == TIME and pair.head >= _SUSPICIOUS_TIME * pair.base)


def confirm_growth(
    first: Mapping[str, Pair], measure_again: Callable[[Sequence[str]], Mapping[str, Pair]]
) -> tuple[list[Pair], list[Finding]]:
    """The latest of each pair, and a finding where further measurements all confirm its growth."""
    pairs = dict(first)
    suspects = [name for name, pair in pairs.items() if may_have_grown(pair)]
    for _ in range(CONFIRMATIONS):
        if suspects:
            pairs |= measure_again(suspects)
            suspects = [name for name in suspects if has_grown(pairs[name])]
    remark = f"confirmed by {CONFIRMATIONS} more measurements"
    grown = (pairs[name] for name in suspects)
    return list(pairs.values()), list(growth_findings(grown, WORSE, remark))


def growth_findings(grown: Iterable[Pair], status: str, remark: str) -> Iterator[Finding]:
    """One finding for each claim, learner and resource, which names the cell that grew most."""
    for pairs in grouped(grown, lambda one: (one.claim, one.learner, one.metric)).values():
        worst = max(pairs, key=lambda pair: pair.head / pair.base)
        others = f" and {len(pairs) - 1} more" if len(pairs) > 1 else ""
        detail = f"×{worst.head / worst.base:.2f} at {worst.cell}{others}; {remark}"
        yield Finding(status, worst.claim, worst.learner, worst.metric, detail)
