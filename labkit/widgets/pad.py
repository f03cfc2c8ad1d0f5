"""The drawing pad: write a number or open a picture, and see each step of reading it."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any

import ipywidgets
import traitlets
from numpy.typing import ArrayLike

import labkit
from labkit.reading.pictures.picture import Stages
from labkit.widgets.explorer import Explorer, Frame, Frames
from labkit.widgets.pad_card import card, draw_strip
from labkit.widgets.pad_digits import rows_in
from labkit.widgets.pad_reader import Reader
from labkit.widgets.pictures import Pictures, pictures
from labkit.widgets.scripted import Scripted

FIRST_LEARNT = 1500  # images that can be learnt before the pad appears
INVITATION = "Draw a digit or a number in the blue frame, or open a picture of one."


def drawing_pad(
    images: ArrayLike | None = None, labels: ArrayLike | None = None, *, model: Any = None
) -> "Pad":
    """Read a digit or a number that you draw with a mouse, pen or finger, or open as a picture.

    Without `model`, a `digit_recognizer()` learns from `images` and `labels` (MNIST by default)
    in the background. A fitted `model` is used as it is: pass the images it was fitted on too,
    unless they are MNIST's, so that the nearest of them can be shown.
    """
    data = pictures(images, labels, needs_labels=model is None, at_least=2)
    if model is not None:
        return Pad(Reader(model, data))
    if len(data.images) <= FIRST_LEARNT:
        return Pad(_learn(data))
    step = -(-len(data.images) // FIRST_LEARNT)
    first = _learn(Pictures(data.images[::step], data.labels[::step], data.full_ink))
    return Pad(first, _learn_mnist() if images is None else _learn_in_background(data))


class Sheet(Scripted, ipywidgets.ValueWidget):
    """Its `value` is the bytes of a picture file: None at first, and empty once cleared."""

    value = traitlets.Bytes(None, allow_none=True)

    def __init__(self) -> None:
        super().__init__("pad.js")
        self.drawn = False  # whether `value` was drawn on the sheet, rather than opened
        self._arrived = bytearray()

    def receive(self, piece: dict[str, Any], buffers: list[memoryview]) -> None:
        self._arrived[piece["start"] :] = b"".join(buffers)
        if len(self._arrived) == piece["size"]:
            self.drawn = piece["drawn"]
            self.value = bytes(self._arrived)
            self.answer(view=piece["view"], question=piece["question"])


class Pad(Explorer):
    """Answers with `reader` at once, and with `better` as soon as that has finished learning."""

    def __init__(self, reader: Reader, better: Future[Reader] | None = None) -> None:
        self.sheet, self._reader = Sheet(), reader
        self._better: Future[Reader] | None = None  # an explorer waits for its first picture
        self._file: bytes | None = None
        self._rows: list[list[Stages]] = []  # found in that file
        self.choice = ipywidgets.IntSlider(
            1, 1, 1, description="Digit", layout={"max_width": "95%"}
        )
        super().__init__(self._frames, {"file": self.sheet})
        self.choice.observe(self._on_change, "value")
        parts = [self.choice, self.picture, self.caption]
        answer = ipywidgets.VBox(parts, layout={"flex": "1 1 520px"})
        row = ipywidgets.HBox([self.sheet, answer], layout={"flex_flow": "row wrap"})
        self.children = [row, self.clock]
        self.layout.max_width = "1180px"
        if better is not None:
            self._better = better
            self._on_change(None)

    def _frames(self, file: bytes | None) -> Frames:
        try:
            rows = self._find(file)
        except ValueError as refusal:
            yield Frame(card(None, None), str(refusal), facts={"refusal": str(refusal)})
            return
        if self._better is not None:
            if not self._better.done():
                frame = self._frame(file, rows)
                frame.busy = f"Still learning: {len(self._reader.data.images):,} digits so far"
                yield frame
            self._reader = self._better.result()
        yield self._frame(file, rows)

    def _find(self, file: bytes | None) -> list[list[Stages]]:
        """The digits in `file`, which are kept while the slider chooses among them."""
        if file is self._file and self._rows:
            return self._rows
        self._file, self._rows = file, []
        try:
            self._rows = rows_in(file, self.sheet.drawn) if file else []
        finally:
            count = sum(map(len, self._rows))
            self.choice.layout.display = None if count > 1 else "none"
            self.choice.max = max(count, 1)
        return self._rows

    def _frame(self, file: bytes | None, rows: list[list[Stages]]) -> Frame:
        digits = [stages for row in rows for stages in row]
        place = min(self.choice.value, len(digits)) - 1
        if digits:
            stages = digits[place]
            reading = self._reader.read(stages.image)
            caption = f"Read as {reading.prediction}."
        elif file is None:
            stages, reading = self._reader.example()
            caption = f"{INVITATION} This example is read as {reading.prediction}."
        else:
            return Frame(card(None, None), INVITATION)
        canvas, predictions = card(stages, reading, len(digits) > 1), [reading.prediction]
        if len(digits) > 1:
            images = [digit.image for digit in digits]
            predictions = list(self._reader.predict(images))
            draw_strip(canvas, images, predictions, place)
            number = _in_writing(predictions, rows)
            caption = f"Read as {number}. Digit {place + 1} of {len(digits)} is chosen."
        if len(reading.nearest):
            caption += f" Its nearest training digits: {', '.join(map(str, reading.their_labels))}."
        else:
            caption += (
                " To see its nearest training digits, pass a nearest-neighbour model with the "
                "images and labels that it was fitted on."
            )
        facts = {
            "prediction": reading.prediction,
            "predictions": predictions,
            "image": stages.image,
            "nearest": reading.nearest,
        }
        return Frame(canvas, caption, facts=facts)


def _in_writing(predictions: list[Any], rows: list[list[Stages]]) -> str:
    """Such as "2027, 15" for two rows. Labels longer than a digit have spaces between them."""
    space = " " if any(len(str(label)) > 1 for label in predictions) else ""
    labels = map(str, predictions)
    return ", ".join(space.join(next(labels) for _ in row) for row in rows)


def _learn(data: Pictures) -> Reader:
    return Reader(labkit.digit_recognizer().fit(data.images, data.labels), data)


def _learn_in_background(data: Pictures) -> Future[Reader]:
    worker = ThreadPoolExecutor(1)
    job = worker.submit(_learn, data)
    worker.shutdown(wait=False)
    return job


@cache
def _learn_mnist() -> Future[Reader]:
    """Once for all pads, so that running a cell again costs nothing."""
    return _learn_in_background(pictures(None, None))
