"""What Python's fingerprint ignores, and what it must not."""

import ast
import inspect
import json
import textwrap

import pytest

from gitmem.code.reader import parse


def fingerprint(body):
    outline = parse("a.py", f"async def f():\n{textwrap.indent(body, '    ')}\n".encode())
    assert not outline.broken
    return outline.symbols["f"].fingerprint


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("x = 'a'", 'x = u"a"  # type: str'),
        ("x = 'ab\\n\\''", "x = ('a'\n r'b' \"\\x0a'\")"),
        ("x = r'\\d\\\\'", "x = '\\\\d\\\\\\\\'"),
        ("x = f'a{b+1}{{c'", 'x = f"a{b + 1}" "{c"'),
        ("x = 0xff + 1_000 + 1.", "x = 0XFF + 1000 + 1.0"),
        ("g(a, b)", "g(\n  (a),\n  b,\n)"),
        ("return a, b", "return (a, b,)"),
        ("for a, b in c: pass", "for (a, b) in (c):\n  pass"),
        ("x[a, b]", "x[(a, b)]"),
        ("del a, b", "del (a, b)"),
        ("a = 1; b = 2", "a = \\\n 1\nb = 2"),
        ("with a as b, c: pass", "with (a as b, c,): pass"),
        ("with a, b: pass", "with (a, b): pass"),
        ("with a as b: pass", "with (a as b): pass"),
        ("from a import b, c", "from a import (b, c,)"),
        ("class A: pass", "class A(): pass"),
        ("g(x for x in y)", "g((x for x in y))"),
        ("x: A[B, C] | D.E | None = 1", "x: (A[B, C] | D.E | None) = 1"),
        ("a * b + c", "(a * b) + c"),
        ("return 1", '"""Docstring."""\nreturn 1'),
        ("if a: b\nelif c: d\nelse: e", "if a: b\nelse:\n  if c: d\n  else: e"),
    ],
)
def test_spelling_does_not_count(one, other):
    assert fingerprint(one) == fingerprint(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("x = (a,)", "x = (a)"),
        ("a, = b", "(a) = b"),
        ("x[a,]", "x[a]"),
        ("match a:\n  case b,: pass", "match a:\n  case b: pass"),
        ("g((a, b))", "g(a, b)"),
        ("g('a' 'b')", "g('a', 'b')"),
        ("g(a[0])", "g(a, [0])"),
        ("assert (a, b)", "assert a, b"),
        ("(a + b) * c", "a + b * c"),
        ("(a < b) < c", "a < b < c"),
        ("(await a).b", "await a.b"),
        ("(await a) ** b", "await (a ** b)"),
        ("(-a) ** b", "-a ** b"),
        ("(not a) in b", "not a in b"),
        ("(lambda: a) if b else c", "lambda: a if b else c"),
        ("((a := b) if c else d)", "(a := b if c else d)"),
        ("(a if b else c) if d else e", "a if b else c if d else e"),
        ("x = 'a b'", "x = 'a  b'"),
        ("x = 'a'", "x = b'a'"),
        ("x = '{a}'", "x = f'{a}'"),
        ("x = '\\n'", "x = r'\\n'"),
        ("x = '# a'", "x = '# b'"),
        ("x = f'{a=}'", "x = f'{a = }'"),
        ("x = f'{a: >3}'", "x = f'{a:>3}'"),
        ("x = 1", "x = 1.0"),
        ("if a:\n  b\n  c", "if a:\n  b\nc"),
        ("def g(a, *, b): pass", "def g(a, b): pass"),
        ("f'{a()}'\nreturn", "f'{b()}'\nreturn"),
    ],
)
def test_meaning_counts(one, other):
    assert fingerprint(one) != fingerprint(other)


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
