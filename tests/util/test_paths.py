"""Paths in their stored form."""

import ntpath
from types import SimpleNamespace

import pytest

from gitmem.util import paths


def test_the_folders_of_a_path_come_nearest_first():
    assert list(paths.folders_of("a/b/c.py")) == ["a/b", "a"]
    assert list(paths.folders_of("c.py")) == []


def test_a_path_is_within_a_folder_only_by_whole_names():
    assert paths.is_within("src", "src")
    assert paths.is_within("src/a/b.py", "src")
    assert not paths.is_within("src2/b.py", "src")
    assert not paths.is_within("src", "src/a")


@pytest.mark.parametrize(
    ("typed", "stored"), [("./a//b/", "a/b"), ("a/../b", "b"), ("a/../../b", "../b"), ("", "."), ("a\\b", "a\\b")]
)
def test_normalizing(typed, stored):
    assert paths.normalize(typed) == stored


def test_a_relative_path_shows_when_it_leads_outside(tmp_path):
    assert paths.relative(tmp_path / "a/b.py", tmp_path) == "a/b.py"
    assert paths.relative(tmp_path / "b.py", tmp_path / "a") == "../b.py"
    assert paths.relative(tmp_path, tmp_path) == "."


def test_stored_paths_have_slashes_where_the_system_has_backslashes(monkeypatch):
    monkeypatch.setattr(paths, "os", SimpleNamespace(path=ntpath, sep="\\"))
    assert paths.normalize("a\\.\\b/c.py") == "a/b/c.py"
    assert paths.relative("C:\\work\\a\\b.py", "C:\\work") == "a/b.py"


@pytest.mark.parametrize(
    "path",
    [
        "tests/pay.py",
        "a/spec/pay.rb",
        "a/__tests__/pay.js",
        "test_pay.py",
        "a/tests.py",
        "conftest.py",
        "pay_test.go",
        "pay.spec.ts",
        "PayTest.java",
    ],
)
def test_test_files(path):
    assert paths.is_test_file(path)


@pytest.mark.parametrize("path", ["src/pay.py", "contest/pay.py", "latest.py", "attest_pay.py", "inspect.py"])
def test_files_that_only_look_like_tests(path):
    assert not paths.is_test_file(path)
