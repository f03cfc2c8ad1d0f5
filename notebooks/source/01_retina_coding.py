"""The exercises of lesson 01: retina coding."""

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

from labkit import Mistake, exercise


def _ink(random: Generator, height: int, width: int) -> Array:
    return random.integers(1, 256, (height, width), dtype=np.uint8)


def _pages(random: Generator) -> list[Array]:
    """Ink of many shapes: off centre, at each edge, slanted, faint, in two pieces, or none."""
    two_pieces = np.pad(_ink(random, 4, 5), ((1, 2), (2, 1)))
    two_pieces[2], two_pieces[:, 4] = 0, 0
    faint_corner = np.pad(_ink(random, 2, 3), 2)
    faint_corner[1, 1] = 1
    sums_to_256 = np.pad(np.full((2, 2), 128, np.uint8), ((3, 1), (1, 2)))
    return [
        np.pad(_ink(random, 3, 2), ((0, 1), (1, 1))),
        np.pad(_ink(random, 1, 2), ((2, 1), (0, 2))),
        np.pad(_ink(random, 2, 3), ((2, 0), (2, 0))),
        np.pad(_ink(random, 1, 1), ((1, 3), (2, 2))),
        _ink(random, 5, 4),
        np.zeros((4, 5), np.uint8),
        np.zeros((6, 6), np.uint8),
        two_pieces,
        np.pad(np.fliplr(np.diag(_ink(random, 1, 3)[0])), 1),
        np.pad(np.array([[0, 90, 0], [60, 200, 80], [0, 70, 0]], np.uint8), ((1, 2), (2, 1))),
        np.pad(_ink(random, 1, 2), ((0, 3), (1, 1))),
        np.pad(_ink(random, 2, 1), ((1, 1), (0, 3))),
        np.pad(np.ones((1, 1), np.uint8), (0, 3)),
        faint_corner,
        sums_to_256,
        np.pad(_ink(random, 20, 13), ((3, 5), (9, 6))),
    ]


@exercise(
    cases=lambda random: [
        (np.array([0, 60, 120, 240], np.uint8),),
        *((_ink(random, side, side).ravel(),) for side in (3, 8, 28)),
        (random.random(25),),
    ],
    mistakes=[
        Mistake(
            "fixed-size",
            "Your function works only for 28 × 28.",
            only_when=lambda vector: len(vector) != 784,
        ),
        Mistake(
            "rows-overlap",
            "Your rows start one value apart. Row i starts at i times the side.",
            gives=lambda vector: vector[np.indices(to_image(vector).shape).sum(axis=0)],
        ),
        Mistake(
            "wrong-side",
            "Your function fails on every size but 2 × 2.",
            only_when=lambda vector: len(vector) != 4,
        ),
        Mistake(
            "transposed",
            "Your image is transposed. The first values fill the first row, not the first column.",
            gives=lambda vector: to_image(vector).T,
        ),
    ],
    hints=[
        "An image with 784 pixels has side 28. What is the side of one with 9? With n?",
        "Take the square root of the length, make it an `int`, and give the array that shape.",
        "`array.reshape(a, b)` fills row by row. It needs whole numbers: 3, not 3.0.",
    ],
    images=True,
)
def to_image(vector: Array) -> Array:
    """Return the square image whose pixels, read row by row, are `vector`.

    vector: a 1-D array whose length is a square number (784, 64, 9, ...).
    Returns an array of shape (side, side).
    """
    side = round(len(vector) ** 0.5)
    return vector.reshape(side, side)


_BLANK = Mistake(
    "blank-image",
    "Your function fails on a blank image.",
    only_when=lambda image, *_: not image.any(),
)


_AT_THE_EDGE = Mistake(
    "ink-at-index-0",
    "Your function fails when all the ink is in row 0 or column 0.",
    only_when=lambda image: image.any() and not (image[1:].any() and image[:, 1:].any()),
)


