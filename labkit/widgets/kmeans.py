"""The k-means explorer: choose k and the start, and watch the passes."""

import math
from functools import lru_cache
from typing import Any

import ipywidgets
import numpy as np
from numpy.typing import ArrayLike

import labkit
from labkit._engine import Array
from labkit._engine.language import Sentence, say
from labkit._engine.points import Points
from labkit._engine.votes import count_pairs
from labkit.widgets.canvas import GREY, GROUP_COLORS, Canvas
from labkit.widgets.chart import Chart
from labkit.widgets.clock import Steps
from labkit.widgets.controls import Stepper, button, menu, reveal, slider
from labkit.widgets.explorer import Explorer, Frame, Frames
from labkit.widgets.pictures import pictures

PASSES = (*range(16), 20, 30, "all")
MOST_CLUSTERS = 30
MOST_DOTS = 800
QUICK_SIZE = 100_000  # with no more numbers than this, a fit is done at once
SECONDS_A_PASS = 0.5
MAP_LEFT, MAP_TOP, MAP_SIDE = 316, 42, 250


def kmeans_explorer(images: ArrayLike | None = None, labels: ArrayLike | None = None) -> Explorer:
    """Vary k and the start, by default on the training part of scikit-learn's 8 × 8 digits."""
    if images is None and labels is None:
        from sklearn.datasets import load_digits  # slow to import, and only needed here

        images, labels = (part[1000:] for part in load_digits(return_X_y=True))
    data = pictures(images, labels, at_least=2)
    X = data.images.reshape(len(data.images), -1)
    classes, class_of = np.unique(data.labels, return_inverse=True)
    pca = labkit.PCA(min(2, X.shape[1])).fit(X[:5000])
    dots = pca.transform(X[:MOST_DOTS])
    reach = np.abs(dots).max() or 1
    fitted = lru_cache(32)(lambda k, start, seed: labkit.KMeans(k, start, random_state=seed).fit(X))
    starts = {"random": say("random"), "k-means++": say("k-means++")}

    def on_map(coordinates: Array) -> Array:
        return (MAP_LEFT, MAP_TOP) + MAP_SIDE * (0.5 + 0.48 * np.clip(coordinates / reach, -1, 1))

    def frame(k: int, caption: str, named: bool, model: Any = None, done: int = 0) -> Frame:
        canvas = Canvas(330)
        canvas.heading(16, 22, say("Centroids, with their names"))
        canvas.heading(MAP_LEFT + MAP_SIDE / 2, 22, say("The clusters, seen flat"), align=0.5)
        canvas.box(MAP_LEFT, MAP_TOP, MAP_SIDE, MAP_SIDE, GREY, edge=0.5)
        canvas.text(MAP_LEFT + MAP_SIDE / 2, 310, say("first two principal components"), align=0.5)
        _draw_inertia(canvas, None if model is None else model.inertia_history_, done)
        if model is None:
            _draw_centers(canvas, [None] * k, [""] * k, [GREY] * k)
            return Frame(canvas, caption, busy=say("Clustering"))

        # A pass assigns to the centres of the pass before, and then moves them.
        clusters = Points(X).assign_clusters(model.center_history_[max(done - 1, 0)])
        votes = count_pairs(clusters, class_of, (k, len(classes)))
        names = [str(classes[row.argmax()])[:5] if row.any() else "–" for row in votes]
        names = names if named else ["?"] * k
        centers = model.center_history_[done]
        paths = on_map(pca.transform(np.concatenate(model.center_history_))).reshape(-1, k, 2)
        colors = _colors_apart(paths[-1])
        tiles = centers.reshape(k, *data.images.shape[1:]) / data.full_ink
        _draw_centers(canvas, tiles, names, colors)
        for (x, y), cluster in zip(on_map(dots).tolist(), clusters.tolist(), strict=False):
            canvas.dot(x, y, 2.25, colors[cluster])
        for (x, y), name, color in zip(paths[done].tolist(), names, colors, strict=True):
            canvas.badge(x, y, name[0], color)
        purity = votes.max(axis=1).sum() / len(X)
        inertia = model.inertia_history_[done - 1] if done else None
        if done:
            text = Sentence("After pass {done} of {total}, the inertia is {inertia:,.0f}.")
            caption += " " + say(text, done=done, total=model.n_iter_, inertia=inertia)
        else:
            caption += " " + say("No pass has been made yet.")
        if not named:
            caption += " " + say("The names are hidden.")
        elif labels is not None:
            text = Sentence("{purity:.1%} of these images carry their cluster's name.")
            caption += " " + say(text, purity=purity)
        facts = {"centers": centers, "inertia": inertia, "purity": purity, "passes": model.n_iter_}
        return Frame(canvas, caption, facts=facts | {"places": paths[done], "colors": colors})

    def draw(k: int, start: str, seed: int, passes: Any, named: bool) -> Frames:
        caption = say("k = {k}, {start} start, seed {seed}.", k=k, start=starts[start], seed=seed)
        if X.size > QUICK_SIZE:
            yield frame(k, caption, named)
        model = fitted(k, start, seed)
        done = model.n_iter_ if passes == "all" else min(passes, model.n_iter_)
        yield frame(k, caption, named, model, done)

    controls = {
        "k": slider(say("Clusters, k"), 2, min(MOST_CLUSTERS, len(X)), 10),
        "seed": slider(say("Seed of the start"), 0, 19, 0),
        "passes": Stepper(say("Passes"), PASSES, "all", word=say("all")),
        "start": menu(say("Start"), starts, "random"),
        "named": reveal(say("Show the names")),
    }
    play = button(say("Play the passes"), lambda: explorer.clock.run(_play(explorer, play)))
    play.icon = "play"
    explorer = Explorer(draw, controls, extras=[play])
    return explorer


