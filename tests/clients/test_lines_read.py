"""Which lines a tool read."""

import sys

import pytest

from gitmem.agents import touched
from gitmem.clients.tool_calls import classify

END = sys.maxsize


def read(tool, arguments):
    parts = touched.by_call(classify(tool, arguments), arguments, iter(()), "").parts
    return [lines for path, lines in parts if path == "a.py"]


@pytest.mark.parametrize(
    ("arguments", "lines"),
    [
        ({"offset": 10, "limit": 5}, [(10, 14)]),
        ({"offset": "10"}, [(10, END)]),
        ({"offset": 0, "limit": 5}, [(1, 5)]),
        ({"start_line": 3, "end_line": 9}, [(3, 9)]),
        ({"startLine": 3, "endLine": 9}, [(3, 9)]),
        ({"view_range": [3, -1]}, [(3, END)]),
        ({}, []),
        ({"offset": [], "limit": "many", "view_range": ["a"]}, []),
        ({"start_line": 9, "end_line": 3}, []),
    ],
)
def test_the_arguments_of_a_reading_tool(arguments, lines):
    assert read("Read", {"file_path": "a.py", **arguments}) == lines


@pytest.mark.parametrize(
    ("command", "lines"),
    [
        ("sed -n 10,40p a.py", [(10, 40)]),
        ("sed -n '10,40p;90,$p' a.py", [(10, 40), (90, END)]),
        ("nl -ba a.py | sed -n '10,40p'", [(10, 40)]),
        ("sed -n 1,5p b.py && head -n 30 a.py; ls", [(1, 30)]),
        ("head a.py", [(1, 10)]),
        ("tail -n +100 a.py | head -20", [(100, 119)]),
        ("cat a.py", []),
        ("head -c 100 a.py", []),
        ("grep -n def a.py | head -5", []),
        ("cat a.py | grep def | head -5", []),
        ("sed -i 10,40d a.py", []),
    ],
)
def test_a_shell_command(command, lines):
    assert read("Bash", {"command": command}) == lines
