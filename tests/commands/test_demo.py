import base64
import io
import re

import nbformat
import numpy as np
import pytest
from nbformat import v4
from PIL import Image

from labkit import plots, widgets
from labkit._engine.paths import NOTEBOOKS
from labkit.widgets.controls import DEMO_VARIABLE
from labkit_tools.cli import main
from labkit_tools.lessons import lesson_files
from tests.helpers.extras import require_extra

require_extra("demo")

from labkit_tools.demo import demo_notebook  # noqa: E402


def tagged(source, *outputs, **cues):
    return v4.new_code_cell(source, metadata={"tags": ["demo"], **cues}, outputs=list(outputs))


def printed(text):
    return v4.new_output("stream", text=text)


def slides(*cells):
    return sources(demo_notebook(v4.new_notebook(cells=list(cells))), "markdown")


def words(*cells):
    return [" ".join(re.sub("<[^>]*>", " ", slide).split()) for slide in slides(*cells)]


@pytest.fixture
def figure(monkeypatch):
    """The saved output of three blank images under these titles."""

    def saved(*titles):
        outputs = []

        def keep(data, metadata, raw):
            outputs.append(v4.new_output("display_data", data, metadata=metadata))

        monkeypatch.setattr("labkit.plots.figure.display", keep)
        plots.digits(np.zeros((3, 4, 4)), titles)
        return outputs[0]

    return saved


def sources(notebook, kind):
    return [cell.source for cell in notebook.cells if cell.cell_type == kind]


@pytest.mark.parametrize("path", lesson_files(NOTEBOOKS / "solutions"), ids=lambda path: path.stem)
def test_each_lesson_shows_its_figures_and_its_live_widgets(path):
    lesson = nbformat.read(path, as_version=4)
    chosen = [cell for cell in lesson.cells if "demo" in cell.metadata.get("tags", [])]
    pictures = [o.data for cell in chosen for o in cell.outputs if "image/png" in o.get("data", {})]
    stills = [data for data in pictures if data["text/plain"].startswith("An explorer")]
    demo = demo_notebook(lesson)
    page, code = "\n".join(sources(demo, "markdown")), "\n".join(sources(demo, "code"))
    assert page.startswith(f"# {path.stem[:2]}")
    assert list(dict.fromkeys(re.findall('base64,([^"]+)', page))) == [
        data["image/png"].strip() for data in pictures if data not in stills
    ]
    assert len(re.findall(r"widgets\.\w+\(", code)) == len(stills) > 0
    shown = [each for each in sources(demo, "code") if not each.startswith("%%capture\n")]
    assert "Using " not in page and all(each.startswith("widgets.") for each in shown)


@pytest.mark.parametrize("path", lesson_files(NOTEBOOKS / "solutions"), ids=lambda path: path.stem)
def test_the_teaching_guide_scripts_every_slide_by_its_number(path):
    guide = (NOTEBOOKS.parent / "docs" / "teaching.md").read_text(encoding="utf-8")
    script = guide.split(f"### {path.stem[:2]} ")[1].split("###")[0]
    rows = re.findall(r"^\| (\d+)\D?(\d*) \| (.*)", script, re.M)
    said = {n: text for a, b, text in rows for n in range(int(a), int(b or a) + 1)}
    cells = demo_notebook(nbformat.read(path, as_version=4)).cells
    numbers = np.cumsum([cell.cell_type == "markdown" for cell in cells])
    assert list(said) == list(range(2, numbers[-1] + 1))
    for number, cell in zip(numbers, cells, strict=True):
        assert cell.cell_type != "code" or said[number].startswith(("The explorer", "The pad"))


def test_each_slide_stands_under_the_heading_of_its_section():
    assert words(
        v4.new_markdown_cell("## Empty\n\nProse."),
        v4.new_code_cell("1", outputs=[printed("untagged")]),
        v4.new_markdown_cell("## Full\n\n### Exercise"),
        tagged("2", printed("3 < 4\n")),
        tagged("3", v4.new_output("execute_result", {"text/plain": "3"})),
    ) == ["## Full 3 &lt; 4", "## Full 3"]


