"""Gives a case to the library, from a file or from Python's own values."""

import numbers
import os
import re
from collections.abc import Iterable, Mapping
from ctypes import byref, c_double, c_int
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whorl._errors import BY_STATUS, Error, InputError
from whorl._library import library, lock

FilePath = str | os.PathLike[str]
Case = FilePath | Mapping[str, Any]
_NAME = re.compile(r"[A-Za-z][-\w]*", re.ASCII)


def setting_text(value: Any, key: str) -> str:
    """A value in the syntax of a case file."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, numbers.Real):
        if not np.isfinite(float(value)):
            raise InputError(f"{key}: {value} is not a finite number")
        return f"{float(value):.17e}"
    if isinstance(value, str | os.PathLike):
        text = os.fspath(value) if isinstance(value, str) else os.path.abspath(value)
        escaped = re.sub(r'["\\]', r"\\\g<0>", text)
        return '"' + re.sub(r"[\x01-\x1f]", lambda found: f"\\x{ord(found[0]):02x}", escaped) + '"'
    if isinstance(value, Mapping):
        for name in value:
            if not isinstance(name, str) or not _NAME.fullmatch(name):
                raise InputError(f"{key}: {name!r} cannot be a name; use letters, digits, _ and -, from a letter on")
        given = [(name, item) for name, item in value.items() if item is not None]
        return "{" + "".join(f"{name}={setting_text(item, f'{key}.{name}')};" for name, item in given) + "}"
    if isinstance(value, list | tuple | range):
        return "(" + ",".join(setting_text(item, key) for item in value) + ")"
    raise InputError(f"{key}: a case cannot hold a {type(value).__name__}; give a number, a text, a list or a dict")


def encoded(text: FilePath) -> bytes:
    data = os.fsencode(text)
    if b"\0" in data:
        raise InputError(f"{text!r} holds a null character; remove it")
    return data


class Handle:
    """A case in the library, whose failures become exceptions."""

    def __init__(self, comm: Any) -> None:
        with lock:
            self.pointer: int | None = (
                library.whorl_create_fortran(comm.py2f()) if comm is not None else library.whorl_create_world()
            )

    def ask(self, name: str, *arguments: Any) -> Any:
        with lock:
            if self.pointer is None:
                raise InputError("this Simulation has been closed; read it within its `with` block")
            return getattr(library, f"whorl_{name}")(self.pointer, *arguments)

    def call(self, name: str, *arguments: Any) -> None:
        if status := self.ask(name, *arguments):
            message = self.ask("error").decode(errors="replace")
            raise BY_STATUS.get(status, Error)(_in_pythons_words(message))

    def describe(self, case: Case, settings: Mapping[str, Any] | None, backend: str, load: Iterable[FilePath]) -> None:
        if not isinstance(case, str | os.PathLike | Mapping):
            raise InputError(f"a case is a file's path or a dict, and this is a {type(case).__name__}")
        for path in [load] if isinstance(load, str | os.PathLike) else load:
            self.call("load_extension", encoded(path))
        self.call("use_backend", encoded(backend))
        if isinstance(case, Mapping):
            self._set({key: value for key, value in case.items() if value is not None})
        else:
            self.call("read_case", encoded(case))
        self._set(settings or {})

    def _set(self, settings: Mapping[str, Any]) -> None:
        for key, value in settings.items():
            self.call("set_text", encoded(f"{key}={'' if value is None else setting_text(value, key)}"))

    def coordinates(self) -> tuple[NDArray[np.float64], ...]:
        """The cells' centres along each axis."""
        cells, origin, spacing = (c_int * 3)(), (c_double * 3)(), c_double()
        self.call("grid", cells, origin, byref(spacing))
        return tuple(low + (np.arange(n) + 0.5) * spacing.value for low, n in zip(origin, cells, strict=True))

    def texts(self, name: str) -> list[str]:
        found: list[str] = []
        while (text := self.ask(name, len(found))) is not None:
            found.append(text.decode(errors="replace"))
        return found

    def free(self) -> None:
        with lock:
            library.whorl_free(self.pointer)
            self.pointer = None


def _in_pythons_words(message: str) -> str:
    """A setting from Python has no line, and the options are arguments."""
    message = re.sub(r"^(--set|the case):\d+: ", "", message)
    message = re.sub(r"--(force|resume)\b", r"\1=True", message)
    message = message.replace("whorl_result_name lists", "`results` has").replace("whorl_run would", "whorl.run would")
    return re.sub(r"--backend (\w+)", r'backend="\1"', message).replace("--output", "`output`")
