"""Paths as they are stored: relative to the root of the work tree, and with `/` on every system."""

import os
import re
from collections.abc import Iterator

_TEST_FOLDER = r"(^|/)(tests?|specs?|__tests__|__mocks__|testdata|e2e)/"
_TEST_NAME = r"(^|/)(test_[^/]*|tests?|conftest)\.\w+$"  # test_pay.py, tests.py
_TEST_ENDING = r"[._-](tests?|spec)\.\w+$|[a-z0-9](Tests?|Spec)\.\w+$"  # pay_test.go, pay.spec.ts, PayTest.java
_EXAMPLE_FOLDERS = r"examples?|samples|fixtures|benchmarks?|docs?"
_VENDORED_FOLDERS = r"_?vendor(ed)?|third[-_]?party|node_modules"
_BUILT_FOLDERS = r"(\w+[-_])?dist|_*generated_*"
_BUILT_FILE = r"[._-](min|bundle|pb|pb2|pb2_grpc|gen|generated)\.\w+$"  # app.min.js, pay_pb2.py
_NOT_OWN_WORK = rf"(^|/)({_EXAMPLE_FOLDERS}|{_VENDORED_FOLDERS}|{_BUILT_FOLDERS})/|{_BUILT_FILE}"
_DOCUMENTATION_OR_LOCK_FILE = r"(?i)(?:^|/)docs?/|\.(?:md|rst|txt|lock)$"


def folders_of(path: str) -> Iterator[str]:
    """Yield the folders above a path, nearest first: `a/b` and then `a`, for `a/b/c.py`."""
    while path := path.rpartition("/")[0]:
        yield path


def is_within(path: str, folder: str) -> bool:
    """Return whether a path is the folder itself, or lies anywhere below it."""
    return path == folder or path.startswith(f"{folder}/")


def normalize(path: str) -> str:
    """Return a path in its stored form, with no `.` or needless `..` in it."""
    return os.path.normpath(path).replace(os.sep, "/")


def relative(path: str | os.PathLike[str], start: str | os.PathLike[str]) -> str:
    """Return the way from `start` to a path, in the stored form. It begins with `..` if the path lies outside."""
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:  # On Windows, no way leads to another drive.
        return f"../{normalize(os.fspath(path))}"


def is_test_file(path: str) -> bool:
    """Return whether a file belongs to a project's tests, going by the usual names in each language."""
    return re.search(f"{_TEST_FOLDER}|{_TEST_NAME}|{_TEST_ENDING}", path) is not None


def is_minor(path: str) -> bool:
    """Return whether a file is a test, an example, documentation, or vendored or generated code."""
    lower = path.lower()  # Swift and C# keep theirs in `Tests/` and `Examples/`.
    return re.search(_NOT_OWN_WORK, lower) is not None or is_test_file(path) or is_test_file(lower)


def is_documentation_or_lock_file(path: str) -> bool:
    """Return whether a file only accompanies a change to code, as a changelog does."""
    return re.search(_DOCUMENTATION_OR_LOCK_FILE, path) is not None
