"""Runs the program as a user would, and reads what it writes."""

import json
import os
import re
import struct
import subprocess
import time
import unittest
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
CONFIGS = ROOT / "configs"
MPI = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", "OMPI_MCA_pml": "ob1"}
MPI["OMPI_MCA_ess_singleton_isolated"] = "1"  # or a program that starts MPI by itself wants ssh
MPI["OMPI_MCA_btl"] = "self,vader"  # one machine needs no network, of which Open MPI 5 may complain
MPI["OMPI_MCA_btl_sm_segment_size"] = "4194304"  # its own is above the limit on files that stands for a full disk
MPI["OMPI_MCA_mpi_yield_when_idle"] = "1"  # tests share the cores, so a rank must not spin while it waits
# A quarter of a start goes to the search for devices, which these transports do not use.
MPI["HWLOC_COMPONENTS"], MPI["HWLOC_PLUGINS_PATH"] = "-linuxio,-pci,-opencl,-gl", os.devnull

# The models whose folders may be deleted, with their keys and templates.
MODELS = {
    "atmosphere": ["atmosphere", "wind"],
    "inflow_turbulence": ["turbulence"],
    "liquid": ["liquid", "sloshing"],
    "heat": "heat species sources temperature heat_flux species_flux temperature_difference convection".split()
    + "heat_transfer_coefficient ambient_temperature".split()
    + "conductivity emissivity electronics conduction radiation mixer room".split(),
    "moving_bodies": ["displacement", "free"],
    "particles": ["particles"],
    "phase_results": ["gauges"],
    "second_fluid": ["second_fluid", "droplets"],
    "sections": ["sections"],
    "tracers": ["tracers"],
}


def has_model(name):
    return (ROOT / "models" / name).is_dir()


def need_models(*names):
    for name in names:
        if not has_model(name):
            raise unittest.SkipTest(f"it needs models/{name}, which is absent")


def skip_if_a_model_was_missed(output):
    """Skips the test if the program refused a key or a template of a model whose folder is absent."""
    refused = {*re.findall(r"(\w+): unknown key", output), *re.findall(r"there is no template (\w+)", output)}
    need_models(*(name for name, words in MODELS.items() if refused.intersection(words)))


def surprises(lines):
    """Without the two warnings that the small, short cases of the tests rightly earn."""
    return [line for line in lines if "of the cross-section" not in line and "still drifts" not in line]


class Run:
    def __init__(self, folder, process):
        self.folder = folder
        self.stdout, self.stderr = process.stdout, process.stderr

    @property
    def summary(self):
        return json.loads((self.folder / "summary.json").read_text())

    @property
    def hash(self):
        return self.summary["state_hash"]

    @property
    def warnings(self):
        return surprises(self.summary["warnings"])

    @property
    def mass(self):
        """On the lattice, over the mass at rest. `flow.mass` is that of the incompressible fluid, and never changes."""
        return self.summary["lattice"]["mean_density"]

    def __getitem__(self, result):
        return self.summary["results"][result]["last"]

    def saved(self, key):
        """A number in the case file that the run wrote."""
        return float(re.search(rf"\b{key} = ([^;]+);", (self.folder / "case.cfg").read_text())[1])

    def table(self, name="history"):
        return np.atleast_1d(np.genfromtxt(self.folder / f"{name}.csv", delimiter=",", names=True, deletechars=""))

    def vtk(self, name="final"):
        return read_vtk(self.folder / f"{name}.vtk")

    def series(self, name):
        return json.loads((self.folder / f"{name}.vtk.series").read_text())["files"]

    def files(self, *patterns):
        return {path.name: path.read_bytes() for pattern in patterns for path in sorted(self.folder.glob(pattern))}


class Whorl:
    def __init__(self, program, backend, folder):
        self.program, self.backend, self.folder = str(Path(program).resolve()), backend, Path(folder)
        self.count = 0

    def python_path(self):
        folder = Path(self.program).parent / "python"
        if not folder.is_dir():
            raise unittest.SkipTest("this build has no Python package")
        return str(folder)

    def call(self, *words, ranks=1, threads=None, env=None, background=False, **options):
        launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)] if ranks > 1 else []
        environment = {**os.environ, **MPI, "XDG_CACHE_HOME": str(self.folder.parent / "cache"), **(env or {})}
        if threads:
            environment["OMP_NUM_THREADS"] = str(threads)
        command = [*launcher, self.program, *map(str, words)]
        if background:
            quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
            return subprocess.Popen(
                command, cwd=self.folder, env=environment, start_new_session=True, text=True, **(quiet | options)
            )
        process = subprocess.run(
            command,
            cwd=self.folder,
            env=environment,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=900,
            check=False,
            **options,
        )
        skip_if_a_model_was_missed(process.stderr)
        return process

    def run(self, case, *settings, command="run", flags=(), status=0, backend=None, folder=None, **options):
        """`case` is a path, or the text or bytes of a case file."""
        self.count += 1
        if not isinstance(case, Path):
            path = self.folder / "case.cfg"
            path.write_bytes(case if isinstance(case, bytes) else case.encode())
            case = path
        folder = folder or self.folder / f"run{self.count}"
        words = [word for setting in settings for word in ("--set", setting)]
        backend = backend or ("cpu" if status == 2 else self.backend)  # no kernel takes part in refusing bad input
        process = self.call(command, case, "--backend", backend, "--output", folder, *words, *flags, **options)
        if options.get("background"):
            return process
        assert process.returncode == status, process.stdout + process.stderr
        return Run(folder, process)

    def resume(self, run, case, *settings, flags=(), **options):
        return self.run(case, *settings, folder=run.folder, flags=["--resume", *flags], **options)

    def check(self, case, *settings, **options):
        return self.run(case, *settings, command="check", **options)

    def refusal(self, case, *settings, status=2, **options):
        lines = self.run(case, *settings, status=status, **options).stderr.splitlines()
        return surprises(lines)[0]


