"""Records to and from canonical msgpack.

The named tuples in `records` are the schema. Keys are sorted, and a field that has its default value is
left out unless it belongs to the envelope. Keys that this version does not know are ignored here; they
survive because records are only ever copied as bytes.
"""

from __future__ import annotations

import types
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, Literal, Union, cast, get_args, get_origin

import msgpack
from blake3 import blake3

from gitmem.model.records import Origin, Record

_ENVELOPE = ("v", "type", "memory", "parents")  # The fields that every release can count on.
_ORIGIN_KEY_BYTES = 12


def digest(data: bytes, length: int = 32) -> str:
    """Return a BLAKE3 hash of `length` bytes, as twice as many hexadecimal digits."""
    return blake3(data).hexdigest(length)


@lru_cache(maxsize=256)
def origin_key_of(origin: Origin) -> str:
    """Return an origin's key, which the records that were made at the same point of the same work share."""
    return digest(pack(origin), _ORIGIN_KEY_BYTES)


def pack(value: object) -> bytes:
    """Return a value as canonical msgpack. Paths that are not UTF-8 keep their bytes."""
    return cast(bytes, msgpack.packb(plain(value), unicode_errors="surrogateescape"))


def pack_by_position(value: object) -> bytes:
    """Return a value as msgpack in which named tuples are plain arrays. That is quicker, and is never stored."""
    return cast(bytes, msgpack.packb(value, unicode_errors="surrogateescape"))


def unpack(raw: bytes) -> Any:
    """Return the value that some msgpack holds, with maps as dicts and arrays as tuples."""
    return msgpack.unpackb(raw, use_list=False, unicode_errors="surrogateescape")


def load(raw: bytes) -> Record:
    """Return the record in bytes that `sealing.inspect` has already accepted."""
    return cast(Record, reader(Record)(unpack(raw)))


def plain(value: Any) -> Any:
    """Return a value with its named tuples turned into the maps that are stored."""
    if not isinstance(value, tuple):
        return value
    if not hasattr(value, "_fields"):
        return [plain(item) for item in value]
    defaults = value._field_defaults  # type: ignore[attr-defined]
    return {
        name: plain(item)
        for name, item in sorted(zip(value._fields, value, strict=True))
        if name not in defaults or item != defaults[name] or name in _ENVELOPE
    }


@cache
def reader(hint: Any) -> Callable[[Any], Any]:
    """Return a function that turns decoded msgpack into the given type, and raises TypeError if it is not one."""
    if _is_optional(hint):
        read_present = reader(get_args(hint)[0])
        return lambda value: None if value is None else read_present(value)
    if get_origin(hint) is tuple:
        read_sequence = reader(tuple)
        read_item = reader(get_args(hint)[0])
        return lambda value: tuple(map(read_item, read_sequence(value)))
    if hasattr(hint, "_fields"):
        return _fields_reader(hint)
    expected = _runtime_type(hint)

    def read_exactly(value: Any) -> Any:
        if type(value) is not expected:
            raise TypeError(f"expected {expected.__name__}")
        return value

    return read_exactly


def _is_optional(hint: Any) -> bool:
    """Return whether a hint is `X | None`. That is a `typing.Union` when X is a NewType or a Literal."""
    return get_origin(hint) in (types.UnionType, Union)


def _runtime_type(hint: Any) -> Any:
    """Return the class that a value of this hint has, when it is not None.

    Any string passes for a Literal, since a newer release may know more words. `validate` checks them.
    """
    if _is_optional(hint):
        hint = get_args(hint)[0]
    if get_origin(hint) is Literal:
        return str
    return getattr(hint, "__supertype__", hint)  # What a NewType wraps.


def _fields_reader(hint: Any) -> Callable[[Any], Any]:
    """Return the reader for a named tuple.

    Every record passes through here, so a value that already has its field's type is taken without a call.
    """
    defaults = [hint._field_defaults.get(name) for name in hint._fields]
    required = frozenset(hint._fields) - hint._field_defaults.keys()
    known_fields = {}
    # These must be types and not strings, so `records` must never import `annotations` from `__future__`.
    for position, (name, field_hint) in enumerate(hint.__annotations__.items()):
        known_fields[name] = (position, _runtime_type(field_hint), reader(field_hint))

    def read(value: Any) -> Any:
        if type(value) is not dict or not value.keys() >= required:
            raise TypeError(f"expected {hint.__name__}")
        fields = defaults.copy()
        for name, item in value.items():
            if name in known_fields:
                position, expected, convert = known_fields[name]
                fields[position] = item if type(item) is expected else convert(item)
        return tuple.__new__(hint, fields)

    return read
