"""gitmem as a library in a program that runs for long."""

import os
import shutil
import typing

import pytest

import gitmem


@pytest.mark.parametrize("trouble", ["settings", "no git"])
def test_calls_that_fail_leave_nothing_open(solo, tmp_path, monkeypatch, trouble):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))
    repo = solo.api
    if trouble == "settings":
        solo.write({".gitmem.toml": "[[["})
    else:
        (tmp_path / "git").unlink()
    before = len(os.listdir("/dev/fd"))
    for _ in range(3):
        with pytest.raises(gitmem.GitmemError):
            repo.search("anything")
    assert len(os.listdir("/dev/fd")) <= before


def test_the_public_types_can_be_read_although_they_load_late():
    exported = [getattr(gitmem, name) for name in gitmem.__all__]
    methods = [method for name, method in vars(gitmem.Repository).items() if not name.startswith("_")]
    hints = {one: typing.get_type_hints(one) for one in exported + methods}
    assert hints[gitmem.Repository.add]["return"] is gitmem.Memory
    assert hints[gitmem.Memory]["unsigned"] == tuple[gitmem.Event, ...]


def test_every_public_name_resolves():
    assert [getattr(gitmem, name).__name__ for name in gitmem.__all__] == gitmem.__all__
