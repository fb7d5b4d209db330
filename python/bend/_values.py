"""What the extension module leaves to Python."""

import sys
from typing import Any, ClassVar


class Record:
    """A constructor and its fields. Unlike a dataclass's, a field may be named as a keyword is."""

    __match_args__: ClassVar[tuple[str, ...]] = ()

    def __init__(self, /, *positional: Any, **named: Any) -> None:
        names = self.__match_args__
        if len(positional) > len(names) or named.keys() != set(names[len(positional) :]):
            raise TypeError(f"{type(self).__name__}() takes the fields ({', '.join(names)})")
        vars(self).update(zip(names, positional, strict=False))
        vars(self).update((name, named[name]) for name in names[len(positional) :])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Record):
            return NotImplemented
        return type(self).__name__ == type(other).__name__ and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((type(self).__name__, *vars(self).values()))

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (type(self).__name__, vars(self))


def record_class(name: str, fields: list[str]) -> type[Record]:
    return type(name, (Record,), {"__match_args__": tuple(fields), "__module__": "bend"})


def _rebuild(name: str, fields: dict[str, Any]) -> Record:
    return record_class(name, list(fields))(**fields)


def like(given: object, array: object) -> object:
    """A NumPy array, or the same cells as a tensor for a caller who gave one."""
    torch = sys.modules.get("torch")
    return torch.from_numpy(array) if torch and isinstance(given, torch.Tensor) else array


def flush_streams() -> None:
    """An action writes to the descriptors themselves, so what Python has printed must be there first."""
    for stream in (sys.stdout, sys.stderr):
        if stream is not None and not getattr(stream, "closed", False):
            stream.flush()
