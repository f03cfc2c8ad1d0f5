"""The sparse autoencoder (lesson 04): learn a short code from which the input can be rebuilt."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from labkit.adam import Adam
from labkit.conventions import new_rows, training_rows
from labkit.cores import map_blocks, one_blas_thread, rows_per_block
from labkit.validation import Array, as_between, as_codes, as_count, float_type
from labkit.waiting import ProgressBar

BATCH_SIZE = 128
STEP_SIZE = 0.05  # at the start; it falls steadily to zero
DEFAULT_STEPS = 900  # without `epochs`, train for the fewest whole epochs that take this many
MOST_WEIGHTS = 10**8


class SparseAutoencoder(TransformerMixin, BaseEstimator):
    """A sigmoid encoder and a linear decoder, trained together by Adam on small batches.

    The loss is the reconstruction error + `l2`/2 · the squared weights + `sparsity_weight` · the
    divergence of each unit's mean activation from `sparsity_target`.

    After `fit`: `coefs_` = [W₁ `(features, hidden)`, W₂ `(hidden, features)`] and `intercepts_` =
    [b₁, b₂], which act on inputs scaled to [0, 1] by `data_min_` and `data_range_`; `loss_curve_`
    and `error_curve_`, the mean loss and reconstruction error of each epoch's batches.
    """

    def __init__(
        self,
        hidden_size: int = 25,
        l2: float = 0.004,
        sparsity_weight: float = 4,
        sparsity_target: float = 0.15,
        epochs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.hidden_size = hidden_size
        self.l2 = l2
        self.sparsity_weight = sparsity_weight
        self.sparsity_target = sparsity_target
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Train on `(n, features)` data."""
        with ProgressBar("Training the autoencoder") as bar:
            for share_done, _ in self.fit_in_steps(X):
                bar.update(share_done)
        return self

    def fit_in_steps(self, X: ArrayLike, every: int = 50) -> Iterator[tuple[float, float]]:
        """Train, pausing `every` few batches with a usable model to yield `(share done, error)`."""
        X = training_rows(self, X)
        n, d = X.shape
        self._check_settings(d)
        random = check_random_state(self.random_state)
        self.data_min_ = float(X.min())
        self.data_range_ = float(X.max()) - self.data_min_ or 1.0
        # Training is several times quicker on inputs that are centred, roughly, on zero.
        middle = (
            X[random.randint(n, size=2048)].mean(axis=0, dtype=np.float64).astype(float_type(X))
        )

        W1 = random.normal(0, 0.5 / d**0.5, (d, self.hidden_size))
        b1 = np.full(self.hidden_size, np.log(self.sparsity_target / (1 - self.sparsity_target)))
        weights = [array.astype(np.float32, order="C") for array in (W1, b1, W1.T, np.zeros(d))]
        optimizer = Adam(weights)

        n_batches = -(-n // BATCH_SIZE)
        epochs = self.epochs or -(-DEFAULT_STEPS // n_batches)
        batches = (rows for _ in range(epochs) for rows in _shuffled(n, n_batches, random))
        history = np.zeros((epochs * n_batches, 2))  # each batch's loss and error
        for start in range(0, len(history), every):
            done = min(start + every, len(history))
            with one_blas_thread():
                for step in range(start, done):
                    batch = X.take(next(batches), axis=0).astype(middle.dtype, copy=False)
                    batch -= middle
                    batch *= 1 / self.data_range_
                    *history[step], gradients = self.loss_and_gradients(
                        weights, batch.astype(np.float32, copy=False)
                    )
                    optimizer.step(gradients, STEP_SIZE * (1 - step / len(history)))
                self._store(weights, middle)
            by_epoch = history[: done - done % n_batches].reshape(-1, n_batches, 2).mean(axis=1)
            self.loss_curve_, self.error_curve_ = by_epoch.T.tolist()
            yield done / len(history), float(history[start:done, 1].mean())

    def loss_and_gradients(
        self, weights: list[Array], X: Array
    ) -> tuple[float, float, list[Array]]:
        """The loss on `(n, features)`, its error term, and its gradient for [W₁, b₁, W₂, b₂].

        The decoder is given the codes minus the sparsity target, so that its inputs are centred
        too. That only shifts b₂, and is undone in `intercepts_`.
        """
        W1, b1, W2, b2 = weights
        n, p = len(X), float(self.sparsity_target)
        H = sigmoid(X @ W1 + b1)
        centred_H = H - p
        residual = centred_H @ W2
        residual += b2
        residual -= X
        q = H.mean(axis=0).clip(1e-6, 1 - 1e-6)

        error = float(np.vdot(residual, residual)) / n
        decay = self.l2 / 2 * (np.vdot(W1, W1) + np.vdot(W2, W2))
        divergence = np.sum(p * np.log(p / q) + (1 - p) * np.log((1 - p) / (1 - q)))

        # Back-propagation: d_Z is the gradient for the sums that enter the sigmoid.
        d_H = 2 * (residual @ W2.T) + float(self.sparsity_weight) * ((1 - p) / (1 - q) - p / q)
        d_Z = d_H * H * (1 - H) / n
        d_W1 = X.T @ d_Z + float(self.l2) * W1
        d_W2 = (centred_H * (2 / n)).T @ residual + float(self.l2) * W2
        gradients = [d_W1, d_Z.sum(axis=0), d_W2, np.full(n, 2 / n, X.dtype) @ residual]
        return float(error + decay + self.sparsity_weight * divergence), error, gradients

    def transform(self, X: ArrayLike) -> Array:
        """Encode `(n, features)` samples as `(n, hidden_size)` codes between 0 and 1."""
        X = new_rows(self, X)
        W1, b1 = self.coefs_[0].astype(float_type(X)), self.intercepts_[0].astype(float_type(X))

        def encode(rows: slice) -> Array:
            return sigmoid((X[rows] - self.data_min_) / self.data_range_ @ W1 + b1)

        return np.concatenate(map_blocks(encode, len(X), rows_per_block(X.shape[1])))

    def inverse_transform(self, X: ArrayLike) -> Array:
        """Decode `(n, hidden_size)` codes to `(n, features)`, in the training data's own units."""
        check_is_fitted(self)
        H = as_codes(X, len(self.coefs_[1]))
        W2, b2 = self.coefs_[1].astype(float_type(H)), self.intercepts_[1].astype(float_type(H))
        with one_blas_thread():
            return (H @ W2 + b2) * self.data_range_ + self.data_min_

    def _store(self, weights: list[Array], middle: Array) -> None:
        """Keep the weights, with both centrings folded into the intercepts."""
        W1, b1, W2, b2 = (array.astype(np.float64) for array in weights)
        scaled_middle = (middle - self.data_min_) / self.data_range_
        self.coefs_ = [W1, W2]
        self.intercepts_ = [
            b1 - scaled_middle @ W1,
            b2 + scaled_middle - self.sparsity_target * W2.sum(axis=0),
        ]

    def _check_settings(self, n_features: int) -> None:
        if as_count(self.hidden_size, "hidden_size") * n_features > MOST_WEIGHTS:
            raise ValueError(
                f"That is over {MOST_WEIGHTS:,} weights. Choose a smaller hidden_size."
            )
        as_between(self.sparsity_target, "sparsity_target", 0, 1)
        for name in ("l2", "sparsity_weight"):
            if getattr(self, name) != 0:
                as_between(getattr(self, name), f"Unless it is 0, {name}", 0)
        if self.epochs is not None:
            as_count(self.epochs, "epochs")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def sigmoid(z: Array) -> Array:
    """1 / (1 + exp(−z)), written with tanh, which cannot overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * z)


def _shuffled(n: int, n_batches: int, random: np.random.RandomState) -> list[Array]:
    return np.array_split(random.permutation(n), n_batches)
