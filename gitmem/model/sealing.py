"""Records on their way into and out of the store, where they are validated and given their ids."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import msgpack

from gitmem.errors import InvalidInputError
from gitmem.model import validate
from gitmem.model.codec import digest, pack, plain, reader, unpack
from gitmem.model.records import FORMAT, MemoryId, Record, RecordId
from gitmem.model.vocabulary import ALTERED_CONTENT, OBSERVATION_TYPES, VERSION_TYPES

if TYPE_CHECKING:
    from gitmem.model.credentials import SecretScanner

_KNOWN_TYPES = (*VERSION_TYPES, *OBSERVATION_TYPES, "erase")
_HEX_DIGITS = "0123456789abcdef"


class Sealed(NamedTuple):
    """A valid record with its bytes and id."""

    id: RecordId
    raw: bytes
    record: Record


class Foreign(NamedTuple):
    """All that is understood of a record from a newer release."""

    memory: MemoryId | None


class SignedParts(NamedTuple):
    """What is needed to check a record's signature."""

    payload: bytes  # The record without its signature.
    signature: str | None
    author: str  # Who the record claims to be from.


def seal(record: Record, scanner: SecretScanner) -> Sealed:
    """Return a record validated and encoded. Every record that gitmem writes is made here."""
    validate.check_new(record)
    scanner.check(texts_of(record))
    if record.type == "add":
        record = record._replace(memory=_memory_id(plain(record)))
    return _encode(record)


def with_signature(sealed: Sealed, signature: str) -> Sealed:
    """Return a record with the signature of its sealed bytes. That changes the record's id, but not its memory's."""
    return _encode(sealed.record._replace(sig=signature))


def signed_parts(raw: bytes) -> SignedParts:
    """Return the parts of a stored record that its signature concerns. It may be from a newer release."""
    fields = unpack(raw)
    signature = fields.pop("sig", None)
    if not isinstance(signature, str):
        signature = None
    author = fields.get("author")
    if not isinstance(author, str):
        author = ""
    return SignedParts(pack(fields), signature, author)


def texts_of(value: object) -> Iterator[str]:
    """Yield every string in a record or a part of one, in order. Bare hashes are left out: they are no credentials."""
    stack = [value]
    while stack:
        item = stack.pop()
        if isinstance(item, str):
            if item.strip(_HEX_DIGITS):
                yield item
        elif isinstance(item, tuple | list):
            stack += reversed(item)
        elif isinstance(item, dict):
            stack += reversed(item.values())


def _encode(record: Record) -> Sealed:
    raw = pack(record)
    validate.check_size(len(raw))
    return Sealed(RecordId(digest(raw)), raw, record)


def inspect(record_id: RecordId, raw: bytes) -> Record | Foreign:
    """Return the record in bytes that may come from anywhere, or raise InvalidInputError if it is not valid."""
    validate.check_size(len(raw))
    if digest(raw) != record_id:
        raise InvalidInputError(ALTERED_CONTENT)
    try:
        fields = unpack(raw)
        record_format = reader(int)(fields["v"])
        record_type = reader(str)(fields["type"])
        if record_format > FORMAT or record_type not in _KNOWN_TYPES:
            return Foreign(reader(MemoryId | None)(fields["memory"]))
        record: Record = reader(Record)(fields)
        genuine = record_type != "add" or record.memory == _memory_id(fields)
    except (ValueError, TypeError, KeyError, RecursionError, msgpack.UnpackException) as error:
        raise InvalidInputError("it is not a well-formed record") from error
    if not genuine:
        raise InvalidInputError("it claims the id of another memory")
    validate.check(record)
    return record


def _memory_id(fields: dict[str, Any]) -> MemoryId:
    """Return a memory's id: the hash of its first record's fields, so that no other record can pose as that one."""
    hashed = {name: fields[name] for name in sorted(fields) if name not in ("memory", "sig")}
    return MemoryId(digest(pack(hashed)))
