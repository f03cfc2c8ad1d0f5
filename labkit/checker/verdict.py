"""What `check` returns, and how it reads as text and as HTML."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from html import escape
from typing import Any

from labkit._engine.display import GREEN, ORANGE, card
from labkit._engine.language import Sentence, say, translated
from labkit.checker.rendering import as_html, as_text, prose


class Status(Enum):
    """Each outcome has its own sign and words, so that colour is never the only difference."""

    NOT_ATTEMPTED = ("○", Sentence("not attempted"), "#8a8a8a")
    WRONG = ("✗", Sentence("not yet right"), ORANGE)
    RIGHT = ("✓", Sentence("right"), GREEN)

    def __init__(self, sign: str, words: str, color: str) -> None:
        self.sign, self.words, self.color = sign, words, color


@dataclass(frozen=True)
class Example:
    """The smallest case that shows a mistake."""

    inputs: dict[str, Any]
    results: dict[str, Any]  # by their labels, each a `Sentence`
    error: str  # the error and what its line held, or else what the function's variables held
    printed: str
    images: bool


@dataclass(frozen=True, repr=False)
class Verdict:
    """The result of a check. A student needs only `passed` and `message`."""

    exercise: str
    status: Status
    advice: str
    mistake: str = ""  # a stable name, such as "endless-loop"
    example: Example | None = None
    needs_lists: bool = False
    summary: str = ""  # the mistake, in English words that suit a class summary
    waits_for: tuple[str, ...] = ()  # wrong or unwritten earlier exercises that the function calls
    # The model answers that took their place, by name.
    stand_ins: dict[str, Callable[..., Any]] = field(default_factory=dict, compare=False)

    @property
    def passed(self) -> bool:
        return self.status is Status.RIGHT

    @property
    def headline(self) -> str:
        words = say("{name}: {status}.", name=self.exercise, status=say(self.status.words))
        return f"{self.status.sign} {words}"

    @property
    def message(self) -> str:
        lines = [f"{self.headline} {self.advice}"]
        if example := self.example:
            lines += [example.error, say("The smallest input that shows it:")]
            for label, value in (example.inputs | example.results).items():
                start = f"  {translated(label)} = "
                lines.append(start + as_text(value).replace("\n", "\n" + " " * len(start)))
            lines += [example.printed and say("It printed:") + f"\n{example.printed}"]
        return "\n".join(filter(None, lines))

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.message

    def _repr_html_(self) -> str:
        body = prose(self.advice)
        if example := self.example:
            if example.error:
                body += _verbatim(prose(example.error))
            body += f'<div style="margin-top:.6em">{say("The smallest input that shows it:")}</div>'
            for values in (example.inputs, example.results):
                cells = "&emsp;&emsp;".join(  # an exported page loses the style `gap`
                    f"<div><b>{escape(translated(name))}</b>{as_html(value, example.images)}</div>"
                    for name, value in values.items()
                )
                style = "display:flex;flex-wrap:wrap;row-gap:.4em;margin-top:.4em"
                body += f'<div style="{style}">{cells}</div>'
            if example.printed:
                body += f"<b>{say('It printed:')}</b>{_verbatim(escape(example.printed))}"
        return card(self.headline, body, self.status.color)


def _verbatim(html: str) -> str:
    style = "margin:.4em 0;white-space:pre-wrap;background:none"
    return f'<pre style="{style}">{html}</pre>'
