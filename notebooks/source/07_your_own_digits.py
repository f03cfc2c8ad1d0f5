"""The exercises of lesson 07: straightening, edges and local planes."""

from collections.abc import Callable

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

from labkit import Mistake, exercise


def _strokes(random: Generator) -> list[tuple]:
    """Uneven ink on at least two rows, leaning either way, or upright."""
    leaning = np.array([[0, 0, 0, 200], [0, 0, 250, 50], [0, 100, 0, 0]], np.uint8)
    shapes = [(3, 3), (2, 5), (6, 3), (20, 13)]
    patches = [
        np.pad(random.integers(1, 256, shape, dtype=np.uint8), margins)
        for shape, margins in zip(shapes, [(1, 0), (0, 2), (2, 1), (4, 4)], strict=True)
    ]
    return [
        (np.array([[200, 0, 0], [0, 100, 100]], np.uint8),),
        (leaning,),
        (np.pad(np.array([[50], [0], [150]], np.uint8), ((0, 1), (1, 2))),),
        *((np.tril(patch, 1),) for patch in patches),
        *((np.triu(patch)[::-1],) for patch in patches[1:]),
    ]


_WHOLE = "Your position is in whole numbers. The centre usually lies between pixels."
_UNWEIGHTED = "Faint pixels count as much as dark ones. Weight each pixel by its ink."


_TOP_ROW = np.pad(np.array([[30, 0, 0, 70]], np.uint8), ((0, 2), (0, 0)))
_SQUARE_ONLY = Mistake(
    "square-only",
    "Your function fails when the image is not square. Its height is `shape[0]`, and its "
    "width `shape[1]`.",
    only_when=lambda image: image.shape[0] != image.shape[1],
)


def _ignores_darkness(function: Callable, image: Array) -> bool:
    """Whether the result follows where the ink is, and not how dark it is."""
    found, even = function(image), function(np.sign(image))
    follows_ink = bool(np.any(np.mod(found, 1))) and not np.allclose(
        found, function(np.ones_like(image))
    )
    return image.size > 100 and follows_ink and np.allclose(found, even)


@exercise(
    cases=lambda random: [*_strokes(random), (_TOP_ROW,), (_TOP_ROW.T,)],
    mistakes=[
        Mistake(
            "row-and-column-swapped",
            "Row and column are swapped. The row comes first, and counts from the top down.",
            edit={"rows, cols =": "cols, rows ="},
        ),
        Mistake(
            "unweighted",
            _UNWEIGHTED,
            gives=lambda image: center_of_ink(image > 0),
            symptom=_ignores_darkness,
        ),
        Mistake(
            "divided-by-pixels",
            "You divided by the number of pixels. A weighted mean divides by the sum of the "
            "weights: the total ink.",
            edit={"image.sum()": "image.size"},
        ),
        Mistake(
            "divided-by-pixels",
            "You divided by the number of inked pixels. A weighted mean divides by the sum of the "
            "weights: the total ink.",
            edit={"image.sum()": "np.count_nonzero(image)"},
        ),
        Mistake(
            "not-divided",
            "The weighted sums are never divided. Divide each by the total ink.",
            edit={"image.sum()": "1"},
        ),
        Mistake(
            "counted-from-1",
            "Your positions count from 1. The top left pixel is at (0, 0).",
            edit={"(image.shape)": "(image.shape) + 1"},
        ),
        Mistake(
            "darkest-line",
            "You returned the row and the column with the most ink. The centre is a weighted mean "
            "of all the positions.",
            gives=lambda image: (image.sum(axis=1).argmax(), image.sum(axis=0).argmax()),
        ),
        Mistake(
            "middle-of-box",
            "You found the middle of the box around the ink. That depends on the outermost pixels "
            "alone; the centre of the ink is a mean over all of them.",
            gives=lambda image: tuple((at.min() + at.max()) / 2 for at in np.nonzero(image)),
        ),
        _SQUARE_ONLY,
        Mistake("rounded", _WHOLE, gives=lambda image: np.trunc(center_of_ink(image))),
        Mistake("rounded", _WHOLE, gives=lambda image: np.rint(center_of_ink(image))),
    ],
    hints=[
        "Ink 1 on row 0 and ink 3 on row 4 balance at row 3. Which sum and which division give 3?",
        "Multiply every pixel's ink by its row number, add it all up, and divide by the total "
        "ink. Then do the same with column numbers.",
        "`np.indices(image.shape)` gives two arrays shaped like the image: each pixel's row, and "
        "each pixel's column.",
    ],
    images=True,
)
def center_of_ink(image: Array) -> tuple[float, float]:
    """Return (row, col): the mean position of the pixels, each weighted by its ink.

    image: a 2-D uint8 array with some ink, not always square. The top left pixel is at (0, 0).
    """
    rows, cols = np.indices(image.shape)
    share = image / image.sum()
    return np.sum(share * rows), np.sum(share * cols)