def test_a_question_comes_first_on_the_previous_slide_of_its_section():
    assert words(
        tagged("1", printed("clue")),
        tagged("2", printed("answer"), ask="<Why>?"),
        v4.new_markdown_cell("## Next"),
        tagged("3", printed("so"), ask="How?"),
    ) == ["clue", "&lt;Why&gt;? clue", "&lt;Why&gt;? answer", "## Next How?", "## Next How? so"]


def test_a_question_is_never_put_on_the_answer_to_another():
    slides = words(tagged("1", printed("a"), ask="Why?"), tagged("2", printed("b"), ask="How?"))
    assert slides == ["Why?", "Why? a", "How?", "How? b"]


def test_the_covers_hide_all_of_the_answers_and_nothing_else(figure):
    def pixels(output):
        png = base64.b64decode(output.data["image/png"])
        return np.array(Image.open(io.BytesIO(png)).convert("L"))

    output = figure("a\nis 10", "b\nis 27", "c\nis 38")
    asked, answered = slides(tagged("1", output, ask="Which?", hide="is [0-9]"))
    assert "Which?" in asked and "labkit-cover" not in answered
    one, other = pixels(output), pixels(figure("a\nis 94", "b\nis 65", "c\nis 41"))
    covered = np.zeros(one.shape, bool)
    for box in re.findall(r"left:(.+?)%;top:(.+?)%;width:(.+?)%;height:(.+?)%", asked):
        x, y, width, height = np.rint(np.array(box, float) * np.tile(one.shape[::-1], 2) / 100)
        covered[int(y) : int(y + height), int(x) : int(x + width)] = True
    assert (one != other).any() and not (one != other)[~covered].any()
    renamed = pixels(figure("o\nis 10", "h\nis 27", "e\nis 38"))
    assert (one != renamed).any() and not (one != renamed)[covered].any()


def test_a_pattern_that_hides_nothing_is_refused(figure):
    with pytest.raises(ValueError, match='hide="distance" matches no text'):
        slides(tagged("1", figure("a", "b", "c"), hide="distance"))


def test_each_figure_of_a_cell_has_a_slide(figure):
    both = slides(tagged("1", figure("a", "b", "c"), figure("d", "e", "f")))
    assert [slide.count("<img") for slide in both] == [1, 1]


def test_the_retina_explorer_keeps_each_new_image_secret(monkeypatch):
    monkeypatch.setenv(DEMO_VARIABLE, "1")
    explorer = widgets.retina_explorer(function=print)
    assert "own" not in explorer.controls and "labelled" not in explorer.wait().caption
    explorer.controls["shown"].value = True
    assert "labelled 7" in explorer.wait().caption
    explorer.controls["digit"].value = 43
    assert "labelled" not in explorer.wait().caption


def test_the_kmeans_explorer_starts_without_the_names_only_in_a_demo(monkeypatch):
    for_students = widgets.kmeans_explorer().picture.value
    monkeypatch.setenv(DEMO_VARIABLE, "1")
    explorer = widgets.kmeans_explorer()
    assert explorer.picture.value != for_students
    explorer.controls["named"].value = True
    assert explorer.picture.value == for_students


def test_a_widget_gets_its_arguments_as_they_are_at_that_point_of_the_lesson():
    cells = [
        v4.new_code_cell("sizes = [1]"),
        v4.new_code_cell("sizes.append(2)"),
        tagged("widgets.some_explorer(sizes)"),
        v4.new_code_cell("sizes.append(3)"),
    ]
    *preparation, _ = sources(demo_notebook(v4.new_notebook(cells=cells)), "code")
    exec("".join(preparation).replace("%%capture", ""), variables := {})
    assert variables["sizes"] == [1, 2]


def test_an_unknown_lesson_is_answered_with_the_known_ones(capsys):
    assert main(["demo", "42"]) == 1
    assert "03_pca" in capsys.readouterr().err
