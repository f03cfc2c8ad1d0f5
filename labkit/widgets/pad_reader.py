"""Put images through a fitted model, and remember the student's corrections beside it."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage
from sklearn.utils.validation import check_is_fitted

from labkit._engine import Array
from labkit.retina import ink_squares, retina_code
from labkit.widgets.pictures import Pictures

NEIGHBORS_SHOWN = 7
# `python -m benchmarks.corrections` compares other values of these two.
COPIES = 30
BEND = 0.5  # pixels: the standard deviation of how far a part of the digit moves in a copy


@dataclass(eq=False)
class Example:
    """A labelled image, with ink from 0 to 1: a training image, or a student's correction."""

    image: Array
    label: Any
    is_correction: bool = False


class Reading(NamedTuple):
    prediction: Any
    steps: dict[str, Array]  # what each step of a pipeline gave, but the last
    nearest: Array  # (k,) indices of training images; empty if the model cannot tell
    neighbors: list[Example]  # those images and the corrections, nearest first


class Reader:
    """A fitted classifier or pipeline, with the images that it learnt from."""

    def __init__(self, model: Any, data: Pictures) -> None:
        check_is_fitted(model)
        self.data = data
        model = deepcopy(model)  # a later cell may fit it again, on other images
        steps: list[tuple[str, Any]] = getattr(model, "steps", [("", model)])
        self._steps, self._classifier = steps[:-1], steps[-1][1]
        self._wants_rows = getattr(model, "n_features_in_", None) == data.images[0].size
        # MNIST's digits have a margin, and scikit-learn's fill their frame.
        ink_side = np.median(ink_squares(data.images[:200])[2])
        self._has_margin = bool(ink_side < 0.9 * max(data.images.shape[1:]))
        self._n_neighbors = self._count_neighbors()
        self._copies = cache(self._features_of_copies)

    def read(self, images: Sequence[Array], corrections: Sequence[Example] = ()) -> list[Reading]:
        """Read uint8 `(28, 28)` images. The model answers, unless a correction is nearer to the
        image than every training image is. A correction's distance is that of its nearest copy."""
        features, steps = self._transform(self._like_the_data(images))
        nearest = np.zeros((len(images), 0), int)
        if self._n_neighbors:
            nearest = self._classifier.kneighbors(features, self._n_neighbors)[1]
        readings = []
        for i, prediction in enumerate(self._classifier.predict(features)):
            known, labels = self.data.images[nearest[i]], self.data.labels[nearest[i]]
            neighbors = list(map(Example, known / self.data.full_ink, labels))
            if corrections:
                rows = [*map(self._copies, corrections), *self._transform(known)[0][:, None]]
                distances = [np.linalg.norm(each - features[i], axis=1).min() for each in rows]
                everyone = [*corrections, *neighbors]
                neighbors = [everyone[j] for j in np.argsort(distances, kind="stable")]
                prediction = neighbors[0].label if neighbors[0].is_correction else prediction
            own_steps = {name: values[i] for name, values in steps.items()}
            readings.append(Reading(prediction, own_steps, nearest[i], neighbors[:NEIGHBORS_SHOWN]))
        return readings

    def _features_of_copies(self, correction: Example) -> Array:
        """`(1 + COPIES, features)`: for the image, and for copies that are each bent a little."""
        shifts = np.random.default_rng(0).normal(0, BEND, (1 + COPIES, 2, 4, 4))
        shifts[0] = 0
        copies = []
        for coarse in shifts:  # 4 × 4 random shifts, enlarged to a smooth one for each pixel
            places = np.indices((28, 28)) + [ndimage.zoom(part, 7) for part in coarse]
            copies.append(255 * ndimage.map_coordinates(correction.image, places, order=1))
        return self._transform(self._like_the_data(np.rint(copies)))[0]

    def _like_the_data(self, images: Any) -> Array:
        """Bring `(n, 28, 28)` images to the size and the ink of the training images."""
        rows, cols = self.data.images.shape[1:]
        codes = retina_code(images, rows, cols, center=not self._has_margin)
        return codes.reshape(-1, rows, cols) * self.data.full_ink

    def _transform(self, images: Array) -> tuple[Array, dict[str, Array]]:
        values = images.reshape(len(images), -1) if self._wants_rows else images
        outputs = {}
        for name, step in self._steps:
            if step not in (None, "passthrough"):
                values = outputs[name] = np.asarray(step.transform(values))
        return values, outputs

    def _count_neighbors(self) -> int:
        """How many can be shown: none, unless the model's indices refer to our images."""
        if not hasattr(self._classifier, "kneighbors"):
            return 0
        # Ask for some neighbours, then check that each of our images at those indices finds itself.
        images = self.data.images
        probes = images[np.linspace(0, len(images) - 1, 10).astype(int)]
        found = self._nearest(probes)
        if found.max() >= len(images) or not np.array_equal(self._nearest(images[found]), found):
            return 0
        return min(NEIGHBORS_SHOWN, int(found.max()) + 1)

    def _nearest(self, images: Array) -> Array:
        return self._classifier.kneighbors(self._transform(images)[0], 1)[1][:, 0]
