"""The autoencoder against a PyTorch Adam loop. Run this module to tune that loop again."""

import numpy as np
import torch

import labkit
from benchmarks.peers import Rows, compare
from labkit._engine import Array
from tests.helpers.oracles import autoencoder_objective

HIDDEN, OBJECTIVE = 32, 17.0
STEP_SIZE, EPOCHS = 0.16, 8  # the quickest to reach the objective, as found by `tune`


def train(X: Array, step_size: float, epochs: int) -> tuple[list[Array], list[Array]]:
    """Batches of 256, and a step size that falls steadily to zero."""
    torch.manual_seed(0)
    data = torch.from_numpy(X)
    encoder, decoder = torch.nn.Linear(X.shape[1], HIDDEN), torch.nn.Linear(HIDDEN, X.shape[1])
    optimizer = torch.optim.Adam(
        [*encoder.parameters(), *decoder.parameters()], step_size, fused=True
    )
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, epochs * -(-len(X) // 256))
    for _ in range(epochs):
        for rows in torch.randperm(len(X)).split(256):
            batch = data[rows]
            H = torch.sigmoid(encoder(batch))
            q = H.mean(0).clamp(1e-6, 1 - 1e-6)
            error = torch.nn.functional.mse_loss(decoder(H), batch, reduction="sum") / len(batch)
            decay = 0.002 * (encoder.weight.square().sum() + decoder.weight.square().sum())
            divergence = 0.15 * torch.log(0.15 / q) + 0.85 * torch.log(0.85 / (1 - q))
            optimizer.zero_grad()
            (error + decay + 4 * divergence.sum()).backward()
            optimizer.step()
            schedule.step()
    layers = encoder, decoder
    return [a.weight.detach().numpy().T for a in layers], [a.bias.detach().numpy() for a in layers]


def autoencoder(job: str, X: Array) -> Rows:
    def ours() -> tuple[list[Array], list[Array]]:
        model = labkit.SparseAutoencoder(HIDDEN, random_state=0).fit(X)
        return model.coefs_, model.intercepts_

    def objectives(*weights: tuple) -> str:
        return "objective " + ", ".join(f"{autoencoder_objective(X, *w)[0]:.2f}" for w in weights)

    jobs = {"labkit": ours, "PyTorch": lambda: train(X, STEP_SIZE, EPOCHS)}
    return compare(job, jobs, objectives, 3)


def tune() -> None:
    X, steps = labkit.retina_code(labkit.load_mnist()[0], 20), (0.08, 0.16, 0.24, 0.32)
    for epochs in range(4, 25):
        reached = [autoencoder_objective(X, *train(X, step, epochs))[0] for step in steps]
        print(epochs, "epochs:", dict(zip(steps, np.round(reached, 2).tolist(), strict=True)))
        if min(reached) <= OBJECTIVE:
            break


if __name__ == "__main__":
    tune()
