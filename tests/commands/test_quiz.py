"""`labkit quiz`: one right choice, no way to guess it, and files that Moodle and a printer take."""

import ast
import re
import tomllib
from collections import defaultdict
from difflib import SequenceMatcher
from functools import cache
from html import unescape
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import labkit
from labkit._engine.language import speaking
from labkit._engine.paths import SOURCES
from labkit.checker.comparing import is_right
from labkit.checker.diagnosis.evidence import result_of
from labkit.checker.registry import all_exercises
from labkit_tools.cli import main
from labkit_tools.quiz import command
from labkit_tools.quiz.bank import Topic, _proved, sitting, topics
from labkit_tools.quiz.question import Question
from labkit_tools.quiz.slips import find_the_slip
from labkit_tools.selection import select
from labkit_tools.translating import translator

WRITTEN = {
    f"{file.name[:2]}-{number}": table
    for file in sorted(SOURCES.glob("*.quiz.toml"))
    for number, table in enumerate(tomllib.loads(file.read_text("utf-8"))["question"], 1)
}
SLIPS = tomllib.loads((SOURCES / "quiz_slips.toml").read_text("utf-8"))


@cache
def bank(*words, seed=0):
    return list(topics(select(words), np.random.default_rng(seed)))


def asked(kind):
    whole = bank("lab1", "lab2", "07", "08")
    return [
        (topic.exercise, each) for topic in whole if topic.kind == kind for each in topic.variants
    ]


def code_in(markdown):
    return markdown.split("```")[-2].strip()


def body_of(code):
    return [ast.dump(statement) for statement in ast.parse(code).body[0].body]


def given(question):
    exec(code_in(question.ask), {}, values := {})
    return [np.array(value) if isinstance(value, list) else value for value in values.values()]


def numbers(text):
    return [float(each) for each in re.findall(r"-?\d+\.?\d*", text)]


@pytest.mark.parametrize("name", WRITTEN)
def test_a_written_question_is_proved(name):
    table = WRITTEN[name]
    assert len({table["right"], *table["wrong"]}) == len(table["wrong"]) + 1 == 4
    assert "assert" in table["proof"]
    exec(table["proof"], {"np": np, "labkit": labkit})


def test_the_command_refuses_a_question_whose_proof_fails():
    with pytest.raises(ValueError, match="fails: One and one?"):
        _proved({"ask": "One and one?", "proof": "assert np.add(1, 1) == 3"}, str)


@pytest.mark.slow
def test_only_the_first_choice_is_the_result_for_the_input_as_it_is_printed():
    assert len(asked("hand")) > 80
    for name, question in asked("hand"):
        exercise, arguments = all_exercises()[name], given(question)
        result = np.ravel(exercise.model(*arguments))
        holds = [np.allclose(numbers(choice), result) for choice in question.choices]
        assert holds == [True, False, False, False], question
        assert len(set(question.choices)) == 4 and all(question.feedback[1:])
        for case in exercise.cases:
            assert not all(map(np.array_equal, case, arguments)), question


def test_no_one_result_answers_most_variants_of_a_question():
    rights = defaultdict(list)
    for name, question in asked("hand"):
        rights[name].append(question.choices[0])
    assert len(rights) > 12
    assert all(2 * max(map(each.count, each)) <= len(each) for each in rights.values())


def test_no_answer_depends_on_the_order_of_equal_distances():
    def results(name, X, *rest):
        """With the rows in many orders, which changes the winner of any tie."""
        for order in np.random.default_rng(0).permuted([range(len(X))] * 30, axis=1):
            if name == "overlap":
                yield all_exercises()[name].model(X[order], rest[0][order])
            else:
                x, labels, k = rest
                yield np.bincount(labels[order][cdist([x], X[order])[0].argsort()[:k]]).argmax()

    questions = [(name, q) for name, q in asked("hand") if name in ("overlap", "knn_predict")]
    assert {name for name, _ in questions} == {"overlap", "knn_predict"}
    for name, question in questions:
        first, second, *rest = given(question)
        arguments = (first, second) if name == "overlap" else (second, first, *rest)
        assert set(results(name, *arguments)) == set(numbers(question.choices[0])), question


@pytest.mark.parametrize("name", SLIPS)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # a mistake may divide by zero
def test_a_slip_is_wrong_in_the_way_that_its_first_choice_says(name):
    exercise = all_exercises()[name]
    doc = exercise.source.split('"""')[1]
    questions = {q.ask: q for q in find_the_slip(exercise, doc, np.random.default_rng(0))}
    assert set(SLIPS[name]) <= {each.name for each in exercise.mistakes if each.edit}
    assert len(questions) >= len(SLIPS[name]) >= 4
    for question in questions.values():
        edits = [m.edit for m in exercise.mistakes if m.edit and m.advice == question.why]
        assert question.why.startswith(question.choices[0]) and len(set(question.choices)) == 4
        code = code_in(question.ask)
        assert body_of(code) in [body_of(exercise.edited([edit])) for edit in edits]
        assert re.match(r"def \w+\([^:]*\):\n", code), "the lessons show no type annotations"
        assert not re.search(r"\b_\w+\(", code), "it calls a helper that no student knows"
        exec(code, home := dict(exercise.model.__globals__))
        results = [result_of(home[name], case) for case in exercise.cases]
        assert not all(is_right(exercise, each, number) for number, each in enumerate(results))


