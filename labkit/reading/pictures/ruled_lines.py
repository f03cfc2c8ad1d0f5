"""Find the lines of ruled or squared paper: thin, straight, and crossing the whole page."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from labkit._engine import Array

STEEPEST = 0.3  # slope of a line: about 17 degrees
N_PROBES = 32  # points at which each possible line is tried
SMALLEST_PAGE = 48  # pixels; in less, a ruled line cannot be told from a stroke


def ruled_lines(ink: Array, on_page: Array) -> Array:
    """Return the part of `(height, width)` thin `ink` that is due to the ruling."""
    if max(ink.shape) < SMALLEST_PAGE:
        return np.zeros_like(ink)
    across, n_across = _lines_across(ink, on_page)
    down, n_down = _lines_across(ink.T, on_page.T)
    lines, count = across + down.T, max(n_across, n_down)
    if count == 0:
        return np.zeros_like(ink)
    # In a closely cropped number, the stems of 1, 4 and 7 run from top to bottom.
    is_a_number = n_across < 2 and ink.shape[1] > 1.3 * len(ink) and _is_ink_of(down, ink - lines)
    is_faint_grid = n_across > 0 and n_down > 0 and n_across + n_down >= 3 and lines.max() < 0.35
    is_ruled = is_faint_grid or (count >= 3 and not is_a_number)
    if is_ruled or _is_a_cell(lines, n_across + n_down, ink):
        return lines
    # A digit that fills the picture has a stroke or two from edge to edge as well. So one or
    # two lines are ruling only if they are fainter than the digit, or much longer.
    rest = ink - lines > ink.max() / 2
    is_faint = rest.any() and max(across.max(), down.max()) < 0.6 * np.median(ink[rest])
    reach = max(rest.any(axis=0).mean(), rest.any(axis=1).mean())
    at_edge = rest[[0, -1]].any() or rest[:, [0, -1]].any()
    is_longer = 0.1 < reach < 0.55 and not at_edge
    return lines if is_faint or is_longer else np.zeros_like(ink)


def _is_ink_of(lines: Array, rest: Array) -> bool:
    """Whether the lines are as strong as the other writing, and not much taller."""
    is_tall = (rest > lines.max() / 2).any(axis=1).mean() > 0.5
    return bool(is_tall and lines.max() > 0.6 * rest.max())


def _is_a_cell(lines: Array, n_lines: int, ink: Array) -> bool:
    """Whether the lines keep to the sides, round something that is no part of them."""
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
    # It touches a line. So do the other strokes of a cropped digit, but they reach its edges.
    is_clear = min(columns.min(), width - 1 - columns.max()) > 0.1 * width
    return bool(is_clear and min(rows.min(), height - 1 - rows.max()) > 0.04 * height)


def straight_runs(ink: Array, length: int) -> Array:
    """Return the part of `(height, width)` `ink` that runs straight on for `length` pixels."""
    levels = np.rint(255 * ink.clip(0, 1)).astype(np.uint8)
    return np.maximum(_runs_down(levels, length), _runs_down(levels.T, length).T) / np.float32(255)


def along_rows(extreme: np.ufunc, values: Array, length: int) -> Array:
    """The `np.minimum` or `np.maximum` of every `length` neighbours on the last axis.

    Doubling the window at each step is several times quicker than SciPy's filters.
    """
    covered = 1
    while covered < length:
        step = min(covered, length - covered)
        values = extreme(values[..., :-step], values[..., step:])
        covered += step
    return values


def _runs_down(levels: Array, length: int) -> Array:
    height, width = levels.shape
    if length >= height:
        return np.zeros_like(levels)
    reach = int(STEEPEST * height) + 1
    padded = np.pad(np.ascontiguousarray(levels), ((0, 0), (2 * reach + 1, 2 * reach + 1)))
    padded = along_rows(np.maximum, padded, 3)  # a line may stray by a pixel
    runs = np.zeros_like(padded)
    windows, found = (
        sliding_window_view(values, width + 2 * reach, 1, writeable=True)
        for values in (padded, runs)
    )
    rows = np.arange(height)
    for slope in np.linspace(-STEEPEST, STEEPEST, 2 * min(length // 8, 15) + 1):
        # Slide each row, so that lines of this slope stand upright. Then only a run of `length`
        # survives the minimum, and the maximum gives it its ends back (an "opening").
        starts = reach + np.rint(slope * rows).astype(int)
        worn = along_rows(np.minimum, windows[rows, starts].T, length)
        opened = along_rows(np.maximum, np.pad(worn.T, ((length - 1,), (0,))).T, length).T
        found[rows, starts] = np.maximum(found[rows, starts], opened)
    return runs[:, 2 * reach : 2 * reach + width]


def _lines_across(ink: Array, on_page: Array) -> tuple[Array, int]:
    """Draw the lines that run from left to right, each at its own strength, and count them."""
    height, width = ink.shape
    slack = 1 + width // 400  # pixels by which a line may stray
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
