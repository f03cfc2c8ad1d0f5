"""Lower bounds on squared distances, as one matrix product.

Since |q − x|² = |q|² + |x|² − 2 q·x, a query written [−2q, |q|², 1] times a point written
[x, 1, |x|²] is their squared distance. Two changes make it a cheap and certain lower bound:

- The product is rounded, by at most a small share of |q|² + |x|². That share is taken off.
- A row may be shortened to its leading principal coordinates (lesson 03) plus one number, the
  length of what was left out. Shortening can bring two rows closer, but never farther apart.
"""

from math import frexp

import numpy as np

from labkit._engine import Array

SAMPLE_SIZE = 1024  # rows that show the middle and the main axes of the data; more if it is wide
FREE_AXES = 40  # always kept: with fewer, storing the product takes longer than computing it
MOST_KEPT = 0.65  # of the axes; a longer row gains too little from being shortened
KEPT_VARIANCE = 0.94  # less leaves too many points to measure; more makes the product slow


class LowerBounds:
    """Rewrites rows so that a query times a point never exceeds |q − x|² / `_unit`²."""

    def __init__(self, points: Array, dtype: type[np.floating], shorten: bool = False) -> None:
        wanted = max(SAMPLE_SIZE, 4 * points.shape[1]) if shorten else SAMPLE_SIZE
        sample = points[:: max(1, len(points) // wanted)]
        self._middle = middle_of(sample, dtype)
        extremes = np.array([sample.min(axis=0), sample.max(axis=0)])
        spread = float(np.abs(extremes - self._middle).max()) or 1.0
        safe = np.finfo(self._middle.dtype).maxexp - 28
        self._unit = 2.0 ** max(-safe, min(frexp(spread)[1], safe))  # divides exactly
        self.dtype = dtype
        self.rounding = 4 * (points.shape[1] + 8) * float(np.finfo(dtype).eps)
        self._axes = _leading_axes(self._centred(sample)) if shorten else None
        self.width = 2 + (points.shape[1] if self._axes is None else self._axes.shape[1] + 1)

    def as_queries(self, Q: Array) -> Array:
        """`(m, width)`: the rows [−2q, |q|², 1]."""
        self.write_points(Q, rows := np.empty((len(Q), self.width), self.dtype))
        rows[:, :-2] *= -2
        rows[:, -2], rows[:, -1] = rows[:, -1].copy(), 1
        return rows

    def as_limits(self, squares: Array) -> Array:
        """Squared distances in the unit of the bounds, rounded up."""
        return (squares / self._unit**2 * (1 + self.rounding)).astype(self.dtype)

    def can_hold(self, rows: Array) -> bool:
        """Whether products of these rewritten rows stay clear of overflow."""
        return bool(rows[:, -2:].max() < np.finfo(self.dtype).max / 16)

    @np.errstate(over="ignore", invalid="ignore")  # `can_hold` reports it
    def write_points(self, X: Array, rows: Array) -> None:
        """Fill `(n, width)` `rows` with [x, 1, |x|²]."""
        centred = self._centred(X)
        squares = np.einsum("ij,ij->i", centred, centred)
        if self._axes is None:
            rows[:, :-2] = centred
        else:
            rows[:, :-3] = leading = centred @ self._axes
            left_out = squares * (1 + self.rounding) - np.einsum("ij,ij->i", leading, leading)
            rows[:, -3] = np.sqrt(np.maximum(left_out, 0))
        rows[:, -2] = 1
        rows[:, -1] = squares * (1 - self.rounding) - np.finfo(self.dtype).tiny

    def _centred(self, X: Array) -> Array:
        centred = X - self._middle
        centred *= 1 / self._unit
        return centred.astype(self.dtype, copy=False)


def middle_of(X: Array, dtype: type[np.floating]) -> Array:
    """A rough median of the rows. Measuring from it keeps |x|², and so the rounding, small."""
    few = np.sort(X[:: max(1, len(X) // 32)], axis=0)
    return few[len(few) // 2].astype(np.result_type(X.dtype, dtype))


@np.errstate(over="ignore", invalid="ignore")
def _leading_axes(sample: Array) -> Array | None:
    """`(features, kept)` principal axes of a sample, or None if too many are needed to gain."""
    sample = sample - sample.mean(axis=0)
    covariance = sample.T @ sample
    if not np.isfinite(covariance).all():
        return None
    variances, axes = np.linalg.eigh(covariance)
    kept = 1 + np.searchsorted(np.cumsum(variances[::-1]), KEPT_VARIANCE * variances.sum())
    kept = max(kept, FREE_AXES)
    return np.ascontiguousarray(axes[:, -kept:]) if kept < MOST_KEPT * len(axes) else None
