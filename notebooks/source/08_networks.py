"""The exercises of lesson 08: back-propagation, and learning from labels."""

from itertools import pairwise

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

from labkit import Mistake, exercise

_LAYERS = [(2, 3, 2), (3, 3, 3), (4, 2, 5), (7, 6, 3)]  # samples, inputs, units
_NETWORKS = [(2, [2, 3, 1]), (3, [3, 3, 3]), (4, [2, 3]), (5, [3, 4, 6, 2])]  # samples, sizes
_CLASSES = [(1, 4), (3, 3), (5, 2), (4, 10)]  # samples, classes


def _tenths(random: Generator, *shape: int) -> Array:
    """Numbers of both signs that are easy to follow by hand."""
    return random.uniform(0.1, 1.5, shape).round(1) * random.choice([-1, 1], shape)


def _networks(random: Generator, first: float = -4.0) -> list[tuple[Array, list, Array]]:
    """Inputs, weights, and an array of the output's shape. The first is the lesson's example."""
    weights = [
        (np.array([[1.0, -1.0]]), np.array([1.0, 0.0])),
        (np.array([[2.0], [5.0]]), np.array([-7.0])),
    ]
    return [
        (np.array([[2.0]]), weights, np.array([[first]])),
        *(
            (
                _tenths(random, n, sizes[0]),
                # No sum is exactly 0, where rounding would decide whether its unit is active.
                [(_tenths(random, d, m), _tenths(random, m) + 0.005) for d, m in pairwise(sizes)],
                _tenths(random, n, sizes[-1]),
            )
            for n, sizes in _NETWORKS
        ),
    ]


def _predictions(random: Generator) -> list[tuple]:
    return [
        (np.array([[0.5, 0.3, 0.2], [0.1, 0.8, 0.1]]), np.array([0, 2])),
        *(
            (random.dirichlet(np.full(k, 3), n), np.append(random.integers(0, k, n - 1), k - 1))
            for n, k in _CLASSES
        ),
        (np.array([[0.6, 0.2, 0.1, 0.1], [0.1, 0.4, 0.3, 0.2]]), np.array([1, 0])),  # no 2 or 3
    ]


@exercise(
    cases=lambda random: [
        (np.array([[2.0]]), np.array([[1.0, -1.0]]), np.array([1.0, 0.0])),
        *(
            (_tenths(random, n, d), _tenths(random, d, m), _tenths(random, m))
            for n, d, m in _LAYERS
        ),
    ],
    mistakes=[
        Mistake(
            "no-relu",
            "The ReLU is left out. Negative sums must become 0.",
            edit={"np.maximum(Z, 0)": "Z"},
        ),
        Mistake(
            "keeps-negatives",
            "You kept the negative sums and removed the positive ones. Take the larger of each "
            "sum and 0.",
            edit={"np.maximum": "np.minimum"},
        ),
        Mistake(
            "max-along-an-axis",
            "You took the largest value of each column. In `np.max(Z, 0)` the 0 is an axis. "
            "`np.maximum` compares entry by entry.",
            edit={"np.maximum": "np.max"},
        ),
        Mistake(
            "sigmoid",
            "You used the sigmoid. This layer uses the ReLU.",
            edit={"np.maximum(Z, 0)": "1 / (1 + np.exp(-Z))"},
        ),
        Mistake(
            "bias-outside",
            "You added the bias after the ReLU. It belongs inside.",
            gives=lambda X, W, b: relu_layer(X, W, 0 * b) + b,
        ),
        Mistake("no-bias", "The bias `b` is left out. Add it to the product.", edit={" + b": ""}),
        Mistake(
            "not-a-matrix-product",
            "You multiplied entry by entry. `*` does that; the matrix product is `@`.",
            edit={"@ W": "* W"},
        ),
    ],
    hints=[
        "It is lesson 04's encoder, with the ReLU in place of the sigmoid.",
        "One matrix product and the bias give all the (n, m) sums. Replace the negative ones by 0.",
        "`np.maximum(A, 5)` replaces every entry of A that is below 5 by 5.",
    ],
)
def relu_layer(X: Array, W: Array, b: Array) -> Array:
    """Return the activations ReLU(x W + b) for the rows x of X.

    X: (n, d), W: (d, m), b: (m,), all float arrays. Returns an array of shape (n, m).
    """
    Z = X @ W + b
    return np.maximum(Z, 0)


