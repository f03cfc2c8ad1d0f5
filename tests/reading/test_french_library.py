"""The library's refusals, progress bars and cards in French."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_digits

import labkit
from labkit._engine.language import speaking
from labkit._engine.progress_bar import ProgressBar
from labkit.project import check_page
from labkit_tools.grading.reports import SAMPLE_CODE


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: labkit.overlap_rate([[1], [2]], None), "pas d’étiquettes"),
        (lambda: labkit.KMeans(3).fit([[1], [2]]), "n_clusters=3 est trop grand"),
        (lambda: labkit.retina_code(np.ones((3, 5)), 2), r"images a la forme \(3, 5\)"),
        (lambda: labkit.read_picture(b"text"), "pas une image lisible"),
    ],
)
def test_a_refusal_is_in_french(call, words):
    with speaking("fr"), pytest.raises(ValueError, match=words):
        call()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "digits.csv\xa0: ce fichier est vide"),
        (b"\x93NUMPY", "fichier NumPy avec np.load"),
        (b"1,0,0,0,0\n2,0,300,0,0\n", "colonne 3, contient '300'. Les pixels doivent"),
    ],
)
def test_a_file_is_refused_in_french(content, words, tmp_path):
    (path := tmp_path / "digits.csv").write_bytes(content)
    with speaking("fr"), pytest.raises(ValueError, match=words):
        labkit.read_digits(path)


def test_a_sample_is_the_same_in_french_and_marking_finds_its_code():
    digits = load_digits()
    english = labkit.personal_sample("Zoé", 7, (digits.images, digits.target), condition=True)
    with speaking("fr"):
        french = labkit.personal_sample("Zoé", 7, (digits.images, digits.target), condition=True)
        text, html = repr(french), french._repr_html_()
    assert text.startswith(f"Échantillon {english.code}, de Zoé")
    assert SAMPLE_CODE.findall(text) == SAMPLE_CODE.findall(html) == [english.code]
    assert french.condition != english.condition


def test_a_page_is_checked_in_french(capsys):
    Image.new("L", (200, 200), 255).save(blank := BytesIO(), "PNG")
    with speaking("fr"):
        check_page(blank.getvalue())
    assert "Cette photo est inutilisable. Aucun chiffre" in capsys.readouterr().out


def test_a_progress_bar_takes_the_language_of_the_moment():
    with speaking("fr"):
        assert ProgressBar("")._label == "Calcul en cours"
