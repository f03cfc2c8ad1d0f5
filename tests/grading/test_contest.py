"""`labkit grade --hidden`: what is run, what comes out, and what never goes in."""

import json
import re

import numpy as np
import pytest
from scipy.stats import binomtest, chi2

import labkit
from labkit_tools.cli import main
from labkit_tools.grading import contest, folder, marking, running
from labkit_tools.grading.ranking import Entry, ranking
from labkit_tools.grading.replies import pack_value, unpack_value
from labkit_tools.grading.submissions import Submission
from tests.grading.test_grading import grade, hand_in, notebook, page
from tests.grading.test_grading_sandbox import bubblewrap  # noqa: F401

HEAD = "def recognize(train_images, train_labels, new_images):\n    "
ZEROS = HEAD + "return np.zeros(len(new_images), int)"
READS = HEAD + "return new_images[:, 0, 0] // SCALE"  # the first pixel gives the digit away


def write_digits(path, writers, seed, order=slice(None), relabel=0):
    labels = np.tile(np.arange(10), len(writers) * 2)
    pixels = np.random.default_rng(seed).integers(0, 256, (len(labels), 16))
    pixels[:, 0] = labels * 20
    table = np.column_stack([(labels + relabel) % 10, np.repeat(writers, 20), pixels])[order]
    header = ",".join(["label", "writer", *(f"pixel{n}" for n in range(16))])
    np.savetxt(path, table, "%d", ",", header=header, comments="")


def data(place):
    write_digits(place / "train.csv", [1, 2], seed=0)
    write_digits(place / "hidden.csv", [3, 4, 5], seed=1)
    return ["--hidden", str(place / "hidden.csv")]


@pytest.fixture(scope="module", autouse=True)
def quick_starter():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(folder, "starter", lambda: Submission("", ["SCALE = 200", READS]))
        yield


@pytest.fixture(scope="module")
def scored(tmp_path_factory, quick_starter):
    from_file = "SCALE = np.loadtxt('C:/me/train.csv', delimiter=',', skiprows=1)[1, 2]"
    files = {
        "ada": [from_file, READS + " * 1.0"],
        "ada_v2": [
            "class Net:\n    def fit(self): self.scale = 20\nnets = [Net()]",
            "losses = [net.fit() for net in nets]",
            READS.replace("SCALE", "nets[0].scale"),
        ],
        "saved": ["np.save('s.npy', 20)", "SCALE = np.load('s.npy')", READS],
        "zeros": [ZEROS],
        "untouched": ["SCALE = 200", READS + "  # a comment"],
        "telling": [HEAD + "raise ValueError(f'pixels {new_images}')"],
        "short": [ZEROS + "[1:]"],
        "broken": [ZEROS + ")"],
    }
    place = tmp_path_factory.mktemp("contest")
    files = {f"{name}.ipynb": notebook(*cells) for name, cells in files.items()}
    rows = grade(place, files, ["--trust", *data(place)])
    return place, {file.removesuffix(".ipynb"): row for file, row in rows.items()}


def ranked(place):
    summary = (place / "g-summary.html").read_text(encoding="utf-8")
    return re.findall(r'<tr><td>(\d+)</td><td><a [^>]*title="(\w+)', summary)


@pytest.mark.slow
def test_the_sheet_has_each_error_with_its_interval(scored):
    rows = scored[1]
    assert rows["ada"]["error"] == rows["ada_v2"]["error"] == rows["saved"]["error"] == "0.0000"
    assert [rows["saved"][name] for name in ("notes", "lesson", "total")] == ["", "11", ""]
    wilson = binomtest(54, 60).proportion_ci(method="wilson")
    figures = [float(rows["zeros"][name]) for name in ("error", "error_low", "error_high")]
    assert figures == pytest.approx([0.9, *wilson], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("telling", "ValueError (pixels"),
        ("short", "(59,) for 60"),
        ("broken", "SyntaxError"),
    ],
)
@pytest.mark.slow
def test_a_failure_has_a_note_and_no_error(scored, name, words):
    assert scored[1][name]["error"] == "" and words in scored[1][name]["notes"]
    assert "has no score" in page(scored[0], name)


