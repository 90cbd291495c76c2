"""What a comparison of two runs is made of."""

from dataclasses import dataclass, field

from suite.analysis.regressions.significance import Growth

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
        outcome = f"{count} regression{'s' * (count > 1)}" if count else "No regression"
        trials = (
            f"The trials of {self.cells} cells were compared; {self.identical_cells} have "
            "identical rows."
        )
        seeds = dict.fromkeys(one.seed for one in (self.head, self.base) if one.seed is not None)
        on = f", on seed{'s' * (len(seeds) > 1)} {' and '.join(map(str, seeds))}" if seeds else ""
        sentences = [
            f"{outcome} in {self.head} against {self.base}{on}.",
            trials if self.cells else "No trials were compared.",
            self.gap,
        ]
        return " ".join(filter(None, sentences))
