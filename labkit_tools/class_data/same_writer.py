"""Which photographs show one page, or one student's pages.

In doubt they are joined, or one student could be in both train.csv and hidden.csv.
"""

import re
from collections import defaultdict

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial.distance import cdist

from labkit_tools.class_data.photos import ENDING, Photo
from labkit_tools.grading.students import platform_name, student_of

MOST_PAGES = 4  # a folder or a name with more photographs than this is not one student's
PAGE_NUMBER = re.compile(r"[\W_]*((?<![^\W_])(page|p|sheet|photo)[\W_]*)?\d+\W*$")
CAMERA_NAME = re.compile(r"(?i)(img|mvimg|pxl|screenshot)_\d{8}_")  # like a Canvas file name
SAME_ROW = 0.15  # per digit; in scikit-learn's digits, a writer's rows are at least 0.19 apart


def find_writers(photos: list[Photo]) -> list[list[Photo]]:
    """Group the photographs by writer, and set aside those that repeat another's page."""
    groups = DisjointSet(range(len(photos)))
    for first, second in _named_alike([photo.file for photo in photos]):
        groups.merge(first, second)
    seen, owners = np.empty((0, 0)), np.empty(0, int)  # the rows so far, and their photographs
    readable = [i for i, photo in enumerate(photos) if photo.page.usable]
    for i in sorted(readable, key=lambda i: -len(photos[i].page.usable)):  # the better copy stays
        rows = np.array([row.features.ravel() for row in photos[i].page.usable]) / np.sqrt(10)
        seen = seen.reshape(-1, rows.shape[1])
        matches, others = np.nonzero(cdist(rows, seen) < SAME_ROW)
        if 2 * len(set(matches)) >= len(rows):
            original = int(np.bincount(owners[others]).argmax())
            photos[i].page.problem = f"It shows the same page as {photos[original].file}."
            groups.merge(i, original)
        else:
            seen, owners = np.vstack([seen, rows]), np.append(owners, [i] * len(rows))
    return [[photos[i] for i in sorted(group)] for group in groups.subsets()]


def _named_alike(files: list[str]) -> list[tuple[int, int]]:
    """Pairs with one name on a platform, in one small folder, or named like ada_1 and ada_2."""
    students, folders, names = defaultdict(list), defaultdict(list), defaultdict(list)
    for i, file in enumerate(files):
        if (match := platform_name(file)) and not CAMERA_NAME.match(match[0]):
            students[student_of(file)].append(i)
            continue
        parts = file.split("/")
        for depth in range(1, len(parts)):
            folders[student_of("/".join(parts[:depth]))].append(i)
    # A folder that holds everything is the class's, however small the class.
    own = [each for each in folders.values() if len(each) <= min(MOST_PAGES, len(files) - 1)]
    placed = {i for each in [*students.values(), *own] for i in each}
    for i in sorted(set(range(len(files))) - placed):
        name = ENDING.sub("", files[i].rpartition("/")[2])
        name = name if CAMERA_NAME.match(name) else student_of(name)
        names["whole", name].append(i)
        names["without a number", PAGE_NUMBER.sub("", name)].append(i)
    own += [each for each in names.values() if len(each) <= min(MOST_PAGES, len(files) - 1)]
    return [(each[0], i) for each in [*students.values(), *own] for i in each[1:]]
