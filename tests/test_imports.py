"""The parts of the course import one another in one direction only."""

import ast

import pytest

import labkit
from labkit._engine.paths import COURSE

# "algorithms" is labkit/*.py. Each part may also import itself.
MAY_IMPORT = {
    "_engine": set(),
    "algorithms": {"_engine"},
    "checker": {"_engine"},
    "reading": {"_engine", "algorithms"},
    "plots": {"_engine", "algorithms"},
    "widgets": {"_engine", "algorithms", "reading", "plots", "checker"},  # runs students' code
    "project": {"_engine", "algorithms", "reading", "plots"},
}


def part_of(name):
    """The part that a dotted name belongs to. A public name belongs where it is defined."""
    package, child, *_ = [*name.split("."), ""]
    if package != "labkit":
        return package if package in ("labkit_tools", "tests", "benchmarks") else None
    if child in MAY_IMPORT:
        return child
    if (COURSE / "labkit" / f"{child}.py").exists():
        return "algorithms"
    return part_of(getattr(labkit, child).__module__) if child else None


def names_used(file):
    """What the file imports, anywhere in it, and what it reaches as `labkit.name`."""
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{file} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "labkit":
            yield f"labkit.{node.attr}"


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_a_part_imports_only_what_lies_below_it(part):
    files = list(COURSE.glob("labkit/*.py" if part == "algorithms" else f"labkit/{part}/**/*.py"))
    allowed = MAY_IMPORT[part] | {part, None}
    assert files
    assert not [(f.name, n) for f in files for n in names_used(f) if part_of(n) not in allowed]


def test_every_folder_has_its_place():
    folders = {file.parent.name for file in COURSE.glob("labkit/*/__init__.py")}
    assert folders | {"algorithms"} == set(MAY_IMPORT)


def test_no_public_class_is_defined_in_the_engine():
    classes = [name for name in labkit.__all__ if isinstance(getattr(labkit, name), type)]
    assert {part_of(f"labkit.{name}") for name in classes} == {"algorithms", "checker"}
