"""What a classifier answers at every place in a plane of two features."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np

from labkit._engine import Array
from labkit._engine.display import COLORS
from labkit._engine.language import Sentence, refusal, say
from labkit.plots.figure import MARKERS, shown_figure

GRID_STEPS = 200


def decision_boundaries(X: Array, labels: Array, models: Mapping[str, Any], *, alt: str) -> None:
    """For each fitted model, colour the plane by its prediction, under the `(n, 2)` points."""
    if np.ndim(X) != 2 or np.shape(X)[1] != 2:
        text = Sentence("X must have two columns, one for each axis. Its shape is {shape}.")
        raise refusal(text, shape=np.shape(X))
    X, labels = np.asarray(X, float), np.asarray(labels)
    margin = 0.05 * np.ptp(X, axis=0).max()
    steps = np.linspace(X.min(axis=0) - margin, X.max(axis=0) + margin, GRID_STEPS)
    x, y = np.meshgrid(*steps.T)
    with shown_figure(min(8.8, 4.4 * len(models)), 3.1, alt) as figure:
        row = figure.subplots(1, len(models), sharey=True, squeeze=False)[0]
        for axes, (title, model) in zip(row, models.items(), strict=True):
            predicted = model.predict(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
            for label, color, marker in zip(np.unique(labels), cycle(COLORS), cycle(MARKERS)):
                region = predicted == label
                axes.contourf(x, y, region, [0.5, 1], colors=color, alpha=0.2)
                axes.contour(x, y, region, [0.5], colors="black", linewidths=0.8)
                own, name = X[labels == label], say("class {label}", label=label)
                axes.scatter(own[:, 0], own[:, 1], s=9, color=color, marker=marker, label=name)
            axes.set(title=title, xlabel=say("feature 1"), aspect="equal")
        row[0].set(ylabel=say("feature 2"))
        figure.legend(*row[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