@exercise(
    cases=lambda random: [(X, weights) for X, weights, _ in _networks(random)],
    mistakes=[
        Mistake(
            "relu-on-the-output",
            "Your output is never negative. The last layer must have no ReLU.",
            edit={"activations[-1] @ W + b": "relu_layer(activations[-1], W, b)"},
        ),
        Mistake(
            "no-relu-between",
            "Your hidden layers have no ReLU. Every layer but the last needs it.",
            edit={"relu_layer(activations[-1], W, b)": "activations[-1] @ W + b"},
        ),
        Mistake(
            "no-last-bias",
            "The last layer's bias is left out. That layer has no ReLU, but it has a bias.",
            edit={"W + b": "W"},
        ),
        Mistake(
            "last-pair-not-taken",
            "Your last layer uses the W and b of the layer before. Its own pair is `weights[-1]`.",
            edit={"weights[-1]": "weights[-2]"},
        ),
        Mistake(
            "input-left-out",
            "Your list lacks the input. Its first item is X itself.",
            edit={"return activations": "return activations[1:]"},
        ),
        Mistake(
            "only-the-output",
            "You returned only the output. Return the list of X and every layer's result.",
            edit={"return activations": "return activations[-1]"},
        ),
        Mistake(
            "always-the-input",
            "Every layer is given X. Each layer must get the result of the layer before it.",
            edit={"activations[-1]": "X"},
        ),
        Mistake(
            "two-layers-only",
            "Your function is right for two layers, but not for every number from one up.",
            only_when=lambda X, weights: len(weights) != 2,
        ),
    ],
    hints=[
        "Keep a list that starts with X. Its last item is always the next layer's input.",
        "Loop over all the pairs but the last, and append each layer's activations. After the "
        "loop, append the last layer's sums.",
        "`weights[:-1]` is every pair but the last, and `weights[-1]` is the last.",
    ],
)
def forward(X: Array, weights: list) -> list:
    """Return the list [X, first layer's result, second layer's result, ..., output].

    X: (n, d) float array. weights: a list of one or more pairs (W, b), one for each layer.
    Every layer has a ReLU, except the last.
    """
    activations = [X]
    for W, b in weights[:-1]:
        activations.append(relu_layer(activations[-1], W, b))
    W, b = weights[-1]
    activations.append(activations[-1] @ W + b)
    return activations