@exercise(
    cases=lambda random: [(page,) for page in _pages(random)],
    mistakes=[
        Mistake(
            "last-line-lost",
            "The last row and column of ink are cropped off. A slice `a:b` stops just before `b`.",
            edit={" + 1": ""},
        ),
        Mistake(
            "rows-and-columns-swapped",
            "Rows and columns are swapped. The row comes first in an index. Reducing along "
            "`axis=1` leaves one value for each row.",
            edit={"rows, cols =": "cols, rows ="},
        ),
        Mistake(
            "gaps-removed",
            "Blank rows or columns inside the digit were removed too. Keep everything from the "
            "first inked one to the last.",
            edit={"image[rows.min()": "image[np.ix_(np.unique(rows), np.unique(cols))]  # "},
        ),
        Mistake(
            "columns-not-sorted",
            "Your box has the columns of the first and the last inked pixel. Pixels come row by "
            "row, so their columns are not in order: use the smallest and the largest.",
            edit={"cols.min()": "cols[0]", "cols.max()": "cols[-1]"},
        ),
        Mistake(
            "faint-ink",
            "Faint pixels are cropped off. Every value from 1 up is ink.",
            symptom=lambda function, image: (
                image.any()
                and not np.array_equal(
                    np.shape(function(np.sign(image))), np.shape(function(np.sign(image) * 251))
                )
            ),
        ),
        Mistake(
            "ink-lost",
            "Some ink is cropped off. The box must reach from the first inked row and column to "
            "the last, and include them.",
            symptom=lambda function, image: (
                np.ndim(found := function(image)) == 2
                and np.count_nonzero(found) < np.count_nonzero(image)
            ),
        ),
        Mistake(
            "border-left",
            "Your result still has a blank row or column at its edge. Find the first and the last "
            "with ink, on all four sides.",
            symptom=lambda function, image: (
                image.any()
                and np.ndim(found := function(image)) == 2
                and np.size(found) > crop_to_ink(np.asarray(found)).size
            ),
        ),
        Mistake(
            "pixels-for-box",
            "You returned a flat row of pixels. Return the rectangle around the ink: a slice of "
            "the rows and a slice of the columns.",
            symptom=lambda function, image: (
                image.any() and np.array_equal(function(image), image[image > 0])
            ),
        ),
        _BLANK,
        _AT_THE_EDGE,
    ],
    hints=[
        "You need four numbers: the first and last row with ink, and the first and last column.",
        "List the indices of the rows that have ink, and of the columns. If there are none, "
        "return the image. Otherwise slice from the smallest to the largest, inclusive.",
        "`np.nonzero(image)` gives two arrays: the row and the column of every inked pixel.",
    ],
    images=True,
)
def crop_to_ink(image: Array) -> Array:
    """Return the smallest rectangle of `image` that holds all its non-zero pixels.

    image: a 2-D uint8 array, not always square. A blank image comes back unchanged.
    """
    rows, cols = np.nonzero(image)
    if len(rows) == 0:
        return image
    return image[rows.min() : rows.max() + 1, cols.min() : cols.max() + 1]


@exercise(
    cases=lambda random: [
        (_ink(random, *shape),)
        for shape in [(2, 1), (1, 3), (2, 2), (2, 3), (4, 2), (1, 6), (5, 2), (3, 7), (20, 13)]
    ],
    mistakes=[
        Mistake(
            "spare-line-misplaced",
            "The extra row or column is on the wrong side. When the number to add is odd, the "
            "extra one goes at the top or the left.",
            edit={" + 1) //": ") //"},
        ),
        Mistake(
            "not-centered",
            "All the padding comes after the image. Share it between the two sides.",
            edit={"// 2": "* 0"},
        ),
        Mistake(
            "rounded-to-even",
            "Some odd margins are split the wrong way. `round` takes a half to the even number, "
            "so 0.5 gives 0 and 1.5 gives 2. Half of a margin m, rounded up, is `(m + 1) // 2`.",
            edit={
                "(side - height + 1) // 2": "round((side - height) / 2)",
                "(side - width + 1) // 2": "round((side - width) / 2)",
            },
        ),
        Mistake(
            "padded-longer-side",
            "You pad the side that is already the longer one. A tall image needs columns, and a "
            "wide one needs rows.",
            symptom=lambda function, image: (
                np.ndim(found := function(image)) == 2
                and np.shape(found)[np.argmin(image.shape)] == min(image.shape)
                and max(np.shape(found)) > max(image.shape) > min(image.shape)
            ),
        ),
        Mistake(
            "padded-both-ways",
            "You pad the longer side too. Only the shorter side gets zeros.",
            symptom=lambda function, image: np.all(
                np.greater(np.shape(function(image)), image.shape)
            ),
        ),
        Mistake(
            "odd-margin",
            "Your function fails when the margin is odd. A margin of 3 must split into 2 before "
            "and 1 after.",
            only_when=lambda image: (image.shape[0] - image.shape[1]) % 2 == 1,
        ),
        Mistake(
            "wide-image",
            "Your function fails on images that are wider than tall. Those need rows above and "
            "below.",
            only_when=lambda image: image.shape[0] < image.shape[1],
        ),
        Mistake(
            "tall-image",
            "Your function fails on images that are taller than wide. Those need columns on the "
            "left and the right.",
            only_when=lambda image: image.shape[0] > image.shape[1],
        ),
        Mistake(
            "square-image",
            "Your function fails on an image that is already square. It should come back as it is.",
            only_when=lambda image: image.shape[0] == image.shape[1],
        ),
    ],
    hints=[
        "The square's side is the longer of the two sides. How much is missing from the other?",
        "Make a square of zeros, work out the row and the column at which the image starts, and "
        "copy it in with a slice. Half of a margin, rounded up, is `(margin + 1) // 2`.",
        "`np.zeros((side, side))` makes the square; or `np.pad(a, ((above, below), (left, "
        "right)))`.",
    ],
    images=True,
)
def pad_to_square(image: Array) -> Array:
    """Return `image` centred in a square, by adding zeros along its shorter side.

    image: a 2-D uint8 array, tall, wide or already square.
    If the number of rows or columns to add is odd, the extra one goes at the top or the left.
    """
    height, width = image.shape
    side = max(height, width)
    top, left = (side - height + 1) // 2, (side - width + 1) // 2
    square = np.zeros((side, side), image.dtype)
    square[top : top + height, left : left + width] = image
    return square


