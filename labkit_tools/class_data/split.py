"""From writers to the two files."""

import numpy as np

from labkit.project.page import PLACES
from labkit.project.writers import as_csv
from labkit_tools.class_data.photos import Photo

FEWEST_WRITERS = 3  # one to hide, and two to validate by writer


def split(groups: list[list[Photo]]) -> tuple[dict[str, list[Photo]], dict[str, bytes]]:
    """Number the writers, and hide a third. Return each file's photographs, and its content.

    The random numbers are seeded by the photographs' contents, which the class does not have. Names
    have no effect, and in a second run with one page more or less, few writers change files.
    """
    used = ([photo for photo in group if photo.page.usable] for group in groups)
    groups = [sorted(group, key=lambda photo: photo.digest) for group in used if group]
    if len(groups) < FEWEST_WRITERS:
        return {}, {}
    groups.sort(key=lambda group: group[0].digest)
    random = np.random.default_rng([int(photo.digest, 16) for group in groups for photo in group])
    for group, number in zip(groups, random.permutation(len(groups)), strict=True):
        for photo in group:
            photo.writer = int(number) + 1
    hidden = round(len(groups) / 3)
    parts = {"train.csv": sum(groups[hidden:], []), "hidden.csv": sum(groups[:hidden], [])}
    return parts, {name: _shuffled_csv(photos, random) for name, photos in parts.items()}


def _shuffled_csv(photos: list[Photo], random: np.random.Generator) -> bytes:
    photos = sorted(photos, key=lambda photo: photo.digest)
    images = np.concatenate([row.images for photo in photos for row in photo.page.usable])
    writers = np.repeat([photo.writer for photo in photos for _ in photo.page.usable], 10)
    order = random.permutation(len(images))
    return as_csv(images[order], np.resize(PLACES, len(images))[order], writers[order])