@exercise(
    cases=lambda random: [
        (np.array([[3.0, 0.0]]), np.array([[2.0], [5.0]]), np.array([[-4.0]])),
        *(
            (_tenths(random, n, d), _tenths(random, d, m), _tenths(random, n, m))
            for n, d, m in _LAYERS
        ),
    ],
    mistakes=[
        *(
            Mistake(
                "wrong-order",
                "Your three results are in another order. Return d_X, then d_W, then d_b.",
                edit={"return d_X, d_W, d_b": f"return {order}"},
            )
            for order in ("d_W, d_b, d_X", "d_W, d_X, d_b")
        ),
        Mistake(
            "divided-by-n",
            "You divided by the number of samples. Only add up their slopes.",
            edit={"X.T @ d_Z": "X.T @ d_Z / len(X)"},
        ),
        Mistake(
            "bias-mean",
            "Your d_b is a mean over the samples. Add up their slopes, and do not divide.",
            edit={".sum(": ".mean("},
        ),
        Mistake(
            "bias-axis",
            "Your d_b has one number for each sample. It needs one for each unit: add along "
            "`axis=0`.",
            edit={"axis=0": "axis=1"},
        ),
        Mistake(
            "bias-one-number",
            "Your d_b is a single number. Each unit has its own bias: add along `axis=0`.",
            edit={"axis=0": ""},
        ),
        Mistake(
            "bias-not-summed",
            "Your d_b is `d_Z` itself. All the samples share the bias, so add up the rows.",
            edit={".sum(axis=0)": ""},
        ),
        Mistake(
            "transposed",
            "Your d_W is transposed. It must be (d, m), like W.",
            edit={"X.T @ d_Z": "d_Z.T @ X"},
        ),
        Mistake(
            "no-transpose",
            "For d_X you used W without transposing it. The shapes must be (n, m) @ (m, d).",
            edit={"W.T": "W"},
        ),
    ],
    hints=[
        "Each gradient has the shape of the array that it belongs to. Write the shapes down first.",
        "d_X is an (n, m) @ (m, d) product, and d_W a (d, n) @ (n, m) product. d_b adds up the "
        "rows of d_Z.",
        "`A.T` is the transpose of A, and `A.sum(axis=0)` adds up its rows.",
    ],
)
def layer_backward(X: Array, W: Array, d_Z: Array) -> tuple[Array, Array, Array]:
    """Return the gradients (d_X, d_W, d_b) of the loss, for a layer whose sums are Z = X W + b.

    X: (n, d), W: (d, m), d_Z: (n, m), the gradient for Z. All are float arrays.
    The results have the shapes (n, d), (d, m) and (m,).
    """
    d_X = d_Z @ W.T
    d_W = X.T @ d_Z
    d_b = d_Z.sum(axis=0)
    return d_X, d_W, d_b


@exercise(
    cases=lambda random: [
        (np.array([[3.0, 0.0]]), np.array([[-8.0, -20.0]])),
        *((_tenths(random, n, m).clip(0), _tenths(random, n, m)) for n, _, m in _LAYERS),
    ],
    mistakes=[
        Mistake(
            "nothing-blocked",
            "The whole gradient gets through. An activation is never negative, so the units to "
            "block are those at exactly 0.",
            edit={"H > 0": "H >= 0"},
        ),
        Mistake(
            "sign-of-the-gradient",
            "You removed the negative gradients. It is the activation `H` that decides, and not "
            "the sign of `d_H`.",
            edit={"H > 0": "d_H > 0"},
        ),
        Mistake(
            "times-the-activation",
            "You multiplied by the activation. Multiply by the ReLU's slope, which is 1 or 0.",
            edit={"(H > 0)": "H"},
        ),
        Mistake(
            "only-the-slope",
            "You returned the ReLU's slope. The chain rule multiplies it by `d_H`.",
            edit={"d_H *": "1.0 *"},
        ),
        Mistake(
            "wrong-side",
            "You blocked the active units. Block those whose activation is 0.",
            edit={"H > 0": "H <= 0"},
        ),
    ],
    hints=[
        "Where a unit was off, a small change of its sum changes nothing.",
        "Make an array that is 1 where H is positive and 0 elsewhere. Multiply entry by entry.",
        "A comparison such as `A > 5` gives True and False, which multiply like 1 and 0.",
    ],
)
def relu_backward(H: Array, d_H: Array) -> Array:
    """Return the gradient d_Z for a layer's sums, where H = ReLU(Z).

    H: (n, m) activations. d_H: (n, m), the gradient for H. Both are float arrays.
    Where H is 0, the result is 0. Do not change d_H.
    """
    return d_H * (H > 0)


