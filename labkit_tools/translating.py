"""A notebook's texts in another language: each line of Markdown, each comment and each string."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from pathlib import Path

from nbformat import NotebookNode

from labkit._engine.language import read_catalogues
from labkit_tools.glossary import TERM_ROW

Translate = Callable[[str], str]

DEMO_CUES = ("ask", "hide")
COMMENT_OR_STRING = re.compile(
    r"(?P<hash># ?)(?P<comment>.*)"
    r"|(?P<prefix>\b[fr]+)?(?P<quote>\"{3}|[\"'])(?P<string>(?:\\[\s\S]|[^\\])*?)(?P=quote)"
)
PLACEHOLDER = re.compile(r"\{[^{}]*\}")
# What stays the same in every language. A formula is translated only for its words or decimals.
NOT_WORDS = re.compile(r"`[^`]*`|\$+[^$]*\$+|</?\w+[^>]*>|\\\w+")
TRANSLATABLE_ANYWHERE = re.compile(r"\\text\{|\d\.\d")


@cache
def translator(source: Path, language: str) -> Translate:
    """Prefers this notebook's catalogue. A shared text is in the first notebook that uses it."""
    files = [path for path in source.parent.glob(f"{language}/*.po") if "." not in path.stem]
    files.sort(key=lambda path: (path.stem != source.stem, path))
    return read_catalogues(files).gettext


def translate_cell(cell: NotebookNode, translate: Translate) -> None:
    in_text = _in_code if cell.cell_type == "code" else _in_markdown
    cell.source = in_text(cell.source, translate)
    cell.metadata.update(
        {cue: translate(cell.metadata[cue]) for cue in DEMO_CUES if cell.metadata.get(cue)}
    )


def _in_markdown(text: str, translate: Translate) -> str:
    def in_line(found: re.Match[str]) -> str:
        line = found[0]
        has_words = re.search(r"[A-Za-z]{2}", NOT_WORDS.sub("", line))
        is_text = has_words or TRANSLATABLE_ANYWHERE.search(line)
        return translate(line) if is_text and not TERM_ROW.fullmatch(line) else line

    return re.sub(r"\S(.*\S)?", in_line, text)


def _in_code(code: str, translate: Translate) -> str:
    def in_token(found: re.Match[str]) -> str:
        text = found["comment"] or found["string"] or ""
        # A colon takes a space before it in French, and thousands take no comma.
        if re.search(r"[A-Za-z]{2}|: ", PLACEHOLDER.sub("", text)) or re.search(r":,[^{]*\}", text):
            text = translate(text)
        if "f" in (found["prefix"] or ""):  # as in f"{errors['pixels']}"
            text = PLACEHOLDER.sub(lambda inner: _in_code(inner[0], translate), text)
        if found["hash"]:
            return found["hash"] + text
        return f"{found['prefix'] or ''}{found['quote']}{text}{found['quote']}"

    return COMMENT_OR_STRING.sub(in_token, code)


def with_french_terms_first(glossary: str) -> str:
    """The glossary's rows hold both languages already. Exchange two columns, and sort again."""
    rows = [found[0].split(" | ") for found in TERM_ROW.finditer(glossary)]
    rows = [[f"| {french}", english[2:], lesson] for english, french, lesson in rows]
    rows.sort(key=lambda row: _letters_of(row[0].split("**")[1]))
    return TERM_ROW.sub(lambda _: " | ".join(rows.pop(0)), glossary)


def _letters_of(term: str) -> str:
    return re.sub(r"[^a-z+]", "", unicodedata.normalize("NFD", term.lower()))
