"""Exact nearest-neighbour search.

It gives the answers of the lessons' plain loops, sooner, by one idea: rule out most points with a
cheap *lower bound* on their distance (`lower_bounds`), then measure the few that remain with the
plain float64 formula (`exact`). `neighbors` puts the two together.
"""
