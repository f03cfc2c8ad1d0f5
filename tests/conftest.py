import numpy as np
import pytest
from sklearn.datasets import load_digits

import labkit


@pytest.fixture(scope="session")
def mnist():
    return labkit.load_mnist()


@pytest.fixture(scope="session")
def mnist_test():
    return labkit.load_mnist("test")


@pytest.fixture(scope="session")
def small_digits():
    """The 8 × 8 digits as the lessons split them: training images and labels, then test ones."""
    X, y = load_digits(return_X_y=True)
    return X[1000:], y[1000:], X[:500], y[:500]


@pytest.fixture
def random():
    return np.random.default_rng(2718)
