"""What a run found, check by check, claim by claim and as a whole, in sentences."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from operator import itemgetter
from typing import Any

from suite.analysis.intervals import Estimate
from suite.analysis.rules import RULES
from suite.analysis.verdicts import Violation
from suite.results.terms import Kind, Status, Verdict
from suite.wording import FORMULA, counted, grouped, listed, literal, sentence, series_name

Row = Mapping[str, Any]

_MOST_EXPONENTS = 3


def signed(value: float | Estimate) -> str:
    """An exponent, to two decimals.

    >>> signed(-0.5), signed(-0.001), signed(float("inf"))
    ('−0.50', '0.00', '∞')
    """
    return f"{value:z.2f}".replace("-", "−").replace("inf", "∞")


def has_exponent(row: Row) -> bool:
    """Whether it was judged by its slope, and has one. A bound is judged by its constant."""
    return row["exponent"] is not None and RULES[row["kind"]].has_slope


def subject(row: Row) -> str:
    """What a check looks at, such as "draws over $d$"."""
    if row["kind"] == Kind.LIMIT:
        return "reaching the target error"
    return f"{_quantity(row)} over {row['axis_label']}"


def what_was_found(rows: Sequence[Row]) -> str:
    """A sentence for each verdict among the series of one check."""
    alike = grouped(rows, lambda r: (r["verdict"], r["status"] == Status.STALLED, r["violation"]))
    return " ".join(sentence(_clause(some)) for some in alike.values())


def _clause(rows: Sequence[Row]) -> str:
    """What one check found of series that share a verdict."""
    first, names = rows[0], listed(series_name(row["series"]) for row in rows)
    who = "" if names in ("measured", first["claim"]) else f"for {names}, "
    verdict = Verdict.HOLDS if first["verdict"] == Verdict.SURVIVES else first["verdict"]
    if first["every_trial_failed"]:
        return f"{who}every trial failed, so nothing was measured"
    if verdict == Verdict.UNINFORMATIVE:
        return f"{who}the check passes, but a foil does not fail, so the pass proves nothing"
    if first["kind"] == Kind.RATE and first["status"] != Status.STALLED:
        # A foil's rate may be one that no source states.
        rate = f"the rate{_stated(first)}" if first["foil"] else "the stated rate"
        said = RULES[Kind.RATE].words[verdict].format(rate=rate, violation=first["violation"])
        said += _exponents(rows)
        if verdict == Verdict.INCONCLUSIVE and first["exponent"] is not None:
            said += f" with a tolerance of {first['tolerance']:.2f}"
        return who + said
    stalls = first["kind"] == Kind.RATE
    said = RULES[Kind.LIMIT if stalls else first["kind"]].words[verdict]
    said = said.replace("{within}", f"{first['tolerance'] or 0:.0%}")
    said = said.format(quantity=_quantity(first), axis=first["axis_label"], stated=_stated(first))
    obvious = verdict == Verdict.HOLDS and (len(rows) > 1 or first["kind"] != Kind.LIMIT)
    if obvious or not first["detail"]:
        return who + said
    example = f"for {series_name(first['series'])}, " if len(rows) > 1 else ""
    return f"{who}{said}: {example}{literal(first['detail'])}"


def _exponents(rows: Sequence[Row]) -> str:
    sloped = [row for row in rows if has_exponent(row) and row["stated_exponent"] is not None]
    if len(sloped) < len(rows):
        return f": {literal(rows[0]['detail'])}" if rows[0]["detail"] else ""
    values = [row["exponent"] for row in rows]
    measured = listed(map(signed, values))
    if len(rows) == 1:
        measured += f" [{signed(rows[0]['low'])}, {signed(rows[0]['high'])}]"
    elif len(rows) > _MOST_EXPONENTS:
        measured = f"{signed(min(values))} to {signed(max(values))}"
    stated = listed(dict.fromkeys(signed(row["stated_exponent"]) for row in rows))
    return (
        f": the exponent of {_quantity(rows[0])} in {rows[0]['axis_label']} is {measured}, "
        f"where the rate gives {stated}"
    )


def _stated(row: Row) -> str:
    """The stated formula with a space before it, unless it is words, which would not fit in."""
    return f" {row['stated']}" if FORMULA.fullmatch(row["stated"] or "") else ""


def _quantity(row: Row) -> str:
    return str(row["quantity_label"]).removesuffix(" (s)")


class ClaimStatus(StrEnum):
    """A whole claim, by the worst of its rows. Timings have no say in it."""

    AGAINST = "against expectation"
    UNINFORMATIVE = "uninformative"
    UNDECIDED = "partly undecided"
    # A check is violated of which nothing was expected, as of your learner at a counterexample.
    UNPROMISED = "missed, though not promised"
    AS_EXPECTED = "as expected"


@dataclass(frozen=True)
class Takeaway:
    """A sentence about the run, and what it rests on in each claim that it concerns."""

    text: str
    # By the claim's name. The text may be empty.
    claims: dict[str, str] = field(default_factory=dict)
    # With a status the claims' texts are sentences, and without one phrases that can share a line.
    status: ClaimStatus | None = None


_ALL_FAILED = (
    "The learner {} failed in every trial of a check, so that verdict says nothing about its rate. "
    "The claim's page has the messages."
)
_EXPLAINED = {
    ClaimStatus.AGAINST: "Against expectation. A check contradicts what its claim states:",
    ClaimStatus.UNINFORMATIVE: "Uninformative. The checks pass, but a foil does not fail:",
    ClaimStatus.UNDECIDED: "Partly undecided. The trials of some checks allow either answer:",
    ClaimStatus.UNPROMISED: "Missed, though no source promises it:",
}

# These are against expectation too, but refute no theorem, so they are listed apart.
_WEAKER = {
    Violation.STEEPER: "Steeper on this range than stated, with no broken constant or stall:",
    Violation.FLATTER: "Flatter on this range than the learner's known growth:",
    Violation.PIN: "Unlike our earlier measurements of the learner, which are no theorem:",
}


def row_status(row: Row) -> ClaimStatus:
    """What one verdict means for its claim."""
    if row["against_expectation"]:
        return ClaimStatus.AGAINST
    if row["verdict"] == Verdict.VIOLATED and row["expected"] is None:
        return ClaimStatus.UNPROMISED
    doubts = {
        Verdict.UNINFORMATIVE: ClaimStatus.UNINFORMATIVE,
        Verdict.INCONCLUSIVE: ClaimStatus.UNDECIDED,
    }
    return doubts.get(row["verdict"], ClaimStatus.AS_EXPECTED)


def deciding(rows: Iterable[Row]) -> list[Row]:
    """The rows that have a say in a claim's status: no exhibit, and no timing."""
    return [row for row in rows if row["verdict"] != Verdict.EXHIBIT and not row["timing"]]


