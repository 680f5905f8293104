"""The file of last-opened times stays small, and is never left half written."""

import os

import pytest

from gitmem.store.usage import Usage

NEWEST = "f" * 64


@pytest.fixture
def full(tmp_path):
    """Usage whose `opened` file is due to be shortened."""
    (tmp_path / "opened").write_text("".join(f"{number:064} 2020-01-01T00:00:00Z\n" for number in range(4_000)))
    return Usage(str(tmp_path))


def test_the_latest_times_are_kept(full):
    full.open(NEWEST)
    assert (len(full.opened()), NEWEST in full.opened()) == (1_500, True)


def test_a_failure_while_shortening_loses_no_time(full, monkeypatch):
    def fail(*args):
        raise OSError

    monkeypatch.setattr(os, "replace", fail)
    full.open(NEWEST)
    assert len(full.opened()) == 4_001