def clues(question):
    """For each clue, a number for each choice. None of them needs the lessons."""
    texts, values = question.choices, [np.array(numbers(each) or [0]) for each in question.choices]
    words = [set(re.findall(r"\w+", each.lower())) for each in [question.ask, *texts]]
    found = {
        "length": [len(each) for each in texts],
        "sum": [each.sum() for each in values],
        "likeness": [sum(SequenceMatcher(None, a, b).ratio() for b in texts) for a in texts],
        # The quiz is not made even for the rest.
        "largest number": [abs(each).max() for each in values],
        "fractions": [np.count_nonzero(each % 1) for each in values],
        "zeros": [np.sum(each == 0) for each in values],
        "words of the question": [len(each & words[0]) for each in words[1:]],
        "words of the others": [sum(len(a & b) for b in words[1:]) / len(a) for a in words[1:]],
    }
    return {name: np.array(each) for name, each in found.items()}


def guessing_scores(questions):
    scores = defaultdict(list)
    for question in questions:
        for name, clue in clues(question).items():
            middle = -abs(clue - clue.mean())
            for way, liking in [("most", clue), ("least", -clue), ("middle", middle)]:
                picked = np.isclose(liking, liking.max())
                scores[f"{way}: {name}"].append(picked[0] / picked.sum())
    return {name: np.mean(each) for name, each in scores.items()}


@pytest.mark.parametrize("kind", ["hand", "slip"])
def test_blind_guessing_scores_about_a_quarter(kind):
    scores = guessing_scores([question for _, question in asked(kind)])
    assert {name: score for name, score in scores.items() if not 0.13 < score < 0.37} == {}


@pytest.mark.parametrize("lessons", [("01", "02", "03", "04"), ("05", "06")])
def test_a_sitting_has_every_lesson_and_kind_and_no_exercise_twice(lessons):
    mine = [each for each in bank("lab1", "lab2", "07", "08") if each.lesson[:2] in lessons]
    for seed in range(20):
        chosen = sitting(mine, random := np.random.default_rng(seed))
        assert sorted(t.kind for t in chosen) == ["hand"] * 3 + ["predict"] * 3 + ["slip"] * 2
        assert {topic.lesson[:2] for topic in chosen} == set(lessons)
        assert len({topic.exercise for topic in chosen if topic.exercise}) == 5
        first, second = (command._paper(chosen, turn, random) for turn in (seed, seed + 1))
        assert len({question.ask for question, _ in first}) == 8
        shared = [q for q, _ in first if "```" in q.ask and q in [other for other, _ in second]]
        assert shared == []


def test_homework_is_asked_but_no_optional_section_skipped_exercise_or_report(tmp_path):
    (plan := tmp_path / "plan.txt").write_text("00\n04 homework\n09\nskip decode encode\n")
    names = {topic.exercise for topic in bank(str(plan))}
    assert names == {"", "min_max_scale", "reconstruction_error"}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # a mistake may divide by zero
def test_french_lengths_do_not_give_the_answer_away():
    written = []
    for name, table in WRITTEN.items():
        translate = translator(next(SOURCES.glob(f"{name[:2]}_*.md")), "fr")
        written.append(Question("", list(map(translate, [table["right"], *table["wrong"]])), []))
    with speaking("fr"):
        random, exercises = np.random.default_rng(0), all_exercises()
        slips = [each for name in SLIPS for each in find_the_slip(exercises[name], "", random)]
    for scores in map(guessing_scores, (written, slips)):
        assert all(scores[f"{way}: length"] < 0.37 for way in ("most", "least", "middle"))


def test_a_seed_gives_the_same_questions_in_french():
    with speaking("fr"):
        french = list(topics(select(["03"]), np.random.default_rng(5)))
    for ours, theirs in zip(bank("03", seed=5), french, strict=True):
        for a, b in zip(ours.variants, theirs.variants, strict=True):
            assert a.sizes == b.sizes and a.ask != b.ask
            if ours.exercise:  # the same numbers, or the same code below the docstring
                assert code_in(a.ask).split('"""')[-1] == code_in(b.ask).split('"""')[-1]
            assert not re.search(r"\b(the|of|is|You)\b", " ".join([b.ask, b.why, *b.feedback]))


