"""The k-NN explorer: a validation image's neighbours and their vote, and the error against k."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit

import labkit
from labkit._engine import Array
from labkit._engine.language import say
from labkit.widgets.canvas import BLUE, ORANGE, Canvas
from labkit.widgets.chart import Chart, percent
from labkit.widgets.controls import in_a_demo, menu, slider
from labkit.widgets.explorer import Explorer, Frame, Frames
from labkit.widgets.pictures import Pictures, pictures

LARGEST_K = 25
MOST_VALIDATION = 5000
MOST_SHOWN = 300
LATENT_SIZE = 64


def knn_explorer(images: ArrayLike | None = None, labels: ArrayLike | None = None) -> Explorer:
    """Vary k, the features and the validation image.

    The last quarter of the images, or at most 5,000, are the validation set. No test image is
    used, so k may be chosen from what is shown.
    """
    data = pictures(images, labels, needs_labels=True, at_least=10)
    n_validation = min(MOST_VALIDATION, len(data.images) // 4)
    n_voters, n_shown = len(data.images) - n_validation, min(MOST_SHOWN, n_validation)
    most_k = min(LARGEST_K, n_voters)
    classes, class_of = np.unique(data.labels, return_inverse=True)
    names = {"pixels": say("pixels"), "retina": say("retina"), "PCA": say("PCA")}
    names["autoencoder"] = say("autoencoder")
    found: dict[str, tuple[Array, Array]] = {}

    def search(features: str) -> tuple[Array, Array]:
        """The indices of the neighbours, `(n_shown, most_k)`, and the `(most_k,)` errors."""
        X = _features(data, features, n_voters)
        model = labkit.KNNClassifier(most_k).fit(X[:n_voters], class_of[:n_voters])
        errors = model.error_by_k(X[n_voters:], class_of[n_voters:], most_k)
        return model.kneighbors(X[n_voters : n_voters + n_shown])[1], errors

    def frame(k: int, features: str, digit: int, nearest: Any = None, errors: Any = None) -> Frame:
        canvas, truth = Canvas(350), data.labels[n_voters + digit]
        canvas.heading(16, 22, say("Validation image"))
        canvas.image(16, 42, 110, data.images[n_voters + digit], data.full_ink)
        canvas.heading(16, 180, say("Votes"))
        canvas.heading(190, 22, say("Nearest first (orange frame: another label)"))
        _draw_errors(canvas, errors, k, most_k)
        caption = say("Features: {features}, k = {k}.", features=names[features], k=k)
        caption += " " + say("Image {digit} is labelled {label}.", digit=digit, label=truth)
        if nearest is None:
            return Frame(canvas, caption, busy=say("Finding neighbours"))
        neighbors = nearest[digit, :k]
        _draw_neighbors(canvas, data, neighbors, truth)
        votes = np.bincount(class_of[neighbors], minlength=len(classes))
        _draw_votes(canvas, classes, votes)
        winner, error = classes[votes.argmax()], errors[k - 1]
        if np.count_nonzero(votes == votes.max()) > 1:
            caption += " " + say("The vote is tied, so the smallest label wins.")
        if winner == truth:
            caption += " " + say("The vote says {winner}, which is right.", winner=winner)
        else:
            caption += " " + say("The vote says {winner}, which is wrong.", winner=winner)
        text = say("Error on {n:,} validation images: {error:.2%}.", n=n_validation, error=error)
        facts = {"neighbors": neighbors, "vote": winner, "error": error}
        return Frame(canvas, f"{caption} {text}", facts=facts)

    def draw(k: int, features: str, digit: int) -> Frames:
        if features not in found:
            yield frame(k, features, digit)
        if features not in found:  # an earlier request may have finished this search meanwhile
            found[features] = search(features)
        yield frame(k, features, digit, *found[features])

    controls = {
        "k": slider(say("Neighbours, k"), 1, most_k, 1 if in_a_demo() else 15),
        "digit": slider(say("Image"), 0, n_shown - 1, 60),
        "features": menu(say("Features"), names, "retina"),
    }
    return Explorer(draw, controls)


def _features(data: Pictures, features: str, n_training: int) -> Array:
    """`(n, features)` for all the images, learning only from the first `n_training`."""
    if features == "pixels":
        return data.images.reshape(len(data.images), -1)
    X = data.codes(min(20 if features == "autoencoder" else 10, *data.images.shape[1:]))
    if features == "retina":
        return X
    if features == "PCA":
        return labkit.PCA().fit(X[:n_training]).transform(X)
    network = labkit.SparseAutoencoder(LATENT_SIZE, random_state=0).fit(X[:n_training])
    # The sigmoid distorts distances, so undo it. It can round to 0 or 1, which have no logit.
    return logit(network.transform(X).clip(1e-6, 1 - 1e-6))


def _draw_neighbors(canvas: Canvas, data: Pictures, neighbors: Array, truth: Any) -> None:
    for rank, index in enumerate(neighbors):
        x, y = 190 + rank % 7 * 54, 42 + rank // 7 * 74
        canvas.image(x, y, 49, data.images[index], data.full_ink)
        canvas.text(x + 25, y + 60, str(data.labels[index])[:5], align=0.5)
        if data.labels[index] != truth:
            canvas.box(x, y, 49, 49, ORANGE, edge=3)


def _draw_votes(canvas: Canvas, classes: Array, votes: Array) -> None:
    leaders = np.argsort(-votes, kind="stable")[: min(5, np.count_nonzero(votes))]
    for place, leader in enumerate(leaders):
        y, length = 206 + 26 * place, 90 * votes[leader] / votes.sum()
        canvas.text(40, y, str(classes[leader])[:3], align=1)
        canvas.box(46, y - 9, length, 18, BLUE)
        canvas.text(52 + length, y, f"×{votes[leader]}", size=13)


def _draw_errors(canvas: Canvas, errors: Array | None, k: int, most_k: int) -> None:
    highest = 0.05 if errors is None else max(0.05, 1.1 * errors.max())
    x, y = (say("neighbours, k"), 0, most_k), (say("validation error"), 0, highest)
    chart = Chart(canvas, (580, 10, 294, 334), say("Error against k"), x, y, percent)
    if errors is not None:
        chart.curve(enumerate(errors, 1))
        chart.mark(k, errors[k - 1])
