"""What the pages of a report show."""

import base64
import csv
import io
import json
import re

import numpy as np
import pytest
from PIL import Image

from labkit._engine.paths import NOTEBOOKS
from labkit_tools.coursework import HOW_TO_WRITE
from labkit_tools.grading import cell_outputs
from labkit_tools.grading.cell_outputs import read_outputs
from labkit_tools.grading.likeness import note_likeness
from labkit_tools.grading.pages import feedback_page
from labkit_tools.grading.results import Marked
from labkit_tools.grading.rows import Row
from labkit_tools.grading.sheet import new_sheet
from labkit_tools.grading.submissions import read_submission
from tests.grading.test_grading import grade, page

ATTACK = '"><script>alert(1)</script>'
LONG = "The overlap falls as the grid grows, until a shift of one pixel matters. " * 2


def cell(kind, source, *outputs, **metadata):
    return {"cell_type": kind, "source": source, "outputs": list(outputs), "metadata": metadata}


def shown(**data):
    data = {kind.replace("_", "/"): value for kind, value in data.items()}
    return {"output_type": "display_data", "data": data}


def png():
    Image.new("L", (40, 30)).save(buffer := io.BytesIO(), "PNG")
    return base64.b64encode(buffer.getvalue()).decode()


def row(*cells, file="a", name="Ada", number="7"):
    cells = [cell("code", f"NAME = {name!r}  # yours\nNUMBER = {number!r}"), *cells]
    submission = read_submission(file, json.dumps({"cells": cells}).encode())
    code = [each for each in cells if each["cell_type"] == "code"]
    outputs = {number: read_outputs(each["outputs"]) for number, each in enumerate(code)}
    return Row(submission, Marked(outputs=outputs), ["09"])


def question(number, answer="", label="Answer", **metadata):
    metadata = metadata or {"deletable": False}
    return [
        cell("markdown", f"**Question {number}.** Why {number}?", **metadata),
        cell("markdown", f"**{label} {number}.** {answer}", tags=["answer"], **metadata),
    ]


def blank_report(name="10_clustering_report"):
    notebook = json.loads((NOTEBOOKS / f"{name}.ipynb").read_bytes())
    tags = [each["metadata"].get("tags", []) for each in notebook["cells"]]
    return notebook, [number for number, each in enumerate(tags) if "answer" in each]


@pytest.mark.parametrize("lost", [[], ["deletable"], ["deletable", "tags"]])
def test_nothing_that_a_student_wrote_is_lost(lost):
    notebook, answers = blank_report()
    cells = notebook["cells"]
    for each in cells:
        each["metadata"] = {k: v for k, v in each["metadata"].items() if k not in lost}
    pasted = cell("markdown", "## My choice\nk-NN.") | {"attachments": {"a": {"image/png": png()}}}
    cells.insert(answers[5] + 1, pasted)
    cells.insert(answers[4], cell("markdown", "Above the label."))
    cells.insert(answers[3] + 1, cell("code", "It is in a code cell."))
    cells[answers[2] - 1]["source"].append(" Typed into the question.")
    figure = next(n for n, each in enumerate(cells) if "# Figure 1" in "".join(each["source"]))
    cells.insert(figure + 1, cell("markdown", "Under a figure."))
    submission = read_submission("a", json.dumps(notebook).encode())

    assert [answer.strip("~\n") for answer in submission.report.answers] == [
        *("", "", ""),
        *("It is in a code cell.", "Above the label.", "## My choice\nk-NN."),
    ]
    html = feedback_page(Row(submission, Marked(), ["10"])).decode()
    assert "answered: 3 of 6" in html and html.count("Not answered") == 3 and "<img" in html
    assert "Under a figure." in html and "Typed into the question." in html


@pytest.mark.parametrize("label", ["Réponse", "Antwort"])
def test_answers_are_found_by_their_tags(label):
    report = row(*question(1, "", label), *question(2, "**Oui.**", label)).submission.report
    assert report.answers == ["", "**Oui.**"]


def test_outputs_arrive_as_pictures_and_text_only(monkeypatch):
    outputs = [
        shown(image_png=png()) | {"metadata": {"image/png": {"width": ATTACK}}},
        shown(image_png=ATTACK),
        shown(text_html="<table onclick=1>", text_plain="size  rate\n" + ATTACK),
        shown(**{"image_svg+xml": "<svg onload=1>"}),
        shown(application_javascript="alert(2)"),
        *[{"output_type": "stream", "name": "stdout", "text": "x" * 10**4}] * 100,
        *(None, {"output_type": "display_data", "data": 3}, shown(image_png=[1])),
    ]
    cells = [cell("code", f"# Figure 1. {ATTACK}", *outputs), cell("code", "# Table 2. Empty")]
    html = feedback_page(row(*cells, *question(1), name=ATTACK)).decode()
    assert html.count("<img") == 1 and "size  rate" in html and "shows nothing" in html
    assert not any(word in html for word in ("<script", "<svg", "onclick", "alert(2)"))
    assert len(html) < 20_000
    monkeypatch.setattr(cell_outputs, "MOST_PIXELS", 1000)
    assert b"too large" in feedback_page(row(*cells, *question(1)))


