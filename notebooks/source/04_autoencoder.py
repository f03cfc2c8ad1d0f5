"""The exercises of lesson 04: the sparse autoencoder."""

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

from labkit import Mistake, exercise

_SIZES = [(1, 2, 1), (2, 3, 2), (3, 3, 3), (4, 2, 5), (7, 6, 3)]  # samples, inputs, outputs


def _tenths(random: Generator, *shape: int, low: float = 0.1) -> Array:
    """Numbers from `low` to 0.9 that are easy to follow by hand."""
    return random.uniform(low, 0.9, shape).round(1)


@exercise(
    cases=lambda random: [
        (np.array([[4.0, 12.0]]), np.array([[2.0, 6.0], [4.0, 10.0]])),
        (np.array([[0.0, 255.0], [51.0, 102.0]]), np.array([[0.0, 255.0], [51.0, 102.0]])),
        *(
            (random.normal(size=(n, d)).round(1), random.normal(size=(m, d)).round(1))
            for n, m, d in [(3, 3, 3), (5, 2, 4), (2, 7, 5)]
        ),
    ],
    mistakes=[
        Mistake(
            "own-range",
            "Your result runs from X's own minimum to its own maximum. Take both from `X_train`, "
            "so that new images are scaled as the training images were.",
            edit={"X_train.min(), X_train.max()": "X.min(), X.max()"},
        ),
        Mistake(
            "range-of-each-column",
            "Each column is scaled by its own range. Use one minimum and one maximum for all the "
            "pixels, so that a rarely inked pixel is not enlarged.",
            edit={"min(), X_train.max()": "min(axis=0), X_train.max(axis=0)"},
        ),
        Mistake(
            "minimum-not-subtracted",
            "The training minimum does not become 0. Subtract it before you divide.",
            edit={"(X - low)": "X"},
        ),
        Mistake(
            "divided-by-maximum",
            "Your result is divided by the maximum. Divide by the width of the range, so that the "
            "training maximum becomes 1.",
            edit={"(high - low)": "high"},
        ),
        Mistake(
            "clipped",
            "Your result never leaves the range 0 to 1. A new value beyond the training range "
            "should: do not clip it.",
            gives=lambda X, X_train: min_max_scale(X, X_train).clip(0, 1),
        ),
    ],
    hints=[
        "Which value must become 0, and which must become 1?",
        "Find the smallest and the largest value of the training set. Subtract the smallest from "
        "X, and divide by the gap between the two.",
        "`.min()` and `.max()` with no axis look at the whole array.",
    ],
    added=True,
)
def min_max_scale(X: Array, X_train: Array) -> Array:
    """Return X, scaled so that the smallest value in X_train would become 0 and the largest 1.

    X: (n, d) and X_train: (m, d) float arrays. The values of X_train are not all equal.
    Use one minimum and one maximum for all the columns. The result may lie outside 0 to 1.
    """
    low, high = X_train.min(), X_train.max()
    return (X - low) / (high - low)


def _layers(random: Generator) -> list[tuple]:
    return [
        (_tenths(random, n, d), _tenths(random, d, h, low=-2), _tenths(random, h) - 1)
        for n, d, h in _SIZES
    ]


_LAYER = [
    Mistake(
        "bias-for-each-input",
        "The bias is added for each input. Add it only once, outside the sum over the inputs.",
        edit={"+ b": "+ len(W) * b"},
    ),
    Mistake(
        "no-bias",
        "The bias `b` is left out. Add it to every row of the product.",
        edit={" + b": ""},
    ),
    Mistake(
        "transposed-weights",
        "You multiplied by the transpose of W. It is already the right way round: one row for "
        "each input.",
        edit={"@ W": "@ W.T"},
    ),
    Mistake(
        "not-a-matrix-product",
        "You multiplied entry by entry. `*` does that; the matrix product is `@`.",
        edit={"@ W": "* W"},
    ),
]