@exercise(
    cases=_strokes,
    mistakes=[
        Mistake(
            "rows-and-columns-swapped",
            "You divided by the variance of the columns. The slant is columns moved per row, so "
            "divide by the variance of the rows.",
            edit={"below**2": "beside**2"},
        ),
        Mistake(
            "wrong-sign",
            "Your slant has the wrong sign. Rows count downwards, so a stroke like / has a "
            "negative slant.",
            edit={"return ": "return -"},
        ),
        Mistake(
            "not-centered",
            "Positions are measured from the corner. Subtract the centre of the ink first.",
            edit={"center_of_ink(image)": "0, 0"},
        ),
        Mistake(
            "center-swapped",
            "The centre's row and column are swapped. The row comes first.",
            edit={"row, col =": "col, row ="},
        ),
        Mistake(
            "not-divided",
            "You returned the covariance. Divide it by the variance of the rows.",
            edit={"np.sum(image * below**2)": "image.sum()"},
        ),
        Mistake(
            "standard-deviation",
            "You divided by the standard deviation. Divide by the variance: take no square root.",
            edit={"below**2)": "below**2) ** 0.5 / image.sum() ** 0.5"},
        ),
        Mistake(
            "unweighted",
            _UNWEIGHTED,
            gives=lambda image: slant(image > 0),
            symptom=_ignores_darkness,
        ),
        Mistake("unweighted", _UNWEIGHTED, edit={"image * ": ""}),
        Mistake(
            "half-weighted",
            "The sum that you divide by is not weighted by the ink. Both sums are.",
            edit={"image * below**2": "below**2"},
        ),
        _SQUARE_ONLY,
    ],
    hints=[
        "Both sums in the formula need each pixel's distance below the centre, and one needs its "
        "distance to the right. You already have a function for the centre.",
        "Make two arrays shaped like the image: row minus centre row, and column minus centre "
        "column. Add up ink × first × second, and divide by the sum of ink × first × first.",
        "`np.indices(image.shape)` gives the rows and the columns; `*` multiplies pixel by pixel, "
        "and `np.sum` adds everything up.",
    ],
    images=True,
)
def slant(image: Array) -> float:
    """Return how many columns the ink moves to the right for each row down.

    image: a 2-D uint8 array with ink on at least two rows, not always square.
    """
    rows, cols = np.indices(image.shape)
    row, col = center_of_ink(image)
    below, beside = rows - row, cols - col
    return np.sum(image * below * beside) / np.sum(image * below**2)


def _steepness(pair: tuple[Array, Array]) -> Array:
    """Away from the border. It is the same if the slopes are swapped, or their signs wrong."""
    return np.hypot(*pair)[1:-1, 1:-1]


def _inside_is_right(found: Array, image: Array) -> bool:
    return found.shape[1:] == image.shape and np.allclose(
        found[:, 1:-1, 1:-1], np.array(slopes(image))[:, 1:-1, 1:-1]
    )


