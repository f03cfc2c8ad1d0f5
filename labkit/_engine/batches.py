"""Feeding a network: small shuffled batches in float32, scaled to a range of 1 and centred."""

from typing import Any

import numpy as np

from labkit._engine import Array
from labkit._engine.checks import as_count, float_type


class Batches:
    """Gives `(X − low) / range − mean`, up to `size` of the `(n, features)` rows at a time.

    Without `epochs`, it runs for the fewest whole epochs that take `default_steps` batches.
    `scale` is `(low, range)`: two numbers, or two for each feature.
    """

    def __init__(
        self,
        X: Array,
        epochs: int | None,
        default_steps: int,
        random: np.random.RandomState,
        scale: tuple[Any, Any],
        size: int = 128,
    ) -> None:
        self._X, self._per_epoch = X, -(-len(X) // size)
        default = -(-default_steps // self._per_epoch)
        self._epochs = default if epochs is None else as_count(epochs, "epochs")
        low, self._range = scale
        sample = X[random.randint(len(X), size=2048)]  # a rough mean is enough
        self._middle = sample.mean(axis=0, dtype=np.float64).astype(float_type(X))
        self._factor = np.asarray(1 / self._range, self._middle.dtype)
        self.mean = (self._middle.astype(np.float64) - low) / self._range
        self._rows = (
            rows
            for _ in range(self._epochs)
            for rows in np.array_split(random.permutation(len(X)), self._per_epoch)
        )

    def __len__(self) -> int:
        return self._epochs * self._per_epoch

    def next_rows(self) -> Array:
        """The row numbers of the next batch."""
        return next(self._rows)

    def take(self, rows: Array) -> Array:
        """Those `(rows, features)`, scaled and centred."""
        batch = self._X.take(rows, axis=0).astype(self._middle.dtype, copy=False)
        batch -= self._middle
        batch *= self._factor
        return batch.astype(np.float32, copy=False)

    def unscaled(self, weights: list[tuple[Array, Array]]) -> tuple[list[Array], list[Array]]:
        """Float64 `(coefs, intercepts)` that give on unscaled X what `weights` give on batches."""
        coefs, intercepts = ([a.astype(float) for a in each] for each in zip(*weights, strict=True))
        coefs[0] /= np.reshape(self._range, (-1, 1))
        intercepts[0] -= self._middle @ coefs[0]
        return coefs, intercepts

    def steps_by(self, count: int) -> list[range]:
        """The numbers of all the steps, `count` at a time."""
        count = as_count(count, "every")
        return [range(len(self))[first : first + count] for first in range(0, len(self), count)]

    def by_epoch(self, history: Array) -> list[list[float]]:
        """For each column of `(steps so far, ·)`, its mean over each finished epoch."""
        whole = history[: len(history) - len(history) % self._per_epoch]
        return whole.reshape(-1, self._per_epoch, history.shape[1]).mean(axis=1).T.tolist()


def overall_scale(X: Array) -> tuple[float, float]:
    """The minimum and the range of the whole table, which bring it into [0, 1]."""
    low = float(X.min())
    return low, float(X.max()) - low or 1.0


def zoom_for(X: Array, span: float) -> float:
    """How much to magnify data whose range, `span`, is set by a few far values, as in standardised
    pixels. Without it, a network's penalties would outweigh all that it could learn."""
    deviation = float(np.sqrt(X[:: max(1, len(X) // 256)].var(axis=0, dtype=np.float64).mean()))
    # The range of MNIST's retina codes is 3 to 12 standard deviations. They are left as they are.
    return span / (4 * deviation) if 0 < 13 * deviation < span else 1.0


def feature_scales(X: Array) -> tuple[Array, Array]:
    """Each feature's own minimum and range, but no range below the lower quartile of those above
    zero. Otherwise a pixel with one faint speck would matter as much as any other."""
    low = X.min(axis=0).astype(np.float64)
    ranges = X.max(axis=0) - low
    least = np.quantile(ranges[ranges > 0], 0.25, method="lower") if ranges.any() else 1.0
    return low, np.maximum(ranges, least)
