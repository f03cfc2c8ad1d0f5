"""Saving and restyling the lessons' figures."""

import numpy as np
import pytest
from PIL import Image

from labkit import plots


@pytest.fixture(autouse=True)
def shown(monkeypatch):
    bundles = []
    monkeypatch.setattr("labkit.plots.figure.display", lambda data, **_: bundles.append(data))
    return bundles


def curve():
    plots.curves([1, 2], {"a": [3, 4]}, xlabel="cost in $, or $", ylabel="y", alt="It rises.")


@pytest.mark.parametrize(
    ("name", "start"), [("a.png", b"\x89PNG"), ("é/a.SVG", b"<?xml"), ("a.pdf", b"%PDF")]
)
def test_the_last_figure_is_saved_in_the_format_of_its_name(tmp_path, name, start):
    plots.digits([np.eye(3)])
    plots.save(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_a_restyled_figure_is_what_is_shown_and_saved(tmp_path, shown):
    curve()
    figure = plots.last_figure()
    figure.set_facecolor("red")
    plots.show()
    assert shown[0]["image/png"] != shown[1]["image/png"]
    assert shown[1]["text/plain"] == "It rises."
    curve()
    plots.save(tmp_path / "first.png", figure)
    plots.save(tmp_path / "last.png")
    corners = [Image.open(tmp_path / f"{n}.png").getpixel((0, 0))[:3] for n in ("first", "last")]
    assert corners == [(255, 0, 0), (255, 255, 255)]


def test_an_older_figure_is_never_saved_for_one_that_failed(tmp_path):
    curve()
    with pytest.raises(ValueError, match="must end in"):
        plots.save(tmp_path / "notes.ipynb")
    with pytest.raises(ValueError):
        plots.curves([1], {"a": [3, 4]}, xlabel="x", ylabel="y")
    with pytest.raises(ValueError, match="no figure yet"):
        plots.save(tmp_path / "a.png")
    assert not list(tmp_path.iterdir())


def test_a_colour_bar_gives_the_scale_of_the_signed_images_beside_it():
    def limits():
        axes = plots.last_figure().axes[0]
        bars = [bar.get_ylim() for bar in axes.child_axes]
        return [image.get_clim() for image in axes.images], bars

    weak, strong = np.eye(3) - 0.5, -250 * np.eye(3)
    plots.digits([weak, strong], signed=True)
    assert limits() == ([(-250, 250)] * 2, [(-250, 250)])
    plots.image_rows({"weak": [weak], "strong": [strong]}, signed=True)
    assert limits() == ([(-0.5, 0.5), (-250, 250)],) * 2
    plots.digits([np.eye(3)])
    assert limits() == ([(0, 1)], [])


def test_a_diagram_shows_every_layer_and_joins_it_fully_to_the_next():
    plots.layers({"in": 4, "deep": 1000, "latent": 2, "out": 1}, alt="Layers.")
    axes = plots.last_figure().axes[0]
    texts = [text.get_text() for text in axes.texts]
    assert texts == ["in\n4", "deep\n1,000", "latent\n2", "out\n1"]
    assert [len(links.get_segments()) for links in axes.collections[:3]] == [4 * 12, 12 * 2, 2]


def test_learning_curves_draw_training_as_a_line_and_validation_as_points():
    plots.learning_curves({"a": [[1, 9, 8], [2, 5, 7]]}, ylabel="error", alt="They fall.")
    lines = plots.last_figure().axes[0].lines
    drawn = [(line.get_linestyle(), list(line.get_ydata())) for line in lines]
    assert drawn == [("-", [9, 5]), ("None", [8, 7])]
