"""What `check` says of a wrong answer is true, and points at the cause."""

import re
from itertools import combinations

import numpy as np
import pytest

from labkit import Mistake, check, hint
from labkit._engine.language import speaking
from labkit.checker.declaration import Exercise
from labkit.checker.diagnosis.variations import reproducible, varied
from labkit.checker.judge import examine
from labkit.checker.registry import all_exercises
from labkit.checker.rendering import as_text
from tests.checker.test_exercises import with_mistakes
from tests.helpers.cells import cell

EXERCISES = all_exercises()


def source_of(name, body):
    lines = [f"def {name}({', '.join(EXERCISES[name].parameters)}):", *body.split("; ")]
    return "\n    ".join(lines) + "\n"


def defined(name, source, **names):
    """The function as a notebook's cell defines it, beside the lesson's other model answers."""
    return cell(source, {**EXERCISES[name].model.__globals__, **names})[name]


def answer(name, body, **names):
    return defined(name, source_of(name, body), **names)


ROOT = "total = 0; for i in {}:;     total {} (u[i] - v[i]) ** 2; return total ** {}"
SEARCH = (
    "best, least = 0, {}; for j, c in enumerate(centers):;     d = distance(x, c); "
    "    if d < least:;         {}; return best"
)
PAD = (
    "h, w = image.shape; s = max(h, w); out = np.{}((s, s)); "
    "top, left = (s - h + 1) // 2, (s - w + 1) // 2; out[{}] = image; return out"
)
TRAIN = "a = forward(X, weights); g = backward(a, weights, 2 * ({} - Y) / len(X)); {}"

ONE_LINE_WRONG = [
    ("distance", "off-by-one", ROOT.format("range(1, len(u))", "+=", "0.5")),
    ("distance", "overwritten-total", ROOT.format("range(len(u))", "=+", "0.5")),
    ("distance", "brackets", ROOT.format("range(len(u))", "+=", "1/2")),
    ("distance", "wrong-loop", ROOT.format("u", "+=", "0.5")),
    ("distance", "wrong-operator", "écart = u - v; return np.sum(écart ^ 2) ** 0.5  # écarts"),
    ("count_ink", "wrong-size", "return sum(np.sum(image[:, j] > 0) for j in range(len(image)))"),
    ("count_ink", "needs-item", "return len(np.nonzero(image))"),
    ("count_ink", "result-dropped", "n = 0; n == (image > 0).sum(); return n"),
    ("to_vector", "result-dropped", "matrix.flatten(); return matrix"),
    ("nearest_center", "wrong-axis", "return np.argmin(np.linalg.norm(centers - x))"),
    ("nearest_center", "wrong-number", SEARCH.format("0", "best, least = j, d")),
    ("nearest_center", "best-never-updated", SEARCH.format("np.inf", "best = j")),
    ("decoder_gradient", "wrong-variable", "return 2 * X.T @ (X_hat - X) / len(X)"),
    ("accuracy", "wrong-function", "good = predicted == truth; return len(good) / len(truth)"),
    ("count_ink", "wrong-operator", "return np.sum(image > 0 and image <= 255)"),
    ("count_ink", "wrong-loop", "return sum(np.sum(row > 0) for row in range(1, len(image) + 1))"),
    ("to_vector", "none-kept", "v = []; for row in matrix:;     v = v.extend(row); return v"),
    (
        "nearest_other",
        "none-kept",
        "D = pairwise_distances(X, X); D = np.fill_diagonal(D, np.inf); return D.argmin(1)",
    ),
    ("covariance", "brackets", "Z = X - X.mean(0); return 1 / len(X) - 1 * (Z.T @ Z)"),
    ("softmax", "wrong-axis", "E = np.exp(Z - Z.max(1)[:, None]); return E / np.sum(E)"),
    ("relu_layer", "wrong-function", "return max(0, X @ W + b)"),
    ("score_gradient", "wrong-size", "return (P - np.eye(10)[labels]) / len(P)"),
    (
        "to_image",
        "extra-step",
        "n = int(len(vector) ** 0.5); image = np.zeros((n, n), dtype=np.uint8); "
        "image[:] = vector.reshape(n, n); return image",
    ),
]


@pytest.mark.parametrize(("name", "mistake", "body"), ONE_LINE_WRONG)
def test_obeying_the_advice_to_the_letter_mends_the_function(name, mistake, body):
    verdict = check(answer(name, body))
    assert verdict.mistake == mistake, verdict
    new, old = re.search(r"write `(.*)` in place of `(.*?)`", verdict.advice).groups()
    assert check(defined(name, source_of(name, body).replace(old, new))).passed


