"""Find the distribution from which each parameter was drawn.

One bias says next to nothing about its σ, so the values only choose among hypotheses, by Bayes'
rule: PyTorch's default, the usual initialisers, whatever a larger parameter of the module was
found to have, and, least likely beforehand, a σ that has to be estimated.
"""

import math
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from scipy import stats

from nngp_core.torch.nodes import ModuleRefusal
from nngp_core.typing import Array

Family: TypeAlias = Literal["uniform", "normal", "truncated normal"]

# Each has variance 1. The truncation is at twice the σ of the normal, as in timm and JAX.
_CUT = 2 / stats.truncnorm.std(-2, 2)
_SHAPES = {
    "uniform": stats.uniform(-math.sqrt(3), math.sqrt(12)),
    "normal": stats.norm(),
    "truncated normal": stats.truncnorm(-2, 2, scale=_CUT / 2),
}
_LOG_PEAKS = {family: shape.logpdf(0) for family, shape in _SHAPES.items()}
_BOUNDS = {"uniform": math.sqrt(3), "normal": math.inf, "truncated normal": _CUT}
_GAINS = {"": 1.0, " with gain √2": math.sqrt(2), " with gain 5/3": 5 / 3}
_DEFAULT = "PyTorch's default"
# The odds beforehand against the default. An unknown σ has its odds for each factor of e.
_AGAIN, _USUAL, _UNKNOWN = 20.0, 0.005, 0.001
# A fresh draw fails one test this rarely.
_FALSE_ALARM = 1e-9
# A σ that may be out by more than this fraction is reported.
_DOUBT = 0.03
_MOST_SORTED = 100_000


class Sample(NamedTuple):
    """The values of a parameter, and the layer that it belongs to."""

    name: str
    where: str
    values: Array
    is_bias: bool
    fan_in: int
    fan_out: int
    has_gradient: bool
    #: For a bias, the name of its layer's weights, if that is known.
    weights: str


class Stated(NamedTuple):
    """The arguments `sigma_w` and `sigma_b`: None, a number, or numbers by name."""

    sigma_w: float | Mapping[str, float] | None
    sigma_b: float | Mapping[str, float] | None

    def by_name(self, name: str, is_bias: bool) -> float | None:
        """Return the σ that is given under the name of a parameter, or of its module."""
        given = self[is_bias]
        if not isinstance(given, Mapping):
            return None
        return given.get(name, given.get(name.rpartition(".")[0]))

    def of(self, name: str, is_bias: bool) -> float | None:
        """Return the σ that is given for a parameter in any way."""
        given = self[is_bias]
        return self.by_name(name, is_bias) if isinstance(given, Mapping) else given


class Finding(NamedTuple):
    """A parameter's standard deviation, and how it is known."""

    sd: float
    how: str
    family: Family
    fan_in: int


class _Rule(NamedTuple):
    name: str
    family: Family
    #: The standard deviation, from the fan-in and the fan-out.
    sd: Callable[[int, int], float]
    odds: float = _USUAL
    #: The relative standard error, if it was estimated.
    error: float = 0.0


def recognise(samples: Sequence[Sample], stated: Stated) -> dict[str, Finding]:
    """Return what is found for each parameter."""
    _require_distinct(samples)
    usual = {False: [*_usual_rules(), *_weight_rules()], True: list(_usual_rules())}
    expected: defaultdict[object, list[_Rule]] = defaultdict(list)
    found: dict[str, Finding] = {}
    doubts, drifted = [], set()
    for sample in sorted(samples, key=lambda sample: (sample.is_bias, -sample.values.size)):
        # A bias follows those whose weights, like its own, have or have not been left alone.
        weights = found.get(sample.weights)
        kind = sample.is_bias, weights is not None and weights.how == _DEFAULT
        rules = [*usual[sample.is_bias], *expected[kind]]
        if (sigma := stated.of(sample.name, sample.is_bias)) is not None:
            family = _likeliest(sample, rules)[0].family if np.ptp(sample.values) else "normal"
            found[sample.name] = Finding(sigma / _root(sample), "stated", family, sample.fan_in)
            continue
        rule, doubt = _likeliest(sample, rules)
        sd = rule.sd(sample.fan_in, sample.fan_out)
        # A narrow layer has too few values for any test, but few people choose both its σs so.
        near = rule.name != _DEFAULT and 0.8 < sd * math.sqrt(3 * sample.fan_in) < 1.6
        if near and rule.error:
            drifted.add(sample.name)
        _require_fresh(sample, rule, drifted=near and sample.weights in drifted)
        found[sample.name] = Finding(sd, rule.name, rule.family, sample.fan_in)
        expected[kind] += _expected_again(rule, sample)
        if doubt > _DOUBT:
            doubts.append(f"{sample.name} (±{doubt:.0%})")
    if doubts:
        warnings.warn(
            f"too few values to be sure of the σ of {', '.join(doubts)}, or that they are not "
            "trained; the twin's .initialisers say what was taken, and from_torch(…, sigma_w=…, "
            "sigma_b=…) overrules it",
            stacklevel=3,
        )
    return {sample.name: found[sample.name] for sample in samples}