@exercise(
    cases=lambda random: [(forward(X, w), w, d_output) for X, w, d_output in _networks(random)],
    mistakes=[
        Mistake(
            "last-layer-first",
            "Your list begins with the last layer. It must be in the order of `weights`.",
            edit={"[::-1]": ""},
        ),
        Mistake(
            "relu-skipped",
            "The gradient goes through units that were off. Between two layers, use "
            "`relu_backward`.",
            edit={"relu_backward(activations[k], d_X)": "d_X"},
        ),
        Mistake(
            "relu-on-the-output",
            "You sent `d_output` back through a ReLU. The last layer has none.",
            edit={"= d_output": "= relu_backward(activations[-1], d_output)"},
        ),
        Mistake(
            "relu-arguments",
            "The arguments of `relu_backward` are exchanged. The activations come first.",
            edit={"activations[k], d_X": "d_X, activations[k]"},
        ),
        Mistake(
            "output-for-input",
            "Your d_W uses the layer's output. It needs the layer's input, `activations[k]`.",
            edit={"activations[k], W": "activations[k + 1], W"},
        ),
        Mistake(
            "first-layer-missed",
            "The first layer has no gradient. Your loop must reach k = 0.",
            edit={"range(len": "range(1, len"},
        ),
        Mistake(
            "two-layers-only",
            "Your function is right for two layers, but not for every number from one up.",
            only_when=lambda activations, weights, d_output: len(weights) != 2,
        ),
    ],
    hints=[
        "Keep one variable for the gradient that travels backwards. It starts as `d_output`.",
        "For each k, from the last layer to the first, call `layer_backward` and keep the pair. "
        "Then `relu_backward` turns its d_X into the d_Z of the layer before, whose H is "
        "`activations[k]`.",
        "`reversed(range(3))` gives 2, 1, 0. `pairs[::-1]` is a list in reverse order.",
    ],
)
def backward(activations: list, weights: list, d_output: Array) -> list:
    """Return the list of gradients [(d_W, d_b), ...], in the same order as `weights`.

    activations: what `forward` returned. weights: a list of one or more pairs (W, b).
    d_output: the gradient of the loss for the network's output, of the same shape.
    """
    gradients = []
    d_Z = d_output
    for k in reversed(range(len(weights))):
        W, b = weights[k]
        d_X, d_W, d_b = layer_backward(activations[k], W, d_Z)
        gradients.append((d_W, d_b))
        d_Z = relu_backward(activations[k], d_X)
    return gradients[::-1]


@exercise(
    cases=lambda random: [
        (X, Y, weights, *steps)
        for (X, weights, Y), steps in zip(
            _networks(random, first=1.0),
            [(0.01, 1), (0.1, 2), (0.05, 3), (0.1, 0), (0.02, 6)],
            strict=True,
        )
    ],
    mistakes=[
        Mistake(
            "uphill",
            "Your steps go uphill. A step subtracts the gradient, which comes from the output "
            "minus Y.",
            edit={"- learning_rate": "+ learning_rate"},
        ),
        Mistake(
            "no-factor-2",
            "Your steps are half as long as they should be. The gradient of a square has a factor "
            "2.",
            edit={"2 /": "1 /"},
        ),
        Mistake(
            "not-divided",
            "You did not divide the gradient by n. The loss is a mean over the samples.",
            edit={"len(X)": "1"},
        ),
        Mistake(
            "nothing-learnt",
            "The weights come back as they were. The list that you return must hold the pairs as "
            "they are after the steps.",
            gives=lambda X, Y, weights, *_: weights,
        ),
        Mistake(
            "biases-stay",
            "The biases do not learn. Here they move against their gradient too.",
            edit={"* d_b": "* 0"},
        ),
        Mistake(
            "stale-activations",
            "Every step uses the first activations. Call `forward` again inside the loop.",
            edit={"for _": "first = weights\n    for _", "(X, weights)": "(X, first)"},
        ),
        Mistake(
            "one-step",
            "Your result is that of a single step. Take `n_steps` steps, each from the weights "
            "that the step before has made.",
            edit={"(n_steps)": "(min(n_steps, 1))"},
        ),
        Mistake(
            "no-steps",
            "Your function fails when `n_steps` is 0. The loop then never runs, and the weights "
            "come back as they were.",
            only_when=lambda *case: case[-1] == 0,
        ),
    ],
    hints=[
        "One step has four parts: forward, the gradient for the output, backward, and the update.",
        "In each step, build a new list with one updated pair for each layer. Then call that "
        "list `weights`. The output is the last item that `forward` returns.",
        "`pairs.append((A, B))` adds a pair, with two sets of brackets. `W - change` makes a new "
        "array, whereas `W -= change` would alter the caller's.",
    ],
)
def train_network(X: Array, Y: Array, weights: list, learning_rate: float, n_steps: int) -> list:
    """Return the list of pairs (W, b) after `n_steps` steps of gradient descent, 0 or more.

    X: (n, d) inputs. Y: (n, m) wanted outputs. weights: a list of pairs (W, b) to start from.
    The loss is the mean over the samples of the sum of (output - Y) ** 2.
    Do not change the caller's list or its arrays.
    """
    for _ in range(n_steps):
        activations = forward(X, weights)
        d_output = 2 / len(X) * (activations[-1] - Y)
        gradients = backward(activations, weights, d_output)
        updated = []
        for k in range(len(weights)):
            W, b = weights[k]
            d_W, d_b = gradients[k]
            updated.append((W - learning_rate * d_W, b - learning_rate * d_b))
        weights = updated
    return weights