ANSWERS = [
    # Lines in the wrong place.
    (
        "count_ink",
        "n = 0; for row in image:;     n += np.sum(row > 0);     return n",
        ["Indent line 5, `return n`, like line 3, `for row in image:`."],
    ),
    (
        "to_vector",
        "for row in matrix:;     v = [];     v.extend(row); return v",
        ["Move line 3, `v = []`, above line 2, `for row in matrix:`."],
    ),
    # An error: its line, and what that line held.
    (
        "pad_to_square",
        PAD.format("zeros", "top:h, left:w"),
        [
            "line 6:  out[top:h, left:w] = image",
            "`image` is an array of uint8 with shape (2, 3)",
            "`out[top:h, left:w]` is an array of float64 with shape (1, 3)",
            "ValueError: could not broadcast",
        ],
    ),
    (
        "cross_entropy",
        "return -(labels * np.log(P)).sum() / len(P)",
        ["`labels` is an array of int64 with shape (2,)", "`np.log(P)` is an array"],
    ),
    ("distance", "for i in len(u):;     print(i)", ["line 2:  for i in len(u):\n"]),
    ("distance", "return [1 / n for n in (2, 0)]", ["`n` is 0 (int)"]),
    ("distance", "d = [1, 0]; d.pop(); return 1 / (d.pop() - 1)", ["`d` is a list of length 0"]),
    ("zone_means", "return image.repeat(rows)", ["'image'", "has `square`, `rows`, `cols`"]),
    ("k_nearest", "d = np.abs(X - x).sum(1); return d.sort()[:k]", ["`d.sort()` is None"]),
    (
        "train_network",
        TRAIN.format("a[-1]", "return weights - 0.1 * g"),
        ["`g` is a list of length 2"],
    ),
    ("train_network", TRAIN.format("a", "return g"), ["`a` is a list of length 3"]),
    ("train_network", TRAIN.format("a[-1]", "weights[0][0] -= 1"), ["`weights[0]` is a tuple"]),
    ("reconstruction_error", "return np.mean((X - X_hat) ^ 2)", ["`^` is not a power"]),
    ("pad_to_square", "return np.zeros(len(image), 3)", ["own pair of brackets"]),
    ("to_image", "s = len(vector) ** 0.5; return vector.reshape(s, s).T", ["must be an integer"]),
    ("to_image", "return vector.ravel / 2", ["named but not called"]),
    ("to_image", "return vector.shape(0)", ["square brackets"]),
    ("to_image", "sum = 0; return sum(vector)", ["A line `sum = ...`"]),
    ("to_image", "max = max(vector); return max", ["hides the function `max`"]),
    ("to_image", "return list(vector) - 1", ["`list(vector)` is a list of length 4"]),
    ("to_image", "return math.pi", ["`import math`"]),
    ("vote", "return max(range(10), key=labels.count)", ["`labels` is an array", "'count'"]),
    ("vote", "seen = [*labels]; return seen.argmax()", ["`seen` is a list", "'argmax'"]),
    ("distance", "return np.ln(u) + np.ln(v)", ["has no attribute 'ln'"]),
    ("project", "return np.dot(X, V.transpose)", ["named but not called"]),
    (
        "distance",
        ROOT.format("range(1, len(u) + 1)", "+=", "3 / 7"),
        ["out of range", "`i` is 2", "`u` is an array of float64 with shape (2,)"],
    ),
    # Edits that say what they do, and no more.
    ("weight_penalty", "return 12 / 2 * ((W1**2).sum() + (W2**2).sum())", ["A fixed number"]),
    ("predict_digit", "return names[nearest_center(x, centers) - 1]", ["centers)]` in place"]),
    # The results.
    (
        "retina_vector",
        "crop_to_ink(image); square = pad_to_square(image); return image[0] / 7.5",
        ["Line 2 does not store the result of `crop_to_ink`", "sets `square`, which is never used"],
    ),
    ("crop_to_ink", "r, c = np.nonzero(image); return min(r), max(r), min(c), max(c)", ["tuple"]),
    ("encode", "h = np.tanh(X @ W); return h", ["never uses its argument `b`", "`h` is an array"]),
    (
        "cluster_center",
        "return np.mean([X[i] for i in range(len(X)) if clusters[i] == i], axis=0)",
        ["hides the argument"],
    ),
    ("pairwise_distances", "return np.linalg.norm(A[:, None] - B, axis=2)", ["uint8"]),
    ("slopes", "d = np.diff(image, axis=0, prepend=image[:1]); return d, -d", ["uint8"]),
    ("cross_entropy", "return -np.log(P[range(len(P)), labels])", ["write `return np.mean("]),
    ("accuracy", "return int(np.array_equal(predicted, truth))", ["wrong values"]),
    # Declared mistakes.
    ("covariance", "Z = X - X.mean(); return Z.T @ Z / len(X)", ["“You subtracted", "and “You"]),
    (
        "vote",
        "seen = list(labels); return max(set(seen), key=seen.count)",
        ["fails when the vote is tied"],
    ),
]