@exercise(
    cases=_layers,
    mistakes=[
        Mistake(
            "no-sigmoid",
            "The sigmoid is left out. Apply it to the sums.",
            edit={"1 / (1 + np.exp(-z))": "z"},
        ),
        Mistake(
            "sigmoid-brackets",
            "Your result is 1 plus an exponential. The whole of 1 + exp(…) belongs under the "
            "division: put brackets around it.",
            edit={"(1 + np.exp(": "1 + (np.exp("},
        ),
        Mistake(
            "sigmoid-backwards",
            "Your sigmoid runs backwards. It takes exp of minus z, and the minus covers the whole "
            "sum, bias included.",
            edit={"(-z)": "(z)"},
        ),
        Mistake(
            "bias-sign",
            "The bias has the wrong sign. It is added, and the sigmoid's minus covers the whole "
            "sum: put brackets around that.",
            edit={"+ b": "- b"},
        ),
        Mistake(
            "bias-outside",
            "You added the bias after the sigmoid. It belongs inside.",
            gives=lambda X, W, b: encode(X, W, 0 * b) + b,
        ),
        *_LAYER,
    ],
    hints=[
        "There are two steps: weighted sums, then the sigmoid of each sum.",
        "One matrix product gives all the (n, m) sums. Add the bias, call that z, and apply the "
        "sigmoid's formula to the whole array.",
        "`@` multiplies matrices, and `np.exp` works on every entry at once.",
    ],
)
def encode(X: Array, W: Array, b: Array) -> Array:
    """Return the latent vectors sigmoid(x W + b) of the rows x of X.

    X: (n, d), W: (d, m), b: (m,), all float arrays. Returns an array of shape (n, m).
    """
    z = X @ W + b
    return 1 / (1 + np.exp(-z))


@exercise(
    cases=_layers,
    mistakes=[
        Mistake(
            "sigmoid",
            "You put a sigmoid on the decoder. This decoder is linear.",
            gives=lambda *case: 1 / (1 + np.exp(-decode(*case))),
        ),
        Mistake(
            "clipped",
            "You clipped the result to the range 0 to 1. A linear decoder may overshoot.",
            gives=lambda *case: decode(*case).clip(0, 1),
        ),
        Mistake("bias-sign", "You subtracted the bias. Add it.", edit={"+ b": "- b"}),
        Mistake(
            "bias-first",
            "The bias is applied to H. It has d entries: add it after the product.",
            edit={"H @": "(H - b) @", "+ b": "+ 0"},
        ),
        *_LAYER,
    ],
    hints=[
        "It is the encoder with one step fewer.",
        "Take weighted sums of the latent vectors, add the bias, and stop there.",
        "`@` takes an (n, m) and an (m, d) array to an (n, d) one.",
    ],
)
def decode(H: Array, W: Array, b: Array) -> Array:
    """Return the reconstructions that a linear decoder makes from the latent vectors H.

    H: (n, m), W: (m, d), b: (d,), all float arrays. Returns an array of shape (n, d).
    """
    return H @ W + b