@exercise(
    cases=lambda random: [
        (np.array([[2.0, 1.0, 0.0]]),),
        *((2 * _tenths(random, n, k),) for n, k in _CLASSES),
        (np.array([[1000.0, 999.0, 0.0], [-1000.0, -1001.0, -1003.0]]),),
    ],
    mistakes=[
        Mistake(
            "wrong-axis",
            "Your columns add up to 1. Each row is one sample, so add along `axis=1`.",
            gives=lambda Z: softmax(Z.T).T,
        ),
        Mistake(
            "one-total",
            "Your whole array adds up to 1. Each row needs its own total.",
            gives=lambda Z: softmax(Z.reshape(1, -1)).reshape(Z.shape),
        ),
        Mistake(
            "totals-as-a-row",
            "Each column is divided by one row's total. Keep the totals as an (n, 1) column, with "
            "`keepdims=True`.",
            edit={"sum(axis=1, keepdims=True)": "sum(axis=1)"},
        ),
        Mistake(
            "not-divided",
            "Your rows do not add up to 1. Divide each row by its total.",
            edit={" / powers.sum(axis=1, keepdims=True)": ""},
        ),
        Mistake(
            "lowest-wins",
            "The lowest score gets the highest probability. There is no minus in the exponent.",
            edit={"exp(shifted)": "exp(-shifted)"},
        ),
        Mistake(
            "overflow",
            "Your function fails on very large or very negative scores. Before `np.exp`, subtract "
            "from each row its own largest score.",
            only_when=lambda Z: np.abs(Z).max() > 700,
        ),
    ],
    hints=[
        "There are three steps: shift each row, take exp of every entry, and divide each row.",
        "Subtract each row's maximum. After exp, divide by each row's sum. The maxima and the "
        "sums must both be (n, 1) columns.",
        "`A.max(axis=1, keepdims=True)` is such a column, and `sum` takes the same arguments.",
    ],
)
def softmax(Z: Array) -> Array:
    """Return the probabilities for the scores Z. Each row of the result adds up to 1.

    Z: (n, k) float array, with one row for each sample. Scores lie between -1,100 and 1,100.
    Do not change Z.
    """
    shifted = Z - Z.max(axis=1, keepdims=True)
    powers = np.exp(shifted)
    return powers / powers.sum(axis=1, keepdims=True)


_BASE = "Your logarithms have the wrong base. ln is the natural logarithm, `np.log`."


