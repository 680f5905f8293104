"""The few names of `typing` that run at import, for modules that load on every prompt.

Type checkers see the real ones. Importing `typing`, and compiling a constructor for each named tuple, would together
take as long as Python needs to start.
"""

from collections import namedtuple

__all__ = ["TYPE_CHECKING", "Any", "NamedTuple", "NewType", "TypeVar", "cast"]

TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import Any, NamedTuple, NewType, TypeVar, cast
else:
    _Widest = namedtuple("_Widest", [f"field{at}" for at in range(24)])  # It lends its quick accessors.

    class _Tuple(tuple):
        __slots__ = ()

        def __new__(cls, *values, **named):
            if not named and len(values) in cls._completions:
                values += cls._completions[len(values)]
            else:
                given = cls._field_defaults | named
                rest = cls._fields[len(values) :]
                if len(values) > len(cls._fields) or not named.keys() <= set(rest) <= given.keys():
                    raise TypeError(f"{cls.__name__} takes {', '.join(cls._fields)}")
                values += tuple(map(given.__getitem__, rest))
            return tuple.__new__(cls, values)

        _make = classmethod(tuple.__new__)

        def _replace(self, /, **changes):
            changed = self._make(map(changes.pop, self._fields, self))
            if changes:
                raise TypeError(f"{type(self).__name__} has no {', '.join(changes)}")
            return changed

        def _asdict(self):
            return dict(zip(self._fields, self, strict=True))

        def __getnewargs__(self):
            return tuple(self)

        def __repr__(self):
            return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in self._asdict().items())})"

    class _NamedTupleType(type):
        def __new__(cls, name, bases, body):
            if not bases:
                return super().__new__(cls, name, bases, body)
            # From Python 3.14 on, it takes a class to evaluate them.
            fields = body.get("__annotations__") or type(name, (), body).__annotations__
            defaults = {field: body[field] for field in fields if field in body}
            accessors = {field: getattr(_Widest, f"field{at}") for at, field in enumerate(fields)}
            own = {"__slots__": (), "__annotations__": fields, "_fields": tuple(fields), "_field_defaults": defaults}
            # For each number of positional values that will do, the defaults that follow them.
            rest = tuple(defaults.values())
            own["_completions"] = {len(fields) - len(rest) + at: rest[at:] for at in range(len(rest) + 1)}
            return type(name, (_Tuple,), body | own | accessors)

    class NamedTuple(metaclass=_NamedTupleType):
        pass

    Any = object

    def NewType(name, base):
        return base

    def TypeVar(name, bound=object):
        return bound

    def cast(kind, value):
        return value
