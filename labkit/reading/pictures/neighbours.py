"""Are two marks parts of one digit, two digits side by side, or a digit in a frame?"""

from scipy.spatial import KDTree

from labkit.reading.pictures.mark import Mark


def are_two_digits(a: Mark, b: Mark) -> bool:
    """Whether they stand side by side, and each is too tall or too complete to be a part."""
    short, tall = sorted((a, b), key=lambda mark: mark.height)
    down, across = overlaps(a, b)
    if short.height < 0.45 * tall.height or down < 0.5 * short.height:
        return False
    if across < -0.1 * tall.height and a.width + b.width - across > 1.15 * tall.height:
        return True
    if short.height < 0.6 * tall.height:
        return False
    if short.height < 0.75 * tall.height:
        # The first stroke of a 4 hangs from the top. A small 1 stands on the line.
        stands = short.box[0].stop > tall.box[0].stop - 0.2 * tall.height
        return _has_loop(tall) or (across <= 0 and (stands or _has_loop(short)))
    # The halves of a 0 nearly meet, as the 1s of 11 do not.
    return _has_loop(a) or _has_loop(b) or gap_between(a, b) > 0.09 * tall.height


def without_frames(marks: list[Mark]) -> list[Mark]:
    """Leave out each box or ring that is drawn round another of the marks."""
    if not marks:
        return []
    tree = KDTree([mark.center for mark in marks])
    return [
        mark
        for mark in marks
        if not any(
            _surrounds(mark, marks[i]) for i in tree.query_ball_point(mark.center, mark.size / 3)
        )
    ]


def overlaps(a: Mark, b: Mark) -> tuple[int, int]:
    """The rows and the columns that their boxes share. A gap counts as less than 0."""
    down, across = (
        min(p.stop, q.stop) - max(p.start, q.start) for p, q in zip(a.box, b.box, strict=True)
    )
    return down, across


def gap_between(a: Mark, b: Mark) -> float:
    """The shortest distance from one to the other, in pixels."""
    return float(KDTree(a.outline).query(b.outline)[0].min())


def _surrounds(frame: Mark, mark: Mark) -> bool:
    is_within = overlaps(frame, mark) == mark.shape.shape and mark.view.page is frame.view.page
    if not is_within or not 0.25 < mark.height / frame.height < 0.95 or mark.size < 3 * mark.pen:
        return False
    rows, columns = mark.pixels()
    return bool(frame.holes[rows - frame.box[0].start, columns - frame.box[1].start].all())


def _has_loop(mark: Mark) -> bool:
    return bool(mark.holes.sum() > (mark.height / 7) ** 2)
