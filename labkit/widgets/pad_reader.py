"""Put one image through a fitted model, and keep what each step makes of it."""

from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from labkit._engine import Array
from labkit.reading.mnist import load_mnist
from labkit.reading.pictures.picture import Stages, stages_of
from labkit.retina import ink_squares, retina_code
from labkit.widgets.pictures import Pictures

NEIGHBORS_SHOWN = 7


@dataclass
class Reading:
    steps: dict[str, Array]  # what each step of a pipeline gave, but the last
    prediction: Any
    nearest: Array  # (k,) indices of training images; empty if the model cannot tell
    their_images: Array  # (k, height, width), from 0 to 1
    their_labels: Array  # (k,)


class Reader:
    """A fitted classifier or pipeline, with the images that it learnt from."""

    def __init__(self, model: Any, data: Pictures) -> None:
        try:
            check_is_fitted(model)
        except (NotFittedError, TypeError):
            raise ValueError(
                "model must be a fitted classifier, such as "
                "labkit.digit_recognizer().fit(images, labels). Or leave it out."
            ) from None
        self.data = data
        model = deepcopy(model)  # a later cell may fit it again, on other images
        steps: list[tuple[str, Any]] = getattr(model, "steps", [("", model)])
        self._steps, self._classifier = steps[:-1], steps[-1][1]
        self._wants_rows = getattr(model, "n_features_in_", None) == data.images[0].size
        # MNIST's digits have a margin, and scikit-learn's fill their frame.
        ink_side = np.median(ink_squares(data.images[:200])[2])
        self._has_margin = bool(ink_side < 0.9 * max(data.images.shape[1:]))
        self._n_neighbors = self._count_neighbors()

    def read(self, image: Array) -> Reading:
        """Read a uint8 `(28, 28)` image, brought to the size and ink of the training images."""
        features, steps = self._transform(self._like_the_data([image]))
        nearest = np.zeros(0, int)
        if self._n_neighbors:
            nearest = self._classifier.kneighbors(features, self._n_neighbors)[1][0]
        return Reading(
            steps,
            self._classifier.predict(features)[0],
            nearest,
            self.data.images[nearest] / self.data.full_ink,
            self.data.labels[nearest],
        )

    def predict(self, images: list[Array]) -> Array:
        """The answers alone, for many images at once."""
        return self._classifier.predict(self._transform(self._like_the_data(images))[0])

    def example(self) -> tuple[Stages, Reading]:
        """A test digit, to show until something is drawn."""
        return _example(), self.read(_example().image)

    def _like_the_data(self, images: list[Array]) -> Array:
        rows, cols = self.data.images.shape[1:]
        codes = retina_code(images, rows, cols, center=not self._has_margin)
        return codes.reshape(-1, rows, cols) * self.data.full_ink

    def _transform(self, images: Array) -> tuple[Array, dict[str, Array]]:
        values = images.reshape(len(images), -1) if self._wants_rows else images
        outputs = {}
        for name, step in self._steps:
            if step not in (None, "passthrough"):
                values = step.transform(values)
                outputs[name] = np.asarray(values)[0]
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


@cache
def _example() -> Stages:
    digit = load_mnist("test")[0][1]
    return stages_of(1 - digit[..., None] / np.float32(255))