@pytest.mark.slow
def test_only_real_entries_are_ranked_and_pages_keep_secrets(scored):
    place, rows = scored
    assert ranked(place) == [("1", "ada_v2"), ("1", "saved"), ("3", "zeros")]
    assert "ranked in place of ada.ipynb" in rows["ada_v2"]["notes"]
    assert "starter" in rows["untouched"]["notes"] and rows["untouched"]["error"] == "0.9000"
    assert "ValueError" in page(place, "telling") and "pixels" not in page(place, "telling")
    assert "ada.ipynb" not in page(place, "saved") and "0.00%" in page(place, "saved")
    assert "--trust" in (place / "g-summary.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_late_work_joins_the_ranking_and_must_meet_the_same_digits(tmp_path, capsys):
    options = ["--trust", *data(tmp_path)]
    grade(tmp_path, {"early.ipynb": notebook(ZEROS)}, options)
    sheet = tmp_path / "g.csv"
    sheet.write_bytes(sheet.read_bytes().replace(b",", b";").replace(b"0.", b"0,"))
    hand_in(tmp_path / "in", {"late.ipynb": notebook("SCALE = 20", READS)})
    command = ["grade", str(tmp_path / "in"), "--output", str(sheet), "--add"]
    assert main([*command, "--trust"]) == 1
    write_digits(tmp_path / "hidden.csv", [3, 4], seed=2)
    assert main([*command, *options]) == 1
    assert capsys.readouterr().err.count("same hidden.csv") == 2
    assert main([*command, "--trust", *data(tmp_path)]) == 0
    assert ranked(tmp_path) == [("1", "late"), ("2", "early")]
    assert b";0,0000;0,0000;0,0602;" in sheet.read_bytes()


def test_a_worker_is_given_the_same_whatever_the_labels_writers_and_order(tmp_path):
    data(tmp_path)
    first = contest.read_contest(tmp_path / "hidden.csv")
    write_digits(tmp_path / "hidden.csv", [9, 7, 8], seed=1, order=slice(None, None, -1), relabel=3)
    second = contest.read_contest(tmp_path / "hidden.csv")
    assert all(map(np.array_equal, first.arguments, second.arguments))
    assert np.array_equal((first.labels + 3) % 10, second.labels)


def test_the_training_file_is_refused_as_the_hidden_one(tmp_path):
    data(tmp_path)
    with pytest.raises(ValueError, match="none is hidden"):
        contest.read_contest(tmp_path / "train.csv")


def test_the_writers_are_never_dropped_in_silence(tmp_path, capsys):
    data(tmp_path)
    hidden = tmp_path / "hidden.csv"
    whole = hidden.read_text()
    assert contest.read_contest(hidden).groups.max() + 1 == 3 * 10
    hidden.write_text(whole.replace("\n0,3,", "\n0,,", 1))
    with pytest.raises(ValueError, match="`writer` cannot be read.*line 2 has an empty"):
        contest.read_contest(hidden)
    hidden.write_text(whole.replace("writer", "id"))
    assert contest.read_contest(hidden).groups.max() + 1 == 60
    assert "treats its digits as independent" in capsys.readouterr().out


@pytest.mark.slow
def test_the_sandbox_hides_the_file_and_stops_a_loop(bubblewrap, tmp_path, monkeypatch):  # noqa: F811
    options = data(tmp_path)
    files = {
        "opens.ipynb": notebook(HEAD + f"open({options[1]!r})"),
        "honest.ipynb": notebook("SCALE = np.loadtxt('train.csv', str, delimiter=',')", ZEROS),
    }
    rows = grade(tmp_path, files, options)
    assert "FileNotFoundError" in rows["opens.ipynb"]["notes"]
    assert rows["honest.ipynb"]["error"] == "0.9000"
    monkeypatch.setattr(marking, "PROJECT_SECONDS", 1.0)
    monkeypatch.setattr(running, "NOTEBOOK_FACTOR", 20)
    experiments = ["while True: pass\nSCALE = 20", "import os; os._exit(1)", READS]
    files = {"a.ipynb": notebook(HEAD + "while True: pass"), "b.ipynb": notebook(*experiments)}
    rows = grade(tmp_path / "loop", files, options)
    assert rows["a.ipynb"]["error"] == "" and "too long" in rows["a.ipynb"]["notes"]
    assert rows["b.ipynb"]["error"] == "0.0000" and "too long" in rows["b.ipynb"]["notes"]


@pytest.mark.parametrize(
    ("result", "words"),
    [
        ([1, 2.0, np.int8(3)], ""),
        (np.array([[1], [2], [3]]), ""),
        (np.array([1, 2, 3], object), ""),
        (np.array([1, np.nan, 3]), "value nan"),
        (np.array([1, 2, 10]), "value 10"),
        (np.array(["1", "2", "3"]), "text"),
        ([[1], [2, 3], 4], "unequal"),
        (None, "None"),
        ({1, 2, 3}, "a set"),
    ],
)
def test_what_comes_out_of_the_sandbox_must_be_one_digit_for_each_image(result, words):
    arrived = unpack_value(json.loads(json.dumps(pack_value(result))))
    fault = contest._fault(arrived, 3)
    assert words in fault and bool(words) == bool(fault)


def test_with_single_digits_the_ranking_follows_mcnemar():
    random, verdicts = np.random.default_rng(0), set()
    for _ in range(60):
        a, b = (random.random(200) < share for share in (0.1, 0.17))
        only_a, only_b, _ = labkit.mcnemar_test(a * 1, b * 1, np.zeros(200, int))
        p_value = chi2.sf(max(abs(only_a - only_b) - 1, 0) ** 2 / (only_a + only_b), 1)
        first, _ = ranking([Entry("", (0, 0, 0), list(each * 1)) for each in (a, b)], None)
        assert (first.worst == 1) == (p_value < 0.05)
        verdicts.add(first.worst)
    assert verdicts == {1, 2}


def test_ten_errors_on_one_writers_ones_prove_nothing():
    errors = {"none": [0] * 10, "together": [10] + [0] * 9, "spread": [1] * 10}
    none, together, spread = (Entry(name, (0, 0, 0), each) for name, each in errors.items())
    assert [place[1:] for place in ranking([together, none], spread)] == [
        (1, 1, 2, 1),
        (2, 1, 2, 0),
    ]
