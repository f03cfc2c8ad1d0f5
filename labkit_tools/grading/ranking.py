"""The contest's order, with how much of it could be chance."""

from typing import NamedTuple

import numpy as np

from labkit._engine import Array
from labkit.interval import Z_95


class Entry(NamedTuple):
    """What the ranking needs of one scored notebook. It is kept for ranking late work."""

    file: str
    interval: tuple[float, float, float]  # error, low, high
    errors: list[int]  # in each group of hidden digits
    entrant: str = ""  # the same for each version from one student; a saved record may lack it


class Place(NamedTuple):
    entry: Entry
    rank: int  # equal errors share one
    best: int  # its rank if it won every comparison that is not significant
    worst: int  # and if it lost them all
    against_starter: int  # 1 better, -1 worse, 0 no significant difference


def ranking(entries: list[Entry], starter: Entry | None) -> list[Place]:
    """From the lowest error to the highest."""
    if not entries:
        return []
    errors = np.array([each.errors for each in [*entries, starter or entries[0]]], float)
    beats, totals = _significantly_better(errors), errors[:-1].sum(axis=1)
    return [
        Place(
            entries[n],
            rank=1 + int(np.sum(totals < totals[n])),
            best=1 + int(beats[:-1, n].sum()),
            worst=len(entries) - int(beats[n, :-1].sum()),
            against_starter=int(beats[n, -1]) - int(beats[-1, n]) if starter else 0,
        )
        for n in np.argsort(totals, kind="stable")
    ]


def _significantly_better(errors: Array) -> Array:
    """`(n, n)` booleans from `(n, groups)` counts of errors: whether row i beats row j, at 5%.

    Whoever misreads one of a writer's 1s tends to misread them all, so a group counts as one
    observation: the sum of the groups' differences is compared with the root of their squares' sum.
    With one digit in each group, this is McNemar's test with the continuity correction.
    """
    totals, products = errors.sum(axis=1), errors @ errors.T
    lead = totals[None, :] - totals[:, None]
    squares = products.diagonal()[:, None] + products.diagonal()[None, :] - 2 * products
    return np.asarray(lead - 1 > Z_95 * np.sqrt(squares))
