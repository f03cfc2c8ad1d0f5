"""The code map explorer: every image as two numbers, and any two numbers as an image."""

import math
from copy import deepcopy
from functools import lru_cache
from typing import Any

import ipywidgets
import numpy as np
from numpy.typing import ArrayLike

import labkit
from labkit._engine import Array
from labkit._engine.language import Sentence, say
from labkit.widgets import code_map_card as card
from labkit.widgets.canvas import BLUE, Canvas, Point
from labkit.widgets.code_map_plane import Plane
from labkit.widgets.controls import checkbox, in_a_demo, menu, reveal, row_of, slider
from labkit.widgets.explorer import Explorer, Frame, Frames
from labkit.widgets.pictures import Pictures, pictures
from labkit.widgets.pointer import Pointer

MAPPED = 10_000  # the first images: these are placed, and the overlap rate is theirs
MOST_NAMED = 30  # the commonest classes


def code_map_explorer(
    images: ArrayLike | None = None, labels: ArrayLike | None = None, *, model: Any = None
) -> "CodeMap":
    """Move a point over PCA's map and an autoencoder's, or slide from one digit to another.

    `model` is a `DeepAutoencoder(2)` that was fitted on `retina_code(images, 20)`, or on retina
    codes of another size. Without it, one is trained first.
    """
    data = pictures(images, labels, needs_labels=True, at_least=2)
    if model is None:
        X = data.codes(max(2, min(20, *data.images.shape[1:])))
        model = labkit.DeepAutoencoder(2, l2=0.01, random_state=0)  # l2 makes a rounder map
        return CodeMap(X, data.labels, model.fit(X))
    model = deepcopy(model)  # a later cell may fit it again
    return CodeMap(_rows_for(model, data), data.labels, model)


class CodeMap(Explorer):
    """The point lies on the path between two images, until the pointer takes it elsewhere."""

    def __init__(self, X: Array, labels: Array, model: Any) -> None:
        self._X, self._labels = X[:MAPPED].copy(), labels[:MAPPED]
        self._images = self._X.reshape(-1, *[math.isqrt(X.shape[1])] * 2)
        classes, counts = np.unique(self._labels, return_counts=True)
        self._named = np.sort(classes[np.argsort(-counts, kind="stable")[:MOST_NAMED]])
        self._typical = {str(label): self._most_typical(label) for label in self._named}
        self._background = lru_cache(2)(self._draw_background)
        models = {"PCA": labkit.PCA(2).fit(X), "Autoencoder": model}
        kept = list(self._typical.values())
        self._planes = {name: Plane(models[name], self._X, self._labels, kept) for name in models}

        visible = _controls(list(self._typical))
        meaning = say("A map of the images. The arrow keys move a point over it.")
        self.pointer = Pointer(card.MAP_AREAS, meaning, self._place_in, card.map_titles())
        for name in ("start", "end", "percent"):
            visible[name].observe(self._return_to_path, "value")
        super().__init__(self._frames, visible | {"point": self.pointer})
        picture = ipywidgets.Box([self.picture, self.pointer])
        picture.add_class("labkit-pointed")
        self.children = [row_of(*visible.values()), picture, self.caption, self.clock]
        self.layout.max_width, self.picture.layout.margin = "1000px", "0"

    def _most_typical(self, label: Any) -> int:
        """The index of the image that is nearest to the mean of its class."""
        members = np.flatnonzero(self._labels == label)
        rows = self._X[members]
        return int(members[np.square(rows - rows.mean(axis=0)).sum(axis=1).argmin()])

    def _return_to_path(self, _: Any) -> None:
        self.pointer.value = None

    def _place_in(self, name: str) -> Point:
        return (0.5, 0.5) if self.frame.error else self.frame.facts["places"][name]

    def _draw_background(self, start: str, end: str, tiled: bool, steps_shown: bool) -> Canvas:
        """Draw the parts of the picture that stay the same while a ring moves."""
        planes, ends = self._planes, [self._typical[start], self._typical[end]]
        paths = {name: _steps(plane.places[ends]) for name, plane in planes.items()}
        canvas = Canvas(card.HEIGHT)
        for name, plane in planes.items():
            card.draw_map(canvas, name, plane, paths[name], self._labels, self._named, tiled)
        in_codes = planes["Autoencoder"].decode(paths["Autoencoder"])
        card.draw_strips(canvas, _steps(self._images[ends]), in_codes, steps_shown)
        return canvas

    def _frames(
        self,
        start: str,
        end: str,
        percent: int,
        tiled: bool,
        point: tuple[str, float, float] | None,
        steps_shown: bool = True,
    ) -> Frames:
        planes = self._planes
        ends, share = [self._typical[start], self._typical[end]], percent / 100
        if point is None:
            held = None
            places = {name: _between(plane.places[ends], share) for name, plane in planes.items()}
            title, compared = say("The blend of the pixels"), _between(self._images[ends], share)
            text = Sentence("{percent}% of the way from a typical {start} to a typical {end}.")
            caption = say(text, percent=percent, start=start, end=end)
            caption += " " + say("Drag an orange ring, or click it and use the arrow keys.")
        else:
            held, place = point[0], np.array(point[1:])
            decoded = planes[held].decode([place])[0]
            places = {name: plane.place_of(decoded) for name, plane in planes.items()}
            places[held], nearest = place, planes[held].nearest(place)
            title, compared = say("The nearest real image"), self._images[nearest]
            which, code = card.map_titles()[held], card.written(planes[held].code_at(place))
            text = Sentence("{which} map, at {code}: the nearest real image is labelled {label}.")
            caption = say(text, which=which, code=code, label=self._labels[nearest])
            caption += " " + say("The other map shows where the decoded image goes.")

        canvas = self._background(start, end, tiled, steps_shown).copy()
        codes = {name: planes[name].code_at(place) for name, place in places.items()}
        images = {name: planes[name].decode([place])[0] for name, place in places.items()}
        for name in planes:
            card.draw_point(canvas, name, places[name], codes[name], images[name], name == held)
        card.draw_comparison(canvas, title, compared)
        canvas.dot(card.TRACK_LEFT + share * card.TRACK_WIDTH, card.TRACK_Y, 6, BLUE)
        text = Sentence("Overlap rate of {n:,} images: PCA {pca:.1%}, autoencoder {net:.1%}.")
        pca, net = planes["PCA"].overlap, planes["Autoencoder"].overlap
        caption += " " + say(text, n=len(self._X), pca=pca, net=net)
        facts = {"places": places, "codes": codes, "decoded": images, "compared": compared}
        yield Frame(canvas, caption, facts=facts | {"ends": ends})


