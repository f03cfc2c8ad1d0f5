"""Figures and explorers in French."""

import re

import pytest
from matplotlib import font_manager
from sklearn.datasets import load_digits

from labkit import plots, widgets
from labkit._engine.language import speaking
from labkit._engine.paths import TRANSLATIONS
from labkit.widgets import canvas
from labkit_tools.catalogues import read_catalogue

NARROW = "\N{NARROW NO-BREAK SPACE}"


@pytest.mark.parametrize(("language", "tick"), [("en", "60,000"), ("fr", f"60{NARROW}000")])
def test_thousands_on_an_axis_do_not_read_as_decimals(language, tick):
    with speaking(language):
        plots.curves([0, 1], {"inertia": [0, 60_000]}, xlabel="k", ylabel="inertia")
        assert tick in [label.get_text() for label in plots.last_figure().axes[0].get_yticklabels()]


def test_default_texts_take_the_language_of_the_moment(capsys):
    with speaking("fr"):
        plots.digits([[[0, 1], [-1, 0]]], signed=True)
    assert "Des images de chiffres." in capsys.readouterr().out
    assert plots.last_figure().axes[0].child_axes[0].get_ylabel() == "valeur"


@pytest.mark.parametrize("bold", [False, True])
def test_the_fonts_have_every_french_character(bold):
    catalogue = read_catalogue(TRANSLATIONS / "fr" / "screen.po", "fr")
    used = set(map(ord, NARROW + "".join(each.string for each in catalogue if each.id)))
    of_figures = font_manager.findfont(font_manager.FontProperties(weight=700 if bold else 400))
    for file in (of_figures, canvas._font(14, bold).path):
        assert used <= font_manager.get_font(file).get_charmap().keys()


@pytest.mark.parametrize(
    "name", ["retina", "overlap", "pca", "autoencoder", "kmeans", "knn", "code_map"]
)
def test_an_explorer_draws_french_words_that_stay_on_the_card(name, monkeypatch):
    words, paste, mask_of = set(), canvas.Canvas._paste_text, canvas._text_mask

    def checked_paste(card, mask, x, y, align, shade):
        width = mask.width / canvas.SHARPNESS
        assert 0 <= x - align * width <= canvas.WIDTH - width
        paste(card, mask, x, y, align, shade)

    def recorded_mask(text, size, bold):
        words.add(text)
        return mask_of(text, size, bold)

    monkeypatch.setattr(canvas.Canvas, "_paste_text", checked_paste)
    monkeypatch.setattr(canvas, "_text_mask", recorded_mask)
    digits = load_digits()
    with speaking("fr"):
        frame = getattr(widgets, f"{name}_explorer")(digits.images[:60], digits.target[:60]).wait()
    assert len(words) > 5
    assert not re.findall(r"(?i)\b(?:the|of|is|and|from|with)\b", " ".join([frame.caption, *words]))