def claim_status(rows: Iterable[Row]) -> ClaimStatus | None:
    """The status of the claim that has these rows. One with only exhibits or timings has none."""
    found = set(map(row_status, deciding(rows)))
    return next((status for status in ClaimStatus if status in found), None)


def summary(rows: Iterable[Row]) -> str:
    """One sentence that counts the claims of each status."""
    counts = Counter(map(claim_status, grouped(deciding(rows), itemgetter("claim")).values()))
    parts = [f"{counts[status]} {status}" for status in reversed(ClaimStatus) if counts[status]]
    if not counts[ClaimStatus.AGAINST]:
        parts.append("none against expectation")
    return f"{counted(counts.total(), 'claim')} judged: {'; '.join(parts)}." if counts else ""


def findings(rows: Sequence[Row]) -> list[Takeaway]:
    """What a reader should know of the run, the surprises first."""
    judged, timings = deciding(rows), [row for row in rows if row["timing"]]
    failed = [row for row in rows if row["every_trial_failed"] and row["kind"] != Kind.EXHIBIT]
    found = [
        Takeaway(_ALL_FAILED.format(literal(series)), status=ClaimStatus.AGAINST)
        for series in dict.fromkeys(row["series"] for row in failed)
    ]

    def add(
        text: str,
        some: Iterable[Row],
        describe: Callable[[Sequence[Row]], str],
        status: ClaimStatus | None = None,
    ) -> None:
        if claims := grouped(some, itemgetter("claim")):
            found.append(Takeaway(text, {k: describe(own) for k, own in claims.items()}, status))

    for status, text in _EXPLAINED.items():
        concerned = [row for row in judged if row_status(row) is status]
        apart = _WEAKER if status is ClaimStatus.AGAINST else {}
        for words in (text, *apart.values()):
            some = [row for row in concerned if apart.get(row["violation"], text) == words]
            add(words, some, _checks_in_words, status)
    text = "These claims have a stated rate that holds, but is loose on our instances:"
    add(text, filter(_is_loose, judged), _loosest)
    text = "These counterexamples fail as they should. Each leaves a theorem's assumptions:"
    violated = [row for row in judged if row["verdict"] == Verdict.VIOLATED]
    add(text, [row for row in violated if row["counterexample"]], _learners)
    text = "These checks, of which nothing was expected, are passed:"
    add(text, [row for row in judged if row["verdict"] == Verdict.SURVIVES], _learners)
    text = (
        "These timings grew faster than stated. A busy machine can cause that, so they decide "
        "nothing:"
    )
    add(text, [row for row in timings if row["against_expectation"]], _subjects)
    text = "These timings are undecided. They have no say in their claims' status:"
    add(text, [row for row in timings if row["verdict"] == Verdict.INCONCLUSIVE], _subjects)
    return found + _foils([row for row in judged if row["foil"] and not row["counterexample"]])