@exercise(
    cases=_predictions,
    mistakes=[
        Mistake(
            "no-minus",
            "Your loss is negative. The logarithm of a probability is below 0, so the formula "
            "begins with a minus.",
            edit={"-np.log": "np.log"},
        ),
        Mistake(
            "summed", "You added up the samples' losses. Take their mean.", edit={".mean": ".sum"}
        ),
        Mistake(
            "largest-probability",
            "You used each row's largest probability. Use the one in the true label's column.",
            edit={"P[np.arange(len(P)), labels]": "P.max(axis=1)"},
        ),
        Mistake(
            "whole-columns",
            "You took whole columns, as `P[:, labels]` does. Take one entry from each row.",
            edit={"np.arange(len(P))": ":"},
        ),
        Mistake(
            "whole-rows",
            "You took whole rows, as `P[labels]` does. A label names a column: take one entry "
            "from each row.",
            edit={"np.arange(len(P)), ": ""},
        ),
        Mistake(
            "mean-first",
            "You took the logarithm of the mean probability. Take the logarithms first.",
            edit={"(right).mean()": "(right.mean())"},
        ),
        *(Mistake("wrong-base", _BASE, edit={"np.log": log}) for log in ("np.log2", "np.log10")),
    ],
    hints=[
        "Only one entry of each row counts: the probability of that sample's true label.",
        "Collect those n entries, take minus the logarithm of each, and average. A loop is fine.",
        "`A[[0, 1], [0, 2]]` picks `A[0, 0]` and `A[1, 2]`, and `np.arange(n)` is 0, 1, …, n − 1.",
    ],
)
def cross_entropy(P: Array, labels: Array) -> float:
    """Return the mean over the samples of -ln(the probability given to the true label).

    P: (n, k) probabilities, all above 0. labels: (n,) whole numbers from 0 to k - 1.
    """
    right = P[np.arange(len(P)), labels]
    return float(-np.log(right).mean())


@exercise(
    cases=_predictions,
    mistakes=[
        Mistake(
            "wrong-sign",
            "The sign is reversed. The gradient points uphill: the probabilities come first.",
            edit={"P - Y": "Y - P"},
        ),
        Mistake(
            "not-divided",
            "You did not divide by n. The loss is a mean over the samples, so its gradient is too.",
            edit={" / len(P)": ""},
        ),
        Mistake(
            "partly-divided",
            "You divided only the one-hot array by n. Divide the whole difference.",
            edit={"(P - Y)": "P - Y"},
        ),
        Mistake(
            "divided-by-classes",
            "You divided by the number of classes. n is the number of samples: the rows.",
            edit={"/ len(P)": "/ P.shape[1]"},
        ),
        Mistake(
            "whole-columns",
            "You changed whole columns, as the index `[:, labels]` does. Each one-hot row has "
            "only one 1.",
            edit={"np.arange(len(P))": ":"},
        ),
        *(
            Mistake(
                "not-one-hot",
                "You subtracted the labels themselves. First build the one-hot array Y.",
                edit={"P - Y": f"P - {labels}"},
            )
            for labels in ("labels", "labels[:, None]")
        ),
        Mistake(
            "factor-2",
            "Your gradient is twice too large. The 2 came from a square, and this loss has none.",
            edit={"return (": "return 2 * ("},
        ),
    ],
    hints=[
        "First build Y, which has the same shape as P.",
        "Start from zeros, and in each row put a 1 in the column of that sample's label.",
        "`np.zeros_like(P)` makes zeros of P's shape. You can assign to the entries that you "
        "picked in `cross_entropy`.",
    ],
)
def score_gradient(P: Array, labels: Array) -> Array:
    """Return the gradient of the cross-entropy for the scores, an array of shape (n, k).

    P: (n, k), the softmax of the scores. labels: (n,) whole numbers from 0 to k - 1.
    Do not change P.
    """
    Y = np.zeros_like(P)
    Y[np.arange(len(P)), labels] = 1
    return (P - Y) / len(P)
