"""The sparse autoencoder (lesson 04): learn a latent vector from which to rebuild the input."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from labkit._engine import Array
from labkit._engine.adam import Adam
from labkit._engine.batches import Batches, overall_scale, zoom_for
from labkit._engine.checks import as_between, as_codes, as_layer_size, as_strength, in_precision_of
from labkit._engine.estimators import Network, new_rows, training_rows
from labkit._engine.threads import in_blocks, one_blas_thread

LEARNING_RATE = 0.05  # at the start; it falls steadily to zero
DEFAULT_STEPS = 900  # without `epochs`, train for the fewest whole epochs that take this many


class SparseAutoencoder(Network):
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

    def loss_and_gradients(
        self, weights: list[Array], X: Array
    ) -> tuple[float, float, list[Array]]:
        """The loss on `(n, features)`, its error term, and its gradient for [W₁, b₁, W₂, b₂]."""
        W1, b1, W2, b2 = weights
        l2, beta, p = float(self.l2), float(self.sparsity_weight), float(self.sparsity_target)
        n = len(X)

        # Forwards: encode, decode, and compare.
        H = sigmoid(X @ W1 + b1)
        X_hat = H @ W2 + b2
        residual = X_hat - X

        # The three terms of the loss. np.vdot(A, A) is the sum of the squares in A.
        error = float(np.vdot(residual, residual)) / n
        weight_penalty = l2 / 2 * (np.vdot(W1, W1) + np.vdot(W2, W2))
        q = H.mean(axis=0).clip(1e-6, 1 - 1e-6)  # each unit's mean activation
        sparsity_penalty = np.sum(p * np.log(p / q) + (1 - p) * np.log((1 - p) / (1 - q)))
        loss = float(error + weight_penalty + beta * sparsity_penalty)

        # Backwards: d_A is the gradient of the loss for A. First the decoder, as in the lesson.
        d_W2 = (2 / n * H).T @ residual + l2 * W2
        d_b2 = np.full(n, 2 / n, X.dtype) @ residual
        # Then the latent vectors, which both the error and the sparsity penalty depend on.
        d_H = (2 * (residual @ W2.T) + beta * ((1 - p) / (1 - q) - p / q)) / n
        # Then back through the sigmoid, whose slope is H (1 − H), to the sums Z = X W₁ + b₁.
        d_Z = d_H * H * (1 - H)
        d_W1 = X.T @ d_Z + l2 * W1
        d_b1 = d_Z.sum(axis=0)
        return loss, error, [d_W1, d_b1, d_W2, d_b2]

    def fit_in_steps(self, X: ArrayLike, every: int = 50) -> Iterator[tuple[float, float]]:
        """Train, pausing `every` few batches with a usable model to yield `(share done, error)`."""
        with self._all_or_nothing():
            X, random = training_rows(self, X), check_random_state(self.random_state)
            low, span = self.data_min_, self.data_range_ = overall_scale(X)
            zoom = zoom_for(X, span)  # 1, unless a few far values set the range
            batches = Batches(X, self.epochs, DEFAULT_STEPS, random, (low, span / zoom))
            W1, b1, W2, b2 = weights = self._random_weights(X.shape[1], random)
            adam, p = Adam(weights), float(self.sparsity_target)
            history = np.zeros((len(batches), 2))  # each batch's loss and error
            self._n_features_out = len(b1)

            for steps in batches.steps_by(every):
                # A layer learns several times sooner if its inputs are centred on zero. So the
                # batches have their mean subtracted, and the decoder is in effect given H − p.
                with one_blas_thread():
                    for step in steps:
                        *history[step], gradients = self.loss_and_gradients(
                            [W1, b1, W2, b2 - p * W2.sum(axis=0)], batches.take(batches.next_rows())
                        )
                        gradients[2] -= p * gradients[3]
                        adam.step(gradients, LEARNING_RATE * (1 - step / len(batches)))
                    history[steps] /= zoom**2
                    # The finished model needs no centred inputs: its biases do the centring.
                    self.coefs_ = [W1.astype(float) * zoom, W2.astype(float) / zoom]
                    self.intercepts_ = [
                        b1 - batches.mean @ W1,
                        (b2 + batches.mean) / zoom - p * self.coefs_[1].sum(axis=0),
                    ]
                self.loss_curve_, self.error_curve_ = batches.by_epoch(history[: steps.stop])
                yield steps.stop / len(batches), float(history[steps, 1].mean())

    def transform(self, X: ArrayLike) -> Array:
        """Encode `(n, features)` samples as `(n, hidden_size)` latent vectors, between 0 and 1."""
        X = new_rows(self, X)
        W1, b1 = in_precision_of(X, self.coefs_[0], self.intercepts_[0])
        low, span = self.data_min_, self.data_range_
        return in_blocks(lambda rows: sigmoid((rows - low) / span @ W1 + b1), X)

    def inverse_transform(self, X: ArrayLike) -> Array:
        """Decode `(n, hidden_size)` latent vectors to `(n, features)`, in the data's own units."""
        check_is_fitted(self)
        H = as_codes(X, len(self.coefs_[1]))
        W2, b2 = in_precision_of(H, self.coefs_[1], self.intercepts_[1])
        low, span = self.data_min_, self.data_range_
        return in_blocks(lambda rows: (rows @ W2 + b2) * span + low, H, row_length=len(b2))

    def _random_weights(self, n_features: int, random: np.random.RandomState) -> list[Array]:
        """Check the settings, and start with small weights and activations near the target."""
        hidden_size = as_layer_size(self.hidden_size, "hidden_size", n_features)
        p = as_between(self.sparsity_target, "sparsity_target", 0, 1)
        for name in ("l2", "sparsity_weight"):
            as_strength(getattr(self, name), name)
        W1 = random.normal(0, 0.5 / n_features**0.5, (n_features, hidden_size))
        b1 = np.full(hidden_size, np.log(p / (1 - p)))
        return [each.astype(np.float32, order="C") for each in (W1, b1, W1.T, np.zeros(n_features))]


def sigmoid(z: Array) -> Array:
    """1 / (1 + exp(−z)), written with tanh, which cannot overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * z)
