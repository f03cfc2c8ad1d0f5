"""The images that an explorer works on: the student's own, or MNIST."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from labkit._engine import Array
from labkit._engine.checks import as_labels
from labkit._engine.image_checks import as_images
from labkit._engine.language import Sentence, refusal
from labkit.reading.mnist import load_mnist
from labkit.retina import retina_code


@dataclass
class Pictures:
    """`(n, height, width)` images, their `(n,)` labels, and the value of the darkest ink."""

    images: Array
    labels: Array
    full_ink: float

    def codes(self, size: int, center: bool = True, count: int | None = None) -> Array:
        """`(count, size²)`: the retina codes of the first images."""
        return retina_code(self.images[:count], size, center=center, max_value=self.full_ink)

    def examples(self, count: int) -> Array:
        """The indices of up to `count` images, of as many different classes as there are."""
        firsts = np.unique(self.labels, return_index=True)[1]
        others = np.setdiff1d(np.arange(min(count, len(self.images))), firsts)
        return np.concatenate([firsts, others])[:count]


def pictures(
    images: ArrayLike | None,
    labels: ArrayLike | None,
    needs_labels: bool = False,
    at_least: int = 1,
    most: int | None = None,
) -> Pictures:
    """Check the student's data, and copy the first `most` images so that they cannot change."""
    if images is None:
        if labels is not None:
            raise refusal("There are labels but no images. Pass the images first.")
        images, labels = load_mnist()
    images = as_images(images)
    if len(images) < at_least:
        text = Sentence("This explorer needs at least {least} images, not {count}.")
        raise refusal(text, least=at_least, count=len(images))
    if labels is None and not needs_labels:
        labels = np.full(len(images), "?")
    labels, images = as_labels(labels, len(images))[:most].copy(), images[:most].copy()
    return Pictures(images, labels, max(float(images.max()), 0) or 1)
