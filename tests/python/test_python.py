"""The Python package. Each script runs in its own process, as a user's would."""

import json
import re
import signal
import subprocess
import sys
import textwrap

import pytest
from cases import OBSTACLES_2D, OBSTACLES_3D, REFINED_3D, VORTEX_2D
from harness import CONFIGS, ROOT, Whorl, has_rows, need_models, wait_for
from pytest import approx

PREAMBLE = """
import functools, json, warnings
import numpy as np, whorl
from pytest import approx, raises
warnings.simplefilter("ignore")
run, Simulation = (functools.partial(start, backend={backend!r}) for start in (whorl.run, whorl.Simulation))
"""
SLIT = """
slit = {
    "domain": {"size": (3, 1), "spacing": 1 / 16},
    "fluid": {"density": 1, "kinematic_viscosity": 0.2},
    "reference": {"velocity": 1.5, "length": 1},
    "time": {"end": 6},
    "boundaries": {
        "inlet": {"on": "x-", "type": "velocity", "velocity": ("3*y*(1 - y)", 0)},
        "outlet": {"on": "x+", "type": "pressure", "pressure": 0},
    },
    "probes": {"a": (1, 0.5), "b": np.array([2, 0.5])},
}
"""


@pytest.fixture
def python(whorl):
    """Runs a script, with `case` as case.cfg, and returns what it printed."""
    interpreter = Whorl(sys.executable, whorl.backend, whorl.folder)
    interpreter.program = sys.executable  # the link of a virtual environment must not be followed
    environment = {"PYTHONPATH": whorl.python_path(), "PYTHONDONTWRITEBYTECODE": "1"}

    def run(script, case="", status=0, **options):
        (whorl.folder / "case.cfg").write_text(case)
        text = PREAMBLE.format(backend=whorl.backend) + SLIT + textwrap.dedent(script)
        process = interpreter.call("-c", text, env=environment, **options)
        if options.get("background"):
            return process
        assert process.returncode == status, process.stdout + process.stderr
        return process.stdout

    return run


@pytest.mark.parametrize("ranks", [1, 3])
def test_running_and_stepping_give_the_bits_of_the_command(whorl, python, ranks):
    script = """
        found = run("case.cfg", set={"fluid.density": 1.3}, output="out")
        with Simulation("case.cfg", set={"fluid.density": 1.3}) as flow:
            for count in (1, 0, 20, 40):
                flow.step(count)
            assert flow.state_hash == found.state_hash and flow.time == approx(found.history["time"][-1])
            assert flow.result("ball.fx") == found.results["ball.fx"].last == found.history["ball.fx"][-1]
            assert flow.field("velocity").shape == (37, 19, 15, 3)
            assert np.abs(flow.field("velocity") - found.field("velocity")).max() < 1e-6
        if whorl.rank() == whorl.ranks() - 1:
            print(json.dumps([found.state_hash, found.results["ball.cd"].mean, found.results["ball.cd"].error]))
    """
    case = OBSTACLES_3D + REFINED_3D
    command = whorl.run(case, "fluid.density=1.3")
    drag = command.summary["results"]["ball.cd"]
    state_hash, *numbers = json.loads(python(script, case, ranks=ranks))
    assert state_hash == command.hash and numbers == approx([drag["mean"], drag["error"]], 1e-14)


def test_fields_are_indexed_by_x_first_in_si_units(python):
    script = """
        with Simulation("case.cfg") as flow:
            flow.advance(2)
            x, y = np.meshgrid(*flow.coordinates, indexing="ij")
            decay = np.exp(-2 * 0.05 * flow.time)
            assert flow.field("velocity")[..., 0] == approx(np.sin(x) * np.cos(y) * decay, abs=0.01)
            assert flow.field("pressure") == approx((np.cos(2 * x) + np.cos(2 * y)) / 4 * decay**2, abs=0.03)
    """
    python(script, VORTEX_2D)