def _controls(names: list[str]) -> dict[str, ipywidgets.ValueWidget]:
    """The controls. In a demo the steps start hidden, because the class must guess them."""
    options = {name: name for name in names}
    start = menu(say("From"), options, names[1 % len(names)])
    end = menu(say("To"), options, names[0])
    start.layout.width = end.layout.width = f"{110 + 8 * min(20, max(map(len, names)))}px"
    percent = slider(say("Slide, %"), 0, 100, 0 if in_a_demo() else 50)
    percent.step = 2
    tiled = checkbox(say("Tile with decoded digits"), False)
    controls = {"start": start, "end": end, "percent": percent, "tiled": tiled}
    return controls | {"steps_shown": reveal(say("Steps"))} if in_a_demo() else controls


def _between(ends: Array, share: float) -> Array:
    return (1 - share) * ends[0] + share * ends[1]


def _steps(ends: Array) -> Array:
    return np.linspace(ends[0], ends[1], card.STRIP_LENGTH)


def _rows_for(model: Any, data: Pictures) -> Array:
    """The retina codes that `model` takes. A model of other data would draw a false map."""
    n_features = getattr(model, "n_features_in_", 0)
    size = math.isqrt(n_features)
    fits = size**2 == n_features > 0 and hasattr(model, "inverse_transform")
    if not fits or model.transform(np.zeros((1, n_features))).shape[1] != 2:
        advice = say("Pass model=labkit.DeepAutoencoder(2).fit(labkit.retina_code(images, 20)).")
        raise ValueError(advice)
    X = data.codes(size)
    rows = X[:MAPPED]
    codes = model.transform(rows)
    if np.square(model.inverse_transform(codes) - rows).mean() > rows.var(axis=0).mean():
        text = say("The model rebuilds these images worse than their mean image does.")
        call = f"labkit.retina_code(images, {size}, max_value={data.full_ink:g})"
        raise ValueError(text + " " + say("Fit it on {call}, or leave it out.", call=call))
    return X
