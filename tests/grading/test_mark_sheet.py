"""Rows, notes and sheets, from given verdicts. No notebook is run."""

import csv
import io
from pathlib import Path

import pytest

from labkit._engine.paths import NOTEBOOKS
from labkit.checker.verdict import Status, Verdict
from labkit_tools.grading.likeness import note_likeness
from labkit_tools.grading.pages import feedback_page
from labkit_tools.grading.results import Marked, Result
from labkit_tools.grading.rows import Row, columns_for, exercises_of, rows_for
from labkit_tools.grading.sheet import new_sheet, read_saved_sheet
from labkit_tools.grading.submissions import Submission, read_submission

RELEASED = (Path(__file__).parents[1] / "released/marks-1.csv").read_bytes()
FIVE, SIX = exercises_of(["05"]), exercises_of(["06"])


def right(checked, unchecked=()):
    names = [*checked, *unchecked]
    return Marked({n: Result(Verdict(n, Status.RIGHT, ""), checked=n in checked) for n in names})


def row_of(file, cells=(), names=FIVE):
    return rows_for([Submission(file, list(cells))], [right(names)])[0][0]


@pytest.mark.parametrize(
    ("marked", "lessons", "total"),
    [
        (right(SIX, ["distance"]), ["06"], len(SIX)),
        (right([*SIX, "distance"]), ["06"], len(SIX)),
        (right(SIX, FIVE), ["06"], len(SIX)),  # all of k-means, pasted in to compare with
        (right([], [*FIVE, "count_ink"]), ["05"], len(FIVE)),
        (right(FIVE + SIX), ["05", "06"], len(FIVE + SIX)),
    ],
)
def test_only_the_notebooks_own_lesson_earns_marks(marked, lessons, total):
    rows, _ = rows_for([Submission("a")] * 4, [marked, *[right(FIVE)] * 3])
    assert (rows[0].lessons, len(rows[0].right)) == (lessons, total)


def test_a_lone_helper_does_not_move_a_notebook_out_of_the_classs_lesson():
    rows, lessons = rows_for([Submission("a")] * 4, [right([], ["distance"]), *[right(SIX)] * 3])
    assert lessons == rows[0].lessons == ["06"] and not rows[0].right
    assert rows[0].notes(SIX) == ["distance: not counted, from another lesson"]


def test_one_notebook_of_another_lesson_does_not_take_over_a_class_that_was_set_a_few_exercises():
    rows, lessons = rows_for([Submission("a")] * 4, [right(SIX), *[right(FIVE[:2])] * 3])
    assert lessons == ["05"] and [len(row.right) for row in rows] == [len(SIX), 2, 2, 2]


@pytest.mark.parametrize(
    ("fives", "sixes", "lessons"),
    [(3, 1, ["05"]), (40, 3, ["05"]), (1, 1, ["05", "06"]), (30, 8, ["05", "06"])],
)
def test_a_lesson_that_few_handed_in_gets_no_columns(fives, sixes, lessons):
    marked = [right(FIVE)] * fives + [right(SIX)] * sixes
    assert rows_for([Submission("a")] * len(marked), marked)[1] == lessons


def test_an_exercise_that_the_edition_leaves_out_earns_nothing_and_costs_nothing():
    handed_out = Submission("a", ['labkit.progress(without=["distance", "inertia"])'])
    rows, lessons = rows_for([handed_out, handed_out, Submission("b")], [right(FIVE)] * 3)
    assert [(len(row.right), len(row.exercises)) for row in rows] == [(11, 11), (11, 11), (13, 13)]
    assert rows[0].notes(FIVE) == [] and "it leaves out no exercise" in rows[2].notes(FIVE)[0]
    assert set(FIVE) - set(columns_for(rows[:2], lessons)) == {"distance", "inertia"}


def test_an_exercise_with_no_column_is_named():
    (note,) = row_of("a").notes(FIVE[1:])
    assert note == f"{FIVE[0]}: counted in its total, but this sheet has no such column"


def test_ready_made_code_is_noted_through_a_helper():
    cells = [
        "from sklearn.metrics import accuracy_score as score\nfrom labkit import check, plots",
        "def helper(a, b):\n    return score(a, b)",
        "def accuracy(a, b):\n    return helper(a, b)",
        "def inertia(X):\n    plots.digits(X)  # not sklearn\n    return X.score",
    ]
    note_likeness([row := row_of("a", cells)], [])
    assert row.remarks == ["accuracy: it uses ready-made code (score)"]


