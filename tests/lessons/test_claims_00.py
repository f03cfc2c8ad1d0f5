"""What lesson 00 says in words, and no headline cell shows."""

import numpy as np


def test_most_pixels_of_every_image_are_blank(mnist):
    assert np.count_nonzero(mnist[0], axis=(1, 2)).max() < 784 / 2
