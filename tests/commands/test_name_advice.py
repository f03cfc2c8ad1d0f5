"""The advice that follows a NameError."""

from unittest.mock import Mock

import pytest

from labkit._engine.paths import NOTEBOOKS
from labkit_tools import name_advice


@pytest.mark.parametrize(("folder", "words"), [(".", "Run All Above"), ("fr", "Exécuter tout")])
def test_only_a_name_error_gets_advice_in_its_notebooks_language(folder, words, monkeypatch):
    monkeypatch.setenv("JPY_SESSION_NAME", str(NOTEBOOKS / folder / "03_pca.ipynb"))
    monkeypatch.setattr(name_advice, "display", (shown := []).append)
    for error in (None, ValueError(), UnboundLocalError(), NameError()):
        name_advice.advise(Mock(error_in_exec=error))
    assert [words in each.data for each in shown] == [True]
