"""What the feedback pages and the class summary show. ../templates/pages lays them out."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from labkit._engine.language import Sentence, speaking, translated
from labkit.checker.rendering import prose
from labkit.checker.verdict import Status, Verdict
from labkit_tools.grading.outputs import Outputs
from labkit_tools.grading.ranking import Entry, ranking
from labkit_tools.grading.reports import caption_of
from labkit_tools.grading.rows import Row
from labkit_tools.grading.setup_record import Setup
from labkit_tools.grading.students import page_name, short_name
from labkit_tools.grading.written import written_html
from labkit_tools.pages import render

MOST_MISTAKES = 15
MOST_WORDINGS = 3  # of one mistake, such as the errors that were raised
RANKING = re.compile(b"<!-- ranking -->.*<!-- end of the ranking -->", re.S)
FUNCTIONS = {
    "prose": lambda text: prose(translated(text)),
    "written": written_html,
    "short_name": short_name,
}


def feedback_page(row: Row, for_instructor: bool = False) -> bytes:
    """The student's page names no other student, and shows nothing of the model's report."""
    with speaking("en" if for_instructor else row.submission.language):
        return _feedback_page(row, for_instructor)


def _feedback_page(row: Row, for_instructor: bool) -> bytes:
    absent = Sentence("The notebook has no function of this name.")
    verdicts = [
        row.results[name].verdict
        if name in row.results
        else Verdict(name, Status.NOT_ATTEMPTED, absent)
        for name in row.exercises
    ]
    parts = row.submission.report.parts if row.submission.report else []
    captions = {part.number: caption_of(part.text) for part in parts if part.kind == "code"}
    # The model's "Table 2" goes beside the student's. Any that has no partner goes at the end.
    models = {_label(c): (c, outputs) for c, outputs in row.marked.model_outputs.items()}
    models = models if for_instructor else {}
    beside = {number: models.pop(_label(caption), None) for number, caption in captions.items()}
    return render(
        "feedback.html.j2",
        title=short_name(row.file),
        row=row,
        verdicts=[replace(each, advice=translated(each.advice)) for each in verdicts],
        captions=captions,
        beside=beside,
        other_models=list(models.values()),
        for_instructor=for_instructor,
        notes=row.notes(row.exercises) if for_instructor else row.marked.notes,
        **FUNCTIONS,
    )


def summary_page(
    rows: list[Row], columns: list[str], others: list[str], outputs: Outputs, ranking_html: bytes
) -> bytes:
    """`others` are the files that are not notebooks."""
    return render(
        "summary.html.j2",
        title=f"Class summary: {len(rows)} submission{'s' * (len(rows) != 1)}",
        rows=rows,
        columns=columns,
        others=others,
        ranking=ranking_html.decode(),
        mistakes=_commonest_mistakes(rows, columns),
        counts=[_exercise_counts(rows, name) for name in columns],
        address=lambda row: _address(row.file, outputs, bool(row.marked.model_outputs)),
        **FUNCTIONS,
    )


def ranking_part(setup: Setup, starter: Entry | None, n_digits: int, outputs: Outputs) -> bytes:
    return render(
        "ranking.html.j2",
        places=ranking(setup.entries, starter),
        starter=starter,
        n_digits=n_digits,
        trusted=setup.trusted,
        address=lambda file: _address(file, outputs),
        **FUNCTIONS,
    )


def with_new_ranking(summary: bytes, new: bytes) -> bytes:
    return RANKING.sub(lambda _: new, summary)


def _label(caption: str) -> str:
    return " ".join(re.findall(r"\w+", caption)[:2]).casefold()


def _address(file: str, outputs: Outputs, with_model: bool = False) -> str:
    folder = outputs.instructors_pages if with_model else outputs.feedback
    return quote(f"{folder.name}/{page_name(file)}")


def _commonest_mistakes(rows: list[Row], columns: list[str]) -> list[tuple[int, str, list[str]]]:
    wordings: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for row in rows:
        for name, result in row.results.items():
            if name in columns and result.verdict.status is Status.WRONG:
                wordings[name, result.verdict.mistake][result.verdict.summary] += 1
    ranked = sorted(wordings.items(), key=lambda item: -item[1].total())[:MOST_MISTAKES]
    return [
        (texts.total(), name, [text for text, _ in texts.most_common(MOST_WORDINGS)])
        for (name, _), texts in ranked
    ]


def _exercise_counts(rows: list[Row], name: str) -> dict[str, Any]:
    takers = [row for row in rows if name in row.exercises and row.results]
    right = sum(name in row.right for row in takers)
    attempted = sum(name in row.attempted for row in takers)
    return {"name": name, "takers": len(takers), "right": right, "attempted": attempted}
