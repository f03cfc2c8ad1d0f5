import math

import numpy as np


def min_max_scale(X, X_train):
    return [[(x - min(X_train.flat)) / np.ptp(X_train) for x in row] for row in X]


def decode(H, W, b):
    return [[sum(h * W[:, k]) + b[k] for k in range(len(b))] for h in H]


def encode(X, W, b):
    return [[math.exp(z) / (1 + math.exp(z)) for z in row] for row in decode(X, W, b)]


def reconstruction_error(X, X_hat):
    return np.linalg.norm((X - X_hat).astype(np.float32)) ** 2 / len(X)


def weight_penalty(W1, W2, l2):
    return sum(0.5 * l2 * w * w for w in [*W1.flat, *W2.flat])


def sparsity_penalty(H, target):
    total = 0
    for unit in H.T:
        for p, q in [(target, sum(unit) / len(H)), (1 - target, 1 - sum(unit) / len(H))]:
            total += p * (math.log(p) - math.log(q))
    return total


def decoder_gradient(H, X, X_hat):
    return np.mean([2 * np.outer(H[i], X_hat[i] - X[i]) for i in range(len(H))], axis=0)


def train_decoder(H, X, W, b, step_size, n_steps):
    weights = W.copy()
    while n_steps > 0:
        weights -= step_size * decoder_gradient(H, X, decode(H, weights, b))
        n_steps -= 1
    return weights


def _train_in_place(H, X, W, b, step_size, n_steps):
    for _ in range(n_steps):
        W -= step_size * decoder_gradient(H, X, H @ W + b)
    return W


WRONG = [
    (
        "weight_penalty",
        "square-only",
        lambda W1, W2, l2: l2 / 2 * np.sum((W1**2 + W2**2) @ np.ones(len(W1))),
    ),
    ("train_decoder", "no-steps", lambda *case: train_decoder(*case) if case[-1] else None),
    ("train_decoder", "changed-argument", _train_in_place),
    ("decoder_gradient", "transposed", lambda H, X, X_hat: 2 * (X_hat - X).T @ H / len(X)),
]

EQUIVALENT = [
    ("decoder_gradient", "return 2 / len(X_hat) * H.T @ (X_hat - X)", "the lengths are equal"),
]
