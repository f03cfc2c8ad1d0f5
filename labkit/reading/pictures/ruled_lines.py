"""Find lines that are not writing: the paper's ruling, and all that is too long for a digit."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from labkit._engine import Array

STEEPEST = 0.3  # slope of a line: about 17 degrees
N_PROBES = 32  # points at which each possible line is tried
LEVELS = np.geomspace(0.06, 0.6, 8, dtype=np.float32)  # of ink, at which long lines are followed
SMALLEST_PAGE = 48  # pixels; in less, a ruled line cannot be told from a stroke


def ruled_lines(ink: Array, on_page: Array) -> Array:
    """Return the part of `(height, width)` thin `ink` that is due to the ruling."""
    if max(ink.shape) < SMALLEST_PAGE:
        return np.zeros_like(ink)
    across, n_across = _lines_across(ink, on_page)
    down, n_down = _lines_across(ink.T, on_page.T)
    # In a closely cropped number, the stems of 1, 4 and 7 run from top to bottom.
    may_be_stems = n_across < 2 and ink.shape[1] > 1.3 * len(ink)
    is_ruled = n_across >= 3 or (n_down >= 3 and not may_be_stems)
    lines = across + down.T
    # A digit that fills the picture has a stroke or two from edge to edge as well. So one or
    # two lines are ruling only if they stand round the digit.
    if is_ruled or _is_a_cell(lines, n_across + n_down, ink):
        return lines
    return np.zeros_like(ink)


def _is_a_cell(lines: Array, n_lines: int, ink: Array) -> bool:
    """Whether the lines stay near the sides, and surround a separate mark or an empty cell."""
    height, width = ink.shape
    middle = np.s_[height // 3 : height - height // 3, width // 3 : width - width // 3]
    if lines[middle].any():
        return False
    rest = np.where(lines > 0, 0, ink)
    pieces, _ = ndimage.label(rest > max(0.1, rest[middle].max() / 3), np.ones((3, 3)))
    if not pieces[middle].any():
        return bool(np.mean(pieces > 0) < 0.01)  # an empty cell
    piece = pieces == np.bincount(pieces[middle].ravel())[1:].argmax() + 1
    rows, columns = np.nonzero(piece)
    if np.ptp(rows) > 0.92 * height:  # as tall as the lines, like the 7 of a cropped 171
        return False
    if n_lines >= 2 and not lines[ndimage.binary_dilation(piece, iterations=2)].any():
        return True
    # The piece touches a line. A cropped digit's strokes do too, but they reach the edges.
    is_clear = min(columns.min(), width - 1 - columns.max()) > 0.1 * width
    return bool(is_clear and min(rows.min(), height - 1 - rows.max()) > 0.04 * height)


def long_lines(ink: Array, length: float) -> Array:
    """The strength of each line in `(height, width)` ink that runs on for `length` pixels.

    It may wobble, as a line drawn by hand does, but it keeps nearly level or nearly upright.
    """
    lines = np.zeros_like(ink)
    for values, found in (ink, lines), (ink.T, lines.T):
        if length < len(values):
            # A line is as strong as the highest level that it stays above.
            inked = ndimage.maximum_filter1d(values, 3)[:, None] > LEVELS[:, None]
            paths = _path_lengths(inked) + _path_lengths(inked[::-1])[::-1]
            np.maximum(found, np.pad(LEVELS, (1, 0))[(paths > length).sum(axis=1)], out=found)
    return lines


def _path_lengths(inked: Array) -> Array:
    """For `(rows, levels, columns)`: how many rows one can go up from each pixel on the ink."""
    lengths = np.ascontiguousarray(inked, np.int16)
    for row in range(1, len(lengths)):
        above = lengths[row - 1].copy()
        if row % 3 == 0:  # a step to the side is allowed in every third row
            above[:, 1:] = np.maximum(above[:, 1:], lengths[row - 1, :, :-1])
            above[:, :-1] = np.maximum(above[:, :-1], lengths[row - 1, :, 1:])
        lengths[row] *= above + 1
    return lengths


def _lines_across(ink: Array, on_page: Array) -> tuple[Array, int]:
    """Draw the lines that run from left to right, each at its own strength, and count them."""
    height, width = ink.shape
    slack = 1 + width // 400  # pixels by which a line may bend
    columns = np.linspace(0, width - 1, N_PROBES).astype(int)
    samples = ndimage.maximum_filter1d(ink.T[columns], 2 * slack + 1)
    samples -= 1.25 * np.percentile(samples, 25)  # the paper's grain
    samples[~on_page.T[columns]] = np.nan

    # tried[slope, sample, row] follows the line of that slope through the middle of that row.
    reach = int(STEEPEST * width / 2) + 1
    slopes = np.arange(-reach, reach + 1, slack) / (width / 2)
    drops = np.rint(slopes[:, None] * (np.arange(width) - width / 2)).astype(int)
    padded = np.pad(samples, ((0, 0), (reach, reach)), constant_values=np.nan)
    tried = sliding_window_view(padded, height, 1)[np.arange(N_PROBES), reach + drops[:, columns]]
    hits, misses = (found.sum(axis=1, dtype=np.uint8) for found in (tried > 0.025, tried <= 0.025))
    is_line = (hits >= 0.4 * N_PROBES) & (misses <= hits // 7)
    slope, row = np.nonzero(is_line)
    if len(row) == 0:
        return np.zeros_like(ink), 0

    along = np.sort(tried[slope, :, row])  # the misses first, then the hits, then NaN
    each, count = np.arange(len(row)), (hits + misses)[is_line]
    strength = np.minimum(along[each, count // 2], 2 * along[each, count // 5])
    lines = np.zeros((height + 2 * reach, width), ink.dtype)
    for index in np.unique(slope):
        place = reach + row[slope == index, None] + drops[index], np.arange(width)
        lines[place] = np.maximum(lines[place], strength[slope == index, None])
    lines = ndimage.maximum_filter1d(lines[reach:-reach], 2 * slack + 1, axis=0)
    return lines, ndimage.label((is_line & (hits > 0.6 * N_PROBES)).any(axis=0))[1]
