"""Writing a Moodle question bank, or paper versions and their key."""

from pathlib import Path

import numpy as np

from labkit_tools.grading.written import written_html
from labkit_tools.pages import render
from labkit_tools.quiz.bank import Topic, sitting, topics
from labkit_tools.selection import select
from labkit_tools.workspace import refuse_existing, write_missing


def quiz(chosen: list[str], skip: list[str], output: Path, seed: int | None, versions: int) -> None:
    if (suffix := output.suffix.lower()) not in (".xml", ".html"):
        raise ValueError("End the output's name with .xml for Moodle, or with .html for paper.")
    if not 1 <= versions <= 200 or (seed or 0) < 0:
        raise ValueError("Give 1 to 200 versions, and a seed of 0 or more.")
    key = {output.with_stem(f"{output.stem}_key"): "quiz_key.html.j2"} if suffix == ".html" else {}
    files = {output: f"quiz{suffix}.j2"} | key
    refuse_existing(files)
    # With a fixed default, anybody who has the course could print the key.
    seed = int(np.random.default_rng().integers(1_000_000)) if seed is None else seed
    random = np.random.default_rng(seed)
    if not (bank := list(topics(select(chosen, skip), random))):
        raise ValueError("Lesson 00, the reports and the project give no questions. Add a lesson.")
    asked = sitting(bank, random)
    papers = [_paper(asked, seed + version, random) for version in range(versions)]
    values = {"bank": bank, "chosen": asked, "papers": papers, "seed": seed, "html": written_html}
    for path in write_missing({path: render(name, **values) for path, name in files.items()}):
        print(f"Wrote {path}, with --seed {seed}")
    if suffix == ".xml":
        print(render("quiz_draw.txt.j2", **values).decode(), end="")


def _paper(chosen: list[Topic], turn: int, random: np.random.Generator) -> list[tuple]:
    """Shuffled questions, each with the order of its choices. `turn` selects the variants."""
    asked = [t.variants[(turn + number) % len(t.variants)] for number, t in enumerate(chosen)]
    return [(asked[n], random.permutation(4).tolist()) for n in random.permutation(len(asked))]
