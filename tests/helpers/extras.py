import os
from importlib.util import find_spec

import pytest

PACKAGES = {"demo": ["voila"], "site": ["furo", "myst_nb"]}


def require_extra(extra):
    """Skip the calling test module if that optional extra is not installed."""
    if not all(map(find_spec, PACKAGES[extra])):
        reason = f'needs the {extra} extra: pip install ".[{extra}]"'
        if os.environ.get("LABKIT_REQUIRE_ALL"):
            pytest.fail(reason)
        pytest.skip(reason, allow_module_level=True)
