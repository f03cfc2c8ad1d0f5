"""The autoencoder explorer: trains a new network for each setting, and shows it learning."""

from dataclasses import dataclass, field
from time import monotonic
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import labkit
from labkit._engine import Array
from labkit._engine.language import Sentence, say
from labkit.widgets.canvas import Canvas
from labkit.widgets.chart import Chart
from labkit.widgets.controls import Stepper
from labkit.widgets.explorer import Explorer, Frame, Frames
from labkit.widgets.pictures import pictures

HIDDEN_SIZES = (2, 4, 8, 16, 25, 32, 48, 64, 96, 128)
TARGETS = (0.02, 0.05, 0.15, 0.3, "none")
N_SHOWN = 8
ROWS_AT_ONCE = 2000  # when the error is measured
SECONDS_A_FRAME = 0.2  # drawing more often would slow the training


@dataclass
class _Training:
    """What has been learnt so far.

    `curve` holds (per cent of the training done, error). The error is that of the latest batches,
    but a finished curve ends on the error of all the images, which alone is comparable to PCA's.
    """

    curve: list[tuple[float, float]] = field(default_factory=list)
    rebuilt: Array | None = None
    filters: Array | None = None


def autoencoder_explorer(
    images: ArrayLike | None = None, labels: ArrayLike | None = None
) -> Explorer:
    """Vary the hidden size and the sparsity target, training on all the 20 × 20 centred images."""
    data = pictures(images, labels, at_least=2)
    size = min(20, *data.images.shape[1:])
    X = data.codes(size)
    shown = X[data.examples(N_SHOWN)]
    # PCA's error is the variance that it leaves out, here in the autoencoder's scaled units.
    unit = (float(np.ptp(X)) or 1) ** 2
    variances = labkit.PCA(size * size).fit(X).explained_variance_ / unit
    variances *= (len(X) - 1) / len(X)
    trained: dict[tuple[int, Any], _Training] = {}

    def squares(rows: Array | None) -> Any:
        return [None] * len(shown) if rows is None else rows.reshape(-1, size, size)

    def frame(hidden: int, target: Any, training: _Training, finished: bool) -> Frame:
        canvas, floor = Canvas(330), variances[hidden:].sum()
        canvas.image_row(22, say("Images"), squares(shown))
        title = say("Rebuilt from {hidden} numbers", hidden=hidden)
        canvas.image_row(124, title, squares(training.rebuilt))
        title = say("What the first units look for (red: ink, blue: paper)")
        canvas.image_row(226, title, squares(training.filters), None)
        x, y = (say("training done, %"), 0, 100), (say("reconstruction error"), 0, variances.sum())
        chart = Chart(canvas, (556, 10, 316, 314), say("Learning curve"), x, y)
        chart.level(floor, say("PCA"))
        chart.curve(training.curve)
        aim = controls["target"].text(target)
        caption = say("Hidden size {hidden}, sparsity target {target}.", hidden=hidden, target=aim)
        error = training.curve[-1][1] if training.curve else None
        if finished:
            chart.mark(*training.curve[-1])
            text = Sentence("Error {error:.1f} on all {count:,} images; PCA {floor:.1f}.")
            caption += " " + say(text, error=error, count=len(X), floor=floor)
        elif error is not None:
            caption += " " + say("Error {error:.1f} on the latest batches.", error=error)
        facts = {"rebuilt": training.rebuilt, "floor": floor, "curve": training.curve}
        return Frame(canvas, caption, "" if finished else say("Training"), facts)

    def draw(hidden: int, target: Any) -> Frames:
        training = trained.get((hidden, target))
        if training is None:
            training = _Training()
            yield frame(hidden, target, training, finished=False)
            sparsity = {"sparsity_weight": 0} if target == "none" else {"sparsity_target": target}
            model = labkit.SparseAutoencoder(hidden, random_state=0, **sparsity)
            next_frame = 0.0
            for done, error in model.fit_in_steps(X, every=25):
                training.curve.append((100 * done, error))
                if done < 1 and monotonic() < next_frame:
                    yield None
                    continue
                training.rebuilt = model.inverse_transform(model.transform(shown))
                training.filters = model.coefs_[0].T[:N_SHOWN].copy()
                if done < 1:
                    yield frame(hidden, target, training, finished=False)
                next_frame = monotonic() + SECONDS_A_FRAME
            total = 0.0
            for start in range(0, len(X), ROWS_AT_ONCE):
                yield None
                rows = X[start : start + ROWS_AT_ONCE]
                missed = model.inverse_transform(model.transform(rows)) - rows
                total += float(np.square(missed).sum())
            training.curve[-1] = 100, total / len(X) / unit
            trained[hidden, target] = training
        yield frame(hidden, target, training, finished=True)

    controls = {
        "hidden": Stepper(say("Hidden size"), HIDDEN_SIZES, 25),
        "target": Stepper(say("Sparsity target"), TARGETS, 0.15, word=say("none")),
    }
    return Explorer(draw, controls)
