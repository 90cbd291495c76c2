"""What a comparison of two runs is made of."""

from dataclasses import dataclass, field
from typing import Any

from suite.analysis.regressions.changes import Growth
from suite.wording import counted

# The first three fail a comparison. The order is that of the table.
WORSE, BROKEN, MISSING = "worse", "broken", "missing"
UNCONFIRMED, NOTE, BETTER = "unconfirmed", "note", "better"
_ORDER = (BROKEN, MISSING, WORSE, UNCONFIRMED, NOTE, BETTER)


@dataclass(frozen=True)
class Finding:
    status: str
    claim: str
    learner: str
    metric: str
    detail: str

    @property
    def fails(self) -> bool:
        return self.status in (WORSE, BROKEN, MISSING)

    def describe(self) -> dict[str, str | bool]:
        """The finding as `report --against --json` prints it."""
        subject = {"claim": self.claim, "learner": self.learner, "figure": self.metric}
        return {"status": self.status, **subject, "detail": self.detail, "fails": self.fails}


@dataclass(frozen=True)
class Pair:
    """One figure of one cell in both runs."""

    claim: str
    learner: str
    metric: str
    cell: str
    base: float
    head: float


@dataclass(frozen=True)
class Origin:
    """Where one side's numbers come from."""

    name: str
    seed: int | None = None
    profile: str = ""
    commit: str | None = None
    command: str = ""
    # The address of its report, from the folder that holds the comparison.
    report: str = ""

    def __str__(self) -> str:
        """Its name, with the commit where the name does not give it."""
        if not self.commit or self.commit[:8] in self.name:
            return self.name
        edited = ", edited" if self.commit.endswith("-dirty") else ""
        return f"{self.name} (commit {self.commit[:8]}{edited})"


@dataclass(frozen=True)
class Step:
    """One commit of a learner's history. It has no values if the learner did not work there."""

    commit: str
    date: str
    subject: str
    findings: list[Finding] = field(default_factory=list)
    # Each has its claim, figure and cell.
    values: list[tuple[str, str, str, float]] = field(default_factory=list)

    @property
    def status(self) -> str:
        """That of its gravest finding."""
        return min((one.status for one in self.findings), key=_ORDER.index, default="ok")

    @property
    def said(self) -> str:
        """What was found, without the evidence."""
        return " ".join(
            f"{one.status.capitalize()}: {f'{one.metric} {one.detail}'.strip().split('; ')[0]}."
            for one in self.findings
        )

    def describe(self) -> dict[str, Any]:
        """The commit as `history --json` prints it."""
        names = ("claim", "figure", "cell", "value")
        return vars(self) | {
            "status": self.status,
            "findings": [finding.describe() for finding in self.findings],
            "values": [dict(zip(names, value, strict=True)) for value in self.values],
        }


@dataclass
class RunComparison:
    base: Origin
    head: Origin
    findings: list[Finding] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)
    # By claim, learner and figure, over all their cells.
    growths: dict[tuple[str, str, str], Growth] = field(default_factory=dict)
    cells: int = 0
    identical_cells: int = 0
    # Cells that run the same code on both sides, which need no comparing.
    unchanged_cells: int = 0
    # What was left uncompared without failing the comparison, as a sentence.
    gap: str = ""

    @property
    def passed(self) -> bool:
        return not any(finding.fails for finding in self.findings)

    @property
    def outcome(self) -> str:
        """In one word. A comparison that leaves something out does not say "passed"."""
        return "failed" if not self.passed else "partial" if self.gap else "passed"

    @property
    def ranked(self) -> list[Finding]:
        return sorted(
            dict.fromkeys(self.findings), key=lambda finding: _ORDER.index(finding.status)
        )

    @property
    def summary(self) -> str:
        count = sum(finding.fails for finding in self.ranked)
        outcome = counted(count, "regression") if count else "No regression"
        trials = (
            f"The trials of {self.cells} cells were compared; {self.identical_cells} have "
            "identical rows."
        )
        same = counted(self.unchanged_cells, "cell")
        seeds = dict.fromkeys(one.seed for one in (self.head, self.base) if one.seed is not None)
        noun = "seeds" if len(seeds) > 1 else "seed"
        on = f", on {noun} {' and '.join(map(str, seeds))}" if seeds else ""
        sentences = [
            f"{outcome} in {self.head} against {self.base}{on}.",
            trials if self.cells else "No trials were compared.",
            f"The code is the same on both sides in {same}." if self.unchanged_cells else "",
            self.gap,
        ]
        return " ".join(filter(None, sentences))
