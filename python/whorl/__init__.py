"""Whorl, a lattice-Boltzmann fluid solver. All numbers are in SI units.

`run` takes a case to its end and writes its files. A `Simulation` is stepped, read and steered by your own loop.
Under mpirun every rank makes the same calls, and gets the same answers.
"""

from whorl._arrays import DeviceField
from whorl._errors import Diverged, Error, InputError, ResourceError
from whorl._library import library, rank, ranks
from whorl._run import Result, Run, run
from whorl._simulation import Simulation

__version__: str = library.whorl_version().decode()
__all__ = [
    "DeviceField",
    "Diverged",
    "Error",
    "InputError",
    "ResourceError",
    "Result",
    "Run",
    "Simulation",
    "rank",
    "ranks",
    "run",
]
