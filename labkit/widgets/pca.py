"""The PCA explorer: digits rebuilt from more or fewer components."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import labkit
from labkit._engine.language import Sentence, say
from labkit.widgets.canvas import Canvas
from labkit.widgets.chart import Chart, percent
from labkit.widgets.controls import in_a_demo, slider
from labkit.widgets.explorer import Explorer, Frame, Frames
from labkit.widgets.pictures import pictures


def pca_explorer(images: ArrayLike | None = None, labels: ArrayLike | None = None) -> Explorer:
    """Choose a count of components, or a share of the variance, for the 10 × 10 retina codes."""
    data = pictures(images, labels, at_least=2)
    size = min(10, *data.images.shape[1:])
    codes = data.codes(size)
    pca = labkit.PCA(size * size).fit(codes)
    shown = codes[data.examples(8)]
    coordinates = pca.transform(shown)
    kept = np.cumsum(pca.explained_variance_ratio_)

    def draw(count: int) -> Frames:
        rebuilt = pca.inverse_transform(coordinates * (np.arange(len(kept)) < count))
        axes = pca.components_[:count][-8:].reshape(-1, size, size)
        canvas, total = Canvas(330), len(kept)
        canvas.image_row(22, say("Retina codes"), shown.reshape(-1, size, size))
        title = say("Rebuilt from {count} of {total} components", count=count, total=total)
        canvas.image_row(124, title, rebuilt.reshape(-1, size, size))
        title = say("The latest axes, up to number {count} (red adds ink)", count=count)
        canvas.image_row(226, title, axes, None)
        x, y_axis = (say("components"), 0, total), (say("share of the variance"), 0, 1)
        chart = Chart(canvas, (556, 10, 316, 314), say("Explained variance"), x, y_axis, percent)
        chart.curve(enumerate([0, *kept]))
        chart.mark(count, kept[count - 1])
        share = kept[count - 1]
        text = Sentence("With {count} of {total} components, {share:.2%} of the variance is kept.")
        caption = say(text, count=count, total=total, share=share)
        yield Frame(canvas, caption, facts={"share": share, "rebuilt": rebuilt})

    def percent_kept(count: int) -> int:
        return int(100 * kept[count - 1] + 1e-9)

    def needed_for(wanted: int) -> int:
        return int(np.argmax(100 * kept + 1e-9 >= wanted)) + 1

    count = slider(say("Components"), 1, len(kept), 1 if in_a_demo() else 10)
    share = slider(say("Variance, at least %"), 1, 100, percent_kept(count.value))

    # Each slider moves the other only if the two now disagree, or they would never stop.
    def follow_count(_: Any) -> None:
        if needed_for(share.value) != count.value:
            share.value = percent_kept(count.value)

    def follow_share(_: Any) -> None:
        if percent_kept(count.value) != share.value:
            count.value = needed_for(share.value)

    count.observe(follow_count, "value")
    share.observe(follow_share, "value")
    return Explorer(draw, {"count": count}, extras=[share])
