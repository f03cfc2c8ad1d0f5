"""Reading what was handed in: folders, zip files, names and conclusions. No notebook is run."""

import json
import random
import sys
from html.parser import HTMLParser

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from labkit._engine.paths import NOTEBOOKS
from labkit_tools.grading.collecting import read_handed_in
from labkit_tools.grading.students import page_name, student_of, version_order
from labkit_tools.grading.submissions import read_submission
from labkit_tools.grading.written import written_html
from tests.grading.test_grading import DISTANCE, hand_in, notebook, zipped

GOOD = notebook(DISTANCE)
COURSE = "INF8245 Introduction to Machine Learning and Pattern Recognition, autumn - Laboratory 5"


def collected(folder, files):
    hand_in(folder, files)
    return {each.file: each for each in read_handed_in(folder).submissions}


def test_files_as_a_learning_platform_delivers_them(tmp_path, monkeypatch):
    monkeypatch.setattr("labkit_tools.handed_in.LARGEST_FILE", 10_000)
    fine = {
        "Zoë Müller_12/TP (1).IPYNB": b"\xef\xbb\xbf" + GOOD,
        "a.ipynb.txt": GOOD.decode().encode("utf-16"),
        "old.ipynb": nbformat.writes(nbformat.reads(GOOD.decode(), 4), version=3).encode(),
        "windows.ipynb": notebook(DISTANCE.replace("\n", "\r\n")),
    }
    bad = {
        "empty.ipynb": (b"", "empty"),
        "cut.ipynb": (GOOD[:-30], "damaged"),
        "binary.ipynb": (b"PK\x03\x04\xff\xfe", "not a notebook"),
        "list.ipynb": (b"[1]", "not a notebook"),
        "cells.ipynb": (b'{"cells": [7]}', "not a notebook"),
        "huge.ipynb": (GOOD + b" " * 10_000, "larger than"),
        "cut.zip": (zipped({"a.ipynb": GOOD})[:-30], "damaged"),
    }
    skipped = [".ipynb_checkpoints/a-checkpoint.ipynb", "__MACOSX/b.ipynb", "._c.ipynb", "a.pdf"]
    files = fine | {name: case[0] for name, case in bad.items()} | dict.fromkeys(skipped, GOOD)
    hand_in(tmp_path / "in", files)
    (tmp_path / "in.zip").write_bytes(zipped(files))
    for source, prefix in (("in", ""), ("in.zip", "in.zip/")):
        handed_in = read_handed_in(tmp_path / source)
        found = {each.file.removeprefix(prefix): each for each in handed_in.submissions}
        assert set(found) == {*fine, *bad} and handed_in.others == [f"{prefix}a.pdf"]
        assert all(found[name].cells[0].strip() == DISTANCE.strip() for name in fine)
        assert all(words in found[name].problem for name, (_, words) in bad.items())


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege on Windows")
def test_links_are_not_followed(tmp_path):
    (tmp_path / "private.ipynb").write_bytes(GOOD)
    (tmp_path / "in").mkdir()
    (tmp_path / "in/link.ipynb").symlink_to(tmp_path / "private.ipynb")
    (tmp_path / "in/up").symlink_to(tmp_path)
    (submission,) = read_handed_in(tmp_path / "in").submissions
    assert not submission.cells and "link" in submission.problem


def test_zip_files_are_opened_within_their_limits(tmp_path, monkeypatch):
    monkeypatch.setattr("labkit_tools.handed_in.MOST_UNPACKED", 50_000)
    monkeypatch.setattr("labkit_tools.handed_in.MOST_MEMBERS", 10)
    own = zipped({"../../a.ipynb": GOOD, "deep.zip": zipped({"b.ipynb": GOOD})})
    locked = bytearray(zipped({"a.ipynb": GOOD}))
    locked[locked.index(b"PK\x01\x02") + 8] |= 1
    files = {
        "class.zip": zipped({"big.zip": zipped({"a.ipynb": b" " * 50_000}), "ada.zip": own}),
        "many.zip": zipped({f"{number}.ipynb": GOOD for number in range(11)}),
        "locked.zip": bytes(locked),
    }
    found = collected(tmp_path, files)
    assert found.pop("class.zip/ada.zip/a.ipynb").cells == [DISTANCE]
    assert all("Unpack it yourself" in each.problem for each in found.values())
    refused = ["class.zip/ada.zip/deep.zip", "class.zip/big.zip", "locked.zip/a.ipynb", "many.zip"]
    assert list(found) == refused and {path.name for path in tmp_path.iterdir()} == set(files)