@exercise(
    cases=lambda random: [
        (np.array([[1.0, 0.0, 0.5], [0.0, 0.0, 1.0]]), np.array([[0.5, 0, 0.5], [2.0, 0, 0]])),
        *((_tenths(random, n, d), _tenths(random, n, d)) for n, d in [(1, 7), (4, 2), (5, 9)]),
    ],
    mistakes=[
        Mistake(
            "mean-over-pixels",
            "You took the mean over the pixels. Sum over each image's pixels, and take the mean "
            "only over the images.",
            edit={".sum(": ".mean("},
        ),
        Mistake(
            "sum-over-images",
            "You summed over the images too. Take their mean, so that the error does not grow "
            "with n.",
            edit={".mean()": ".sum()"},
        ),
        Mistake(
            "wrong-axis",
            "Your result is a sum over the images and a mean over the pixels. It should be the "
            "other way round. One image is one row.",
            edit={"axis=1": "axis=0"},
        ),
        Mistake(
            "extra-root",
            "You took each image's distance. The error uses the squared distance: take no root.",
            edit={"(((X - X_hat) ** 2).sum(": "(np.linalg.norm(X - X_hat, "},
        ),
        Mistake(
            "not-squared",
            "The differences are not squared. Square each one before you add.",
            edit={"(X - X_hat) ** 2": "abs(X - X_hat)"},
        ),
        Mistake(
            "squared-after-sum",
            "You added the differences before squaring, so they cancel. Square each one first.",
            edit={"(X - X_hat) ** 2": "(X - X_hat).sum(1, keepdims=True) ** 2"},
        ),
        Mistake(
            "one-for-each",
            "You returned one error for each image. Take their mean.",
            edit={"float(": "(", ".mean()": ""},
        ),
    ],
    hints=[
        "Work out one number for each image first.",
        "Square the differences, add them up along each row, and average those n sums.",
        "`.sum(axis=1)` adds along each row.",
    ],
)
def reconstruction_error(X: Array, X_hat: Array) -> float:
    """Return the mean over images of the sum over pixels of the squared difference.

    X, X_hat: (n, d) float arrays, one image per row.
    """
    return float(((X - X_hat) ** 2).sum(axis=1).mean())


@exercise(
    cases=lambda random: [
        (np.array([[1.0], [-2.0]]), np.array([[3.0, 0.0]]), 0.1),
        *(
            (random.normal(size=(d, h)), random.normal(size=(h, d)), l2)
            for d, h, l2 in [(3, 2, 0.004), (3, 3, 3.0), (4, 2, 0.0), (5, 7, 0.5)]
        ),
    ],
    mistakes=[
        Mistake(
            "no-half",
            "The factor ½ is missing. The penalty is l2 / 2 times the sum.",
            edit={"l2 / 2": "l2"},
        ),
        Mistake("one-matrix", "W2 is left out. Both matrices count.", edit={"W2**2": "W2*0"}),
        Mistake(
            "factor-on-one",
            "The factor l2 / 2 applies only to W1. Put brackets around the sum of both parts.",
            edit={"((W1": "(W1", ".sum()))": ".sum())"},
        ),
        Mistake(
            "not-squared",
            "You used the norms without squaring them. Add up the squares of the weights, and "
            "take no root.",
            edit={".sum()": ".sum() ** 0.5"},
        ),
        Mistake(
            "squared-after-sum",
            "You added the weights before squaring, so they cancel. Square each one first.",
            edit={"**2).sum()": ").sum() ** 2"},
        ),
        Mistake(
            "averaged", "You took the mean of the squares. Add them up.", edit={".sum()": ".mean()"}
        ),
        Mistake(
            "square-only",
            "Your function fails when the matrices are not square. W1 and W2 differ in shape: "
            "square entry by entry, and add up each matrix alone.",
            only_when=lambda W1, W2, l2: W1.shape != W2.shape,
        ),
        Mistake(
            "spectral-norm",
            "For a matrix, `np.linalg.norm(W, 2)` is its largest singular value. Add up the "
            "squares of all its entries.",
            gives=lambda W1, W2, l2: l2 / 2 * sum(np.linalg.norm(W, 2) ** 2 for W in (W1, W2)),
        ),
    ],
    hints=[
        "‖W‖² is one number: the sum of the squares of all the entries of W.",
        "Find that number for each matrix, add the two, and multiply by half of l2.",
        "`W ** 2` squares each entry, and `np.sum` with no axis adds up everything.",
    ],
)
def weight_penalty(W1: Array, W2: Array, l2: float) -> float:
    """Return the L2 penalty: l2 / 2 times the sum of the squares of all the weights.

    W1: (d, m) and W2: (m, d) float arrays. l2: a number, 0 or more.
    """
    return float(l2 / 2 * ((W1**2).sum() + (W2**2).sum()))


