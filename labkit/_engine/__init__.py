"""What makes the lessons' algorithms quick and safe. No lesson needs you to read it.

Quick, each giving the answer of a lesson's plain formula:
    search           the nearest points to a query
    points           the three steps of k-means
    covariance       the sums behind PCA
    zones            the sums behind the retina code
    votes            counting labels
    batches, adam    a network's batches, and the steps that update its weights
    training         the loop that trains lesson 08's networks
    networks         their first weights, and running them on many rows
    threads          sharing blocks of rows between the cores

Safe: `checks` and `image_checks` refuse bad input, and `estimators` undoes a failed `fit`.
The rest is shared by the figures and the tools. Nothing here imports the rest of labkit.
"""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Weights = list[tuple[Array, Array]]  # for each layer of a network, W (inputs, units) and b (units,)
