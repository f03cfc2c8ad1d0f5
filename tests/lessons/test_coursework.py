"""Coursework: blank for students, true on other data, and marked as itself."""

import csv
import re

import nbformat
import pytest
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier

from labkit import check, hint, overlap_rate, plots, retina_code, use
from labkit._engine.paths import NOTEBOOKS, SOURCES
from labkit.checker import commands
from labkit.checker.registry import all_exercises
from labkit_tools.cli import main
from labkit_tools.coursework import fit_to_edition
from labkit_tools.editions import edition
from labkit_tools.lessons import is_coursework, lesson_files
from tests.helpers.cells import cell as run_cell

COURSEWORK = [source for source in lesson_files(SOURCES, ".md") if is_coursework(source)]
FEATURES, CLUSTERING = SOURCES / "09_features_report.md", SOURCES / "10_clustering_report.md"
each_piece = pytest.mark.parametrize("source", COURSEWORK, ids=lambda source: source.stem)


def tagged(notebook, tag):
    return [cell.source for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


def filled_in(source, data):
    """The filled-in edition, with its data named as a student would name it."""
    notebook = edition(source, solved=True)
    first = next(cell for cell in notebook.cells if cell.cell_type == "code")
    first.source = first.source.replace("\ndata = None", f"\ndata = {data}")
    return notebook


@each_piece
def test_the_blank_edition_asks_in_order_and_gives_nothing_away(source):
    blank, text = edition(source, solved=False), source.read_text(encoding="utf-8")
    asked = re.findall(r"\*\*Question (\d+)\.\*\*", text)
    assert asked == [str(number + 1) for number in range(len(asked))]
    assert tagged(blank, "answer") == [f"**Answer {number}.** " for number in asked]
    (identity,) = tagged(blank, "identity")
    assert 'NAME = ""' in identity and 'NUMBER = ""' in identity
    assert not re.search(r"<details|\buse\(|# paste:", "\n".join(c.source for c in blank.cells))
    exercises = [e for e in all_exercises().values() if e.lesson == source.name[:2]]
    assert re.findall(r"# exercise: (\w+)", text) == [e.name for e in exercises]
    assert all(exercise.coursework for exercise in exercises)


@pytest.mark.parametrize(
    ("above", "mark", "blank"),
    [
        ("# Table 1. Sizes\n", "# your code", "# Replace this line with your code."),
        ("def f():\n", "    # your code", "    raise NotImplementedError"),
        ("def f():\n", "    # your code, or: return 1", "    return 1"),
    ],
)
def test_what_follows_the_mark_is_only_in_the_filled_in_edition(above, mark, blank):
    cells = [nbformat.v4.new_code_cell(f"{above}{mark}\nsecret") for _ in range(2)]
    fit_to_edition(cells[0], solved=False)
    fit_to_edition(cells[1], solved=True)
    assert cells[0].source.startswith(above + blank) and "secret" not in cells[0].source
    assert cells[1].source == above + "secret"


def test_no_command_hands_out_a_filled_in_edition(tmp_path, capsys):
    assert main(["copy", str(tmp_path), "--solutions"]) == 0
    for source in COURSEWORK:
        (copy,) = tmp_path.rglob(f"{source.stem}*")
        assert nbformat.read(copy, as_version=4) == edition(source, solved=False)
        assert not list(NOTEBOOKS.glob(f"solutions/{source.stem}*"))  # the site's and demos' source


def test_neither_use_nor_a_hint_stands_in_for_the_student(monkeypatch):
    monkeypatch.setattr(commands, "_last_checked", {})

    def fit_pca(X, share):
        raise NotImplementedError

    assert not check(fit_pca).passed
    with pytest.raises(ValueError, match="is coursework"):
        use(fit_pca)
    assert "runs on without it" not in [hint(fit_pca).message for _ in range(3)][-1]


@pytest.fixture
def run_on_odd_data(tmp_path, monkeypatch, random):
    """Runs a filled-in report on 23 images of 5 × 5, one of them blank, with text labels."""
    lines = [["kind", *(f"p{i}" for i in range(25))], ["dot", *[0] * 25]]
    lines += [[kind, *random.integers(0, 256, 25)] for kind in ["bar", "étoile"] * 11]
    path = tmp_path / "odd.csv"
    path.write_text("\n".join(";".join(map(str, line)) for line in lines), encoding="utf-8")
    monkeypatch.setattr(commands, "_last_checked", {})
    monkeypatch.setattr("labkit.autoencoder.DEFAULT_STEPS", 20)

    def run(source):
        tables, names = [], {}
        monkeypatch.setattr(plots, "table", lambda _, rows: tables.append(rows))
        for cell in filled_in(source, f"labkit.read_digits({str(path)!r})").cells:
            if cell.cell_type == "code":
                exec(cell.source, names)
        return names, tables, eval("progress()", names).message

    return run


def test_the_features_report_holds_on_odd_data(run_on_odd_data):
    names, tables, progress = run_on_odd_data(FEATURES)
    assert progress.startswith("5 of 5")
    images, labels = names["images"], names["labels"]
    for row, size in zip(tables[0], [2, 3, 7, 10, 15, 20], strict=True):
        codes = [retina_code(images, size, center=center) for center in (True, False)]
        assert row[2:] == [f"{overlap_rate(X, labels):.2%}" for X in codes]
    X = retina_code(images, 10, center=names["center"])
    assert [row[1] for row in tables[1]] == [PCA(s).fit(X).n_components_ for s in names["shares"]]
    for row, model in zip(tables[3], names["models"].values(), strict=True):
        sums = names["codes"] @ model.coefs_[0]  # the logit, but for a shift and a scale
        assert row[3] == f"{overlap_rate(sums, labels):.2%}"


def test_the_clustering_report_holds_on_odd_data_and_counts_no_pasted_function(run_on_odd_data):
    names, tables, progress = run_on_odd_data(CLUSTERING)
    assert progress.startswith("3 of 3")
    X, labels, k = names["X"], names["labels"], names["k"]
    assert names["inertias"][-1] == pytest.approx(KMeans(k, init=X[:k], tol=0).fit(X).inertia_)
    for count, share, _ in tables[-1]:
        model = KNeighborsClassifier(count).fit(X, labels)
        assert share == f"{model.score(names['X_test'], names['test_labels']):.1%}"


@pytest.mark.slow
def test_each_report_is_marked_as_itself_without_its_data_file(tmp_path):
    handed_in, missing = tmp_path / "in", 'labkit.read_digits("absent.csv")'
    handed_in.mkdir()
    reusing = filled_in(CLUSTERING, missing)
    reusing.cells += [
        nbformat.v4.new_code_cell(code)
        for code in [
            "check(kmeans), check(predict_digit), check(accuracy)",
            "def cluster_accuracy(X_test, truth, centers, names):\n"
            "    return accuracy([predict_digit(x, centers, names) for x in X_test], truth)",
        ]
    ]
    notebooks = {"a": filled_in(FEATURES, missing), "b": reusing, "c": edition(CLUSTERING, False)}
    for name, notebook in notebooks.items():
        nbformat.write(notebook, handed_in / f"{name}.ipynb")
    sheet = tmp_path / "grades.csv"
    assert main(["grade", str(handed_in), "--output", str(sheet), "--trust"]) == 0
    rows = list(csv.DictReader(sheet.read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["total"], row["out_of"]) for row in rows] == [("5", "5"), ("3", "3"), ("0", "3")]
    assert not [row for row in rows if "another lesson" in row["notes"]]


def test_a_wrong_function_pasted_from_a_lesson_is_blamed_and_costs_no_mark():
    pasted = """
def accuracy(predicted, truth): return 100 * np.mean(np.array(predicted) == truth)
def cluster_accuracy(X_test, truth, centers, names):
    return accuracy([names[((centers - x) ** 2).sum(axis=1).argmin()] for x in X_test], truth)
verdict = labkit.check(cluster_accuracy)
"""
    verdict = run_cell(pasted)["verdict"]
    assert verdict.passed and verdict.waits_for == ("accuracy",)