def claim_in_words(rows: Sequence[Row], lead: Sequence[Row]) -> str:
    """What one claim's checks found: any surprise, and else what its `lead` check found."""
    status, judged = claim_status(rows), deciding(rows)
    if status is None:
        return ""
    if status is not ClaimStatus.AS_EXPECTED:
        concerned = [row for row in judged if row_status(row) is status]
        others = sum(row_status(row) is ClaimStatus.AS_EXPECTED for row in judged)
        tally = f" Of the claim's {len(judged)} verdicts, {others} came out as expected."
        return _checks_in_words(concerned) + (tally if len(judged) > 1 else "")
    said = [_checks_in_words(lead)]
    rest = [row for row in judged if row not in lead and (row["counterexample"] or not row["foil"])]
    if rest:
        subject_and_verb = "verdict is" if len(rest) == 1 else f"{len(rest)} verdicts are"
        said.append(f"The other {subject_and_verb} as expected too.")
    if loose := [row for row in rest if _is_loose(row)]:
        said.append(f"A rate is loose: {_loosest(loose)}.")
    return " ".join(said)


def by_check(rows: Iterable[Row]) -> list[list[Row]]:
    """The rows of each check, in order."""
    return list(grouped(rows, itemgetter("claim", "check")).values())


def _checks_in_words(rows: Sequence[Row]) -> str:
    first, *others = by_check(rows)
    title = "" if first[0]["title"] in ("", first[0]["series"]) else f"“{first[0]['title']}”. "
    more = f" The same goes for {counted(len(others), 'more check')}." if others else ""
    return title + what_was_found(first) + more


def _is_loose(row: Row) -> bool:
    return (row["kind"], row["verdict"], row["foil"]) == (Kind.RATE, Verdict.SLACK, False)


def _learners(rows: Sequence[Row]) -> str:
    """Who they are about, with the title of the first check."""
    names = listed(dict.fromkeys(literal(row["series"]).partition(", ")[0] for row in rows))
    return f"“{rows[0]['title']}”, for {names}" if rows[0]["title"] else f"the check of {names}"


def _loosest(rows: Sequence[Row]) -> str:
    row = min(rows, key=lambda one: one["exponent"] - one["stated_exponent"])
    measured, stated = signed(row["exponent"]), signed(row["stated_exponent"])
    whose = "" if row["series"] == row["claim"] else f"for {series_name(row['series'])}, "
    return f"{whose}the exponent of {subject(row)} is {measured}, where {stated} is stated"


def _subjects(rows: Sequence[Row]) -> str:
    return listed(dict.fromkeys(map(subject, rows)))


def _foils(rows: Sequence[Row]) -> list[Takeaway]:
    checks = by_check(rows)
    failing = sum(all(row["verdict"] == Verdict.VIOLATED for row in some) for some in checks)
    text = (
        "A foil is a check with one thing made wrong on purpose, which must fail. Of "
        f"{counted(len(checks), 'foil')}, {failing} failed."
    )
    if same := sum(some[0]["same_trials"] for some in checks):
        text += f" In {same}, only the formula is wrong, which tests the sweep and not the learner."
    return [Takeaway(text)] if checks else []
