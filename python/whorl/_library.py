"""libwhorl, as whorl.h declares it."""

import atexit
import ctypes
import sys
import threading
from ctypes import POINTER, c_char_p, c_double, c_int, c_int64, c_uint64, c_void_p
from pathlib import Path
from typing import Any


class Array(ctypes.Structure):
    _fields_ = [
        ("data", c_void_p),
        ("device", c_int),
        ("number_bytes", c_int),
        ("components", c_int),
        ("first", c_int * 3),
        ("count", c_int * 3),
        ("spacing", c_double),
    ]


Progress = ctypes.CFUNCTYPE(c_int, c_void_p, c_double, c_double, c_double)
_INTS, _DOUBLES = POINTER(c_int), POINTER(c_double)
# The type of each function's result, and then those of its arguments after the handle.
_ON_HANDLE: dict[str, tuple[Any, ...]] = {
    "free": (None,),
    "error": (c_char_p,),
    "read_case": (c_int, c_char_p),
    "set_text": (c_int, c_char_p),
    "use_backend": (c_int, c_char_p),
    "load_extension": (c_int, c_char_p),
    "on_progress": (c_int, Progress, c_void_p),
    "run": (c_int, c_char_p, c_int),
    "start": (c_int,),
    "advance": (c_int, c_int64),
    "change": (c_int, c_char_p, c_char_p),
    "summary": (c_char_p,),
    "state_hash": (c_int, POINTER(c_uint64)),
    "history": (c_int, c_char_p, POINTER(c_int64), c_void_p),
    "clock": (c_int, POINTER(c_int64), _DOUBLES),
    "grid": (c_int, _INTS, _DOUBLES, _DOUBLES),
    "warning": (c_char_p, c_int),
    "result_name": (c_char_p, c_int),
    "result": (c_int, c_char_p, _DOUBLES),
    "components": (c_int, c_char_p, _INTS),
    "field": (c_int, c_char_p, _INTS, _INTS, c_void_p),
    "array": (c_int, c_char_p, c_int, POINTER(Array)),
}

# The library and MPI take one thread at a time.
lock = threading.RLock()
# Open MPI's modules look for its symbols among the global ones.
library = ctypes.CDLL(str(Path(__file__).with_name("libwhorl.so")), ctypes.RTLD_GLOBAL)
for _name, (_result, *_arguments) in _ON_HANDLE.items():
    _function = getattr(library, f"whorl_{_name}")
    _function.restype, _function.argtypes = _result, [c_void_p, *_arguments]
library.whorl_version.restype = c_char_p
library.whorl_create_world.restype = library.whorl_create_fortran.restype = c_void_p
library.whorl_array_free.argtypes = [POINTER(Array)]


def _world() -> tuple[int, int]:
    own, count = c_int(), c_int()
    with lock:
        library.whorl_world_ranks(ctypes.byref(own), ctypes.byref(count))
    return own.value, count.value


def rank() -> int:
    """This process's number among those that mpirun started, from 0."""
    return _world()[0]


def ranks() -> int:
    """How many processes mpirun started, or 1 without it."""
    return _world()[1]


@atexit.register
def _end_mpi() -> None:
    """A rank that dies of an exception does not wait for the others, so mpirun ends them all."""
    library.whorl_end_mpi(not hasattr(sys, "last_value"))
