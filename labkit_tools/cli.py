"""The `labkit` command. Each subcommand imports what it needs only when it runs."""

import argparse
import os
import sys
from functools import partial
from importlib.metadata import version
from pathlib import Path

from labkit._engine.language import LANGUAGES, say, speaking
from labkit._engine.paths import NOTEBOOKS, SOURCES
from labkit_tools.copying import copy_notebooks
from labkit_tools.lessons import (
    GLOSSARY,
    default_language,
    find_lesson,
    find_name,
    folder_for,
    lesson_files,
    lesson_names,
)

DEFAULT_FOLDER = Path("my-work")
# JupyterLab's settings: they choose the language of its menus, and switch off its news.
JUPYTER_DEFAULTS = Path(__file__).parent / "templates" / "jupyter"


def main(argv: list[str] | None = None) -> int:
    parser, argv = _parser(), sys.argv[1:] if argv is None else argv
    ours, passed_on = _split(argv)
    options = parser.parse_args(ours, argparse.Namespace(passed_on=passed_on))
    try:
        with speaking(getattr(options, "language", "en")):
            options.run(options)
    except (ValueError, OSError) as error:
        print(f"labkit: {error}", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        if str(error.name).startswith("labkit_tools"):
            print(
                "labkit: a handout does not have this. It needs the whole course.", file=sys.stderr
            )
            return 1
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
    if argv[:1] not in (["lab"], ["demo"]) or {"-h", "--help"} & set(argv):
        return argv, []
    ours, argv = _language_option().parse_known_args(argv)
    first = next((i for i, word in enumerate(argv) if word.startswith("-")), len(argv))
    return [*argv[:first], f"--language={ours.language}"], argv[first:]


def _language_option() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--language", choices=LANGUAGES, default=default_language(), type=str.lower)
    return parser


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="labkit", description="The digit recognition course.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for_students = partial(commands.add_parser, parents=[_language_option()])

    lab = for_students(
        "lab",
        help="copy the lessons and open them in JupyterLab",
        epilog="Options after the folder are passed on to JupyterLab.",
    )
    lab.add_argument("folder", nargs="?", type=Path, default=DEFAULT_FOLDER, help="default my-work")
    lab.set_defaults(run=_lab)

    copy = for_students("copy", help="copy the lessons, never over your work")
    copy.add_argument("folder", type=Path)
    copy.add_argument("--fresh", metavar="LESSON", help="add a clean copy under a new name")
    copy.add_argument("--solutions", action="store_true", help="add the solved lessons too")
    copy.add_argument(
        "--install-from",
        metavar="URL",
        help="begin each copy with a cell that installs the course from this URL, for Colab",
    )
    copy.set_defaults(run=_copy)

    handout = for_students("handout", help="write the zip file that students get")
    _add_selection(handout)
    handout.add_argument("--output", type=Path, required=True, metavar="FILE.zip")
    handout.add_argument(
        "--install-from",
        metavar="URL",
        help="where the zip will be: also write notebooks for Colab",
    )
    handout.set_defaults(run=_handout)

    grade = commands.add_parser("grade", help="mark a folder of notebooks, with feedback pages")
    grade.add_argument("source", type=Path, help="a folder, a zip file or one notebook")
    grade.add_argument("--output", type=Path, default="grades.csv", help="default grades.csv")
    again = grade.add_mutually_exclusive_group()
    again.add_argument("--add", action="store_true", help="add late work to an existing sheet")
    again.add_argument(
        "--overwrite", action="store_true", help="replace the sheet and feedback, keeping a copy"
    )
    grade.add_argument(
        "--exercises",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="mark the exercises of this Python file too, such as an exam's; may be repeated",
    )
    grade.add_argument(
        "--hidden",
        metavar="FILE",
        type=Path,
        help="score and rank each project on this hidden.csv, with the train.csv beside it",
    )
    grade.add_argument(
        "--data",
        metavar="FILE",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        help="the data files that you gave the class, which its notebooks read",
    )
    grade.add_argument("--trust", action="store_true", help="run the notebooks with no sandbox")
    grade.set_defaults(run=_grade)

    collect = commands.add_parser(
        "collect", help="turn the class's photographs into the project's train.csv and hidden.csv"
    )
    collect.add_argument("photos", type=Path, help="a folder or a zip file")
    collect.add_argument("--output", type=Path, required=True, metavar="FOLDER", help="a new one")
    collect.add_argument(
        "--leave-out",
        metavar="CODE",
        nargs="+",
        action="extend",
        default=[],
        help="pages or rows, by their codes in review.html",
    )
    collect.set_defaults(run=_collect)

    quiz = for_students("quiz", help="write a closed-book quiz, for Moodle or for paper")
    _add_selection(quiz)
    quiz.add_argument(
        "--output", type=Path, required=True, metavar="FILE", help=".xml: Moodle; .html: paper"
    )
    quiz.add_argument("--seed", type=int, help="make the same quiz again; default: a new one")
    quiz.add_argument("--versions", type=int, default=4, help="how many on paper; default 4")
    quiz.set_defaults(run=_quiz)

    demo = for_students(
        "demo",
        help="show a lesson's explorers and key figures on a projector",
        epilog="Options after the lesson are passed on to Voilà.",
    )
    demo.add_argument("lesson", help="its number, such as 03")
    demo.set_defaults(run=_demo)

    site = for_students("site", help="build the solved course as a static web site")
    site.add_argument("folder", nargs="?", type=Path, default="site", help="default site")
    site.set_defaults(run=_site)

    build = commands.add_parser("build", help="build both editions from notebooks/source")
    build.add_argument(
        "lessons", nargs="*", metavar="LESSON", help="a number or glossary; default: all"
    )
    build.set_defaults(run=_build)

    translate = commands.add_parser("translate", help="add new English texts to the catalogues")
    translate.set_defaults(run=_translate)
    return parser


def _add_selection(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "selection",
        nargs="+",
        metavar="SELECTION",
        help="lab1, lab2, a plan's file, or notebooks' numbers such as 01 02",
    )
    command.add_argument(
        "--skip",
        metavar="NAME",
        nargs="+",
        action="extend",
        default=[],
        help="exercises that students are not asked to do",
    )


def _lab(options: argparse.Namespace) -> None:
    from jupyterlab.labapp import LabApp

    from labkit_tools import export, kernels

    _refuse_old_widgets()
    folder = options.folder.expanduser().resolve()
    copy_notebooks(folder, options.language)
    print(say("Your notebooks are in {folder}", folder=folder_for(options.language, folder)))
    first = folder_for(options.language, Path()) / f"{lesson_names(options.language)[0]}.ipynb"
    settings = [
        f"--ServerApp.root_dir={folder}",
        f"--LabApp.default_url=/lab/tree/{first.as_posix()}",
        "--ServerApp.jpserver_extensions=jupyterlab_jupytext=False",  # only the build needs it
        kernels.SERVER_OPTION,
        *export.SERVER_OPTIONS,
    ]
    config = [str(JUPYTER_DEFAULTS / options.language), os.environ.get("JUPYTER_CONFIG_PATH")]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, config))
    LabApp.launch_instance([*settings, *options.passed_on])


