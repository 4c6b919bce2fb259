"""The layout that docs/architecture.md describes: includes run one way, and each model stands alone."""

import graphlib
import re

import pytest
from harness import ROOT

ORDER = (
    "base lattice operators kernels cpu cuda comm io case geometry meshing grid numerics boundaries setup solver "
    "analysis render report output controls models run api app"
).split()
# The folders that may use each library, by the start of its headers' names.
LIBRARIES = {
    "mpi": ["comm", "api"],
    "tiff": ["io"],
    "zlib": ["io"],
    "png": ["io"],
    "webp": ["io"],
    "assimp": ["io"],
    "teem": ["io"],
    "omp": ["cpu"],
    "cuda": ["cuda"],
    "cub": ["cuda"],
    "libconfig": ["case"],
    "muParser": ["case"],
}
MOST_FILES = 32


@pytest.fixture(scope="module")
def sources():
    paths = (path for folder in ORDER for path in (ROOT / folder).rglob("*"))
    return {path.relative_to(ROOT): path.read_text() for path in paths if path.suffix in (".c", ".h", ".cu", ".cuh")}


@pytest.fixture(scope="module")
def includes(sources):
    by_name = {str(path): path for path in sources}
    return [(path, by_name[name]) for path, text in sources.items() for name in re.findall(r'#include "([^"]+)"', text)]


def find_circle(edges):
    sorter = graphlib.TopologicalSorter()
    for source, target in edges:
        if source != target:
            sorter.add(source, target)
    try:
        sorter.prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def test_a_circle_is_found():
    assert set(find_circle(["ab", "bc", "ca", "cd"])) == set("abc")


def test_every_source_folder_has_its_place():
    folders = {path.parent.name for path in ROOT.glob("*/*.[ch]") if not path.parent.name.startswith("build")}
    assert folders - {"tests", "examples"} == set(ORDER)
    page = (ROOT / "docs" / "architecture.md").read_text()
    assert [folder for folder in ORDER if f"`{folder}/" not in page] == []


def test_modules_form_no_circle(includes):
    """A source file and its header count as one."""
    assert len(includes) > 500
    assert find_circle((a.with_suffix(""), b.with_suffix("")) for a, b in includes) is None


def test_folders_include_only_those_before_them(includes):
    assert [(a, b) for a, b in includes if ORDER.index(b.parts[0]) > ORDER.index(a.parts[0])] == []


def test_nothing_outside_a_model_includes_it(includes):
    assert [(a, b) for a, b in includes if b.parts[0] == "models" and a.parts[:2] != b.parts[:2]] == []


def test_each_model_has_a_row():
    rows = re.findall(r"ROW\((\w+)_model\)", (ROOT / "models" / "table.c").read_text())
    assert sorted(rows) == sorted(path.name for path in (ROOT / "models").iterdir() if path.is_dir())


def test_libraries_stay_in_their_folders(sources):
    for path, text in sources.items():
        for library, folders in LIBRARIES.items():
            assert path.parts[0] in folders or f"#include <{library}" not in text, path


def test_folders_are_small(sources):
    folders = [path.parent for path in sources]
    assert {folder: folders.count(folder) for folder in folders if folders.count(folder) > MOST_FILES} == {}
