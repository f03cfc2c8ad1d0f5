"""Let a student see what `labkit collect` will make of their photograph."""

import numpy as np

from labkit import plots
from labkit._engine.language import say
from labkit.project.page import Page, read_pages
from labkit.reading.picture_file import Source
from labkit.reading.refusals import refusing_plainly

ENOUGH_ROWS = 8
MOST_SHOWN = 14  # rows, and marks in a row


def check_page(photo: Source) -> None:
    """Show the rows that are found in a photograph, and say which of them can be used."""
    with refusing_plainly(photo):
        pages = [page for _, page in read_pages(photo)]
    for page in pages:
        _show(page)
    usable = sum(len(page.usable) for page in pages)
    count = say("Rows that can be used: {n}.", n=usable)
    if usable >= ENOUGH_ROWS:
        print(count, say("Hand it in."))
    else:
        print(count, say("You need {n}. Try again.", n=ENOUGH_ROWS))


def _show(page: Page) -> None:
    if shown := [row.images[:MOST_SHOWN] for row in page.rows[:MOST_SHOWN]]:
        width = max(map(len, shown))
        rows = {
            say("row {n}", n=number): np.pad(images, [(0, width - len(images)), (0, 0), (0, 0)])
            for number, images in enumerate(shown, 1)
        }
        plots.image_rows(rows, alt=say("The marks that were found on your page, row by row."))
    if page.problem:
        print(say("This photograph cannot be used."), page.problem)
        return
    for number, row in enumerate(page.rows, 1):
        if row.problem:
            print(say("Row {n} cannot be used.", n=number), row.problem)