def _copy(options: argparse.Namespace) -> None:
    folder = options.folder.expanduser()
    had_lessons = not options.fresh and lesson_files(folder_for(options.language, folder))
    written = copy_notebooks(
        folder, options.language, options.fresh, options.solutions, options.install_from
    )
    for path in written:
        print(say("Wrote {file}", file=path))
    if not written:
        print(say("Every lesson is there already. For a clean copy, add --fresh and its number."))
    if options.install_from and had_lessons:
        print("No install cell was added to the lessons that were there. Use an empty folder.")


def _handout(options: argparse.Namespace) -> None:
    from labkit_tools.handout import write_handout
    from labkit_tools.selection import select

    selection = select(options.selection, options.skip)
    write_handout(selection, options.output.expanduser(), options.install_from)


def _grade(options: argparse.Namespace) -> None:
    from labkit_tools.grading.folder import grade

    grade(
        options.source.expanduser(),
        options.output.expanduser(),
        trust=options.trust,
        overwrite=options.overwrite,
        add=options.add,
        exercise_files=[path.expanduser().resolve() for path in options.exercises],
        hidden=options.hidden and options.hidden.expanduser(),
        data=[path.expanduser() for path in options.data],
    )


def _collect(options: argparse.Namespace) -> None:
    from labkit_tools.class_data.command import collect

    collect(options.photos.expanduser(), options.output.expanduser(), options.leave_out)


def _quiz(options: argparse.Namespace) -> None:
    from labkit_tools.quiz.command import quiz
    from labkit_tools.selection import select

    selection = select(options.selection, options.skip)
    quiz(selection, options.output.expanduser(), options.seed, options.versions)


def _demo(options: argparse.Namespace) -> None:
    from labkit_tools.demo import serve_demo

    _refuse_old_widgets()
    serve_demo(find_lesson(options.lesson, NOTEBOOKS / "solutions").stem, options.passed_on)


def _refuse_old_widgets() -> None:
    """Colab needs ipywidgets 7 to be allowed, but JupyterLab 4 and Voilà cannot draw it."""
    if version("ipywidgets").startswith("7."):
        raise ValueError(
            "the sliders need ipywidgets 8 or newer. Run `pip install -U ipywidgets`, then this "
            "command again."
        )


def _site(options: argparse.Namespace) -> None:
    from labkit_tools.site import build_site

    folder = options.folder.expanduser().resolve()
    build_site(folder)
    print(f"The site is ready. Open {(folder / 'index.html').as_uri()}")


def _build(options: argparse.Namespace) -> None:
    from labkit_tools.build import build_lesson

    names = [*lesson_names(), GLOSSARY]
    chosen = [find_name(wanted, names) for wanted in options.lessons]
    for name in chosen or names:
        build_lesson(SOURCES / f"{name}.md")
        print(f"Built {name}")
    _list_untranslated(tuple(chosen) or "")


def _translate(options: argparse.Namespace) -> None:
    from labkit_tools.catalogues import update_catalogues

    for language in LANGUAGES[1:]:
        update_catalogues(language)
    _list_untranslated("")


def _list_untranslated(starts: str | tuple[str, ...]) -> None:
    from labkit_tools.catalogues import untranslated

    for language in LANGUAGES[1:]:
        for path, text in untranslated(language):
            if path.name.startswith(starts):
                print(f"Still in English, in {language}/{path.name}: {str(text)[:70]!a}")