@pytest.mark.parametrize(("name", "body", "words"), ANSWERS)
def test_the_message_points_at_the_cause(name, body, words):
    message = check(answer(name, body)).message
    assert all(each in message for each in words), message


SEVERAL_LINES_WRONG = [
    (
        "update_centers",
        "new = np.zeros_like(centers); for i in range(len(centers)):; "
        "    if np.sum(clusters == i) > 1:;         new[i] = X[clusters == i].mean(0); return new",
    ),
    ("overlap", "j = nearest_other(X); wrong = j != labels; return 7 * wrong.mean()"),
    (
        "retina_vector",
        "crop_to_ink(image); pad_to_square(image); "
        "return zone_means(image, rows, cols).ravel() / 255",
    ),
]


@pytest.mark.parametrize(("name", "body"), SEVERAL_LINES_WRONG)
def test_obeying_several_changes_mends_the_function(name, body):
    source, advice = source_of(name, body), check(answer(name, body)).advice
    changes = re.findall(r"write `(.*?)` in place of `(.*?)`", advice)
    assert len(changes) == 2, advice
    for new, old in changes:
        source = source.replace(old, new)
    assert check(defined(name, source)).passed


def test_an_answer_that_passes_only_on_lists_is_told_so():
    verdict = check(answer("to_vector", "return sum(matrix, [])"))
    assert verdict.passed
    assert "On NumPy arrays it raises ValueError (to_vector, line 2:" in verdict.advice


def test_an_error_on_arrays_is_not_hidden_by_trying_lists():
    body = (
        "new = []; for i in range(len(centers)):;     points = X[clusters == i]; "
        "    new.append(cluster_center(X, clusters, i) if points else centers[i]); return new"
    )
    assert (
        "raises ValueError (update_centers, line 5:" in check(answer("update_centers", body)).advice
    )


def test_a_match_of_results_is_not_stated_as_a_fact_about_the_code():
    advice = check(
        answer("covariance", "return np.cov(X.T, bias=True).reshape(len(X.T), -1)")
    ).advice
    assert advice.startswith("Your results match a known mistake: “You divided by n.")
    assert advice.endswith("still have this effect.")


def test_numpys_own_advice_is_not_passed_on():
    message = check(answer("relu_backward", "return d_H if H > 0 else 0")).message
    assert "is ambiguous" in message and "a.any()" not in message


def test_an_edit_that_only_keeps_a_line_from_running_is_told_as_a_deletion():
    body = "n = len(X); Z = X - X.mean(0); if n > 1:;     Z = np.tanh(Z); return Z.T @ Z / (n - 1)"
    assert "Delete line 4, `if n > 1:`" in check(answer("covariance", body)).advice


def test_a_check_speaks_french_and_keeps_its_english_names():
    function = answer("vote", "return max(range(10), key=labels.count)")
    with speaking("fr"):
        verdict = check(function)
        shown = verdict.message + verdict._repr_html_() + hint(function).message
    for words in ("pas encore correct", "est un tableau", "ligne 2", "attendu", "Une piste"):
        assert words in shown
    assert not re.search(r"\b(the|your|is|expected|line \d)\b", shown, re.I)
    assert "has no attribute 'count'" in shown
    assert (verdict.mistake, verdict.summary) == (check(function).mistake, check(function).summary)


def test_the_line_that_calls_a_right_helper_is_shown_with_the_line_that_fails():
    notebook = cell(
        "def inertia(X, centers, clusters):\n"
        "    return np.sum((X - centers[clusters]) ** 2)\n"
        "def kmeans(X, centers):\n"
        "    return centers, [inertia(X, centers, centers)]\n"
    )
    verdict = check(notebook["kmeans"])
    assert verdict.mistake == "wrong-call"
    assert re.findall(r"(\w+), line (\d)", verdict.message) == [("kmeans", "4"), ("inertia", "2")]


def test_a_notebooks_variable_is_not_taken_for_a_loops():
    message = check(answer("distance", "return 1 / 0 + sum(i for i in u)", i=77)).message
    assert "`i`" not in message


def test_data_from_another_cell_is_named():
    verdict = check(answer("distance", "return np.tanh(u - v).sum() + len(X)", X=np.ones(9)))
    assert "reads `X` from outside" in verdict.advice


