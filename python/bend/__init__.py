"""Call Bend's race-free kernels on NumPy and PyTorch arrays, with no copy.

heat = bend.load("heat.bend")
new = heat.step(old, np.zeros_like(old))
"""

import os
from typing import Any, Literal, TypeAlias

from . import _native
from ._native import CheckError, Error, FailStop, Function

__all__ = ["CheckError", "Error", "FailStop", "Function", "Module", "compile", "load"]
__version__: str = _native.VERSION

Device: TypeAlias = Literal["cpu", "gpu", "emulator"]


class Module:
    """A program that has passed the checker, from `load` or `compile`.

    Its attributes are its defs, and a class for each constructor that they take or give.
    A name with a dot in it is `module["Point.norm"]`.
    """

    # The dictionary is left to the program's own names.
    __slots__ = ("__dict__", "__file", "__reasons", "__weakref__")

    def __init__(
        self, file: str, text: str | None, device: Device, threads: int | None, max_memory: int | None
    ) -> None:
        for name, number in (("threads", threads), ("max_memory", max_memory)):
            if number is not None and number < 1:
                raise ValueError(f"{name} must be at least 1, not {number}")
        functions, classes, reasons = _native.load(file, text, device, threads, max_memory)
        self.__file = file
        self.__reasons = dict(reasons)
        vars(self).update(classes)
        vars(self).update((function.__name__, function) for function in functions)

    def __getattr__(self, name: str) -> Any:
        # `copy` and `pickle` look for such names before the slots are filled.
        if name.startswith(("__", "_Module__")):
            raise AttributeError(name)
        if name in self.__reasons:
            raise AttributeError(f"`{name}` cannot be called from Python: {self.__reasons[name]}")
        raise AttributeError(f"{self.__file} has no def `{name}`", name=name, obj=self)

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def __repr__(self) -> str:
        return f"<Bend module {self.__file!r}>"


def load(
    file: str | os.PathLike[str], *, device: Device = "cpu", threads: int | None = None, max_memory: int | None = None
) -> Module:
    """Read and check a program and its imports. Each def is compiled when it is first called.

    A call uses `threads` workers, by default one for each CPU, and may allocate `max_memory` bytes.
    """
    os.stat(file)
    return Module(os.fspath(file), None, device, threads, max_memory)


def compile(text: str, *, device: Device = "cpu", threads: int | None = None, max_memory: int | None = None) -> Module:
    """As `load`, for a program's text. Its imports are found from the working directory."""
    return Module("<string>", text, device, threads, max_memory)
