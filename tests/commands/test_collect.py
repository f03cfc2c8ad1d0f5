"""A small round of the project: from photographs, through `labkit collect`, to the ranking."""

import csv
import hashlib
import re
from copy import deepcopy
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from PIL import Image

from labkit._engine.paths import NOTEBOOKS
from labkit.project import check_page, load_writers
from labkit.project.page import read_pages, reader
from labkit_tools.class_data import photos
from labkit_tools.class_data.same_writer import _named_alike
from labkit_tools.cli import main
from tests.helpers import class_photos
from tests.helpers.picture_scenes import encode
from tests.helpers.picture_sheets import sheet_photo

pytestmark = pytest.mark.slow

ODD_NAME = "Zoë &amp; 'co'.JPEG"


@pytest.fixture(scope="module")
def pages():
    return class_photos.writers(6, np.random.default_rng(5), rows=8)


@pytest.fixture(scope="module")
def files(pages):
    rng = np.random.default_rng(6)

    def photo(rows):
        return sheet_photo(rows, rng, side=640, gap=0.7)

    ada = photo(pages[0, :4])
    small = Image.open(BytesIO(ada))
    first, second = (Image.open(BytesIO(photo(rows))) for rows in np.split(pages[4], 2))
    with ZipFile(archive := BytesIO(), "w") as zipped:
        zipped.writestr("scan.png", encode(Image.open(BytesIO(photo(pages[2, :4])))))
    return {
        "ada.jpg": ada,
        "borrowed.jpg": encode(small.resize((small.width * 5 // 4, small.height * 5 // 4)), "JPEG"),
        "Bo Li_12_assignsubmission_file_/first.jpg": photo(pages[1, :4]),
        "Bo Li_12_assignsubmission_file_/second.jpg": photo(pages[5, :4]),  # in another hand
        "cy.zip": archive.getvalue(),
        ODD_NAME: photo([pages[3, 0, :9], *pages[3, 1:4]]),
        "eve.pdf": encode(first, "PDF", save_all=True, append_images=[second], quality=95),
        "turned.jpg": class_photos.turned(ada, "upside down"),
        "cut.jpg": ada[:300],
        "notes.txt": b"Sorry",
    }


@pytest.fixture(scope="module")
def source(files, tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(photos, "read_pages", remembering(read_pages))
        yield folder


def remembering(read):
    """Each test runs the command again, and need not pay again for the pictures."""
    seen = {}

    def remembered(content):
        if content not in seen:
            seen[content] = list(read(content))
        return deepcopy(seen[content])

    return remembered


@pytest.fixture(scope="module")
def output(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("round") / "data"
    assert run(source, folder) == 0
    return folder


def run(source, output, *options):
    return main(["collect", str(source), "--output", str(output), *options])


def both(folder):
    return [load_writers(folder / name) for name in ("train.csv", "hidden.csv")]


def code(content):
    return f"p{hashlib.sha256(content).hexdigest()[:7]}"


def test_every_label_is_right_and_each_hand_has_one_number_on_one_side(output, pages):
    train, hidden = both(output)
    assert (len(set(train[2])), len(set(hidden[2]))) == (3, 2)
    assert not set(train[2]) & set(hidden[2])
    images, labels, writers = map(np.concatenate, zip(train, hidden, strict=True))
    assert len(images) == 270
    hands, _, digits = np.indices(pages.shape[:3]).reshape(3, -1)
    cells = zip(pages.reshape(-1, 28, 28), 10 * hands + digits, strict=True)
    hand, digit = np.divmod(class_photos.true_labels(images, cells), 10)
    assert labels.tolist() == digit.tolist()
    numbers = [np.bincount(writers[hand == each]).argmax() for each in range(6)]
    assert numbers[1] == numbers[5]
    assert np.bincount(writers)[numbers[:5]].tolist() == [40, 80, 40, 30, 80]


def test_the_class_gets_shuffled_numbers_and_nothing_else(output):
    body = (output / "train.csv").read_text().partition("\n")[2]
    assert re.fullmatch(r"[\d,\n]+", body)
    for _, labels, writers in both(output):
        assert np.mean(np.diff(labels) == 1) < 0.3
        assert np.mean(np.diff(writers) == 0) < 0.8


def test_names_and_their_order_decide_nothing(source, output, files, tmp_path):
    with ZipFile(tmp_path / "class.zip", "w") as archive:
        for name, content in reversed(files.items()):
            archive.writestr(name.replace("eve", "Aeve").replace("cy", "zz"), content)
    assert run(tmp_path / "class.zip", tmp_path / "data") == 0
    assert (tmp_path / "data/train.csv").read_bytes() == (output / "train.csv").read_bytes()


def test_the_review_reports_all_that_was_set_aside_and_names_stay_text(output):
    page = (output / "review.html").read_text(encoding="utf-8")
    for words in ("the same page as", "upside down", "but has 9", "damaged", "notes.txt", "page 2"):
        assert words in page
    assert "Zoë &amp;amp; &#39;co&#39;.JPEG" in page
    assert page.count('class="used"') == 27


def test_the_terminal_counts_the_digits_that_deserve_a_look(source, tmp_path, capsys):
    assert run(source, tmp_path / "data") == 0
    misread = sum(np.sum(reader().predict(x) != y) for x, y, _ in both(tmp_path / "data"))
    assert f"reads another digit: {misread}." in capsys.readouterr().out


def test_a_row_or_a_page_can_be_left_out_and_its_copy_does_not_replace_it(source, files, tmp_path):
    codes = [code(files["ada.jpg"]), code(files["eve.pdf"]).upper() + "-2,"]
    assert run(source, tmp_path / "data", "--leave-out", *codes) == 0
    assert sum(len(images) for images, *_ in both(tmp_path / "data")) == 220
    for wrong in "p0000000", f"{codes[0]}-5", f"{codes[0]}-0", "ada.jpg":
        assert run(source, tmp_path / "other", "--leave-out", wrong) == 1
    assert not (tmp_path / "other").exists()


def test_nothing_is_overwritten_or_left_half_written(source, output, tmp_path, monkeypatch):
    before = {path: path.read_bytes() for path in output.iterdir()}
    assert run(source, output) == 1
    assert {path: path.read_bytes() for path in output.iterdir()} == before

    def interrupted(path, content, write=Path.write_bytes):
        if path.name == "hidden.csv":
            raise KeyboardInterrupt
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", interrupted)
    assert run(source, tmp_path / "data") == 130
    assert not list(tmp_path.iterdir())


def test_too_few_writers_give_a_review_and_no_data(source, tmp_path, capsys):
    assert run(source / "ada.jpg", tmp_path / "data") == 1
    assert [path.name for path in (tmp_path / "data").iterdir()] == ["review.html"]
    assert "Fewer than 3 writers" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("names", "joined"),
    [
        (["ada_1.jpg", "Ada page 2.HEIC", "bo.jpg"], True),
        (["ada.jpg", "ada (1).jpg", "bo.jpg"], True),
        (["ada/IMG_7.jpg", "ada/more/x.jpg", "bo/IMG_7.jpg"], True),
        (["all.zip/ada_101_2001_a.jpg", "all.zip/ada_101_2002_b.jpg", "bo_102_2003_a.jpg"], True),
        ([f"IMG_{number}.jpg" for number in range(5)], False),
        ([f"IMG_20270101_08301{number}_HDR.jpg" for number in range(5)], False),
        ([f"group/{name}.jpg" for name in "abcde"], False),
        ([f"student{number}/page.jpg" for number in range(3)], False),
    ],
)
def test_which_names_are_one_students(names, joined):
    assert set(_named_alike(names)) == ({(0, 1)} if joined else set())


def test_a_student_can_test_their_own_photograph(files, capsys):
    check_page(files[ODD_NAME])
    said = capsys.readouterr().out
    assert "Row 1 cannot be used. It needs ten marks, but has 9" in said
    assert "Rows that can be used: 3. You need 8." in said


def test_a_students_notebook_is_scored_on_the_hidden_writers(output, tmp_path):
    notebook = (NOTEBOOKS / "11_project.ipynb").read_text(encoding="utf-8")
    line = "return starter(train_images, train_labels, new_images)"
    assert line in notebook
    (work := tmp_path / "work").mkdir()
    (work / "ada.ipynb").write_text(notebook.replace(line, "return [3] * len(new_images)"), "utf-8")
    sheet, hidden = tmp_path / "marks.csv", output / "hidden.csv"
    arguments = ["--output", str(sheet), "--hidden", str(hidden), "--trust"]
    assert main(["grade", str(work), *arguments]) == 0
    (row,) = csv.DictReader(sheet.read_text(encoding="utf-8-sig").splitlines())
    assert float(row["error"]) == pytest.approx(0.9)