def test_a_french_paper_has_the_same_key(made_up, tmp_path):
    for language in ("en", "fr"):
        words = ["--output", tmp_path / f"{language}.html", "--seed", 1, "--language", language]
        assert run("03", *words) == 0
    english, french = ((tmp_path / f"{name}_key.html").read_text("utf-8") for name in ("en", "fr"))
    assert re.findall(r"([A-D]) is right", english) == re.findall(r"réponse est ([A-D])", french)
    assert "Quinze minutes" in (tmp_path / "fr.html").read_text("utf-8")


def run(*words):
    return main(["quiz", *map(str, words)])


def test_the_bank_has_what_moodle_reads(tmp_path, capsys):
    assert run("03", "--output", file := tmp_path / "quiz.xml", "--seed", 5) == 0
    assert file.read_text("utf-8").startswith("<?xml ")
    categories, right = defaultdict(int), []
    for question in ElementTree.parse(file).getroot():
        if question.get("type") == "category":
            path = question.findtext("category/text")
            continue
        categories[path] += 1
        assert question.get("type") == "multichoice" and question.findtext("name/text")
        assert question.findtext("single") == question.findtext("shuffleanswers") == "true"
        answers = sorted(question.findall("answer"), key=lambda each: each.get("fraction"))
        assert [each.get("fraction") for each in answers] == ["0", "0", "0", "100"]
        right.append(numbers(unescape(answers[-1].findtext("text"))))
    assert right == [numbers(q.choices[0]) for t in bank("03", seed=5) for q in t.variants]
    assert min(categories.values()) >= 4
    for name in re.findall(r"\d from (.+)", capsys.readouterr().out):
        assert f"$course$/top/Digits quiz 5/{name.replace(' / ', '/')}" in categories


@pytest.fixture
def made_up(monkeypatch):
    """A bank of awkward text, whose right choice is always `yes`."""
    choices = ["yes", "a < b & c", "`<b>`", "<script>x</script>"]
    ask = "Is 2*3*4 <i>odd</i>?\n\n```\nif a[b[0]]>c and d<e: f(n)\n```"
    variants = [Question(ask, choices, [""] * 4, "Because.")] * 4
    lessons = [Topic(f"{number} · In/out & <x>", "predict", "", variants) for number in range(2)]
    monkeypatch.setattr(command, "topics", lambda *_: lessons)


def test_text_stays_text(made_up, tmp_path):
    assert (
        run("03", "--output", tmp_path / "q.xml") == run("03", "--output", tmp_path / "q.html") == 0
    )
    root = ElementTree.parse(tmp_path / "q.xml").getroot()
    assert root.findtext("question/category/text").endswith("/0 · In//out & <x>/Predict")
    in_moodle = "".join(each.text or "" for each in root[1].iter("text"))
    assert "(n)" not in in_moodle  # which Moodle would show as an emoticon
    for html in (in_moodle, (tmp_path / "q.html").read_text("utf-8")):
        shown = unescape(re.sub(r"<[^>]*>", "", html))
        for text in ["2*3*4 <i>odd</i>", "a[b[0]]>c and d<e: f(n)", "a < b & c", "<script>x"]:
            assert text in shown


def test_the_key_fits_the_paper_and_is_not_in_it(made_up, tmp_path):
    assert run("03", "--output", tmp_path / "q.html", "--versions", 50, "--seed", 0) == 0
    paper, key = ((tmp_path / name).read_text("utf-8") for name in ("q.html", "q_key.html"))
    letters = re.findall(r"<b>([A-D])</b><p>yes", paper)
    assert letters == re.findall(r"<td>([A-D])</td>", key) == re.findall(r"([A-D]) is right", key)
    assert len(letters) == 400 and all(75 < letters.count(each) < 125 for each in "ABCD")
    assert "Because" not in paper and "seed" not in paper.lower()


def test_a_seed_gives_the_same_quiz_again_and_none_gives_a_new_one(made_up, tmp_path):
    for name, seed in [("a", ["--seed", 1]), ("b", ["--seed", 1]), ("c", []), ("d", [])]:
        assert run("03", "--output", tmp_path / f"{name}.html", *seed) == 0
    a, b, c, d = ((tmp_path / f"{name}.html").read_bytes() for name in "abcd")
    assert a == b and c != d


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["03", "--output", "old.html"], "old_key.html exists already"),
        (["03", "--output", "quiz.pdf"], ".xml for Moodle"),
        (["03", "--output", "quiz.html", "--versions", 0], "1 to 200 versions"),
        (["03", "--output", "quiz.html", "--seed", -1], "seed of 0 or more"),
        (["00", "09", "11", "--output", "quiz.xml"], "give no questions"),
    ],
)
def test_a_refusal_writes_nothing(words, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (old := tmp_path / "old_key.html").write_text("mine")
    assert run(*words) == 1 and message in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [old] and old.read_text() == "mine"
