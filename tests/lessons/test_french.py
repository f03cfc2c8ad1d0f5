"""The French edition: whole, in step with the English one, and chosen by the notebook."""

import ast
import re

import nbformat
import pytest

import labkit
from labkit._engine.language import Sentence, say, say_n, speaking
from labkit._engine.paths import NOTEBOOKS, SOURCES, TRANSLATIONS
from labkit_tools.build import solved_with_outputs
from labkit_tools.catalogues import is_translated, read_catalogue, wanted_texts
from labkit_tools.cli import main
from labkit_tools.editions import edition
from labkit_tools.grading.submissions import read_submission
from labkit_tools.lessons import GLOSSARY, is_coursework, lesson_names
from tests.grading.test_grading import grade, page
from tests.helpers.catalogue_rules import differences

CATALOGUES = [*(SOURCES / "fr").glob("*.po"), *(TRANSLATIONS / "fr").glob("*.po")]
each_notebook = pytest.mark.parametrize("name", lesson_names())


@pytest.fixture(scope="module")
def wanted():
    return wanted_texts("fr")


def test_no_catalogue_is_missing_or_unused(wanted):
    assert set(wanted) == set(CATALOGUES), "run: python start.py translate"


@pytest.mark.parametrize("path", CATALOGUES, ids=lambda path: path.name)
def test_each_entry_is_needed_translated_and_faithful(wanted, path):
    catalogue = read_catalogue(path, "fr")
    entries = [entry for entry in catalogue if entry.id]
    assert {entry.id for entry in entries} == set(wanted[path]), "run: python start.py translate"
    assert not catalogue.obsolete, "delete the entries that begin with #~"
    for entry in entries:
        assert is_translated(entry), entry.id
        pairs = zip(entry.id, entry.string, strict=True)
        for english, french in pairs if entry.pluralizable else [(entry.id, entry.string)]:
            assert not differences(english, french), french


@pytest.mark.parametrize(
    ("english", "french", "fault"),
    [
        ("{n} rows", "{m} lignes", "placeholders"),
        ("Call `f`.", "Appelez `g`.", "code spans"),
        ("[a](01.ipynb)", "[a](fr/01.ipynb)", "links"),
        ("It errs 2.44%.", "Il fait 2,45\xa0%.", "figures"),
    ],
)
def test_an_unfaithful_entry_is_found(english, french, fault):
    assert differences(english, french) == [fault]


def without_texts(cell):
    tree = ast.parse(cell.source.replace('labkit.set_language("fr")', ""))
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            node.values = []
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            node.value = ""
    return ast.dump(tree)


@pytest.mark.parametrize("name", [*lesson_names(), GLOSSARY])
def test_the_student_edition_is_up_to_date_and_has_the_english_ones_code(name):
    french, english = (nbformat.read(NOTEBOOKS / f"{d}/{name}.ipynb", 4) for d in ("fr", "."))
    assert french == edition(SOURCES / f"{name}.md", False, (), "fr"), "run: python start.py build"
    for ours, theirs in zip(french.cells, english.cells, strict=True):
        assert ours.metadata == theirs.metadata
        assert ours.cell_type != "code" or without_texts(ours) == without_texts(theirs)


def headline_numbers(notebook):
    cells = [c for c in notebook.cells if "nbval-check-output" in c.metadata.get("tags", [])]
    outputs = [output for cell in cells for output in cell.outputs]
    text = " ".join(each.get("text") or each.data.get("text/plain", "") for each in outputs)
    return sorted(re.findall(r"\d+(?:\.\d+)?", re.sub(r"(?<=\d)[,\u202f](?=\d{3})", "", text)))


@pytest.mark.slow
@each_notebook
def test_the_solved_edition_gives_the_english_ones_numbers(name):
    french, english = (solved_with_outputs(name, language) for language in ("fr", "en"))
    assert headline_numbers(french) == headline_numbers(english) != []
    if not is_coursework(SOURCES / f"{name}.md"):
        demo = pytest.importorskip("labkit_tools.demo").demo_notebook
        assert len(demo(french).cells) == len(demo(english).cells)


def test_reworded_english_stays_english_and_the_rest_is_french(tmp_path):
    (tmp_path / "fr").mkdir()
    for path in (SOURCES / "fr").glob("0[03]*.po"):
        (tmp_path / "fr" / path.name).write_bytes(path.read_bytes())
    text = (SOURCES / "03_pca.md").read_text("utf-8").replace("## Take-aways", "## Remember")
    (tmp_path / "03_pca.md").write_text(text, "utf-8")
    cells = edition(tmp_path / "03_pca.md", False, (), "fr").cells
    assert "composantes principales" in cells[0].source
    assert any(cell.source.startswith("## Remember") for cell in cells)


def test_numbers_and_plurals_follow_the_language():
    made_earlier = Sentence("code cell {cell}, line {line}: {error}", cell=1, line=2, error="E")
    with speaking("fr"):
        assert say("{n:,}", n=60_000) == "60\u202f000" and "cellule" in say(made_earlier)
    assert (
        say_n("{n:,} row", "{n:,} rows", 1000) == "1,000 rows" and say(made_earlier) == made_earlier
    )
    with pytest.raises(ValueError, match="must be"):
        labkit.set_language("de")


def test_a_french_copy_never_replaces_an_english_one(tmp_path):
    (tmp_path / "03_pca.ipynb").write_text("my work")
    assert main(["copy", str(tmp_path), "--language", "fr"]) == 0
    assert (tmp_path / "03_pca.ipynb").read_text() == "my work"
    assert (tmp_path / "fr/03_pca.ipynb").read_bytes() == (
        NOTEBOOKS / "fr/03_pca.ipynb"
    ).read_bytes()


@each_notebook
def test_a_blank_notebook_holds_no_answer(name):
    blank = read_submission("a", (NOTEBOOKS / f"fr/{name}.ipynb").read_bytes())
    assert blank.language == "fr" and not (blank.conclusion or blank.comments)
    assert not blank.report or (len(blank.report.answers) >= 4 and not blank.report.n_answered)


def test_a_class_of_both_languages_has_one_sheet_and_a_page_in_each(tmp_path):
    files = {}
    for name, folder in {"ada": ".", "zoe": "fr"}.items():
        text = (NOTEBOOKS / folder / "00_start_here.ipynb").read_text("utf-8")
        files[f"{name}.ipynb"] = text.replace("raise NotImplementedError", "return 0").encode()
    rows = grade(tmp_path, files)
    assert [(row["count_ink"], row["attempted"]) for row in rows.values()] == [("0", "1")] * 2
    assert 'lang="en"' in page(tmp_path, "ada") and "not yet right" in page(tmp_path, "ada")
    assert 'lang="fr"' in page(tmp_path, "zoe") and "pas encore correct" in page(tmp_path, "zoe")
