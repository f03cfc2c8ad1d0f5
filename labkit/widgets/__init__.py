"""The explorers and the drawing pad. Each works with no argument, or on your own images."""

from typing import Any

from labkit.widgets.autoencoder import autoencoder_explorer
from labkit.widgets.kmeans import kmeans_explorer
from labkit.widgets.knn import knn_explorer
from labkit.widgets.overlap import overlap_explorer
from labkit.widgets.pca import pca_explorer
from labkit.widgets.retina import retina_explorer

__all__ = [
    "autoencoder_explorer",
    "drawing_pad",
    "kmeans_explorer",
    "knn_explorer",
    "overlap_explorer",
    "pca_explorer",
    "retina_explorer",
]


def __getattr__(name: str) -> Any:
    if name == "drawing_pad":  # on first use: it brings scikit-learn, which lessons 01 and 02 skip
        from labkit.widgets.pad import drawing_pad

        return drawing_pad
    raise AttributeError(f"module 'labkit.widgets' has no attribute {name!r}")
