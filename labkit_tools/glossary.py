"""The glossary's terms."""

import re

from labkit._engine.paths import SOURCES

GLOSSARY_SOURCE = SOURCES / "glossary.md"
TERM_ROW = re.compile(r"^\| (\*\*.*)\| \[\d\d\]\((\w+)\.ipynb\) \|$", re.M)


def terms() -> dict[str, str]:
    """Each term, English or French, and the file stem of the lesson that teaches it."""
    rows = TERM_ROW.findall(GLOSSARY_SOURCE.read_text(encoding="utf-8"))
    return {term: lesson for row, lesson in rows for term in re.findall(r"\*\*(.+?)\*\*", row)}
