import math

import numpy as np


def relu_layer(X, W, b):
    return [[max(0, sum(x * W[:, j]) + b[j]) for j in range(len(b))] for x in X]


def forward(X, weights):
    results = (X,)
    for k, (W, b) in enumerate(weights, 1):
        X = np.dot(X, W) + b
        if k < len(weights):
            X[X < 0] = 0
        results += (X,)
    return results


def layer_backward(X, W, d_Z):
    d_W = sum(np.outer(X[i], d_Z[i]) for i in range(len(X)))
    return [np.array([W @ row for row in d_Z]), d_W, sum(d_Z)]


def relu_backward(H, d_H):
    return np.where(H == 0, 0, d_H)


def backward(activations, weights, d_output):
    if not weights:
        return []
    d_X, *pair = layer_backward(activations[-2], weights[-1][0], d_output)
    return [*backward(activations[:-1], weights[:-1], relu_backward(activations[-2], d_X)), pair]


def _train_in_place(X, Y, weights, learning_rate, n_steps):
    for _ in range(n_steps):
        results = forward(X, weights)
        gradients = backward(results, weights, (results[-1] - Y) * 2 / len(Y))
        for (W, b), (d_W, d_b) in zip(weights, gradients, strict=True):
            W -= learning_rate * d_W
            b -= learning_rate * d_b
    return weights


def train_network(X, Y, weights, learning_rate, n_steps):
    copies = [[W.copy(), b.copy()] for W, b in weights]
    return _train_in_place(X, Y, copies, learning_rate, n_steps)


def softmax(Z):
    return np.exp(Z - np.logaddexp.reduce(Z, axis=1)[:, None])


def cross_entropy(P, labels):
    return sum(math.log(1 / row[label]) for row, label in zip(P, labels, strict=True)) / len(P)


def score_gradient(P, labels):
    return P / len(labels) - np.eye(P.shape[1])[labels] / len(labels)


def _forward_of_two(X, weights):
    (W1, b1), (W2, b2) = weights[0], weights[-1]
    H = np.maximum(0, X @ W1 + b1)
    return [X, H, H @ W2 + b2]


def _backward_of_two(activations, weights, d_output):
    d_H, *second = layer_backward(activations[1], weights[1][0], d_output)
    _, *first = layer_backward(activations[0], weights[0][0], relu_backward(activations[1], d_H))
    return [first, second]


def _flat_gradients(*case):
    return [gradient for pair in backward(*case) for gradient in pair]


def _gradient_in_place(P, labels):
    P[range(len(P)), labels] -= 1
    return P / len(P)


WRONG = [
    ("forward", "two-layers-only", _forward_of_two),
    ("forward", "input-left-out", lambda X, weights: list(forward(X, weights))[1:]),
    ("backward", "two-layers-only", _backward_of_two),
    ("backward", "last-layer-first", lambda *case: backward(*case)[::-1]),
    ("backward", "wrong-form", _flat_gradients),
    ("train_network", "changed-argument", _train_in_place),
    ("train_network", "no-steps", lambda *case: train_network(*case) if case[-1] else None),
    ("softmax", "overflow", lambda Z: np.exp(Z) / np.exp(Z).sum(axis=1)[:, None]),
    ("softmax", "overflow", lambda Z: (E := np.exp(Z - Z.max())) / E.sum(axis=1)[:, None]),
    ("score_gradient", "changed-argument", _gradient_in_place),
]

EQUIVALENT = []
