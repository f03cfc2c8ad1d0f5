import bz2
import gzip
import re
import struct
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat
from sklearn.datasets import load_digits

import labkit
from labkit import read_digits
from labkit._engine.paths import DATA
from labkit.reading.files import csv_rows

IMAGES, LABELS = (part[:120] for part in labkit.load_mnist("test"))
PIXELS = IMAGES.reshape(len(IMAGES), -1)
NAMES = [f"pixel{i}" for i in range(784)]
GRID_NAMES = [f"{r}x{c}" for r in range(1, 29) for c in range(1, 29)]
XY_NAMES = [f"x{c}y{r}" for r in range(28) for c in range(28)]
FIRST = np.column_stack([LABELS, PIXELS]).tolist()
LAST = np.column_stack([PIXELS, LABELS]).tolist()


def table(rows, delimiter=",", cell="{}"):
    return "".join(delimiter.join(map(cell.format, row)) + "\n" for row in rows)


def sorted_by_name(names):
    return table(np.array([["label", *names], *FIRST])[:, np.argsort(["a", *names])])


def beside(column, rows=PIXELS):
    return table([cell, *row] for cell, row in zip(column, rows, strict=False))


def idx(array, code=0x08):
    return struct.pack(f">HBB{array.ndim}I", 0, code, array.ndim, *array.shape) + array.tobytes()


