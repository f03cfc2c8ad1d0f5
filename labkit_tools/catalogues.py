"""Which English texts each catalogue must hold, and bringing the catalogues up to date."""

import io
import tomllib
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog, extract, pofile

from labkit._engine.language import LANGUAGES
from labkit._engine.paths import SOURCES, TRANSLATIONS
from labkit.checker.registry import all_exercises
from labkit_tools.editions import edition
from labkit_tools.lessons import GLOSSARY, lesson_names
from labkit_tools.translating import translate_cell

Text = str | tuple[str, ...]  # the second is a singular and a plural

HEADERS = {
    "fr": """msgid ""
msgstr ""
"Language: fr\\n"
"Content-Type: text/plain; charset=utf-8\\n"
"Plural-Forms: nplurals=2; plural=(n > 1);\\n"

"""
}
ROOT = TRANSLATIONS.parents[1]
KEYWORDS = {"say": (1,), "say_n": (1, 2), "Sentence": (1,), "refusal": (1,)}
# The first catalogue whose folders hold a file takes that file's texts.
CODE = {
    "checker": ["labkit/checker"],
    "screen": ["labkit/plots", "labkit/widgets"],
    "library": ["labkit"],
    "commands": ["labkit_tools"],
}


def update_all() -> None:
    for language in LANGUAGES[1:]:
        update_catalogues(language)
    list_untranslated("")


def list_untranslated(starts: str | tuple[str, ...]) -> None:
    """For the catalogues whose names begin so."""
    for language in LANGUAGES[1:]:
        for path, text in untranslated(language):
            if path.name.startswith(starts):
                print(f"Still in English, in {language}/{path.name}: {str(text)[:70]!a}")


def wanted_texts(language: str) -> dict[Path, list[Text]]:
    """The texts of each catalogue. Each is in one only, but notebooks may repeat single words."""
    names, folder = [*lesson_names(), GLOSSARY], SOURCES / language
    spoken = {TRANSLATIONS / language / f"{name}.po": _in_code(CODE[name]) for name in CODE}
    spoken |= {folder / f"{name}.checks.po": _in_checks(name[:2]) for name in names}
    wanted, seen = {}, set[Text]()
    for path, texts in spoken.items():
        wanted[path] = [text for text in dict.fromkeys(texts) if text not in seen]
        seen.update(wanted[path])
    seen.clear()
    for name in names:
        own = [t for t in dict.fromkeys(_in_notebook(SOURCES / f"{name}.md")) if t not in seen]
        wanted[folder / f"{name}.po"] = own
        seen.update(text for text in own if " " in text or "<" in text)
    return {path: texts for path, texts in wanted.items() if texts}


def read_catalogue(path: Path, language: str) -> Catalog:
    text = path.read_text("utf-8-sig") if path.exists() else HEADERS[language]
    return pofile.read_po(io.StringIO(text), abort_invalid=True)


def untranslated(language: str) -> list[tuple[Path, Text]]:
    """The texts that stay in English, because they are new or reworded."""
    missing = []
    for path, texts in wanted_texts(language).items():
        known = {each.id for each in read_catalogue(path, language) if is_translated(each)}
        missing += [(path, text) for text in texts if text not in known]
    return missing


def is_translated(entry: "pofile.Message") -> bool:
    return not entry.fuzzy and bool(entry.string) and all(entry.string or "")


def update_catalogues(language: str) -> None:
    """A reworded text keeps its old translation, marked "fuzzy". An unused one gets #~."""
    for path, texts in wanted_texts(language).items():
        catalogue = read_catalogue(path, language)
        template = Catalog()
        for text in texts:
            template.add(text)
        catalogue.update(template)
        for entry in catalogue:
            entry.flags &= {"fuzzy"}  # Babel takes "5% of" for a format
        pofile.write_po(content := io.BytesIO(), catalogue, width=0, omit_header=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(HEADERS[language].encode() + content.getvalue().rstrip() + b"\n")


def _in_code(folders: list[str]) -> Iterator[Text]:
    for path in sorted(path for folder in folders for path in (ROOT / folder).rglob("*")):
        method = {".py": "python", ".j2": "jinja2.ext:babel_extract"}.get(path.suffix)
        if method and not path.is_relative_to(SOURCES):
            yield from (found[1] for found in extract.extract_from_file(method, path, KEYWORDS))


def _in_checks(lesson: str) -> Iterator[Text]:
    for exercise in (each for each in all_exercises().values() if each.lesson == lesson):
        yield from exercise.hints
        yield from (
            text for each in exercise.mistakes for text in (each.title, each.advice) if text
        )


def _in_notebook(source: Path) -> list[Text]:
    texts: list[Text] = []

    def record(text: str) -> str:
        texts.append(text)
        return text

    for cells in zip(edition(source, True).cells, edition(source, False).cells, strict=True):
        for cell in cells:
            translate_cell(cell, record)
    if (quiz := source.with_suffix(".quiz.toml")).exists():
        for question in tomllib.loads(quiz.read_text("utf-8"))["question"]:
            texts += [question["ask"], question["right"], *question["wrong"], question["why"]]
    return texts
