"""What exact ERM needs on shattered points, by the normal approximation to each majority vote."""

from scipy.special import bdtri, ndtri


def votes_needed(points: int, delta: float) -> float:
    """The examples, times (1 - 2 nu)², after which a quarter at most are wrong, but for delta."""
    wrong = bdtri(points // 4, points, 1 - delta)
    return float(points * ndtri(wrong) ** 2)