@pytest.fixture
def save(tmp_path):
    def write(content, name="digits"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


PLAIN = table(FIRST)
HEADED = table([["label", *NAMES], *FIRST])
SPELLINGS = {
    "plain": PLAIN,
    "header": HEADED,
    "label last": table([[*NAMES, "Class"], *LAST]),
    "label last, unusual name": table([[*NAMES, "chiffre"], *LAST]),
    "quoted labels": table([[f'"{row[0]}"', *row[1:]] for row in FIRST]),
    "all quoted": table([["label", *NAMES], *FIRST], cell='"{}"'),
    "gzip": gzip.compress(PLAIN.encode()),
    "semicolons": table(FIRST, ";"),
    "tabs": table(FIRST, "\t"),
    "spaces after commas": table(FIRST, ", "),
    "savetxt": table(FIRST, " ", "{:.18e}"),
    "BOM and CRLF": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "empty rows": "\n" + PLAIN.replace("\n", "\n\n" + "," * 784 + "\n"),
    "title": "My digits, 2024" + "," * 783 + "\n\n" + HEADED,
    "title, no header": "My digits\n" + PLAIN,
    "Latin-1 title": "Données\n".encode("latin-1") + HEADED.encode(),
    "12.0": table(FIRST, cell="{}.0"),
    "12,0": table(FIRST, ";", "{},0"),
    "trailing commas": PLAIN.replace("\n", ",\n"),
    "no last newline": PLAIN.rstrip(),
    "numbered columns": table([range(785), *FIRST]),
    "numbered pixels": table([[*range(784), "label"], *LAST]),
    "extra column": table([["label", *NAMES, "writer"], *([*row, "Ada"] for row in FIRST)]),
    "sorted by name": sorted_by_name(NAMES),
    "1x1 sorted by name": sorted_by_name(GRID_NAMES),
    "x0y0 sorted by name": sorted_by_name(XY_NAMES),
    "numbers sorted by name": sorted_by_name([str(i) for i in range(784)]),
    "x0y0": table([["label", *XY_NAMES], *FIRST]),
    "aligned": table(FIRST, " ", "{:4}"),
    "single quotes": table(FIRST, cell="'{}'"),
    "row numbers": table([["", "label", *NAMES], *([5000 + i, *r] for i, r in enumerate(FIRST))]),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_digits(save, spelling):
    images, labels = read_digits(save(SPELLINGS[spelling]))
    np.testing.assert_array_equal(images, IMAGES, strict=True)
    np.testing.assert_array_equal(labels, LABELS, strict=True)
    assert images.flags.writeable


@pytest.mark.parametrize(
    "rows", [PIXELS, [NAMES, *PIXELS], [["id", *NAMES], *FIRST]], ids=["bare", "header", "id"]
)
def test_a_file_without_labels(save, rows):
    images, labels = read_digits(save(table(rows)))
    np.testing.assert_array_equal(images, IMAGES)
    assert labels is None


def test_one_row_and_text_labels(save):
    assert read_digits(save(table(FIRST[:1])))[1].tolist() == [7]
    assert read_digits(save("coat,1,9,3,0\nbag,0,0,5,5"))[1].tolist() == ["coat", "bag"]


def test_labels_that_may_come_last_are_not_guessed(save):
    small = load_digits()
    first = save(table(np.column_stack([small.target, small.data]).astype(int)), "first")
    last = save(table(np.column_stack([small.data, small.target]).astype(int)), "last")
    with pytest.raises(ValueError, match="label_column=-1"):
        read_digits(last)
    for images, labels in read_digits(first), read_digits(last, label_column=-1):
        np.testing.assert_array_equal(images, small.images)
        np.testing.assert_array_equal(labels, small.target)


def test_label_column_by_name(save):
    path = save("a,b,Kind,c,d\n1,2,7,3,4\n")
    images, labels = read_digits(path, label_column="kind")
    assert (images.tolist(), labels.tolist()) == ([[[1, 2], [3, 4]]], [7])
    for missing in "sort", 5, 1.5:
        with pytest.raises(ValueError, match="no column"):
            read_digits(path, label_column=missing)


@pytest.mark.parametrize("line", [1, 2, 110])
@pytest.mark.parametrize(
    "cell", ["", "256", "1000", "-1", "0.5", "x", "nan", "inf", "1 2", "1_0", "٣", "#", "٣x"]
)
def test_a_bad_cell_is_reported_with_its_place(save, line, cell):
    rows = [list(row) for row in FIRST]
    rows[line - 1][300] = cell
    with pytest.raises(ValueError, match=f"line {line}, column 301 "):
        read_digits(save(table(rows)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN[:-20], "line 120 has 775 cells"),
        ("\n" + table([FIRST[0], [*FIRST[1], 0]]), "line 3 has 786 cells, but line 2 has 785"),
        (table([FIRST[0][:-5], *FIRST]), "line 1 has 780 cells"),
        (table([["?", *FIRST[0][1:]], *FIRST]), "line 1 has the label '\\?'"),
        (table([["", *FIRST[0][1:]], *FIRST]), "line 1 has an empty label"),
        (table([["label", *NAMES], ["NA"] * 785, *FIRST]), "line 2, column 2"),
        (table([[*row[:-1], ""] for row in FIRST]), "one pixel short"),
        (table([range(65), [0] * 65]), "column names or an image"),
        (table([["label", *NAMES]]), "no row of numbers"),
        (table([range(785)]), "no images"),
        (beside(["é", "è"] * 9).encode("cp1252"), "line 1 has lost letters.*CSV UTF-8"),
        (beside(["один", "ноль"] * 9).encode("cp1252", "replace"), "lost letters"),
        (beside(range(120)), "ids or file names"),
        (beside(range(1, 6)), "ids or file names"),
        (beside(["one.png", "two.png"]), "ids or file names"),
        (table([["sample", *NAMES]]) + beside(f"s{i}" for i in range(99)), "ids or file names"),
        (beside([*"abab", "Total"]), "line 5 is a row of totals"),
        (table([*(PIXELS // 128), (PIXELS // 128).sum(axis=0)]), "last row is the total"),
        (table([*FIRST, np.sum(FIRST, axis=0)]), "line 121, .* row of totals"),
        (table([*row, 0] for row in PIXELS), "first column or the last"),
        (table(IMAGES[0, 6:22, 6:22]), "one image saved as a grid"),
        (table(IMAGES[0, 6:23, 6:23]), "one image saved as a grid"),
        (table(IMAGES[0, ::3, ::3]), "one image saved as a grid"),
        (b"\x89HDF\r\n\x1a\n\0", "neither IDX nor UTF-8"),
        ("7 1:-1 2:0.5\n", "LIBSVM file with load_svmlight_file"),
        ("", "empty"),
        ("\n<!DOCTYPE html><title>404</title>", "web page"),
        (b"PK\x03\x04\0\0", "Unzip"),
        (PLAIN.encode("utf-16"), "UTF-16"),
        (gzip.compress(PLAIN.encode())[:-30], "cut short"),
        (gzip.compress(b"0" * 2**23), "past the limit"),
        (idx(IMAGES)[:-1], "cut short"),
        (idx(IMAGES) + b"\0", "longer than"),
        (idx(IMAGES[:, :20]), "square"),
        (idx(IMAGES[:0]), "empty"),
        (idx(LABELS.astype("u1")), "holds labels"),
        (idx((IMAGES / 255).astype(">f4"), 0x0D), "image 0 has the value"),
        (struct.pack(">4I", 0x803, 2**31, 28, 28), "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "file",
)
def test_refusals_name_the_file_and_the_cause(save, content, message):
    with pytest.raises(ValueError, match=f"digits.gz: .*{message}"):
        read_digits(save(content, "digits.gz"))


def test_csv_size_limit(save, monkeypatch):
    monkeypatch.setattr(csv_rows, "MOST_DATA_BYTES", 10_000)
    with pytest.raises(ValueError, match="limit of 10,000 pixels"):
        read_digits(save(PLAIN))


@pytest.mark.parametrize("names", [["é", "è"] * 9, ["a", "a'", "l'un"] * 5, list(range(10))])
def test_labels_come_back_as_written(save, names):
    assert read_digits(save(beside(names)))[1].tolist() == names


def test_doubts_are_settled_by_a_name_or_label_column(save):
    assert read_digits(save(beside(range(120))), label_column=0)[1].tolist() == list(range(120))
    images, _ = read_digits(save(table([*row, 0] for row in PIXELS)), label_column=-1)
    np.testing.assert_array_equal(images, IMAGES)
    files = table([["filename", *NAMES]]) + beside(f"{i}.png" for i in range(120))
    assert read_digits(save(files))[1] is None


def test_the_guide_loads_the_formats_that_are_refused(save, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small = IMAGES[:, 6:22, 6:22]
    usps = small.reshape(-1, 256) / 127.5 - 1
    np.savetxt("zip.train", np.column_stack([LABELS, usps]), "%.4f")
    sparse = [[f"{i}:{value}" for i, value in enumerate(row, 1)] for row in usps]
    save(bz2.compress(beside(LABELS + 1, sparse).replace(",", " ").encode()), "usps.bz2")
    head = "% Digits\n@RELATION mnist\n" + "".join(f"@ATTRIBUTE {name} real\n" for name in NAMES)
    save(head + "@ATTRIBUTE class {0,1,2,3,4,5,6,7,8,9}\n@DATA\n" + table(LAST), "mnist_784.arff")
    np.savez("mnist.npz", x_train=IMAGES, y_train=LABELS)
    savemat("mnist-original.mat", {"data": PIXELS.T, "label": LABELS.astype(float)})

    guide = (Path(__file__).parents[2] / "docs/your-own-data.md").read_text(encoding="utf-8")
    imports, *recipes = re.findall(r"```python\n(.*?)```", guide.split("### Other f")[1], re.S)
    refusals = ["from 0 to 255", "bzip2", "ARFF", "NumPy", "MATLAB"]
    for recipe, refusal in zip(recipes, refusals, strict=True):
        with pytest.raises(ValueError, match=refusal):
            read_digits(recipe.split('"')[1])
        exec(imports + recipe, loaded := {})
        np.testing.assert_allclose(loaded["images"], small if "16" in recipe else IMAGES, atol=0.01)
        np.testing.assert_array_equal(loaded["labels"], LABELS, strict=True)


def test_idx_as_mnist_ships():
    read = read_digits(DATA / "t10k-images-idx3-ubyte.gz", DATA / "t10k-labels-idx1-ubyte.gz")
    for ours, expected in zip(read, labkit.load_mnist("test"), strict=True):
        np.testing.assert_array_equal(ours, expected, strict=True)


def test_idx_of_wider_numbers_transposed(save):
    path = save(idx(IMAGES.transpose(0, 2, 1).astype(">i4"), 0x0C), "misnamed.csv")
    images, labels = read_digits(path, transpose=True)
    np.testing.assert_array_equal(images, IMAGES, strict=True)
    assert labels is None


def test_arguments_that_do_not_go_together(save):
    images, labels = save(idx(IMAGES), "images"), save(idx(LABELS[:7].astype("u1")), "labels")
    with pytest.raises(ValueError, match="not hold 120 integer labels"):
        read_digits(images, labels)
    with pytest.raises(ValueError, match="no label_column"):
        read_digits(images, label_column=0)
    with pytest.raises(ValueError, match="labels of its own"):
        read_digits(save(PLAIN), labels)
    with pytest.raises(ValueError, match="name of a file"):
        read_digits(images, LABELS)
    with pytest.raises(FileNotFoundError):
        read_digits(images.with_name("absent"))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_damaged_idx_is_refused_or_read_as_written(save, pack):
    rng = np.random.default_rng(0)
    refused = 0
    for _ in range(400):
        content = bytearray(pack(idx(IMAGES[:3])))
        for place in rng.integers(24, size=rng.integers(1, 3)):
            content[place] = rng.choice([0, 1, 2, 3, 8, 13, 28, 255, rng.integers(256)])
        content = content[: rng.integers(len(content))] if rng.random() < 0.2 else content
        try:
            images, _ = read_digits(save(content))
        except ValueError as error:
            assert str(error).endswith(".")  # one of our sentences, not a library's
            refused += 1
        else:
            assert images.tobytes() == (content[16:] if pack is bytes else IMAGES[:3].tobytes())
    assert 100 < refused < 400
