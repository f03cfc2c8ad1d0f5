"""What lesson 00 says in words, and no headline cell shows."""

import numpy as np

from labkit.checker.registry import all_exercises


def test_most_pixels_of_every_image_are_blank(mnist):
    assert np.count_nonzero(mnist[0], axis=(1, 2)).max() < 784 / 2


def test_the_first_hints_code_runs_in_a_new_cell(mnist):
    code = all_exercises()["count_ink"].hints[0].split("`")[1]
    assert eval(code, {"images": mnist[0]}).dtype == bool
