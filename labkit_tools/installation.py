"""Make the course's .venv ready:  .venv/bin/python -I labkit_tools/installation.py [EXTRA ...]

start.py runs this before every command. It keeps no record, but looks at what is there, so a
move, an update or a failed attempt cannot mislead it. It must work with no package installed.
"""

import shutil
import subprocess
import sys
import sysconfig
import tomllib
from contextlib import suppress
from importlib import metadata
from pathlib import Path

COURSE = Path(__file__).resolve().parents[1]
PACKAGES = Path(sysconfig.get_path("purelib"))
PYTHON = [sys.executable, "-I"]

# Windows allows paths of 259 characters, and JupyterLab's longest adds 162 to the course's folder.
LONGEST_FOLDER = 95

# An editable install would use a .pth file. Python skips one that iCloud has hidden, and before
# 3.12.4 misreads its accents on Windows. SIGNPOST holds no path, so the folder can also be moved.
SIGNPOST = '''\
"""Written by start.py. The real package is in the course's folder, beside .venv."""
import importlib.machinery, importlib.util, os, sys
spec = importlib.machinery.PathFinder.find_spec(__name__, [os.path.dirname(sys.prefix)])
sys.modules[__name__] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[__name__])
'''


def prepare(extras: list[str]) -> None:
    project = tomllib.loads((COURSE / "pyproject.toml").read_text("utf-8"))["project"]
    wanted = project["dependencies"]
    for extra in extras:
        wanted += project["optional-dependencies"][extra]
    if not installed(wanted):
        _install(wanted)
    for package in ("labkit", "labkit_tools"):
        signpost = PACKAGES / package / "__init__.py"
        if not signpost.exists() or signpost.read_text("utf-8") != SIGNPOST:
            signpost.parent.mkdir(exist_ok=True)
            signpost.write_text(SIGNPOST, "utf-8")


def installed(wanted: list[str]) -> bool:
    """Whether these requirements, and their own dependencies, are completely installed."""
    try:
        from packaging.requirements import Requirement  # comes with JupyterLab
    except ImportError:
        return False

    waiting, seen = [(line, "") for line in wanted], set()
    for line, asked_extra in waiting:  # the loop adds to this list
        need = Requirement(line)
        if need.marker and not need.marker.evaluate({"extra": asked_extra}):
            continue
        package = next(iter(metadata.distributions(name=need.name)), None)
        if package is None or not _whole(package):
            return False
        if line in wanted and not need.specifier.contains(package.version, prereleases=True):
            return False
        for extra in ("", *need.extras):
            if (need.name, extra) not in seen:
                seen.add((need.name, extra))
                waiting += [(further, extra) for further in package.requires or []]
    return True


def _whole(package: metadata.Distribution) -> bool:
    return package.read_text("INSTALLER") is not None  # written after the package's own files


def _install(wanted: list[str]) -> None:
    if len(str(COURSE)) > LONGEST_FOLDER and _paths_are_limited():
        sys.exit(
            f"The path of the course's folder is too long for Windows: {len(str(COURSE))} "
            f"characters, and at most {LONGEST_FOLDER} will work.\n"
            "Move the folder to a place such as C:\\digits-course, and run start.py there."
        )
    print("Installing into .venv. This needs the internet, and a few minutes.", flush=True)
    for record in PACKAGES.glob("*.dist-info"):
        if not _whole(metadata.Distribution.at(record)):
            shutil.rmtree(record)  # or pip would take the package for installed
    no_pip = subprocess.run([*PYTHON, "-m", "pip", "--version"], capture_output=True).returncode
    if no_pip and subprocess.call([*PYTHON, "-m", "ensurepip", "--default-pip"]):
        sys.exit("\npip could not be set up. On Debian or Ubuntu: sudo apt install python3-venv")
    if subprocess.call([*PYTHON, "-m", "pip", "install", *wanted]):
        sys.exit(
            "\nThe installation did not finish. Check that you are online and that the disk is "
            "not full, then run the same command again."
        )


def _paths_are_limited() -> bool:
    if sys.platform == "win32":
        import winreg

        place = r"SYSTEM\CurrentControlSet\Control\FileSystem"
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, place) as key:
            return not winreg.QueryValueEx(key, "LongPathsEnabled")[0]
    return sys.platform == "win32"


if __name__ == "__main__":
    try:
        prepare(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit("\nStopped. Run the same command to go on.")
