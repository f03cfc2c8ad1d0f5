"""One map: images placed by the two numbers that a model gives to each of them."""

from typing import Any

import numpy as np

import labkit
from labkit._engine import Array

MARGIN = 0.03


class Plane:
    """The map that `model` makes of the square images `X`, `(n, side²)`.

    A *code* is the model's two numbers. A *place* is (across, up), from 0 to 1 over the map.
    The images whose indices are `kept` are never beyond the edge.
    """

    def __init__(self, model: Any, X: Array, labels: Array, kept: list[int]) -> None:
        self._model, self._side = model, round(X.shape[1] ** 0.5)
        codes = model.transform(X)
        low, high = _all_but_outliers(codes)
        low, high = np.minimum(low, codes[kept].min(0)), np.maximum(high, codes[kept].max(0))
        margin = np.where(high > low, MARGIN * (high - low), 1)
        self._low, self._span = low - margin, high - low + 2 * margin
        self.places = (codes - self._low) / self._span
        self.overlap = labkit.overlap_rate(codes, labels)

    def code_at(self, places: Any) -> Array:
        return self._low + np.asarray(places) * self._span

    def decode(self, places: Any) -> Array:
        """`(n, 2)` places to `(n, side, side)` images."""
        rows = self._model.inverse_transform(self.code_at(places).astype(np.float32))
        return rows.reshape(-1, self._side, self._side)

    def place_of(self, image: Array) -> Array:
        return (self._model.transform(image.reshape(1, -1))[0] - self._low) / self._span

    def nearest(self, place: Array) -> int:
        """The index of the image whose code is nearest to the code at `place`."""
        return int(np.square((self.places - place) * self._span).sum(axis=1).argmin())


def _all_but_outliers(codes: Array) -> tuple[Array, Array]:
    """The ends of a box plot's whiskers, for each axis. A few far codes would shrink the map."""
    least, lower, upper, most = np.quantile(codes, [0, 0.25, 0.75, 1], axis=0)
    reach = 1.5 * (upper - lower)
    return np.maximum(least, lower - reach), np.minimum(most, upper + reach)
