"""The model answer with declared mistakes in it."""

from functools import cache

from labkit.checker.declaration import Exercise, Function, Mistake
from labkit.checker.diagnosis.rewriting import code_of, define

_compiled = cache(code_of)


def reproducible(exercise: Exercise) -> list[Mistake]:
    """The mistakes that have an `edit` of the model, or a function that `gives` their result."""
    return [each for each in exercise.mistakes if each.gives or (each.edit and exercise.source)]


def varied(exercise: Exercise, *mistakes: Mistake) -> Function:
    """The function that makes these mistakes together."""
    function, home = exercise.model, exercise.model.__globals__
    if edits := [mistake.edit for mistake in mistakes if mistake.edit]:
        if (source := exercise.edited(edits)) != exercise.edited(edits[::-1]):
            return lambda *_: None  # both edit the same words, so their advice would conflict
        function = define(_compiled(source), exercise.model, home)
    for gives in (mistake.gives for mistake in mistakes if mistake.gives):
        if getattr(gives, "__globals__", None) is home:  # it may call the model by name
            gives = define(gives.__code__, gives, home | {exercise.name: function})
        function = gives
    return function
