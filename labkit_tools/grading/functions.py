"""The functions in a notebook's code. They are found in its text, so errors do not hide them."""

import io
import re
import tokenize
from contextlib import suppress

Body = tuple[str, ...]  # a function's lines, without comments, docstring or spacing

DEFINITION = re.compile(r"^def (\w+)\(.*(?:\n(?:[ \t#)].*)?$)*", re.M)
LIBRARY_IMPORT = re.compile(r"^\s*from (?:labkit|sklearn)(?!\.datasets)[\w.]* import (.*)", re.M)
NOT_READY_MADE = {"as", "check", "hint", "plots", "progress", "widgets"}


def functions_in(cells: list[str]) -> dict[str, Body]:
    """The last definition of each name."""
    texts = {match[1]: match[0] for cell in cells for match in DEFINITION.finditer(cell)}
    return {name: _lines(text)[1:] for name, text in texts.items()}


def ready_made(name: str, functions: dict[str, Body], cells: list[str]) -> list[str]:
    """The names from labkit or scikit-learn that a function uses, itself or through its helpers."""
    imported = set(re.findall(r"\w+", " ".join(LIBRARY_IMPORT.findall("\n".join(cells)))))
    libraries = (imported | {"labkit", "sklearn"}) - NOT_READY_MADE - functions.keys()
    words = [name]
    for word in words:  # the loop adds to this list
        body = " ".join(functions.get(word, ())).replace(" . ", ".")
        words += set(re.findall(r"(?<![\w.])(?!labkit\.plots)\w+", body)) - set(words)
    return sorted(libraries.intersection(words))


def _lines(source: str) -> Body:
    lines: list[str] = []
    line: list[tokenize.TokenInfo] = []
    with suppress(tokenize.TokenError, SyntaxError, ValueError):
        for token in tokenize.generate_tokens(io.StringIO(source + "\n").readline):
            if token.type == tokenize.NEWLINE:
                if any(each.type != tokenize.STRING for each in line):
                    lines.append(" ".join(each.string for each in line))
                line = []
            elif token.string.strip() and token.type != tokenize.COMMENT:
                line.append(token)
    return tuple(line for line in lines if not line.startswith("raise NotImplementedError"))
