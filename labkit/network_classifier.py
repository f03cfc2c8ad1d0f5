"""A network that classifies (lesson 08): its hidden layers learn features from the labels."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from labkit._engine import Array, Weights
from labkit._engine.batches import Batches, feature_scales
from labkit._engine.checks import as_hidden_sizes
from labkit._engine.estimators import Classifier, Network, new_rows, numbered_labels, training_rows
from labkit._engine.networks import random_weights, run_layers, weights_of
from labkit._engine.training import BATCH_SIZE, Outcome, train
from labkit.backpropagation import backward, forward

DEFAULT_STEPS = 1400  # without `epochs`, train for the fewest whole epochs that take this many


class NetworkClassifier(Classifier, Network):
    """ReLU layers of `hidden_sizes`, then a score for each class. With `()`, a linear classifier.

    The loss is the cross-entropy of the scores' softmax + `l2`/2 · the squared weights.

    After `fit`: `coefs_` and `intercepts_`, each layer's W and b; `loss_curve_` and
    `error_curve_`, the mean loss and the share of wrong answers in each epoch's batches.
    """

    def __init__(
        self,
        hidden_sizes: tuple[int, ...] = (256, 64),
        epochs: int | None = None,
        learning_rate: float = 0.01,
        l2: float = 0.0001,
        random_state: Any = None,
    ) -> None:
        self.hidden_sizes = hidden_sizes
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.l2 = l2
        self.random_state = random_state

    @staticmethod
    def back_propagate(weights: Weights, X: Array, labels: Array) -> Outcome:
        """One pass forwards and backwards, for `(n, features)` samples and `(n,)` class numbers."""
        activations = forward(X, weights)
        P = softmax(activations[-1])
        error = float(np.mean(P.argmax(axis=1) != labels))
        gradients = backward(activations, weights, score_gradient(P, labels))
        return Outcome(cross_entropy(P, labels), error, gradients, activations)

    def fit_in_steps(
        self, X: ArrayLike, y: ArrayLike, every: int = 50
    ) -> Iterator[tuple[float, float]]:
        """Train, pausing `every` few batches with a usable model to yield `(share done, error)`."""
        with self._all_or_nothing():
            X, random = training_rows(self, X), check_random_state(self.random_state)
            self.classes_, class_numbers = numbered_labels(y, len(X))
            sizes = [X.shape[1], *as_hidden_sizes(self.hidden_sizes), len(self.classes_)]
            weights, self._n_features_out = random_weights(sizes, random), sizes[-2]
            batches = Batches(X, self.epochs, DEFAULT_STEPS, random, feature_scales(X), BATCH_SIZE)
            # For each batch: back_propagate, then move every weight against its gradient.
            yield from train(self, weights, batches, every, labels=class_numbers)

    def predict(self, X: ArrayLike) -> Array:
        """Return the `(m,)` labels for `(m, features)` new samples."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return `(m, classes)` probabilities, in the order of `classes_`."""
        return softmax(self._activations(X, layer=-1))

    def transform(self, X: ArrayLike) -> Array:
        """Return `(m, units)` learnt features: the last hidden layer, or X if there is none."""
        return self._activations(X, layer=-2)

    def _activations(self, X: ArrayLike, layer: int) -> Array:
        X = new_rows(self, X)
        return run_layers(lambda rows, weights: forward(rows, weights)[layer], X, weights_of(self))


def softmax(Z: Array) -> Array:
    """Turn each row of `(n, classes)` scores into probabilities that sum to 1."""
    powers = np.exp(Z - Z.max(axis=1, keepdims=True))  # the same shares, and no overflow
    return powers / powers.sum(axis=1, keepdims=True)


def cross_entropy(P: Array, labels: Array) -> float:
    """The mean of −log(the probability given to the right class), from `(n, classes)`."""
    right = P[np.arange(len(P)), labels]
    return float(-np.log(np.maximum(right, 1e-30)).mean())  # a probability can round to 0


def score_gradient(P: Array, labels: Array) -> Array:
    """`(n, classes)`: the gradient of the cross-entropy for the scores that gave `P`."""
    one_hot = labels[:, None] == np.arange(P.shape[1])
    return (P - one_hot) / len(P)