@exercise(
    cases=lambda random: [
        (np.array([[0, 10, 50], [20, 200, 0], [0, 90, 30]], np.uint8),),
        *(
            (random.integers(0, 256, shape, dtype=np.uint8),)
            for shape in [(3, 4), (5, 3), (4, 4), (6, 9), (28, 28)]
        ),
    ],
    mistakes=[
        Mistake(
            "down-and-across-swapped",
            "`down` and `across` are swapped. `down` compares rows, and comes first.",
            edit={"down, across": "across, down"},
        ),
        Mistake(
            "wrong-sign",
            "Your slopes have the wrong sign. Take the pixel after minus the pixel before.",
            edit={"image.astype": "-image.astype"},
        ),
        Mistake(
            "wrong-sign",
            "`down` has the wrong sign. Take the pixel below minus the pixel above.",
            gives=lambda image: (-slopes(image)[0], slopes(image)[1]),
        ),
        Mistake(
            "halved",
            "Inside the image, your slopes are halved. A slope here is the whole difference "
            "between the two neighbours.",
            symptom=lambda function, image: (
                np.size(function(image)[0]) == image.size
                and np.allclose(2 * _steepness(function(image)), _steepness(slopes(image)))
            ),
        ),
        Mistake(
            "border-wraps",
            "At the border you use pixels from the opposite side. `np.roll` and the index −1 both "
            "do that. A neighbour beyond the border counts as 0.",
            edit={"), 1)": "), 1, 'wrap')"},
        ),
        Mistake(
            "pixel-itself",
            "You compare each pixel with one neighbour. Compare its two neighbours with each "
            "other.",
            edit={
                "framed[:-2, 1:-1]": "framed[1:-1, 1:-1]",
                "framed[1:-1, :-2]": "framed[1:-1, 1:-1]",
            },
        ),
        Mistake(
            "border",
            "Only the border is wrong. Beyond the image there is blank paper, so a missing "
            "neighbour counts as 0.",
            symptom=lambda function, image: _inside_is_right(np.array(function(image)), image),
        ),
        Mistake(
            "same-twice",
            "Your two results are the same array of values. `down` compares rows, and `across` "
            "compares columns.",
            symptom=lambda function, image: (
                np.array_equal(*function(image)) and np.any(function(image))
            ),
        ),
        Mistake(
            "no-border",
            "Your slopes are smaller than the image. Border pixels have slopes too: a neighbour "
            "beyond the border counts as 0.",
            symptom=lambda function, image: (
                np.size(function(image)[0]) < image.size and np.ndim(function(image)[0]) == 2
            ),
        ),
        _SQUARE_ONLY,
        Mistake(
            "frame-not-counted",
            "Your slopes are those of the pixel one up and one to the left. In a padded image, "
            "the pixel (r, c) is at (r + 1, c + 1).",
            gives=lambda image: tuple(part[:-2, :-2] for part in slopes(np.pad(image, 1))),
        ),
    ],
    hints=[
        "A pixel on the border lacks a neighbour. What could you add around the image so that "
        "none does? And can uint8 hold 10 − 20?",
        "Convert to floats and add a frame of zeros. `down` is the framed image without its first "
        "two rows, minus the same without its last two; trim the side columns off both.",
        "`np.pad(a, 1)` adds the frame. In it, `[1:-1, 1:-1]` is the image, and `[2:, 1:-1]` is "
        "every pixel's neighbour below.",
    ],
    images=True,
)
def slopes(image: Array) -> tuple[Array, Array]:
    """Return (down, across): two float arrays, each of the same shape as `image`.

    image: a 2-D uint8 array, not always square. Pixels beyond its border count as 0.
    down is the pixel below minus the pixel above; across is the right one minus the left one.
    """
    framed = np.pad(image.astype(float), 1)
    down = framed[2:, 1:-1] - framed[:-2, 1:-1]
    across = framed[1:-1, 2:] - framed[1:-1, :-2]
    return down, across


def _slope_pairs(random: Generator) -> list[tuple]:
    compass = np.indices((3, 3)) - 1.0  # all eight directions, around a flat pixel
    return [
        (np.array([[3.0, -1.0, -4.0]]), np.array([[4.0, 5.0, -3.0]])),
        tuple(compass),
        *(tuple(random.normal(0, 50, (2, *shape))) for shape in [(2, 4), (5, 3), (6, 6), (8, 11)]),
        tuple(random.normal(0, 0.3, (2, 4, 7))),
    ]


