"""The language in which labkit speaks. English is the source, and gettext catalogues hold the rest.

Every text that a student sees passes through `say`, `say_n` or `refusal`, as a whole sentence.
"""

import gettext
import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any, Self

from labkit._engine.paths import SOURCES, TRANSLATIONS

LANGUAGES = ("en", "fr")
_language = "en"


def set_language(language: str) -> None:
    """Show messages, figures and explorers in "en" (English) or "fr" (French) from now on."""
    global _language
    if language not in LANGUAGES:
        raise refusal('The language must be "en" or "fr", not {language!r}.', language=language)
    _language = language


def current_language() -> str:
    return _language


@contextmanager
def speaking(language: str) -> Iterator[None]:
    before = _language
    set_language(language)
    try:
        yield
    finally:
        set_language(before)


class Sentence(str):
    """An English text that is made now, and that `say` translates when it is shown."""

    text: str
    values: dict[str, Any]

    def __new__(cls, text: str, /, **values: Any) -> Self:
        made = super().__new__(cls, text.format(**values) if values else text)
        made.text, made.values = text, values
        return made


def say(text: str, /, **values: Any) -> str:
    """`text` in the current language, with `values` in its {placeholders}."""
    if isinstance(text, Sentence):
        values, text = text.values | values, text.text
    return _filled(text and _messages(_language).gettext(text), values)


def say_n(one: str, several: str, n: int, /, **values: Any) -> str:
    """Like `say`, with the form that suits the count `n`, which is also the placeholder {n}."""
    return _filled(_messages(_language).ngettext(one, several, int(n)), values | {"n": n})


def refusal(text: str, /, **values: Any) -> ValueError:
    """The error to raise for bad input. Its message is what `say` gives."""
    return ValueError(say(text, **values))


def translated(value: Any) -> Any:
    """A `Sentence` in the current language. Anything else, such as a student's text, stays."""
    return say(value) if isinstance(value, Sentence) else value


class _Formatter(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        text = format(translated(value), format_spec)
        is_grouped = "," in format_spec and _language == "fr"  # where 60,000 would mean sixty
        return text.replace(",", "\N{NARROW NO-BREAK SPACE}") if is_grouped else text


def _filled(text: str, values: dict[str, Any]) -> str:
    return _Formatter().format(text, **values) if values else text


@cache
def _messages(language: str) -> gettext.NullTranslations:
    files = [*(TRANSLATIONS / language).glob("*.po"), *(SOURCES / language).glob("*.checks.po")]
    return read_catalogues(sorted(files))


def read_catalogues(files: list[Path]) -> gettext.NullTranslations:
    """The first of `files` to translate a text is used. A "fuzzy" or empty entry is not."""
    translations = gettext.NullTranslations()
    for path in files:
        translations.add_fallback(gettext.GNUTranslations(io.BytesIO(_compiled(path))))
    return translations


@cache
def _compiled(path: Path) -> bytes:
    from babel.messages import mofile, pofile  # not needed for English

    catalogue = pofile.read_po(io.StringIO(path.read_text("utf-8-sig")), abort_invalid=True)
    mofile.write_mo(compiled := io.BytesIO(), catalogue)
    return compiled.getvalue()