_BASE = "Your logarithms have the wrong base. ln is the natural logarithm, `np.log`."


@exercise(
    cases=lambda random: [
        (np.array([[0.2, 0.9], [0.6, 0.5]]), 0.15),
        *(
            (_tenths(random, n, h), target)
            for n, h, target in [(5, 1, 0.05), (2, 3, 0.15), (3, 3, 0.8), (8, 5, 0.1)]
        ),
    ],
    mistakes=[
        Mistake(
            "wrong-axis",
            "You averaged the activations along the wrong axis. Each unit is a column, so its "
            "mean over the images is along `axis=0`.",
            edit={"axis=0": "axis=1"},
        ),
        Mistake(
            "one-mean",
            "You took one mean of all the activations. Each unit has its own, along `axis=0`.",
            edit={"axis=0": ""},
        ),
        Mistake(
            "no-mean",
            "You penalised every single activation. Take each unit's mean over the images first.",
            edit={".mean(axis=0)": ""},
        ),
        Mistake(
            "mean-taken-last",
            "You took the mean over the images after the KL term. Take each unit's mean "
            "activation first.",
            edit={".mean(axis=0)": "", "float(": "float(1 / len(H) * "},
        ),
        Mistake(
            "half-of-kl",
            "Half of the KL term is missing. There is a second part, with 1 − p and 1 − q.",
            edit={"+ (1 - p) *": "+ 0 *"},
        ),
        Mistake(
            "p-and-q-swapped",
            "p and q are swapped. p is the target, and q the unit's mean activation.",
            edit={"p, q =": "q, p ="},
        ),
        Mistake(
            "mean-over-units",
            "You took the mean over the units. Their divergences are added up.",
            edit={"np.sum": "np.mean"},
        ),
        Mistake(
            "one-for-each",
            "You returned one divergence for each unit. Add them up.",
            edit={"float(np.sum": "("},
        ),
        *(Mistake("wrong-base", _BASE, edit={"np.log": log}) for log in ("np.log2", "np.log10")),
    ],
    hints=[
        "First find q: one mean activation for each of the m units.",
        "Average each column of H. Put that array into the KL formula as q, with the target as "
        "p, and add up the m results.",
        "`H.mean(axis=0)` averages the columns, and `np.log` is the natural logarithm.",
    ],
)
def sparsity_penalty(H: Array, target: float) -> float:
    """Return the sum over hidden units of KL(target ‖ the unit's mean activation), unweighted.

    H: (n, m) float array of activations, strictly between 0 and 1.
    target: a number between 0 and 1.
    """
    p, q = target, H.mean(axis=0)
    return float(np.sum(p * np.log(p / q) + (1 - p) * np.log((1 - p) / (1 - q))))


@exercise(
    cases=lambda random: [
        (np.array([[1.0], [0.5]]), np.array([[1.0, 0.0], [0.0, 1.0]]), np.zeros((2, 2))),
        *(
            (_tenths(random, n, h), _tenths(random, n, d), _tenths(random, n, d))
            for n, h, d in [(3, 2, 4), (3, 3, 3), (1, 4, 5), (7, 6, 3)]
        ),
    ],
    mistakes=[
        Mistake(
            "no-factor-2",
            "A factor 2 is lost. The derivative of a square brings it down.",
            edit={"2 /": "1 /"},
        ),
        Mistake(
            "wrong-sign",
            "The sign is reversed. The gradient points uphill, so it uses the reconstruction "
            "minus the image.",
            edit={"X_hat - X": "X - X_hat"},
        ),
        Mistake(
            "not-divided",
            "You did not divide by n. The error is a mean over the images, so its gradient is too.",
            edit={"len(X)": "1"},
        ),
        Mistake(
            "divided-by-pixels-too",
            "You divided by the number of pixels too. The error sums over pixels; divide by n "
            "only.",
            edit={"len(X)": "X.size"},
        ),
        Mistake(
            "divided-by-pixels",
            "You divided by the number of pixels. n is the number of images: the rows.",
            edit={"len(X)": "X.shape[1]"},
        ),
        Mistake(
            "transposed",
            "Your result is transposed. It must have the shape of the decoder's weights.",
            gives=lambda *case: decoder_gradient(*case).T,
        ),
    ],
    hints=[
        "Entry (j, k) adds, over the images, unit j's activation times pixel k's residual. Which "
        "matrix product adds over the images?",
        "The residuals are (n, d) and H is (n, m). Combine them into (m, d), then scale by 2 / n.",
        "`A.T @ B` adds up over the rows that A and B share.",
    ],
)
def decoder_gradient(H: Array, X: Array, X_hat: Array) -> Array:
    """Return the gradient of the reconstruction error with respect to the decoder's weights.

    H: (n, m) latent vectors. X: (n, d) images. X_hat: (n, d) reconstructions. All float arrays.
    Returns an array of shape (m, d), like the weights.
    """
    return 2 / len(X) * H.T @ (X_hat - X)