@exercise(
    cases=_slope_pairs,
    mistakes=[
        Mistake(
            "arctan-swapped",
            "Your angles are measured from the wrong axis. `arctan2` takes the vertical slope "
            "first.",
            edit={"(down, across)": "(across, down)"},
        ),
        Mistake(
            "anticlockwise",
            "Your directions turn anticlockwise. Rows count downwards, so direction 2 is down.",
            gives=lambda down, across: direction_maps(-down, across),
        ),
        Mistake(
            "half-turn",
            "Opposite directions get the same angle. `arctan` covers only half a turn: use "
            "`np.arctan2`.",
            edit={"arctan2(down, across)": "arctan(down / across)"},
        ),
        Mistake(
            "negative-angles-lost",
            "Negative angles are lost. `arctan2` runs from −180° to 180°, and direction −1 is "
            "direction 7: take the remainder with `% 8`.",
            edit={" % 8": ""},
        ),
        Mistake(
            "full-turn-lost",
            "Angles just short of a full turn are lost. They round to direction 8, which is "
            "direction 0: take `% 8` after rounding.",
            edit={") % 8": " % 8)"},
        ),
        Mistake(
            "radians-for-degrees",
            "You mixed radians and degrees. `arctan2` gives radians, in which 45° is `np.pi / 4`.",
            edit={"(np.pi / 4)": "45"},
        ),
        Mistake(
            "rounded-down",
            "Your angles are rounded down. Round to the nearest direction.",
            edit={"np.round": "np.floor"},
        ),
        Mistake(
            "fraction-dropped",
            "Your angles are cut to whole numbers. `int` drops the fraction: round first.",
            edit={"np.round": "np.trunc"},
        ),
        Mistake(
            "no-squares",
            "Your magnitude adds the sizes of the two slopes. It is the root of down² + across².",
            edit={"np.sqrt(down**2 + across**2)": "abs(down) + abs(across)"},
        ),
        Mistake(
            "no-strength",
            "Your maps hold only 0 and 1. Put the gradient's magnitude there, not just a mark.",
            edit={"d, magnitude": "d, 1"},
        ),
        Mistake(
            "maps-last",
            "Your directions lie along the last axis. They come first: the shape is (8, height, "
            "width).",
            symptom=lambda function, down, across: (
                len(down) != 8 and np.shape(function(down, across)) == (*down.shape, 8)
            ),
        ),
    ],
    hints=[
        "Each pixel needs two numbers: its gradient's magnitude, and which of the eight directions "
        "is nearest. Work out both for the whole image before you fill any map.",
        "Divide the angle by an eighth of a turn, round it, and take the remainder by 8. Map d "
        "is the magnitude where that equals d, and 0 elsewhere.",
        "`np.arctan2(down, across)` is the angle in radians, where an eighth of a turn is "
        "`np.pi / 4`. `np.where(condition, a, 0)` keeps `a` only where the condition holds.",
    ],
)
def direction_maps(down: Array, across: Array) -> Array:
    """Return an array of shape (8, height, width): the gradients, sorted by orientation.

    down, across: (height, width) float arrays of slopes.
    Each pixel's magnitude goes into the map of the direction nearest to its orientation,
    and 0 into the others. Direction d is at d × 45°: 0 is right, 2 is down, 4 is left, 6 is up.
    """
    magnitude = np.sqrt(down**2 + across**2)
    direction = np.round(np.arctan2(down, across) / (np.pi / 4)) % 8
    return np.array([np.where(direction == d, magnitude, 0) for d in range(8)])


@exercise(
    cases=lambda random: [
        (np.array([9.0, 16.0]),),
        (np.zeros(3),),
        (np.array([0.0, 0.04, 0.01, 0.0]),),
        (np.array([0.0, 0.0, 0.0, 0.0, 0.0, 1.5]),),
        *((random.random(size) * scale,) for size, scale in [(5, 1), (8, 300), (392, 0.1)]),
    ],
    mistakes=[
        Mistake(
            "no-roots",
            "The square roots are missing. Take them first, then scale.",
            edit={"np.sqrt(code)": "code"},
        ),
        Mistake(
            "not-scaled",
            "Your result is not scaled. Divide the roots by their length.",
            edit={"roots / length": "roots"},
        ),
        Mistake(
            "scaled-first",
            "The length is measured before the roots are taken. Roots change the length, so divide "
            "them by their own.",
            edit={"norm(roots)": "norm(code) ** 0.5"},
        ),
        Mistake(
            "length-of-code",
            "You divided by the length of the code. Divide by the length of its roots.",
            edit={"norm(roots)": "norm(code)"},
        ),
        Mistake(
            "sum-for-length",
            "You made the entries add up to 1. It is their squares that must: divide by the "
            "Euclidean length.",
            edit={"np.linalg.norm": "np.sum"},
        ),
        Mistake(
            "squared-length",
            "You divided by the squared length. Take its square root.",
            edit={"/ length": "/ length**2"},
        ),
        Mistake(
            "largest-for-length",
            "You divided by the largest entry. Divide by the Euclidean length.",
            edit={"np.linalg.norm": "np.max"},
        ),
        Mistake(
            "all-zeros",
            "Your function fails on a code of zeros. Its length is 0, so there is nothing to "
            "divide by: return the zeros.",
            only_when=lambda code: not code.any(),
        ),
        Mistake(
            "some-zeros",
            "Your function fails when only some entries are 0. Only a code whose entries are all "
            "0 is special.",
            only_when=lambda code: code.any() and not code.all(),
        ),
    ],
    hints=[
        "[9, 16] has roots [3, 4]. How long is that vector, and what makes it 1 long?",
        "Take the root of every entry, then the Euclidean length of the result. Divide by that "
        "length, unless it is 0.",
        "`np.sqrt` works entry by entry; `np.linalg.norm` gives a vector's length.",
    ],
)
def balance(code: Array) -> Array:
    """Return the square roots of `code`, scaled so that their Euclidean length is 1.

    code: a 1-D float array with no negative entry. A code of zeros gives zeros.
    """
    roots = np.sqrt(code)
    length = np.linalg.norm(roots)
    return roots / length if length else roots


