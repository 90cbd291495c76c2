"""Why a claim is known to miss a mutant, by the claim and the fault. The figures are at seed 0."""

EXCUSES = {
    ("hinge-massart", "has a ridge of 0.1"): (
        "On a spherical marginal every ridge gives the direction of the mean, and the same stall."
    ),
    ("robust", "takes its narrowest stage, and not the blend"): "It errs only 4% more.",
    ("human-noise", "wastes a third"): "On these items it errs only about 1% more.",
}
