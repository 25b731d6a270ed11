"""The log evidence as a function of the hyperparameters, with its gradient and curvature.

The model is y ~ N(0, s A) for each of t targets, where A = K / mean(diag K) + r D. Here r is the
ratio of noise to signal, and D holds 1 / weight for each row. The best s is the mean of yᵀA⁻¹y / n,
so it is never searched for, and what is left is

    log evidence = −½ t (n log(2π e s) + log det A) + Σ log w′(y)

where w is the target's warp. If the noise variance is given, or at its floor, s is that over r.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.linalg import blas, lapack

from nngp_core._errors import OutOfRangeError
from nngp_core.estimators import warping
from nngp_core.estimators.family import Family
from nngp_core.estimators.hyperparameters import (
    COMMON_SCALE,
    NOISE_RATIO,
    SIGMA_B,
    SIGMA_W,
    TARGET_BEND,
    Space,
)
from nngp_core.layers.infinite.reverse_mode import Partials
from nngp_core.typing import Array, Indices

# For the central differences of a warp in its bend.
_STEP = 1e-4
# The curvature only steers the steps, so a few targets stand for all.
_CURVATURE_TARGETS = 4


@dataclass(frozen=True, eq=False)
class Trial:
    """The model at one depth and point."""

    depth: int
    point: Array
    log_evidence: float
    amplitude: float  # s
    mean_squares: Array  # yᵀA⁻¹y / n for each target
    mean_diagonal: float  # of K
    factor: Array  # lower Cholesky factor of A
    y: Array  # warped
    alpha: Array  # A⁻¹y


@dataclass(frozen=True, eq=False)
class Evidence:
    """The evidence of some `rows` of standardised targets `y`, (n, t), at standardised `x`."""

    family: Family
    space: Space
    x: Array
    y: Array
    weights: Array
    rows: Indices
    noise_variance: float | None = None  # if it is given
    least_noise_variance: float = 0.0
    #: Kernel matrices that tuning cannot change, by depth and number of rows: images cost minutes.
    matrices: dict[tuple[int, int], Array] = field(default_factory=dict)

    def at(self, depth: int, point: Array, log_ratios: Iterable[float] = ()) -> Trial | None:
        """Return the trial at a point, or the best with one of these noise ratios in it.

        None means that float64 cannot hold the kernel, or its factor.
        """
        try:
            matrix = self._matrix(depth, point)
        except OutOfRangeError:
            return None
        mean_diagonal = float(np.sum(matrix.diagonal() / len(matrix)))
        if mean_diagonal < np.finfo(float).tiny:
            return None
        trials = (
            self._factorise(depth, np.append(log_ratio, point[1:]), matrix, mean_diagonal)
            for log_ratio in list(log_ratios) or point[:1]
        )
        return max(filter(None, trials), key=self.log_posterior, default=None)

    def given_noise(self, noise_variance: float) -> "Evidence":
        """Return the evidence under this noise. One too small to resolve is the least ratio."""
        lowest, highest = self.space.lowest, self.space.highest.copy()
        if noise_variance > 100 * math.exp(lowest[NOISE_RATIO]):
            return replace(self, noise_variance=noise_variance)
        highest[NOISE_RATIO] = lowest[NOISE_RATIO]
        space = replace(self.space.holding(NOISE_RATIO), highest=highest)
        return replace(self, space=space, least_noise_variance=0.0)

    def log_posterior(self, trial: Trial) -> float:
        """Return the log evidence plus the log prior."""
        return trial.log_evidence + self.space.log_prior(trial.point)

    def network_values(self, depth: int, point: Array) -> tuple[int, float, float]:
        """Return the depth, σ_ω and σ_β. One that is not tuned is as given, which may be 0."""
        sigma_w, sigma_b = (
            math.exp(point[entry]) if self.space.free[entry] else given
            for entry, given in zip((SIGMA_W, SIGMA_B), self.family.given[1:], strict=True)
        )
        return depth, sigma_w, sigma_b

    def inputs(self, point: Array, rows: Indices | slice) -> Array:
        """Return these rows as the kernel sees them: warped and scaled."""
        warp = self.feature_warp(point[self.space.bends])
        return warp(self.x[rows]) * self.space.feature_scales(point)

    def feature_warp(self, bends: Array) -> warping.FeatureWarp:
        """Return the warp of the features."""
        return warping.FeatureWarp.of(self.x, self.space.bent, bends)

    def residuals(self, trial: Trial, rows: Indices) -> Array:
        """Return the warped targets of other `rows`, less the trial's prediction."""
        kernel = self.family.kernel(*self.network_values(trial.depth, trial.point))
        between = kernel(self.inputs(trial.point, rows), self.inputs(trial.point, self.rows))
        y, _ = replace(self, rows=rows)._warped(trial.point[TARGET_BEND])
        return np.asarray(y - between @ trial.alpha / trial.mean_diagonal)

    def derivatives(self, trial: Trial) -> tuple[Array, Array]:
        """Return the gradient, and a positive semi-definite stand-in for minus the Hessian.

        With α = A⁻¹y and Aᵢ = ∂A/∂pointᵢ, the gradient is ½ tr((ααᵀ/s − t A⁻¹) Aᵢ). The curvature
        is the average information ½ (Aᵢα)ᵀ A⁻¹ (Aⱼα) / s (Gilmour et al. 1995), less the part that
        a change of s absorbs.
        """
        (n, targets), size = trial.y.shape, len(trial.point)
        few = slice(None, None, math.ceil(targets / _CURVATURE_TARGETS))
        alpha, y = trial.alpha[:, few], trial.y[:, few]
        cotangent = self._cotangent(trial)

        # For each entry of the point: ½ tr(cotangent Kᵢ), Kᵢα, and mean(diag Kᵢ).
        gradient, products, growth = np.zeros(size), np.zeros((size, *y.shape)), np.zeros(size)
        if self.space.varies_kernel:
            self._through_kernel(trial, cotangent, alpha, gradient, products, growth)
        gradient, products, growth = (a / trial.mean_diagonal for a in (gradient, products, growth))

        # Dividing K by a larger mean has the effect of a larger r, and a smaller s.
        growth[NOISE_RATIO] = 1.0
        noise = math.exp(trial.point[NOISE_RATIO]) / self.weights[self.rows]
        misfit = n * targets * (trial.mean_squares.mean() / trial.amplitude - 1)
        gradient += growth * (noise @ cotangent.diagonal() - misfit) / 2
        products += growth[:, None, None] * (noise[:, None] * alpha - y)

        if self.space.free[TARGET_BEND]:
            bend = trial.point[TARGET_BEND]
            (above, log_above), (below, log_below) = (
                self._warped(bend + h) for h in (_STEP, -_STEP)
            )
            change, jacobian = (above - below) / (2 * _STEP), (log_above - log_below) / (2 * _STEP)
            gradient[TARGET_BEND] = jacobian - np.vdot(change, alpha) / trial.amplitude
            products[TARGET_BEND] = -2 * change

        columns = np.concatenate([products, y[None]]).transpose(0, 2, 1).reshape(-1, n).T
        whitened = blas.dtrsm(1.0, trial.factor, columns, lower=True).T.reshape(size + 1, -1)
        directions, along = whitened[:-1], whitened[-1]
        if trial.amplitude == trial.mean_squares.mean():
            directions -= np.outer(directions @ along, along / (along @ along))
        return gradient, directions @ directions.T * (targets / y.shape[1] / (2 * trial.amplitude))

    def _cotangent(self, trial: Trial) -> Array:
        """Return ααᵀ/s − t A⁻¹."""
        inverse, _ = lapack.dpotri(trial.factor, lower=True)
        lower = blas.dsyrk(
            1 / trial.amplitude,
            trial.alpha,
            -self.y.shape[1],
            inverse,
            lower=True,
            overwrite_c=True,
        )
        lower[np.diag_indices_from(lower)] /= 2
        return np.add(lower, lower.T, order="C")  # type: ignore[no-any-return]

    def _through_kernel(
        self,
        trial: Trial,
        cotangent: Array,
        alpha: Array,
        gradient: Array,
        products: Array,
        growth: Array,
    ) -> None:
        """Fill in the entries that change K. It is symmetric, so one argument's part is half."""
        space, point = self.space, trial.point
        x = self.inputs(point, self.rows)
        partials = self.family.partials(*self.network_values(trial.depth, point), x)
        for entry, half in enumerate(partials.sigmas_through_x, SIGMA_W):
            gradient[entry] = np.vdot(cotangent, half)
            products[entry] = half @ alpha + half.T @ alpha
            growth[entry] = 2 * half.diagonal().mean()
        if not space.free[COMMON_SCALE]:
            return

        # Each scale and each bend moves one column of x, along a tangent.
        columns, tangents = list(range(x.shape[1])), x
        entries = space.scales.start + space.groups
        if space.free[space.bends].any():
            step = np.zeros_like(point)
            step[space.bends] = _STEP
            change = self.inputs(point + step, self.rows) - self.inputs(point - step, self.rows)
            columns += space.bent
            tangents = np.column_stack([x, change[:, space.bent] / (2 * _STEP)])
            entries = np.append(entries, np.arange(space.bends.start, len(point)))
        on_diagonal = 2 * (partials.along_x.diagonal() + partials.along_x2.diagonal())
        for total, by_column in (
            (gradient, np.sum(partials.input_gradient(cotangent)[:, columns] * tangents, axis=0)),
            (products, _products(partials, x[:, columns], tangents, alpha)),
            (growth, on_diagonal @ (x[:, columns] * tangents) / len(x)),
        ):
            np.add.at(total, entries, by_column)
            total[COMMON_SCALE] = total[space.scales].sum(axis=0)

    def _matrix(self, depth: int, point: Array) -> Array:
        key = depth, len(self.rows)
        if key in self.matrices:
            return self.matrices[key]
        matrix = self.family.kernel(*self.network_values(depth, point))(
            self.inputs(point, self.rows)
        )
        if not self.space.varies_kernel:
            self.matrices[key] = matrix
        return matrix

    def _warped(self, bend: float) -> tuple[Array, float]:
        """Return the rows' targets, warped and centred, and Σ log w′."""
        if bend == 0:
            return self.y[self.rows], 0.0
        span = np.ptp(self.y)
        u = (self.y - self.y.min()) / span
        warped = span * warping.warp(u, bend)
        log_slopes = np.log(warping.warp_slope(u[self.rows], bend))
        return warped[self.rows] - warped.mean(), float(log_slopes.sum())

    def _factorise(
        self, depth: int, point: Array, matrix: Array, mean_diagonal: float
    ) -> Trial | None:
        ratio, matrix = math.exp(point[NOISE_RATIO]), matrix / mean_diagonal
        matrix.flat[:: len(matrix) + 1] += ratio / self.weights[self.rows]
        # The transpose is the same matrix in LAPACK's order, which saves a copy.
        factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
        if failed:
            return None
        y, log_jacobian = self._warped(point[TARGET_BEND])
        alpha, _ = lapack.dpotrs(factor, y, lower=True)
        mean_squares = np.mean(y * alpha, axis=0)
        best = float(mean_squares.mean())
        noise_variance = self.noise_variance or self.least_noise_variance
        amplitude = max(noise_variance / ratio, 0.0 if self.noise_variance else best)
        per_value = (math.log(math.tau * amplitude) + best / amplitude) / 2
        log_evidence = log_jacobian - y.size * (per_value + np.log(factor.diagonal()).mean())
        return Trial(
            depth, point, log_evidence, amplitude, mean_squares, mean_diagonal, factor, y, alpha
        )


def _products(partials: Partials, columns: Array, tangents: Array, alpha: Array) -> Array:
    """Return K′α, (p, n, t), where K′ is the change in K as one of p columns moves by its tangent.

    For a column c with tangent u, K′ᵢⱼ = uᵢ (along_x2ᵢⱼ cⱼ + along_xᵢⱼ cᵢ) plus its transpose.
    """
    c, u, a = columns[:, :, None], tangents[:, :, None], alpha[:, None, :]

    def times(matrix: Array, vectors: Array) -> Array:
        return (matrix @ vectors.reshape(len(matrix), -1)).reshape(vectors.shape)

    first = u * (times(partials.along_x2, c * a) + c * times(partials.along_x, a))
    second = c * times(partials.along_x2.T, u * a) + times(partials.along_x.T, u * c * a)
    return np.moveaxis(first + second, 1, 0)