def test_dlpack_lends_a_field_without_a_copy(whorl, python):
    if whorl.backend == "cuda":
        pytest.importorskip("torch", reason="reading a field on the GPU needs PyTorch")
    script = """
        with Simulation("case.cfg") as flow:
            flow.step(10)
            lent, copied = flow.device_field("velocity"), flow.field("velocity")
            flow.step(10)
        library = np if flow.backend == "cpu" else __import__("torch")
        one, other = library.from_dlpack(lent), library.from_dlpack(lent)
        del lent
        assert np.abs(one.tolist() - copied).max() < 1e-6
        if library is not np:
            assert one.is_cuda
        address = (lambda a: a.ctypes.data) if library is np else (lambda a: a.data_ptr())
        assert address(one) == address(other)
    """
    python(script, OBSTACLES_3D)


@pytest.mark.parametrize("ranks", [1, 2])
def test_steering_gives_the_flow_of_the_new_values(python, ranks):
    """Poiseuille's pressure gradient is 12 mu U / H^2."""
    script = """
        with Simulation(slit) as flow:
            for key, value, speed, level in [
                ("inlet.velocity", ("6*y*(1 - y)", 0), 1, 0),
                ("outlet.pressure", 2e3, 1, 2e3),
                ("inlet.velocity", ("1.5*y*(1 - y)", 0), 0.25, 2e3),
            ]:
                flow.set(f"boundaries.{key}", value)
                flow.advance(5)
                assert flow.result("inlet.flow_rate") == approx(speed, rel=0.01)
                assert flow.result("a.p") - flow.result("b.p") == approx(12 * 0.2 * speed, rel=0.02)
                assert flow.result("outlet.p") == approx(level, abs=0.1)
            for key, value, message in [
                ("boundaries.inlet.velocity", (90, 0), "Mach"),
                ("boundaries.inlet.velocity", ("1/(y - y)", 0), "not a number"),
                ("boundaries.inlet.velocity", ("t", 0), "vary in time"),
                ("boundaries.inlet.type", "wall", "type"),
                ("fluid.density", 2, "cannot change"),
            ]:
                with raises(whorl.InputError, match=message):
                    flow.set(key, value)
            flow.advance(1)
            assert flow.result("inlet.flow_rate") == approx(0.25, rel=0.01)
    """
    python(script, ranks=ranks)


def test_steering_a_flow_rate_and_a_temperature(python):
    need_models("heat")
    script = """
        heated = {
            "heat": {"diffusivity": 0.2, "heat_capacity": 1},
            "initial.temperature": 300,
            "boundaries.inlet": {"on": "x-", "type": "flow_rate", "flow_rate": 0.5, "temperature": 301},
        }
        flow = Simulation(slit, heated)
        flow.set("boundaries.inlet.flow_rate", 1)
        flow.set("boundaries.inlet.temperature", 380)
        with raises(whorl.InputError, match="absolute zero"):
            flow.set("boundaries.inlet.temperature", -5)
        flow.advance(14)
        assert flow.result("outlet.flow_rate") == approx(-1, rel=0.01) and flow.result("b.T") == approx(380, abs=0.1)
    """
    python(script)


def test_errors_are_exceptions_with_the_message(python):
    script = """
        for call, message in [
            (lambda: run("missing.cfg"), "missing.cfg"),
            (lambda: run(slit, {"fluid.densty": 1}), "unknown key"),
            (lambda: run(slit, {"fluid.density": float("nan")}), "finite"),
            (lambda: run(slit, {"fluid.density": object()}), "cannot hold"),
            (lambda: run(slit, {"bodies.c": {"stl": 'a"\\\\b;.stl'}}), 'a"[\\\\\\\\/]b;.stl'),
            (lambda: Simulation(slit).field("sped"), "sped"),
            (lambda: Simulation(slit).result("a.q"), "a.q"),
            (lambda: Simulation(slit).step(-1), "cannot take -1 steps"),
        ]:
            with raises(whorl.InputError, match=message):
                call()
        unstable = {"numerics": {"collision": "bgk", "turbulence": "none", "lattice_velocity": 0.3}}
        unstable |= {"fluid.kinematic_viscosity": 1e-7, "time.steps": 20000}
        with raises(whorl.Diverged, match="the flow diverged at"):
            run("case.cfg", unstable)
        with raises(whorl.Diverged, match="diverged"), Simulation("case.cfg", unstable) as flow:
            flow.step(20000)
            flow.field("speed")
        with raises(whorl.InputError, match="closed"):
            flow.step()
        first, second = (run(slit, {"time.end": 0.1, "fluid.density": density}) for density in (1, 2))
        assert first.folder != second.folder and second.field("pressure") == approx(2 * first.field("pressure"))
    """
    python(script, OBSTACLES_2D)


