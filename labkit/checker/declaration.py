"""How an exercise is declared. docs/changing.md has a worked example."""

import linecache
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from inspect import getblock, getfile, signature
from itertools import dropwhile
from pathlib import Path
from textwrap import dedent
from typing import Any

import numpy as np

Function = Callable[..., Any]
Case = tuple[Any, ...]


def size_of(value: Any) -> int:
    """How many numbers a case or an argument holds. Its lists may be ragged."""
    return sum(map(size_of, value)) if isinstance(value, list | tuple) else np.size(value)


class NotRecorded(Exception):
    """Raised in a handout, when a report's model answer has no recorded result for a call."""


@dataclass(frozen=True)
class Mistake:
    """A known mistake: a stable name, what to tell the student, and a way to recognise it.

    - `edit`: `{old: new}` text which, replaced in the model's body, makes this mistake;
    - `gives(*arguments)`: the result with this mistake. It may call the model by its name;
    - `symptom(function, *arguments)`: true if calling the student's function shows the mistake;
    - `only_when(*arguments)`: true of the inputs on which a function with this mistake fails.

    A class summary shows the mistake by its `title`, or else by its whole `advice`.
    """

    name: str
    advice: str
    gives: Function | None = None
    symptom: Function | None = None
    only_when: Function | None = None
    edit: Mapping[str, str] | None = None
    title: str = ""

    @property
    def summary(self) -> str:
        return self.title or self.advice


@dataclass(frozen=True)
class Exercise:
    """A model answer, and what is needed to judge other answers against it."""

    model: Function
    make_cases: Callable[[np.random.Generator], Iterable[Case]]
    hints: Sequence[str]  # a nudge, the method, the key call
    mistakes: Sequence[Mistake] = ()
    images: bool = False  # draw 2-D arrays as pictures
    lists_welcome: bool = False  # a function that needs lists, not arrays, is given lists
    many_answers: bool = False  # any result of the right shape and with no symptom is right
    accepts: Function | None = None  # `accepts(result, *arguments)`: another result is right too
    normalize: Function | None = None  # removes harmless differences, such as an axis's sign
    tolerance: float = 2e-5  # as a share of the largest expected value: float32 is enough
    practice: bool = False  # it can be checked, but earns no mark
    added: bool = False  # optional in a notebook: it counts only if the notebook defines it
    coursework: bool = False  # it is assessed, so `use` gives no model answer for it
    must_use: Sequence[str] = ()  # arguments that an answer must use, though no result shows them
    builds_on: Sequence[str] = ()  # lessons, such as "05", whose exercises an answer may call

    def __post_init__(self) -> None:
        for mistake in self.mistakes:
            for old in getattr(mistake, "edit", None) or ():
                if self.source and self.edited([{old: ""}]) == self.source:
                    raise ValueError(
                        f"The mistake {mistake.name} edits {old!r}, which is not in the body of "
                        f"{self.name}."
                    )

    @property
    def name(self) -> str:
        return self.model.__name__

    @cached_property
    def lesson(self) -> str:
        """The lesson's two digits from the name of the declaring file, or else that whole name."""
        stem = Path(getfile(self.model)).stem
        return stem[:2] if re.match(r"\d\d_", stem) else stem

    @cached_property
    def parameters(self) -> list[str]:
        return list(signature(self.model).parameters)

    @cached_property
    def source(self) -> str:
        """The model's `def`, or "" if Python does not have its text."""
        code = self.model.__code__
        lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :]
        start = f"def {code.co_name}("
        from_def = list(dropwhile(lambda line: not line.lstrip().startswith(start), lines))
        return dedent("".join(getblock(from_def))) if from_def else ""

    def edited(self, edits: Iterable[Mapping[str, str]]) -> str:
        """`source` with these replacements made below the docstring, or else the `def` line."""
        head, mark, body = self.source.rpartition('"""')
        if not mark:
            head, mark, body = self.source.partition("\n")
        for edit in edits:
            for old, new in edit.items():
                body = body.replace(old, new)
        return head + mark + body

    @cached_property
    def cases(self) -> list[Case]:
        """The arguments to try, smallest first."""
        cases = self.make_cases(np.random.default_rng(0))
        return sorted(cases, key=size_of)

    @cached_property
    def expected(self) -> list[Any]:
        return [self.model(*case) for case in self.cases]
