"""The sampled problem: a marginal, a target and a noise model."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Self

from suite.arrays import Array, Floats
from suite.errors import MEMORY_LIMIT_BYTES, InputError, require_memory
from suite.loading.catalog import MARGINALS, NOISES, display_name
from suite.loading.plain import plain
from suite.oracle import Band, Oracle, Sample
from suite.problems.base import Hypothesis, Instance, Problem, Row, as_data, require_count
from suite.problems.error import (
    Gap,
    Method,
    estimated_opt,
    halfspace_gap,
    sampled_error,
    sampled_gap,
    summed_gap,
)
from suite.problems.marginals.base import Marginal
from suite.problems.marginals.discrete import Discrete
from suite.problems.noises.base import Noise
from suite.problems.own import (
    Opaque,
    load_marginal,
    load_noise,
    make_marginal,
    require_sound_marginal,
    require_sound_noise,
)
from suite.problems.streams import Streams
from suite.problems.targets import Disc, draw_frame
from suite.ranges import RATES, Count, Rate, require

DEFAULT_PRECISION = 1e-3
# Monte Carlo takes up to 1000/epsilon points for each hypothesis.
MIN_SAMPLED_EPSILON = 1e-5
Classifier = Callable[[Floats], Array]
# A gap, with the hypothesis and the precision that it was found for.
_Scored = tuple[Gap, Classifier, float | None]
_TARGET_OPTIONS = ("target", "sparsity", "offset")
# Reading a signature takes as long as a small fit, and every trial needs three.
_signature = lru_cache(inspect.signature)


@dataclass(frozen=True, eq=False)
class Halfspace(Problem):
    """Points from a marginal, labelled by a halfspace, under a noise. The default problem.

    Args:
        marginal: A name, or a function `draw(n, d, rng)`.
        noise: A name, a function or a subclass of `Noise`.
        nu: The noise rate, at least 0 and below 1/2.
        options: The parameters of the marginal, the noise and the target. `offset=t` moves the
            boundary t from the origin, `sparsity=s` leaves the target s equal weights, and
            `target` is "random", "axis", "majority" or "disc". `--with` and `make_problem` take
            each by its own name.
    """

    name = "halfspace"

    d: Count
    marginal: Any = "gaussian"
    noise: Any = "none"
    nu: Rate = 0.0
    options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        options = {name: as_data(value) for name, value in self.options.items()}
        object.__setattr__(self, "options", options)
        super().__post_init__()
        MARGINALS.require(str(self.marginal))
        NOISES.require(str(self.noise))

    @classmethod
    def from_parameters(cls, parameters: Mapping[str, Any]) -> Self:
        named = cls._defaults().keys() - {"options"}
        options = {name: value for name, value in parameters.items() if name not in named}
        own = {name: value for name, value in parameters.items() if name in named}
        return super().from_parameters(own | {"options": options})

    @property
    def parameters(self) -> dict[str, Any]:
        usual = {"d": self.d, "marginal": self.marginal, "noise": self.noise, "nu": self.nu}
        return usual | self.options

    @property
    def identity(self) -> dict[str, Any]:
        defaults = self._option_defaults() if self.options else {}
        return {
            name: value
            for name, value in super().identity.items()
            if name not in defaults or value != defaults[name]
        }

    def told(self) -> dict[str, Any]:
        marginal = load_marginal(self.marginal)
        known = {
            "sparsity": self.options.get("sparsity"),
            "margin": marginal.known_margin(self.d, _options_of(marginal, self.options)),
        }
        if load_noise(self.noise).takes_nu:
            return known | {"nu": self.nu}
        return known | dict(self.instance(Streams(0)).noise.told)

    @property
    def largest_n(self) -> int:
        return max(1, MEMORY_LIMIT_BYTES // (8 * self.d))

    def accepts(self, name: str) -> bool:
        return name in self or name in _TARGET_OPTIONS

    def instance(self, streams: Streams) -> "HalfspaceProblem":
        return HalfspaceProblem(streams, self.d, self.marginal, self.noise, self.nu, **self.options)

    def check(self, n: int, epsilon: float | None) -> None:
        instance = self.instance(Streams(0))
        instance.require_room(n)
        instance.require_measurable(epsilon)
        if self.marginal not in MARGINALS.entries:
            require_sound_marginal(instance.marginal, display_name(self.marginal))
        if self.noise not in NOISES.entries:
            require_sound_noise(lambda: self.instance(Streams(0)).noise, display_name(self.noise))

    def _option_defaults(self) -> dict[str, Any]:
        defaults: dict[str, Any] = {}
        marginal, noise = load_marginal(self.marginal), load_noise(self.noise)
        makers = (draw_frame, _TARGET_OPTIONS), (marginal, marginal.options), (noise, noise.options)
        for maker, names in makers:
            parameters = _signature(maker).parameters
            defaults |= {name: parameters[name].default for name in names if name in parameters}
        return defaults


class HalfspaceProblem(Instance):
    """One instance of a `Halfspace`: its target is drawn, and errors can be found.

    >>> from suite.problems.halfspace import HalfspaceProblem
    >>> from suite.problems.streams import Streams
    >>> instance = HalfspaceProblem(Streams(0), d=5, noise="rcn", nu=0.25)
    >>> round(instance.score_halfspace(instance.frame.side)["error"], 12)
    0.5
    """

    def __init__(
        self,
        streams: Streams,
        d: int,
        marginal: str = "gaussian",
        noise: str = "none",
        nu: float = 0.0,
        **options: Any,
    ) -> None:
        marginal_class, noise_class = load_marginal(marginal), load_noise(noise)
        require_count("d", plain(d))
        require("nu", nu, RATES)
        for name, least in (noise, noise_class.min_d), (marginal, marginal_class.min_d):
            if d < least:
                raise InputError(f"{name} needs d of at least {least}, got {d}")
        require_memory(d * d, f"a d-by-d matrix at d = {d:,}")
        if nu and noise == "none":
            raise InputError(f"nu = {nu} needs a noise model, such as --noise rcn")
        if nu and not noise_class.takes_nu:
            raise InputError(f"{noise} takes no nu; set {' and '.join(noise_class.options)}")
        known = [*_TARGET_OPTIONS, *marginal_class.options, *noise_class.options]
        if unknown := options.keys() - set(known):
            raise InputError(
                f"neither {marginal} nor {noise} takes {', '.join(sorted(unknown))}; "
                f"the options of this problem are {', '.join(known)}"
            )

        self.streams = streams
        of_target = {name: options[name] for name in _TARGET_OPTIONS if name in options}
        self.frame = draw_frame(d, streams("target"), **of_target)
        self.marginal = make_marginal(
            marginal_class, self.frame, _options_of(marginal_class, options)
        )
        if isinstance(self.frame, Disc):
            # Every closed form is for a halfspace.
            self.marginal = Opaque(self.frame, self.marginal.sample, marginal)
        self.noise = noise_class(nu, self.marginal, streams, **_options_of(noise_class, options))
        self.hints = {"fit_intercept": self.frame.offset != 0 or isinstance(self.frame, Disc)}

    def oracle(self) -> Oracle:
        def sampler(n: int, band: Band | None) -> Sample:
            self.require_room(n)
            return self.noise.sample(n, band)

        return Oracle(self.frame.d, sampler)

    def require_room(self, n: int) -> None:
        """Refuse a sample that is past the limit on memory."""
        require_memory(n * self.frame.d, f"a sample of {n:,} points in {self.frame.d:,} dimensions")

    def require_measurable(self, epsilon: float | None) -> None:
        """Refuse an epsilon at which not even a halfspace's error could be found."""
        computed = halfspace_gap(self.frame.target, 0.0, self.noise) is not None
        if not (computed or isinstance(self.marginal, Discrete)):
            _sampling_precision(epsilon)

    def score(self, hypothesis: Hypothesis, epsilon: float | None = None) -> Row:
        return self._row(*self._gap(hypothesis, epsilon))

    def gap(self, hypothesis: Hypothesis, epsilon: float | None = None) -> Gap:
        """The score without opt, which can take far more points to find."""
        return self._gap(hypothesis, epsilon)[0]

    def score_halfspace(self, w: Floats, offset: float = 0.0, epsilon: float | None = None) -> Row:
        """The errors of "+1 where w·x + offset > 0"."""
        return self._row(*self._halfspace_gap(w, offset, epsilon))

    def score_classifier(self, is_positive: Classifier, epsilon: float | None = None) -> Row:
        """The errors of any hypothesis."""
        return self._row(*self._classifier_gap(is_positive, epsilon))

    def _gap(self, hypothesis: Hypothesis, epsilon: float | None) -> _Scored:
        # A finite sum needs no weights, and so takes none on trust.
        if not isinstance(self.marginal, Discrete):
            rng = self.streams("own probes")
            halfspace = hypothesis.halfspace(self.frame.d, lambda n: self.marginal.sample(n, rng))
            if halfspace is not None:
                return self._halfspace_gap(*halfspace, epsilon)
        return self._classifier_gap(hypothesis.is_positive, epsilon)

    def _halfspace_gap(self, w: Floats, offset: float, epsilon: float | None) -> _Scored:
        def is_positive(X: Floats) -> Array:
            return X @ w + offset > 0

        length = math.hypot(*w)
        if not length:
            # A constant is far from any epsilon, so the default precision is ample.
            epsilon = max(epsilon or 0, DEFAULT_PRECISION)
        elif gap := halfspace_gap(w / length, offset / length, self.noise):
            return gap, is_positive, epsilon
        return self._classifier_gap(is_positive, epsilon)

    def _classifier_gap(self, is_positive: Classifier, epsilon: float | None) -> _Scored:
        if isinstance(self.marginal, Discrete):
            gap = summed_gap(is_positive, self.marginal, self.noise)
        else:
            gap = sampled_gap(is_positive, self.noise, _sampling_precision(epsilon))
        return gap, is_positive, epsilon

    def _row(self, gap: Gap, is_positive: Classifier, epsilon: float | None) -> Row:
        precision = max(epsilon or 0, DEFAULT_PRECISION)
        opt = self.noise.opt()
        if opt is None:
            opt = estimated_opt(self.noise, precision / 10)
        error = opt + gap.excess_error
        estimated = gap.method is Method.MONTE_CARLO or not self.noise.opt_is_exact
        if self.noise.adversarial and opt and estimated and gap.method is not Method.FINITE_SUM:
            error = sampled_error(is_positive, self.noise, precision)
        return {
            "loss": gap.disagreement if self.noise.adversarial else gap.excess_error,
            # Round-off, or quadrature's last digit, can leave it just outside.
            "error": min(max(error, 0.0), 1.0),
            "excess_error": gap.excess_error,
            "disagreement": gap.disagreement,
            "opt": opt,
            "error_method": gap.method.value,
        }


def _options_of(kind: type[Marginal] | type[Noise], options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in kind.options if name in options}


def _sampling_precision(epsilon: float | None) -> float:
    if epsilon is not None and epsilon < MIN_SAMPLED_EPSILON:
        raise InputError(
            f"epsilon = {epsilon:g} is below the limit of {MIN_SAMPLED_EPSILON:g} for errors found "
            "by Monte Carlo; they are computed only for halfspaces on the gaussian, ball and "
            "sphere marginals"
        )
    return epsilon or DEFAULT_PRECISION
