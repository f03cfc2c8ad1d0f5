"""Say why a file cannot be read: a sentence in a notebook, and still an exception in a program."""

from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from functools import partial
from itertools import islice
from os import PathLike
from os.path import isdir
from pathlib import Path
from textwrap import wrap

from labkit._engine.language import Sentence, say

MOST_NAMES = 5000  # to compare with a wrong name; a folder may hold a whole data set
LINE_WIDTH = 72  # JupyterLab would break a longer line in the middle of a word


class NoSuchColumn(ValueError):
    """The table lacks the column that was asked for, which a caller may be able to do without."""


@contextmanager
def refusing_plainly(source: object = None) -> Iterator[None]:
    """Let errors about `source` pass, but have Jupyter show a sentence in place of the traceback.

    The fault is in the file or its name, so labkit's own lines would only hide the advice.
    """
    try:
        yield
    except (ValueError, OSError) as error:
        if not hasattr(error, "_render_traceback_"):  # else an inner call has already explained it
            sentence = _explanation(error, source)
            if sentence != str(error):
                error.add_note(sentence)
            lines = wrap(sentence, LINE_WIDTH, break_long_words=False, break_on_hyphens=False)
            # IPython shows the lines that this returns. Unlike a lambda, it can be pickled.
            vars(error)["_render_traceback_"] = partial(list, lines)
        raise


def _explanation(error: Exception, source: object) -> str:
    if isinstance(error, OSError) and error.filename:
        return _why_not_opened(Path(error.filename), error)
    is_named = isinstance(source, str | PathLike)
    return say("{path}: {reason}", path=source, reason=error) if is_named else str(error)


def _why_not_opened(path: Path, error: OSError) -> str:
    if any(character < " " for character in str(path)):  # as "photos\three.jpg" holds a tab
        return say("{x!r} is not a file's name. Write / between folders, not \\.", x=str(path))
    if isdir(path):  # noqa: PTH112 - Path.is_dir raises if the name is too long or forbidden
        return say('"{path}" is a folder. Give the name of a file in it.', path=path)
    folder = path.absolute().parent
    if not isdir(folder):  # noqa: PTH112
        return say('There is no folder "{folder}". Check the spelling.', folder=folder)
    if not isinstance(error, FileNotFoundError):
        text = Sentence('"{path}" cannot be opened: {reason}. Copy it, and give the copy\'s name.')
        return say(text, path=path, reason=error.strerror)
    fact = say('There is no file "{name}" in the folder "{folder}".', name=path.name, folder=folder)
    names = {each.name.casefold(): each.name for each in islice(folder.glob("*"), MOST_NAMES)}
    if close := get_close_matches(path.name.casefold(), names, n=1):
        return fact + " " + say('Did you mean "{name}"?', name=names[close[0]])
    return fact + " " + say("Put it there, or correct the name.")