@pytest.mark.slow
def test_the_page_shows_what_the_code_computes_from_the_classs_file(tmp_path, small_digits):
    """A neighbour's finished report is handed in under a new name, with its saved outputs."""
    X, y = small_digits[0][:150], small_digits[1][:150]
    np.savetxt(tmp_path / "ours.csv", np.column_stack([y, X]), "%d", ",")
    text = (NOTEBOOKS / "instructors/10_clustering_report.ipynb").read_text("utf-8")
    text = text.replace('Model answer\\"', 'Ada\\"').replace("# Table 1.", "# Table 1. Mine:")
    text = text.replace('"data = None', "\"data = labkit.read_digits('C:/me/ours (1).csv')")
    options = ["--trust", "--data", str(tmp_path / "ours.csv")]
    (marks,) = grade(tmp_path, {"ada.ipynb": text.encode()}, options).values()

    own = page(tmp_path, "ada")
    (with_model,) = [path.read_text("utf-8") for path in tmp_path.glob("g-with-model-results/*")]
    code = re.search(r"Sample (\w+), of Ada", own)[1]
    assert marks["total"] == "3" and f"but its own is {code}" in marks["notes"]
    assert "120 training images" in own and "797 training" not in own and "error:" not in own
    assert "The model" not in own and with_model.count("<img") == 2 * own.count("<img") > 0
    table = re.search(r"Table 1. Mine:[^<]*</figcaption>\s*(<(pre|img).*?)</figure>", own, re.S)[1]
    assert with_model.count(table.strip()) == 2


def test_saved_outputs_of_another_sample_are_noted():
    report = row(cell("code", "sample", shown(text_plain="Sample 95C5E1, of")), *question(1))
    assert report.notes([])[1:] == []
    report.marked.outputs[1] = read_outputs([shown(text_plain="Sample 0A1B2C, of")])
    assert report.notes([])[1] == "its saved outputs are of sample 95C5E1, but its own is 0A1B2C"


def test_a_shared_identity_or_long_answer_is_noted_for_the_instructor_alone():
    rows = [
        row(*question(1, LONG + " So."), *question(2, "Yes."), file="ada", name="Zoé Li"),
        row(*question(1, "Other."), file="bob", name="li  zoe"),
        row(*question(1, LONG.upper() + "\nso"), file="cy", name="=Cy", number="8"),
        *(row(*question(2, "Yes."), file=file, name="", number="") for file in ("di", "ed")),
    ]
    note_likeness(rows, [])
    assert rows[0].remarks == ["name, number: identical to bob", "answer 1: identical to cy"]
    assert not rows[3].remarks and "not filled in" in " ".join(rows[3].notes([]))
    assert b"bob" not in feedback_page(rows[0])
    cy = list(csv.DictReader(new_sheet(rows, []).decode("utf-8-sig").splitlines()))[2]
    assert (cy["student_name"], cy["student_number"], cy["answered"]) == ("'=Cy", "8", "1")


def page_of(*cells):
    return feedback_page(row(*cells)).decode()


@pytest.mark.parametrize(
    ("typed", "html"),
    [
        ("2*2 is worse than 3*3", "2*2 is worse than 3*3"),
        ("n*(d+1)*k, 10**2 and 20**2", "n*(d+1)*k, 10**2 and 20**2"),
        ("*not* 2*2 but **3*3**", "<em>not</em> 2*2 but <strong>3*3</strong>"),
    ],
)
def test_a_star_that_multiplies_is_not_taken_for_italics(typed, html):
    assert html in page_of(*question(1, typed))


@pytest.mark.parametrize("typed", ["", "Size 10."])
def test_what_is_typed_into_the_instructions_belongs_to_the_answer(typed):
    asked, answer = question(1, deletable=False)
    instructions = cell("markdown", typed + HOW_TO_WRITE, tags=["instructions"], deletable=False)
    [found] = row(asked, instructions, answer).submission.report.answers
    assert found == typed


def test_results_are_shown_but_not_help_or_what_a_progress_bar_leaves():
    html = page_of(
        cell("code", "plots.table?", shown(text_plain="Signature")),
        cell("code", "hint(fit_pca)\ncheck(fit_pca)\n", shown(text_plain="a verdict")),
        cell("code", "check(fit_pca)\nprint(axes)", shown(text_plain="56 axes")),
        cell("code", "# Figure 3. Errors\nfit()", shown(text_html=[]), shown(image_png=png())),
        *question(1),
    )
    assert "56 axes" in html and "<img" in html
    assert not any(words in html for words in ("Signature", "a verdict", "not shown"))


def test_a_table_in_markdown_or_html_is_shown_as_its_text():
    as_html = shown(text_plain="<IPython.core.display.HTML object>", text_html="<td onclick=1>7%")
    as_markdown = shown(text_plain="<IPython.core.display.Markdown object>", text_markdown="| 9% |")
    html = page_of(cell("code", "# Table 1", as_html, as_markdown), *question(1))
    assert "7%" in html and "| 9% |" in html and "onclick" not in html and "IPython" not in html


def test_the_page_has_the_code_that_the_rubric_asks_about():
    html = page_of(cell("code", "def fit_pca(X, share):\n    return PCA(share < 1)"), *question(1))
    assert "return PCA(share &lt; 1)" in html.split("<details")[2]
