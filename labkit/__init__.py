"""The algorithms, pictures and exercise checks behind the digit recognition course.

Each name is imported when it is first used, so that a lesson never waits for a library
that it does not need.
"""

from importlib import import_module
from typing import Any

_HOME_OF = {
    "load_mnist": "mnist",
    "retina_code": "retina",
    "RetinaCoder": "retina_coder",
    "overlap_rate": "overlap",
    "overlap_matrix": "overlap",
    "nearest_others": "overlap",
    "PCA": "pca",
    "SparseAutoencoder": "autoencoder",
    "KMeans": "kmeans",
    "ClusterClassifier": "cluster_classifier",
    "KNNClassifier": "knn",
    "error_interval": "interval",
    "digit_recognizer": "recognizer",
    "read_digits": "reading.digits",
    "read_picture": "reading.picture",
    "check": "checker",
    "hint": "checker",
    "use": "checker",
    "progress": "checker",
}
__all__ = [*_HOME_OF, "plots", "widgets"]


def __getattr__(name: str) -> Any:
    if name in _HOME_OF:
        return getattr(import_module(f"labkit.{_HOME_OF[name]}"), name)
    if name in __all__:
        return import_module(f"labkit.{name}")
    raise AttributeError(f"module 'labkit' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
