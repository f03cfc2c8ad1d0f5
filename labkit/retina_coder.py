"""Retina coding as a step of a scikit-learn pipeline."""

from typing import Any, Self

from numpy.typing import ArrayLike

from labkit._engine import Array
from labkit._engine.estimators import Transformer
from labkit.retina import retina_code


class RetinaCoder(Transformer):
    """Turns images into their codes. The parameters are those of `retina_code`."""

    def __init__(
        self,
        rows: int = 10,
        cols: int | None = None,
        *,
        center: bool = True,
        max_value: float = 255,
    ) -> None:
        self.rows = rows
        self.cols = cols
        self.center = center
        self.max_value = max_value

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Do nothing: a retina has nothing to learn."""
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Code `(n, height, width)` or `(n, side²)` images as `(n, rows * cols)`."""
        return retina_code(X, self.rows, self.cols, center=self.center, max_value=self.max_value)

    @property
    def _n_features_out(self) -> int:
        return self.rows * (self.cols or self.rows)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