@exercise(
    cases=lambda random: [
        (np.array([3.0, 4.0]), np.array([[0.0, 1.0], [2.0, 1.0]]), 2.0),
        *(
            (random.normal(1, 2, d), random.normal(2, 1, (k, d)), penalty)
            for k, d, penalty in [(2, 3, 0.5), (3, 3, 3.0), (1, 9, 0.1), (5, 2, 0.3), (6, 9, 1.5)]
        ),
    ],
    mistakes=[
        Mistake(
            "no-cost",
            "The cost of the weights is left out of the distance. Add penalty × ‖w‖² before you "
            "take the root.",
            edit={"+ penalty * np.sum": "+ 0 * np.sum"},
        ),
        Mistake(
            "no-root",
            "Your distance is squared. Take the square root.",
            edit={"np.sqrt": ""},
        ),
        Mistake(
            "cost-outside-root",
            "The cost of the weights is added after the root. It belongs under it.",
            edit={"** 2) + penalty": "** 2)) + (penalty"},
        ),
        Mistake(
            "cost-not-squared",
            "The weights' length is not squared. The cost is penalty × ‖w‖².",
            edit={"np.sum(w**2)": "np.sum(w**2) ** 0.5"},
        ),
        Mistake(
            "cost-without-penalty",
            "The weights' cost is not multiplied by `penalty`. It counts in the final sum too.",
            edit={"penalty * np.sum": "np.sum"},
        ),
        Mistake(
            "penalty-everywhere",
            "`penalty` is added to every entry of the matrix. It belongs on the diagonal only: "
            "multiply it by `np.eye(k)`.",
            edit={"np.eye(len(V))": "1"},
        ),
        Mistake(
            "x-not-centered",
            "`x` is not measured from the neighbours' mean. Subtract the mean from it too.",
            edit={"x - mean": "x"},
        ),
        Mistake(
            "neighbors-not-centered",
            "The neighbours are not measured from their mean. Subtract the mean from each.",
            edit={"neighbors - mean": "neighbors"},
        ),
        Mistake(
            "one-mean",
            "You took one mean of the whole array. The neighbours' mean is a vector: use `axis=0`.",
            edit={"axis=0": ""},
        ),
        Mistake(
            "distance-to-mean",
            "Your result is the distance to the neighbours' mean. The distance is to the plane "
            "through them.",
            edit={"V @ u)": "V @ u) * 0"},
        ),
    ],
    hints=[
        "Write down the shapes first: V is (k, d), u is (d,), and w is (k,). Which products fit?",
        "Subtract the neighbours' mean from them, giving V, and from x, giving u. Solve the "
        "k × k system for w, then put w into the formula for the distance.",
        "`np.linalg.solve(A, b)` finds the w for which `A @ w` equals `b`. `np.eye(k)` is I.",
    ],
)
def plane_distance(x: Array, neighbors: Array, penalty: float) -> float:
    """Return the distance from x to the plane through `neighbors`, the weights' cost included.

    x: (d,) float array. neighbors: (k, d) float array, one per row; k may be 1. penalty: above 0.
    """
    mean = neighbors.mean(axis=0)
    V, u = neighbors - mean, x - mean
    w = np.linalg.solve(V @ V.T + penalty * np.eye(len(V)), V @ u)
    return np.sqrt(np.sum((u - w @ V) ** 2) + penalty * np.sum(w**2))
