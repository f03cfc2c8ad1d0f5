"""The course's own jobs on MNIST. Every library is given the same float32 features."""

import numpy as np

import labkit
from benchmarks import peers
from benchmarks.timing import print_table


def rows() -> peers.Rows:
    (images, labels), (tests, _) = labkit.load_mnist(), labkit.load_mnist("test")
    codes, test_codes = labkit.retina_code(images, 10), labkit.retina_code(tests, 10)
    pixels, test_pixels = (each.reshape(-1, 784).astype(np.float32) for each in (images, tests))
    yield from peers.retina("retina 10 × 10, 60,000 images", images, 10)
    yield from peers.overlap("overlap, 10,000 × 100", codes[:10_000], labels[:10_000])
    yield from peers.knn("3-NN, 10,000 against 60,000 × 100", codes, labels, test_codes, 3)
    yield from peers.knn("3-NN, 10,000 against 60,000 × 784", pixels, labels, test_pixels, 3)
    for k in (10, 50):
        yield from peers.kmeans(f"k-means, 60,000 × 100, k = {k}", codes, k)
    yield from peers.pca("PCA, 60,000 × 100", codes)
    yield from peers.pca("PCA, 60,000 × 784", pixels)

    from benchmarks.pytorch_peer import autoencoder  # last: PyTorch brings threads of its own

    yield from autoencoder("autoencoder, 32 units, to 17.0", labkit.retina_code(images, 20))


def main() -> None:
    print_table(peers.HEADINGS, rows())
