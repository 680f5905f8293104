"""What a symbol takes from the lines around it, which the contract's fragments cannot show."""

import pytest

from gitmem.code.reader import parse


@pytest.mark.parametrize(
    ("path", "source", "old", "new", "changed"),
    [
        ("a.go", "package p\nconst (\nA = iota\nB\nC\nD = 9\n)", "B\n", "B\nX\n", {"C"}),
        ("a.go", "package p\nconst (\nA = iota\nB\n)", "B\n", "B\nX\n", set()),
        ("a.go", "package p\nconst (\nA T = 1\nB\nC = 2\n)", "T", "U", {"A", "B"}),
        ("a.go", "//go:build linux\n\npackage p\nfunc F() {}", "linux", "unix", set()),
        ("a.go", "//go:build linux\n// +build linux\n\npackage p\nfunc F() {}", "// +build linux\n", "", set()),
        ("a.go", "//go:debug panicnil=1\n\npackage p\nfunc F() {}", "=1", "=0", {"F"}),
        ("a.go", "package p\nvar (\n//go:embed one\nA string\nB int\n)", "one", "two", {"A"}),
        ("a.go", 'package p\n// #define N 1\nimport "C"\nvar A = C.N\nvar B = 0', "1", "2", {"A"}),
        ("a.go", 'package p\nimport (\n// #define N 1\n"C"\n)\nvar A = C.N', "1", "2", {"A"}),
        ("a.go", 'package p\n// Note 1\n\nimport "C"\nvar A = C.N', "1", "2", set()),
        ("a.js", "export const a = 1, b = 2", "1", "3", {"a"}),
        ("a.js", "export const a = 1, b = 2", "const", "let", {"a", "b"}),
        ("a.js", "export const a = 1", "export ", "", {"a"}),
        ("a.js", "'use client'\nfunction f() {}", "client", "server", {"f"}),
        ("a.jsx", "/** Old. @jsx h */\nconst f = () => <a/>", "jsx h", "jsx g", {"f"}),
        ("a.jsx", "/** Old. @jsx h */\nconst f = () => <a/>", "Old", "New", set()),
    ],
)
def test_an_edit_changes_the_symbols_that_it_governs(path, source, old, new, changed):
    before, after = (parse(path, version.encode()).symbols for version in (source, source.replace(old, new)))
    assert before
    assert {name for name in before if before[name].fingerprint != after[name].fingerprint} == changed


@pytest.mark.parametrize("directive", ["//go:build", "// +build"])
def test_a_build_constraint_counts_for_the_whole_file(directive):
    linux, unix = (parse("a.go", f"{directive} {system}\n\npackage p\n".encode()) for system in ("linux", "unix"))
    assert linux.fingerprint != unix.fingerprint
