"""The `labkit` command. Each subcommand imports what it needs only when it runs."""

import argparse
import sys
from pathlib import Path

from labkit.paths import NOTEBOOKS
from labkit_tools.lessons import find_lesson, lesson_files
from labkit_tools.workspace import copy_fresh, copy_missing

DEFAULT_FOLDER = Path("my-work")


def main(argv: list[str] | None = None) -> int:
    parser, argv = _parser(), sys.argv[1:] if argv is None else argv
    ours, passed_on = _split(argv)
    options = parser.parse_args(ours, argparse.Namespace(passed_on=passed_on))
    try:
        options.run(options)
    except (ValueError, OSError) as error:
        print(f"labkit: {error}", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        print(
            f"labkit: this command needs the package {error.name}. In the course's folder, run "
            f"`python start.py {argv[0]} ...`, which installs it.",
            file=sys.stderr,
        )
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _split(argv: list[str]) -> tuple[list[str], list[str]]:
    """Set apart the options meant for a server, so that `--port 9000` names no folder "9000"."""
    if argv[:1] in (["lab"], ["demo"]) and not {"-h", "--help"} & set(argv):
        first = next((i for i, word in enumerate(argv) if word.startswith("-")), len(argv))
        return argv[:first], argv[first:]
    return argv, []


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="labkit", description="The digit recognition course.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    lab = commands.add_parser(
        "lab",
        help="copy the lessons and open them in JupyterLab",
        epilog="Options after the folder are passed on to JupyterLab.",
    )
    lab.add_argument("folder", nargs="?", type=Path, default=DEFAULT_FOLDER, help="default my-work")
    lab.set_defaults(run=_lab)

    copy = commands.add_parser("copy", help="copy the lessons, never over an existing file")
    copy.add_argument("folder", type=Path)
    copy.add_argument("--fresh", metavar="LESSON", help="add a clean copy under a new name")
    copy.add_argument("--solutions", action="store_true", help="add the solved lessons too")
    copy.set_defaults(run=_copy)

    grade = commands.add_parser("grade", help="mark a folder of notebooks, with feedback pages")
    grade.add_argument("folder", type=Path)
    grade.add_argument("--output", type=Path, default="grades.csv", help="default grades.csv")
    grade.add_argument("--overwrite", action="store_true", help="replace the sheet and feedback")
    grade.add_argument("--trust", action="store_true", help="run the notebooks with no sandbox")
    grade.set_defaults(run=_grade)

    demo = commands.add_parser(
        "demo",
        help="show a lesson's explorers and key figures on a projector",
        epilog="Options after the lesson are passed on to Voilà.",
    )
    demo.add_argument("lesson", help="its number, such as 03")
    demo.set_defaults(run=_demo)

    site = commands.add_parser("site", help="build the solved course as a static web site")
    site.add_argument("folder", nargs="?", type=Path, default="site", help="default site")
    site.set_defaults(run=_site)

    build = commands.add_parser("build", help="build both editions from notebooks/source")
    build.add_argument("lessons", nargs="*", metavar="LESSON", help="default: all")
    build.set_defaults(run=_build)
    return parser


def _lab(options: argparse.Namespace) -> None:
    from jupyterlab.labapp import LabApp

    folder = options.folder.expanduser().resolve()
    copy_missing(NOTEBOOKS, folder)
    print(f"Your notebooks are in {folder}")
    first_page = f"/lab/tree/{lesson_files(NOTEBOOKS)[0].name}"
    LabApp.launch_instance(
        [f"--ServerApp.root_dir={folder}", f"--LabApp.default_url={first_page}", *options.passed_on]
    )


def _copy(options: argparse.Namespace) -> None:
    folder = options.folder.expanduser()
    if options.fresh:
        written = [copy_fresh(find_lesson(options.fresh, NOTEBOOKS), folder)]
    else:
        written = copy_missing(NOTEBOOKS, folder)
    if options.solutions:
        written += copy_missing(NOTEBOOKS / "solutions", folder / "solutions")
    nothing_new = f"{folder} has every lesson already. --fresh 03 adds a clean copy of one."
    print("\n".join(f"Wrote {path}" for path in written) or nothing_new)


def _grade(options: argparse.Namespace) -> None:
    from labkit_tools.grading.folder import grade

    folder, output = options.folder.expanduser(), options.output.expanduser()
    grade(folder, output, trust=options.trust, overwrite=options.overwrite)


def _demo(options: argparse.Namespace) -> None:
    from labkit_tools.demo import serve_demo

    serve_demo(find_lesson(options.lesson, NOTEBOOKS / "solutions"), options.passed_on)


def _site(options: argparse.Namespace) -> None:
    from labkit_tools.site import build_site

    folder = options.folder.expanduser().resolve()
    build_site(folder)
    print(f"The site is ready. Open {(folder / 'index.html').as_uri()}")


def _build(options: argparse.Namespace) -> None:
    from labkit_tools.build import build_lesson

    folder = NOTEBOOKS / "source"
    chosen = [find_lesson(lesson, folder, ".md") for lesson in options.lessons]
    for source in chosen or lesson_files(folder, ".md"):
        build_lesson(source)
        print(f"Built {source.stem}")