def test_threads_take_turns_and_short_times_add_up(python):
    script = """
        from concurrent.futures import ThreadPoolExecutor
        with ThreadPoolExecutor(3) as pool:
            runs = list(pool.map(lambda _: run(slit, {"time": {"steps": 600}}), range(3)))
            assert len({found.folder for found in runs}) == 3
            with Simulation(slit) as flow:
                list(pool.map(flow.step, [1, 99] * 3))
                for _ in range(1000):
                    flow.advance(0.3 * flow.time_step)
                assert flow.steps == 600 and {found.state_hash for found in runs} == {flow.state_hash}
                assert flow.result("inlet.flow_rate") == runs[0].results["inlet.flow_rate"].last
    """
    python(script)


def test_an_exception_on_one_rank_ends_all(python):
    script = """
        with Simulation(slit) as flow:
            assert whorl.rank() == 0
            flow.step(10)
    """
    python(script, ranks=2, status=1)


def test_ctrl_c_leaves_a_run_that_can_go_on(whorl, python):
    script = """
        with raises(KeyboardInterrupt, match="resume=True"):
            run("case.cfg", {"time.steps": 10**8})
        steps = json.load(open("case.out/summary.json"))["steps"] + 50
        with Simulation("case.cfg", {"time.steps": 10**8}) as flow:
            flow.step(steps)
            assert run("case.cfg", {"time.steps": steps}, resume=True).state_hash == flow.state_hash
    """
    process = python(
        script, OBSTACLES_2D, background=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    wait_for(lambda: has_rows(whorl.folder / "case.out"), process)
    process.send_signal(signal.SIGINT)
    assert (process.communicate()[1], process.returncode) == ("", 0)


def test_a_notebook_shows_progress_and_the_report(python):
    pytest.importorskip("IPython")
    script = """
        import IPython.display
        from IPython.core.interactiveshell import InteractiveShell
        shell, shown = InteractiveShell.instance(), []
        shell.kernel, shell.display_pub.publish = None, lambda data, **_: shown.append(data["text/html"])
        whorl._progress._SECONDS_BETWEEN = 0
        IPython.display.display(run(slit))
        assert "<progress" in shown[0] and shown[-1].startswith("<iframe") and "Pressure drop" in shown[-1]
    """
    python(script)


@pytest.mark.slow_on_gpu
def test_the_example_finds_a_shape_between_the_circle_and_the_needle(python):
    example = (ROOT / "examples" / "optimise.py").read_text()
    assert len(example.splitlines()) < 40
    output = python(example)
    drags = {float(stretch): float(cd) for stretch, cd in re.findall(r"stretch (\S+): cd = (\S+)", output)}
    best = min(drags, key=drags.get)
    assert min(drags) < best < max(drags) and f"{best:.1f} times" in output


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_the_cylinder(whorl, full, source):
    """This builds what is committed."""
    subprocess.run([sys.executable, "-m", "venv", whorl.folder / "venv"], check=True)
    programs, target = whorl.folder / "venv" / "bin", f"git+{ROOT.as_uri()}"
    pip = [programs / "pip", "--quiet"]
    cuda = f"--config-settings=cmake.define.WHORL_CUDA={whorl.backend == 'cuda'}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", cuda, ROOT], cwd=whorl.folder, check=True)
        (target,) = whorl.folder.glob("whorl-*.whl")
    subprocess.run([*pip, "install", cuda, target], check=True)
    case = CONFIGS / "cylinder.cfg"
    script = f"import whorl; print(whorl.run({str(case)!r}, backend={whorl.backend!r}).state_hash)"
    printed = subprocess.check_output([programs / "python", "-c", script], cwd=whorl.folder, text=True)
    assert printed.strip() == whorl.run(case).hash == Whorl(programs / "whorl", whorl.backend, programs).run(case).hash
    assert list(whorl.folder.glob("venv/lib/*/site-packages/whorl/py.typed"))
