"""Back-propagation (lesson 08): a chain of layers, and its gradient by the chain rule.

Each row is a sample. `d_A` is the gradient of the loss for the array `A`, and has its shape.
`weights` holds a pair for each layer: W `(inputs, units)` and b `(units,)`.
"""

import numpy as np

from labkit._engine import Array, Weights


def relu_layer(X: Array, W: Array, b: Array) -> Array:
    """`(n, units)`: the sums Z = X W + b, with every negative one raised to 0."""
    return np.maximum(X @ W + b, 0)


def forward(X: Array, weights: Weights, code_layer: int | None = None) -> list[Array]:
    """The activations `[X, H₁, H₂, …, output]`.

    The last layer has no ReLU. Nor has an autoencoder's `code_layer`, counted from 1.
    """
    activations = [X]
    for number, (W, b) in enumerate(weights, start=1):
        H = activations[-1]
        linear = number in (code_layer, len(weights))
        activations.append(H @ W + b if linear else relu_layer(H, W, b))
    return activations


def layer_backward(X: Array, W: Array, d_Z: Array) -> tuple[Array, Array, Array]:
    """Back through Z = X W + b, to `(d_X, d_W, d_b)`."""
    return d_Z @ W.T, X.T @ d_Z, d_Z.sum(axis=0)


def relu_backward(H: Array, d_H: Array) -> Array:
    """Back through H = max(Z, 0), to `d_Z`. The slope is 1 where a unit is on, and else 0."""
    return d_H * (H > 0)


def backward(
    activations: list[Array], weights: Weights, d_output: Array, code_layer: int | None = None
) -> Weights:
    """`(d_W, d_b)` for every layer, from what `forward` gave and the gradient for its output."""
    gradients: Weights = []
    d_Z = d_output
    for number in reversed(range(1, len(weights))):
        H, (W, _) = activations[number], weights[number]  # a layer's input, and its weights
        d_H, d_W, d_b = layer_backward(H, W, d_Z)
        gradients.insert(0, (d_W, d_b))
        d_Z = d_H if number == code_layer else relu_backward(H, d_H)
    # The first layer likewise, but without d_X: the data is not trained.
    return [(activations[0].T @ d_Z, d_Z.sum(axis=0)), *gradients]