_SWAPPED = (
    "`rows` and `cols` are swapped. `rows` counts zones from top to bottom, and is the first "
    "number in the shape."
)
_ONLY_SQUARE = Mistake(
    "square-only",
    "Your function fails on a retina that is not square.",
    only_when=lambda image, rows, cols: rows != cols,
)


@exercise(
    cases=lambda random: [
        (np.array([[10, 30, 200, 200], [20, 41, 100, 100]], np.uint8), 1, 2),
        *(
            (_ink(random, height, width), rows, cols)
            for height, width, rows, cols in [
                (4, 4, 2, 2),
                (3, 3, 1, 1),
                (6, 6, 2, 3),
                (6, 4, 3, 1),
                (6, 9, 3, 3),
                (12, 8, 4, 2),
            ]
        ),
    ],
    mistakes=[
        Mistake(
            "summed",
            "You took each block's sum, not its mean. Divide by the number of pixels in a block.",
            edit={".mean()": ".sum()"},
        ),
        Mistake(
            "count-for-size",
            "Each of your blocks is `rows` by `cols` pixels. Those numbers count the blocks; a "
            "block's height is the image's height over `rows`.",
            symptom=lambda function, image, rows, cols: (
                image.shape == (12, 8)
                and np.ravel(function(image, rows, cols))[0] == image[:rows, :cols].mean()
            ),
        ),
        Mistake(
            "blocks-overlap",
            "Your blocks begin one pixel apart. Block i begins at i times the block's size.",
            edit={
                "i * tall : (i + 1) * tall": "i : i + tall",
                "j * wide : (j + 1) * wide": "j : j + wide",
            },
        ),
        Mistake(
            "not-rectangles",
            "Each of your blocks is a run of pixels along the rows, not a rectangle. A block "
            "takes a slice of the rows and a slice of the columns.",
            gives=lambda image, rows, cols: image.reshape(rows, cols, -1).mean(axis=2),
        ),
        Mistake(
            "scattered-blocks",
            "Each of your means takes pixels from all over the image. In a reshape, the number of "
            "blocks comes before the size of a block.",
            edit={"i * tall : (i + 1) * tall": "i::rows", "j * wide : (j + 1) * wide": "j::cols"},
        ),
        Mistake(
            "rows-and-cols-swapped",
            _SWAPPED,
            gives=lambda image, rows, cols: block_means(image, cols, rows),
        ),
        _ONLY_SQUARE,
    ],
    hints=[
        "How many pixels tall is one block? How many wide? Where does block (i, j) begin?",
        "Make a `(rows, cols)` array of zeros. Loop over i and j, slice block (i, j) out of the "
        "image, and store its mean.",
        "With blocks h tall, block row i covers the slice `i * h : (i + 1) * h`. "
        "`.mean()` averages a slice.",
    ],
    images=True,
)
def block_means(image: Array, rows: int, cols: int) -> Array:
    """Cut `image` into rows × cols equal blocks, and return the mean of each.

    image: a 2-D uint8 array whose height is a multiple of `rows`, and width of `cols`.
    Returns a float array of shape (rows, cols).
    """
    tall, wide = image.shape[0] // rows, image.shape[1] // cols
    means = np.zeros((rows, cols))
    for i in range(rows):
        for j in range(cols):
            means[i, j] = image[i * tall : (i + 1) * tall, j * wide : (j + 1) * wide].mean()
    return means


