"""Opening a student's copy of the lessons in JupyterLab."""

import os
from importlib.metadata import version
from pathlib import Path

from labkit._engine.language import current_language, say
from labkit_tools import export, kernels
from labkit_tools.copying import copy_notebooks
from labkit_tools.lessons import folder_for, lesson_names

# JupyterLab's settings: they choose the language of its menus, and switch off its news.
JUPYTER_DEFAULTS = Path(__file__).parent / "templates" / "jupyter"


def open_lab(folder: Path, passed_on: list[str]) -> None:
    from jupyterlab.labapp import LabApp

    refuse_old_widgets()
    folder, language = folder.resolve(), current_language()
    copy_notebooks(folder, language)
    print(say("Your notebooks are in {folder}", folder=folder_for(language, folder)))
    first = folder_for(language, Path()) / f"{lesson_names(language)[0]}.ipynb"
    settings = [
        f"--ServerApp.root_dir={folder}",
        f"--LabApp.default_url=/lab/tree/{first.as_posix()}",
        "--ServerApp.jpserver_extensions=jupyterlab_jupytext=False",  # only the build needs it
        kernels.SERVER_OPTION,
        *export.SERVER_OPTIONS,
    ]
    config = [str(JUPYTER_DEFAULTS / language), os.environ.get("JUPYTER_CONFIG_PATH")]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, config))
    LabApp.launch_instance([*settings, *passed_on])


def refuse_old_widgets() -> None:
    """Colab needs ipywidgets 7 to be allowed, but JupyterLab 4 and Voilà cannot draw it."""
    if version("ipywidgets").startswith("7."):
        raise ValueError(
            "the sliders need ipywidgets 8 or newer. Run `pip install -U ipywidgets`, then this "
            "command again."
        )
