"""Which rows of a page may be labelled by place, and the digits that notebook 11 starts with."""

from difflib import SequenceMatcher

import numpy as np
import pytest
from sklearn.datasets import load_digits

import labkit
from labkit._engine.paths import SOURCES
from labkit.project import load_writers
from labkit.project.page import PLACES, judge_page
from labkit.project.writers import as_csv
from labkit_tools.grading.marking import PROJECT_SECONDS
from labkit_tools.grading.supervisor import MOST_MEMORY
from tests.helpers import class_photos


@pytest.fixture(scope="module")
def pages():
    return class_photos.writers(3, np.random.default_rng(11), rows=6)


def judged(rows):
    def size(image):
        return [np.ptp(places) + 1 for places in np.nonzero(image > 60)]

    return judge_page([np.array(r) for r in rows], [np.array([size(i) for i in r]) for r in rows])


@pytest.mark.parametrize("slip", class_photos.SLIPS)
def test_a_row_with_a_slip_is_set_aside_and_the_others_are_used(pages, slip, random):
    for page in pages:
        spoilt = [image for image, _ in class_photos.with_slip(page[0], slip, random)]
        problems = [row.problem for row in judged([spoilt, *page[1:]]).rows]
        expected = "out of step" if len(spoilt) == 10 else f"ten marks, but has {len(spoilt)}."
        assert expected in problems[0] and problems[1:] == [""] * 5


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda page: np.rot90(np.rot90(page), axes=(2, 3)), "upright"),
        (lambda page: page[::-1, ::-1, ::-1, ::-1], "upside down"),
        (lambda page: page[:, ::-1, :, ::-1], "mirrored"),
        (lambda page: page[::-1, :, ::-1], "mirrored"),
        (lambda page: np.tile(page.swapaxes(0, 1), (1, 2, 1, 1))[:, :10], "down the columns"),
        (class_photos.LAYOUTS["1 to 0"], "from 1 to 0"),
        (class_photos.LAYOUTS["9 to 0"], "do not read 0 to 9"),
        (lambda page: page[:, [0, 1, 2, 3, 5, 4, 6, 7, 8, 9]], "do not read 0 to 9"),
        (lambda page: page[:, 1:], "No row has exactly ten"),
    ],
)
def test_a_faulty_page_is_set_aside_with_its_cause(pages, change, words):
    page = judged(change(pages[0]))
    assert words in page.problem
    assert not page.usable


def test_hard_digits_and_unusual_styles_stay(pages):
    page = pages[0].copy()
    page[:, 1] = pages[1][:, 7]  # every 1 is like a 7
    page[2, 4], page[3, 2] = pages[1][0, 9], pages[1][0, 3]
    rows = judged(page).usable
    assert len(rows) == 6
    assert sum(np.sum(row.read != PLACES) for row in rows) >= 8


def test_the_stand_in_writers_are_runs_of_one_sequence_of_labels():
    images, labels, writers = load_writers()
    assert (images.shape, images.dtype, images.max()) == ((1797, 28, 28), np.uint8, 255)
    assert labels.tolist() == load_digits().target.tolist()
    runs = [labels[writers == writer].tolist() for writer in np.unique(writers)]
    assert len(runs) == 14
    for run in runs:
        assert SequenceMatcher(None, run, runs[0], autojunk=False).ratio() > 0.94
        assert run[:3] in ([0, 1, 2], [1, 2, 3])  # one run has lost its first image
    assert "different 13" in load_digits().DESCR


def test_the_file_is_read_by_read_digits_and_one_without_writers_is_refused(tmp_path):
    data = [each[::20] for each in load_writers()]
    (path := tmp_path / "train.csv").write_bytes(as_csv(*data))
    np.testing.assert_equal(list(load_writers(path)), data)
    np.testing.assert_equal(list(labkit.read_digits(path)), data[:2])
    text = path.read_text()
    path.write_text("\n".join(line.rpartition(",")[0] for line in text.splitlines()))
    with pytest.raises(
        ValueError, match="make no square image"
    ):  # the writer is never taken for a pixel
        labkit.read_digits(path)
    path.write_text(text.replace("writer", "id"))
    with pytest.raises(ValueError, match="not the class's file"):
        load_writers(path)


def test_the_notebook_states_the_limits_that_marking_uses():
    limits = f"{PROJECT_SECONDS:.0f} seconds of processor time and {MOST_MEMORY >> 30} GB"
    assert limits in (SOURCES / "11_project.md").read_text(encoding="utf-8")
