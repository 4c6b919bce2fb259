import os
from pathlib import Path

import pytest
from harness import MODELS, ROOT, Whorl, has_model, skip_if_a_model_was_missed

collect_ignore = [f"models/{name}" for name in MODELS if not has_model(name)]
# The workers fill the cores, and tuning a launch takes longer than most runs. Large cases do without these.
# CUDA opens its queues for one process at a time, so with fewer of them the workers start twice as fast.
SMALL_RUNS = {"OMP_NUM_THREADS": "1", "WHORL_SHAPE": "0", "CUDA_DEVICE_MAX_CONNECTIONS": "1"}
# These read input, lay grids and manage folders, which no back end does. Starting CUDA would take most of their time.
HOST_ONLY = ["io", "case", "meshing", "report", "run/test_folders.py", "app/test_docs.py", "test_layout.py"]


def pytest_addoption(parser):
    parser.addoption("--whorl", default=str(ROOT / "build" / "whorl"), help="the program to test")
    parser.addoption("--backend", default="cpu", choices=["cpu", "cuda"])
    parser.addoption("--full", action="store_true", help="run the large cases too; with -m full, them alone")
    parser.addoption("--examples", help="where examples/ was built, for D3Q19 and D3Q27 alone")
    parser.addoption("--huge", action="store_true", help="run the cases of billions of cells")


def pytest_configure():
    os.environ.update(SMALL_RUNS, OMP_WAIT_POLICY="passive")


def pytest_ignore_collect(collection_path, config):
    is_host_only = collection_path in [ROOT / "tests" / name for name in HOST_ONLY]
    return True if is_host_only and config.option.backend == "cuda" and not config.option.full else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items, config):
    for item in items:
        if "full" in item.fixturenames or (item.get_closest_marker("slow_on_gpu") and config.option.backend == "cuda"):
            item.add_marker("full")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """A test that starts the program through a shell fails with the program's message."""
    try:
        return (yield)
    except AssertionError as failure:
        skip_if_a_model_was_missed(str(failure))
        raise


def pytest_sessionstart(session):
    option = session.config.option
    if option.backend == "cuda" and "cuda device" not in Whorl(option.whorl, "cpu", ROOT).call("info").stdout:
        pytest.exit("skipped: there is no GPU", returncode=77)


@pytest.fixture
def whorl(request, tmp_path):
    return Whorl(request.config.option.whorl, request.config.option.backend, tmp_path)


@pytest.fixture
def full(request, monkeypatch):
    if not request.config.option.full:
        pytest.skip("a large case: it runs with --full, or in scripts/test -L full")
    for name in SMALL_RUNS:
        monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def full_by_mark(request):
    """For a test of which only some parameters are large."""
    if request.node.get_closest_marker("full"):
        request.getfixturevalue("full")


@pytest.fixture
def gpu(request):
    if request.config.option.backend != "cuda":
        pytest.skip("only the CUDA back end has this")


@pytest.fixture
def inputs():
    folder = Path(os.environ.get("WHORL_INPUTS", ROOT.parent / "shared" / "inputs"))
    if not folder.is_dir():
        pytest.skip("other people's STL files and scans are not here; WHORL_INPUTS names their folder")
    return folder


@pytest.fixture(params=["populations", "moments"])
def storage(request):
    return f"numerics.storage={request.param}"


@pytest.fixture
def examples(request):
    if not request.config.option.examples:
        pytest.skip("examples/ is not built; CTest builds it, and gives --examples")
    return Path(request.config.option.examples).resolve()
