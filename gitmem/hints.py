"""The few names of `typing` that run at import, for modules that load on every prompt.

Type checkers see the real ones. Importing `typing`, and its check of each field of a named tuple, would take most of
the time that Python itself needs to start.
"""

from collections import namedtuple

__all__ = ["TYPE_CHECKING", "Any", "NamedTuple", "NewType", "TypeVar", "cast"]

TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import Any, NamedTuple, NewType, TypeVar, cast
else:

    class _NamedTupleType(type):
        def __new__(cls, name, bases, body):
            if not bases:
                return super().__new__(cls, name, bases, body)
            fields = type(name, (), body).__annotations__
            defaults = [body[field] for field in fields if field in body]
            made = namedtuple(name, fields, defaults=defaults, module=body["__module__"])
            for key in body.keys() - fields.keys():
                if not key.startswith("__") or key in ("__doc__", "__str__"):
                    setattr(made, key, body[key])
            made.__annotations__ = fields
            return made

    class NamedTuple(metaclass=_NamedTupleType):
        pass

    Any = object

    def NewType(name, base):
        return base

    def TypeVar(name, bound=object):
        return bound

    def cast(kind, value):
        return value