def _usual_rules() -> Iterator[_Rule]:
    yield _Rule(_DEFAULT, "uniform", lambda fan_in, _: 1 / math.sqrt(3 * fan_in), 1.0)
    for sd in (1.0, 0.1, 0.02, 0.01):
        yield _Rule(f"normal with σ = {sd:g}", "normal", _scaled(sd, 0, 0))


def _weight_rules() -> Iterator[_Rule]:
    families: tuple[Family, ...] = "normal", "uniform"
    for family in families:
        yield _Rule(f"He {family}", family, _scaled(math.sqrt(2), 1, 0), 2 * _USUAL)
        yield _Rule(f"He {family} by fan-out", family, _scaled(math.sqrt(2), 0, 1))
        yield _Rule(f"He {family} with gain 5/3", family, _scaled(5 / 3, 1, 0))
        yield _Rule(f"LeCun {family}", family, _scaled(1.0, 1, 0))
        for words, gain in _GAINS.items():
            yield _Rule(f"Xavier {family}{words}", family, _scaled(gain, 0.5, 0.5))


def _scaled(gain: float, ins: float, outs: float) -> Callable[[int, int], float]:
    """Return gain / √(ins · fan-in + outs · fan-out), or the gain if both are 0."""
    return lambda fan_in, fan_out: gain / math.sqrt(ins * fan_in + outs * fan_out or 1)


def _root(sample: Sample) -> float:
    """Return σ_ω or σ_β over the standard deviation."""
    return 1.0 if sample.is_bias else math.sqrt(sample.fan_in)


def _likeliest(sample: Sample, rules: Sequence[_Rule]) -> tuple[_Rule, float]:
    """Return the best hypothesis, and the relative error that its σ is expected to have."""
    size = sample.values.size
    rms, peak = math.sqrt(np.mean(sample.values**2)), float(np.abs(sample.values).max())
    if not sample.is_bias and _is_orthogonal(sample.values):
        return _Rule("orthogonal", "normal", _scaled(rms, 0, 0), 0.0), 0.0
    rules = [*rules, *_estimates(sample, rms, peak)]
    sds = np.array([rule.sd(sample.fan_in, sample.fan_out) for rule in rules])
    scores = np.empty(len(rules))
    for k, (rule, sd) in enumerate(zip(rules, sds, strict=True)):
        # Each density is a constant, times a normal one unless it is uniform.
        spread = {"uniform": math.inf, "normal": sd, "truncated normal": sd * _CUT / 2}[rule.family]
        mean_log_density = _LOG_PEAKS[rule.family] - math.log(sd) - (rms / spread) ** 2 / 2
        possible = peak <= _BOUNDS[rule.family] * sd * (1 + 1e-6 + 3 * rule.error)
        scores[k] = math.log(rule.odds) + size * mean_log_density if possible else -math.inf
    weights, best = np.exp(scores - scores.max()), int(scores.argmax())
    errors = np.hypot(np.log(sds / sds[best]), [rule.error for rule in rules])
    # Rivals that are together this unlikely raise no doubt, however far off they are.
    order = errors.argsort()
    within = np.searchsorted(weights[order].cumsum(), 0.8 * weights.sum())
    return rules[best], float(max(errors[order][within], rules[best].error))


def _estimates(sample: Sample, rms: float, peak: float) -> Iterator[_Rule]:
    """Yield each family with the σ that fits best. Its odds pay for having been fitted."""
    size = sample.values.size
    fits: list[tuple[Family, float, float]] = [
        ("normal", rms, 1 / math.sqrt(2 * size)),
        ("uniform", peak / math.sqrt(3), 1 / size),
        ("truncated normal", peak / _CUT, min(4.4 / size, 1.0)),
    ]
    for family, sd, error in fits:
        sigma = sd * _root(sample)
        if family == "normal" and abs(float(f"{sigma:.2g}") / sigma - 1) < 2 * error:
            sigma = float(f"{sigma:.2g}")
        name = f"{family}, estimated to {100 * error:.2g}%"
        yield _Rule(name, family, _scaled(sigma / _root(sample), 0, 0), _UNKNOWN * 2 * error, error)