def _play(explorer: Explorer, button: ipywidgets.Button) -> Steps:
    """Step the slider of passes to the end, unless somebody moves a control meanwhile."""
    if button.disabled:  # a double click arrives before the button is greyed
        return
    button.disabled = True
    try:
        for passes in PASSES:
            if passes not in (0, "all") and passes >= explorer.frame.facts["passes"]:
                continue
            explorer.controls["passes"].value = passes
            values = explorer.values
            yield SECONDS_A_PASS
            while explorer.frame.busy:
                yield SECONDS_A_PASS
            if explorer.values != values or explorer.frame.error:
                break
    finally:
        button.disabled = False


def _colors_apart(places: Array) -> list[int]:
    """A colour for each of the `(k, 2)` centres. Only distant centres share one, if any must."""
    squared_gaps = np.sum((places[:, None] - places) ** 2, axis=-1)
    closeness = (squared_gaps + 100) ** -2.0  # 100: centres ten pixels apart already touch
    has_color = np.zeros((len(places), len(GROUP_COLORS)))
    for cluster in np.argsort(-closeness.sum(axis=1)):  # the most crowded centre comes first
        has_color[cluster, np.argmin(closeness[cluster] @ has_color)] = 1
    return [GROUP_COLORS[i] for i in has_color.argmax(axis=1)]


def _draw_centers(canvas: Canvas, centers: Any, names: list[str], colors: list[int]) -> None:
    columns = 4 if len(names) <= 12 else 5 if len(names) <= 20 else 7
    side = min(280 / columns - 6, 280 / math.ceil(len(names) / columns) - 21)
    for i, (center, name, color) in enumerate(zip(centers, names, colors, strict=True)):
        x, y = 16 + i % columns * 280 / columns, 42 + i // columns * (side + 21)
        canvas.image(x, y, side, center)
        canvas.box(x, y, side, side, color, edge=3)
        canvas.text(x + side / 2, y + side + 10, name, align=0.5, size=15)


def _draw_inertia(canvas: Canvas, inertias: Array | None, done: int) -> None:
    values = np.array([0.0, 1.0]) if inertias is None else inertias
    unit = 1000 ** max(0, int(np.log10(values.max() or 1) // 3))
    values, label = values / unit, say("inertia") if unit == 1 else say("inertia / {n:,}", n=unit)
    margin = 0.1 * np.ptp(values)
    x, y = (say("pass"), 0, len(values)), (label, values.min() - margin, values.max() + margin)
    chart = Chart(canvas, (580, 10, 294, 314), say("Inertia"), x, y)
    if done:
        chart.curve(enumerate(values[:done], 1), dots=len(values) < 30)
        chart.mark(done, values[done - 1])
