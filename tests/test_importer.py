"""The program's short way to its own bytecode must never run other code than Python's own way would."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from world import Clone

import gitmem

PROBE = """
import inspect, gitmem.importer
gitmem.importer.install()
import gitmem.sample.leaf as leaf
print(leaf.value(), type(leaf.__loader__).__module__ == "gitmem.importer", inspect.getsource(leaf.value).split()[-1])
"""


@pytest.fixture
def copy(tmp_path):
    """A package of our name, with the importer and one module that has been run once."""
    root = Clone(tmp_path)
    root.write(
        {
            "gitmem/__init__.py": "",
            "gitmem/sample/__init__.py": "",
            "gitmem/sample/leaf.py": "def value():\n    return 1 if __debug__ else -1\n",
        }
    )
    shutil.copy(Path(gitmem.__file__).with_name("importer.py"), tmp_path / "gitmem")
    assert probe(root) == "1 False -1"
    return root


def probe(root, *options):
    return root.run(sys.executable, *options, "-c", PROBE).out.strip()


def test_current_bytecode_is_taken_and_keeps_its_source(copy):
    assert probe(copy) == "1 True -1"


@pytest.mark.parametrize(("new", "later"), [("return 2 if", 5), ("return 22 if", 0)])
def test_a_source_of_another_time_or_size_is_compiled_again(copy, new, later):
    leaf = copy.path / "gitmem/sample/leaf.py"
    was = leaf.stat().st_mtime
    copy.edit(leaf, "return 1 if", new)
    os.utime(leaf, (was + later, was + later))
    value = new.split()[1]
    assert [probe(copy), probe(copy)] == [f"{value} False -1", f"{value} True -1"]


@pytest.mark.parametrize("spoil", [lambda data: b"", lambda data: b"\0\0" + data[2:]])
def test_bytecode_that_is_empty_or_of_another_python_is_left_to_python(copy, spoil):
    [cached] = (copy.path / "gitmem/sample/__pycache__").glob("leaf.*.pyc")
    cached.write_bytes(spoil(cached.read_bytes()))
    assert probe(copy) == "1 False -1"


def test_options_that_ask_for_other_bytecode_are_obeyed(copy):
    assert probe(copy, "-O") == "-1 False -1"
    assert probe(copy, "-X", f"pycache_prefix={copy.path / 'elsewhere'}") == "1 False -1"


def test_a_removed_module_is_not_brought_back_by_its_bytecode(copy):
    (copy.path / "gitmem/sample/leaf.py").unlink()
    script = f"try: exec({PROBE!r})\nexcept ModuleNotFoundError as error: print(error.name)"
    assert copy.run(sys.executable, "-c", script).out == "gitmem.sample.leaf\n"


def test_the_library_leaves_its_hosts_imports_alone(solo):
    use = "import gitmem; gitmem.Repository().search('x')"
    script = f"import sys; was = [*sys.meta_path]; {use}; print(was == sys.meta_path)"
    assert solo.run(sys.executable, "-c", script).out == "True\n"
