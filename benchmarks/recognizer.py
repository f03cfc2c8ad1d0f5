"""The whole recogniser on MNIST, beside two scikit-learn classifiers: error and time."""

from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from timeit import timeit
from typing import Any

from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import labkit
from benchmarks.timing import duration, print_table, side_by_side

MODELS: dict[str, Callable[[], Any]] = {
    "`digit_recognizer()`": labkit.digit_recognizer,
    "its features, scikit-learn's `SVC(C=10)`": lambda: labkit.digit_recognizer().set_params(
        classify=SVC(C=10)
    ),
    "pixels, scikit-learn's 3-NN": lambda: KNeighborsClassifier(3),
}


def measure(make_model: Callable[[], Any]) -> Iterator[str]:
    """One model's cells in the table."""
    (images, labels), (test, truth) = labkit.load_mnist("train"), labkit.load_mnist("test")
    images, test = (x.reshape(len(x), -1).astype("float32") for x in (images, test))
    model = make_model()
    seconds, results = side_by_side({"all": lambda: model.fit(images, labels).predict(test)}, 1)
    yield "{:.2%} ({:.2%} to {:.2%})".format(*labkit.error_interval(results["all"], truth))
    yield duration(seconds["all"])
    yield duration(median(timeit(partial(model.predict, x[None]), number=1) for x in test[:50]))


def main() -> None:
    print_table(
        ["model", "test error (95% interval)", "fit and predict", "one digit"],
        ([name, *measure(make_model)] for name, make_model in MODELS.items()),
    )


if __name__ == "__main__":
    main()
