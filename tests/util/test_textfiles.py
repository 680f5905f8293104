"""Text files keep their encoding, and are replaced whole or not at all."""

import errno
import os
import stat

import pytest

from gitmem.errors import InvalidInputError
from gitmem.util.textfiles import decode, decode_for_editing, encode_like, write_atomically

ENCODINGS = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
TEXT = "# Größe\r\n日本語 🎉\rlast\n"


@pytest.fixture
def path(tmp_path):
    """A path in a folder that holds nothing else."""
    (tmp_path / "folder").mkdir()
    return tmp_path / "folder/file"


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["bare", "marked"])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_round_trips_byte_for_byte(encoding, mark):
    data = (mark + TEXT).encode(encoding)
    assert decode_for_editing(data, "file") == TEXT
    assert encode_like(TEXT, data) == data
    assert encode_like(TEXT + "more", data) == data + "more".encode(encoding)
    assert decode(data, "file") == "# Größe\n日本語 🎉\nlast\n"


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_file_with_only_a_byte_order_mark_keeps_it(encoding):
    data = "\ufeff".encode(encoding)
    assert (decode(data, "file"), encode_like("", data)) == ("", data)


def test_an_empty_file_becomes_utf_8():
    assert (decode(b"", "file"), encode_like("é", b"")) == ("", "é".encode())


@pytest.mark.parametrize(
    "data",
    [
        "a\nb\né\n".encode("latin-1"),
        b"\xef\xbb\xbfa\nb\n\xe9",
        "\ufeff上\n上\n".encode("utf-16-le") + b"\0\xdc",
    ],
    ids=["latin-1", "after a byte order mark", "utf-16 with bytes that look like newlines"],
)
def test_undecodable_text_is_refused_with_its_line(data):
    with pytest.raises(InvalidInputError, match="notes, line 3: "):
        decode(data, "notes")


@pytest.mark.parametrize("durable", [False, True])
@pytest.mark.parametrize("mode", [0o600, 0o755, 0o444, 0o666], ids=oct)
def test_replacing_a_file_keeps_its_mode(path, mode, durable):
    path.write_bytes(b"old")
    path.chmod(mode)
    write_atomically(path, b"new", durable=durable)
    assert (path.read_bytes(), mode_of(path), list(path.parent.iterdir())) == (b"new", mode, [path])


def test_a_new_file_gets_the_usual_mode_unless_one_is_given(path, tmp_path):
    (tmp_path / "usual").touch()
    write_atomically(path, b"")
    assert mode_of(path) == mode_of(tmp_path / "usual")
    write_atomically(path, b"", mode=0o700)
    assert mode_of(path) == 0o700


def test_a_reader_that_has_the_file_open_keeps_all_of_the_old_one(path):
    path.write_bytes(b"old")
    with path.open("rb") as reader:
        write_atomically(path, b"new")
        assert reader.read() == b"old"


def test_a_link_is_replaced_and_its_target_left_alone(path, tmp_path):
    (tmp_path / "target").write_bytes(b"old")
    path.symlink_to(tmp_path / "target")
    write_atomically(path, b"new")
    assert (path.is_symlink(), path.read_bytes(), (tmp_path / "target").read_bytes()) == (False, b"new", b"old")


def test_a_link_that_leads_in_a_circle_is_replaced(path):
    path.symlink_to(path)
    write_atomically(path, b"new")
    assert path.read_bytes() == b"new"


def test_a_file_may_have_the_longest_possible_name(path):
    longest = path.with_name("x" * os.pathconf(path.parent, "PC_NAME_MAX"))
    write_atomically(longest, b"new")
    assert longest.read_bytes() == b"new"


@pytest.mark.parametrize("step", ["fchmod", "fsync", "replace"])
@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space"), KeyboardInterrupt()], ids=["full", "interrupt"])
def test_a_failure_leaves_the_old_file_and_no_draft(path, monkeypatch, step, error):
    def fail(*args):
        raise error

    path.write_bytes(b"old")
    monkeypatch.setattr(os, step, fail)
    with pytest.raises(type(error)):
        write_atomically(path, b"new", durable=True)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (b"old", [path])
