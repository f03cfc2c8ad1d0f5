"""The drawing pad: write a number or open a picture, and see each step of reading it."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any

import ipywidgets
import numpy as np
import traitlets
from numpy.typing import ArrayLike

import labkit
from labkit._engine.language import say
from labkit.reading.mnist import load_mnist
from labkit.reading.pictures.picture import Stages, stages_of
from labkit.widgets.controls import button, row_of, slider
from labkit.widgets.explorer import Explorer, Frame, Frames
from labkit.widgets.pad_card import card, draw_strip
from labkit.widgets.pad_digits import rows_in
from labkit.widgets.pad_reader import Example, Reader, Reading
from labkit.widgets.pictures import Pictures, pictures
from labkit.widgets.scripted import Scripted

FIRST_LEARNT = 1500  # images that can be learnt before the pad appears


def drawing_pad(
    images: ArrayLike | None = None, labels: ArrayLike | None = None, *, model: Any = None
) -> "Pad":
    """Read a digit or a number that you draw with a mouse, pen or finger, or open as a picture.

    Without `model`, a `digit_recognizer()` learns from `images` and `labels` (MNIST by default)
    in the background. A fitted `model` is used as it is: pass the images it was fitted on too,
    unless they are MNIST's, so that the nearest of them can be shown.
    The pad remembers the answers that you correct. This never changes `model`.
    """
    data = pictures(images, labels, needs_labels=model is None, at_least=2)
    classes = getattr(model, "classes_", np.unique(data.labels))
    if model is not None:
        return Pad(Reader(model, data), classes)
    if len(data.images) <= FIRST_LEARNT:
        return Pad(_learn(data), classes)
    step = math.ceil(len(data.images) / FIRST_LEARNT)
    first = _learn(Pictures(data.images[::step], data.labels[::step], data.full_ink))
    return Pad(first, classes, cache(lambda: _learn(data)))


class Sheet(Scripted, ipywidgets.ValueWidget):
    """Its `value` is the bytes of a picture file: None at first, and empty once cleared."""

    value = traitlets.Bytes(None, allow_none=True)

    def __init__(self) -> None:
        super().__init__(
            "pad.js",
            sheet=say("Draw a digit or a number here, or use the button to open a picture"),
            clear=say("Clear"),
            open=say("Open a picture…"),
            bad_size=say("Choose a picture file that is not empty, of up to 200 MB."),
        )
        self.drawn = False  # whether `value` was drawn on the sheet, rather than opened
        self._arrived = bytearray()

    def receive(self, piece: dict[str, Any], buffers: list[memoryview]) -> None:
        self._arrived[piece["start"] :] = b"".join(buffers)
        if len(self._arrived) == piece["size"]:
            self.drawn = piece["drawn"]
            self.value = bytes(self._arrived)
            self.answer(view=piece["view"], question=piece["question"])


class Pad(Explorer):
    """Reads digits with `reader` at first, and with `better()` once that has finished learning."""

    def __init__(
        self, reader: Reader, classes: Any, better: Callable[[], Reader] | None = None
    ) -> None:
        self.sheet, self._reader, self._better = Sheet(), reader, better
        self._corrections: dict[bytes, Example] = {}  # only the latest for each drawing
        self._rows_in = lru_cache(1)(rows_in)  # so that the slider does not search the page again
        self.choice = slider(say("Digit"), 1, 1, 1)
        buttons = [button(str(label), partial(self.correct, label)) for label in classes]
        self._buttons = row_of(ipywidgets.Label(say("No, it is a")), *buttons)
        self._forget = button(say("Forget my corrections"), self.forget)
        super().__init__(self._frames, {"file": self.sheet}, waits=False)
        self.choice.observe(self.redraw, "value")
        parts = [self.choice, self.picture, row_of(self._buttons, self._forget), self.caption]
        answer = ipywidgets.VBox(parts, layout={"flex": "1 1 520px"})
        self.children = [row_of(self.sheet, answer), self.clock]
        self.layout.max_width = "1180px"

    def correct(self, label: Any) -> None:
        """Remember that the digit on show has this label."""
        if self.frame.facts.get("can_correct"):
            image = self.frame.facts["image"]
            self._corrections[image.tobytes()] = Example(image / 255, label, is_correction=True)
            self.redraw()

    def forget(self) -> None:
        self._corrections.clear()
        self.redraw()

    def _show(self, frame: Frame) -> None:
        count = len(frame.facts.get("predictions", []))
        self.choice.layout.display = None if count > 1 else "none"
        self._buttons.layout.visibility = None if frame.facts.get("can_correct") else "hidden"
        self._forget.layout.visibility = None if self._corrections else "hidden"
        super()._show(frame)

    def _frames(self, file: bytes | None) -> Frames:
        try:
            rows = self._rows_in(file, self.sheet.drawn) if file else []
        except ValueError as refusal:
            yield Frame(card(None, None), str(refusal), facts={"refusal": str(refusal)})
            return
        self.choice.max = max(1, sum(map(len, rows)))
        if better := self._better:
            busy = say("Still learning: {n:,} digits so far", n=len(self._reader.data.images))
            yield replace(self._frame(file, rows), busy=busy)
            self._reader, self._better = better(), None
        yield self._frame(file, rows)

    def _frame(self, file: bytes | None, rows: list[list[Stages]]) -> Frame:
        invitation = say("Draw a digit or a number in the blue frame, or open a picture of one.")
        if file == b"":
            return Frame(card(None, None), invitation)
        digits = [stages for row in rows for stages in row] or [_first_digit()]
        images, place = [digit.image for digit in digits], min(self.choice.value, len(digits)) - 1
        readings = self._reader.read(images, list(self._corrections.values()))
        reading, predictions = readings[place], [each.prediction for each in readings]
        canvas = card(digits[place], reading, with_strip=len(digits) > 1)
        if not rows:
            text = say("This example is read as {label}.", label=reading.prediction)
            caption = f"{invitation} {text}"
        else:
            caption = say("Read as {digits}.", digits=_in_writing(predictions, rows))
        if len(digits) > 1:
            draw_strip(canvas, images, predictions, place)
            caption += " " + say("Digit {n} of {total} is chosen.", n=place + 1, total=len(digits))
        facts = {
            "prediction": reading.prediction,
            "predictions": predictions,
            "image": images[place],
            "nearest": reading.nearest,
            "can_correct": bool(rows and reading.neighbors),
        }
        return Frame(canvas, f"{caption} {_about_neighbors(reading)}", facts=facts)


def _about_neighbors(reading: Reading) -> str:
    if not reading.neighbors:
        return say(
            "To see its nearest training digits and to correct answers, pass a nearest-neighbour "
            "model with the images and labels that it was fitted on."
        )
    labels = ", ".join(
        say("{label} (yours)", label=each.label) if each.is_correction else str(each.label)
        for each in reading.neighbors
    )
    if reading.neighbors[0].is_correction:
        return say("Your correction is the nearest digit, so it decides: {labels}.", labels=labels)
    return say("Its nearest training digits: {labels}.", labels=labels)


def _in_writing(predictions: list[Any], rows: list[list[Stages]]) -> str:
    """Such as "2027, 15" for two rows. Labels longer than a digit have spaces between them."""
    space = " " if any(len(str(label)) > 1 for label in predictions) else ""
    labels = map(str, predictions)
    return ", ".join(space.join(next(labels) for _ in row) for row in rows)


def _learn(data: Pictures) -> Reader:
    return Reader(labkit.digit_recognizer().fit(data.images, data.labels), data)


@cache
def _first_digit() -> Stages:
    """A test digit, to show until something is drawn."""
    return stages_of(1 - load_mnist("test")[0][1][..., None] / np.float32(255))
