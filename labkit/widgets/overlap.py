"""The overlap explorer: the rate against the retina's size, and which digits are confused."""

import numpy as np
from numpy.typing import ArrayLike

from labkit._engine import Array
from labkit._engine.language import Sentence, say
from labkit._engine.votes import count_pairs
from labkit.overlap import nearest_others
from labkit.retina import retina_code
from labkit.widgets.canvas import INK, PAPER, Canvas
from labkit.widgets.chart import Chart, percent
from labkit.widgets.controls import Stepper, checkbox, in_a_demo, slider
from labkit.widgets.explorer import Explorer, Frame, Frames
from labkit.widgets.pictures import Pictures, pictures

SIZES = range(2, 21)
SAMPLE_COUNTS = (200, 500, 1000, 2000, 5000, 10_000)
N_PAIRS = 5


def overlap_explorer(images: ArrayLike | None = None, labels: ArrayLike | None = None) -> Explorer:
    """Vary the retina's size and the number of images. Each size visited joins the curve."""
    data = pictures(images, labels, needs_labels=True, at_least=2, most=SAMPLE_COUNTS[-1])
    counts = [*(n for n in SAMPLE_COUNTS if n < len(data.images)), len(data.images)]
    found: dict[tuple[int, bool, int], Array] = {}  # 6 MB if every setting is visited

    def draw(size: int, samples: int, center: bool) -> Frames:
        def frame(nearest: Array | None) -> Frame:
            canvas, own = Canvas(350), data.labels[:samples]
            visited = [s for s in SIZES if (samples, center, s) in found]
            curve = {s: float(np.mean(own[found[samples, center, s]] != own)) for s in visited}
            _draw_curve(canvas, curve, size)
            pairs = _draw_matrix(canvas, own, nearest)
            _draw_pairs(canvas, data, size, center, nearest)
            on = Sentence("Retina {size} × {size}, box-centring on, {samples:,} images.")
            off = Sentence("Retina {size} × {size}, box-centring off, {samples:,} images.")
            caption = say(on if center else off, size=size, samples=samples)
            if nearest is None:
                return Frame(canvas, caption, busy=say("Finding neighbours"))
            caption += " " + say("The overlap rate is {rate:.2%}.", rate=curve[size])
            return Frame(canvas, caption, facts={"rate": curve[size], "pairs": pairs})

        if (key := (samples, center, size)) not in found:
            yield frame(None)
            found[key] = nearest_others(data.codes(size, center, samples))
        yield frame(found[key])

    controls = {
        "size": slider(say("Retina size"), SIZES[0], SIZES[-1], 2 if in_a_demo() else 3),
        "samples": Stepper(say("Images"), counts, counts[-1]),
        "center": checkbox(say("Box-centring"), True),
    }
    return Explorer(draw, controls)


def _draw_curve(canvas: Canvas, curve: dict[int, float], size: int) -> None:
    # The best sizes differ by a twentieth of their rate, and the worst is ten times as high.
    lowest, highest = min(curve.values(), default=0), max(curve.values(), default=0)
    y = (say("overlap rate, log scale"), lowest / 1.5, highest * 1.1)
    if not lowest:
        y = (say("overlap rate"), 0, highest * 1.1)
    area, x = (8, 10, 310, 334), (say("zones along a side"), 1, SIZES[-1])
    chart = Chart(canvas, area, say("Sizes visited so far"), x, y, percent, log=lowest > 0)
    if len(curve) > 1:
        best = min(curve, key=curve.__getitem__)
        chart.level(lowest, say("lowest: {rate:.2%}, at size {size}", rate=lowest, size=best))
    chart.curve(curve.items(), dots=True)
    if size in curve:
        chart.mark(size, curve[size])


def _draw_matrix(canvas: Canvas, labels: Array, nearest: Array | None) -> Array | None:
    left, top, side = 368, 46, 252
    classes = np.unique(labels)
    cell = side / len(classes)
    canvas.heading(left + side / 2, 22, say("Who is confused with whom"), align=0.5)
    canvas.text(left + side / 2, top + side + 34, say("class of the nearest other"), align=0.5)
    canvas.upright_text(left - 34, top + side / 2, say("own class"))
    for i, name in enumerate(classes if len(classes) <= 12 else []):
        canvas.text(left + (i + 0.5) * cell, top + side + 14, str(name)[:3], 0.5, 13)
        canvas.text(left - 5, top + (i + 0.5) * cell, str(name)[:3], 1, 13)
    if nearest is None:
        canvas.image(left, top, side, None)
        return None
    own = np.searchsorted(classes, labels)
    pairs = count_pairs(own, own[nearest], (len(classes), len(classes)))
    confused = pairs - np.diag(pairs.diagonal())
    canvas.image(left, top, side, confused, confused.max() or 1)
    for row, column in np.argwhere(confused) if len(classes) <= 12 else []:
        count = confused[row, column]
        size = 13 if count < 100 else 11
        shade = PAPER if count > 0.55 * confused.max() else INK
        canvas.text(left + (column + 0.5) * cell, top + (row + 0.5) * cell, count, 0.5, size, shade)
    return pairs


def _draw_pairs(
    canvas: Canvas, data: Pictures, size: int, center: bool, nearest: Array | None
) -> None:
    left, side = 646, 52
    canvas.heading(left + 110, 22, say("Confused pairs"), align=0.5)
    canvas.text(left + side + 2, 332, say("image, code"), align=0.5)
    canvas.text(left + 3 * side + 14, 332, say("its neighbour"), align=0.5)
    if nearest is None:
        return
    confused = np.flatnonzero(data.labels[nearest] != data.labels[: len(nearest)])
    for row, index in enumerate(confused[:N_PAIRS]):
        pair = data.images[[index, nearest[index]]]
        codes = retina_code(pair, size, center=center, max_value=data.full_ink)
        for column in (0, 1):
            x, y = left + column * (2 * side + 12), 42 + row * 56
            canvas.image(x, y, side, pair[column], data.full_ink)
            canvas.image(x + side + 4, y, side, codes[column].reshape(size, size))