def _zone_cases(random: Generator) -> list[tuple]:
    sizes = [(2, 1, 2), (3, 2, 2), (2, 3, 3), (4, 2, 2), (4, 4, 2), (5, 3, 2), (6, 2, 3), (7, 3, 5)]
    larger = [(5, 2, 3), (7, 4, 3), (20, 7, 7)]
    return [(_ink(random, side, side), rows, cols) for side, rows, cols in [*sizes, *larger]]


@exercise(
    cases=_zone_cases,
    mistakes=[
        Mistake(
            "repeats-swapped",
            "The two repeat counts are swapped. The height must become a multiple of `rows`, and "
            "the width of `cols`.",
            edit={"(rows, axis=0)": "(cols, axis=0)", "(cols, axis=1)": "(rows, axis=1)"},
        ),
        Mistake(
            "divided-by-255",
            "You divided by 255. Here the means stay in the square's own units.",
            edit={"rows, cols)": "rows, cols) / 255"},
        ),
        Mistake(
            "tiled",
            "You repeated the whole image, like wallpaper. Repeat each pixel where it stands: "
            "`np.repeat`, not `np.tile`.",
            edit={"(enlarged,": "(np.tile(square, (rows, cols)),"},
        ),
        Mistake(
            "rows-and-cols-swapped",
            _SWAPPED,
            gives=lambda square, rows, cols: zone_means(square, cols, rows),
        ),
        _ONLY_SQUARE,
        Mistake(
            "whole-pixels",
            "Your function fails on some grids that cut through pixels. A pixel that is cut must "
            "count in each zone, by the part of it that lies there. No pixel is cut once the "
            "square is `rows` times as tall and `cols` times as wide.",
            only_when=lambda square, rows, cols: len(square) % rows or len(square) % cols,
        ),
        Mistake(
            "rounded",
            "Your means have lost their fractions. They must be floats.",
            gives=lambda *case: np.trunc(zone_means(*case)),
        ),
    ],
    hints=[
        "If the sides divided evenly, `block_means` would do. Can you make them divide evenly?",
        "Repeat every row `rows` times and every column `cols` times. The picture is the same, "
        "and each zone is now a whole block of it.",
        "`np.repeat(a, 3, axis=0)` repeats each row of `a` three times; `axis=1`, each column.",
    ],
    images=True,
)
def zone_means(square: Array, rows: int, cols: int) -> Array:
    """Return the mean of each of rows × cols equal zones, in the square's own units.

    square: an (s, s) uint8 array. s need not be a multiple of `rows` or `cols`, and may be smaller.
    Returns a float array of shape (rows, cols).
    """
    enlarged = square.repeat(rows, axis=0).repeat(cols, axis=1)
    return block_means(enlarged, rows, cols)


@exercise(
    cases=lambda random: [
        (page, *[(2, 2), (2, 3), (3, 3), (4, 2)][i % 4]) for i, page in enumerate(_pages(random))
    ],
    mistakes=[
        Mistake(
            "not-scaled",
            "Your values run from 0 to 255. Divide by 255, so that full ink is 1.",
            edit={"/ 255": "/ 1"},
        ),
        Mistake(
            "scaled-by-largest",
            "You divided by the largest value. Always divide by 255, so that faint ink stays "
            "faint.",
            gives=lambda *case: (code := retina_vector(*case)) / code.max(),
        ),
        Mistake(
            "not-cropped",
            "The whole image is padded. It is the cropped digit that must be padded.",
            edit={"crop_to_ink(image)": "image"},
        ),
        Mistake(
            "crop-after-pad",
            "The padding is cropped off again, or never added. Crop first and pad second, or a "
            "thin 1 is stretched into a blot.",
            edit={"pad_to_square(": "("},
        ),
        Mistake(
            "blocks-for-zones",
            "Your zones are whole blocks of pixels. The square's side need not be a multiple of "
            "`rows` and `cols`: use `zone_means`.",
            edit={"zone_means(": "block_means("},
        ),
        Mistake(
            "not-flattened",
            "You returned the grid of zones. Flatten it to one row of numbers.",
            edit={".ravel()": ""},
        ),
        _BLANK,
    ],
    hints=[
        "You have already written every step. In which order do they come?",
        "Crop, pad, take the zone means, scale to the range 0 to 1, flatten.",
        "`array.ravel()` flattens row by row.",
    ],
    images=True,
)
def retina_vector(image: Array, rows: int, cols: int) -> Array:
    """Return the retina code of one image: box-centred, averaged in zones, divided by 255.

    image: a 2-D uint8 array, perhaps blank.
    Returns a float array of shape (rows * cols,), with the zones row by row.
    """
    square = pad_to_square(crop_to_ink(image))
    return zone_means(square, rows, cols).ravel() / 255
