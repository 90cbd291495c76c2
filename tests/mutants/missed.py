"""Why a claim is known to miss a mutant, by the claim and the fault. The figures are at seed 0."""

EXCUSES = {
    ("hinge-massart", "has a ridge of 0.1"): (
        "On a spherical marginal every ridge gives the direction of the mean, and the same stall."
    ),
    ("robust", "takes its narrowest stage, and not the blend"): "It errs only 4% more.",
    ("crowd", "trains the second on the suspects as they come, without balancing"): (
        "They are O(n√ε) rows, so an error of √ε on them is already O(ε) on the first's mistakes. "
        "Only the constant changes: the median error is 6% to 11% more."
    ),
    ("human-noise", "wastes a third"): "On these items it errs only about 1% more.",
}