@exercise(
    cases=lambda random: [
        (_tenths(random, n, h), _tenths(random, n, d), _tenths(random, h, d), _tenths(random, d))
        + steps
        for (n, d, h), steps in zip(
            _SIZES, [(0.5, 2), (0.1, 1), (0.2, 3), (0.05, 0), (0.1, 20)], strict=True
        )
    ],
    mistakes=[
        Mistake(
            "uphill",
            "Your steps go uphill.",
            edit={"W - step": "W + step"},
        ),
        Mistake(
            "stale-gradient",
            "Every step uses the first gradient. The weights have changed, so decode again inside "
            "the loop, with the new ones.",
            edit={"for _": "first = W\n    for _", "decode(H, W": "decode(H, first"},
        ),
        Mistake(
            "one-step",
            "Your result is that of a single step. Take `n_steps` steps, each from the weights "
            "that the step before has made.",
            edit={"(n_steps)": "(min(n_steps, 1))"},
        ),
        Mistake(
            "step-too-few",
            "You take one step too few. `range(n)` runs n times; `range(1, n)` does not.",
            edit={"(n_steps)": "(n_steps - 1)"},
        ),
        Mistake(
            "step-too-many",
            "You take one step too many. With `n_steps` = 0 the weights stay as they are.",
            edit={"(n_steps)": "(n_steps + 1)"},
        ),
        Mistake(
            "no-step-size",
            "The learning rate, `step_size`, is not used. Multiply the gradient by it.",
            edit={"step_size * ": ""},
        ),
        Mistake(
            "bias-learns",
            "The bias changes too. Here only the weights learn.",
            edit={"W = W -": "b, W = b - step_size * 2 * (decode(H, W, b) - X).mean(0), W -"},
        ),
        Mistake(
            "no-steps",
            "Your function fails when `n_steps` is 0. The loop then never runs, and the weights "
            "come back as they were.",
            only_when=lambda *case: case[-1] == 0,
        ),
    ],
    hints=[
        "One step needs the gradient, and the gradient needs the current reconstructions.",
        "Repeat `n_steps` times: decode with the current weights, find the gradient, and move "
        "the weights against it.",
        "`a = a - change` makes a new array, whereas `a -= change` would alter the caller's.",
    ],
)
def train_decoder(H: Array, X: Array, W: Array, b: Array, step_size: float, n_steps: int) -> Array:
    """Return the decoder's weights after `n_steps` steps of gradient descent from W.

    H: (n, m) latent vectors, X: (n, d) images, W: (m, d), b: (d,), all float arrays.
    step_size: the learning rate. n_steps: 0 or more.
    Only the weights learn: b stays as it is. Do not change the caller's W.
    """
    for _ in range(n_steps):
        W = W - step_size * decoder_gradient(H, X, decode(H, W, b))
    return W