@pytest.mark.parametrize("inner", ["a.ipynb", "Ada_1_assignsubmission_file/a.ipynb"])
@pytest.mark.parametrize("place", ["", "all/"])
def test_a_zip_file_that_was_also_unpacked_counts_once(tmp_path, place, inner):
    files = {"all.zip": zipped({inner: GOOD, "b.ipynb": GOOD}), place + inner: GOOD}
    found = collected(tmp_path, files | {place + "b.ipynb": notebook("changed")})
    assert set(found) == {place + inner, place + "b.ipynb", "all.zip/b.ipynb"}


def test_a_damaged_zip_file_never_stops_the_marking(tmp_path):
    whole, rng = zipped({"é.ipynb": GOOD, "b.zip": zipped({"c.ipynb": GOOD})}), random.Random(0)
    for _ in range(500):
        damaged = bytearray(whole)
        damaged[rng.randrange(len(whole))] = rng.randrange(256)
        found = collected(tmp_path, {"a.zip": damaged})
        assert all(each.problem or each.cells == [DISTANCE] for each in found.values())


@pytest.mark.parametrize(
    "pattern",
    [
        COURSE + "-4411.zip/{who}_10{n}_assignsubmission_file_/" + COURSE + "{v}.ipynb",
        "{who}_10{n}_assignsubmission_file_" + COURSE + "{v}.ipynb",
        COURSE + "_{who}_attempt_2026-10-01-12-00-0{v}_" + COURSE + ".ipynb",
        COURSE + "_{who}_tentative_2026-10-01-12-00-0{v}_a.ipynb",
        COURSE + "_{who}_smith_attempt_2026-10-01-12-00-0{v}_a.ipynb",
        "{who}_LATE_10{n}_5555{v}_a.ipynb",
        "{who}3_10{n}_5555{v}_a.ipynb",
        "anon_aB3x{n}_5555{v}_{who}.ipynb",
        "lab1_2026_1015_{who}_v{v}.ipynb",
        "{who}/05_kmeans_from_scratch-Copy{v}.ipynb",
        "group/" + COURSE + " {who} ({v}).ipynb",
    ],
)
def test_long_names_keep_the_student(pattern):
    first, second = (pattern.format(who="lovelace", n=1, v=version) for version in (1, 2))
    other = pattern.format(who="hopper", n=2, v=1)
    assert student_of(first) == student_of(second) != student_of(other)
    assert "lovelace" in page_name(first) and page_name(first) != page_name(second)


def test_a_students_versions_are_put_in_order():
    files = [f"ada{version}.ipynb" for version in ("_old", "", " (1)", "_v9", "_v10", "_final")]
    assert sorted(set(files), key=version_order) == files


def test_page_names_suit_every_file_system():
    files = [
        "a b.ipynb",
        "a-b.ipynb",
        "A-B.ipynb",
        "nul.ipynb",
        "?.ipynb",
        "/".join(["李" * 99] * 9),
    ]
    names = {page_name(file).casefold() for file in files}
    assert len(names) == len(files) and all(len(name.encode()) < 200 for name in names)
    assert page_name("ada.ipynb") == "ada-e3a41a0b.html"  # links that were sent out must hold


