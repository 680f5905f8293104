"""Records to and from canonical msgpack.

The named tuples in `records` are the schema. Keys are sorted, and a field that has its default value is
left out unless it belongs to the envelope. Keys that this version does not know are ignored here; they
survive because records are only ever copied as bytes.
"""

from __future__ import annotations

import types
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

import msgpack
from blake3 import blake3

from gitmem.errors import InvalidInputError
from gitmem.hints import TYPE_CHECKING, Any, NamedTuple, cast
from gitmem.model import validate
from gitmem.model.records import FORMAT, SIGHTINGS, VERSIONS, MemoryId, Origin, Record, RecordId

if TYPE_CHECKING:
    from gitmem.model.credentials import Screen

_ENVELOPE = ("v", "type", "memory", "parents")


class Sealed(NamedTuple):
    """A valid record with its bytes and id."""

    id: RecordId
    raw: bytes
    record: Record


class Foreign(NamedTuple):
    """All that is understood of a record from a newer version."""

    memory: MemoryId | None


def digest(data: bytes, length: int = 32) -> str:
    return blake3(data).hexdigest(length)


@lru_cache(maxsize=256)
def work_key(origin: Origin) -> str:
    """Records made at the same point of the same work share this key."""
    return digest(pack(origin), 12)


def pack(value: object) -> bytes:
    # Paths that are not UTF-8 keep their bytes.
    return cast(bytes, msgpack.packb(_plain(value), unicode_errors="surrogateescape"))


def unpack(raw: bytes) -> Any:
    return msgpack.unpackb(raw, use_list=False, unicode_errors="surrogateescape")


def seal(record: Record, screen: Screen) -> Sealed:
    """Validate and encode a record. Every record that gitmem writes is made here."""
    validate.check_new(record)
    screen.check(texts_of(record))
    if record.type == "add":
        record = record._replace(memory=_memory_id(_plain(record)))
    return _encode(record)


def with_signature(sealed: Sealed, signature: str) -> Sealed:
    """The signature is of the sealed bytes. It changes the record's id, but not its memory's."""
    return _encode(sealed.record._replace(sig=signature))


def signed_parts(raw: bytes) -> tuple[bytes, str | None, str]:
    """What a record's signature is of, the signature, and the author who is claimed."""
    fields = unpack(raw)
    signature, author = fields.pop("sig", None), fields.get("author")
    return pack(fields), signature if isinstance(signature, str) else None, author if isinstance(author, str) else ""


def texts_of(value: object) -> Iterator[str]:
    """Every string in a record or a part of one, whichever field it is in. Bare hashes cannot be credentials."""
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, tuple | list | dict):
            waiting += reversed(list(item.values() if isinstance(item, dict) else item))
        elif isinstance(item, str) and item.strip("0123456789abcdef"):
            yield item


def _encode(record: Record) -> Sealed:
    raw = pack(record)
    validate.check_size(len(raw))
    return Sealed(RecordId(digest(raw)), raw, record)


def load(raw: bytes) -> Record:
    """Decode bytes that `inspect` has already accepted."""
    return cast(Record, reader(Record)(unpack(raw)))


def inspect(record_id: RecordId, raw: bytes) -> Record | Foreign:
    """Decode bytes from anywhere, or raise InvalidInputError."""
    validate.check_size(len(raw))
    if digest(raw) != record_id:
        raise InvalidInputError("its content does not match its id")
    try:
        fields = unpack(raw)
        version, kind = reader(int)(fields["v"]), reader(str)(fields["type"])
        if version > FORMAT or kind not in (*VERSIONS, *SIGHTINGS, "erase"):
            return Foreign(reader(MemoryId | None)(fields["memory"]))
        record: Record = reader(Record)(fields)
        genuine = kind != "add" or record.memory == _memory_id(fields)
    except (ValueError, TypeError, KeyError, RecursionError, msgpack.UnpackException) as error:
        raise InvalidInputError("it is not a well-formed record") from error
    if not genuine:
        raise InvalidInputError("it claims the id of another memory")
    validate.check(record)
    return record


def _memory_id(fields: dict[str, Any]) -> MemoryId:
    """A memory's id is the hash of its first record, so no other record can pose as that one."""
    rest = {key: value for key, value in fields.items() if key not in ("memory", "sig")}
    return MemoryId(digest(pack({key: rest[key] for key in sorted(rest)})))


def _plain(value: Any) -> Any:
    if not isinstance(value, tuple):
        return value
    if not hasattr(value, "_fields"):
        return [_plain(item) for item in value]
    defaults = value._field_defaults  # type: ignore[attr-defined]
    return {
        name: _plain(item)
        for name, item in sorted(zip(value._fields, value, strict=True))
        if name not in defaults or item != defaults[name] or name in _ENVELOPE
    }


@cache
def reader(hint: Any) -> Callable[[Any], Any]:
    """A function that turns decoded msgpack into the given type, and raises TypeError if it is not one."""
    if isinstance(hint, types.UnionType):
        inner = reader(hint.__args__[0])
        return lambda value: None if value is None else inner(value)
    if isinstance(hint, types.GenericAlias):
        sequence, item = reader(tuple), reader(hint.__args__[0])
        return lambda value: tuple(map(item, sequence(value)))
    if hasattr(hint, "_fields"):
        return _fields_reader(hint)

    def exact(value: Any) -> Any:
        if type(value) is not hint:
            raise TypeError(f"expected {hint.__name__}")
        return value

    return exact


def _fields_reader(hint: Any) -> Callable[[Any], Any]:
    """Every record passes through here, so a value that already has its field's type is taken without a call."""
    defaults = [hint._field_defaults.get(name) for name in hint._fields]
    required = frozenset(hint._fields) - hint._field_defaults.keys()
    slots = {
        name: (at, field.__args__[0] if isinstance(field, types.UnionType) else field, reader(field))
        for at, (name, field) in enumerate(hint.__annotations__.items())
    }

    def read(value: Any) -> Any:
        if type(value) is not dict or not value.keys() >= required:
            raise TypeError(f"expected {hint.__name__}")
        fields = defaults.copy()
        for key, item in value.items():
            if key in slots:
                at, plain, convert = slots[key]
                fields[at] = item if type(item) is plain else convert(item)
        return tuple.__new__(hint, fields)

    return read
