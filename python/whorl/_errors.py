"""The exceptions, each with Whorl's own message."""


class Error(Exception):
    """The base of all Whorl's exceptions."""


class InputError(Error, ValueError):
    """The case, one of its files, or a question was refused."""


class Diverged(Error, ArithmeticError):
    """The flow blew up."""


class ResourceError(Error, RuntimeError):
    """There was too little memory or disk, or the device failed."""


BY_STATUS: dict[int, type[Error]] = {2: InputError, 3: Diverged, 4: ResourceError}

for _kind in (Error, *BY_STATUS.values()):
    _kind.__module__ = "whorl"
