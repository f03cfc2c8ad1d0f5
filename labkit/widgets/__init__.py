"""The explorers and the drawing pad. Each works with no argument, or on your own images."""

from labkit.widgets.autoencoder import autoencoder_explorer
from labkit.widgets.kmeans import kmeans_explorer
from labkit.widgets.knn import knn_explorer
from labkit.widgets.overlap import overlap_explorer
from labkit.widgets.pad import drawing_pad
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