def _expected_again(rule: _Rule, sample: Sample) -> list[_Rule]:
    """Return the rules that other layers are now more likely to follow than the default."""
    if rule.odds in (0, _AGAIN):
        return []
    if not rule.error:
        return [rule._replace(odds=_AGAIN)]
    sd, name = rule.sd(sample.fan_in, sample.fan_out), f"as {sample.name}"
    forms = _scaled(sd, 0, 0), _scaled(sd * math.sqrt(sample.fan_in), 1, 0)
    return [_Rule(name, rule.family, form, _AGAIN, rule.error) for form in forms]


def _is_orthogonal(values: Array) -> bool:
    """Return whether the rows, or the columns if they are fewer, have just one length."""
    matrix = values.reshape(len(values), -1)
    lengths = np.linalg.norm(matrix, axis=int(len(matrix) <= matrix.shape[1]))
    if len(lengths) == 1:
        return any(
            math.isclose(lengths[0], gain, rel_tol=1e-6) for gain in (0.01, *_GAINS.values())
        )
    return bool(np.ptp(lengths) < 1e-5 * lengths.max())


def _require_distinct(samples: Sequence[Sample]) -> None:
    """Raise if one parameter is a copy of another, up to its signs and its order."""
    seen: dict[tuple[float, ...], str] = {}
    for sample in samples:
        sizes = np.abs(sample.values)
        key = sizes.size, sizes.min(), sizes.max(), float(f"{sizes.sum():.12g}")
        if key[1] < key[2] and seen.setdefault(key, sample.name) != sample.name:
            raise ModuleRefusal(
                f"{sample.name} is a copy of {seen[key]}, and the rules here need independent "
                "weights",
                "construct each layer anew, or call .reset_parameters() on each copy",
                sample.where,
            )


def _require_fresh(sample: Sample, rule: _Rule, *, drifted: bool) -> None:
    sd = rule.sd(sample.fan_in, sample.fan_out)
    if rule.error and sample.has_gradient:
        sign = "it has a gradient, and fits no usual initialiser"
    elif drifted:
        sign = "it and its layer's weights are near PyTorch's default, but not within it"
    elif not (sign := _sign_of_training(sample.values / sd, rule)):
        return
    argument = "sigma_b" if sample.is_bias else "sigma_w"
    raise ModuleRefusal(
        f"{sample.name} looks trained, or not drawn independently at random: {sign}. A twin is the "
        "limit of a module as it is initialised",
        f"pass a new instance, or state how it was drawn with {argument}={{{sample.name!r}: …}}",
        sample.where,
    )


def _sign_of_training(values: Array, rule: _Rule) -> str:
    """Return how values of variance 1 differ from a draw of the rule's family, if they do."""
    flat, limit = values.ravel(), stats.norm.isf(_FALSE_ALARM)
    if np.mean(flat == 0) > 0.1:
        return "many of its values are 0"
    if abs(flat.mean()) * math.sqrt(flat.size) > limit:
        return "its mean is not 0"
    if values.ndim > 1:
        matrix = values.reshape(len(values), -1)
        for axis in (0, 1):
            lengths = np.abs(matrix).sum(axis)
            if matrix.shape[axis] > 2 and len(np.unique(lengths)) <= len(lengths) / 2:
                return "its rows or its columns repeat"
        # The edge of the Marchenko–Pastur law.
        if _largest_singular_value(matrix) > sum(map(math.sqrt, matrix.shape)) + limit:
            return "its rows are correlated"
    some = flat[:_MOST_SORTED]
    if stats.kstest(some, _SHAPES[rule.family].cdf, method="asymp").pvalue < _FALSE_ALARM:
        return "its values are neither uniform nor normal"
    if rule.family == "uniform" and (k := math.isqrt(flat.size)) > 1:
        # The first steps of training blur the sharp edge of a uniform distribution.
        largest = np.partition(np.abs(flat), -k - 1)[-k - 1 :]
        if flat.size * (1 - largest[0] / largest.max()) > stats.gamma.isf(_FALSE_ALARM, k):
            return "a few of its values lie beyond the range of the rest"
    return ""


def _largest_singular_value(matrix: Array) -> float:
    """Return a bound from below, by power iteration, which is close if one value stands out."""
    vector = np.random.default_rng(0).normal(size=len(matrix))
    for _ in range(12):
        vector = matrix @ (vector / np.linalg.norm(vector) @ matrix)
    return math.sqrt(np.linalg.norm(vector))