def test_the_example_shows_what_the_sentence_says():
    verdict = check(answer("softmax", "t = np.exp(Z).sum(); return [np.exp(z) / t for z in Z]"))
    assert "whole array adds up to 1" in verdict.advice
    assert np.sum(verdict.example.results["yours"]) == pytest.approx(1)
    verdict = check(
        answer(
            "name_clusters",
            "return [vote(labels[clusters == i]) for i in range(k)]",
            vote=EXERCISES["vote"].model,
        )
    )
    assert verdict.mistake == "empty-cluster"
    assert len(set(verdict.example.inputs["clusters"])) < verdict.example.inputs["k"]


@pytest.mark.parametrize("name", ["sparsity_penalty", "plane_distance"])
def test_two_declared_mistakes_are_never_taken_for_a_third(name):
    exercise = EXERCISES[name]
    for pair in combinations(reproducible(exercise), 2):
        others = {m.name for m in exercise.mistakes} - {m.name for m in pair}
        assert examine(exercise, with_mistakes(exercise, *pair)).mistake not in others, pair


@pytest.mark.parametrize("head", ["count_ink()", "nearest_center(centers, x)"])
def test_a_changed_first_line_is_named(head):
    function = cell(f"def {head}: return 1")[head.partition("(")[0]]
    assert check(function).mistake == "changed-signature"


def test_a_result_that_has_taken_its_functions_name():
    source = "def accuracy(predicted, truth): return 1.5\naccuracy = accuracy([1], [1])\n"
    assert "no longer a function" in cell(source + "verdict = check(accuracy)")["verdict"].message


def test_a_list_that_one_helper_hands_to_another_is_named():
    notebook = cell(
        "def assign_clusters(X, centers):\n"
        "    return [int(np.argmin(((centers - x) ** 2).sum(1))) for x in X]\n"
        "def cluster_center(X, clusters, i):\n"
        "    return X[clusters == i].mean(axis=0)\n"
        "def plain_kmeans(X, centers):\n"
        "    centers, old = centers.copy(), None\n"
        "    while (new := assign_clusters(X, centers)) != old:\n"
        "        old = new\n"
        "        for i in set(new):\n"
        "            centers[i] = cluster_center(X, new, i)\n"
        "    return centers, new\n"
    )
    assert "what your `cluster_center` takes" in check(notebook["plain_kmeans"]).advice


def test_a_summary_is_never_cut_at_a_full_stop():
    assert Mistake("m", "Use a mask, e.g. `a > 0`.").summary == "Use a mask, e.g. `a > 0`."
    assert Mistake("m", "Long advice.", title="Short.").summary == "Short."


def test_values_are_easy_to_read():
    assert as_text(np.arange(4).reshape(2, 1, 2)) == "item 0: [[0, 1]]\nitem 1: [[2, 3]]"
    assert as_text(np.array([-0.0])) == "[0.]"
    assert as_text(np.array([1e-10, 3e-10])) == "[1.e-10, 3.e-10]"


def test_no_change_is_advised_that_alters_an_argument():
    body = "new = -centers; for i in set(clusters):;     new[i] = X[clusters == i].mean(0)"
    body += "; return new"
    assert "`new = centers`" not in check(answer("update_centers", body)).advice


def test_a_cause_is_named_only_where_it_was_seen():
    assert check(answer("overlap_in_blocks", "return 0.0")).mistake != "own-neighbor"
    assert "hides" not in check(answer("distance", "sum += u @ v; return sum")).advice


def test_a_right_result_is_not_shown_as_the_failure():
    body = "return X[np.random.default_rng(7).choice(len(X), k, replace=False)]"
    verdict = check(defined("random_centers", f"def random_centers(X, k, seed=0): {body}"))
    assert (verdict.mistake, verdict.example) == ("seed-ignored", None)


def test_an_edit_of_words_that_the_model_lacks_is_refused():
    def twice(x):
        """Return 3 * x, less x."""
        return 2 * x

    with pytest.raises(ValueError, match="not in the body of twice"):
        Exercise(twice, lambda _: [(np.ones(2),)], [], [Mistake("m", "A.", edit={"3 * x": "x"})])


@pytest.mark.parametrize("exercise", EXERCISES.values(), ids=EXERCISES)
def test_any_two_declared_mistakes_can_be_tried_together(exercise):
    pairs = combinations(reproducible(exercise), 2)
    assert all(callable(varied(exercise, *pair)) for pair in pairs)


def test_two_mistakes_in_the_same_words_are_never_combined():
    exercise = EXERCISES["covariance"]
    by_n, by_d = (m for m in exercise.mistakes if m.name in ("divided-by-n", "divided-by-d"))
    assert varied(exercise, by_n, by_d)(*exercise.cases[0]) is None
    assert varied(exercise, by_n)(*exercise.cases[0]) is not None
