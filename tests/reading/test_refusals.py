"""A file that cannot be read: a sentence in a notebook, and the usual exception in a program."""

import errno
import pickle

import nbformat
import pytest
from PIL import Image

import labkit
from labkit.reading.picture_file import open_picture
from labkit_tools.kernels import run_notebook


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("L", (99, 99), 255).save("My_Digit.jpeg")
    (tmp_path / "digits.csv").write_text("<html>")
    (tmp_path / "photos").mkdir()


@pytest.mark.parametrize("read", [labkit.read_picture, open_picture, labkit.read_digits])
@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("my_digit.jpg", 'Did you mean "My_Digit.jpeg"?'),
        ("my digit", 'Did you mean "My_Digit.jpeg"?'),
        ("digit.csv", 'Did you mean "digits.csv"?'),
        ("seven.jpeg", "Put it there"),
        ("photos", "is a folder"),
        ("fotos/seven.jpg", "There is no folder"),
        ("photos\three.jpg", "Write / between folders"),
    ],
)
def test_a_wrong_name_is_explained(read, name, words):
    with pytest.raises(OSError) as refusal:  # noqa: PT011 - its kind depends on the system
        read(name)
    sentence = " ".join(refusal.value._render_traceback_())
    assert words in sentence
    assert refusal.value.__notes__ == [sentence]


def test_a_program_gets_the_usual_exception_even_from_another_process():
    with pytest.raises(FileNotFoundError) as refusal:
        labkit.read_picture("seven.jpg")
    error = pickle.loads(pickle.dumps(refusal.value))
    assert (type(error), error.errno) == (FileNotFoundError, errno.ENOENT)
    assert error.filename == "seven.jpg"


def test_a_notebook_shows_only_the_advice_and_other_errors_keep_their_traceback():
    starts = {
        'labkit.read_picture("My_Digit.jpeg")': "My_Digit.jpeg: No digit was found",
        'labkit.read_picture("digits.csv")': "digits.csv: This file is not a picture",
        'labkit.read_picture("seven.jpg")': 'There is no file "seven.jpg"',
        'labkit.read_digits("digits.csv")': "digits.csv: this is a web page",
        'labkit.load_mnist("validation")': "split must be",
    }
    cells = [nbformat.v4.new_code_cell(code) for code in ["import labkit", *starts, 'int("x")']]
    run_notebook(nbformat.v4.new_notebook(cells=cells), allow_errors=True)
    *refusals, other = (cell.outputs[0].traceback for cell in cells[1:])
    for lines, start in zip(refusals, starts.values(), strict=True):
        assert lines[0].startswith(start)
        assert len(lines) <= 4
    assert "Traceback" in "".join(other)
