"""Running code as a notebook's cell, so that the checker can read its source."""

import linecache
import uuid

import numpy as np

import labkit


def cell(source, namespace=None):
    """Run `source` in `namespace`, or in a fresh notebook, and return its variables."""
    if namespace is None:
        commands = {name: getattr(labkit, name) for name in ("check", "hint", "use", "progress")}
        namespace = {"np": np, "labkit": labkit, **commands}
    name = f"<cell {uuid.uuid4()}>"
    linecache.cache[name] = (0, None, source.splitlines(True), name)
    exec(compile(source, name, "exec"), namespace)
    return namespace