def wait_for(condition, process):
    while not condition() and process.poll() is None:
        time.sleep(0.001)


def has_rows(folder):
    return (folder / "history.csv").exists() and (folder / "history.csv").read_text().count("\n") > 1


def read_vtk(path):
    """Arrays by name; on a grid indexed [x, y, z], with the coordinates as "points". The cells of a refined case
    are a list, with their centres as "points" and their edges as "sizes"."""
    types = {"float": ">f4", "double": ">f8", "unsigned_char": "u1", "int": ">i4"}
    arrays, header = {}, {}
    with open(path, "rb") as file:

        def numbers(count, components, kind):
            values = np.fromfile(file, types[kind], count * components).astype(float)
            return values if components == 1 else values.reshape(count, components)

        for _ in range(4):
            file.readline()
        while line := file.readline():
            word, *rest = line.decode().split() or [""]
            if word.endswith("_DATA"):
                items = int(rest[0])
            elif word in ("DIMENSIONS", "ORIGIN", "SPACING"):
                header[word] = [float(number) for number in rest]
            elif word == "POINTS":
                arrays["points"] = numbers(int(rest[0]), 3, rest[1])
            elif word == "VERTICES":
                arrays["vertices"] = numbers(int(rest[0]), 2, "int")
            elif word == "LINES":
                arrays["lines"] = numbers(int(rest[0]), 3, "int")
            elif word == "POLYGONS":
                arrays["polygons"] = numbers(int(rest[0]), 4, "int")
            elif word == "CELLS":
                corners = numbers(int(rest[0]), int(rest[1]) // int(rest[0]), "int")[:, 1:].astype(int)
                low, high = arrays["points"][corners[:, 0]], arrays["points"][corners[:, -1]]
                arrays["points"], arrays["sizes"] = (low + high) / 2, high - low
            elif word == "CELL_TYPES":
                numbers(int(rest[0]), 1, "int")
            elif word in ("SCALARS", "VECTORS"):
                if word == "SCALARS":
                    file.readline()
                arrays[rest[0]] = numbers(items, 3 if word == "VECTORS" else 1, rest[1])
            elif word not in ("", "FIELD"):
                arrays[word] = numbers(int(rest[1]), int(rest[0]), rest[2])
    if "DIMENSIONS" not in header:
        return arrays
    shape = [int(n) for n in header["DIMENSIONS"]]
    arrays = {name: a.reshape(*shape[::-1], *a.shape[1:]).swapaxes(0, 2) for name, a in arrays.items()}
    arrays["points"] = np.moveaxis(np.indices(shape), 0, -1) * header["SPACING"] + header["ORIGIN"]
    return arrays


def box_triangles(low, high):
    corner = np.array([[(high if i >> a & 1 else low)[a] for a in range(3)] for i in range(8)], float)
    quads = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]
    return np.array([corner[[q[0], q[k], q[k + 1]]] for q in quads for k in (1, 2)])


def sphere_triangles(centre, radius, levels=4):
    faces = np.array([np.diag([x, y, z]) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)
    for _ in range(levels):
        a, b, c = faces.swapaxes(0, 1)
        parts = [(a, a + b, c + a), (b, b + c, a + b), (c, c + a, b + c), (a + b, b + c, c + a)]
        faces = np.concatenate([np.stack(part, 1) for part in parts])
        faces /= np.linalg.norm(faces, axis=2, keepdims=True)
    return centre + radius * faces


def binary_stl(triangles, header=b""):
    body = b"".join(struct.pack("<12fH", 0, 0, 0, *np.ravel(triangle), 0) for triangle in triangles)
    return header.ljust(80) + struct.pack("<I", len(triangles)) + body


def text_stl(solids):
    lines = []
    for name, triangles in solids.items():
        lines.append(f"solid {name}")
        for triangle in triangles:
            vertices = ["vertex " + " ".join(f"{np.float32(v):.17e}" for v in corner) for corner in triangle]
            lines += ["facet normal 0 0 0", "outer loop", *vertices, "endloop", "endfacet"]
        lines.append(f"endsolid {name}")
    return "\n".join(lines) + "\n"
