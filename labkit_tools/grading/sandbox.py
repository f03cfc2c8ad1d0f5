"""How a worker is started: under bubblewrap, or trusted and unconfined."""

import compileall
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import labkit
import labkit_tools
from labkit._engine.paths import DATA, NOTEBOOKS, SOURCES
from labkit_tools.recording import exercise_files_for_students

WORKER = ["-P", "-m", "labkit_tools.grading.worker"]
SETTINGS = {
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")},
    "VECLIB_MAXIMUM_THREADS": "1",  # Accelerate, on macOS
    "PIP_NO_INDEX": "1",  # so that `%pip install` fails at once, and not after many tries
    "PYTHONHASHSEED": "0",  # the same marks every time
    "PYTHONUTF8": "1",
}
SCRATCH_SIZE = 2**26  # bytes
APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
# Ubuntu's own profile lets bubblewrap make a sandbox, and gives the programs inside it no rights.
APPARMOR_REMEDY = """. AppArmor restricts it on this computer. To allow it, run these commands:

    sudo apt install bubblewrap apparmor-profiles
    sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/
    sudo apparmor_parser --replace /etc/apparmor.d/bwrap-userns-restrict

From Ubuntu 25.04 on, the first is enough. Then mark again"""


@dataclass(frozen=True)
class Sandbox:
    """`command` starts a worker. Setting `cancelled` makes every such worker give up."""

    command: list[str]
    data_names: Sequence[str] = ()  # the class's data files, which it has in its working folder
    files_to_copy: Sequence[Path] = ()  # those of them that `command` does not put there
    # `command` needs this folder. Keeping it here stops it from being deleted too early.
    folder: "TemporaryDirectory[str] | None" = None
    cancelled: Event = field(default_factory=Event)


def trusted(data: Sequence[Path] = ()) -> Sandbox:
    return Sandbox([sys.executable, *WORKER], [path.name for path in data], data)


def confined(
    submissions: Path, private_files: Sequence[Path] = (), data: Sequence[Path] = ()
) -> Sandbox:
    """A worker with no network, which sees libraries, the course's packages, MNIST and `data`.

    Raises OSError if that is not possible, or if it could read `submissions` or a private file.
    """
    # Prefer the system's bwrap, since AppArmor's profile applies only to that one.
    places = ["/usr/bin", *os.get_exec_path(), f"{sys.prefix}/bin"]
    bwrap = shutil.which("bwrap", path=os.pathsep.join(places))
    if sys.platform != "linux" or bwrap is None:
        raise OSError("it needs Linux with bubblewrap, from Debian, Ubuntu or conda-forge")
    python = Path(sys.executable).resolve()
    packages = [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    # Only these parts of an environment, since its folder may hold other things too.
    prefixes = ["/", "/usr", "/usr/local", sys.base_prefix, str(python.parents[1]), sys.prefix]
    libraries = [Path(prefix, name) for prefix in prefixes for name in ("lib", "lib64")]
    libraries += [*map(Path, packages), python, Path("/etc/ld.so.cache")]
    libraries.append(Path("/bin/sh"))  # without it, a line such as `!ls` would end its cell
    seen = {path: path for path in libraries}
    # In a clone, the packages' own parent folder holds my-work and perhaps the submissions.
    for folder in (Path(labkit.__file__).parent, Path(labkit_tools.__file__).parent, DATA):
        seen[Path("/course", folder.name)] = folder
        compileall.compile_dir(folder, quiet=2)  # workers cannot save bytecode, so do it once
    course = Path(labkit.__file__).resolve().parents[1]
    checks = TemporaryDirectory(prefix="labkit-")  # holds the students' version of the checks
    for name, content in exercise_files_for_students().items():
        Path(checks.name, name).parent.mkdir(exist_ok=True)
        Path(checks.name, name).write_bytes(content)
    for folder in seen.values():
        if submissions.resolve().is_relative_to(folder.resolve()):
            raise OSError(f"the submissions could read one another inside {folder}. Move them")
        for file in private_files:
            if file.resolve().is_relative_to(folder.resolve()):
                raise OSError(f"the submissions could read {file.name} inside {folder}. Move it")
    # An installed labkit has the lessons and their solutions inside it.
    covered = [
        inside / NOTEBOOKS.relative_to(outside.resolve())
        for inside, outside in seen.items()
        if NOTEBOOKS.is_relative_to(outside.resolve())
    ]

    command = [bwrap, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    command += ["--as-pid-1"]  # when the worker ends, Linux ends all that it started
    has_size = b"--size" in subprocess.run([bwrap, "--help"], capture_output=True).stdout
    for scratch in ("/scratch", "/tmp"):
        command += [*["--size", str(SCRATCH_SIZE)] * has_size, "--tmpfs", scratch]
    for inside, outside in seen.items():
        command += ["--ro-bind-try", str(outside), str(inside)]
    for folder in covered:
        command += ["--tmpfs", str(folder)]
    command += ["--ro-bind", checks.name, str(Path("/course", SOURCES.relative_to(course)))]
    for folder in covered:
        command += ["--remount-ro", str(folder)]
    for path in data:
        command += ["--ro-bind", str(path.resolve()), f"/scratch/{path.name}"]
    command += ["--chdir", "/scratch", "--dev", "/dev"]
    command += ["--remount-ro", "/dev", "--remount-ro", "/", "--clearenv"]
    settings = {
        "HOME": "/scratch",
        "PATH": "/bin",
        "PYTHONPATH": ":".join(["/course", *packages]),
    }
    if "LD_LIBRARY_PATH" in os.environ:
        settings["LD_LIBRARY_PATH"] = os.environ["LD_LIBRARY_PATH"]
    for name, value in (SETTINGS | settings).items():
        command += ["--setenv", name, value]
    command += [str(python), "-S", *WORKER]
    trial = subprocess.run(command, input="", capture_output=True, errors="replace")
    if trial.returncode:
        reason = trial.stderr.strip()[-300:]
        restricted = APPARMOR_SWITCH.exists() and APPARMOR_SWITCH.read_text().strip() == "1"
        raise OSError(f"bubblewrap does not work here ({reason}){APPARMOR_REMEDY * restricted}")
    return Sandbox(command, [path.name for path in data], folder=checks)
