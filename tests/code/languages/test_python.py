"""Python, beyond the shared contract."""

import ast
import inspect
import json
import textwrap

import pytest

from gitmem.code.reader import parse


def test_symbols():
    source = b"""
A = B = 1
C, (D, *E) = f()
type F[T] = list[T]
if x:
    def g(): pass
try:
    class H:
        i: int
        @staticmethod
        async def j():
            local = 1
            def k(): pass
except E:
    pass
"""
    symbols = parse("a.py", source).symbols
    assert list(symbols) == ["A", "B", "C", "D", "E", "F", "g", "H", "H.i", "H.j", "H.j.k"]
    assert symbols["H.j"].spans == ((10, 13),)


@pytest.mark.parametrize("module", [ast, inspect, json.decoder, textwrap])
def test_real_code_reads_the_same_after_python_has_rewritten_it(module):
    source = inspect.getsource(module)
    before, after = (parse("a.py", text.encode()).symbols for text in (source, ast.unparse(ast.parse(source))))
    assert len(before) > 10
    assert {name: s.fingerprint for name, s in before.items()} == {name: s.fingerprint for name, s in after.items()}


def test_deep_nesting_does_not_overflow_the_stack():
    assert "x" in parse("a.py", b"x = " + b" + ".join([b"a"] * 5000)).symbols
