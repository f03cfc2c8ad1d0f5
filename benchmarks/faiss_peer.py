"""faiss, at its best.

Its wheel brings an old OpenBLAS that takes a recent processor for one of 2004, and runs four
times slower. So it is told what NumPy's OpenBLAS found, before it loads.
"""

import os
from importlib import import_module

import numpy  # noqa: F401
from threadpoolctl import threadpool_info

for library in threadpool_info():
    if library["internal_api"] == "openblas":
        os.environ.setdefault("OPENBLAS_CORETYPE", library["architecture"])
faiss = import_module("faiss")