def test_copies_and_versions_are_noted_to_the_instructor_alone():
    solved = (NOTEBOOKS / "solutions/05_kmeans_from_scratch.ipynb").read_bytes()
    long = "def kmeans(points, centers):\n" + "".join(f"    x{n} = f({n})\n" for n in range(8))
    natural = [f"def {name}(a, b):\n    return np.mean(a == b)" for name in FIVE[:-1]]
    natural += ["def distance(u, v):\n    s = 0\n    for x in u - v:\n        s += x\n    return s"]
    rows = [
        row_of("copier.ipynb", read_submission("", solved).cells),
        row_of("ada.ipynb", [long]),
        row_of("bob.ipynb", ["%%time\n" + long.replace(" = ", "=").replace("\n", "  # mine\n\n")]),
        row_of("cy.ipynb", [*natural, long.replace("x", "y")]),
        row_of("cy_v2.ipynb", [*natural, long.replace("x", "y")]),
        row_of("di.ipynb", natural),
        row_of("ed.ipynb", natural),
    ]
    note_likeness(rows, [])
    (copied,), *remarks = [row.remarks for row in rows]
    assert "kmeans" in copied and copied.endswith("identical to the solutions")
    shared = ", ".join(FIVE[:-1])
    assert remarks == [
        ["kmeans: identical to bob.ipynb"],
        ["kmeans: identical to ada.ipynb"],
        ["another version from this student: cy_v2.ipynb", f"{shared}: identical to cy_v2.ipynb"],
        ["another version from this student: cy.ipynb", f"{shared}: identical to cy.ipynb"],
        [],
        [],
    ]
    assert b"bob" not in feedback_page(rows[1])


def test_short_answers_count_beside_two_longer_ones_and_no_note_is_cut():
    def answers(lengths):
        pairs = zip(FIVE, lengths, strict=False)
        return [f"def {name}(a):" + "\n    a += 1" * lines for name, lines in pairs if lines]

    rows = [row_of(file, answers([2, 3, 1, 1, 1])) for file in "ab"]
    note_likeness(rows, [])
    assert rows[0].remarks == [f"{', '.join(FIVE[:5])}: identical to b"]
    rows = [row_of(f"s{n}x", answers([0] * n + [8])) for n in range(5)]
    note_likeness([*rows, copier := row_of("copier", answers([8] * 5))], [])
    assert len(copier.remarks) == 5


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("solutions/0*.ipynb")), ids=lambda p: p.stem)
def test_every_lessons_solutions_are_recognised_unless_they_are_one_line(path):
    cells = read_submission("", path.read_bytes()).cells
    note_likeness([row := row_of("a", cells, names := exercises_of([path.name[:2]]))], [])
    assert row.remarks == [f"{', '.join(names)}: identical to the solutions"] * (len(names) > 1)


@pytest.mark.parametrize(
    ("conclusion", "noted"), [("I don't know.", False), ("Words. " * 20, True)]
)
def test_an_identical_conclusion_is_noted_if_it_is_long(conclusion, noted):
    row = Row(Submission("a", conclusion=conclusion), Marked(), [])
    note_likeness([row], [Submission("b", conclusion=conclusion)])
    assert row.remarks == ["conclusion: identical to b"] * noted


@pytest.mark.parametrize("name", ["=A1", "+A1", "-A1", "@A1", "\t=A1", "a;=A1", 'a;"=A1', "a\n=A1"])
@pytest.mark.parametrize("separator", ",;")
def test_no_cell_is_a_formula_whichever_separator_excel_expects(name, separator):
    content = new_sheet(rows_for([Submission(name, problem=name)], [Marked()])[0], [])
    assert content.startswith(b"\xef\xbb\xbf")
    for row in csv.reader(content.decode().splitlines(), delimiter=separator):
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row)


@pytest.mark.parametrize("late", ["Zoë.ipynb", "李.ipynb"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("separator", ",;\t")
def test_a_released_sheet_edited_in_excel_takes_a_late_row(tmp_path, separator, encoding, late):
    header, *rows = csv.reader(RELEASED.decode("utf-8-sig").splitlines())
    header = ["Élève", " File", *reversed(header[1:]), "oral; /20"]
    rows = [["René", row[0], *reversed(row[1:]), '0,5 "bien"\nà revoir'] for row in reversed(rows)]
    table = [["Notes, TP 5"], [], header, *rows, [""] * len(header), ["Moyenne", "", "=A1"]]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(table)
    (path := tmp_path / "g.csv").write_bytes(text.getvalue().rstrip().encode(encoding))

    saved = read_saved_sheet(path)
    assert saved.has_row("solved/03_pca.ipynb") and not saved.has_row(late)
    content = saved.with_rows([row_of(late, names=FIVE[:9])])
    if (encoding, late) == ("cp1252", "李.ipynb"):
        encoding = "utf-8-sig"
    else:
        assert content.startswith(path.read_bytes())
    *kept, added = csv.reader(io.StringIO(content.decode(encoding), ""), delimiter=separator)
    expected = dict.fromkeys(header, "") | dict.fromkeys(FIVE, "0") | dict.fromkeys(FIVE[:9], "1")
    expected |= {"Élève": "", " File": late, "total": "9", "notes": "", "oral; /20": ""}
    assert kept == table and dict(zip(header, added, strict=True)) == expected


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "headings"),
        (b"PK\x03\x04\x00\x81\xff", "headings"),
        (b"name,distance,total\n", "headings"),
        (b"file,distance,total,Total\n", "two `total`"),
        (b"file,spread,total\n", "--exercises"),
        (b'file,distance,total\n"ada,1,1\n', "quotation marks"),
    ],
)
def test_a_sheet_that_cannot_take_a_row_says_why(tmp_path, content, words):
    (tmp_path / "g.csv").write_bytes(content)
    with pytest.raises(ValueError, match=words):
        read_saved_sheet(tmp_path / "g.csv")
