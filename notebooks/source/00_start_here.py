"""The exercise of lesson 00: a first check."""

import numpy as np
from numpy import ndarray as Array

from labkit import Mistake, exercise


@exercise(
    cases=lambda random: [
        (np.array([[0, 255, 0], [1, 90, 0], [0, 0, 0]], np.uint8),),
        (np.zeros((3, 4), np.uint8),),
        (np.pad(np.array([[7]], np.uint8), (0, 3)),),
        *(
            (random.choice(np.array([0, 0, 1, 40, 255], np.uint8), shape),)
            for shape in [(4, 3), (3, 7), (8, 8), (28, 28)]
        ),
    ],
    mistakes=[
        Mistake(
            "summed-values",
            "Your result is the sum of the pixels' values. Count each inked pixel once, however "
            "dark it is.",
            edit={"np.count_nonzero(": "np.sum("},
        ),
        Mistake(
            "counted-paper",
            "You counted the blank pixels. Paper is 0; ink is anything above it.",
            edit={"(image)": "(image == 0)"},
        ),
        Mistake(
            "counted-all", "You counted every pixel. Leave out those that are 0.", gives=np.size
        ),
        Mistake(
            "faint-ink",
            "Faint pixels are not counted. Every value from 1 up is ink.",
            symptom=lambda function, image: (
                np.sum(function(image * 0 + 1))
                == np.sum(function(image * 0))
                < np.sum(function(image * 0 + 255))
            ),
        ),
    ],
    hints=[
        "What does `images[0] > 0` give? Try it in a new cell.",
        "Make an array of True and False, one for each pixel, then count the True ones.",
        "True counts as 1 and False as 0, so `np.sum` of such an array is a count.",
    ],
    images=True,
)
def count_ink(image: Array) -> int:
    """Return how many pixels have any ink, that is, a value above 0.

    image: a 2-D uint8 array of any size.
    """
    return int(np.count_nonzero(image))
