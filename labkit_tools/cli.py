"""The `labkit` command.

Each subcommand names a function, whose parameters are its options. That function's module is
imported only when it runs.
"""

import argparse
import signal
import sys
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from labkit._engine.language import LANGUAGES, speaking
from labkit_tools.lessons import default_language

SEVERAL: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    options = _options(argv)
    function = f"labkit_tools.{options.pop('function')}"
    # `kill` and a closed terminal act like Ctrl+C, which ends kernels and removes temporary files.
    for number in (each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    try:
        with speaking(options.pop("language", "en")):
            resolve_name(function)(**options)
        return 0
    except KeyboardInterrupt:
        return 130
    except (ValueError, OSError) as error:
        problem = str(error)
    except ModuleNotFoundError as error:
        problem = (
            "a handout does not have this. It needs the whole course."
            if str(error.name).startswith("labkit_tools")
            else f"this command needs the package {error.name}. In the course's folder, run "
            f"`python start.py {argv[0]} ...`, which installs it."
        )
    print(f"labkit: {problem}", file=sys.stderr)
    return 1


def _options(argv: list[str]) -> dict[str, Any]:
    if argv[:1] not in (["lab"], ["demo"]) or {"-h", "--help"} & set(argv):
        return vars(_parser().parse_args(argv))
    # Set apart the options meant for the server, so that `--port 9000` names no folder "9000".
    ours, argv = _language_option().parse_known_args(argv)
    first = next((i for i, word in enumerate(argv) if word.startswith("-")), len(argv))
    return vars(_parser().parse_args(argv[:first])) | vars(ours) | {"passed_on": argv[first:]}


def _language_option() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--language", choices=LANGUAGES, default=default_language(), type=str.lower)
    return parser


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="labkit", description="The digit recognition course.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, function: str, summary: str, for_students: bool = True) -> Any:
        added = commands.add_parser(name, help=summary, parents=[_language_option()] * for_students)
        added.set_defaults(function=function)
        return added

    lab = command("lab", "lab:open_lab", "copy the lessons and open them in JupyterLab")
    lab.add_argument("folder", nargs="?", type=_path, default="my-work", help="default my-work")
    lab.epilog = "Options after the folder are passed on to JupyterLab."

    copy = command("copy", "copying:copy", "copy the lessons, never over your work")
    copy.add_argument("folder", type=_path)
    copy.add_argument("--fresh", metavar="LESSON", help="add a clean copy under a new name")
    copy.add_argument("--solutions", action="store_true", help="add the solved lessons too")
    copy.add_argument(
        "--install-from",
        metavar="URL",
        help="begin each copy with a cell that installs the course from this URL, for Colab",
    )

    handout = command("handout", "handout:write_handout", "write the zip file that students get")
    _add_selection(handout)
    handout.add_argument("--output", type=_path, required=True, metavar="FILE.zip")
    handout.add_argument(
        "--install-from",
        metavar="URL",
        help="where the zip will be: also write notebooks for Colab",
    )

    grade = command("grade", "grading.folder:grade", "mark notebooks, with feedback pages", False)
    grade.add_argument("source", type=_path, help="a folder, a zip file or one notebook")
    grade.add_argument("--output", type=_path, default="grades.csv", help="default grades.csv")
    again = grade.add_mutually_exclusive_group()
    again.add_argument("--add", action="store_true", help="add late work to an existing sheet")
    again.add_argument(
        "--overwrite", action="store_true", help="replace the sheet and feedback, keeping a copy"
    )
    grade.add_argument(
        "--exercises",
        metavar="FILE",
        type=_path,
        action="append",
        default=[],
        help="mark the exercises of this Python file too, such as an exam's; may be repeated",
    )
    grade.add_argument(
        "--hidden",
        metavar="FILE",
        type=_path,
        help="score and rank each project on this hidden.csv, with the train.csv beside it",
    )
    grade.add_argument(
        "--data", metavar="FILE", type=_path, help="the data files that the class reads", **SEVERAL
    )
    grade.add_argument("--trust", action="store_true", help="run the notebooks with no sandbox")

    collect = command(
        "collect", "class_data.command:collect", "make the project's data from photographs", False
    )
    collect.add_argument("source", type=_path, help="a folder or a zip file")
    collect.add_argument("--output", type=_path, required=True, metavar="FOLDER", help="a new one")
    collect.add_argument(
        "--leave-out", metavar="CODE", help="pages or rows, as review.html names them", **SEVERAL
    )

    quiz = command("quiz", "quiz.command:quiz", "write a closed-book quiz, for Moodle or for paper")
    _add_selection(quiz)
    quiz.add_argument(
        "--output", type=_path, required=True, metavar="FILE", help=".xml: Moodle; .html: paper"
    )
    quiz.add_argument("--seed", type=int, help="make the same quiz again; default: a new one")
    quiz.add_argument("--versions", type=int, default=4, help="how many on paper; default 4")

    demo = command("demo", "demo:serve_demo", "show a lesson's explorers and figures as slides")
    demo.add_argument("lesson", help="its number, such as 03")
    demo.epilog = "Options after the lesson are passed on to Voilà."

    site = command("site", "site:build_site", "build the solved course as a static web site")
    site.add_argument("folder", nargs="?", type=_path, default="site", help="default site")

    build = command("build", "build:build", "build both editions from notebooks/source", False)
    build.add_argument(
        "lessons", nargs="*", metavar="LESSON", help="a number or glossary; default: all"
    )

    command("translate", "catalogues:update_all", "add new English texts to the catalogues", False)
    return parser


def _add_selection(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "chosen",
        nargs="+",
        metavar="SELECTION",
        help="lab1, lab2, a plan's file, or notebooks' numbers such as 01 02",
    )
    command.add_argument(
        "--skip", metavar="NAME", help="exercises that students are not asked to do", **SEVERAL
    )
