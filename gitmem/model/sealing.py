"""Records on their way into and out of the store, where they are validated and given their ids."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import msgpack

from gitmem.errors import InvalidInputError
from gitmem.model import validate
from gitmem.model.codec import digest, pack, plain, reader, unpack
from gitmem.model.records import FORMAT, MemoryId, Record, RecordId
from gitmem.model.vocabulary import OBSERVATION_TYPES, VERSION_TYPES

if TYPE_CHECKING:
    from gitmem.model.credentials import SecretScanner


class Sealed(NamedTuple):
    """A valid record with its bytes and id."""

    id: RecordId
    raw: bytes
    record: Record


class Foreign(NamedTuple):
    """All that is understood of a record from a newer version."""

    memory: MemoryId | None


def seal(record: Record, screen: SecretScanner) -> Sealed:
    """Validate and encode a record. Every record that gitmem writes is made here."""
    validate.check_new(record)
    screen.check(texts_of(record))
    if record.type == "add":
        record = record._replace(memory=_memory_id(plain(record)))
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


def inspect(record_id: RecordId, raw: bytes) -> Record | Foreign:
    """Decode bytes from anywhere, or raise InvalidInputError."""
    validate.check_size(len(raw))
    if digest(raw) != record_id:
        raise InvalidInputError("its content does not match its id")
    try:
        fields = unpack(raw)
        version, kind = reader(int)(fields["v"]), reader(str)(fields["type"])
        if version > FORMAT or kind not in (*VERSION_TYPES, *OBSERVATION_TYPES, "erase"):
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