@pytest.mark.parametrize("locks", [True, False])
@pytest.mark.parametrize("lesson", sorted(NOTEBOOKS.glob("0[0-8]*.ipynb")), ids=lambda p: p.stem)
def test_a_conclusion_in_new_cells_is_found_and_the_lessons_text_is_not(lesson, locks):
    content = json.loads(lesson.read_bytes())
    cells = content["cells"]
    prompt = next(n for n, c in enumerate(cells) if "conclusion" in c["metadata"].get("tags", []))
    for cell in cells if not locks else ():
        cell["metadata"] = {}
    assert read_submission("a", json.dumps(content).encode()).conclusion == ""
    cells[prompt + 1 : prompt + 1] = [new_markdown_cell("## First"), new_code_cell("# Second.")]
    if locks:
        cells[prompt - 1]["source"].append(" In the instructions.")
        cells.insert(prompt - 1, new_markdown_cell("## Under the question"))
    html = written_html(read_submission("a", json.dumps(content).encode()).conclusion)
    expected = "<h3>First</h3>\n<pre><code># Second.\n</code></pre>\n"
    assert html == "<h3>Under the question</h3>\n<p>In the instructions.</p>\n" * locks + expected


def test_a_comment_anywhere_in_a_lesson_is_kept():
    content = json.loads((NOTEBOOKS / "03_pca.ipynb").read_bytes())
    content["cells"].insert(5, new_markdown_cell("I do not see why."))
    assert read_submission("a", json.dumps(content).encode()).comments == "I do not see why."


def test_a_conclusion_in_a_code_cell_above_the_instructions_is_found():
    content = json.loads((NOTEBOOKS / "03_pca.ipynb").read_bytes())
    tags = [cell["metadata"].get("tags") for cell in content["cells"]]
    content["cells"].insert(tags.index(["instructions"]), new_code_cell("# PCA wins."))
    assert "# PCA wins." in read_submission("a", json.dumps(content).encode()).conclusion


@pytest.mark.parametrize("gap", [" ", "\n"])
@pytest.mark.parametrize("start", ["With $k=5 the error is 3%", "The error is $3%"])
def test_no_word_is_lost_after_a_stray_dollar_and_a_percent_sign(start, gap):
    assert "and PCA wins." in written_html(f"{start} and PCA wins.{gap}With k=9$ it loses.")


def test_a_conclusion_that_was_typed_again_is_found_by_its_label():
    tagged = new_markdown_cell("A figure.", metadata={"tags": ["demo"]})
    content = notebook(tagged, new_markdown_cell("**Ma conclusion.** Oui."))
    assert read_submission("a", content).conclusion == "Oui."


def test_a_conclusion_keeps_its_markdown_and_maths():
    html = written_html("**k** and $x_1 < y_2$\n\n$$\\frac{a}{b}$$\n\n- one\n\n$\\frac{$ 5 < 6")
    for part in (
        "<strong>k<",
        "<msub><mi>x<",
        '="block"',
        "<mfrac>",
        "<li>one<",
        r"\frac{",
        "&lt; 6",
    ):
        assert part in html


@pytest.mark.parametrize("tex", ["$a*b*c$", "$ x_1 $", r"\begin{align} a &= b \\ c \end{align}"])
def test_maths_is_found_as_jupyter_finds_it(tex):
    assert "<math" in written_html(f"So {tex}.") and "<math" not in written_html(f"So `{tex}`.")


@pytest.mark.parametrize(
    "markdown",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)> <style>p {}</style>",
        "![a](picture.png) [b](javascript:alert(1)) <https://example.invalid>",
        r"$\text{<img src=x onerror=alert(1)><script>alert(1)</script>}$",
        r"$\text{</math></article><a href=x>a</a>} \href{x}{y} \style{position:fixed}{z}$",
        r"$\def\a{\a\a}\a$ $" + "{" * 900 + "}" * 900 + "$",
        ">" * 3000 + "[" * 3000,
    ],
    ids=range(7),
)
def test_a_conclusion_runs_and_fetches_nothing(markdown):
    seen, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, attributes: seen.update([tag], dict(attributes))
    parser.handle_endtag = seen.add
    parser.feed(written_html(markdown))
    assert seen and not seen & {"script", "img", "a", "article", "style", "href", "src", "onerror"}
