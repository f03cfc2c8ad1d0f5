"""Adam: gradient descent in which every weight gets a step of its own size."""

import numpy as np

from labkit._engine import Array

# Shorter than the usual 0.9 and 0.999, which suits a training run of only a thousand steps.
GRADIENT_MEMORY = 0.7
SIZE_MEMORY = 0.9
NEGLIGIBLE = 1e-12


class Adam:
    """Updates arrays in place. A step is the running mean of the gradient ÷ its running size."""

    def __init__(self, weights: list[Array]) -> None:
        self._weights = weights
        self._means = [np.zeros_like(array) for array in weights]
        self._squares = [np.zeros_like(array) for array in weights]
        self._n_steps = 0

    def step(self, gradients: list[Array], learning_rate: float) -> None:
        """Take one step. `gradients` have the shapes of the weights, and are overwritten."""
        self._n_steps += 1
        # The running sums start from nothing; dividing by their total weight makes them means.
        learning_rate *= (1 - GRADIENT_MEMORY) / (1 - GRADIENT_MEMORY**self._n_steps)
        learning_rate *= ((1 - SIZE_MEMORY**self._n_steps) / (1 - SIZE_MEMORY)) ** 0.5
        for weight, mean, square, gradient in zip(
            self._weights, self._means, self._squares, gradients, strict=True
        ):
            mean *= GRADIENT_MEMORY
            mean += gradient
            square *= SIZE_MEMORY
            square += np.square(gradient, out=gradient)
            size = np.sqrt(square, out=gradient)
            size += 1e-7
            size *= 1 / learning_rate
            weight -= np.divide(mean, size, out=size)
            # A unit that is never on has no gradient, so its numbers shrink for ever. Below 1e-38
            # they are "denormal", and many processors slow down a hundredfold on those.
            if self._n_steps % 32 == 0:
                weight *= np.abs(weight) > NEGLIGIBLE
                mean *= np.abs(mean) > NEGLIGIBLE
                square *= square > NEGLIGIBLE**2
